import time
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from parity.compare.printed import compare_text

from commands import run


def agree(a, b, digits=None):
    there, back = compare_text(a, b, digits), compare_text(b, a, digits)
    assert bool(there.differences) == bool(back.differences)
    return not there.differences


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        ("sum = -0.00", "sum=0.00"),
        ("1.0e-5 NaN -Inf 2.5f0 1.0f-5 Inf32 NaN16", "1e-05 nan -inf 2.5 1e-05 Infinity nan"),
        ("t = 13.3333", "t = 13.33"),
        ("0.30000000000000004", "0.3"),
        ("1.0000000009", "1.0"),
        ("0.99996", "1.000"),
        ("6.02214076e23", "6.022e+23"),
        ("0.12345 0.12345", "0.1234 0.1235"),
        ("n: 13", "n: 13.0"),
        ("n: 13", "n: 13.000000000000002"),
        ("1.0e6", "1000000"),
        ("15511210043330985984000000", "1.5511210043330986e+25"),
        ("+1.5 +2 .5", "1.5 2 0.5"),
        ("y\u0304 (mean)\r\n\r\n", "\u0233(mean)"),
        ("\N{MINUS SIGN}1.5 \N{MICRO SIGN}m", "-1.5μm"),
        ("a 1\nb 2", "\na 1\n\n\nb 2\n"),
        ("y = 2x - 3", "y = 2x -3"),
        ("y = 2x - 3.0", "y = 2x-3"),
        ("It is 2.0.", "It is 2."),
        ("[1.5, 2.25]", "[1.5  2.25]"),
        ("[2.0, -3.0, NaN]", "[ 2. -3. nan]"),
        ("[1.0e-5, 2.0]", "[1.e-05 2.e+00]"),
        ("2.0", "2."),
        ("x,y\n1,2.5\n3,1050", "x,y\r\n1.0,2.50\r\n3,1050.0\r\n"),
        ('{"a":[1.0e-5,2],"b":0.1}', '{"a": [1e-05, 2], "b": 0.1}'),
        ("a\t1.5", "a    1.5"),
        ("1\t\t2.0\t", "1\t\t 2"),
        ("12:30:05.5", "12:30:05.500000"),
        ("1.0e-999999999", "0.1e-999999998"),
    ],
)
def test_agrees(julia, python):
    assert agree(julia, python)


WRONG = {
    "shortest printing": [
        ("1.0", "0.9535"),
        ("0.0432", "0.0"),
        ("1.4e-5", "1e-05"),
        ("1.0e6", "1049999.0"),
        ("100.0", "100.04"),
        ("1000.0", "1000.04"),
        ("1234.0", "1233.96"),
        ("0.00125", "0.001254"),
        ("0.0000", "0.00004"),
    ],
    "rounding": [
        ("13.33", "13.34"),
        ("13.336", "13.33"),
        ("13.335" + "0" * 80 + "1", "13.33"),
        ("0.01", "-0.01"),
        ("NaN", "1.0"),
        ("Inf", "-inf"),
    ],
    "counts": [
        ("0.4", "0"),
        ("1234", "1234.4"),
        ("[1234.4]", "[1234.]"),
        ("1.235e6", "1235400"),
        ("1000000000001", "1000000000000"),
        ("1000000000001", "1.0e12"),
        ("n is 1000000000001.", "n is 1000000000000."),
        ("1" * 5000, "1" * 4999 + "2"),
    ],
    "exponents": [
        ("1e-9", "1e-200"),
        ("1e-400", "0.0"),
        ("1e400", "inf"),
        ("1.0e999999999", "1.0e-999999999"),
        ("0e999999999", "1.5"),
        ("1.0e" + "9" * 30, "1.0e" + "9" * 29 + "8"),
    ],
    "dates, times and versions": [
        ("24.12.2024", "24.1.2024"),
        ("24.10.2024", "24.1.2024"),
        ("1.10.0", "1.1.0"),
        ("v1.10", "v1.1"),
        ("10.0.0.10", "10.0.0.1"),
        ("12:05", "12:5"),
        ("-0:30", "0:30"),
        ("2024-01-10", "2024-10-01"),
    ],
    "marks and zeros": [
        ("1,050", "1,50"),
        ("1,050.5", "1,50.5"),
        ("1 000", "1 0"),
        ("1_050", "1_50"),
        ("0,05", "0,5"),
        ("-0,5", "0,5"),
        ("02134", "2134"),
        ("50%", "50"),
        ("12.0%", "12.04%"),
    ],
    "signs": [
        ("- 3", "-3"),
        ("slope - 3", "slope -3"),
        ("3-5", "3 -5"),
        ("5 + 3", "5 3"),
        ("1..5", "1. .5"),
        ("[1 - 2]", "[1 -2]"),
        ("-1.0 + 0.0im", "-1.0 - 0.0im"),
        ("(1+2j)", "(1-2j)"),
        ("1.0 + 2.0im", "1.0 + 2.04im"),
    ],
    "shapes": [
        ("1 2 3\n4 5 6", "1 2\n3 4\n5 6"),
        ("[1 2 3\n 4 5 6]", "[1 2\n 3 4\n 5 6]"),
        ("[1 2 3; 4 5 6]", "[1 2; 3 4; 5 6]"),
        ("[1, 2, 3, 4]", "[[1 2]\n [3 4]]"),
        ("1 2\n3 4\n\n5 6", "1 2\n\n3 4\n5 6"),
        ("1 missing\n2", "1\nmissing 2"),
        ("ann bob\ncy", "ann\nbob cy"),
        ("1,,2", "1,2,"),
        ("1\t\t2", "1\t2\t"),
        ("\t1\t2", "1\t2\t"),
        ("1,5", "1 5"),
        ("1 2", "12"),
        ("a 1\nb 2", "a 1"),
    ],
    "text": [
        ("slope 1", "slop 1"),
        ("AB C", "A BC"),
        ("x1", "x2"),
        ("x01", "x1"),
        ("a1e3", "a1000"),
        ("Float64", "Float32"),
        ("info", "inf"),
        ("Nan", "NaN"),
        ("INF16", "INF32"),
        ("10²", "102"),
        ("10²", "10 2"),
        ("x²", "x₂"),
        ("1½", "11⁄2"),
        ("ℝ", "R"),
    ],
}


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        pytest.param(*pair, id=f"{kind}: {pair[0]:.20}")
        for kind, pairs in WRONG.items()
        for pair in pairs
    ],
)
@pytest.mark.parametrize("digits", [None, 12])
def test_differs(julia, python, digits):
    assert not agree(julia, python, digits)


@pytest.mark.parametrize(
    ("julia", "python", "digits", "expected"),
    [
        ("1.000000002", "1.000000004", None, False),
        ("1.000000002", "1.000000004", 8, True),
        ("1.00000000002", "1.00000000004", None, True),
        ("1.00000000002", "1.00000000004", 12, False),
        ("13.333333333333337", "13.333333333333334", 12, True),
        ("13.3333", "13.33", 6, False),
        ("1.0e-5", "1e-05", 17, True),
        ("1998", "1999", 3, False),
        ("1998", "1999.0", 3, False),
        ("1.5", "1.6", 10**30, False),
    ],
)
def test_digits_replace_both_allowances(julia, python, digits, expected):
    assert agree(julia, python, digits) == expected


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("x1 Float64 R2 β₁ x\u03041 a_1 info", 0),
        ("v1.10 1.12.5 24.12.2024 0x1f", 0),
        ("x1=2 R2:0.5 2x 10ms", 4),
        ("1,2.5\n3,1050", 4),
        ("[2. nan]", 2),
    ],
)
def test_counts_only_numbers(text, numbers):
    assert compare_text(text, text)[:3] == (numbers, 0, [])


def test_counts_the_numbers_that_agree_only_when_rounded():
    assert compare_text("13.3333 0.30000000000000004 1.50", "13.33 0.3 1.5")[:3] == (3, 1, [])


@pytest.mark.parametrize(
    "text",
    [
        "[1, 2, 3  …  98, 99, 100]",
        '2 ["a", "b"  …  "y", "z"]',
        "1.0\n ⋮\n9.0",
        " 1.0  2.0  …  8.0  9.0",
        "   1 │ 0.5  0.25 ⋯",
        "1 0.5\n  3 columns omitted",
        "1 [0.5, 0.2…",
        "1, 2, 3, ...",
        "│ 1 ┆ … ┆ 9 │",
        str(np.arange(2000)),
        str(np.ones((2000, 1))),
        str(pd.Series(range(100))),
        str(pd.DataFrame([["a"] * 100])),
    ],
)
def test_elided_output_never_holds(text):
    assert "print them all" in compare_text(text, text).differences[0]


@pytest.mark.parametrize(
    "text",
    [
        "Fitting... 3",
        "Fold 1 ...",
        "1 ... done in 2",
        "[wait...] 1",
        "i = 1...5",
        "1 .... 2",
        "Fold 1 ... 0.532",
        "[1/3] ... 0.5",
        "[Step 1...] 0.5",
        "3 rows omitted (missing values)",
    ],
)
def test_dots_in_prose_hide_nothing(text):
    assert agree(text, text)


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        ("1.5\t\t3.5\n\t5.5\t6.5\n", "1.5 3.5\n5.5 6.5\n"),
        ("x\n\n1.5\n2.5\n", "x\n1.5\n2.5\n"),
        ("x\n1.5\n\n", "x\n1.5\n"),
    ],
)
def test_a_missing_cell_counts_in_a_file(julia, python):
    assert compare_text(julia, python, is_table=True).differences
    assert not compare_text(julia, julia, is_table=True).differences


def test_counts_printed_as_floats_must_be_equal():
    assert compare_text("df 1998.0", "df 1999.0", 3).differences
    assert compare_text("1.700000001e9", "1700000002.0").differences


def test_the_diff_is_short_and_points_at_the_line():
    assert compare_text("a 1\nsame\nb 2", "a 1\n\nsame\nc 2").differences == [
        "the text differs",
        "  Julia  line 3: b 2",
        "  Python line 4: c 2",
    ]
    assert len(compare_text("1.0\n" * 999, "2.0\n" * 999).differences) == 16
    assert compare_text("1\n2", "1").differences[2] == "  Python line 2: (the output has ended)"


def test_lines_keep_their_numbers_after_a_wrapped_vector():
    differences = compare_text(f"{list(range(60))}\n1", f"{np.arange(60)}\n2").differences
    assert differences == ["1 is not 2", "  Julia  line 2: 1", "  Python line 4: 2"]


def test_says_when_a_number_is_too_short_to_tell():
    assert "4 significant digits" in compare_text("0.9535", "0.95").differences[0]
    assert compare_text("0.9535", "0.96").differences[0] == "0.9535 is not 0.96"


@pytest.mark.parametrize(
    "unit", ["1", "0", "1.", "[", "[1 ", "1 ", " ", "-", ".", "…", "1e", "\u0301\u0316", "x1"]
)
def test_one_long_line_takes_linear_time(unit):
    text = unit * 100_000
    start = time.process_time()
    assert compare_text(f"[{text}1.5", f"[{text}2.5 x").differences
    assert time.process_time() - start < 5  # quadratic time takes minutes


PIECES = [*"019.-+ef \n\t²x\u0304[],…", "NaN", "inf", "e9999", "32"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)
FLOATS = st.floats(allow_nan=False, allow_infinity=False)
FORMATS = st.sampled_from(["", ".0f", ".1f", ".2f", ".6f", ".0e", ".3e", "g", ".17g"])


@given(TEXT, TEXT)
def test_any_text_equals_itself_and_compares_both_ways_alike(a, b):
    assert agree(a, f"{a}\n") or "print them all" in compare_text(a, a).differences[0]
    agree(a, b)


@given(FLOATS, st.integers(3, 17))
def test_a_float_agrees_with_its_rounding_to_four_digits_or_more(value, decimals):
    assert agree(f"{value:.25e}", f"{value:.{decimals}e}")


@given(FLOATS, st.floats(0.9, 1.1), FORMATS, FORMATS)
def test_numbers_that_agree_are_close(value, factor, first, second):
    assume(abs(value) < 1e300)
    a, b = format(value, first), format(value * factor, second)
    if agree(a, b):
        assert abs(Decimal(a) - Decimal(b)) <= max(abs(Decimal(a)), abs(Decimal(b))) / 2000


@given(st.integers(-(2**53) + 1, 2**53 - 1), st.sampled_from([int, float]))
def test_a_count_is_never_one_off(count, kind):
    assert agree(str(count), str(kind(count)))
    assert not agree(str(count), str(kind(count + 1)), digits=3)


@given(st.lists(st.integers(-(10**6), 10**6).map(lambda n: n / 8), max_size=60))
def test_a_numpy_vector_agrees_with_the_list_however_it_wraps(values):
    assert agree(f"x = {values}", f"x = {np.array(values)}")


def test_a_script_without_a_recording_fails_and_names_the_fix(write):
    done = run("parity", "script", write("print(1)", "a.jl"), write("print(1)", "a.py"))
    assert done.code == 1
    assert done.out.rstrip().endswith("--record")
