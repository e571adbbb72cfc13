"""Hunt for inputs on which a port differs from its reference, with Hypothesis's strategies.

The `result` of a hunt's recording holds all of its examples, each with Julia's answer. An example
that has failed is a find, and is tried in every later hunt.
"""

import base64
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import hypothesis
import numpy as np

from parity.engine.blame import assign_blame
from parity.engine.calls import Call
from parity.engine.examples import AnsweredExample, Badness, Examples
from parity.engine.messages import failure_message
from parity.engine.pasting import check_to_paste
from parity.engine.port_runs import plain_inputs
from parity.engine.references import LiveReference
from parity.engine.search import drawing
from parity.engine.search.drawing import Example, Strategies
from parity.engine.search.finds import RecoveredFinds, is_rebuilt, recover_finds, set_aside_lines
from parity.engine.trials import Trial, run_trial
from parity.errors import JuliaCodeError, JuliaError, JuliaStoppedError, ParityError, RecordingError
from parity.explain.uncompared import count_without_digits
from parity.paths import relative
from parity.recordings import store
from parity.recordings.sources import Sources
from parity.recordings.store import Recording
from parity.recordings.updates import News
from parity.values.kinds import Record
from parity.values.text import brief_arguments

MOST_EXAMPLES = 100_000
_SHRINKING_SECONDS = 20.0


class DrawnExamples(Examples):
    """The examples of a hunt. The key of each is the choices by which Hypothesis drew it."""

    def __init__(
        self, call: Call, path: Path, strategies: Strategies, count: int, scope: Mapping[str, Any]
    ) -> None:
        """Prepare to draw `count` examples. `scope` has the globals of the user's file."""
        if not (isinstance(count, int) and 1 <= count <= MOST_EXAMPLES):
            raise ParityError(f"examples must be from 1 to {MOST_EXAMPLES:,}, not {count!r}")
        drawn = {name: value for name, value in call.kwargs.items() if drawing.is_strategy(value)}
        fixed = {name: value for name, value in call.kwargs.items() if name not in drawn}
        super().__init__(replace(call, is_hunt=True, kwargs=fixed), path)
        # An example, and its entry in a recording, has these keywords as its last arguments.
        self._drawn_keywords = tuple(drawn)
        self._strategies, self._count, self._scope = (*strategies, *drawn.values()), count, scope
        # What `ask` draws and recovers, for `shrink` and `pack`.
        self._drawn: dict[bytes, Example] = {}
        self._set_aside: list[Record] = []

    @cached_property
    def stored_inputs(self) -> Record:
        """The number of examples, the keywords that they share, and the names of the others."""
        inputs = Record(examples=self._count)
        if self.call.kwargs:
            inputs |= plain_inputs({"kwargs": Record(self.call.kwargs)})
        if self._drawn_keywords:
            inputs["drawn_keywords"] = self._drawn_keywords
        return inputs

    def unpack(self, recording: Recording, *, is_update: bool) -> Iterator[AnsweredExample]:
        """Draw the recorded examples again, and yield each with its answer."""
        __tracebackhide__ = True
        search = recording.result
        entries = {base64.b64decode(entry["choices"]): entry for entry in search["trials"]}
        drawn = drawing.redraw(self._strategies, [key for key in entries if not is_rebuilt(key)])
        then, now = search["hypothesis"], hypothesis.__version__
        if search["strategies"] != self._fingerprint(drawn):
            if then == now or is_update:
                raise RecordingError("is stale: the strategies have changed")
            self.left_out.append(
                "edits to the strategies, which this version of Hypothesis prints another way"
            )
        drawn |= self._recover_finds(recording).examples
        self.finds = [key for key, entry in entries.items() if entry.get("is_find")]
        self.left_out += set_aside_lines(search.get("set_aside", []))

        remark = "" if then == now else f" (Hypothesis {then} drew them, and this is {now})"
        for key, entry in entries.items():
            if key not in drawn:
                raise RecordingError(
                    f"is stale: the strategies no longer make its examples{remark}"
                )
            given, answer = self._given(drawn[key]), _answer_in(entry, recording)
            try:
                drift = store.drift_of(answer, plain_inputs(given), self.path)
            except RecordingError as error:
                raise RecordingError(f"{error}{remark}") from None
            yield AnsweredExample(key, given, replace(answer, drift=drift))

    def ask(self, reference: LiveReference, old: Recording | None) -> list[AnsweredExample]:
        """Return the old recording's finds and then new examples, each with Julia's answer."""
        __tracebackhide__ = True
        recovered = self._recover_finds(old)
        self._are_finds_lost = old is None and self.path.exists()
        finds = {example.choices: example for example in recovered.examples.values()}
        fresh = drawing.draw(self._strategies, self._count)
        self._drawn = finds | {example.choices: example for example in fresh}
        self._set_aside = recovered.set_aside
        self.finds = list(finds)
        self.left_out += set_aside_lines(recovered.set_aside)
        return self._ask_about(reference, list(self._drawn.values()))

    def shrink(self, reference: LiveReference, key: bytes) -> bytes:
        """Simplify a failing example for a limited time, and keep the simplest as a find."""
        deadline = time.monotonic() + _SHRINKING_SECONDS
        start = Badness.of(self.trials[key])
        seen = dict(self.trials)

        def fails_as_badly(example: Example) -> bool:
            if example.choices not in seen:
                if time.monotonic() > deadline:
                    return False
                try:
                    (answered,) = self._ask_about(reference, [example])
                except JuliaError:
                    return False
                seen[example.choices] = run_trial(self.call, answered.given, answered.recording)
            trial = seen[example.choices]
            badness = Badness.of(trial)
            # It must stay about as bad, or it would end at the edge of the tolerance.
            return (
                trial.differs
                and badness.either_throws == start.either_throws
                and badness.digits <= start.digits + 1
            )

        simplest = drawing.shrink(self._strategies, self._drawn[key], fails_as_badly)
        self._drawn[simplest.choices] = simplest
        self.trials[simplest.choices] = seen[simplest.choices]
        self.finds.append(simplest.choices)
        return simplest.choices

    def pack(self, answers: Mapping[bytes, Recording]) -> tuple[Recording, News]:
        """Return a recording whose result holds every example, and a line that counts them."""
        search = Record(
            strategies=self._fingerprint(self._drawn),
            hypothesis=hypothesis.__version__,
            trials=[
                _entry_for(key, answer, self._drawn_keywords, self.path, is_find=key in self.finds)
                for key, answer in answers.items()
            ],
        )
        if self._set_aside:
            search["set_aside"] = self._set_aside
        first = next(iter(answers.values()))
        recording = replace(
            first,
            # A shrunk example was asked on its own, and may have read what no other did.
            sources=reduce(Sources.joined, (answer.sources for answer in answers.values())),
            inputs=self.stored_inputs,
            result=search,
            effects={},
            arbiter=None,
            probes=None,
            clues=None,
            beside=None,
            draws=None,
        )
        news = f"{len(answers)} examples, of which {len(self.finds)} fail"
        if self._are_finds_lost:
            news += "; the old recording could not be read, so any finds in it are lost"
        return recording, News(news)

    def conclude(self, source: str) -> tuple[Trial, str | None]:
        """Return the worst failure and its message, or else the trial that came closest to one."""
        worst = self.worst()
        if worst is not None:
            return self.trials[worst], self._failure_message(worst, source)
        total = len(self.trials)
        telling = [trial for trial in self.trials.values() if _compares_a_value(trial)]
        blurred = [trial for trial in self.trials.values() if _has_lost_digits(trial)]
        if not telling and blurred:
            raise ParityError(
                "nothing was compared: the inputs' last bits leave no digits in any example"
            )
        if not telling:
            raise ParityError(
                f"nothing was compared: on all {total} examples, both sides throw or give "
                "no number to compare"
            )
        self._require_options_apply(telling)
        if idle := total - len(telling) - sum(trial.compares_nothing for trial in blurred):
            self.left_out.append(f"{idle} of {total} examples, on which both throw or give nothing")
        if blurred:
            self.left_out.append(
                f"in {len(blurred)} of {total} examples, values to which the inputs' last bits "
                "leave no digits"
            )
        unjudged = sum(not trial.judgement.oracle.judged_fields for trial in telling)
        if self.call.oracle and unjudged:
            self.left_out.append(
                f"the oracle, on {unjudged} examples where it raised, gave NaN or lacks the digits"
            )
        return min(telling, key=Badness.of), None

    def _given(self, example: Example) -> Record:
        return _arguments_of(example.args, self.call.kwargs, self._drawn_keywords)

    def _fingerprint(self, drawn: Mapping[bytes, Example]) -> str:
        return drawing.fingerprint(self._strategies, self._scope, drawn.values())

    def _recover_finds(self, recording: Recording | None) -> RecoveredFinds:
        """Return the recording's finds as examples. A check's recording has none."""
        search = recording.result if recording else None
        if not (isinstance(search, dict) and "hypothesis" in search):
            return RecoveredFinds({}, [])
        return recover_finds(search, self._strategies, relative(self.path, Path.cwd()))

    def _ask_about(self, reference: LiveReference, drawn: list[Example]) -> list[AnsweredExample]:
        """Ask Julia in one batch. If its code fails, name the first example on which it does."""
        __tracebackhide__ = True
        given = [self._given(example) for example in drawn]
        inputs = [plain_inputs(arguments) for arguments in given]
        try:
            answers = reference.ask(inputs)
        except JuliaError as error:
            if len(drawn) == 1:
                raise JuliaError(f"{error}\ninputs: {brief_arguments(inputs[0])}") from None
            if isinstance(error, JuliaStoppedError):
                raise JuliaError(_message_on_stop(error, inputs)) from None
            if not isinstance(error, JuliaCodeError):
                raise
            return [one for example in drawn for one in self._ask_about(reference, [example])]
        return [
            AnsweredExample(example.choices, arguments, answer)
            for example, arguments, answer in zip(drawn, given, answers, strict=True)
        ]

    def _require_options_apply(self, trials: list[Trial]) -> None:
        """Raise ParityError if the oracle, or a rule in `fields`, applies to no example at all."""
        if self.call.oracle and not any(trial.judgement.oracle.judged_fields for trial in trials):
            # Outside a hunt, judging an example raises the error that says why.
            alone = replace(trials[0], call=replace(self.call, is_hunt=False))
            assign_blame(alone.call, alone.given, alone.recording, alone.run, alone.comparison)
        comparisons = [trial.comparison for trial in trials]
        for name in self.call.rules:
            with_field = [comparison for comparison in comparisons if name not in comparison.unused]
            if not with_field:
                raise ParityError(f"fields names {name!r}, which no example's result has")
            if all(name in comparison.gone for comparison in with_field):
                raise ParityError(
                    f"{name} is declared to differ, but always agrees; remove the declaration"
                )

    def _failure_message(self, worst: bytes, source: str) -> str:
        failing = sum(trial.differs for trial in self.trials.values())
        others = [trial for key, trial in self.trials.items() if key != worst]
        lines = [
            failure_message(self.trials[worst], source, others),
            f"{failing} of {len(self.trials)} examples fail. To keep this one as a test:",
            f"    {check_to_paste(self.trials[worst], self._scope)}",
        ]
        if is_rebuilt(worst):
            lines.append(
                "Another version of Hypothesis found it. If the strategies now rule it out, "
                f"delete {relative(self.path, Path.cwd())} and record the hunt again."
            )
        return "\n".join(lines)


def _message_on_stop(error: JuliaStoppedError, inputs: list[Record]) -> str:
    """Return the message of a crash or a time-out, with the example that Julia was working on."""
    # The limit is for the whole batch, so its share of the time tells if this example is to blame.
    position = len(inputs) - error.calls_left
    return (
        f"{error}\nIt had spent {error.seconds:.0f} s on example {position + 1} of {len(inputs)}\n"
        f"inputs: {brief_arguments(inputs[position])}"
    )


def _arguments_of(
    drawn: tuple[Any, ...], shared: Mapping[str, Any], keywords: tuple[str, ...]
) -> Record:
    """Return the "args" and "kwargs" of an example whose last values are for `keywords`."""
    count = len(drawn) - len(keywords)
    own = dict(zip(keywords, drawn[count:], strict=True))
    return Record(args=drawn[:count], kwargs=Record(shared, **own))


def _entry_for(
    choices: bytes, answer: Recording, keywords: tuple[str, ...], path: Path, *, is_find: bool
) -> Record:
    """Return one example as a hunt's recording stores it, with no empty parts."""
    drawn = (*answer.inputs["args"], *(answer.inputs["kwargs"][name] for name in keywords))
    entry = Record(
        choices=base64.b64encode(choices).decode(),
        # The other keywords are stored once for all.
        inputs=Record(args=store.portable(drawn, path)),
    )
    for part in store.ANSWER_PARTS:
        value = getattr(answer, part)
        if value is not None and (part in ("result", "beside") or value):
            entry[part] = value
    if is_find:
        entry["is_find"] = True
    return entry


def _answer_in(entry: Mapping[str, Any], whole: Recording) -> Recording:
    """Return one entry of a hunt's recording as the recording that a check of it would have."""
    parts: dict[str, Any] = {part: entry.get(part) for part in store.ANSWER_PARTS}
    parts["effects"] = entry.get("effects", {})
    shared, keywords = whole.inputs.get("kwargs", {}), whole.inputs.get("drawn_keywords", ())
    inputs = _arguments_of(entry["inputs"]["args"], shared, keywords)
    return replace(whole, inputs=inputs, **parts)


def _compares_a_value(trial: Trial) -> bool:
    """Return whether the trial compared anything but NaN and missing values."""
    if trial.either_throws or trial.compares_nothing:
        return False
    arrays = (field.pair.left for field in trial.comparison.fields if not field.pair.mismatch)
    return any(np.ma.filled(cells == cells, False).any() for cells in arrays)


def _has_lost_digits(trial: Trial) -> bool:
    return any(map(count_without_digits, trial.comparison.fields))
