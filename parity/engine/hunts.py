"""Hunt for inputs on which a port differs from its reference, live or from one recording."""

import base64
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import hypothesis
import numpy as np

from parity.compare.elements import DEFAULT_DIGITS
from parity.engine import arguments
from parity.engine.calls import Call, Checked
from parity.engine.checks import Checker, tried
from parity.engine.search import examples
from parity.engine.search.examples import Example, Strategies, function_source
from parity.engine.search.finds import Recovered, is_rebuilt, recover, set_aside_lines
from parity.engine.trials import Trial
from parity.errors import JuliaCodeError, JuliaError, ParityError, RecordingError
from parity.paths import relative
from parity.recordings import store
from parity.recordings.store import Question, Recording
from parity.values.kinds import Record
from parity.values.source import as_source, brief

MOST_EXAMPLES = 100_000
_SHRINKING_SECONDS = 20.0


@dataclass(frozen=True)
class Hunt:
    checker: Checker
    call: Call  # with no args
    strategies: Strategies
    count: int
    scope: Mapping[str, Any]  # the test file's globals
    path: Path

    def run(self) -> Checked:
        __tracebackhide__ = True
        if not (isinstance(self.count, int) and 1 <= self.count <= MOST_EXAMPLES):
            raise ParityError(f"examples must be from 1 to {MOST_EXAMPLES:,}, not {self.count!r}")
        checker = self.checker
        shared = arguments.plain_inputs({"kwargs": self.call.given["kwargs"]})
        asked = Record(examples=self.count, **(shared if self.call.kwargs else {}))
        question = self.call.question(asked, checker.folder, checker.project)
        if checker.mode in ("replay", "update"):
            try:
                trials, finds, left_out = self._replay(question)
                worst = _worst(trials, finds)
                # A new fault is worth shrinking, and that takes Julia.
                is_settled = worst is None or (worst in finds and not trials[worst].lacks_evidence)
                if checker.mode == "replay" or is_settled:
                    return self._checked(trials, worst, "recorded", left_out)
            except RecordingError:
                if checker.mode == "replay":
                    raise
        return self._live(question)

    def _given(self, example: Example) -> Record:
        return replace(self.call, args=example.args).given

    def _live(self, question: Question) -> Checked:
        __tracebackhide__ = True
        old = store.read_if_possible(self.path)
        recovered = self._finds_in(old)
        earlier = {example.choices: example for example in recovered.examples.values()}
        fresh = examples.generated(self.strategies, self.count)
        drawn = earlier | {example.choices: example for example in fresh}
        trials = dict(zip(drawn, self._ask(question, list(drawn.values())), strict=True))
        finds, worst = list(earlier), _worst(trials, list(earlier))
        if worst is not None:
            if worst not in finds:
                smallest = self._shrunk(question, drawn[worst], trials)
                drawn[smallest.choices] = smallest
                finds.append(worst := smallest.choices)
            trials[worst] = self.checker.with_evidence(trials[worst], question)
        recording = self._as_one(question, trials, finds, drawn, recovered.set_aside)
        moved = f"{len(trials)} examples, {len(finds)} of them finds"
        if old is None and self.path.exists():
            moved += "; the old recording could not be read, so any finds in it are lost"
        self.checker.save(self.path, recording, moved)
        return self._checked(trials, worst, "live", set_aside_lines(recovered.set_aside))

    def _finds_in(self, recording: Recording | None) -> Recovered:
        """Return the recording's finds as examples. One of a check, or none, has no finds."""
        search = recording.result if recording else None
        if not (isinstance(search, dict) and "hypothesis" in search):
            return Recovered({}, [])
        return recover(search, self.strategies, relative(self.path, Path.cwd()))

    def _ask(self, question: Question, drawn: list[Example]) -> list[Trial]:
        __tracebackhide__ = True
        given = list(map(self._given, drawn))
        inputs = list(map(arguments.plain_inputs, given))
        try:
            answers = self.checker.ask(self.call, question, inputs)
        except JuliaError as error:
            if len(drawn) == 1:
                raise JuliaError(f"{error}\ninputs: {brief(inputs[0]['args'])}") from None
            if not isinstance(error, JuliaCodeError):  # a crash or a time-out is too slow to repeat
                raise
            return [trial for example in drawn for trial in self._ask(question, [example])]
        return [tried(self.call, *pair) for pair in zip(given, answers, strict=True)]

    def _shrunk(self, question: Question, start: Example, trials: dict[bytes, Trial]) -> Example:
        """It must stay about as bad, or it would end at the edge of the tolerance."""
        deadline, badness = time.monotonic() + _SHRINKING_SECONDS, _badness(trials[start.choices])
        seen = dict(trials)

        def fails(example: Example) -> bool:
            if example.choices not in seen:
                if time.monotonic() > deadline:
                    return False
                try:
                    (seen[example.choices],) = self._ask(question, [example])
                except JuliaError:
                    return False
            kind, digits = _badness(trial := seen[example.choices])
            return trial.differs and kind == badness[0] and digits <= badness[1] + 1

        smallest = examples.shrunk(self.strategies, start, fails)
        trials[smallest.choices] = seen[smallest.choices]
        return smallest

    def _as_one(
        self,
        question: Question,
        trials: dict[bytes, Trial],
        finds: list[bytes],
        drawn: dict[bytes, Example],
        set_aside: list[Record],
    ) -> Recording:
        stored = [
            Record(
                choices=base64.b64encode(choices).decode(),
                # The question has the kwargs.
                inputs=Record(args=store.portable(trial.recording.inputs["args"], self.path)),
                **{
                    part: value
                    for part in store.ANSWER_PARTS
                    if (value := getattr(trial.recording, part)) is not None
                    and (part == "result" or value)
                },
                **({"is_find": True} if choices in finds else {}),
            )
            for choices, trial in trials.items()
        ]
        search = Record(
            strategies=examples.fingerprint(self.strategies, self.scope, drawn.values()),
            hypothesis=hypothesis.__version__,
            trials=stored,
        )
        if set_aside:
            search["set_aside"] = set_aside
        first = next(iter(trials.values())).recording
        return replace(
            first, inputs=question.inputs, result=search, effects={}, arbiter=None, probes=None
        )

    def _replay(self, question: Question) -> tuple[dict[bytes, Trial], list[bytes], list[str]]:
        __tracebackhide__ = True
        checker = self.checker
        whole = checker.load(self.path, question)
        left_out = store.left_unchecked(whole, checker.folder)
        stored = {base64.b64decode(entry["choices"]): entry for entry in whole.result["trials"]}
        drawable = [choices for choices in stored if not is_rebuilt(choices)]
        drawn, trials = examples.redrawn(self.strategies, drawable), {}
        if whole.result["strategies"] != examples.fingerprint(
            self.strategies, self.scope, drawn.values()
        ):
            if whole.result["hypothesis"] == hypothesis.__version__ or checker.mode == "update":
                raise checker.stale(self.path, "the strategies have changed")
            left_out.append(
                "edits to the strategies, which this version of Hypothesis prints another way"
            )
        drawn |= self._finds_in(whole).examples
        versions = _other_hypothesis(whole)
        for choices, entry in stored.items():
            if choices not in drawn:
                reason = f"the strategies no longer make its examples{versions}"
                raise checker.stale(self.path, reason)
            given = self._given(drawn[choices])
            parts: dict[str, Any] = {part: entry.get(part) for part in store.ANSWER_PARTS} | {
                "effects": entry.get("effects", {}),
                "inputs": Record(entry["inputs"], kwargs=whole.inputs.get("kwargs", Record())),
            }
            recording = replace(whole, **parts)
            try:
                drift = store.drift_of(recording, arguments.plain_inputs(given), self.path)
            except RecordingError as error:
                raise RecordingError(
                    store.complaint(self.path, f"{error}{versions}", checker.fix)
                ) from None
            trials[choices], notes = checker.replayed(
                self.call, given, replace(recording, drift=drift), self.path
            )
            left_out = left_out or notes[:1]
        finds = [choices for choices, entry in stored.items() if entry.get("is_find")]
        return trials, finds, left_out + set_aside_lines(whole.result.get("set_aside", []))

    def _checked(
        self, trials: dict[bytes, Trial], worst: bytes | None, source: str, left_out: list[str]
    ) -> Checked:
        if worst is not None:
            checked, failing = (
                trials[worst].checked(source, left_out),
                sum(trial.differs for trial in trials.values()),
            )
            lines = [
                str(checked.failure),
                f"{failing} of {len(trials)} examples fail. To keep this one as a test:",
                self._as_check(trials[worst]),
            ]
            if is_rebuilt(worst):
                lines.append(
                    "Another version of Hypothesis found it. If the strategies now rule it out, "
                    f"delete {relative(self.path, Path.cwd())} and record the hunt again."
                )
            return checked._replace(failure="\n".join(lines))
        telling = [trial for trial in trials.values() if _is_telling(trial)]
        if not telling:
            raise ParityError(
                f"nothing was compared: on all {len(trials)} examples, both sides throw or give "
                "no number to compare"
            )
        self._require_rules_apply(telling)
        if idle := len(trials) - len(telling):
            left_out = [
                *left_out,
                f"{idle} of {len(trials)} examples, on which both throw or give nothing",
            ]
        unjudged = sum(not trial.by_oracle.judged_fields for trial in telling)
        if self.call.oracle and unjudged:
            left_out = [
                *left_out,
                f"the oracle, on {unjudged} examples where it raised, gave NaN or lacks the digits",
            ]
        return min(telling, key=_badness).checked(source, left_out)._replace(failure=None)

    def _require_rules_apply(self, trials: list[Trial]) -> None:
        """One example need not show a rule's field or its difference, but some must."""
        if self.call.oracle and not any(trial.by_oracle.judged_fields for trial in trials):
            replace(trials[0], call=replace(self.call, is_hunt=False)).by_oracle  # noqa: B018 - raises its error
        for name in self.call.rules:
            if all(name in trial.comparison.unused for trial in trials):
                raise ParityError(f"fields names {name!r}, which no example's result has")
            if all(name in (*trial.comparison.gone, *trial.comparison.unused) for trial in trials):
                raise ParityError(
                    f"{name} is declared to differ, but always agrees; remove the declaration"
                )

    def _as_check(self, trial: Trial) -> str:
        call = self.call
        words = [
            repr(call.reference),
            function_source(call.port, self.scope) or "port",
            *map(as_source, trial.given["args"]),
        ]
        if call.kwargs:
            words.append(f"kwargs={as_source(dict(call.kwargs))}")
        if call.digits != DEFAULT_DIGITS:
            words.append(f"digits={call.digits}")
        if call.rules:
            words.append("fields=fields")
        if call.arbiter:
            words.append("arbiter=True")
        if call.depends:
            words.append(f"depends={list(map(str, call.depends))}")
        if call.oracle:
            words.append(f"oracle={function_source(call.oracle, self.scope) or 'oracle'}")
        return f"    julia_parity.check({', '.join(words)})"


def _other_hypothesis(recording: Recording) -> str:
    """Return a remark that names both versions, if another Hypothesis drew the examples."""
    then, now = recording.result["hypothesis"], hypothesis.__version__
    return "" if then == now else f" (Hypothesis {then} drew them, and this is {now})"


def _badness(trial: Trial) -> tuple[bool, float]:
    """Lowest for the worst. A wrong number comes before an exception, which is often meant."""
    comparison = trial.comparison
    failing = [field.digits for field in comparison.failures or comparison.fields]
    return trial.is_refusal, 0.0 if trial.refereed and not comparison.failures else min(
        failing, default=0.0
    )


def _worst(trials: dict[bytes, Trial], finds: list[bytes]) -> bytes | None:
    """A known find comes first."""
    failing = [choices for choices, trial in trials.items() if trial.differs]
    return min(
        failing,
        key=lambda choices: (
            choices not in finds,
            trials[choices].is_refusal,
            int(_badness(trials[choices])[1]),
            len(choices),
        ),
        default=None,
    )


def _is_telling(trial: Trial) -> bool:
    if trial.is_refusal or trial.compares_nothing():
        return False
    arrays = (field.pair.left for field in trial.comparison.fields if not field.pair.mismatch)
    return any(np.ma.filled(cells == cells, False).any() for cells in arrays)
