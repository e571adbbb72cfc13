import datetime
import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from parity import Differs, ParityError, Tolerance, UpTo
from parity.compare.fields import compare
from parity.compare.uncompared import compares_nothing, left_out
from parity.explain.failures import explain
from parity.explain.hints import hint as hint_of
from parity.values.plain import result_to_plain, to_plain

from samples import Y

V = np.array([1.37, -2.91, 4.43])
M = np.arange(6.0).reshape(2, 3) + 0.1


def compared(julia, python, *args):
    return compare(to_plain(julia), result_to_plain(python), *args)


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        (1.0, 1 + 9e-10),
        (0.0, -0.0),
        (3, 3.0),
        ([math.nan, math.inf], (math.nan, math.inf)),
        (M, M.tolist()),
        ([1.0, None], pd.Series([1.0, math.nan])),
        ([1.0, math.nan], pd.Series([1.0, math.nan])),
        ({"a": ["x", None], "b": 1j}, {"b": 1j, "a": pd.Series(["x", None])}),
        (10**30, 10**30),
        (2**60 + 1, 2.0**60),
        (252, 251.99999999999997),
        (1e15, 1e15 + 1),
        (math.prod(map(float, range(1, 31))), math.factorial(30)),
        ((), []),
        (range(3), [0, 1, 2]),
        (range(10**12), range(10**12)),
        (sparse.eye(3), np.eye(3)),
        (sparse.eye(10**6), sparse.eye(10**6, format="csr")),
        (datetime.date(2024, 1, 2), pd.Timestamp("2024-01-02")),
        ([datetime.timedelta(1), None], pd.Series(pd.to_timedelta(["24h", None]))),
        ({"a": 1.5, "b": 2.5}, pd.Series([2.5, 1.5], ["b", "a"])),
        ({"a": 1.5, "μ": [2]}, SimpleNamespace(a=1.5, μ=[2], other=3)),
    ],
)
def test_agrees(julia, python):
    assert compared(julia, python).holds


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        (1.0, 1 + 2e-9),
        (1e-200, 1e-9),
        (0.0, 1e-300),
        (1.0, math.nan),
        (math.inf, -math.inf),
        (math.inf, 1e308),
        (1e308, -1e308),
        (2**60, 2**60 + 1),
        (10**30, 10**30 + 1),
        (10**10, 1e10 + 1),
        (1e10, 1e10 + 1),
        (10**10, 1e10 + 0.5),
        (2**60 + 1, 2.0**60 + 2**20),
        ({1: 2}, {"1": 2}),
        pytest.param(math.factorial(2000), 1, id="5,736 digits"),
        (1.7e308 + 1.7e308j, 1.6e308 + 1.7e308j),
        (1.0, [1.0]),
        (V, V[:, None]),
        ([1.0, 1.0], 1.0),
        ([1.0, None], [1.0, math.nan]),
        ([1.0, None], [1.0, 0.0]),
        (0.0, None),
        ("1", 1),
        ({"a": 1}, {"a": 1, "b": 2}),
        ({"a": 1}, (1,)),
        ({"a": 1, "b": {}}, {"a": 1}),
        (pd.Categorical(["a"], ["a", "b"]), pd.Categorical(["a"], ["b", "a"])),
    ],
)
def test_differs(julia, python):
    found = compared(julia, python)
    assert not found.holds
    assert not compared(python, julia).holds
    assert explain(found)


@pytest.mark.parametrize(
    ("julia", "python"),
    [
        (range(10**12), range(10**12 + 1)),
        (sparse.eye(3), sparse.eye(3, k=1)),
        (sparse.eye(3), sparse.eye(4)),
        (datetime.date(2024, 1, 2), "2024-01-02"),
        (datetime.date(2024, 1, 2), np.datetime64("2024-01-02T00:00:00.000000001")),
        (datetime.timedelta(1), 1),
        (np.timedelta64(1, "M"), np.timedelta64(30, "D")),
        ({"a": 1.5, "b": 2.5}, pd.Series([1.5, 2.5], ["b", "a"])),
        ({"a": 1.5}, pd.Series([9, 1.5], ["a", "a"])),
        ({"a": 1.5, "b": 2.5}, SimpleNamespace(a=1.5)),
        ({"a": 1.5}, SimpleNamespace(a=lambda: 1.5)),
        (1.5, SimpleNamespace(a=1.5)),
    ],
)
def test_a_result_in_another_form_still_differs(julia, python):
    comparison = compared(julia, python)
    assert not comparison.holds
    assert explain(comparison)


Q = np.array([[0.6, -0.8, 0.1], [0.8, 0.6, 0.2], [0.3, 0.5, 0.9]])
TURN = [2, 0, 1]


@pytest.mark.parametrize(
    ("hows", "julia", "right", "wrong"),
    [
        (["sign"], Q, Q * [1, -1, 1], Q * [[1], [-1], [1]]),
        (["sign"], V, -V, abs(V)),
        (["order"], V, V[TURN], V[[0, 0, 1]]),
        (["order"], ["a", "b", None], [None, "b", "a"], ["a", "b", "b"]),
        (["order"], [(1, "a"), (2, "b")], [(2, "b"), (1, "a")], [(1, "b"), (2, "a")]),
        (["order"], dict(a=V, b=V**2), dict(a=V[TURN], b=V[TURN] ** 2), dict(a=V[TURN], b=V**2)),
        (["order", "sign"], (V, Q), (V[TURN], -Q[:, TURN]), (V[TURN], -Q)),
        (["order", "sign"], (V, Q), (V, -Q), (-V, Q)),
        (
            ["order"],
            dict(e=[(1, 2), (2, 3)], w=V[:2]),
            dict(e=[(2, 3), (1, 2)], w=V[1::-1]),
            dict(e=[(1, 2), (2, 3)], w=V[1::-1]),
        ),
        (["order"], [(1, 2), (2, 3)], np.array([[2, 3], [1, 2]]), np.array([[2, 1], [3, 2]])),
        (["sign"], dict(u=Q, v=Q.T), dict(u=-Q, v=-Q.T), dict(u=-Q, v=Q.T)),
        (["sign"], (V[None], Q), (V[None], -Q), (abs(V[None]), Q)),
        (["sign"], (V, list(Q)), (V, list(-Q)), (-V, list(Q))),
        ([np.abs], V, abs(V), V * 2),
    ],
)
def test_up_to_forgives_only_its_own_freedom(hows, julia, right, wrong):
    rules = {"result": UpTo(*hows, reason="why")}
    assert compared(julia, right, 9, rules).holds
    assert "up to" in next(left_out(compared(julia, right, 9, rules)))
    assert not compared(julia, wrong, 9, rules).holds


@pytest.mark.parametrize(
    ("julia", "python", "inputs", "hint"),
    [
        (3**41 - 2 * 2**64, 3**41, [], "Julia's integers wrap around at 64 bits"),
        (-1.0, 2.0, [-7.0, 3.0], "Julia's % and rem"),
        ([-1, 1], [2, 1], [[-7, 7], 3], "Julia's % and rem"),
        (stats.median_abs_deviation(Y, scale="normal"), stats.median_abs_deviation(Y), [], "MAD"),
        (np.quantile(Y, 0.3), np.quantile(Y, 0.3, method="hazen"), [Y], "'hazen'"),
        ([3, 2, 1], [3, 2, 2], [], "last edge"),
        (*np.random.default_rng(0).normal(size=(2, 100)), [], "random streams"),
        (Q, -Q[:, TURN], [], 'UpTo("order", "sign")'),
    ],
)
def test_hints_at_a_convention(julia, python, inputs, hint):
    assert hint in "\n".join(explain(compared(julia, python), to_plain(tuple(inputs))))


def test_a_rule_covers_its_field_alone():
    julia, python = (
        {"fit": {"se": 1.0, "mean": 0.0}, "fitted": 1.0},
        {"fit": {"se": 1.0001, "mean": 1e-17}, "fitted": 1.0001},
    )
    rules = {
        "fit": Tolerance(digits=3, reason="why"),
        "fit.mean": Tolerance(absolute=1e-15, reason="why"),
    }
    assert [each.name for each in compared(julia, python, 9, rules).failures] == ["fitted"]
    assert compared(julia, python, 9, rules | {"fitted": Differs("why")}).holds


LOOSE = Tolerance(digits=3, reason="why")


@pytest.mark.parametrize(
    ("julia", "python", "digits", "rules"),
    [
        ({"df": 1998, "se": 1.0}, {"df": 1999, "se": 1.0001}, 9, {"result": LOOSE}),
        ({"df": 1998.0}, {"df": 1999.0}, 9, {"result": LOOSE}),
        ({"df": 1998}, {"df": 1998.7}, 9, {"result": LOOSE}),
        ({"df": 1998}, {"df": 1999.0}, 3, {}),
        ({"df": 1998}, {"df": 1999}, 3, {"df": Tolerance(absolute=0.5, reason="why")}),
        ({"fit": {"n": 5}}, {"fit": {"n": 6}}, 9, {"fit": Tolerance(absolute=2, reason="why")}),
        (np.float32([0.5, 1998]), [0.5, 1999.0], 3, {}),
        (1998, 1999, 9, {"result": LOOSE}),
        ({"row": [0.5, 1998.0]}, {"row": [0.5, 1999.0]}, 9, {"row": LOOSE}),
        ({"result": 1.5, "se": 1.5}, {"result": 1.5, "se": 1.5001}, 9, {"result": LOOSE}),
        ({"g": 1.5, "g[T.b]": 1.5}, {"g": 1.5, "g[T.b]": 1.5001}, 9, {"g": LOOSE}),
        ({"a": 1.5, "a.b": 1.5}, {"a": 1.5, "a.b": 1.5001}, 9, {"a": LOOSE}),
    ],
)
def test_a_rule_forgives_only_what_it_names(julia, python, digits, rules):
    assert len(compared(julia, python, digits, rules).failures) == 1


@pytest.mark.parametrize("rule", [LOOSE, Tolerance(absolute=1, reason="why")])
def test_a_rule_may_name_a_count(rule):
    assert compared({"steps": 1998}, {"steps": 1999}, 9, {"steps": rule}).holds


def test_a_name_that_two_fields_share_is_refused():
    value = {"a": {"b": 1.5}, "a.b": 1.5}
    with pytest.raises(ParityError, match="so do two fields"):
        compared(value, value, 9, {"a.b": LOOSE})


def test_empty_and_missing_fields_are_no_evidence_beside_a_declared_difference():
    rest = {"none": None, "empty": []}
    assert compares_nothing(compared(rest | {"a": 1}, rest | {"a": 2}, 9, {"a": Differs("why")}))
    assert not compares_nothing(compared([], []))


@pytest.mark.parametrize(
    ("julia", "python", "words"),
    [(pd.Categorical(["a"]), ["a"], "its levels"), (2 + 1e-20j, 2.0, "imaginary parts")],
)
def test_what_a_pass_does_not_show_is_listed(julia, python, words):
    (listed,) = left_out(compared(julia, python))
    assert words in listed


def test_a_declared_difference_that_has_gone_fails():
    found = compared({"a": 1.0}, {"a": 1.0}, 9, {"a": Differs("why")})
    assert not found.holds
    assert "now agree" in explain(found)[-1]


def test_a_rule_needs_a_reason_and_a_field():
    with pytest.raises(ValueError, match="reason"):
        Tolerance(digits=3, reason=" ")
    with pytest.raises(ParityError, match="names 'b', but the result has a"):
        compared({"a": 1}, {"a": 1}, 9, {"b": Differs("why")})
    with pytest.raises(ParityError, match="must be a"):
        compared({"a": 1}, {"a": 1}, 9, {"a": 3})


@pytest.mark.parametrize(
    ("julia", "python", "hint"),
    [
        (Y.std(ddof=1), Y.std(), "√((n-1)/n) with n = 13, so ddof"),
        (Y.var(ddof=1), Y.var(), "× ((n-1)/n) with n = 13, so ddof"),
        (
            V / math.sqrt(10),
            V / math.sqrt(11),
            "√((n-3)/(n-2)) with n = 13, so the degrees of freedom",
        ),
        (stats.skew(Y), pd.Series(Y).skew(), "Python gives the sample-adjusted skewness"),
        (stats.kurtosis(Y), pd.Series(Y).kurt(), "sample-adjusted kurtosis"),
        (stats.kurtosis(Y), stats.kurtosis(Y, fisher=False), "excess kurtosis"),
        (V, V[::-1], "another order"),
        (["a", "b"], ["b", "a"], "another order"),
        (M, M.T, "transposed"),
        (list(M), M.T, "transposed"),
        (M[:, :2], M[:, :2].T, "transposed"),
        (M.ravel().reshape(3, 2, order="F"), M.reshape(3, 2), "column order"),
        (V, V[:, None], "axis of length 1"),
        ([3, 7], [2, 6], "counts from 1"),
        (V, -V, "opposite sign"),
        (V, abs(V), "signs flipped"),
        (V, V.astype(np.float32), "float32"),
        ([5.0, 1e-16], [5.0, -3e-16], "noise around zero"),
        (V, V * 1.7, "× 1.7"),
        (V, [math.nan] * 3, "missing rows"),
    ],
)
def test_hints_at_the_cause(julia, python, hint):
    text = "\n".join(explain(compared(julia, python), [Y]))
    assert hint in text


@pytest.mark.parametrize("power", [-100, -66, -20, 30, 66])
@pytest.mark.parametrize(
    ("julia", "python"),
    [
        (Y.std(ddof=1), Y.std()),
        (V, V * 1.7),
        (V, V.astype(np.float32)),
        (V, V[::-1] * 1.1),
        ([5.0, 1e-16], [5.0, -3e-16]),
        ([5.0, 2e-20], [5.0, 1e-20]),
    ],
)
def test_a_hint_is_the_same_at_any_scale_and_advises_no_tolerance(julia, python, power):
    sides = [np.array(each, float) for each in (julia, python)]
    scaled = hint_of(*(np.asarray(np.ldexp(each, power)) for each in sides), [Y])
    assert scaled == hint_of(*sides, [Y])
    assert "olerance" not in str(scaled)


def test_gives_no_hint_for_unrelated_numbers():
    for julia, python in np.random.default_rng(0).normal(size=(200, 2)):
        assert "hint" not in "".join(explain(compared(julia, python), [Y, np.arange(150.0)]))


def test_a_failure_stays_short():
    julia = {f"f{n}": V * (n + 1) for n in range(300)}
    lines = explain(
        compared(julia, {name: each * 1.001 for name, each in julia.items()} | {"f0": V})
    )
    assert len(lines) <= 12
    assert lines[0] == "agree: f0"
