"""The examples that a port is tried on: the one of a check, or the many of a hunt."""

import abc
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from parity.engine.calls import Call
from parity.engine.messages import diagnosis_of, failure_message
from parity.engine.port_runs import plain_inputs
from parity.engine.references import LiveReference
from parity.engine.replaying import replay_example
from parity.engine.trials import Trial, on_stream_of, run_trial
from parity.errors import ParityError
from parity.explain.uncompared import count_without_digits
from parity.recordings import store, updates
from parity.recordings.store import Recording
from parity.recordings.updates import News
from parity.report.results import Row
from parity.values.kinds import Record

_ONLY_KEY = b""


class AnsweredExample(NamedTuple):
    """One example, with Julia's answer to it."""

    key: bytes  # tells it from the other examples
    given: Record  # its arguments, as the user's own objects
    recording: Recording


class Badness(NamedTuple):
    """How badly a trial went. The worst sorts first."""

    either_throws: bool  # a wrong number comes before an exception, which is often meant
    digits: float

    @classmethod
    def of(cls, trial: Trial) -> "Badness":
        """Return the badness of the trial's worst field."""
        comparison = trial.comparison
        if trial.judgement.refereed and not comparison.failures:
            return cls(trial.either_throws, 0.0)
        digits = (field.digits for field in comparison.failures or comparison.fields)
        return cls(trial.either_throws, min(digits, default=0.0))


class Examples(abc.ABC):
    """The examples of one check or hunt, and what has come of them so far.

    `Checker.judge` does all that the two have in common. A subclass says where the examples come
    from, how a recording stores them, and what their trials add up to.
    """

    def __init__(self, call: Call, path: Path) -> None:
        self.call = call
        self.path = path  # of the recording
        self.reset()

    def reset(self) -> None:
        """Forget all trials, as when a replay gives way to live Julia."""
        self.trials: dict[bytes, Trial] = {}
        self.finds: list[bytes] = []  # the keys of those that need no shrinking if they fail
        self.left_out: list[str] = []  # lines for the report

    def worst(self) -> bytes | None:
        """Return the key of the failing example to report, if any fails. A find comes first."""

        def rank(key: bytes) -> tuple[bool, bool, int, int]:
            badness = Badness.of(self.trials[key])
            return key not in self.finds, badness.either_throws, int(badness.digits), len(key)

        failing = [key for key, trial in self.trials.items() if trial.differs]
        return min(failing, key=rank, default=None)

    def was_compared(self, key: bytes) -> bool:
        """Return whether a value or a refusal of this example was held to the other side's."""
        trial = self.trials[key]
        return trial.either_throws or not trial.compares_nothing

    def needs_julia(self) -> bool:
        """Return whether live Julia could shrink the worst failure, or tell more about it."""
        worst = self.worst()
        if worst is None:  # the clues to a failure that is over should leave the recording
            return any(trial.recording.clues for trial in self.trials.values())
        return worst not in self.finds or self.trials[worst].lacks_evidence

    @property
    @abc.abstractmethod
    def stored_inputs(self) -> Record:
        """The plain values that a recording has as its `inputs`, and is stale without."""

    @abc.abstractmethod
    def unpack(self, recording: Recording, *, is_update: bool) -> Iterator[AnsweredExample]:
        """Yield each example with its recorded answer, or raise RecordingError if it is stale."""

    @abc.abstractmethod
    def ask(self, reference: LiveReference, old: Recording | None) -> Iterable[AnsweredExample]:
        """Return each example with live Julia's answer. `old` is the last recording, if any."""

    def run_trial(self, given: Record, answer: Recording) -> Trial:
        """Return the trial of one example on live Julia's answer."""
        __tracebackhide__ = True
        return run_trial(self.call, given, answer)

    def replay(self, given: Record, answer: Recording) -> tuple[Trial, list[str]]:
        """Return the trial of one recorded example, and a line on each thing that it can't show."""
        __tracebackhide__ = True
        return replay_example(self.call, given, answer)

    def add_evidence(self, reference: LiveReference, trial: Trial) -> Trial:
        """Return the worst failing trial with Julia's further runs on it."""
        __tracebackhide__ = True
        return reference.add_evidence(trial)

    def finish_row(self, row: Row) -> None:
        """Add to the reported trial's row what holds for all the examples."""
        row.left_out += self.left_out

    def shrink(self, reference: LiveReference, key: bytes) -> bytes:
        """Return the key of the simplest example that fails as this one does."""
        return key

    @abc.abstractmethod
    def pack(self, answers: Mapping[bytes, Recording]) -> tuple[Recording, News]:
        """Return one recording of all the answers, and a line that tells the user what is new."""

    @abc.abstractmethod
    def conclude(self, source: str) -> tuple[Trial, str | None]:
        """Return the trial to report, and the message if the port fails.

        `source` is "live" or "recorded". Raise ParityError if nothing was compared.
        """


class GivenExample(Examples):
    """The one example of a check. Its answer is the whole recording, and it is never shrunk."""

    def reset(self) -> None:
        """Forget the trial. The example counts as a find, since the user chose it."""
        super().reset()
        self.finds.append(_ONLY_KEY)

    @cached_property
    def stored_inputs(self) -> Record:
        """The call's arguments, as plain values."""
        return plain_inputs(self.call.given(self.call.args))

    def unpack(self, recording: Recording, *, is_update: bool) -> Iterator[AnsweredExample]:
        """Yield the example with the whole recording."""
        yield AnsweredExample(_ONLY_KEY, self.call.given(self.call.args), recording)

    def ask(self, reference: LiveReference, old: Recording | None) -> list[AnsweredExample]:
        """Return the example with live Julia's answer."""
        (recording,) = reference.ask([self.stored_inputs])
        # Now, so that the old answer has left memory when the port runs.
        as_stored = replace(recording, inputs=store.portable(recording.inputs, self.path))
        old = old and on_stream_of(recording, self.call, old)
        self._news = updates.since(old, as_stored) or News("the same values")
        return [AnsweredExample(_ONLY_KEY, self.call.given(self.call.args), recording)]

    def pack(self, answers: Mapping[bytes, Recording]) -> tuple[Recording, News]:
        """Return the one answer, and how it has moved since the old one."""
        return answers[_ONLY_KEY], self._news

    def conclude(self, source: str) -> tuple[Trial, str | None]:
        """Return the trial, and a message if it differs or a declared difference has gone."""
        __tracebackhide__ = True
        trial = self.trials[_ONLY_KEY]
        if trial.has_crashed:
            for line in diagnosis_of(trial).lines if trial.recording.clues else ():
                trial.run.result.add_note(line)
            raise trial.run.result
        if trial.differs or trial.comparison.gone:
            return trial, failure_message(trial, source)
        if trial.either_throws or not trial.compares_nothing:
            return trial, None
        if trial.does_nothing:
            reason = f"{self.call.reference} and Python return nothing and change nothing"
        elif any(map(count_without_digits, trial.comparison.fields)):
            reason = "the inputs' last bits leave no digits to any value that is to be compared"
        elif self.call.rules:
            reason = "every value is declared to differ"
        else:
            reason = "both results are empty"
        raise ParityError(f"nothing was compared: {reason}")
