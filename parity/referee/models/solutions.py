"""The referee's answer to what one side was asked to fit."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from parity.errors import ParityError
from parity.referee.models import newton
from parity.referee.regression.exact_values import exact_ratio, exact_root
from parity.referee.regression.least_squares import ExactModel, SingularError, exact_model
from parity.values.kinds import Floats, Problem

MOST_TERMS = 100
MOST_CELLS = 1_000_000
LINEAR = ("Normal", "Identity")
_COLLINEAR_FROM = 1e14  # at this condition, the cells' last bits decide the estimates


class Quantity(NamedTuple):
    """One number of a fitted model, such as its deviance or the coefficient of a term."""

    name: str
    term: str | None = None


@dataclass(frozen=True)
class Solution:
    """The right values of a model, or the reason that the referee has none."""

    values: dict[Quantity, float] = field(default_factory=dict)
    # How far the inputs' last bits, or a stable solver's rounding, may move each value.
    noise: dict[Quantity, float] = field(default_factory=dict)
    condition: float = math.inf  # of the model matrix, with its columns scaled
    obstacle: str | None = None  # why it has no values
    is_collinear: bool = False
    unbounded: tuple[str, ...] = ()  # the terms that separation sends to infinity


_COLLINEAR = Solution(obstacle="collinear columns leave no single estimate", is_collinear=True)


def solve(problem: Problem, terms: list[str]) -> Solution:
    """Return the referee's solution, which names its obstacle if there are no values."""
    kind = (problem.family, problem.link)
    if kind not in (LINEAR, *newton.MODELS):
        return Solution(obstacle=f"it knows no {problem.family} model with the {problem.link} link")
    if len(terms) > MOST_TERMS or problem.matrix.size > MOST_CELLS:
        return Solution(obstacle=f"it takes at most {MOST_TERMS} terms and {MOST_CELLS:,} cells")
    parts = (problem.matrix, problem.y, problem.weights, problem.offset)
    if not all(np.isfinite(part).all() for part in parts):
        return Solution(obstacle="the data hold NaN or an infinity")
    try:
        return _solve_or_raise(problem, terms)
    except SingularError:
        return _COLLINEAR
    except newton.SeparationError as error:
        unbounded = tuple(terms[column] for column in error.columns)
        return Solution(obstacle=str(error), unbounded=unbounded)
    except ParityError as error:
        return Solution(obstacle=str(error))


def _solve_or_raise(problem: Problem, terms: list[str]) -> Solution:
    """Solve a problem of a known family and size, or raise ParityError."""
    # Least squares comes first for every family, since it finds collinear columns exactly.
    model = _least_squares(problem, problem.matrix.T.tolist())
    norms, sensitivities = _roots(model.column_squares), _roots(model.inverse_diagonal)
    if not norms @ sensitivities < _COLLINEAR_FROM:
        return _COLLINEAR

    n = math.fsum(problem.counts)
    totals = {"n": n, "df_resid": n - len(terms)}
    if (problem.family, problem.link) == LINEAR:
        coef = np.array([estimate.nearest for estimate in model.coef])
        se = _standard_errors(model, totals["df_resid"])
        totals["deviance"], totals["r2"] = model.ssr.nearest, _r_squared(problem, model)
        y_size = exact_root(model.y_squares).nearest
    else:
        coef, se, totals["deviance"], norms = newton.maximum_likelihood(problem)
        sensitivities = se
        y_size = math.sqrt(problem.weights @ (problem.y + 1))

    backward_error = (math.sqrt(problem.matrix.size) + 32) * 2.0**-53
    shift = backward_error * (y_size + float(norms @ np.abs(coef)))  # of the residuals
    values = {Quantity(name): value for name, value in totals.items()}
    noise = {
        Quantity("deviance"): shift * (shift + 2 * math.sqrt(abs(totals["deviance"]))),
        Quantity("r2"): backward_error,
    }
    for index, term in enumerate(terms):
        for name, by_term in (("coef", coef), ("se", se)):
            values[Quantity(name, term)] = float(by_term[index])
            noise[Quantity(name, term)] = shift * sensitivities[index]
    known = {quantity: value for quantity, value in values.items() if not math.isnan(value)}
    return Solution(known, noise, condition=float(norms @ sensitivities))


def _least_squares(problem: Problem, columns: list[list[float]]) -> ExactModel:
    """Fit the problem's y, less its offset, on these columns with its weights."""
    y = problem.y.tolist()
    if problem.offset.any():
        pairs = zip(y, problem.offset.tolist(), strict=True)
        y = [Fraction(cell) - Fraction(offset) for cell, offset in pairs]
    return exact_model(columns, y, has_intercept=False, weights=problem.weights.tolist())


def _r_squared(problem: Problem, model: ExactModel) -> float:
    """Return R², about y's mean if the problem is centred, or NaN if it is undefined."""
    total = model.y_squares
    if problem.is_centred:
        total = _least_squares(problem, [[1] * len(problem.y)]).residual_squares
    return exact_ratio(1 - model.residual_squares / total).nearest if total else math.nan


def _standard_errors(model: ExactModel, df: float) -> Floats:
    """Return the standard errors for `df` degrees of freedom, which need not be whole."""
    if df <= 0:
        return np.full(len(model.estimates), math.nan)
    mean_square = model.residual_squares / Fraction(df)
    return _roots([mean_square * cell for cell in model.inverse_diagonal])


def _roots(squares: list[Fraction]) -> Floats:
    return np.array([exact_root(square).nearest for square in squares])
