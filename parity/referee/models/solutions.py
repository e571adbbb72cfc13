"""The referee's answer to what one side was asked to fit."""

import math
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from parity.errors import ParityError
from parity.referee.models import newton
from parity.referee.regression.least_squares import exact_ratio, exact_root
from parity.referee.regression.linear import ExactModel, SingularError, exact_model
from parity.values.kinds import Floats, Problem

MOST_TERMS = 100
MOST_CELLS = 1_000_000
LINEAR = ("Normal", "Identity")
_COLLINEAR_FROM = 1e14  # at this condition, the cells' last bits decide the estimates
Key = tuple[str, str | None]  # a quantity, and its term if it has one


@dataclass(frozen=True)
class Solution:
    values: dict[Key, float] = field(default_factory=dict)
    # How far the inputs' last bits, or a stable solver's rounding, may move each value.
    noise: dict[Key, float] = field(default_factory=dict)
    condition: float = math.inf  # of the model matrix, with its columns scaled
    obstacle: str | None = None  # why it has no values
    is_collinear: bool = False
    unbounded: tuple[str, ...] = ()  # the terms that separation sends to infinity


_COLLINEAR = Solution(obstacle="collinear columns leave no single estimate", is_collinear=True)


def solve(problem: Problem, terms: list[str]) -> Solution:
    kind = (problem.family, problem.link)
    if kind not in (LINEAR, *newton.MODELS):
        return Solution(obstacle=f"it knows no {problem.family} model with the {problem.link} link")
    if len(terms) > MOST_TERMS or problem.matrix.size > MOST_CELLS:
        return Solution(obstacle=f"it takes at most {MOST_TERMS} terms and {MOST_CELLS:,} cells")
    parts = (problem.matrix, problem.y, problem.weights, problem.offset)
    if not all(np.isfinite(each).all() for each in parts):
        return Solution(obstacle="the data hold NaN or an infinity")
    try:
        return _solved(problem, terms)
    except SingularError:
        return _COLLINEAR
    except newton.SeparationError as error:
        return Solution(obstacle=str(error), unbounded=tuple(terms[each] for each in error.columns))
    except ParityError as error:
        return Solution(obstacle=str(error))


def _solved(problem: Problem, terms: list[str]) -> Solution:
    y, weights = problem.y.tolist(), problem.weights.tolist()
    if problem.offset.any():
        y = [Fraction(a) - Fraction(b) for a, b in zip(y, problem.offset.tolist(), strict=True)]
    model = exact_model(problem.matrix.T.tolist(), y, has_intercept=False, weights=weights)
    norms = _roots(model.column_squares)
    spreads = _roots([row[index] for index, row in enumerate(model.inverse)])
    if not norms @ spreads < _COLLINEAR_FROM:
        return _COLLINEAR
    n = math.fsum(problem.counts)
    totals = {"n": n, "df_resid": n - len(terms)}
    unit = (math.sqrt(problem.matrix.size) + 32) * 2.0**-53
    if (problem.family, problem.link) == LINEAR:
        coef = np.array([each.nearest for each in model.coef])
        se = _standard_errors(model, totals["df_resid"])
        totals["deviance"], total = model.ssr.nearest, model.y_squares
        if problem.is_centred:
            mean = exact_model([[1] * len(y)], y, has_intercept=False, weights=weights)
            total = mean.residual_squares
        if total:
            totals["r2"] = exact_ratio(1 - model.residual_squares / total).nearest
        size = exact_root(model.y_squares).nearest
    else:
        coef, se, totals["deviance"], norms = newton.maximum_likelihood(problem)
        spreads, size = se, math.sqrt(problem.weights @ (problem.y + 1))
    shift = unit * (size + float(norms @ np.abs(coef)))  # of the residuals
    values: dict[Key, float] = {(name, None): value for name, value in totals.items()}
    noise: dict[Key, float] = {
        ("deviance", None): shift * (shift + 2 * math.sqrt(abs(totals["deviance"]))),
        ("r2", None): unit,
    }
    for index, term in enumerate(terms):
        values["coef", term], values["se", term] = float(coef[index]), float(se[index])
        noise["coef", term] = noise["se", term] = shift * spreads[index]
    known = {key: value for key, value in values.items() if not math.isnan(value)}
    return Solution(known, noise, float(norms @ spreads))


def _standard_errors(model: ExactModel, df: float) -> Floats:
    """Counts need not be whole, so neither need `df`."""
    if df <= 0:
        return np.full(len(model.estimates), math.nan)
    mean_square = model.residual_squares / Fraction(df)
    return _roots([mean_square * row[index] for index, row in enumerate(model.inverse)])


def _roots(squares: list[Fraction]) -> Floats:
    return np.array([exact_root(each).nearest for each in squares])
