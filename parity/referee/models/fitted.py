"""Judge two fitted models, each by the referee's answer to what that side was asked to fit."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parity.compare.elements import Limits, failing
from parity.compare.fields import Comparison, Field
from parity.compare.models import Models
from parity.compare.numbers import shared_digits
from parity.compare.structure import name_of
from parity.referee.models import causes
from parity.referee.models.causes import Cause
from parity.referee.models.solutions import Key, Solution, solve
from parity.referee.rulings import Blame, Ruling
from parity.rules import Differs
from parity.values.kinds import Fitted, Problem

_MOVED_BY_COLLINEARITY = ("coef", "se", "df_resid")  # the fitted values stay
_WITHOUT_DISPERSION = ("Binomial", "Poisson")


@dataclass
class Findings:
    rulings: dict[str, Ruling] = field(default_factory=dict)  # these fields fail
    causes: list[str] = field(default_factory=list)
    explained: dict[str, str] = field(default_factory=dict)  # a cause by field
    left_out: list[str] = field(default_factory=list)


def judge(comparison: Comparison) -> Findings:
    """Of every fitted model in the result."""
    findings, by_models = Findings(), defaultdict(list)
    for each in comparison.fields:
        if each.pair.models:
            by_models[each.pair.models].append(each)
    for models, inside in by_models.items():
        hearing, place = _Hearing(models), inside[0].pair.place[: models.depth]
        where = f"{name_of(place)}: " * bool(place)
        findings.left_out += [where + each for each in hearing.left_out()]
        for each in inside:
            quantity, term, *_ = *(step.key for step in each.pair.place[models.depth :]), None, None
            if ruling := hearing.ruling(each, (str(quantity), term)):
                findings.rulings[each.name] = ruling
                for cause in hearing.causes_of(each, (str(quantity), term)):
                    findings.explained[each.name] = where + cause.text
                    findings.causes.append(where + cause.text)
        unshown = (where + each.text for each in hearing.other_questions)
        findings.left_out += [each for each in unshown if each not in findings.causes]
    findings.causes = list(dict.fromkeys(findings.causes))
    return findings


class _Score(NamedTuple):
    """One side's value, beside the referee's."""

    value: float
    exact: float
    noise: float
    is_right: bool

    @property
    def is_within_noise(self) -> bool:
        return abs(self.value - self.exact) <= self.noise

    @property
    def digits(self) -> str:
        return f"{shared_digits(self.exact, self.value):.1f}"


class _Side(NamedTuple):
    name: str
    fit: Fitted
    solution: Solution

    def score(self, key: Key, limits: Limits) -> _Score | None:
        (quantity, term), exact = key, self.solution.values.get(key)
        value = self.fit.as_record().get(quantity) if exact is not None else None
        value = value.get(term) if isinstance(value, dict) else value
        if quantity == "se" and self.fit.problem and self.fit.problem.covariance:
            return None
        if exact is None or not isinstance(value, int | float):
            return None
        fails = failing(np.asarray(exact), np.asarray(float(value)), limits)[0]
        return _Score(value, exact, self.solution.noise.get(key, 0.0), not fails)


@dataclass(frozen=True)
class _Hearing:
    models: Models

    @cached_property
    def sides(self) -> tuple[_Side, _Side]:
        """A port that doesn't show its problem is measured on Julia's, but never blamed by it."""
        julia, python = self.models.julia, self.models.python
        assert julia.problem
        theirs = ours = solve(julia.problem, julia.terms)
        if python.problem and not _is_identical(self.models, julia.problem, python.problem):
            ours = solve(python.problem, python.terms)
        return _Side("Julia", julia, theirs), _Side("Python", python, ours)

    @cached_property
    def other_questions(self) -> list[Cause]:
        return list(causes.other_questions(self.models))

    def left_out(self) -> list[str]:
        lines = [f"{name}: only {side} has it" for name, side in self.models.one_sided.items()]
        if aliases := ", ".join(
            f"{ours} is {theirs}" for theirs, ours in self.models.aliases.items()
        ):
            lines.append(f"terms' names: by their equal columns, the port's {aliases:.200}")
        obstacles = {side.solution.obstacle for side in self.sides}
        return lines + [f"no referee: {each}" for each in sorted(filter(None, obstacles))]

    def causes_of(self, field: Field, key: Key) -> list[Cause]:
        if asked := [each for each in self.other_questions if key[0] in each.quantities]:
            return asked
        return [
            cause
            for side in self.sides
            if side.fit.problem and not ((own := side.score(key, field.limits)) and own.is_right)
            for cause in causes.own_faults(*side)
            if key[0] in cause.quantities
        ]

    def ruling(self, field: Field, key: Key) -> Ruling | None:
        is_other = any(key[0] in each.quantities for each in self.other_questions)
        if isinstance(field.rule, Differs):
            is_heard = key[0] == "df_resid" and not (is_other or field.agrees)
            return self._on_declared_df() if is_heard else None
        julia, python = (side.score(key, field.limits) for side in self.sides)
        if field.agrees:
            return self._on_no_estimate(key) or _on_agreement(julia, python)
        if is_other:
            own = (("Julia", julia), ("Python", python if self.models.python.problem else None))
            digits = ", ".join(f"{name} {score.digits}" for name, score in own if score)
            evidence = f"; correct digits of what each was asked: {digits}" * bool(digits)
            return Ruling(Blame.NOT_ROUNDING, f"the sides were asked different things{evidence}")
        if julia and python:
            return self._on_difference(julia, python)
        solutions = [side.solution for side in self.sides]
        if all(each.is_collinear for each in solutions) and key[0] in _MOVED_BY_COLLINEARITY:
            verdict = Blame.ILL_CONDITIONED if self.models.python.problem else Blame.UNKNOWN
            return Ruling(verdict, str(solutions[0].obstacle))
        if any(each.unbounded for each in solutions):
            # A port that doesn't show its problem may have a penalty, and so a finite estimate.
            both = self._on_no_estimate(key) if self.models.python.problem else None
            return both or Ruling(
                Blame.UNKNOWN, "under separation it depends on where each side stops"
            )
        return None  # the rounding probes may tell

    def _on_declared_df(self) -> Ruling | None:
        """Every logistic check declares GLM.jl's fault, which must not excuse one of the port's."""
        julia, ours = self.models.julia, self.models.python.totals.get("df_resid")
        assert julia.problem
        exact = julia.totals["n"] - len(julia.terms)
        is_glms_fault = julia.problem.family in _WITHOUT_DISPERSION and (
            shared_digits(exact + 1, julia.totals["df_resid"]) > 12
        )
        if (
            not is_glms_fault
            or not isinstance(ours, int | float)
            or shared_digits(exact, ours) > 12
        ):
            return None
        return Ruling(Blame.BOTH_ARE_WRONG, f"n less the number of terms is {exact:g}", exact)

    def _on_no_estimate(self, key: Key) -> Ruling | None:
        if all(key[1] in side.solution.unbounded for side in self.sides):
            return Ruling(Blame.BOTH_ARE_WRONG, "the likelihood rises for ever along this term")
        return None

    def _on_difference(self, julia: _Score, python: _Score) -> Ruling:
        evidence = _evidence(julia, python)
        if julia.is_within_noise and python.is_within_noise and julia.is_right == python.is_right:
            moved = f"the inputs' last bits can move it by {julia.noise:.0e}"
            return Ruling(Blame.ILL_CONDITIONED, f"{moved}; {evidence}", julia.exact)
        if julia.is_right and python.is_right:
            return Ruling(Blame.UNKNOWN, f"each is within the tolerance; {evidence}", julia.exact)
        if python.is_right:
            return Ruling(Blame.PYTHON_IS_RIGHT, evidence, python.exact)
        if not self.models.python.problem:
            doubt = "the port doesn't show what it was asked to fit, and for Julia's model"
            return Ruling(Blame.UNKNOWN, f"{doubt} {evidence}")
        verdict = Blame.JULIA_IS_RIGHT if julia.is_right else Blame.BOTH_ARE_WRONG
        return Ruling(verdict, evidence, python.exact)


def _on_agreement(julia: _Score | None, python: _Score | None) -> Ruling | None:
    if not (julia and python):
        return None
    for score in (julia, python):
        if score.is_right or (score.is_within_noise and abs(score.exact) <= score.noise):
            return None
    return Ruling(Blame.BOTH_ARE_WRONG, _evidence(julia, python), python.exact)


def _evidence(julia: _Score, python: _Score) -> str:
    other = f", and {python.exact!r} on Python's matrix" * (python.exact != julia.exact)
    return (
        f"the referee gives {julia.exact!r}{other}: "
        f"Julia has {julia.digits} correct digits, Python {python.digits}"
    )


def _is_identical(models: Models, julia: Problem, python: Problem) -> bool:
    """Bit for bit, so that one solution serves both."""
    if set(models.julia.terms) != set(models.python.terms):
        return False
    order = [models.python.terms.index(term) for term in models.julia.terms]
    python = replace(python, matrix=python.matrix[:, order], covariance=None)
    return all(
        np.array_equal(getattr(julia, each.name), getattr(python, each.name))
        for each in fields(Problem)
    )
