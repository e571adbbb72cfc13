"""Where right regressions differ. Only there is a candidate's fault reported and not failed."""

import math
from collections.abc import Set

import numpy as np

from parity.referee.truth import COUNTS, T_AND_P, Truth, Verdict
from parity.suite.cases import Case, Origin
from parity.suite.outcomes import RAISED, Outcome

_LINE = frozenset({"slope", "intercept", "predicted"})
_WITHOUT_SQUARES = COUNTS | {"x_sum", "y_sum", "x_mean", "y_mean"}
_X_AS_Y = {"x_sum": "y_sum", "x_mean": "y_mean", "sxx": "syy", "x_var": "y_var", "x_std": "y_std"}


def is_convention(case: Case, outcome: Outcome, usual: Set[str], name: str) -> bool:
    """Whether this fault of a candidate that usually gives `usual` is a matter of convention."""
    truth = case.truth
    # On the user's own data, an overflow is the very thing that they need to hear of.
    is_out_of_range = truth.has_extreme_squares and case.origin != Origin.USER
    if name == RAISED:
        has_no_inference = truth.sample.n == 2 or not truth.sample.syy
        must_refuse = has_no_inference and usual & truth.undefined
        return bool(must_refuse or truth.sample.n_dropped or is_out_of_range)
    if name in outcome.absent:
        return name in without_a_value(truth)
    value = outcome.judgements[name].value
    return (
        name in truth.undefined
        or (not truth.sample.ssr and truth.suits_a_perfect_fit(name, value))
        or (not truth.sample.syy and _is_undefined_with_r(name, value))
        or (truth.sample.n_dropped > 0 and _keeps_missing_rows(case, outcome, name))
        or (is_out_of_range and _follows_from_lost_squares(truth, name, value))
    )


def without_a_value(truth: Truth) -> frozenset[str]:
    """What is undefined, or divides by a standard error of zero."""
    return truth.undefined | (frozenset() if truth.sample.ssr else T_AND_P)


def shown_right(case: Case, outcome: Outcome) -> set[str]:
    """The evidence for a pass. There is none where the line itself had to be excused."""
    if outcome.excused & _LINE:
        return set()
    right = {name for name, each in outcome.judgements.items() if each.verdict == Verdict.RIGHT}
    return right - case.truth.undefined


def _is_undefined_with_r(name: str, value: float) -> bool:
    """scipy derives its standard errors from r, which constant y leaves undefined."""
    return math.isnan(value) and name.endswith(("_se", "_lower", "_upper"))


def _keeps_missing_rows(case: Case, outcome: Outcome, name: str) -> bool:
    """NaN may spread to the line, and a column may be summed without regard to the other."""
    value, rows = outcome.judgements[name].value, len(case.x)
    if math.isnan(value) or name in COUNTS:
        line = (each.value for other, each in outcome.judgements.items() if other in _LINE)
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
