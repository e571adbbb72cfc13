"""Check one call of a port against its Julia function, live or recorded."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from parity import recordings
from parity.compare.explain import explain
from parity.compare.fields import Comparison, Rules, compare
from parity.compare.hints import sample_sizes
from parity.errors import JuliaError, ParityError, RecordingError
from parity.julia.answers import Answer
from parity.julia.session import Julia, Widen
from parity.recordings import Question, Recording
from parity.tolerances import require_digits
from parity.values import Record, to_plain
from parity.values.replace import with_numbers


class Call(NamedTuple):
    reference: str
    port: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    digits: float
    rules: Rules
    arbiter: bool
    depends: Sequence[str | Path]


class Checked(NamedTuple):
    comparison: Comparison
    source: str
    failure: str | None


@dataclass(frozen=True)
class Checker:
    mode: str
    julia: Julia
    folder: Path  # paths are relative to it
    fix: str  # the command that records

    def check(self, call: Call, path: Path) -> Checked:
        __tracebackhide__ = True
        require_digits(call.digits)
        if not callable(call.port):
            raise ParityError(
                f"the port must be a function, but it is a {type(call.port).__name__}"
            )
        given = Record(args=call.args, kwargs=Record(call.kwargs))
        inputs = Record((name, to_plain(value, name)) for name, value in given.items())
        question = Question(
            self.folder, call.reference, inputs, [self.folder / each for each in call.depends]
        )
        recording = (
            self._replay(call, question, path)
            if self.mode == "replay"
            else self._ask(call, question, path)
        )
        # On a copy, so that a port that changes its arguments can't disturb the next check.
        own = (
            with_numbers(given, recording.inputs)
            if recording.inputs_drifted
            else copy.deepcopy(given)
        )
        result = to_plain(call.port(*own["args"], **own["kwargs"]), "the port's result")
        comparison = compare(recording.result, result, call.digits, call.rules)
        if not comparison.fields or (recording.result is None and result is None):
            raise ParityError(f"nothing was compared: {call.reference} and the port return nothing")
        source = f"{'recorded' if self.mode == 'replay' else 'live'}, {recording.versions}"
        return Checked(
            comparison,
            source,
            None if comparison.holds else _failure(call, comparison, recording, source),
        )

    def _replay(self, call: Call, question: Question, path: Path) -> Recording:
        recording = recordings.load(path, question, self.fix)
        if call.arbiter and recording.arbiter is None:
            raise RecordingError(
                recordings.complaint(path, "is stale: it has no arbiter", self.fix)
            )
        return recording

    def _ask(self, call: Call, question: Question, path: Path) -> Recording:
        file, _, function = call.reference.rpartition(":")
        if not file or not function:
            raise ParityError(
                f"the reference must be 'file.jl:function', but it is {call.reference!r}"
            )
        ask = partial(self.julia.call, self.folder / file, function, *question.inputs.values())
        answer = ask()
        arbiter = _in_high_precision(ask) if call.arbiter else None
        if self.mode == "record":
            recordings.save(path, question, answer, arbiter)
        return Recording(answer.versions, question.inputs, answer.value, arbiter)


def _in_high_precision(ask: Callable[..., Answer]) -> Record:
    """Integer arrays are data to most functions, but indices to some: try them as both."""
    attempts: tuple[Widen, ...] = ("numbers", "floats")
    for widen in attempts:
        try:
            return Record(result=ask(widen=widen).value)
        except JuliaError as error:
            # Only the kind of error: its text would store this machine's paths.
            kind = re.search(r"\b\w+(?:Error|Exception)\b", str(error))
    return Record(unavailable=f"it fails on BigFloat inputs ({kind[0] if kind else 'an error'})")


def _failure(call: Call, comparison: Comparison, recording: Recording, source: str) -> str:
    arbiter = recording.arbiter if call.arbiter else {}
    lines = [f"the port differs from {call.reference} at {call.digits:g} digits ({source})"]
    lines += explain(comparison, sample_sizes(recording.inputs), arbiter.get("result"))
    if call.arbiter and arbiter.get("result") is None:
        lines.append(f"no arbiter: {arbiter.get('unavailable', 'it returns no BigFloat')}")
    return "\n".join(lines)
