"""Why two fitted models differ: in what they were asked to fit, or in how a side solved it."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parity.compare.models import Models
from parity.compare.numbers import shared_digits
from parity.compare.terms import are_alike, in_julias_style
from parity.referee.models import newton
from parity.referee.models.solutions import Solution
from parity.values.kinds import Fitted, Floats, Problem

_ESTIMATES = ("coef", "se", "deviance", "r2")
_EVERYTHING = (*_ESTIMATES, "n", "df_resid")
_COUNTS = (
    "counts against precisions: GLM.jl's weights are counts, whose sum is n, as are statsmodels' "
    "freq_weights and linreg's counts; the port's are precisions"
)
_TOLERANCES = {"Julia": "lower glm's atol and rtol", "Python": "lower its tol, or raise maxiter"}


class Cause(NamedTuple):
    text: str
    quantities: tuple[str, ...] = _EVERYTHING  # those that it can move


def other_questions(models: Models) -> Iterator[Cause]:
    """Where the sides were asked different things, so that neither is to blame."""
    yield from _other_terms(models)
    julia, python = models.julia.problem, models.python.problem
    if not (julia and python):
        yield from _other_n(models)
        return
    if (julia.family, julia.link) != (python.family, python.link):
        yield Cause(
            f"another family or link: Julia fits {julia.family} with {julia.link}, "
            f"Python {python.family} with {python.link}",
            _ESTIMATES,
        )
    if len(julia.y) == len(python.y):
        yield from _other_data(models, julia, python)
    else:
        yield Cause(f"other rows: Julia fits {len(julia.y)}, Python {len(python.y)}")
    if python.covariance:
        yield Cause(f"other standard errors: the port asks for {python.covariance}", ("se",))
    if julia.is_centred != python.is_centred and "r2" in models.julia.totals:
        side = "Julia" if julia.is_centred else "Python"
        yield Cause(f"only {side} finds an intercept, and takes R² about the mean", ("r2",))


def _other_terms(models: Models) -> Iterator[Cause]:
    julia, python = models.julia, models.python
    theirs = [term for term in julia.terms if term not in python.terms]
    ours = [term for term in python.terms if term not in julia.terms]
    if not (theirs or ours):
        return
    sides = (("Julia", theirs), ("Python", ours))
    listed = "; ".join(f"only {side} has {', '.join(own):.100}" for side, own in sides if own)
    factors = [
        sorted(sorted(re.sub(r": .*", ":", part) for part in term.split(" & ")) for term in own)
        for own in (theirs, map(in_julias_style, ours))
    ]
    if factors[0] == factors[1] and all(": " in term for term in theirs):
        yield Cause(f"another base level, or other labels: {listed}", _ESTIMATES)
    elif julia.is_named != python.is_named:
        yield Cause(f"other terms, or only one side names them: {listed}")
    else:
        yield Cause(f"other terms: {listed}")


def _other_n(models: Models) -> Iterator[Cause]:
    """For a port that doesn't show what it fitted."""
    problem, theirs, ours = (
        models.julia.problem,
        *(each.totals.get("n") for each in (models.julia, models.python)),
    )
    if problem is None or not isinstance(ours, int | float) or shared_digits(theirs, ours) > 12:
        return
    if ours in (len(problem.y), np.count_nonzero(problem.counts)):
        yield Cause(_COUNTS, ("se", "n", "df_resid"))
    else:
        yield Cause(f"other rows or counts: Julia's n is {theirs:g}, Python's {ours:g}")


def _other_data(models: Models, julia: Problem, python: Problem) -> Iterator[Cause]:
    shared = [term for term in models.julia.terms if term in models.python.terms]
    names = [*(f"values of {term}" for term in shared), "values of y", "offsets", "weights"]

    def table(fit: Fitted, problem: Problem) -> Floats:
        columns = problem.matrix.T[[fit.terms.index(term) for term in shared]]
        return np.vstack([columns, problem.y, problem.offset, problem.weights, problem.counts])

    theirs, ours = table(models.julia, julia), table(models.python, python)
    if not are_alike(theirs[:-1], ours[:-1]):
        in_order = [each[:, np.lexsort(each[::-1])] for each in (theirs, ours)]
        if are_alike(in_order[0][:-1], in_order[1][:-1]):
            theirs, ours = in_order
    columns = zip(names, theirs, ours, strict=False)
    if differing := [name for name, left, right in columns if not are_alike(left, right)]:
        yield Cause(f"other data: the sides have other {', '.join(differing):.200}")
    elif not are_alike(theirs[-1], ours[-1]):
        yield Cause(_COUNTS, ("se", "n", "df_resid"))


def own_faults(side: str, fit: Fitted, solution: Solution) -> Iterator[Cause]:
    """What explains a side's distance from the referee."""
    has_errors = not np.isnan(fit.se).all()
    cells = zip(fit.terms, fit.coef, fit.se, strict=True)
    dropped = [term for term, coef, se in cells if has_errors and coef == 0 and math.isnan(se)]
    if solution.unbounded:
        yield Cause(f"separation: no finite estimate of {', '.join(solution.unbounded):.200}")
    elif solution.is_collinear:
        yield Cause(
            "collinear columns: GLM.jl drops some, and statsmodels shares out their effect",
            ("coef", "se", "df_resid"),
        )
    elif dropped and solution.values:
        yield Cause(
            f"a dropped column: {side} takes {', '.join(dropped):.100} for collinear, "
            "which it is not" + "; pass dropcollinear=false" * (side == "Julia")
        )
    elif solution.values and fit.problem:
        if (fit.problem.family, fit.problem.link) in newton.MODELS and _stops_early(fit, solution):
            yield Cause(
                f"stopping early, it seems: {side} is near the maximum; {_TOLERANCES[side]}",
                _ESTIMATES,
            )
        if side == "Julia" and fit.totals["df_resid"] == solution.values["df_resid", None] + 1:
            yield Cause(
                "GLM.jl's dof_residual is one too high where the family has no dispersion",
                ("df_resid",),
            )


def _stops_early(fit: Fitted, solution: Solution) -> bool:
    """It is close, but further off than the rounding of its normal equations."""
    coef, se = (
        np.array([solution.values[name, term] for term in fit.terms]) for name in ("coef", "se")
    )
    coef_miss, se_miss = (np.abs(each / se).max() for each in (fit.coef - coef, fit.se - se))
    # IRLS takes its errors from the step before the last, which had half the digits.
    could_be_lag = se_miss < 30 * math.sqrt(coef_miss + 1e-16)
    rounding = max(1e-10, 1e-15 * solution.condition**2)
    return bool(could_be_lag and rounding < max(coef_miss, se_miss) < 0.5)
