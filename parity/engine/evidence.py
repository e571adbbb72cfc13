"""Run both sides again, to learn who is right: in BigFloat, and just beside the inputs."""

import contextlib
import io
import math
import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.fields import Field, compare
from parity.compare.numbers import errors
from parity.compare.walking import combine_runs
from parity.engine.calls import Call
from parity.engine.port_runs import run_port
from parity.errors import JuliaError, ParityError
from parity.explain.failures import cell, element_name
from parity.julia import processes
from parity.julia.answers import Answer
from parity.julia.session import Julia, Widen
from parity.recordings.input_changes import is_same
from parity.recordings.store import Question, Recording
from parity.referee.probes import STEPS, Moving, perturb_inputs
from parity.referee.rounding import NO_FLOATS
from parity.values.kinds import Record, Thrown, with_missing
from parity.values.replace import with_numbers

BUDGET_SECONDS = 20.0  # for each side, in one failing check
MOST_PROBED_FIELDS = 10
NO_BIGFLOAT = "it returns no BigFloat"
_BITS = (256, 512)
# An integer is data to most functions, but an index or a count to some, so it is tried as both.
_WIDENINGS: tuple[Widen, ...] = ("all", "numbers", "floats")


def call_julia(
    julia: Julia, question: Question, inputs: Sequence[Record], **options: Any
) -> list[Answer]:
    """Call the question's function once on each of `inputs`, with `Julia.call_each`'s options."""
    calls = [(example["args"], example["kwargs"]) for example in inputs]
    return julia.call_each(
        question.source, str(question.function), calls, depends=question.depends, **options
    )


class JuliaExperiments:
    """Further runs of one Julia function, which share one budget of time."""

    def __init__(self, julia: Julia, question: Question) -> None:
        self._julia, self._question = julia, question
        self._deadline = time.monotonic() + BUDGET_SECONDS

    def run_in_bigfloat(self, inputs: Record, *, is_asked_for: bool) -> Record:
        """Return a recording's `arbiter`: the result in BigFloat, or why it is unavailable.

        A run that the user asked for has the usual time-out, and is not held to the budget.
        """
        reason = NO_BIGFLOAT
        for widen in _WIDENINGS:
            try:
                runs = []
                for bits in _BITS:
                    seconds = processes.timeout() if is_asked_for else self._seconds_left()
                    (answer,) = self._ask([inputs], seconds, widen=widen, bits=bits)
                    if isinstance(answer.value, Thrown):
                        reason = f"it fails on BigFloat inputs ({answer.value.kind})"
                        break
                    runs.append(answer.value)
                else:
                    beside = self._run_on_either_side(inputs, seconds, widen) or runs
                    result = combine_runs(_mask_doubtful, *runs, *beside)
                    return Record(result=result, bits=list(_BITS))
            except JuliaError:
                reason = "it fails or takes too long on BigFloat inputs"
        return Record(unavailable=reason)

    def probe(self, call: Call, recording: Recording, fields: Sequence[Field]) -> Record:
        """Return a recording's `probes`: each field's worst element, at each step of the inputs."""
        inputs = recording.inputs
        recorded = [cell(field.pair.left, field.worst) * 1.0 for field in fields]

        def elements_of(answer: Answer) -> list[complex]:
            return _worst_elements(call, recording, fields, answer.value, answer.effects)

        for moving in _distinct_ways_to_move(inputs):
            try:
                first = self._run_beside(inputs, moving, STEPS[:2])
                runs = [elements_of(answer) for answer in first]
                # Integers may stand as floats only where that changes nothing.
                is_faithful = runs[0] == recorded or is_same(
                    perturb_inputs(inputs, moving, 0), inputs
                )
                if not is_faithful or any(isinstance(answer.value, Thrown) for answer in first):
                    continue
                rest = self._run_beside(inputs, moving, STEPS[2:])
            except JuliaError:
                return Record(unavailable="Julia fails or takes too long beside these inputs")
            runs += [elements_of(answer) for answer in rest]
            by_element = dict(zip(map(element_name, fields), np.array(runs).T, strict=True))
            return Record(moving=str(moving), runs=by_element)
        return Record(unavailable=NO_FLOATS)

    def _run_on_either_side(self, inputs: Record, seconds: float, widen: Widen) -> list[Any]:
        """Return the results in BigFloat just below and above the inputs, or none if it throws."""
        for moving in (Moving.FLOATS, Moving.FRACTIONS):
            moved = [perturb_inputs(inputs, moving, step) for step in (16, -16)]
            values = [answer.value for answer in self._ask(moved, seconds, widen=widen)]
            if not any(isinstance(value, Thrown) for value in values):
                return values
        return []

    def _run_beside(self, inputs: Record, moving: Moving, steps: Sequence[int]) -> list[Answer]:
        moved = [perturb_inputs(inputs, moving, step) for step in steps]
        return self._ask(moved, self._seconds_left())

    def _ask(self, inputs: Sequence[Record], seconds: float, **options: Any) -> list[Answer]:
        return call_julia(
            self._julia, self._question, inputs, seconds=seconds, is_quiet=True, **options
        )

    def _seconds_left(self) -> float:
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise JuliaError("out of time")
        return seconds


def probe_port(
    call: Call, given: Record, recording: Recording, fields: Sequence[Field]
) -> dict[str, list[complex]]:
    """Return each field's worst element by name, on each input that Julia was probed with.

    If the port takes too long, return none.
    """
    if not fields:
        return {}
    moving = Moving(recording.probes["moving"])
    deadline = time.monotonic() + BUDGET_SECONDS
    runs = []
    for step in STEPS:
        if time.monotonic() > deadline:
            return {}
        with _silenced():
            moved = with_numbers(given, perturb_inputs(recording.inputs, moving, step))
            run = run_port(call.port, moved, catches_errors=True)
        runs.append(_worst_elements(call, recording, fields, run.result, run.after))
    return {field.name: [run[index] for run in runs] for index, field in enumerate(fields)}


def _distinct_ways_to_move(inputs: Record) -> Iterator[Moving]:
    """Yield each way of moving that changes the inputs, and not as an earlier one does."""
    seen = [inputs]
    for moving in Moving:
        moved = perturb_inputs(inputs, moving, 1)
        if not any(is_same(moved, earlier) for earlier in seen):
            seen.append(moved)
            yield moving


def _worst_elements(
    call: Call, recording: Recording, fields: Sequence[Field], result: Any, after: dict[str, Any]
) -> list[complex]:
    """Return what another run has at each field's worst element, or NaN if it has no number."""
    effects = recording.effects or {}
    changed = {name: (effects[name], after[name]) for name in effects if name in after}
    try:
        # Comparing lines the run up with Julia's first one, as the user's rules ask.
        again = compare(
            recording.result, result, rules=call.rules, arguments=changed, needs_every_rule=False
        )
    except ParityError:
        return [math.nan] * len(fields)
    pairs = {field.pair.place: field.pair for field in again.fields if not field.pair.mismatch}
    elements = []
    for field in fields:
        pair, value = pairs.get(field.pair.place), None
        if pair and pair.right.shape == field.pair.left.shape:
            value = cell(pair.right, field.worst)
        elements.append(value * 1.0 if isinstance(value, int | float | complex) else math.nan)
    return elements


def _mask_doubtful(*runs: NDArray[Any]) -> NDArray[Any]:
    """Return the more precise run, less the cells that precision moves or at which it jumps.

    The runs are at the two precisions, and then just below and above the inputs.
    """
    # In BigFloat, 0.1 is a little more than a tenth, which moves the end of a range, or a `ceil`.
    first, closer, below, above = map(np.ma.getdata, runs)
    bend = np.abs(below + above - 2 * closer)
    step = np.maximum(np.abs(below - closer), np.abs(above - closer))
    jumps = (bend > step / 2) & (bend > np.abs(closer) * 1e-12)
    relative_errors, _ = errors(first, closer)
    doubtful = np.ma.getmaskarray(runs[0]) | (relative_errors > 1e-15) | jumps
    return with_missing(closer, np.asarray(doubtful))


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Discard what the block prints or warns of."""
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
