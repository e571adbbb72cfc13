import pytest
from hypothesis import given
from hypothesis import strategies as st

from parity.compare.printed import compare_text

from commands import run


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        ("sum = -0.00", "sum=0.00"),
        ("1.0e-5 NaN -Inf 2.5f0", "1e-05 nan -inf 2.5"),
        ("t = 13.3333", "t = 13.33"),
        ("n: 13", "n: 13.0"),
        ("y\u0304 (mean)\r\n\r\n", "\u0233(mean)"),
        ("a b\nc 1", "a\nb c 1"),
        ("y = 2x - 3", "y = 2x -3"),
    ],
)
def test_agrees(julia, python):
    assert not compare_text(julia, python).differences


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        ("13.33", "13.34"),
        ("13.336", "13.33"),
        ("0.4", "0"),
        ("1e-9", "1e-200"),
        ("0.01", "-0.01"),
        ("1 2", "12"),
        ("10²", "102"),
        ("NaN", "1.0"),
        ("slope 1", "slop 1"),
        ("a 1\nb 2", "a 1"),
        ("info", "inf"),
    ],
)
def test_differs(julia, python):
    assert compare_text(julia, python).differences
    assert compare_text(python, julia).differences


def test_digits_caps_the_comparison():
    texts = ("13.333333333333337", "13.333333333333334")
    assert compare_text(*texts).differences
    assert not compare_text(*texts, digits=12).differences


def test_the_diff_is_short_and_points_at_the_line():
    assert compare_text("a 1\nsame\nb 2", "a 1\n\nsame\nc 2").differences == [
        "the text differs",
        "  Julia  line 3: b 2",
        "  Python line 4: c 2",
    ]
    assert len(compare_text("1.0\n" * 999, "2.0\n" * 999).differences) == 16


TEXT = st.lists(st.sampled_from([*"019.-+ef \n²x\u0304", "NaN", "inf", "e9999"]), max_size=20).map(
    "".join
)


@given(TEXT, TEXT)
def test_any_text_equals_itself_and_compares_both_ways_alike(a, b):
    assert not compare_text(a, a.replace(" ", "  ")).differences
    assert bool(compare_text(a, b).differences) == bool(compare_text(b, a).differences)


def test_a_script_without_a_recording_fails_and_names_the_fix(write):
    done = run("parity", "script", write("print(1)", "a.jl"), write("print(1)", "a.py"))
    assert done.code == 1
    assert done.out.rstrip().endswith("--record")
