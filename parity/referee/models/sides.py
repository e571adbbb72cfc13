"""Measure each side by the referee's solution, and say who is right about one number."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parity.compare.elements import Limits, failing
from parity.compare.inference import Quantity, value_of
from parity.compare.numbers import shared_digits
from parity.referee.models.faults import Cause, faults
from parity.referee.models.solutions import Solution
from parity.referee.rulings import Blame, Ruling
from parity.values.kinds import Fitted

_FOLLOWS_A_CONVENTION = 1e-4  # a side that misses by more may have one that the referee lacks


class Score(NamedTuple):
    """One side's value, beside the referee's."""

    value: float
    exact: float
    noise: float
    is_right: bool

    @property
    def is_within_noise(self) -> bool:
        """Whether rounding alone could put the value this far from the referee's."""
        return abs(self.value - self.exact) <= self.noise

    @property
    def digits(self) -> str:
        """The number of correct digits, as it is printed."""
        return f"{shared_digits(self.exact, self.value):.1f}"


@dataclass(frozen=True, eq=False)
class Side:
    """One side's model, with the referee's solution of the same problem."""

    name: str
    fit: Fitted
    solution: Solution

    @cached_property
    def faults(self) -> list[Cause]:
        """The reasons for the model to be off the solution."""
        return list(faults(self.name, self.fit, self.solution))

    @cached_property
    def unknown_option(self) -> str | None:
        """An option for the standard errors that the referee doesn't reproduce, or None."""
        option = self.fit.problem.covariance if self.fit.problem else None
        if option and self.solution.miss(self.fit, "se") > _FOLLOWS_A_CONVENTION:
            return option
        return None

    def score(self, quantity: Quantity, limits: Limits) -> Score | None:
        """Measure this side's value, or return None if it or the referee has none."""
        value = value_of(self.fit, quantity)
        if value is None or (quantity.name in ("se", "loglik") and self.unknown_option):
            return None
        exact = self.solution.values(quantity.name).get(quantity)
        if exact is None:
            return None
        return Score(value, exact, self.solution.noise(quantity), agree(exact, value, limits))


def agree(left: float, right: float, limits: Limits) -> bool:
    """Return whether two numbers are within the limits."""
    return not failing(np.asarray(left), np.asarray(right), limits).mask.any()


def rule_on_agreement(julia: Score | None, python: Score | None) -> Ruling | None:
    """Blame both sides if they agree on a value that the referee finds wrong."""
    if not (julia and python):
        return None
    for score in (julia, python):
        is_noise_around_zero = score.is_within_noise and abs(score.exact) <= score.noise
        if score.is_right or is_noise_around_zero:
            return None
    return Ruling(Blame.BOTH_ARE_WRONG, _evidence(julia, python), python.exact)


def rule_on_difference(julia: Score, python: Score, doubt: str | None) -> Ruling:
    """Say who is right about two values that differ. A `doubt` is why not to blame the port."""
    evidence = _evidence(julia, python)
    if julia.is_within_noise and python.is_within_noise and julia.is_right == python.is_right:
        moved = f"the inputs' last bits can move it by {julia.noise:.0e}"
        return Ruling(Blame.ILL_CONDITIONED, f"{moved}; {evidence}", julia.exact)
    if julia.is_right and python.is_right:
        return Ruling(Blame.UNKNOWN, f"each is within the tolerance; {evidence}", julia.exact)
    if python.is_right:
        return Ruling(Blame.PYTHON_IS_RIGHT, evidence, python.exact)
    if doubt:
        return Ruling(Blame.UNKNOWN, f"{doubt}, and for Julia's model {evidence}")
    verdict = Blame.JULIA_IS_RIGHT if julia.is_right else Blame.BOTH_ARE_WRONG
    return Ruling(verdict, evidence, python.exact)


def rule_on_different_problems(julia: Score | None, python: Score | None) -> Ruling:
    """Blame neither side, and say how well each solved its own problem."""
    scores = (("Julia", julia), ("Python", python))
    digits = ", ".join(f"{side} {score.digits}" for side, score in scores if score)
    evidence = "the sides were asked different things"
    if digits:
        evidence += f"; correct digits of what each was asked: {digits}"
    return Ruling(Blame.NOT_ROUNDING, evidence)


def _evidence(julia: Score, python: Score) -> str:
    """Return the referee's value and each side's correct digits, in words."""
    answer = repr(julia.exact)
    if python.exact != julia.exact:
        answer += f", and {python.exact!r} for Python's model"
    digits = f"Julia has {julia.digits} correct digits, Python {python.digits}"
    return f"the referee gives {answer}: {digits}"
