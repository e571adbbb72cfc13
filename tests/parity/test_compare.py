"""Which results agree, and what the rules in `fields=` forgive.

To record these again, Julia's project needs CategoricalArrays.
"""

import collections
import datetime
import inspect
import re

import numpy as np
import pytest

from parity import Both, Differs, Tolerance, UpTo

from project import failure_of
from values import AGREEING, DAY, DIFFERING, TURN, Q, V

LOOSE = Tolerance(digits=3, reason="why")


@pytest.fixture
def check(julia_parity):
    """Check a port that returns `python` against a Julia function that returns `julia`."""

    def check(julia, python, **options):
        julia_parity.check("Base:identity", lambda _: python, julia, **options)

    return check


def as_fields(cases):
    """Return Julia's result and the port's, with a field for each case."""
    julia = {name: value for name, (value, _) in cases.items()}
    python = {name: value for name, (_, value) in cases.items()}
    return julia, python


def failing_fields(message):
    """Return the fields that a failure names, each with the index of its worst element."""
    names = []
    for line in message.splitlines()[1:]:
        label, _, rest = line.partition(": ")
        if label == "also fail":
            names += rest.split(", ")
        elif label not in ("inputs", "agree", "next", "hint") and not line.startswith(" "):
            names.append(label)
    return names


def test_agrees(check):
    check(*as_fields(AGREEING))


def test_differs(check):
    # The check fails, and names the case, if a field that is declared to differ agrees.
    declared = {name: Differs("it must") for name in DIFFERING}
    check(*as_fields(DIFFERING | {"something to compare": (1, 1)}), fields=declared)


PHASES = np.exp([0.3j, 2j, -1.2j])
Z = Q + 1j * Q[::-1] ** 2
FREEDOMS = {
    "signs of columns": (["sign"], Q, Q * [1, -1, 1], Q * [[1], [-1], [1]]),
    "sign of a vector": (["sign"], V, -V, abs(V)),
    "order of numbers": (["order"], V, V[TURN], V[[0, 0, 1]]),
    "order of text": (["order"], ["a", "b", None], [None, "b", "a"], ["a", "b", "b"]),
    "order of tuples": (
        ["order"],
        [(1, "a"), (2, "b")],
        [(2, "b"), (1, "a")],
        [(1, "b"), (2, "a")],
    ),
    "one order for a table": (
        ["order"],
        dict(a=V, b=V * V),
        dict(a=V[TURN], b=(V * V)[TURN]),
        dict(a=V[TURN], b=V * V),
    ),
    "vectors follow values": (["order", "sign"], (V, Q), (V[TURN], -Q[:, TURN]), (V[TURN], -Q)),
    "values keep their sign": (["order", "sign"], (V, Q), (V, -Q), (-V, Q)),
    "weights follow edges": (
        ["order"],
        dict(e=[(1, 2), (2, 3)], w=V[:2]),
        dict(e=[(2, 3), (1, 2)], w=V[1::-1]),
        dict(e=[(1, 2), (2, 3)], w=V[1::-1]),
    ),
    "tuples and rows": (
        ["order"],
        [(1, 2), (2, 3)],
        np.array([[2, 3], [1, 2]]),
        np.array([[2, 1], [3, 2]]),
    ),
    "matrices share signs": (["sign"], dict(u=Q, v=Q.T), dict(u=-Q, v=-Q.T), dict(u=-Q, v=Q.T)),
    "one row is a vector": (["sign"], (V[None], Q), (V[None], -Q), (abs(V[None]), Q)),
    "vectors are a matrix": (["sign"], (V, list(Q)), (V, list(-Q)), (-V, list(Q))),
    "phase of a vector": (["phase"], V + 1j, (V + 1j) * PHASES[0], (V - 1j) * PHASES[0]),
    "phases of columns": (["phase"], Z, Z * PHASES, Z * PHASES[:, None]),
    "a phase has size 1": (["phase"], Z, -Z, Z * PHASES * 1.001),
    "a real phase is a sign": (["phase"], Q, Q * [1, -1, 1], Q * [[1], [-1], [1]]),
    "a sign is no phase": (["sign"], Z, -Z, Z * PHASES),
    "order and phase": (["phase", "order"], Z, (Z * PHASES)[:, TURN], (Z * PHASES)[TURN]),
    "rows of Vt": (
        ["phase"],
        dict(u=Q, vt=Z),
        dict(u=Q * PHASES, vt=Z / PHASES[:, None]),
        dict(u=Q * PHASES, vt=Z * PHASES[:, None]),
    ),
    "rows of a wide third": (
        ["sign"],
        (Q[:, :2], V[:2], Q[:2]),
        (Q[:, :2] * [1, -1], V[:2], Q[:2] * [[1], [-1]]),
        (Q[:, :2] * [1, -1], V[:2], Q[:2] * [1, -1, 1]),
    ),
    "a function": ([np.abs], V, abs(V), V * 2),
}


@pytest.mark.parametrize("case", FREEDOMS)
def test_up_to(check, case):
    """It forgives only its own freedom."""
    hows, julia, right, wrong = FREEDOMS[case]
    results = as_fields({"right": (julia, right), "wrong": (julia, wrong)})
    rule = UpTo(*hows, reason="why")
    failing = failing_fields(failure_of(check, *results, fields={"right": rule, "wrong": rule}))
    assert failing
    assert all(name.startswith("wrong") for name in failing)


@pytest.mark.parametrize("how", ["sign", "phase"])
@pytest.mark.parametrize("shape", [(3, 3), (4, 3), (3, 4)])
def test_an_svd_is_checked_against_numpys(julia_parity, how, shape):
    cells = np.array([4, 1, 2, 7, 3, 9, 5, 8, 6, 1, 0, 3.5])[: shape[0] * shape[1]].reshape(shape)
    matrix = cells if how == "sign" else cells + 1j * cells[::-1] ** 2
    turn = np.array([1, -1, 1]) if how == "sign" else PHASES

    def check(port):
        fields = {"result": UpTo(how, reason="why")}
        julia_parity.check("LinearAlgebra:svd", port, matrix, fields=fields)

    def turned(of_u, of_vh):
        def port(matrix):
            result = np.linalg.svd(matrix, full_matrices=False)
            return result._replace(U=result.U * of_u, Vh=result.Vh / of_vh)

        return port

    right = turned(turn, turn[:, None])
    check(right)
    check(lambda matrix: tuple(right(matrix)))  # as scipy returns it
    assert "Python differs" in failure_of(check, turned(turn, 1))
    assert "Python differs" in failure_of(check, turned(1, turn[:, None]))


@pytest.mark.parametrize("more", [(), (3,)])
def test_a_square_matrix_after_u_and_s_must_be_named(check, more):
    """Flipping its columns with U's is right for V, and spoils Vt."""
    signs = np.array([1, -1, 1])
    julia, python = (Q, V, Q.T, *more), (Q * signs, V, Q.T * signs, *more)

    def check_as(*naming):
        check(julia, python, fields={"result": UpTo(*naming, "sign", reason="why")})

    assert "can't tell whether the third item is V or Vt" in failure_of(check_as)
    check_as(lambda r: dict(U=r[0], S=r[1], V=r[2]))
    assert "Python differs" in failure_of(check_as, lambda r: dict(U=r[0], S=r[1], Vt=r[2]))


def test_a_failure_shows_the_first_element_that_differs_beside_the_worst(check):
    message = failure_of(check, [1.0, 2.0, 3.0, 4.0], [1.0, 2.5, 3.0, 40.0])
    assert (
        "result[3]: Julia 4.0, Python 40.0 (0.0 digits agree; 2 of 4 differ); "
        "the first is result[1]: Julia 2.0, Python 2.5\n"
    ) in message
    assert "the first" not in failure_of(check, [1.0, 2.0], [9.0, 2.5])


def test_up_to_may_cover_the_whole_result(check):
    rule = UpTo("order", "sign", reason="why")
    check((V, Q), (V[TURN], -Q[:, TURN]), fields={"result": rule})


def test_up_to_orders_tuples_that_hold_durations(check):
    stays = [("a", datetime.timedelta(1)), ("b", datetime.timedelta(2))]
    check(stays, stays[::-1], fields={"result": UpTo("order", reason="why")})


def test_up_to_reports_a_value_of_another_kind_as_a_difference(check):
    cases = {"dates": ([DAY, DAY], [1.5, 2.5]), "table": (dict(a=V), V)}
    rules = {name: UpTo("order", reason="why") for name in cases}
    assert failing_fields(failure_of(check, *as_fields(cases), fields=rules)) == [
        "dates[0]",
        "table",
    ]


def test_up_to_refuses_a_function_that_returns_nothing(check):
    rule = UpTo(np.ndarray.sort, reason="it sorts in place")
    assert "returns None" in failure_of(check, V, 2 * V, fields={"result": rule})


def test_an_unknown_object_is_no_empty_dict(check):
    message = failure_of(check, {"a": 1, "b": {}}, {"a": 1, "b": collections.deque([1, 2])})
    assert failing_fields(message) == ["b"]


def test_a_rule_covers_its_field_alone(check):
    julia = {"fit": {"se": 1.0, "mean": 0.0}, "fitted": 1.0}
    python = {"fit": {"se": 1.0001, "mean": 1e-17}, "fitted": 1.0001}
    rules = {"fit": LOOSE, "fit.mean": Tolerance(absolute=1e-15, reason="why")}
    assert failing_fields(failure_of(check, julia, python, fields=rules)) == ["fitted"]
    check(julia, python, fields=rules | {"fitted": Differs("why")})


def within(absolute):
    return Tolerance(absolute=absolute, reason="why")


@pytest.mark.parametrize(
    ("julia", "python", "digits", "rules", "failing"),
    [
        ({"df": 1998, "se": 1.0}, {"df": 1999, "se": 1.0001}, 9, {"result": LOOSE}, "df"),
        ({"df": 1998.0}, {"df": 1999.0}, 9, {"result": LOOSE}, "df"),
        ({"df": 1998}, {"df": 1998.7}, 9, {"result": LOOSE}, "df"),
        ({"df": 1998}, {"df": 1999.0}, 3, {}, "df"),
        ({"df": 1998}, {"df": 1999}, 3, {"df": within(0.5)}, "df"),
        ({"fit": {"n": 5}}, {"fit": {"n": 6}}, 9, {"fit": within(2)}, "fit.n"),
        (np.float32([0.5, 1998]), [0.5, 1999.0], 3, {}, "result[1]"),
        (1998, 1999, 9, {"result": LOOSE}, "result"),
        ({"row": [0.5, 1998.0]}, {"row": [0.5, 1999.0]}, 9, {"row": LOOSE}, "row[1]"),
        ({"result": 1.5, "se": 1.5}, {"result": 1.5, "se": 1.5001}, 9, {"result": LOOSE}, "se"),
        ({"g": 1.5, "g[T.b]": 1.5}, {"g": 1.5, "g[T.b]": 1.5001}, 9, {"g": LOOSE}, "g[T.b]"),
        ({"a": 1.5, "a.b": 1.5}, {"a": 1.5, "a.b": 1.5001}, 9, {"a": LOOSE}, "a.b"),
    ],
)
def test_a_rule_forgives_only_what_it_names(check, julia, python, digits, rules, failing):
    message = failure_of(check, julia, python, digits=digits, fields=rules)
    assert failing_fields(message) == [failing]


def test_a_rule_may_name_a_count(check):
    rules = {"steps": LOOSE, "calls": within(1)}
    check({"steps": 1998, "calls": 1998}, {"steps": 1999, "calls": 1999}, fields=rules)


def test_a_name_that_two_fields_share_is_refused(check):
    value = {"a": {"b": 1.5}, "a.b": 1.5}
    assert "so do two fields" in failure_of(check, value, value, fields={"a.b": LOOSE})


def test_empty_and_missing_fields_are_no_evidence_beside_a_declared_difference(check):
    rest = {"none": None, "empty": []}
    message = failure_of(check, rest | {"a": 1}, rest | {"a": 2}, fields={"a": Differs("why")})
    assert "nothing was compared" in message
    check([], [])


def test_a_declared_difference_that_has_gone_fails(check):
    message = failure_of(check, {"a": 1.0}, {"a": 1.0}, fields={"a": Differs("why")})
    assert "now agree" in message.splitlines()[-1]


def test_a_rule_needs_a_reason_and_a_field(check):
    with pytest.raises(ValueError, match="reason"):
        Tolerance(digits=3, reason=" ")
    value = {"a": 1}
    unknown = failure_of(check, value, value, fields={"b": Differs("why")})
    assert "names 'b', but the result has a" in unknown
    assert "must be a" in failure_of(check, value, value, fields={"a": 3})


def test_an_oracle_gets_a_duration_as_it_is(julia_parity):
    def scaled(x, span):
        return x * span.item().days

    reference = "Base:(x, span) -> x * span.value"
    julia_parity.check(reference, scaled, 1.5, np.timedelta64(2, "D"), oracle=scaled)


def test_a_failure_stays_short(julia_parity):
    def port():
        return {f"f{n}": n * (1 if n == 1 else 1001) for n in range(1, 301)}

    reference = 'Base:() -> Dict("f$n" => n for n in 1:300)'
    _heading, _inputs, *lines = failure_of(julia_parity.check, reference, port).splitlines()
    assert len(lines) <= 12
    assert lines[0] == "agree: f1"


@pytest.mark.parametrize("kind", [Tolerance, Differs, UpTo, Both])
def test_help_documents_each_parameter(kind):
    for name in inspect.signature(kind).parameters:
        assert re.search(rf"^ +\*?{name}: \w", inspect.getdoc(kind), re.MULTILINE), name
