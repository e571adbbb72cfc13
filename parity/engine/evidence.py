"""Run both sides again, to learn who is right: in BigFloat, and just beside the inputs."""

import contextlib
import io
import math
import time
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.fields import Field, compare
from parity.compare.numbers import errors
from parity.compare.walking import cellwise
from parity.engine import arguments
from parity.engine.calls import Call
from parity.errors import JuliaError, ParityError
from parity.explain.failures import cell, element_name
from parity.julia import processes
from parity.julia.session import Julia, Widen
from parity.recordings.input_changes import is_same
from parity.recordings.store import Question, Recording
from parity.referee import probes
from parity.referee.probes import Moving
from parity.referee.rounding import NO_FLOATS
from parity.values.kinds import Record, Thrown, with_missing
from parity.values.replace import with_numbers

BUDGET_SECONDS = 20.0  # for each side, in one failing check
MOST_PROBED_FIELDS = 10
_BITS = (256, 512)
_WIDENINGS: tuple[Widen, ...] = ("all", "numbers", "floats")


@dataclass(frozen=True)
class Inquiry:
    julia: Julia
    question: Question
    deadline: float = field(default_factory=lambda: time.monotonic() + BUDGET_SECONDS)

    def in_bigfloat(self, inputs: Record, *, is_asked_for: bool) -> Record:
        """An integer is data to most functions, but an index or a count to some: try it as both."""
        reason = "it returns no BigFloat"
        for widen in _WIDENINGS:
            try:
                runs = []
                for bits in _BITS:
                    seconds = processes.timeout() if is_asked_for else self._seconds_left()
                    ((value, _),) = self._ask([inputs], seconds, widen=widen, bits=bits)
                    if isinstance(value, Thrown):
                        reason = f"it fails on BigFloat inputs ({value.kind})"
                        break
                    runs.append(value)
                else:
                    beside = self._either_side(inputs, seconds, widen) or runs
                    return Record(result=cellwise(_trusted, *runs, *beside), bits=list(_BITS))
            except JuliaError:
                reason = "it fails or takes too long on BigFloat inputs"
        return Record(unavailable=reason)

    def _either_side(self, inputs: Record, seconds: float, widen: Widen) -> list[Any]:
        for moving in (Moving.FLOATS, Moving.FRACTIONS):
            moved = [probes.beside(inputs, moving, step) for step in (16, -16)]
            values = [value for value, _ in self._ask(moved, seconds, widen=widen)]
            if not any(isinstance(value, Thrown) for value in values):
                return values
        return []

    def probed(self, call: Call, recording: Recording, fields: Sequence[Field]) -> Record:
        """What Julia gives for each field's worst element, at each step."""
        own = [cell(each.pair.left, each.worst) * 1.0 for each in fields]
        tried = [recording.inputs]
        for moving in Moving:
            moved = probes.beside(recording.inputs, moving, 1)
            if any(is_same(moved, each) for each in tried):
                continue
            tried.append(moved)
            try:
                first = self._beside(recording.inputs, moving, probes.STEPS[:2])
                runs = [_elements(call, recording, fields, *each) for each in first]
                # Integers may stand as floats only where that changes nothing.
                is_faithful = runs[0] == own or is_same(
                    probes.beside(recording.inputs, moving, 0), recording.inputs
                )
                if not is_faithful or any(isinstance(value, Thrown) for value, _ in first):
                    continue
                rest = self._beside(recording.inputs, moving, probes.STEPS[2:])
            except JuliaError:
                return Record(unavailable="Julia fails or takes too long beside these inputs")
            runs += [_elements(call, recording, fields, *each) for each in rest]
            by_element = dict(zip(map(element_name, fields), np.array(runs).T, strict=True))
            return Record(moving=str(moving), runs=by_element)
        return Record(unavailable=NO_FLOATS)

    def _beside(
        self, inputs: Record, moving: Moving, steps: Sequence[int]
    ) -> list[tuple[Any, Any]]:
        moved = [probes.beside(inputs, moving, step) for step in steps]
        return self._ask(moved, self._seconds_left())

    def _ask(
        self, inputs: Sequence[Record], seconds: float, **options: Any
    ) -> list[tuple[Any, Any]]:
        question, calls = self.question, [(each["args"], each["kwargs"]) for each in inputs]
        answers = self.julia.call_each(
            question.source, str(question.function), calls,
            depends=question.depends, seconds=seconds, is_quiet=True, **options,
        )  # fmt: skip
        return [(each.value, each.effects) for each in answers]

    def _seconds_left(self) -> float:
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise JuliaError("out of time")
        return seconds


def port_beside(
    call: Call, given: Record, recording: Recording, fields: Sequence[Field]
) -> list[list[complex]] | None:
    """For each field, what the port gives on the inputs that Julia was probed with."""
    moving, runs = Moving(recording.probes["moving"]), []
    deadline = time.monotonic() + BUDGET_SECONDS
    for step in probes.STEPS:
        if time.monotonic() > deadline:
            return None
        with _quietly():
            moved = with_numbers(given, probes.beside(recording.inputs, moving, step))
            run = arguments.run(call.port, moved, (Exception,))
        runs.append(_elements(call, recording, fields, run.result, run.after))
    return [list(each) for each in zip(*runs, strict=True)]


def _elements(
    call: Call, recording: Recording, fields: Sequence[Field], result: Any, after: dict[str, Any]
) -> list[complex]:
    """Each field's worst element in another run, lined up with Julia's first one."""
    effects = recording.effects or {}
    changed = {name: (effects[name], after[name]) for name in effects if name in after}
    try:
        again = compare(
            recording.result, result, rules=call.rules, arguments=changed, needs_every_rule=False
        )
    except ParityError:
        return [math.nan] * len(fields)
    pairs = {each.pair.place: each.pair for each in again.fields if not each.pair.mismatch}
    values = [
        cell(pair.right, each.worst)
        if (pair := pairs.get(each.pair.place)) and pair.right.shape == each.pair.left.shape
        else None
        for each in fields
    ]
    return [each * 1.0 if isinstance(each, int | float | complex) else math.nan for each in values]


def _trusted(*runs: NDArray[Any]) -> NDArray[Any]:
    """Where two precisions round to one float, and the function doesn't jump at these inputs.

    In BigFloat, 0.1 is a little more than a tenth, which moves the end of a range, or a `ceil`.
    """
    first, closer, below, above = map(np.ma.getdata, runs)
    bend = np.abs(below + above - 2 * closer)
    step = np.maximum(np.abs(below - closer), np.abs(above - closer))
    jumps = (bend > step / 2) & (bend > np.abs(closer) * 1e-12)
    doubtful = np.ma.getmaskarray(runs[0]) | (errors(first, closer)[0] > 1e-15) | jumps
    return with_missing(closer, np.asarray(doubtful))


@contextlib.contextmanager
def _quietly() -> Iterator[None]:
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
