"""Set one run of a port beside what Julia answered, and tell whether they differ."""

import contextlib
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from parity.compare.fields import Comparison, compare
from parity.engine.blame import Judgement, assign_blame
from parity.engine.calls import Call
from parity.engine.evidence import has_outdated_bigfloat, outputs_beside
from parity.engine.port_runs import PortRun, changed_by_either
from parity.engine.randomness.distributions import Series, compare_series
from parity.engine.randomness.messages import require_no_escape, require_same_generator
from parity.engine.time_limits import naming_the_example
from parity.explain import uncompared
from parity.explain.source import is_pythons_or_ours, is_users_file
from parity.recordings.store import Recording
from parity.values.kinds import Record, Thrown
from parity.values.text import brief

# As with Julia's MethodError, these show that the code is broken, unless the user names them.
_SIGNS_OF_BROKEN_CODE = (
    NameError,
    TypeError,
    AttributeError,
    ImportError,
    SyntaxError,
    RecursionError,
    MemoryError,
    NotImplementedError,
    OSError,
)


@dataclass(frozen=True)
class Trial:
    """Both sides' results on one example. What follows from them is worked out when first read."""

    call: Call
    given: Record  # the arguments that the port ran on
    recording: Recording
    run: PortRun
    series: Series | None = None  # under random="distribution"; `run` is then the first of many

    @property
    def either_throws(self) -> bool:
        """Whether a side threw an exception, which leaves no values to compare."""
        return isinstance(self.recording.result, Thrown) or self.run.has_raised

    @cached_property
    def comparison(self) -> Comparison:
        """The two results and the changed arguments, field by field."""
        if self.either_throws:
            return Comparison(fields=[], gone=[], freedoms=[], unused=[])
        if self.series:
            return self.series.comparison
        return compare(
            self.recording.result,
            self.run.result,
            self.call.digits,
            self.call.rules,
            arguments=changed_by_either(self.recording.effects or {}, self.run),
            needs_every_rule=not self.call.is_hunt,
            beside=outputs_beside(self.recording),
        )

    @cached_property
    def judgement(self) -> Judgement:
        """Who is at fault in each field that fails."""
        if self.either_throws or self.series:
            return Judgement()
        return assign_blame(self.call, self.given, self.recording, self.run, self.comparison)

    @cached_property
    def refusal_problem(self) -> str | None:
        """What is amiss in how the sides threw, or failed to throw, if anything is."""
        call, julia, python = self.call, self.recording.result, self.run.result
        must_refuse = bool(call.raises) and not call.is_hunt
        if not (self.either_throws or must_refuse):
            return None
        if _julia_refuses(call, julia) and _port_refuses(call, python):
            if call.may_refuse:
                return None
            return f"both throw ({julia.kind}); if that is meant, use raises="
        theirs = f"throws {julia.kind}" if isinstance(julia, Thrown) else f"returns {brief(julia)}"
        ours = _raising(python) if self.run.has_raised else f"returns {brief(python)}"
        return f"Julia {theirs}, and Python {ours}"

    @cached_property
    def differs(self) -> bool:
        """Whether the sides differ, or a referee faults what they agree on."""
        return bool(self.refusal_problem or self.comparison.failures or self.judgement.refereed)

    @property
    def has_crashed(self) -> bool:
        """Whether the port raised an exception where no side may refuse the input."""
        is_answered = not isinstance(self.recording.result, Thrown)
        return self.run.has_raised and is_answered and not self.call.may_refuse

    @property
    def can_be_diagnosed(self) -> bool:
        """Whether Julia gave a value that the port misses. A fitted model has its own causes."""
        if self.call.random == "distribution":
            return False
        must_refuse = self.call.raises and not self.call.is_hunt
        if must_refuse or isinstance(self.recording.result, Thrown):
            return False
        failures = self.comparison.failures
        return self.run.has_raised or any(not field.pair.models for field in failures)

    @property
    def lacks_evidence(self) -> bool:
        """Whether live Julia could tell more about a failing field than the recording does."""
        if self.can_be_diagnosed and self.recording.clues is None:
            return True
        probes = self.recording.probes or {}
        if self.judgement.to_probe and has_outdated_bigfloat(self.recording):
            return True
        if "unavailable" in probes:
            return False
        runs = probes.get("runs", ())
        return any(element.name not in runs for element in self.judgement.to_probe)

    @property
    def does_nothing(self) -> bool:
        """Whether both sides return nothing, and change no argument."""
        returns_nothing = self.recording.result is None and self.run.result is None
        is_void = returns_nothing and not self.recording.is_nothing_an_answer
        return is_void and len(self.comparison.fields) == 1

    @property
    def compares_nothing(self) -> bool:
        """Whether no value of the port's was held to Julia's or to the oracle's."""
        if self.does_nothing:
            return True
        return (
            uncompared.compares_nothing(self.comparison) and not self.judgement.oracle.judged_fields
        )


def run_trial(call: Call, given: Record, recording: Recording) -> Trial:
    """Run the port on `given`. An exception that it raises is its result."""
    __tracebackhide__ = True
    with naming_the_example(given) if call.is_hunt else contextlib.nullcontext():
        if call.random == "distribution":
            return Trial(call, given, recording, *compare_series(call, given, recording))
        if call.random == "shared":
            return _run_on_shared_streams(call, given, recording)
        run = call.run_python(given, recording, catches_errors=True)
    return Trial(call, given, recording, run)


def _run_on_shared_streams(call: Call, given: Record, recording: Recording) -> Trial:
    """Return a trial that fails on a recorded stream, or else the one on the first stream.

    A matrix of draws may be filled by columns or by rows, but in one way on every stream.
    """
    __tracebackhide__ = True
    failures = []
    for ordered in (replace(call, order="F"), replace(call, order="C")):
        trials = []
        for answer in _each_stream_first(call, recording):
            module_count = len(sys.modules)
            run = ordered.run_python(given, answer, catches_errors=True)
            if len(sys.modules) > module_count:  # a module may draw as it is first imported
                run = ordered.run_python(given, answer, catches_errors=True)
            require_no_escape("Python", run.draws)
            require_same_generator(answer, run)
            trials.append(Trial(ordered, given, answer, run))
            if trials[-1].differs:
                break
        else:
            return trials[0]
        failures.append(trials[-1])
        if not any(trial.run.draws.has_filled_matrix for trial in trials):
            break
    return min(failures, key=_distance)


def on_stream_of(new: Recording, call: Call, old: Recording) -> Recording:
    """Return `old` with the first stream of `new` first. A failure may have put another there."""
    if call.random != "shared" or not old.draws:
        return old
    answers = _each_stream_first(call, old)
    return next((one for one in answers if one.draws.get("seed") == new.draws["seed"]), old)


def _each_stream_first(call: Call, recording: Recording) -> Iterator[Recording]:
    """Yield the recording, and then the same with each of its other streams in the first place."""
    yield recording
    first = Record(recording.draws, result=recording.result, effects=recording.effects)
    others = first.pop("others", [])
    for other in others if call.tries_many_streams else ():
        draws = Record(other, others=[first, *(rest for rest in others if rest is not other)])
        answer = dict(result=draws.pop("result"), effects=draws.pop("effects"), draws=draws)
        yield replace(recording, **answer, arbiter=None, probes=None, clues=None)


def _distance(trial: Trial) -> tuple[int, float]:
    """Return how many elements differ, and then how far, so that the nearest sorts first."""
    failures = trial.comparison.failures
    return sum(field.differing for field in failures), -sum(field.digits for field in failures)


def _raising(error: Exception) -> str:
    """Return the words for Python's exception, with its innermost line in the code under test."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not is_pythons_or_ours(frame.filename)]
    if not theirs:
        return f"raises {error!r:.200}"
    # A line deep in NumPy says less than the one that called it.
    package = Path(theirs[0].filename).parent
    *_, last = (
        frame
        for frame in theirs
        if is_users_file(frame.filename) or Path(frame.filename).is_relative_to(package)
    )
    return f"raises {error!r:.200} at {Path(last.filename).name}:{last.lineno}"


def _julia_refuses(call: Call, result: object) -> bool:
    """Return whether Julia threw an exception that `raises` allows."""
    names = [refusal for refusal in call.raises if isinstance(refusal, str)]
    return isinstance(result, Thrown) and (result.kind in names or not names)


def _port_refuses(call: Call, result: object) -> bool:
    """Return whether the port raised an exception that `raises` allows."""
    classes = tuple(refusal for refusal in call.raises if not isinstance(refusal, str))
    if classes and Exception not in classes:
        return isinstance(result, classes)
    return isinstance(result, Exception) and not isinstance(result, _SIGNS_OF_BROKEN_CODE)
