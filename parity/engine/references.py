"""Ask live Julia for the answers that a recording holds."""

from dataclasses import dataclass, replace

from parity.engine.calls import Call
from parity.engine.clues import gather_clues
from parity.engine.evidence import JuliaExperiments
from parity.engine.excerpts import ProbedCall
from parity.engine.randomness.asking import ask_julia, on_same_stream
from parity.engine.trials import Trial
from parity.errors import JuliaCodeError
from parity.julia.session import Julia
from parity.recordings import store
from parity.recordings.store import Question, Recording
from parity.values.kinds import Record, Thrown


@dataclass(frozen=True)
class LiveReference:
    """The Julia function of one check or hunt, ready to be called."""

    julia: Julia
    call: Call
    question: Question
    is_covered: bool = False  # then each answer has its lines; the experiments on it have none
    keeps_errors: bool = False  # then any exception is an answer, even one that shows broken code

    def ask(self, inputs: list[Record]) -> list[Recording]:
        """Return Julia's answer to each of the plain `inputs`, or raise if it wrongly throws."""
        options = {**self.question.options, "is_covered": self.is_covered}
        answers = ask_julia(self.julia, self.call, replace(self.question, options=options), inputs)
        first = store.of_answer(self.question, answers[0][0])  # all have the same sources
        recordings = []
        for example, (answer, draws) in zip(inputs, answers, strict=True):
            arbiter = beside = None
            experiments = JuliaExperiments(self.julia, on_same_stream(self.question, draws))
            if isinstance(answer.value, Thrown):
                self._require_allowed(answer.value)
            else:
                if self.call.arbiter:
                    arbiter = experiments.run_in_bigfloat(example, is_asked_for=True)
                if self.call.frees_rounding:
                    beside = experiments.run_for_leeway(example, answer)
            recording = replace(
                first,
                inputs=example,
                result=answer.value,
                effects=answer.effects,
                arbiter=arbiter,
                beside=beside,
                is_nothing_an_answer=answer.is_nothing_an_answer,
                draws=draws,
                lines=answer.lines,
                is_outward=answer.is_outward,
            )
            recordings.append(recording)
        return recordings

    def add_evidence(self, trial: Trial) -> Trial:
        """Return the trial with Julia's further runs on the failures that no referee explains."""
        __tracebackhide__ = True
        recording = trial.recording
        question = on_same_stream(self.question, recording.draws)
        if elements := trial.judgement.to_probe:
            experiments = JuliaExperiments(self.julia, question)
            recording = experiments.gather(self.call, ProbedCall(trial.given, recording, elements))
        if trial.can_be_diagnosed:  # last, since Julia must load the code again after a trace
            clues = gather_clues(self.julia, question, trial)
            recording = replace(recording, clues=clues.packed())
        return replace(trial, recording=recording)

    def _require_allowed(self, thrown: Thrown) -> None:
        """Raise Julia's exception, unless it is a refusal that the call allows."""
        if self.keeps_errors:
            return
        if not thrown.is_refusal:
            raise JuliaCodeError(thrown.message)
        if not self.call.may_refuse:
            advice = "If both sides should refuse this input, pass raises="
            raise JuliaCodeError(f"{thrown.message}\n{advice}")
