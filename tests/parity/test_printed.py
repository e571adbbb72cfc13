"""How `parity script` compares printed text.

Most cases are in printed/cases.toml, and replay one recording. The rest call `compare_text`: they
are generated, or they depend on the whole output, so that each would need a recording of its own.
"""

import functools
import re
import time
import tomllib
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from parity.compare.printed import compare_text

from commands import run

FOLDER = Path(__file__).with_name("printed")
GROUPS = tomllib.loads((FOLDER / "cases.toml").read_text("utf-8"))["groups"]


@functools.cache
def complaints(group_name, digits):
    """Return the note on each of Julia's lines that fails, when the port swaps this group."""
    options = [] if digits == "default" else [f"--digits={digits}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(FOLDER)
        patch.setenv("SWAPPED", group_name)
        report = run("parity", "script", "cases.jl", "cases.py", "--json", *options).json
    assert report["cases"], report["conclusion"]
    port = report["cases"]["what is printed"]["subjects"]["Python"]
    assert len(port["failures"]) < 100, "a report lists no more, so split the group"
    return {
        int(re.match(r"line (\d+)", name)[1]): port["quantities"][name]["note"]
        for name in port["failures"]
    }


def cases_with(outcome):
    """Yield a group's name, the digits, and the lines on which Julia prints one of its texts."""
    heading = 1
    for group in GROUPS:
        for text in (text for texts in group["cases"] for text in texts):
            next_heading = heading + 1 + len(f"{text}\n".splitlines())
            if group["outcome"] == outcome:
                for digits in group["digits"]:
                    label = f"{group['name']}: {text:.20} ({digits})"
                    lines = range(heading + 1, next_heading)
                    yield pytest.param(group["name"], digits, lines, id=label)
            heading = next_heading


@pytest.mark.parametrize(("group_name", "digits", "lines"), list(cases_with("agrees")))
def test_agrees(group_name, digits, lines):
    assert not complaints(group_name, digits).keys() & lines


@pytest.mark.parametrize(("group_name", "digits", "lines"), list(cases_with("differs")))
def test_differs(group_name, digits, lines):
    assert complaints(group_name, digits).keys() & lines
    assert not complaints("no group", digits).keys() & lines


@pytest.mark.parametrize(("group_name", "digits", "lines"), list(cases_with("elided")))
def test_elided_output_never_holds(group_name, digits, lines):
    notes = complaints(group_name, digits)
    assert "print them all" in notes[min(notes.keys() & lines)]


def test_a_script_without_a_recording_fails_and_names_the_fix(write):
    done = run("parity", "script", write("print(1)", "a.jl"), write("print(1)", "a.py"))
    assert done.code == 1
    assert done.out.rstrip().endswith("--record")


def agree(a, b, digits=None):
    there, back = compare_text(a, b, digits), compare_text(b, a, digits)
    assert bool(there.differences) == bool(back.differences)
    return not there.differences


def test_a_tab_on_one_side_alone_is_a_space():
    assert agree("a\t1.5", "a    1.5")


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        ("1 2 3\n4 5 6", "1 2\n3 4\n5 6"),
        ("[1 2 3\n 4 5 6]", "[1 2\n 3 4\n 5 6]"),
        ("[1, 2, 3, 4]", "[[1 2]\n [3 4]]"),
        ("a 1\nb 2", "a 1"),
    ],
)
@pytest.mark.parametrize("digits", [None, 12])
def test_another_count_of_lines_differs(julia, python, digits):
    assert not agree(julia, python, digits)


@pytest.mark.parametrize("digits", [None, 12])
def test_the_last_of_5000_digits_counts(digits):
    assert not agree("1" * 5000, "1" * 4999 + "2", digits)


def test_any_number_of_digits_may_be_asked_for():
    assert not agree("1.5", "1.6", 10**30)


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
    compared = compare_text(text, text)
    assert (compared.numbers, compared.coarser, compared.differences) == (numbers, 0, [])


def test_counts_the_numbers_that_agree_only_when_rounded():
    compared = compare_text("13.3333 0.30000000000000004 1.50", "13.33 0.3 1.5")
    assert (compared.numbers, compared.coarser, compared.differences) == (3, 1, [])


@pytest.mark.parametrize(
    "value",
    [np.arange(2000), np.ones((2000, 1)), pd.Series(range(100)), pd.DataFrame([["a"] * 100])],
)
def test_what_numpy_and_pandas_elide_never_holds(value):
    assert "print them all" in compare_text(str(value), str(value)).differences[0]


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


def test_numbers_that_agree_are_close():
    agreeing = set()

    @settings(max_examples=500)
    @given(FLOATS, st.floats(0.9, 1.1) | st.floats(0.999, 1.001) | st.just(1), FORMATS, FORMATS)
    def check(value, factor, first_format, second_format):
        assume(abs(value) < 1e300)
        texts = format(value, first_format), format(value * factor, second_format)
        if agree(*texts):
            a, b = map(Decimal, texts)
            assert abs(a - b) <= max(abs(a), abs(b)) / 2000
            agreeing.add((a, b))

    check()
    assert len([(a, b) for a, b in agreeing if a != b]) >= 10  # or it has shown nothing


@given(st.integers(-(2**53) + 1, 2**53 - 1), st.sampled_from([int, float]))
def test_a_count_is_never_one_off(count, kind):
    assert agree(str(count), str(kind(count)))
    assert not agree(str(count), str(kind(count + 1)), digits=3)


@given(st.lists(st.integers(-(10**6), 10**6).map(lambda n: n / 8), max_size=60))
def test_a_numpy_vector_agrees_with_the_list_however_it_wraps(values):
    assert agree(f"x = {values}", f"x = {np.array(values)}")
