"""Experiment on a failing port, to learn where it parts from Julia and what mends it."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from types import FunctionType
from typing import Any, NamedTuple

from parity.compare.fields import Comparison
from parity.engine.clues import Clues, is_too_large_to_trace
from parity.engine.other_inputs import other_inputs
from parity.engine.port_runs import plain_inputs
from parity.engine.trials import Trial
from parity.explain import sandbox
from parity.explain.failures import list_names
from parity.explain.hints.editing import editable_call_of, edits_of
from parity.explain.hints.trying import Attempt, Hint, Trier
from parity.explain.source import functions_run_by, is_users_file
from parity.explain.where.pairings import JuliaTrace
from parity.explain.where.places import Locator, Place
from parity.explain.where.search import Gap
from parity.explain.where.sites import julia_sites

_SECONDS = 10.0  # for all the experiments on Python
_MOST_EXAMPLES = 30  # of a hunt, that a repair is tried on too
# Altered code may never end, so it gets only this many times as long as the port took.
_PATIENCE, _PATIENCE_WHEN_TRACED = 20, 300
_LEAST_SECONDS = 0.1


class Diagnosis(NamedTuple):
    """What the experiments show."""

    lines: list[str]  # for the message
    has_one_cause: bool = False  # one place or one repair accounts for every field


def diagnose(trial: Trial, examples: Sequence[Trial] = ()) -> Diagnosis:
    """Find the place and the repairs of a failure, from its recorded clues.

    A repair must also work on `examples`, which are other trials of the same hunt.
    """
    if not trial.can_be_diagnosed:
        return Diagnosis([])
    if trial.recording.clues is None:
        return Diagnosis(
            ["next: pytest --julia=update looks for where they part, and for a repair"]
        )
    clues = Clues.unpacked(trial.recording.clues)
    found = sandbox.gather(lambda: _experiment(trial, clues, examples), _SECONDS)
    place = next((place for place in found if isinstance(place, Place)), None)
    hints = [hint for hint in found if isinstance(hint, Hint)]
    # What mends every field is said once, and not again for each.
    for_all = [hint.text for hint in hints if len(hint.fields) == len(trial.comparison.failures)]
    texts = for_all or [f"for {list_names(hint.fields)}, {hint.text}" for hint in hints]
    lines = [*(place.lines if place else ()), *(f"hint: {text}" for text in texts)]
    return Diagnosis(lines, bool(place or for_all))


def _experiment(trial: Trial, clues: Clues, examples: Sequence[Trial]) -> Iterator[Place | Hint]:
    """Yield the place and then the hints, as they are found. This alters the port's code."""
    port = trial.call.port
    if not (isinstance(port, FunctionType) and is_users_file(port.__code__.co_filename)):
        port = editable_call_of(port, len(trial.given["args"]), list(trial.given["kwargs"]))
    others = list(_other_trials(trial, clues))
    traced = others[0] if clues.sites and is_too_large_to_trace(trial.given) else trial
    run = _runner_of(traced, port, _PATIENCE_WHEN_TRACED)
    functions = functions_run_by(run)
    julia = JuliaTrace(julia_sites(clues.sites), trial.recording.options.get("rename", {}))
    locator = Locator(functions, lambda: _gap_of(run()), julia, trial.call.digits)
    place = locator.find_place() if clues.sites else None
    if place:
        remark = [] if traced is trial else ["  that is on the first rows of these large inputs"]
        yield place._replace(lines=[*place.lines, *remark])

    answered = [example for example in examples if example.can_be_diagnosed][:_MOST_EXAMPLES]
    trials = [trial, *answered, *others]
    attempts = [
        Attempt(
            other.recording.inputs,
            (other.recording.result, other.recording.effects),
            _runner_of(other, port),
        )
        for other in trials
    ]
    trier = Trier(attempts, trial.call.digits)
    yield from trier.try_repairs()
    edits = edits_of(functions, place, list(map(float, clues.literals)))
    if hint := trier.try_edits(edits, functions, locator.follows_julia):
        yield hint


def _gap_of(comparison: Comparison | None) -> Gap:
    if comparison is None:
        return ("it gives no result",)
    failures = comparison.failures
    return tuple(f"{field.name} {field.digits:.1f} {field.differing}" for field in failures)


def _other_trials(trial: Trial, clues: Clues) -> Iterator[Trial]:
    """Yield the trial with each other input in place of its own, and Julia's answer to that."""
    for given, outcome in zip(other_inputs(trial.given), clues.others, strict=False):
        if isinstance(outcome, tuple):
            result, effects = outcome
            inputs = plain_inputs(given)
            answer = dict(inputs=inputs, result=result, effects=effects, beside=None)
            recording = replace(trial.recording, **answer)
            # As in a hunt, a rule need not apply to every input.
            yield Trial(replace(trial.call, is_hunt=True), given, recording, trial.run)


def _runner_of(
    trial: Trial, port: Callable[..., Any], patience: float = _PATIENCE
) -> Callable[[], Comparison | None]:
    """Return a function that runs the port as it then is, and compares. None means no result."""
    seconds, call = _SECONDS, replace(trial.call, port=port)

    def run() -> Comparison | None:
        with contextlib.suppress(Exception, sandbox.OutOfTime), sandbox.processor_limit(seconds):
            run = call.run_python(trial.given, trial.recording, catches_errors=False)
            return replace(trial, run=run).comparison
        return None

    started = time.process_time()
    run()
    seconds = max(_LEAST_SECONDS, patience * (time.process_time() - started))
    return run
