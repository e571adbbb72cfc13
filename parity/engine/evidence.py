"""Run Julia again, to see its rounding: in BigFloat, and just beside the inputs."""

import contextlib
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare import leeway
from parity.compare.fields import LinedUp, Outputs, compare
from parity.compare.numbers import errors
from parity.compare.walking import arrays_in, combine_runs, count_cells
from parity.engine.calls import Call
from parity.engine.excerpts import ProbedCall
from parity.engine.outputs import outputs_of, recorded_outputs
from parity.errors import JuliaError
from parity.explain.failures import cell
from parity.julia import processes
from parity.julia.answers import Answer
from parity.julia.session import Julia, Widen
from parity.recordings.input_changes import is_same
from parity.recordings.store import Question, Recording
from parity.referee.probes import STEPS, STRIDES, Element, Moving, perturb_inputs, scatter_inputs
from parity.rules import MOST_DIGITS
from parity.values.kinds import Record, Thrown, with_missing
from parity.values.text import brief

BUDGET_SECONDS = 20.0  # for each side, in one failing check
MOST_PROBED_FIELDS = 10
NO_BIGFLOAT = "it returns no BigFloat"
_BITS = (256, 512)
_MOST_BATCHED_CELLS = 2_000_000
_MOST_BIGFLOATS = 1_000_000  # unless the user asks for them; each takes about 100 bytes
# An integer is data to most functions, but an index or a count to some, so it is tried as both.
_WIDENINGS: tuple[Widen, ...] = ("all", "numbers", "floats")
# Unequal, so that a jump on one side can't cancel a jump on the other.
_STEP_BELOW, _STEP_ABOVE = 4, -64


def call_julia(
    julia: Julia, question: Question, inputs: Sequence[Record], **options: Any
) -> list[Answer]:
    """Call the question's function once on each of `inputs`, with `Julia.call_each`'s options."""
    calls = [(example["args"], example["kwargs"]) for example in inputs]
    options = {**question.options, **options}
    answers = julia.call_each(
        question.source, str(question.function), calls, depends=question.depends, **options
    )
    return list(map(question.read, answers)) if question.read else answers


class _Probe(NamedTuple):
    """All that is kept of one run beside the inputs."""

    values: dict[str, complex]  # by the element's name
    has_thrown: bool


class JuliaExperiments:
    """Further runs of one Julia function, which share one budget of time."""

    def __init__(self, julia: Julia, question: Question) -> None:
        self._julia, self._question = julia, question
        self._deadline = time.monotonic() + BUDGET_SECONDS

    def gather(self, call: Call, probed: ProbedCall) -> Recording:
        """Return the recording with the probes of its elements, and their values in BigFloat."""
        recording = probed.recording
        excerpt = probed.excerpt()
        if excerpt and self._repeats(call, excerpt):
            probes = self.probe(call, excerpt.recording, excerpt.elements)
            wide = self.run_in_bigfloat(excerpt.recording.inputs, is_asked_for=False).get("result")
            values = values_in(call, excerpt.recording, excerpt.elements, Outputs(wide, {}))
            in_bigfloat = {name: value for name, value in values.items() if not np.isnan(value)}
            return replace(recording, probes=Record(probes, excerpt_in_bigfloat=in_bigfloat))
        probes, arbiter = self.probe(call, recording, probed.elements), recording.arbiter
        if not arbiter and count_cells(recording.inputs) <= _MOST_BIGFLOATS:
            arbiter = self.run_in_bigfloat(recording.inputs, is_asked_for=False)
        return replace(recording, probes=probes, arbiter=arbiter)

    def _repeats(self, call: Call, excerpt: ProbedCall) -> bool:
        """Return whether Julia gives on an excerpt what it gave in those rows of the whole."""
        with contextlib.suppress(JuliaError):
            (answer,) = self._ask([excerpt.recording.inputs], self._seconds_left())
            outputs = outputs_of(excerpt.recording.inputs, answer.value, answer.effects)
            return excerpt.is_repeated_by(outputs, call.rules, is_julias=True)
        return False

    def run_in_bigfloat(self, inputs: Record, *, is_asked_for: bool) -> Record:
        """Return a recording's `arbiter`: the result in BigFloat, or why it is unavailable.

        A run that the user asked for has the usual time-out, and is not held to the budget.
        """
        reason = NO_BIGFLOAT
        # Among several float types, we can't tell whose `eps` the code asks for. So each run takes
        # another's, and a cell that depends on it is doubtful.
        float_types = _float_types(inputs)
        limits = (float_types[0], float_types[-1])
        for widen in _WIDENINGS:
            try:
                runs = []
                for bits, limits_of in zip(_BITS, limits, strict=True):
                    seconds = processes.timeout() if is_asked_for else self._seconds_left()
                    options = {"widen": widen, "limits_of": limits_of}
                    (answer,) = self._ask([inputs], seconds, bits=bits, **options)
                    if isinstance(answer.value, Thrown):
                        reason = f"it fails on BigFloat inputs ({answer.value.kind})"
                        break
                    runs.append(answer.value)
                else:
                    beside = self._run_on_either_side(inputs, seconds, options) or [runs[1]] * 2
                    result = combine_runs(_mask_doubtful, *runs, *beside)
                    return Record(result=result, bits=list(_BITS), limits_of=list(limits))
            except JuliaError:
                reason = "it fails or takes too long on BigFloat inputs"
        return Record(unavailable=reason)

    def probe(self, call: Call, recording: Recording, elements: Sequence[Element]) -> Record:
        """Return a recording's `probes`: each of the elements, at each step of the inputs."""
        inputs = recording.inputs
        recorded = {element.name: element.values[0] * 1.0 for element in elements}
        is_large = count_cells((inputs, recording.result)) > _MOST_BATCHED_CELLS

        def values_of(moved: Record, answer: Answer) -> _Probe:
            outputs = outputs_of(moved, answer.value, answer.effects)
            values = values_in(call, recording, elements, outputs)
            return _Probe(values, isinstance(answer.value, Thrown))

        def run(moving: Moving, steps: Sequence[int]) -> list[_Probe]:
            if is_large and len(steps) > 1:
                return [probe for step in steps for probe in run(moving, [step])]
            moved = [perturb_inputs(inputs, moving, step) for step in steps]
            return list(map(values_of, moved, self._ask(moved, self._seconds_left())))

        try:
            for moving in _distinct_ways_to_move(inputs):
                runs = run(moving, STEPS[:2])
                if any(probe.has_thrown for probe in runs):
                    continue
                # Integers may stand as floats only where that changes nothing.
                if runs[0].values == recorded or is_same(perturb_inputs(inputs, moving, 0), inputs):
                    runs += run(moving, STEPS[2:])
                    by_element = {
                        name: np.array([probe.values[name] for probe in runs]) for name in recorded
                    }
                    return Record(moving=str(moving), runs=by_element)
        except JuliaError:
            return Record(unavailable="Julia fails or takes too long beside these inputs")
        return Record(unavailable="no float input could be moved")

    def run_for_leeway(self, inputs: Record, answer: Answer) -> tuple[Record, ...]:
        """Return a recording's `beside`: Julia's whole outputs as the inputs' last bits move.

        There are none if no input can move, or if Julia doesn't give `answer` again.
        """
        try:
            for moving in _distinct_ways_to_move(inputs):
                nearest = [perturb_inputs(inputs, moving, step) for step in STEPS[:2]]
                unmoved, moved = self._ask(nearest, processes.timeout())
                if isinstance(unmoved.value, Thrown) or isinstance(moved.value, Thrown):
                    continue
                # Scatter that is random is no rounding, and a whole float may set a length.
                first, again = (answer.value, answer.effects), (unmoved.value, unmoved.effects)
                is_repeated = compare(first, again, MOST_DIGITS).holds
                fields = compare(answer.value, moved.value).fields
                if is_repeated and not any(field.pair.mismatch for field in fields):
                    return self._run_in_series(inputs, moving)
        except JuliaError as error:
            where = f"just beside {brief(inputs['args'])}"
            raise JuliaError(f'{error}\nUpTo("rounding") was running it {where}') from None
        return ()

    def _run_in_series(self, inputs: Record, moving: Moving) -> tuple[Record, ...]:
        """Return a series of runs at each stride, until one moves every float of the outputs."""
        runs: list[Record] = []
        for stride in STRIDES:
            steps = range(1, leeway.RUNS_IN_A_SERIES + 1)
            moved = [scatter_inputs(inputs, moving, step, stride) for step in steps]
            answers = self._ask(moved, processes.timeout())
            series = [Record(result=run.value, arguments=run.effects) for run in answers]
            runs += series
            if leeway.moves_every_float(series):
                break
        return tuple(runs)

    def _run_on_either_side(
        self, inputs: Record, seconds: float, options: Mapping[str, Any]
    ) -> list[Any]:
        """Return the results in BigFloat just below and above the inputs, or none if it throws."""
        for moving in _distinct_ways_to_move(inputs):
            moved = [perturb_inputs(inputs, moving, step) for step in (_STEP_BELOW, _STEP_ABOVE)]
            values = [answer.value for answer in self._ask(moved, seconds, **options)]
            if not any(isinstance(value, Thrown) for value in values):
                return values
        return []

    def _ask(self, inputs: Sequence[Record], seconds: float, **options: Any) -> list[Answer]:
        return call_julia(
            self._julia, self._question, inputs, seconds=seconds, is_quiet=True, **options
        )

    def _seconds_left(self) -> float:
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise JuliaError("out of time")
        return seconds


def values_in(
    call: Call, recording: Recording, elements: Sequence[Element], outputs: Outputs
) -> dict[str, complex]:
    """Return what another run has at each element, by name, or NaN where it has no number."""
    run = LinedUp(recorded_outputs(recording), outputs, call.rules)
    values = {}
    for element in elements:
        numbers = run.numbers_for(element.field.pair)
        value = None if numbers is None else cell(numbers, element.at)
        values[element.name] = value * 1.0 if isinstance(value, int | float | complex) else math.nan
    return values


def outputs_beside(recording: Recording) -> list[Outputs]:
    """Return the recorded runs by which `UpTo("rounding")` measures what it allows."""
    return [Outputs(**run) for run in recording.beside or ()]


def has_outdated_bigfloat(recording: Recording) -> bool:
    """Return whether its run in BigFloat is from a release in which `eps` shrank there."""
    arbiter = recording.arbiter or {}
    return "result" in arbiter and "limits_of" not in arbiter


def _float_types(inputs: Record) -> list[str]:
    """Return the names of the inputs' float types, narrowest first, or else that of float64."""
    floats = (array for array in arrays_in(inputs) if array.dtype.kind in "fc")
    return sorted({array.real.dtype.name for array in floats}) or ["float64"]


def _distinct_ways_to_move(inputs: Record) -> Iterator[Moving]:
    """Yield each way of moving that changes the inputs, and not as an earlier one does."""
    seen: list[Moving] = []  # and not their inputs, which may be large

    def is_new(moved: Record) -> bool:
        earlier = (perturb_inputs(inputs, moving, 1) for moving in seen)
        return not is_same(moved, inputs) and not any(is_same(moved, other) for other in earlier)

    for moving in Moving:
        if is_new(perturb_inputs(inputs, moving, 1)):
            seen.append(moving)
            yield moving


def _mask_doubtful(*runs: NDArray[Any]) -> NDArray[Any]:
    """Return the more precise run, less the cells that precision moves or at which it jumps.

    The runs are at the two precisions, and then just below and above the inputs.
    """
    # In BigFloat, 0.1 is a little more than a tenth, which moves the end of a range, or a `ceil`.
    first, closer, below, above = map(np.ma.getdata, runs)
    slope_below, slope_above = (below - closer) / _STEP_BELOW, (above - closer) / _STEP_ABOVE
    bend = np.abs(slope_below - slope_above)
    slope = np.maximum(np.abs(slope_below), np.abs(slope_above))
    jumps = (bend > slope / 2) & (bend > np.abs(closer) * 1e-13)
    relative_errors, _ = errors(first, closer)
    doubtful = np.ma.getmaskarray(runs[0]) | (relative_errors > 1e-15) | jumps
    return with_missing(closer, np.asarray(doubtful))
