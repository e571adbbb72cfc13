"""Excuse a candidate's fault where right regressions differ, so that it is only reported.

`excuse_for_line` and `excuse_for_model` take a case, the candidate's outcome on it, the kinds of
quantity that it gives on other data, and the name of the quantity at fault.
"""

import math
from collections.abc import Set

import numpy as np

from parity.referee.regression.model_truth import ModelTruth
from parity.referee.regression.truth import COUNTS, LineTruth, Truth, kind_of
from parity.report.results import Outcome, Verdict
from parity.rules import Differs
from parity.suite.cases import Case, CaseOrigin
from parity.suite.quantities import RAISED

_LINE = frozenset({"slope", "intercept", "predicted"})
_WITHOUT_SQUARES = COUNTS | {"x_sum", "y_sum", "x_mean", "y_mean"}
_CHANGED_BY_CENTRING = ("r_squared", "adj_r_squared", "f", "f_p")
_X_AS_Y = {"x_sum": "y_sum", "x_mean": "y_mean", "sxx": "syy", "x_var": "y_var", "x_std": "y_std"}

OUT_OF_RANGE = Differs("the squares of this data leave float64's range")
_UNDEFINED = Differs("this data leaves a quantity undefined, and conventions differ on it")
_PERFECT_FIT = Differs("on a perfect fit, t and p divide by a standard error of zero")
_MISSING = Differs("a function may refuse missing values, or keep their rows")
_COLLINEAR = Differs("the columns are so nearly collinear that a function may refuse them")
_HIDDEN_CONSTANT = Differs("the columns combine to a constant, so R² and F may be centred")


def excuse_for_line(case: Case, outcome: Outcome, owed: Set[str], name: str) -> Differs | None:
    """Return the convention that explains a fault on a line, or None."""
    truth = case.line_truth
    if name == RAISED:
        return _excuse_refusing_a_line(case, owed)
    if name in truth.undefined:
        return _UNDEFINED
    if name in outcome.absent:
        return _PERFECT_FIT if name in without_a_value(truth) else None
    value = outcome.given[name].value
    if not truth.sample.syy and _is_undefined_with_r(name, value):
        return _UNDEFINED
    if _suits_a_perfect_fit(truth, name, value):
        return _PERFECT_FIT
    if truth.sample.n_dropped and _keeps_missing_rows(case, outcome, name):
        return _MISSING
    if _may_leave_the_range(case) and _follows_from_lost_squares(truth, name, value):
        return OUT_OF_RANGE
    return None


def excuse_for_model(case: Case, outcome: Outcome, owed: Set[str], name: str) -> Differs | None:
    """Return the convention that explains a fault on a model, or None."""
    truth = case.model_truth
    if name == RAISED:
        has_inference = truth.model.df_resid and truth.model.total_squares
        if not has_inference and _owes_something_undefined(truth, owed):
            return _UNDEFINED
        return None if truth.is_determined else _COLLINEAR
    if name in truth.undefined:
        return _UNDEFINED
    if _suits_a_perfect_fit(truth, name, outcome.findings[name].value):  # NaN if it is absent
        return _PERFECT_FIT
    if _is_centred_throughout(case, outcome, name):
        return _HIDDEN_CONSTANT
    return None


def without_a_value(truth: Truth) -> frozenset[str]:
    """Return the quantities that are undefined, or that divide by a standard error of zero."""
    if truth.is_perfect_fit:
        return truth.undefined.union(truth.tests)
    return truth.undefined


def shown_right(case: Case, outcome: Outcome) -> set[str]:
    """Return the quantities that count towards a pass: none, if the line itself was excused."""
    if outcome.excused.keys() & _LINE:
        return set()
    right = {name for name, finding in outcome.given.items() if finding.verdict == Verdict.RIGHT}
    return right - case.truth.undefined


def _excuse_refusing_a_line(case: Case, owed: Set[str]) -> Differs | None:
    """Return the convention by which a function may raise an exception on this line, or None."""
    sample = case.line_truth.sample
    has_inference = sample.n != 2 and sample.syy
    if not has_inference and _owes_something_undefined(case.truth, owed):
        return _UNDEFINED
    if sample.n_dropped:
        return _MISSING
    if _may_leave_the_range(case):
        return OUT_OF_RANGE
    return None


def _owes_something_undefined(truth: Truth, owed: Set[str]) -> bool:
    return any(kind_of(name) in owed for name in truth.undefined)


def _suits_a_perfect_fit(truth: Truth, name: str, value: float) -> bool:
    """Tell whether the fit is exactly perfect, and this is a fair value for one of its tests."""
    return truth.is_perfect_fit and truth.suits_a_perfect_fit(name, value)


def _may_leave_the_range(case: Case) -> bool:
    """Tell whether a function is forgiven if this line's squares overflow or underflow."""
    # On the user's own data, an overflow is the very thing that they need to hear of.
    return case.line_truth.has_extreme_squares and case.origin != CaseOrigin.USER


def _is_undefined_with_r(name: str, value: float) -> bool:
    """Tell whether this is a NaN that an undefined r can cause."""
    # scipy derives its standard errors from r, which constant y leaves undefined.
    return math.isnan(value) and name.endswith(("_se", "_lower", "_upper"))


def _keeps_missing_rows(case: Case, outcome: Outcome, name: str) -> bool:
    """Tell whether this value is what a function gets if it doesn't drop incomplete rows.

    NaN may spread to the line, and a column may be summed without regard to the other.
    """
    value, rows = outcome.given[name].value, len(case.x)
    line = [finding.value for other, finding in outcome.given.items() if other in _LINE]
    is_line_lost = all(map(math.isnan, line))
    if name in COUNTS:
        with_all_rows = {"n": rows, "n_dropped": 0, "df_resid": rows - 2}
        return is_line_lost and value == with_all_rows[name]
    if math.isnan(value):
        return is_line_lost
    # To judge one column alone, make it the y of a line whose x is complete.
    if name in _X_AS_Y:
        column, name_as_y = case.x, _X_AS_Y[name]
    elif name in _X_AS_Y.values():
        column, name_as_y = case.y, name
    else:
        return False
    alone = case.with_rows(np.arange(float(rows)), column)
    return not alone.judge(name_as_y, value).verdict.fails


def _follows_from_lost_squares(truth: LineTruth, name: str, value: float) -> bool:
    """Tell whether squares beyond float64's range can explain this value.

    It may be visibly lost, or blurred by subnormal squares, but not quietly wrong.
    """
    if name in _WITHOUT_SQUARES:
        return False
    if not math.isfinite(value) or name.endswith(("_t", "_p", "_lower", "_upper")):
        return True
    if name in _LINE:
        return not truth.is_far_off(name, value)
    has_collapsed = value == 0 or (value == 1 and name in ("r", "r_squared", "adj_r_squared"))
    return has_collapsed or math.isclose(value, truth.exact[name].nearest, rel_tol=0.1)


def _is_centred_throughout(case: Case, outcome: Outcome, name: str) -> bool:
    """Tell whether this value is right if centred, and no other is right only if uncentred."""
    # statsmodels finds the constant in a full set of dummies, and R and GLM.jl don't.
    if case.has_intercept or name not in _CHANGED_BY_CENTRING or case.centred_truth is None:
        return False
    uncentred = [
        other
        for other in _CHANGED_BY_CENTRING
        if other in outcome.given and not outcome.given[other].verdict.fails
    ]
    return all(
        _is_acceptable(case.centred_truth, other, outcome.findings[other].value)
        for other in (name, *uncentred)
    )


def _is_acceptable(truth: ModelTruth, name: str, value: float) -> bool:
    """Tell whether a value passes, or differs only where any convention is allowed."""
    if name in truth.undefined or _suits_a_perfect_fit(truth, name, value):
        return True
    return not truth.judge(name, value, far_off_fails=True).verdict.fails
