"""Run a check or a hunt, from its recording or with live Julia, as the mode asks.

| Mode   | Answers come from                                  | Writes the recording |
|--------|----------------------------------------------------|----------------------|
| replay | the recording                                      | never                |
| update | the recording, or Julia if that is not good enough | if it asked Julia    |
| record | Julia                                              | always               |
| live   | Julia                                              | never                |
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from parity.engine.examples import Examples
from parity.engine.references import LiveReference
from parity.engine.rows import row_of
from parity.errors import RecordingError
from parity.julia.lines import LinesRun
from parity.julia.session import Julia
from parity.recordings import store
from parity.recordings.store import Question, Recording
from parity.recordings.updates import News
from parity.report.results import Row


@dataclass(frozen=True)
class Checker:
    """Runs checks and hunts in one mode, for the code of one folder."""

    mode: str  # replay, update, record or live
    julia: Julia
    folder: Path  # paths are relative to it
    project: Path | None
    fix: str  # the command that updates the recording
    on_recorded: Callable[[News], object]  # is told what moved
    lists_fields: bool  # in each row; that takes time, and only a written report shows it
    # Is told of the Julia lines that each compared call ran. It needs the mode "live".
    on_lines: Callable[[list[LinesRun]], object] | None = None

    def judge(self, examples: Examples) -> Row:
        """Try the port on the examples, and return a report's row, which says if it fails.

        Raise ParityError if no verdict is possible, as on a stale recording.
        """
        __tracebackhide__ = True
        question = examples.call.question(examples.stored_inputs, self.folder, self.project)
        is_live = not self._is_settled_by_replay(examples, question)
        asked: list[bytes] = []
        if is_live:
            examples.reset()
            asked = self._run_live(examples, question)
        source = "live" if is_live else "recorded"
        trial, failure = examples.conclude(source)
        if self.on_lines:
            answers = [
                examples.trials[key].recording for key in asked if examples.was_compared(key)
            ]
            self.on_lines([answer.lines for answer in answers if answer.lines])
        row = row_of(trial, source, failure, lists_fields=self.lists_fields)
        examples.finish_row(row)
        row.is_live = is_live
        return row

    def _is_settled_by_replay(self, examples: Examples, question: Question) -> bool:
        """Replay the recording if the mode allows, and return whether Julia can be left alone."""
        __tracebackhide__ = True
        if self.mode == "replay":
            self._replay(examples, question)
            return True
        if self.mode != "update":
            return False
        try:
            self._replay(examples, question)
        except RecordingError:
            return False
        return not examples.needs_julia()

    def _replay(self, examples: Examples, question: Question) -> None:
        """Run a trial on each recorded example, or raise RecordingError with the fix."""
        __tracebackhide__ = True
        is_update = self.mode == "update"
        recording = store.load(examples.path, question, self.fix)
        examples.left_out += store.left_unchecked(recording, self.folder)
        first_caveats: list[str] = []  # those of one example stand for all
        try:
            if is_update and recording.format < store.FORMAT:
                raise RecordingError("is stale: its format doesn't watch all that Julia reads")
            for key, given, answer in examples.unpack(recording, is_update=is_update):
                examples.trials[key], caveats = examples.replay(given, answer)
                first_caveats = first_caveats or caveats
        except RecordingError as error:
            raise RecordingError(store.complaint(examples.path, str(error), self.fix)) from None
        examples.left_out += first_caveats

    def _run_live(self, examples: Examples, question: Question) -> list[bytes]:
        """Ask Julia, run the trials, look into the worst failure, and record the answers.

        Return the keys of the examples themselves, with none that shrinking has made.
        """
        __tracebackhide__ = True
        call, trials = examples.call, examples.trials
        reference = LiveReference(self.julia, call, question, is_covered=bool(self.on_lines))
        needs_old = call.is_hunt or self.mode != "live"  # for its finds, or to say what is new
        answered = examples.ask(
            reference, store.read_if_possible(examples.path) if needs_old else None
        )
        try:
            for key, given, answer in answered:
                trials[key] = examples.run_trial(given, answer)
            asked = list(trials)
            worst = examples.worst()
            if worst is not None:
                if worst not in examples.finds:
                    worst = examples.shrink(reference, worst)
                trials[worst] = examples.add_evidence(reference, trials[worst])
        except BaseException:
            # Julia's answer stands whatever the port does, but a hunt's would lack its find.
            if not call.is_hunt:
                self._save(examples, {key: answer for key, _, answer in answered})
            raise
        self._save(examples, {key: trial.recording for key, trial in trials.items()})
        return asked

    def _save(self, examples: Examples, answers: Mapping[bytes, Recording]) -> None:
        """Write the recording, if the mode allows."""
        if self.mode != "live":
            recording, news = examples.pack(answers)
            store.save(examples.path, recording)
            self.on_recorded(news)
