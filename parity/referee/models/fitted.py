"""Judge two fitted models, each by the referee's answer to what that side was asked to fit."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple

import numpy as np

from parity.compare.elements import Limits, failing
from parity.compare.fields import Comparison, Field
from parity.compare.models import Models
from parity.compare.numbers import shared_digits
from parity.compare.structure import name_of
from parity.referee.models import causes
from parity.referee.models.causes import MOVED_BY_COLLINEARITY, SAME_COUNT_DIGITS, Cause
from parity.referee.models.solutions import Quantity, Solution, solve
from parity.referee.rulings import Blame, Ruling
from parity.rules import Differs
from parity.values.kinds import Fitted, Problem

_WITHOUT_DISPERSION = ("Binomial", "Poisson")


@dataclass
class Findings:
    """What the referee has to say about the fitted models in a result."""

    rulings: dict[str, Ruling] = field(default_factory=dict)  # these fields fail
    causes: list[str] = field(default_factory=list)
    explained: dict[str, str] = field(default_factory=dict)  # a cause by field
    left_out: list[str] = field(default_factory=list)


def judge(comparison: Comparison) -> Findings:
    """Return the rulings on every fitted model in a result, with their causes."""
    fields_by_models = defaultdict(list)
    for compared in comparison.fields:
        if compared.pair.models:
            fields_by_models[compared.pair.models].append(compared)
    findings = Findings()
    for models, model_fields in fields_by_models.items():
        _add_findings(findings, models, model_fields)
    findings.causes = list(dict.fromkeys(findings.causes))
    return findings


def _add_findings(findings: Findings, models: Models, model_fields: list[Field]) -> None:
    """Judge the fields of one pair of models, and add the result to `findings`."""
    referee = _ModelReferee(models)
    place = model_fields[0].pair.place[: models.depth]
    prefix = f"{name_of(place)}: " if place else ""
    findings.left_out += [prefix + note for note in referee.left_out()]
    for compared in model_fields:
        quantity = _quantity_of(compared, models)
        if ruling := referee.rule_on(compared, quantity):
            findings.rulings[compared.name] = ruling
            for cause in referee.causes_of(compared, quantity):
                findings.explained[compared.name] = prefix + cause.text
                findings.causes.append(prefix + cause.text)
    # The sides may have been asked different things though no field fails for it.
    for cause in referee.problem_differences:
        if prefix + cause.text not in findings.causes:
            findings.left_out.append(prefix + cause.text)


def _quantity_of(compared: Field, models: Models) -> Quantity:
    """Return which of a model's quantities a field holds."""
    keys = (step.key for step in compared.pair.place[models.depth :])
    name = str(next(keys, None))
    return Quantity(name, term=next(keys, None))


class _Score(NamedTuple):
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


class _SolvedSide(NamedTuple):
    """One side's model, with the referee's solution of the same problem."""

    name: str
    fit: Fitted
    solution: Solution

    def score(self, quantity: Quantity, limits: Limits) -> _Score | None:
        """Measure this side's value, or return None if it or the referee has none."""
        exact = self.solution.values.get(quantity)
        has_other_errors = self.fit.problem and self.fit.problem.covariance
        if exact is None or (quantity.name == "se" and has_other_errors):
            return None
        value = self.fit.as_record().get(quantity.name)
        if isinstance(value, dict):
            value = value.get(quantity.term)
        if not isinstance(value, int | float):
            return None
        fails, *_ = failing(np.asarray(exact), np.asarray(float(value)), limits)
        return _Score(value, exact, self.solution.noise.get(quantity, 0.0), is_right=not fails)


class _ModelReferee:
    """Rules on the fields of one pair of models.

    A port that doesn't show its problem is measured on Julia's, but never blamed by that alone.
    """

    def __init__(self, models: Models) -> None:
        julia, python = models.julia, models.python
        assert julia.problem
        julia_solution = python_solution = solve(julia.problem, julia.terms)
        if python.problem and not _are_identical(models, julia.problem, python.problem):
            python_solution = solve(python.problem, python.terms)
        self._models = models
        self._julia = _SolvedSide("Julia", julia, julia_solution)
        self._python = _SolvedSide("Python", python, python_solution)
        self._sides = (self._julia, self._python)
        self._port_shows_problem = python.problem is not None
        self.problem_differences = list(causes.problem_differences(models))

    def left_out(self) -> list[str]:
        """Return a note on each thing that was not compared, or not refereed."""
        models = self._models
        notes = [f"{name}: only {side} has it" for name, side in models.one_sided.items()]
        if models.aliases:
            aliases = ", ".join(f"{ours} is {theirs}" for theirs, ours in models.aliases.items())
            notes.append(f"terms' names: by their equal columns, the port's {aliases:.200}")
        obstacles = {side.solution.obstacle for side in self._sides if side.solution.obstacle}
        return notes + [f"no referee: {obstacle}" for obstacle in sorted(obstacles)]

    def causes_of(self, compared: Field, quantity: Quantity) -> list[Cause]:
        """Return the known causes that could make this field fail."""
        if differences := self._differences_moving(quantity):
            return differences
        faults: list[Cause] = []
        for side in self._sides:
            score = side.score(quantity, compared.limits)
            if side.fit.problem and not (score and score.is_right):
                faults += causes.solver_faults(side.name, side.fit, side.solution)
        return [cause for cause in faults if quantity.name in cause.quantities]

    def rule_on(self, compared: Field, quantity: Quantity) -> Ruling | None:
        """Return who is right about a field, or None if the referee has nothing against it."""
        problems_differ = bool(self._differences_moving(quantity))
        if isinstance(compared.rule, Differs):
            if quantity.name == "df_resid" and not (problems_differ or compared.agrees):
                return self._rule_on_declared_df()
            return None
        julia, python = (side.score(quantity, compared.limits) for side in self._sides)
        if compared.agrees:
            return self._rule_on_unbounded_term(quantity) or _rule_on_agreement(julia, python)
        if problems_differ:
            return self._rule_on_different_problems(julia, python)
        if julia and python:
            return self._rule_on_difference(julia, python)
        return self._rule_without_solution(quantity)

    def _differences_moving(self, quantity: Quantity) -> list[Cause]:
        """Return the differences between the two problems that can move this quantity."""
        return [cause for cause in self.problem_differences if quantity.name in cause.quantities]

    def _rule_on_declared_df(self) -> Ruling | None:
        """Blame both sides if GLM.jl's df is one too high and the port's is wrong too."""
        # Every logistic check declares GLM.jl's fault, which must not excuse one of the port's.
        julia, ports_df = self._julia.fit, self._python.fit.totals.get("df_resid")
        assert julia.problem
        exact = julia.totals["n"] - len(julia.terms)
        is_glms_fault = (
            julia.problem.family in _WITHOUT_DISPERSION
            and shared_digits(exact + 1, julia.totals["df_resid"]) > SAME_COUNT_DIGITS
        )
        if not is_glms_fault or not isinstance(ports_df, int | float):
            return None
        if shared_digits(exact, ports_df) > SAME_COUNT_DIGITS:
            return None
        return Ruling(Blame.BOTH_ARE_WRONG, f"n less the number of terms is {exact:g}", exact)

    def _rule_on_unbounded_term(self, quantity: Quantity) -> Ruling | None:
        """Blame both sides if separation leaves this term no finite estimate for either."""
        if all(quantity.term in side.solution.unbounded for side in self._sides):
            return Ruling(Blame.BOTH_ARE_WRONG, "the likelihood rises for ever along this term")
        return None

    def _rule_on_different_problems(self, julia: _Score | None, python: _Score | None) -> Ruling:
        """Blame neither side, and say how well each solved its own problem."""
        digits = []
        if julia:
            digits.append(f"Julia {julia.digits}")
        if python and self._port_shows_problem:
            digits.append(f"Python {python.digits}")
        evidence = "the sides were asked different things"
        if digits:
            evidence += f"; correct digits of what each was asked: {', '.join(digits)}"
        return Ruling(Blame.NOT_ROUNDING, evidence)

    def _rule_on_difference(self, julia: _Score, python: _Score) -> Ruling:
        """Say who is right about two values that differ, by the referee's answer."""
        evidence = _evidence(julia, python)
        if julia.is_within_noise and python.is_within_noise and julia.is_right == python.is_right:
            moved = f"the inputs' last bits can move it by {julia.noise:.0e}"
            return Ruling(Blame.ILL_CONDITIONED, f"{moved}; {evidence}", julia.exact)
        if julia.is_right and python.is_right:
            return Ruling(Blame.UNKNOWN, f"each is within the tolerance; {evidence}", julia.exact)
        if python.is_right:
            return Ruling(Blame.PYTHON_IS_RIGHT, evidence, python.exact)
        if not self._port_shows_problem:
            doubt = "the port doesn't show what it was asked to fit, and for Julia's model"
            return Ruling(Blame.UNKNOWN, f"{doubt} {evidence}")
        verdict = Blame.JULIA_IS_RIGHT if julia.is_right else Blame.BOTH_ARE_WRONG
        return Ruling(verdict, evidence, python.exact)

    def _rule_without_solution(self, quantity: Quantity) -> Ruling | None:
        """Rule on a difference that collinearity or separation explains, or return None."""
        are_collinear = all(side.solution.is_collinear for side in self._sides)
        if are_collinear and quantity.name in MOVED_BY_COLLINEARITY:
            verdict = Blame.ILL_CONDITIONED if self._port_shows_problem else Blame.UNKNOWN
            return Ruling(verdict, str(self._julia.solution.obstacle))
        if not any(side.solution.unbounded for side in self._sides):
            return None  # the rounding probes may tell
        # A port that doesn't show its problem may have a penalty, and so a finite estimate.
        if self._port_shows_problem and (ruling := self._rule_on_unbounded_term(quantity)):
            return ruling
        return Ruling(Blame.UNKNOWN, "under separation it depends on where each side stops")


def _rule_on_agreement(julia: _Score | None, python: _Score | None) -> Ruling | None:
    """Blame both sides if they agree on a value that the referee finds wrong."""
    if not (julia and python):
        return None
    for score in (julia, python):
        is_noise_around_zero = score.is_within_noise and abs(score.exact) <= score.noise
        if score.is_right or is_noise_around_zero:
            return None
    return Ruling(Blame.BOTH_ARE_WRONG, _evidence(julia, python), python.exact)


def _evidence(julia: _Score, python: _Score) -> str:
    """Return the referee's value and each side's correct digits, in words."""
    answer = repr(julia.exact)
    if python.exact != julia.exact:
        answer += f", and {python.exact!r} on Python's matrix"
    digits = f"Julia has {julia.digits} correct digits, Python {python.digits}"
    return f"the referee gives {answer}: {digits}"


def _are_identical(models: Models, julia: Problem, python: Problem) -> bool:
    """Return whether the problems are equal bit for bit, so that one solution serves both."""
    if set(models.julia.terms) != set(models.python.terms):
        return False
    order = [models.python.terms.index(term) for term in models.julia.terms]
    python = replace(python, matrix=python.matrix[:, order], covariance=None)
    return all(
        np.array_equal(getattr(julia, part.name), getattr(python, part.name))
        for part in fields(Problem)
    )
