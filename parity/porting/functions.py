"""Check one call of a port against its Julia function, live or recorded."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from parity.compare import coverage
from parity.compare.explain import explain
from parity.compare.fields import Comparison, Rules, compare
from parity.compare.hints import sample_sizes
from parity.errors import JuliaError, ParityError, RecordingError
from parity.julia import movement, recordings
from parity.julia.answers import Answer
from parity.julia.recordings import Question, Recording
from parity.julia.session import Julia, Widen
from parity.porting import arguments
from parity.referee.rulings import Ruling
from parity.rules import Tolerance, require_digits
from parity.values import Record
from parity.values.replace import with_numbers

# If last bits of the inputs move the port's result further than this, they may move Julia's too.
_STEADY_DIGITS = 6


class Call(NamedTuple):
    reference: str
    port: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    digits: float
    rules: Rules
    arbiter: bool
    depends: Sequence[str | Path]

    @property
    def given(self) -> Record:
        return Record(args=self.args, kwargs=Record(self.kwargs))


class Checked(NamedTuple):
    comparison: Comparison
    source: str
    failure: str | None
    left_out: list[str]
    inputs: str = ""  # as a line of text
    rulings: Mapping[str, Ruling] = MappingProxyType({})  # by the name of a field that fails


@dataclass(frozen=True)
class Checker:
    mode: str  # replay, update, record or live
    julia: Julia
    folder: Path  # paths are relative to it
    project: Path | None
    fix: str  # the command that updates the recording
    on_recorded: Callable[[str], object]  # is told what moved

    def check(self, call: Call, path: Path) -> Checked:
        __tracebackhide__ = True
        question = self._question(call)
        if self.mode in ("replay", "update"):
            try:
                return self._replay(call, question, path)
            except RecordingError:
                if self.mode == "replay":
                    raise
        recording = self._ask(call, question)
        if self.mode != "live":
            moved = movement.since(recordings.read_if_possible(path), recording)
            recordings.save(path, recording)
            self.on_recorded(moved or "the same values")
        run = arguments.run(call.port, call.given, question.inputs)
        return _checked(call, recording, run, "live", [])

    def _question(self, call: Call) -> Question:
        require_digits(call.digits)
        if not callable(call.port):
            raise ParityError(
                f"the port must be a function, but it is a {type(call.port).__name__}"
            )
        file, _, function = call.reference.rpartition(":")
        if not file or not function:
            raise ParityError(
                f"the reference must be 'file.jl:function', but it is {call.reference!r}"
            )
        inputs, depends = (
            arguments.plain_inputs(call.given),
            [self.folder / each for each in call.depends],
        )
        return Question(self.folder, file, function, inputs, depends, self.project)

    def _ask(self, call: Call, question: Question) -> Recording:
        file, function = self.folder / question.file, str(question.function)
        ask = partial(
            self.julia.call, file, function, *question.inputs.values(), depends=question.depends
        )
        answer = ask()
        return recordings.of_answer(
            question, answer, _in_high_precision(ask) if call.arbiter else None
        )

    def _replay(self, call: Call, question: Question, path: Path) -> Checked:
        __tracebackhide__ = True

        def stale(reason: str) -> RecordingError:
            return RecordingError(recordings.complaint(path, f"is stale: {reason}", self.fix))

        recording = recordings.load(path, question, self.fix)
        if call.arbiter and recording.arbiter is None:
            raise stale("it has no arbiter")
        left_out = recordings.left_unchecked(recording, self.folder)
        inputs, run = question.inputs, arguments.run(call.port, call.given, question.inputs)
        if recording.drift:
            given = with_numbers(call.given, recording.inputs)
            inputs, today = arguments.plain_inputs(given), run
            run = arguments.run(call.port, given, inputs)
            if not _is_steady(call, inputs, run, today):
                raise stale(f"{recording.drift}, and that moves the port's result")
            left_out.append(f"last bits, as on another processor: {recording.drift}")
        if recording.effects is None:
            says_so = call.reference.endswith("!")
            if says_so != bool(run.changed) or (
                says_so and (self.mode == "update" or run.result is None)
            ):
                raise stale("it has format 1, which doesn't show what Julia does to its arguments")
            left_out += [f"{name}: changed, but format 1 lacks Julia's" for name in run.changed]
            run = run._replace(changed={})
        return _checked(call, replace(recording, inputs=inputs), run, "recorded", left_out)


def _is_steady(call: Call, inputs: Record, run: arguments.Run, today: arguments.Run) -> bool:
    rules = {
        name: replace(rule, digits=min(rule.digits, _STEADY_DIGITS))
        if isinstance(rule, Tolerance) and rule.digits
        else rule
        for name, rule in call.rules.items()
    }
    changed = arguments.changed_by_either(inputs, run.changed, today.changed)
    digits = min(call.digits, _STEADY_DIGITS)
    return not compare(
        run.result, today.result, digits, rules, arguments=changed, needs_every_rule=False
    ).failures


def _checked(
    call: Call, recording: Recording, run: arguments.Run, how: str, left_out: list[str]
) -> Checked:
    changed = arguments.changed_by_either(recording.inputs, recording.effects or {}, run.changed)
    comparison = compare(recording.result, run.result, call.digits, call.rules, arguments=changed)
    if recording.result is None and run.result is None and not changed:
        raise ParityError(
            f"nothing was compared: {call.reference} and the port return nothing and change nothing"
        )
    if comparison.holds and coverage.compares_nothing(comparison):
        why = "every value is declared to differ" if call.rules else "both results are empty"
        raise ParityError(f"nothing was compared: {why}")
    source = f"{how}, {recording.versions}"
    failure = None if comparison.holds else _failure(call, comparison, recording, source)
    return Checked(comparison, source, failure, [*coverage.left_out(comparison), *left_out])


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
    if comparison.python is None and recording.result is not None:
        lines.append("the port returns None")
    lines += explain(comparison, sample_sizes(recording.inputs), arbiter.get("result"))
    if call.arbiter and arbiter.get("result") is None:
        lines.append(f"no arbiter: {arbiter.get('unavailable', 'it returns no BigFloat')}")
    return "\n".join(lines)
