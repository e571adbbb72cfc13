"""Rule on the fields of one pair of fitted models."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parity.compare import inference
from parity.compare.fields import Field
from parity.compare.inference import DISTRIBUTIONS, Quantity, value_of
from parity.compare.models import Models
from parity.compare.numbers import shared_digits
from parity.referee.models import sides
from parity.referee.models.differences import Difference, differences
from parity.referee.models.faults import (
    MOVED_BY_COLLINEARITY,
    SAME_COUNT_DIGITS,
    Cause,
    has_one_df_too_many,
)
from parity.referee.models.readings import read_sides
from parity.referee.models.sides import Score, Side
from parity.referee.models.solutions import NEAR
from parity.referee.rulings import Blame, Ruling
from parity.rules import Differs
from parity.values.fits import BY_TERM
from parity.values.kinds import Record


class Decision(NamedTuple):
    """The ruling on a field that fails, with its causes."""

    ruling: Ruling
    causes: list[Cause]


class ModelReferee:
    """Rules on the fields of one pair of models.

    A port that doesn't show its problem is measured on Julia's, or on one beside it that gives
    the port's numbers. It is never blamed by that alone.
    """

    def __init__(self, models: Models, fields: list[Field]) -> None:
        theirs, ours = read_sides(models)
        self.fields = {models.quantity_at(field.pair.place): field for field in fields}
        self.julia = Side("Julia", models.julia, theirs)
        self.python = Side("Python", models.python, ours)
        self.differences = list(differences(models, theirs, ours))
        self._sides = (self.julia, self.python)
        self._shown: dict[str, list[Difference]] = {}

    def shown_to_move(self, name: str) -> list[Difference]:
        """Return the differences without which a refit doesn't give the port's field."""
        if name not in self._shown:
            fit, solution = self.python.fit, self.python.solution
            self._shown[name] = [
                found for found in self.differences if found.explains(fit, solution, name)
            ]
        return self._shown[name]

    def decide(self, quantity: Quantity, field: Field) -> Decision | None:
        """Return who is right about a field and why, or None if the referee has nothing to add."""
        if isinstance(field.rule, Differs):
            ruling = self._rule_on_declared_df() if quantity.name == "df_resid" else None
            return Decision(ruling, []) if ruling and not field.agrees else None
        if field.pair.mismatch:
            return self._decide_lone_term(quantity)
        if quantity.name in BY_TERM:
            return self._decide_inference(quantity, field)
        julia, python = (side.score(quantity, field.limits) for side in self._sides)
        causes = []
        if not field.agrees:
            ruling = self._rule_on_difference(quantity, field, julia, python)
            causes = _as_causes(self.shown_to_move(quantity.name))
        elif quantity.name == "loglik":  # the deviance answers for what both sides have wrong
            return self._decide_as_sources(quantity, field)
        else:
            ruling = self._rule_on_unbounded(quantity) or sides.rule_on_agreement(julia, python)
        if ruling is None:
            return None
        for side, score in zip(self._sides, (julia, python), strict=True):
            if not (score and score.is_right):
                causes += [fault for fault in side.faults if quantity.name in fault.names]
        return Decision(ruling, causes)

    def _decide_lone_term(self, quantity: Quantity) -> Decision | None:
        """Explain a field that has no number opposite it, if that is for want of its term."""
        if sum(quantity.term in side.fit.terms for side in self._sides) != 1:
            return None
        of_terms = [found for found in self.differences if found.is_of_terms]
        return Decision(sides.rule_on_different_problems(None, None), _as_causes(of_terms))

    def _rule_on_difference(
        self, quantity: Quantity, field: Field, julia: Score | None, python: Score | None
    ) -> Ruling | None:
        if self.shown_to_move(quantity.name):
            return sides.rule_on_different_problems(julia, python)
        if not (julia and python):
            return self._rule_without_solution(quantity)
        if sides.agree(julia.exact, python.exact, field.limits):
            return sides.rule_on_difference(julia, python, self._doubt(quantity))
        if self.differences:
            return sides.rule_on_different_problems(julia, python)
        if julia.is_right and python.is_right and abs(julia.exact - python.exact) > julia.noise:
            return Ruling(Blame.NOT_ROUNDING, "each side is at another maximum of the likelihood")
        return sides.rule_on_difference(julia, python, self._doubt(quantity))

    def _doubt(self, quantity: Quantity) -> str | None:
        """Return why missing the referee doesn't show that the port is wrong, or None."""
        fit, solution = self.python.fit, self.python.solution
        if fit.problem:
            is_other_formula = quantity.name == "loglik" and solution.miss(fit, "loglik") > NEAR
            return "Python may define it in another way" if is_other_formula else None
        doubt = "Python doesn't show what it was asked to fit"
        julia_n, python_n = (value_of(side.fit, Quantity("n")) for side in self._sides)
        if python_n is not None and shared_digits(julia_n, python_n) <= SAME_COUNT_DIGITS:
            return f"{doubt} (its n is {python_n:g}, and Julia's {julia_n:g})"
        if fit.penalty and not solution.problem.ridge:
            return f"{doubt} (it has a penalty, which C=np.inf or alpha=0 turns off)"
        if quantity.name == "coef" and solution.miss(fit, "coef") < NEAR:
            return f"{doubt} (it is near, so if it iterates, try a lower tol)"
        return doubt

    def _rule_without_solution(self, quantity: Quantity) -> Ruling | None:
        """Rule on a difference in a value that the referee has not found for both sides."""
        is_shown = self.python.fit.problem is not None
        if self.python.unknown_option and quantity.name in ("se", "loglik"):
            option = f"Python asks for {self.python.unknown_option}"
            return Ruling(Blame.UNKNOWN, f"{option}, which the referee doesn't reproduce")
        is_collinear = all(side.solution.is_collinear for side in self._sides)
        if is_shown and (ruling := self._rule_on_unbounded(quantity)):
            return ruling
        if self.differences and not all(side.solution.estimates for side in self._sides):
            listed = "; ".join(found.text for found in self.differences)
            return Ruling(Blame.UNKNOWN, f"no refit can show whether this is why: {listed}")
        if is_collinear and quantity.name in MOVED_BY_COLLINEARITY:
            verdict = Blame.ILL_CONDITIONED if is_shown else Blame.UNKNOWN
            return Ruling(verdict, str(self.julia.solution.obstacle))
        if any(side.solution.unbounded for side in self._sides):
            return Ruling(Blame.UNKNOWN, "under separation it depends on where each side stops")
        return None  # the rounding probes may tell

    def _rule_on_unbounded(self, quantity: Quantity) -> Ruling | None:
        """Blame both sides if separation leaves this term no finite estimate for either."""
        if all(quantity.term in side.solution.unbounded for side in self._sides):
            return Ruling(Blame.BOTH_ARE_WRONG, "the likelihood rises for ever along this term")
        return None

    def _rule_on_declared_df(self) -> Ruling | None:
        """Blame both sides if GLM.jl's df is one too high and the port's is wrong too."""
        # Every logistic check declares GLM.jl's fault, which must not excuse one of the port's.
        python = self.python.fit
        n, df = (value_of(python, Quantity(name)) for name in ("n", "df_resid"))
        if n is None or df is None or not has_one_df_too_many(self.julia.fit):
            return None
        exact = n - len(python.terms)
        if shared_digits(exact, df) > SAME_COUNT_DIGITS or self.python.solution.is_collinear:
            return None
        return Ruling(Blame.BOTH_ARE_WRONG, f"n less the number of terms is {exact:g}", exact)

    def _decide_inference(self, quantity: Quantity, field: Field) -> Decision | None:
        """Rule on a term's t, p or limit, by what each side's own coef and se give."""
        if field.agrees:
            return self._decide_as_sources(quantity, field)
        theirs, ours = (self._distribution(side, quantity.name, field) for side in self._sides)
        # A p of 0 is no sign of the normal, since 1 - cdf gives it by t too.
        is_telling = all(np.any(side.fit.inference.get(quantity.name)) for side in self._sides)
        if theirs and ours and theirs != ours and is_telling:
            text = f"the normal against t: Julia's p and intervals use {theirs}, Python's {ours}"
            cure = f"statsmodels' fit takes use_t={theirs == 't'}"
            ruling = Ruling(Blame.NOT_ROUNDING, "each side's follows from its own coef and se")
            return Decision(ruling, [Cause(text, cure, is_convention=True)])
        # The formulas use scipy, as the port may. So they can bear out only Julia.
        if not theirs or ours or self.python.unknown_option:
            evidence = "the referee can't tell how each side gets it from its coef and se"
            return Decision(Ruling(Blame.UNKNOWN, evidence), [])
        evidence = "Python's doesn't follow from its own coef and se, by t or by the normal"
        if quantity.name != "t":
            evidence += ", for two sides at 95%"
        is_sound = not self._failing_sources(quantity)
        return Decision(
            Ruling(Blame.JULIA_IS_RIGHT if is_sound else Blame.NOT_ROUNDING, evidence), []
        )

    def _distribution(self, side: Side, name: str, field: Field) -> str | None:
        """Return the distribution by which a side gets this field for all its terms, or None."""
        # A port may not show its df.
        usual = Record(df_resid=self.julia.fit.totals["n"] - len(side.fit.terms))
        fit = replace(side.fit, totals=Record(usual | side.fit.totals))
        quantities = [Quantity(name, term) for term in fit.terms]
        for distribution in DISTRIBUTIONS:
            if all(inference.follows(fit, q, distribution, field.limits) for q in quantities):
                return distribution
        return None

    def _failing_sources(self, quantity: Quantity) -> dict[Quantity, Field]:
        sources = {source: self.fields.get(source) for source in inference.sources_of(quantity)}
        return {
            source: field
            for source, field in sources.items()
            if field and not field.agrees and not isinstance(field.rule, Differs)
        }

    def _decide_as_sources(self, quantity: Quantity, field: Field) -> Decision | None:
        """Fail a derived field if it differs because of a field that fails."""
        sources = self._failing_sources(quantity)
        if not sources or sides.agree(field.pair.left, field.pair.right, field.limits):
            return None
        decisions = [self.decide(source, failed) for source, failed in sources.items()]
        verdicts = {found.ruling.verdict if found else Blame.UNKNOWN for found in decisions}
        verdict = verdicts.pop() if len(verdicts) == 1 else Blame.NOT_ROUNDING
        names = " and ".join(failed.name for failed in sources.values())
        causes = [cause for found in decisions if found for cause in found.causes]
        return Decision(Ruling(verdict, f"the gap follows from that in {names}"), causes)


def _as_causes(found: list[Difference]) -> list[Cause]:
    return [Cause(one.text, one.cure, one.is_convention) for one in found]
