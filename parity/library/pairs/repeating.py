"""Under random="distribution", all the steps of a pair are the function of one check."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from parity.engine.calls import Call
from parity.engine.examples import AnsweredExample, GivenExample
from parity.engine.references import LiveReference
from parity.engine.trials import Trial, run_trial
from parity.julia.answers import Answer
from parity.library.pairs.playing import Player, Step, StepOutcome, as_function_of
from parity.library.pairs.recording import Recorder
from parity.library.pairs.sequences import library_of, not_taken
from parity.library.pairs.states import Alignment
from parity.library.pairs.views import Side, Viewer, julias_outcome
from parity.recordings.store import Recording
from parity.report.results import Row
from parity.values.kinds import Record, Thrown

_UNSEEN = "arguments that a step changes, and objects' fields before the last step"


class RepeatedSteps(GivenExample):
    """The steps that a test took. A run gives each step's result, and each object at the end."""

    def __init__(self, call: Call, path: Path, recorder: Recorder) -> None:
        recorder.plain_steps()  # it names the step that can't go to Julia
        self._recorder, self._taken, self._player = recorder, recorder.taken, recorder.player
        super().__init__(replace(call, args=(recorder.steps(),)), path)

    def ask(self, reference: LiveReference, old: Recording | None) -> list[AnsweredExample]:
        """Return Julia's runs, with the names and the fields of the test's own run in Python."""
        alignment = Alignment(self._player.states, self.call.rename)
        pythons = _outputs_of([taken.outcome for taken in self._taken])
        names: dict[str, str] = {}

        def read(answer: Answer) -> Answer:
            if isinstance(answer.value, Thrown):
                return answer
            runs = []
            for steps, _ in answer.value:
                julias = list(self._outcomes_of(steps))
                names.update(names or self._shared_outputs(julias, alignment))
                outputs, shown = _outputs_of(julias), Record()
                for key, name in names.items():
                    shown[name], _ = alignment.line_up(outputs.get(key), pythons[key], name)
                runs.append((shown, ()))
            return replace(answer, value=runs)

        question = replace(reference.question, read=read)
        ((key, given, answer),) = super().ask(replace(reference, question=question), old)
        draws = Record(answer.draws, names=names, left_out=(*alignment.lines(), _UNSEEN))
        return [AnsweredExample(key, given, replace(answer, draws=draws))]

    def run_trial(self, given: Record, answer: Recording) -> Trial:
        """Take the steps many times in Python, and compare the runs with Julia's."""
        __tracebackhide__ = True
        self.left_out += answer.draws["left_out"]
        port = as_function_of(self._player.library, self._run_python, answer)
        step = f"in many runs up to step {len(self._taken)}"
        call = replace(self.call, reference=library_of(self.call), port=port, rename={}, step=step)
        return run_trial(call, given, answer)

    def replay(self, given: Record, answer: Recording) -> tuple[Trial, list[str]]:
        """Return the trial as if it were live, since last bits move no distribution."""
        return self.run_trial(given, answer), []

    def finish_row(self, row: Row) -> None:
        """Have the row name the library in place of the inputs."""
        super().finish_row(row)
        row.about = f"{library_of(self.call)}, up to step {len(self._taken)}"

    def _outcomes_of(self, steps: Any) -> Iterator[StepOutcome]:
        for number, answer in enumerate(steps, 1):
            if "broken" in answer:
                raise not_taken(self.call, self._recorder.place_of(number), answer)
            yield julias_outcome(answer)

    def _shared_outputs(self, julias: list[StepOutcome], alignment: Alignment) -> dict[str, str]:
        """Return the name of each output that both sides have, by its key in `_outputs_of`."""
        viewer, names = Viewer(), {}
        for number, (taken, outcome) in enumerate(zip(self._taken, julias, strict=True), 1):
            view = viewer.advance(taken.step, outcome, taken.outcome)
            name = viewer.name_of(taken.step)
            if not outcome.has_result:
                alignment.left_out.append((name, "only Python has them"))
            else:  # with no result to compare, it still counts whether the step is refused
                is_void = not (view.result or viewer.julia.has_thrown or viewer.python.has_thrown)
                names[f"refusal {number}" if is_void else str(number)] = f"{name}(step {number})"
        objects = viewer.paired_objects()
        return names | {handle: f"{name} at the end" for name, handle in objects.items()}

    def _run_python(self, answer: Recording, steps: Mapping[int, Step]) -> Record:
        """Return one run's outputs, with the names and the fields of Julia's."""
        outputs = _outputs_of(Player(self._player.library, self.call.rename).replay(steps))
        alignment = Alignment(self._player.states, {})
        return Record(
            (name, alignment.line_up(answer.result[name], outputs.get(key), name)[1])
            for key, name in answer.draws["names"].items()
        )


def _outputs_of(outcomes: list[StepOutcome]) -> dict[str, Any]:
    """Return each step's result by its number, and each object's last state by its handles."""
    side, outputs = Side(), {}
    for number, outcome in enumerate(outcomes, 1):
        side.advance(outcome)
        outputs[str(number)] = "refused" if side.has_thrown else outcome.result
        outputs[f"refusal {number}"] = side.has_thrown
    return outputs | {handle: side.state_of(handle) for handle in side.firsts}
