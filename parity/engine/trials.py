"""Judge one run of a port against what Julia answered."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from parity.compare.fields import Comparison, Field, compare
from parity.compare.structure import Place
from parity.engine import arguments, evidence, oracles, refusals
from parity.engine.calls import Call, Checked
from parity.errors import ParityError
from parity.explain import uncompared
from parity.explain.failures import cell, element_name, explain
from parity.recordings.store import Recording
from parity.referee import rounding, third_opinion
from parity.referee.models import fitted
from parity.referee.rulings import Ruling
from parity.values.kinds import Record
from parity.values.source import brief


@dataclass(frozen=True)
class Trial:
    """Each part is worked out when it is first needed, since a hunt needs few of them."""

    call: Call
    given: Record  # the arguments that the port ran on
    recording: Recording
    run: arguments.Run

    @property
    def is_refusal(self) -> bool:
        return refusals.either_throws(self.recording.result, self.run.result)

    @cached_property
    def comparison(self) -> Comparison:
        if self.is_refusal:
            return Comparison([], [], None, [], [])
        call = self.call
        changed = arguments.changed_by_either(self.recording.effects or {}, self.run)
        return compare(
            self.recording.result, self.run.result, call.digits, call.rules,
            arguments=changed, needs_every_rule=not call.is_hunt,
        )  # fmt: skip

    @cached_property
    def refusal_problem(self) -> str | None:
        if self.is_refusal or (self.call.raises and not self.call.is_hunt):
            return refusals.problem(self.call, self.recording.result, self.run.result)
        return None

    @cached_property
    def by_oracle(self) -> oracles.Findings:
        if not self.call.oracle or self.is_refusal:
            return oracles.Findings({}, set(), [])
        if any(each.pair.models for each in self.comparison.fields):
            raise ParityError(
                "a fitted model has its own referee; to use an oracle, return the model's numbers"
            )
        return oracles.judge(self.call, self.given, self.recording, self.run, self.comparison)

    @cached_property
    def of_models(self) -> fitted.Findings:
        return fitted.judge(self.comparison)

    @cached_property
    def in_bigfloat(self) -> dict[Place, Field]:
        arbiter = self.recording.arbiter or {}
        if arbiter.get("result") is None or self.is_refusal:
            return {}
        call = self.call
        with contextlib.suppress(Exception):  # an UpTo's function may not take gaps
            return third_opinion.against(
                arbiter["result"], self.recording.result, call.digits, call.rules, "Julia"
            )
        return {}

    @cached_property
    def refereed(self) -> dict[str, Ruling]:
        """These fields fail, even if the two sides agree."""
        rulings, judged, _ = self.by_oracle
        shared = (
            third_opinion.shared_faults(self.comparison, self.in_bigfloat)
            if self.call.arbiter
            else {}
        )
        shared = {name: each for name, each in shared.items() if name not in judged}
        return shared | self.of_models.rulings | rulings

    @property
    def differs(self) -> bool:
        return bool(self.refusal_problem or self.comparison.failures or self.refereed)

    @property
    def unexplained(self) -> list[Field]:
        """The failing numbers that no referee has ruled on."""
        failing = [each for each in self.comparison.failures if each.name not in self.refereed]
        return [each for each in failing if _is_numeric(each)]

    @property
    def lacks_evidence(self) -> bool:
        probes = self.recording.probes or {}
        probed = self.unexplained[: evidence.MOST_PROBED_FIELDS]
        return "unavailable" not in probes and any(
            element_name(each) not in probes.get("runs", ()) for each in probed
        )

    def compares_nothing(self) -> bool:
        is_excused = (
            uncompared.compares_nothing(self.comparison) and not self.by_oracle.judged_fields
        )
        return is_excused or self._is_idle

    @property
    def _is_idle(self) -> bool:
        returns_nothing = self.recording.result is None and self.run.result is None
        is_void = returns_nothing and not self.recording.is_nothing_an_answer
        return is_void and len(self.comparison.fields) == 1

    def checked(self, source: str, left_out: list[str]) -> Checked:
        """`source` says whether Julia was live."""
        comparison, source = self.comparison, f"{source}, {self.recording.versions}"
        if not (self.differs or comparison.gone or self.is_refusal) and self.compares_nothing():
            why = (
                "every value is declared to differ" if self.call.rules else "both results are empty"
            )
            if self._is_idle:
                why = f"{self.call.reference} and the port return nothing and change nothing"
            raise ParityError(f"nothing was compared: {why}")
        rulings = self.refereed | self._rounding_rulings()
        failure = self._failure(rulings, source) if self.differs or comparison.gone else None
        left_out = [
            *uncompared.left_out(comparison, self.by_oracle.judged_fields),
            *self.by_oracle.left_out,
            *self.of_models.left_out,
            *left_out,
        ]
        if self.call.arbiter and not self.in_bigfloat and not self.is_refusal:
            left_out.append(f"no arbiter: {self._why_no_arbiter}")
        return Checked(comparison, source, failure, left_out, self._inputs(), rulings)

    @property
    def _why_no_arbiter(self) -> str:
        return str((self.recording.arbiter or {}).get("unavailable", "it returns no BigFloat"))

    def _rounding_rulings(self) -> dict[str, Ruling]:
        probes = self.recording.probes or {}
        probed = [each for each in self.unexplained if element_name(each) in probes.get("runs", ())]
        ours = (
            evidence.port_beside(self.call, self.given, self.recording, probed) if probed else None
        )
        runs = dict(zip((each.name for each in probed), ours, strict=True)) if ours else {}
        return {
            each.name: self._rounding_ruling(each, runs.get(each.name)) for each in self.unexplained
        }

    def _rounding_ruling(self, field: Field, ours: list[complex] | None) -> Ruling:
        probes = self.recording.probes or {}
        theirs = probes.get("runs", {}).get(element_name(field))
        julia, python = (cell(each, field.worst) for each in (field.pair.left, field.pair.right))
        wide, value = self.in_bigfloat.get(field.pair.place), None
        if wide and not wide.pair.mismatch and "bits" in self.recording.arbiter:
            value = (
                cell(wide.pair.left, field.worst)
                if wide.pair.left.shape == field.pair.left.shape
                else None
            )
        return rounding.ruling(
            rounding.Side("Julia", julia, None if theirs is None else theirs.tolist()),
            rounding.Side("Python", python, ours),
            value if isinstance(value, float | complex) else None,
            obstacle=probes.get(
                "unavailable",
                "the recording holds no evidence on this value; pytest --julia=update gathers it",
            ),
        )

    def _inputs(self, field: Field | None = None) -> str:
        """For a broadcast, those of the field's worst element."""
        args, kwargs = self.recording.inputs["args"], self.recording.inputs["kwargs"]
        shown = [brief(_element(each, field.worst) if field else each) for each in args]
        return ", ".join([*shown, *(f"{name}={brief(each)}" for name, each in kwargs.items())])

    def _failure(self, rulings: dict[str, Ruling], source: str) -> str:
        call, comparison = self.call, self.comparison
        inputs = f"inputs: {self._inputs() or 'none'}"
        if self.refusal_problem:
            heading = (
                "both must refuse these inputs"
                if call.raises
                else f"the port differs from {call.reference}"
            )
            return "\n".join([f"{heading} ({source})", inputs, self.refusal_problem])
        notes = {name: [str(ruling)] for name, ruling in rulings.items()}
        for field in comparison.fields if call.is_broadcast else ():
            if field.name in notes and field.worst:
                notes[field.name].insert(0, f"its inputs: {self._inputs(field)}")
        heading = (
            f"the port differs from {call.reference}"
            if comparison.failures or comparison.gone
            else f"the port or {call.reference} misses the referee"
        )
        lines = [f"{heading} at {call.digits:g} digits ({source})", inputs]
        if comparison.python is None and self.recording.result is not None:
            lines.append("the port returns None")
        lines += [f"cause: {each}" for each in self.of_models.causes]
        lines += explain(comparison, self.recording.inputs, notes, self.of_models.explained)
        lines += [f"not judged by {part}" for part in self.by_oracle.left_out]
        if call.arbiter and not self.in_bigfloat:
            lines.append(f"no arbiter: {self._why_no_arbiter}")
        return "\n".join(lines)


def _is_numeric(field: Field) -> bool:
    if field.pair.mismatch:
        return False
    sides = (cell(each, field.worst) for each in (field.pair.left, field.pair.right))
    return all(isinstance(each, int | float | complex) for each in sides)


def _element(argument: Any, index: tuple[int, ...]) -> Any:
    """Julia lines a broadcast's axes up from the first."""
    if isinstance(argument, range | list):
        return argument[index[0] if len(argument) > 1 else 0]
    if not isinstance(argument, np.ndarray) or argument.ndim > len(index):
        return argument
    return argument[
        tuple(each if size > 1 else 0 for each, size in zip(index, argument.shape, strict=False))
    ]
