"""Have the engine judge the steps of a pair. All of them are one call of Julia, and one recording.

The `result` of that recording holds each step with Julia's answer. To look into a failing step, the
engine runs both sides again from the first step, as if that were the function of a check.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from parity.compare.walking import floats_in, revise_first_run
from parity.engine.calls import Call
from parity.engine.examples import AnsweredExample, Badness, Examples
from parity.engine.messages import failure_message
from parity.engine.port_runs import PortRun
from parity.engine.references import LiveReference
from parity.engine.rows import left_out_of_draws, tolerances_of
from parity.engine.trials import Trial
from parity.errors import JuliaCodeError, ParityError, RecordingError
from parity.explain import uncompared
from parity.julia.answers import Answer
from parity.julia.session import error_message
from parity.library.pairs.playing import Player, Step, as_function_of
from parity.library.pairs.recording import Recorder
from parity.library.pairs.states import Alignment
from parity.library.pairs.views import Side, View, Viewer, julias_outcome, rules_for
from parity.recordings import input_changes, store
from parity.recordings.store import Recording
from parity.recordings.updates import News
from parity.report.results import Row
from parity.values.kinds import Floats, Record, Thrown

STEPS = "<steps>"  # the function that the bridge runs them with
_EVIDENCE = ("arbiter", "probes", "clues")
_NO_INPUTS = Record(args=(), kwargs=Record())
# How far a result that the test passes on may move: beside itself, and beside its largest cell.
_DRIFT, _NOISE = 1e-10, 1e-14


class TakenSteps(Examples):
    """The steps that a test took. They are tried in order, up to the first that fails."""

    def __init__(self, call: Call, path: Path, recorder: Recorder, *, is_cut_short: bool) -> None:
        """Take the recorder's steps. If the test stopped early, the recording may have more."""
        self._library, self._is_cut_short = library_of(call), is_cut_short
        self._recorder, self._player = recorder, recorder.player
        self._plain = recorder.plain_steps()
        super().__init__(replace(call, is_hunt=True), path)

    def reset(self) -> None:
        """Forget all trials, and go back to the first step."""
        super().reset()
        self._viewer = Viewer()
        self._answers: list[Any] = []  # Julia's, to all the steps
        self._failing_view: View | None = None  # None too if only one side throws in it
        self._has_refusal = False  # both sides refused a step, which is something to compare
        self._dropped = self._alignment()  # gathers all that was not compared
        self._has_drifted = False
        self._applied: dict[str, bool] = {}  # for each rule that was met, whether it was needed

    @property
    def stored_inputs(self) -> Record:
        """Nothing, since each step is stored beside its answer."""
        return Record()

    def unpack(self, recording: Recording, *, is_update: bool) -> Iterator[AnsweredExample]:
        """Yield the steps while they agree, and raise RecordingError at one that is not recorded.

        A failure comes first, because a wrong result may be why the later steps are others.
        """
        entries, results = recording.result, set[complex]()
        for number, plain in enumerate(self._plain, 1):
            place = self._recorder.place_of(number)
            if number > len(entries) or "answer" not in entries[number - 1]:
                raise RecordingError(f"is stale: it ends before {place}")
            entry = entries[number - 1]
            # An edit to the library may move what the test passes on, even on the same processor.
            steadied = _with_recorded_results(plain, entry["step"], results)
            recorded = replace(recording, inputs=entry["step"])
            try:
                drift = store.drift_of(recorded, steadied, self.path)
            except RecordingError as error:
                raise RecordingError(f"{error}, in {place}") from None
            drift = drift or next(input_changes.changes(steadied, plain), None)
            outcome = self._recorder.taken[number - 1].outcome
            results.update(floats_in((outcome.result, outcome.arguments)))
            evidence = {part: entry.get(part) for part in _EVIDENCE}
            answer = replace(recording, result=entry["answer"], drift=drift, **evidence)
            yield AnsweredExample(_key(number), Record(number=number), answer)
            if self.finds:
                return
        if len(entries) > len(self._plain) and not self._is_cut_short:
            counts = f"{len(entries)} steps, and the test takes {len(self._plain)}"
            raise RecordingError(f"is stale: it has {counts}")

    def ask(self, reference: LiveReference, old: Recording | None) -> Iterator[AnsweredExample]:
        """Yield the steps while they agree, and raise if Julia can't take one."""
        __tracebackhide__ = True
        (whole,) = reference.ask([_inputs(self._plain)])
        self._answers = list(whole.result)
        for number, answer in enumerate(whole.result, 1):
            if "broken" in answer:
                raise not_taken(self.call, self._describe(number), answer)
            own = replace(whole, result=answer, lines=whole.lines and whole.lines.of_step(number))
            yield AnsweredExample(_key(number), Record(number=number), own)
            if self.finds:
                return

    def replay(self, given: Record, answer: Recording) -> tuple[Trial, list[str]]:
        """Return a recorded step's trial, and a line if Python had other last bits than Julia."""
        trial = self.run_trial(given, answer)
        self._has_drifted |= answer.drift is not None
        if trial.differs and self._has_drifted:
            raise RecordingError("is stale: last bits of the inputs have moved, and a step fails")
        caveat = f"last bits, in {self._recorder.place_of(given['number'])}: {answer.drift}"
        return trial, [caveat] if answer.drift else []

    def run_trial(self, given: Record, answer: Recording) -> Trial:
        """Set what Python did in the next step beside Julia's answer."""
        number, viewer = given["number"], self._viewer
        step, outcome, _ = self._recorder.taken[number - 1]
        view = viewer.advance(step, julias_outcome(answer.result), outcome)
        call = replace(self.call, reference=self._library, rename={}, rules={})
        answer = replace(answer, inputs=_NO_INPUTS, result=viewer.julia.last.result, effects={})
        run = PortRun(outcome.result, {}, {}, self._recorder.generators.draws)
        trial = Trial(call, _NO_INPUTS, answer, run)
        if not viewer.julia.last.has_result:
            self._dropped.left_out.append((viewer.name_of(step), "only Python has them"))
        is_one_sided = viewer.julia.last.has_result and trial.refusal_problem
        if not is_one_sided:
            trial = self._trial_of_values(trial, view, step)
        if not trial.differs:
            return trial
        self.finds.append(_key(number))
        self._failing_view = None if is_one_sided else view
        port = as_function_of(self._player.library, self._python_again)
        call = replace(trial.call, port=port, step=self._describe(number))
        answer = replace(trial.recording, inputs=_inputs(self._plain[:number]))
        return Trial(call, call.given((self._recorder.steps(number),)), answer, trial.run)

    def was_compared(self, key: bytes) -> bool:
        """Return whether a step compared a value, or Julia refused it."""
        return super().was_compared(key) or "thrown" in self._answers[int.from_bytes(key) - 1]

    def add_evidence(self, reference: LiveReference, trial: Trial) -> Trial:
        """Return the failing trial with Julia's further runs of the steps up to it."""
        question = replace(reference.question, read=self._julia_again)
        return replace(reference, call=trial.call, question=question).add_evidence(trial)

    def pack(self, answers: Mapping[bytes, Recording]) -> tuple[Recording, News]:
        """Return a recording of every step, even those after a failure, and a count of them."""
        entries = [
            Record(step=input_changes.abridged(store.portable(step, self.path)))
            for step in self._plain
        ]
        for entry, answer in zip(entries, self._answers, strict=False):
            if "broken" not in answer:
                entry["answer"] = answer
        last = answers[max(answers)]
        found = {part: getattr(last, part) for part in _EVIDENCE}
        entries[len(answers) - 1] |= {part: value for part, value in found.items() if value}
        cleared: dict[str, Any] = dict.fromkeys(_EVIDENCE)
        whole = replace(last, inputs=self.stored_inputs, result=entries, **cleared)
        return whole, News(f"up to step {len(entries)}")

    def conclude(self, source: str) -> tuple[Trial, str | None]:
        """Return the failing step and its message, or else the step that came closest to that."""
        self.left_out += self._dropped.lines()
        if self.finds:
            trial = self.trials[self.finds[0]]
            return trial, failure_message(trial, source)
        telling = [trial for trial in self.trials.values() if not trial.compares_nothing]
        if not telling and not self._has_refusal:
            reasons = "; ".join(self.left_out) or "every value is declared to differ"
            raise ParityError(f"nothing was compared: {reasons}")
        if not self._is_cut_short:
            self._require_rules_apply()
        lines = {
            field: line
            for trial in self.trials.values()
            for line in uncompared.left_out(trial.comparison)
            if (field := re.split(r"[:[]", line)[0])
        }
        closest = min(telling or self.trials.values(), key=Badness.of)
        self.left_out += [*lines.values(), *left_out_of_draws(closest)]
        return closest, None

    def finish_row(self, row: Row) -> None:
        """Have the row speak of the whole sequence, and not only of the step that it shows."""
        row.about = f"{self._library}, up to step {len(self._plain)}"
        row.tolerances = tolerances_of(self.call)
        if not row.failure:
            row.left_out = list(self.left_out)

    def _trial_of_values(self, trial: Trial, view: View, step: Step) -> Trial:
        """Return the trial of a step in which neither side throws, or both refuse."""
        viewer, alignment = self._viewer, self._alignment()
        theirs, ours = view.lined_up(viewer.julia, viewer.python, alignment)
        self._dropped.left_out += alignment.left_out
        names = rules_for(self.call.rules, alignment.classes)
        call = replace(trial.call, rules={place: self.call.rules[names[place]] for place in names})
        answer = replace(trial.recording, result=theirs)
        trial = Trial(call, trial.given, answer, trial.run._replace(result=ours))
        for place in names.keys() - set(trial.comparison.unused):
            is_needed = place not in trial.comparison.gone
            self._applied[names[place]] = self._applied.get(names[place]) or is_needed
        self._has_refusal |= viewer.julia.has_thrown
        is_call = step["kind"] in ("function", "method", "operator")
        if is_call and not trial.comparison.fields and not viewer.julia.has_thrown:
            reason = "some calls give and change nothing that both sides have"
            self._dropped.left_out.append((viewer.name_of(step), reason))
        return trial

    def _python_again(self, steps: Mapping[int, Step]) -> Any:
        """Take the steps again in Python, and return the view of the last."""
        python = Side.after(Player(self._player.library, self.call.rename).replay(steps))
        view = self._failing_view
        if python.has_thrown and not (view and self._viewer.python.has_thrown):
            raise python.last.result
        if view is None:
            return python.last.result
        return view.lined_up(self._viewer.julia, python, self._alignment())[1]

    def _julia_again(self, answer: Answer) -> Answer:
        """Return Julia's answer to the steps up to the failing one, as the view of that step."""
        view = self._failing_view
        if isinstance(answer.value, Thrown):
            return answer
        julia = Side.after(map(julias_outcome, answer.value))
        is_refused_again = julia.has_thrown and self._viewer.julia.has_thrown
        if view is None or (julia.has_thrown and not is_refused_again):
            return replace(answer, value=julia.last.result, effects={})
        theirs, _ = view.lined_up(julia, self._viewer.python, self._alignment())
        return replace(answer, value=theirs, effects={})

    def _alignment(self) -> Alignment:
        return Alignment(self._player.states, self.call.rename)

    def _describe(self, number: int) -> str:
        step = self._recorder.taken[number - 1].step
        return f"{self._recorder.place_of(number)}: {self._viewer.describe(step)}"

    def _require_rules_apply(self) -> None:
        for name in self.call.rules:
            if name not in self._applied:
                fields = (
                    field for trial in self.trials.values() for field in trial.comparison.fields
                )
                names = ", ".join(dict.fromkeys(field.name for field in fields))
                raise ParityError(f"fields names {name!r}, but the steps have {names:.300}")
            if not self._applied[name]:
                raise ParityError(
                    f"{name} is declared to differ, but always agrees; remove the declaration"
                )


def library_of(call: Call) -> str:
    """Return the Julia file or package of a pair, as the test names it."""
    return call.reference.removesuffix(f":{STEPS}")


def not_taken(call: Call, step: str, answer: Mapping[str, Any]) -> JuliaCodeError:
    """Return the error for a step that Julia could not take."""
    return JuliaCodeError(f"{step}\n{error_message(library_of(call), answer['broken'])}")


def _key(number: int) -> bytes:
    return number.to_bytes(8)


def _inputs(steps: list[Record]) -> Record:
    """Return the arguments of the one call that takes these steps."""
    return Record(
        args=({number: dict(step) for number, step in enumerate(steps, 1)},), kwargs=Record()
    )


def _with_recorded_results(step: Record, recorded: Record, results: set[complex]) -> Record:
    """Return a step with the recorded bits of each of Python's `results` that has barely moved."""

    def restored(now: Floats, was: Floats) -> Floats:
        now, was = np.asarray(now), np.asarray(was, now.dtype)
        noise = _NOISE * np.abs(was[np.isfinite(was)]).max(initial=0)
        is_result = np.isin(now, list(results.intersection(floats_in(now))))
        return np.where(is_result & np.isclose(now, was, _DRIFT, noise), was, now)

    return Record(revise_first_run(restored, step, recorded))
