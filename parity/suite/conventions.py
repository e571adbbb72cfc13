"""Where right regressions differ. Only there is a candidate's fault reported and not failed."""

import math
from collections.abc import Set

import numpy as np

from parity.referee.regression.model_truth import ModelTruth
from parity.referee.regression.truth import COUNTS, BaseTruth, Truth, kind_of
from parity.report.results import Outcome, Verdict
from parity.rules import Differs
from parity.suite.cases import RAISED, BaseCase, Case, Origin
from parity.suite.model_cases import ModelCase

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


def excuse_for(case: BaseCase, outcome: Outcome, usual: Set[str], name: str) -> Differs | None:
    """The convention behind this fault of a candidate that usually gives `usual`, if any."""
    if isinstance(case, ModelCase):
        applies = _for_a_model(case, outcome, usual, name)
    else:
        assert isinstance(case, Case)
        applies = _for_a_line(case, outcome, usual, name)
    return next((excuse for excuse in applies if applies[excuse]), None)


def _for_a_model(
    case: ModelCase, outcome: Outcome, usual: Set[str], name: str
) -> dict[Differs, bool]:
    truth = case.truth
    if name == RAISED:
        has_no_inference = not (truth.model.df_resid and truth.model.total_squares)
        return {
            _UNDEFINED: has_no_inference and bool(usual & set(map(kind_of, truth.undefined))),
            _COLLINEAR: not truth.is_determined,
        }
    value = outcome.findings[name].value  # NaN if it is absent
    return {
        _UNDEFINED: name in truth.undefined,
        _PERFECT_FIT: truth.is_perfect_fit and truth.suits_a_perfect_fit(name, value),
        _HIDDEN_CONSTANT: _is_centred_throughout(case, outcome, name),
    }


def _is_centred_throughout(case: ModelCase, outcome: Outcome, name: str) -> bool:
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
    if name in truth.undefined:
        return True
    if truth.is_perfect_fit and truth.suits_a_perfect_fit(name, value):
        return True
    return not truth.judge(name, value, far_off_fails=True).verdict.fails


def _for_a_line(case: Case, outcome: Outcome, usual: Set[str], name: str) -> dict[Differs, bool]:
    truth, sample = case.truth, case.truth.sample
    # On the user's own data, an overflow is the very thing that they need to hear of.
    is_out_of_range = truth.has_extreme_squares and case.origin != Origin.USER
    if name == RAISED:
        has_no_inference = sample.n == 2 or not sample.syy
        applies = {
            _UNDEFINED: has_no_inference and bool(usual & truth.undefined),
            _MISSING: sample.n_dropped > 0,
            OUT_OF_RANGE: is_out_of_range,
        }
    elif name in outcome.absent:
        applies = {
            _UNDEFINED: name in truth.undefined,
            _PERFECT_FIT: name in without_a_value(truth),
        }
    else:
        value = outcome.given[name].value
        applies = {
            _UNDEFINED: name in truth.undefined
            or (not sample.syy and _is_undefined_with_r(name, value)),
            _PERFECT_FIT: not sample.ssr and truth.suits_a_perfect_fit(name, value),
            _MISSING: sample.n_dropped > 0 and _keeps_missing_rows(case, outcome, name),
            OUT_OF_RANGE: is_out_of_range and _follows_from_lost_squares(truth, name, value),
        }
    return applies


def without_a_value(truth: BaseTruth) -> frozenset[str]:
    """What is undefined, or divides by a standard error of zero."""
    return truth.undefined | frozenset(truth.tests if truth.is_perfect_fit else ())


def shown_right(case: BaseCase, outcome: Outcome) -> set[str]:
    """The evidence for a pass. There is none where the line itself had to be excused."""
    if outcome.excused.keys() & _LINE:
        return set()
    right = {name for name, finding in outcome.given.items() if finding.verdict == Verdict.RIGHT}
    return right - case.truth.undefined


def _is_undefined_with_r(name: str, value: float) -> bool:
    """scipy derives its standard errors from r, which constant y leaves undefined."""
    return math.isnan(value) and name.endswith(("_se", "_lower", "_upper"))


def _keeps_missing_rows(case: Case, outcome: Outcome, name: str) -> bool:
    """NaN may spread to the line, and a column may be summed without regard to the other."""
    value, rows = outcome.given[name].value, len(case.x)
    if math.isnan(value) or name in COUNTS:
        line = (finding.value for other, finding in outcome.given.items() if other in _LINE)
        undropped = {"n": rows, "n_dropped": 0, "df_resid": rows - 2}
        return all(map(math.isnan, line)) and (name not in COUNTS or value == undropped[name])
    if name not in (*_X_AS_Y, *_X_AS_Y.values()):
        return False
    alone = case.with_rows(np.arange(float(rows)), case.x if name in _X_AS_Y else case.y)
    return not alone.judge(_X_AS_Y.get(name, name), value).verdict.fails


def _follows_from_lost_squares(truth: Truth, name: str, value: float) -> bool:
    """A value may be visibly lost, or blurred by subnormal squares, but not quietly wrong."""
    if name in _WITHOUT_SQUARES:
        return False
    if not math.isfinite(value) or name.endswith(("_t", "_p", "_lower", "_upper")):
        return True
    if name in _LINE:
        return not truth.is_far_off(name, value)
    has_collapsed = value == 0 or (value == 1 and name in ("r", "r_squared", "adj_r_squared"))
    return has_collapsed or math.isclose(value, truth.exact[name].nearest, rel_tol=0.1)
