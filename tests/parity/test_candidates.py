"""What a candidate is forgiven, and what it is not."""

import math
import pickle
import shlex
from pathlib import Path

import numpy as np
import pytest

from commands import run
from samples import CASES


def test_scipy_fails_for_its_standard_error_and_the_command_repeats_it():
    done = run("parity", "check", "--candidate", "scipy.stats:linregress")
    assert done.code == 1
    assert "Not compared: n, " in done.out
    again = run(*shlex.split(done.out.split("repeat: ")[1].splitlines()[0]))
    assert again.code == 1
    assert "on tight: slope_se is wrong" in again.out
    assert "exact 1.2" in again.out


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("return two_pass(x, y)", 0, "HOLDS"),
        ("fit = two_pass(x, y); x[:] = y[:] = 0; print('hi'); return fit", 0, "HOLDS"),
        (
            "return two_pass(x, y) if len(x) != 13 else exit(0)",
            1,
            "on article: mine:fit raised SystemExit",
        ),
        ("import os; os._exit(0)", 1, "mine:fit exited with status 0 before it answered"),
        ("return {'slope': 'steep'}", 1, "its slope is 'steep'"),
        ("return 1.0, 2.0", 2, "nothing was compared"),
        ("return (", 2, "SyntaxError"),
    ],
)
def test_judges_a_candidate_in_the_current_folder(candidate, body, code, words):
    done = run("parity", "check", *candidate(body))
    assert done.code == code
    assert words in done.out + done.err
    assert not done.out.startswith("hi")


@pytest.mark.parametrize(
    ("otherwise", "words"),
    [("None", "slope is not given"), ("dict(slope=0.8)", "n is not given")],
)
@pytest.mark.parametrize("only", [(), ("--case", "years")])
def test_giving_less_on_a_hard_case_fails(candidate, otherwise, words, only):
    body = f"return {otherwise} if x[0] == 2020 else two_pass(x, y)"
    done = run("parity", "check", *candidate(body), *only)
    assert done.code == 1
    assert f"on years: {words}" in done.out


def test_a_quantity_given_on_one_case_is_owed_on_all(candidate):
    body = "return dict(y_mean=y.mean(), slope=0.8 if x[0] == 2020 else None)"
    done = run("parity", "check", *candidate(body), "--case", "years", "--case", "tight")
    assert done.code == 1
    assert "on tight: slope is not given" in done.out


@pytest.mark.parametrize("case", ["missing", "overflow"])
def test_a_case_that_excuses_the_line_cannot_hold_alone(case):
    done = run("parity", "check", "--candidate", "algorithms:two_pass", "--case", case)
    assert (done.code, done.out) == (2, "")
    assert "nothing was decided" in done.err


def test_what_was_not_decided_is_listed():
    done = run("parity", "check", "--candidate", "algorithms:two_pass", "--case", "two-rows")
    assert done.code == 0
    assert "Not decided for algorithms:two_pass: adj_r_squared, mse, slope_se" in done.out


@pytest.fixture
def failures(candidate):
    """Return what fails on a stored case, in a right function that is changed there alone.

    The change is an exception to raise, or a dict of values that replace the right ones.
    """

    def failures(case, change, right="two_pass(*complete(x, y))"):
        Path("change.pickle").write_bytes(pickle.dumps(change))
        body = f"""import pathlib, pickle
    rows = np.genfromtxt({str(CASES / f"{case}.csv")!r}, delimiter=",", skip_header=1)
    if not np.array_equal([x, y], rows.T, equal_nan=True):
        return {right}
    change = pickle.loads(pathlib.Path("change.pickle").read_bytes())
    pathlib.Path("changed").touch()
    if isinstance(change, Exception):
        raise change
    return {right} | change"""
        # With iris, the run decides something even if the case does not.
        done = run("parity", "check", "--json", "--case", "iris", "--case", case, *candidate(body))
        Path("changed").unlink()  # this fails if the function never recognised the case
        return done.json["cases"][case]["subjects"]["mine:fit"]["failures"]

    return failures


@pytest.mark.parametrize(
    ("case", "name", "value"),
    [
        ("two-rows", "slope", 2.4),
        ("two-rows", "intercept", None),
        ("two-rows", "r", -1),
        ("perfect", "slope_p", 1),
        ("perfect", "slope_t", -math.inf),
        ("perfect", "slope_t", 0),
        ("perfect", "slope_se", math.nan),
        ("constant-y", "slope", 0.1),
        ("constant-y", "slope", math.nan),
        ("constant-y", "intercept", 0),
        ("missing", "slope", 0.5),
        ("missing", "slope", None),
        ("missing", "n", 7),
        ("missing", "x_mean", 3),
        ("missing", "slope_se", math.nan),
        ("overflow", "slope", 0),
        ("overflow", "x_mean", math.inf),
        ("overflow", "r", 0.5),
        ("underflow", "intercept", 1),
        ("underflow", "slope_se", -0.2),
        ("zero-slope", "slope", np.ma.masked),
    ],
)
def test_odd_data_excuses_no_wrong_value(failures, case, name, value):
    assert name in failures(case, {name: value})


@pytest.mark.parametrize(
    ("case", "change"),
    [
        ("two-rows", dict(slope_se=0, slope_p=0, mse=None)),
        ("two-rows", ValueError()),
        ("perfect", dict(slope_t=math.nan, slope_p=None)),
        ("perfect", dict(slope_t=1e10, slope_p=1e-30)),
        ("constant-y", dict(slope=1e-17, r=0, r_squared=1, slope_p=1, slope_se=math.nan)),
        ("constant-y", ZeroDivisionError()),
        ("missing", dict(x_mean=25 / 6)),
        ("missing", ValueError()),
        ("overflow", OverflowError()),
    ],
)
def test_conventions_may_differ(failures, case, change):
    assert failures(case, change) == []


def test_scipy_fails_only_where_its_standard_errors_cancel():
    name = "scipy.stats:linregress"
    cases = run("parity", "check", "--json", "--candidate", name).json["cases"]
    failing = [case for case, row in cases.items() if row["subjects"][name]["failures"]]
    assert failing == ["tight", "tight-small"]


def test_a_refusal_that_a_convention_allows_is_reported_and_holds(candidate):
    body = "return two_pass(x, y) if len(x) != 2 else 1 / 0"
    done = run("parity", "check", "--json", *candidate(body))
    outcome = done.json["cases"]["two-rows"]["subjects"]["mine:fit"]
    assert done.code == 0
    assert outcome["raised"].startswith("ZeroDivisionError")
    assert list(outcome["excused"]) == ["raised"]
    assert (
        "(raises)"
        in run("parity", "check", "--case", "iris", "--case", "two-rows", *candidate(body)).out
    )


def test_a_crash_on_a_perfect_fit_fails(failures):
    assert failures("perfect", ZeroDivisionError()) == ["raised"]


@pytest.mark.parametrize("case", ["two-rows", "constant-y"])
def test_only_a_function_that_gives_something_undefined_may_refuse(failures, case):
    slope_alone = "dict(slope=two_pass(x, y)['slope'])"
    assert failures(case, ValueError(), slope_alone) == ["raised"]


def test_text_for_a_number_is_no_refusal(failures):
    assert failures("missing", {"slope": "n/a"}) == ["raised"]


def test_a_right_value_does_not_hide_its_wrong_alias(failures):
    assert failures("article", {"stderr": 3.0}) == []
    assert failures("article", {"stderr": 30.0}) == ["slope_se"]
