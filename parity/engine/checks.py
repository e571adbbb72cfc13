"""Check one call of a port against its Julia function, live or recorded."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from parity.compare.fields import compare
from parity.engine import arguments
from parity.engine.calls import Call, Checked
from parity.engine.evidence import MOST_PROBED_FIELDS, Inquiry
from parity.engine.trials import Trial
from parity.errors import JuliaCodeError, RecordingError
from parity.explain.failures import describe
from parity.julia.session import Julia
from parity.recordings import store, updates
from parity.recordings.store import Question, Recording
from parity.rules import Tolerance
from parity.values.kinds import Record, Thrown
from parity.values.replace import with_numbers

# If last bits of the inputs move the port's result further than this, they may move Julia's too.
_STEADY_DIGITS = 6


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
        question = call.question(arguments.plain_inputs(call.given), self.folder, self.project)
        if self.mode in ("replay", "update"):
            try:
                trial, left_out = self._replay(call, question, path)
                if self.mode == "replay" or not trial.lacks_evidence:
                    return trial.checked("recorded", left_out)
            except RecordingError:
                if self.mode == "replay":
                    raise
        (recording,) = self.ask(call, question, [question.inputs])
        old = store.read_if_possible(path)
        try:
            trial = self.with_evidence(tried(call, call.given, recording), question)
            recording = trial.recording
        finally:  # Julia's answer stands, whatever the port does
            self.save(path, recording, updates.since(old, recording))
        return trial.checked("live", [])

    def ask(self, call: Call, question: Question, inputs: list[Record]) -> list[Recording]:
        calls = [(each["args"], each["kwargs"]) for each in inputs]
        function = str(question.function)
        answers = self.julia.call_each(question.source, function, calls, depends=question.depends)
        first, asked = store.of_answer(question, answers[0]), []
        for each, answer in zip(inputs, answers, strict=True):
            is_thrown = isinstance(answer.value, Thrown)
            if is_thrown and not (answer.value.is_refusal and (call.raises or call.is_hunt)):
                message = answer.value.message
                if answer.value.is_refusal:
                    message += "\nIf both sides should refuse this input, pass raises="
                raise JuliaCodeError(message)
            is_wide = call.arbiter and not is_thrown
            arbiter = (
                Inquiry(self.julia, question).in_bigfloat(each, is_asked_for=True)
                if is_wide
                else None
            )
            asked.append(
                replace(
                    first,
                    inputs=each,
                    result=answer.value,
                    effects=answer.effects,
                    arbiter=arbiter,
                    is_nothing_an_answer=answer.is_nothing_an_answer,
                )
            )
        return asked

    def with_evidence(self, trial: Trial, question: Question) -> Trial:
        __tracebackhide__ = True
        if not (fields := trial.unexplained[:MOST_PROBED_FIELDS]):
            return trial
        inquiry, recording = Inquiry(self.julia, question), trial.recording
        probes = inquiry.probed(trial.call, recording, fields)
        arbiter = recording.arbiter or inquiry.in_bigfloat(recording.inputs, is_asked_for=False)
        return replace(trial, recording=replace(recording, probes=probes, arbiter=arbiter))

    def save(self, path: Path, recording: Recording, moved: str | None) -> None:
        if self.mode != "live":
            store.save(path, recording)
            self.on_recorded(moved or "the same values")

    def load(self, path: Path, question: Question) -> Recording:
        """Return the recorded answer. An update takes none from an earlier format."""
        recording = store.load(path, question, self.fix)
        if self.mode == "update" and recording.format < store.FORMAT:
            raise self.stale(path, "its format doesn't watch all that Julia reads")
        return recording

    def stale(self, path: Path, reason: str) -> RecordingError:
        return RecordingError(store.complaint(path, f"is stale: {reason}", self.fix))

    def _replay(self, call: Call, question: Question, path: Path) -> tuple[Trial, list[str]]:
        __tracebackhide__ = True
        recording = self.load(path, question)
        trial, left_out = self.replayed(call, call.given, recording, path)
        if recording.effects is None:
            says_so, run = call.reference.endswith("!"), trial.run
            if says_so != bool(run.changed) or (says_so and run.result is None):
                raise self.stale(
                    path, "it has format 1, which doesn't show what Julia does to its arguments"
                )
            left_out += [f"{name}: changed, but format 1 lacks Julia's" for name in run.changed]
            trial = replace(trial, run=run._replace(after=run.before))
            if call.arbiter and trial.refereed:
                raise self.stale(
                    path, "it has format 1, whose one BigFloat run differs from both sides"
                )
        return trial, [*store.left_unchecked(recording, self.folder), *left_out]

    def replayed(
        self, call: Call, given: Record, recording: Recording, path: Path
    ) -> tuple[Trial, list[str]]:
        """And what that leaves out."""
        __tracebackhide__ = True
        is_thrown = isinstance(recording.result, Thrown)
        if call.arbiter and recording.arbiter is None and not is_thrown:
            raise self.stale(path, "it has no arbiter")
        today = tried(call, given, replace(recording, inputs=arguments.plain_inputs(given)))
        if not recording.drift:
            return today, []
        given = with_numbers(given, recording.inputs)
        trial = tried(call, given, replace(recording, inputs=arguments.plain_inputs(given)))
        if not _is_steady(call, trial.run, today.run):
            raise self.stale(path, f"{recording.drift}, and that moves the port's result")
        if not recording.drift.is_stored and trial.differs:
            how = "".join(f": {describe(each)}" for each in trial.comparison.failures[:1])
            raise self.stale(
                path, f"{recording.drift} in its last bits, so no verdict on a port that fails{how}"
            )
        return trial, [f"last bits, as on another processor: {recording.drift}"]


def tried(call: Call, given: Record, recording: Recording) -> Trial:
    __tracebackhide__ = True
    may_throw = call.raises or call.is_hunt or isinstance(recording.result, Thrown)
    return Trial(
        call, given, recording, arguments.run(call.port, given, (Exception,) * bool(may_throw))
    )


def _is_steady(call: Call, run: arguments.Run, today: arguments.Run) -> bool:
    if isinstance(run.result, Exception) or isinstance(today.result, Exception):
        return type(run.result) is type(today.result)
    rules = {
        name: replace(rule, digits=min(rule.digits, _STEADY_DIGITS))
        if isinstance(rule, Tolerance) and rule.digits
        else rule
        for name, rule in call.rules.items()
    }
    changed = arguments.changed_by_either(run.changed, today)
    digits = min(call.digits, _STEADY_DIGITS)
    return not compare(
        run.result, today.result, digits, rules, arguments=changed, needs_every_rule=False
    ).failures
