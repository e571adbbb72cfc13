"""Why one side's model is off the referee's solution of its own problem."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parity.compare.inference import Quantity, value_of
from parity.compare.numbers import shared_digits
from parity.referee.models import irls
from parity.referee.models.solutions import Solution, coef_of, is_reproduced
from parity.values.kinds import Fitted

SAME_COUNT_DIGITS = 12  # two sums of counts that share more digits are the same
MOVED_BY_COLLINEARITY = ("coef", "se", "df_resid")  # the fitted values stay

_ESTIMATES = ("coef", "se", "deviance", "r2", "loglik")
_MARGIN = 30
_MOST_STOPS = 6  # of both starts; once the coefficients have settled, a few steps give the same
_CURES = {
    "Julia": "lower glm's atol and rtol, or allow it with a Tolerance",
    "Python": "lower its tol or raise its maxiter, or allow it with a Tolerance",
}


class Cause(NamedTuple):
    """A reason that two models differ or that one misses the referee, in the report's words."""

    text: str
    cure: str = ""
    is_convention: bool = False  # if so, both sides are sound and the user may declare it
    names: tuple[str, ...] = (*_ESTIMATES, "df_resid")  # of the fields that a side's fault can move


def faults(side: str, fit: Fitted, solution: Solution) -> Iterator[Cause]:
    """Yield each reason for a side to be off the solution that an experiment bears out."""
    if solution.unbounded:
        terms = ", ".join(solution.unbounded)
        yield Cause(f"separation: no finite estimate of {terms:.200}", names=_ESTIMATES)
    elif solution.is_collinear:
        text = "collinear columns: GLM.jl drops some, and statsmodels shares out their effect"
        yield Cause(text, names=MOVED_BY_COLLINEARITY)
    elif solution.estimates:
        if dropped := _dropped_terms(fit, solution):
            terms = ", ".join(dropped)
            text = f"a dropped column: {side} takes {terms:.100} for collinear, which it is not"
            yield Cause(text, "pass dropcollinear=false" if side == "Julia" else "")
            return
        if where := early_stop(fit, solution):
            text = f"stopping early: {side}'s numbers are {where}"
            yield Cause(text, _CURES[side], names=_ESTIMATES)
        if side == "Julia" and has_one_df_too_many(fit):
            text = "GLM.jl's dof_residual is one too high where the family has no dispersion"
            yield Cause(text, "declare df_resid with Differs", names=("df_resid",))
        if side == "Julia" and _mixes_scales_in_r2(fit, solution):
            text = (
                "GLM.jl's r2 scales the deviance by probability weights, but not the null deviance"
            )
            yield Cause(text, "declare r2 with Differs", names=("r2",))


def _mixes_scales_in_r2(fit: Fitted, solution: Solution) -> bool:
    """Return whether R² is what a scaled deviance over an unscaled null deviance gives."""
    value, exact = value_of(fit, Quantity("r2")), solution.values("r2").get(Quantity("r2"))
    if value is None or exact is None or not solution.conventions.scales_deviance:
        return False
    mixed = 1 - (1 - exact) * fit.totals["n"] / solution.problem.weights.sum()
    return is_reproduced(abs(value - mixed), abs(value - exact))


def has_one_df_too_many(fit: Fitted) -> bool:
    """Return whether the model's df_resid is one more than n less the number of terms."""
    too_many = fit.totals["n"] - len(fit.terms) + 1
    return shared_digits(too_many, fit.totals["df_resid"]) > SAME_COUNT_DIGITS


def _dropped_terms(fit: Fitted, solution: Solution) -> list[str]:
    """Return the terms with a coefficient of 0 and no error, if a refit without them agrees."""
    if fit.se is None or set(fit.terms) != set(solution.terms):
        return []
    cells = zip(fit.terms, fit.coef, fit.se, strict=True)
    dropped = [term for term, coef, se in cells if coef == 0 and math.isnan(se)]
    kept = [term for term in solution.terms if term not in dropped]
    if not (dropped and kept):
        return []
    matrix = solution.problem.matrix[:, [solution.terms.index(term) for term in kept]]
    refit = solution.refit(replace(solution.problem, matrix=matrix), kept, fit)
    return dropped if is_reproduced(refit.miss(fit, "coef"), solution.miss(fit, "coef")) else []


def early_stop(fit: Fitted, solution: Solution) -> str | None:
    """Return where an unfinished fit gives the side's coefficients and errors, or None."""
    problem = solution.problem
    if problem.is_linear or fit.se is None or set(fit.terms) != set(solution.terms):
        return None
    coef = coef_of(fit, solution.terms)
    if not np.isfinite(coef).all():
        return None

    def miss_of(candidate: Solution) -> float:
        return max(candidate.miss(fit, "coef"), candidate.miss(fit, "se"))

    plain_miss = miss_of(solution)
    if plain_miss < max(1e-12, 1e-15 * solution.condition**2):  # the normal equations' rounding
        return None
    stops = [
        (float(np.linalg.norm(problem.matrix @ (path[count] - coef))), count, path)
        for path in irls.paths(problem)
        for count in range(1, len(path))
    ]
    for _, count, path in sorted(stops, key=lambda stop: stop[:2])[:_MOST_STOPS]:
        if is_reproduced(miss_of(solution.at(path[count], path[count - 1])), plain_miss, _MARGIN):
            return f"those of IRLS after {count + 1} steps, short of the maximum"
    # Other solvers take their errors where they stop. Any coefficients reproduce themselves, so
    # here only the errors are evidence.
    if is_reproduced(solution.at(coef).miss(fit, "se"), solution.miss(fit, "se"), _MARGIN):
        return "those of the right model at a point short of its maximum"
    return None
