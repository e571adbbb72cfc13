"""The referee's answer to a problem, and whether it reproduces what a side reports."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from parity.compare.inference import Quantity, value_of
from parity.errors import ParityError
from parity.referee.models import newton
from parity.referee.models.estimates import Conventions, Estimates, roots_of_diagonal
from parity.referee.models.families import FAMILIES
from parity.referee.models.links import LINKS, WITH_A_PARAMETER
from parity.values.kinds import Fitted, Floats, Problem

MOST_TERMS = 100
MOST_CELLS = 1_000_000
NEAR = 1e-2  # a solver that stops by its default rule is nearer than this
ROUNDING = 1e-14
_COLLINEAR_FROM = 1e14  # at this condition, the cells' last bits decide the estimates
_COLLINEAR = "collinear columns leave no single estimate"


@dataclass(frozen=True, eq=False)
class Solution:
    """The right values of a problem under some conventions, or the reason that there are none."""

    problem: Problem
    terms: list[str]
    conventions: Conventions = field(default_factory=Conventions)
    estimates: Estimates | None = None
    condition: float = math.inf  # of the model matrix, with its columns scaled
    obstacle: str | None = None  # why it has no estimates
    is_collinear: bool = False
    unbounded: tuple[str, ...] = ()  # the terms that separation sends to infinity

    @newton.high_precision()
    def values(self, name: str) -> dict[Quantity, float]:
        """Return the right numbers of one field, such as "se"."""
        return self.estimates.values(name, self.conventions) if self.estimates else {}

    @newton.high_precision()
    def noise(self, quantity: Quantity) -> float:
        """Return how far rounding alone may move a value."""
        return self.estimates.noise(quantity) if self.estimates else 0.0

    def under(self, **conventions: Any) -> "Solution":
        """Return the same fit under other conventions."""
        return replace(self, conventions=replace(self.conventions, **conventions))

    def refit(self, problem: Problem, terms: list[str], *near: Fitted) -> "Solution":
        """Solve another problem under the same conventions, as `solve` does."""
        return replace(solve(problem, terms, *near), conventions=self.conventions)

    @newton.high_precision()
    def at(self, coef: Floats, step_before: Floats | None = None) -> "Solution":
        """Return what a solver would report that stops at these coefficients."""
        assert self.estimates
        rows = self.estimates.point.rows
        before = None if step_before is None else newton.Point(rows, newton.widen(step_before))
        estimates = Estimates(newton.Point(rows, newton.widen(coef)), self.terms, before)
        return replace(self, estimates=estimates)

    def miss(self, fit: Fitted, name: str) -> float:
        """Return a side's largest relative error in a field, or infinity if none can be told."""
        errors = []
        # A coefficient that is small beside its standard error has few digits in any solver.
        floors = replace(self, conventions=Conventions()).values("se") if name == "coef" else {}
        for quantity, exact in self.values(name).items():
            value = value_of(fit, quantity)
            if value is None:
                continue
            size = max(abs(value), abs(exact), floors.get(Quantity("se", quantity.term), 0.0))
            error = abs(value - exact) / size if size else 0.0
            errors.append(max(error, ROUNDING) if math.isfinite(value) else math.inf)
        return max(errors, default=math.inf)


def is_reproduced(miss: float, plain_miss: float, margin: float = 10) -> bool:
    """Return whether a refit gives a side's numbers, where the plain one does not.

    No side is exact, so the refit must be near them, and nearer by the margin than the plain one.
    """
    return miss < NEAR and miss * margin < plain_miss


def coef_of(fit: Fitted, terms: list[str]) -> Floats:
    """Return the model's coefficients for these terms, with 0 for any that it lacks."""
    return np.array([value_of(fit, Quantity("coef", term)) or 0.0 for term in terms])


def solve(problem: Problem, terms: list[str], *near: Fitted) -> Solution:
    """Return the referee's solution, which names its obstacle if there are no values.

    The search starts from the coefficients of the models in `near`.
    """
    unsolved = Solution(problem, terms)
    if obstacle := _obstacle(problem):
        return replace(unsolved, obstacle=obstacle)
    try:
        with newton.high_precision():
            rows = newton.Rows(problem)
            condition = _condition(rows)
            if not condition < _COLLINEAR_FROM:
                return replace(unsolved, obstacle=_COLLINEAR, is_collinear=True)
            starts = [coef_of(fit, terms) for fit in near]
            estimates = Estimates(newton.maximum(rows, starts), terms)
    except newton.SeparationError as error:
        unbounded = tuple(terms[column] for column in error.columns)
        return replace(unsolved, obstacle=str(error), unbounded=unbounded)
    except ParityError as error:
        return replace(unsolved, obstacle=str(error))
    return replace(unsolved, estimates=estimates, condition=condition)


def _obstacle(problem: Problem) -> str | None:
    """Return why the referee can't take the problem on, or None."""
    if problem.family not in FAMILIES or problem.link not in LINKS:
        return f"it knows no {problem.family} model with the {problem.link} link"
    lacks_theta = problem.family == "NegativeBinomial" and problem.theta is None
    if lacks_theta or (problem.link in WITH_A_PARAMETER and problem.link_parameter is None):
        return "it lacks the parameter of the family or link, as an older recording does"
    if problem.matrix.shape[1] > MOST_TERMS or problem.matrix.size > MOST_CELLS:
        return f"it takes at most {MOST_TERMS} terms and {MOST_CELLS:,} cells"
    parts = (problem.matrix, problem.y, problem.weights, problem.offset)
    if not all(np.isfinite(part).all() for part in parts):
        return "the data hold NaN or an infinity"
    if (problem.weights < 0).any() or not problem.matrix[problem.weights > 0].size:
        return "it needs a term, and weights that are positive or zero and not all zero"
    if not FAMILIES[problem.family]().supports(problem.y[problem.weights > 0]):
        return f"y is outside the range of a {problem.family} model"
    return None


def _condition(rows: newton.Rows) -> float:
    """Return the condition of the model matrix with its columns scaled, or NaN or infinity."""
    try:
        inverse = newton.invert(rows.weighted_gram)
    except ZeroDivisionError:
        return math.inf
    return float(roots_of_diagonal(rows.weighted_gram) @ roots_of_diagonal(inverse))
