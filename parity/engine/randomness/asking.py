"""Ask Julia as the option `random` says, and gather what a recording holds as its `draws`."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from parity.compare.walking import count_cells
from parity.engine.calls import Call
from parity.engine.evidence import call_julia
from parity.engine.randomness import distributions, messages
from parity.julia.answers import Answer, Draws
from parity.julia.session import Julia
from parity.recordings.store import Question
from parity.values.kinds import Record, Thrown
from parity.values.plain import argument_names
from parity.values.text import brief

Asked = tuple[Answer, Record | None]
# A check tries further streams until it has seen so many draws, or must store so many numbers.
_ENOUGH_DRAWS, _MOST_STORED, _MOST_STREAMS = 2000, 1000, 32


def ask_julia(
    julia: Julia, call: Call, question: Question, inputs: Sequence[Record]
) -> list[Asked]:
    """Return Julia's answer to each of the inputs, and what to record of its draws."""
    if call.random is None:
        answers = call_julia(julia, question, inputs)
        return [(one, Record(has_moved=True) if one.draws.has_moved else None) for one in answers]
    # Each example of a hunt has its own draws, and keeps them when it is pasted as a check.
    seeds = [zlib.crc32(brief(example["args"]).encode()) for example in inputs]
    if call.seed is not None:
        seeds = [call.seed] * len(inputs)
    if call.random == "distribution":
        pairs = zip(inputs, seeds, strict=True)
        return [_ask_series(julia, call, question, example, seed) for example, seed in pairs]
    asked = _ask_shared(julia, question, inputs, seeds)
    if call.tries_many_streams and not isinstance(asked[0][0].value, Thrown):
        answer, draws = asked[0]
        draws["others"] = _other_streams(julia, question, inputs[0], answer, seeds[0])
    return [*asked]


def on_same_stream(question: Question, draws: Record | None) -> Question:
    """Return the question with which further runs of Julia draw as the recorded one did."""
    if not draws or "seed" not in draws:
        return question
    return replace(question, options={**question.options, "seeds": [draws["seed"]]})


def _ask_shared(
    julia: Julia, question: Question, inputs: Sequence[Record], seeds: Sequence[int], **options: Any
) -> list[tuple[Answer, Record]]:
    answers = call_julia(julia, question, inputs, seeds=seeds, **options)
    for answer in answers:
        messages.require_no_escape("Julia", answer.draws)
    return [
        (answer, _as_recorded(answer.draws, seed))
        for answer, seed in zip(answers, seeds, strict=True)
    ]


def _as_recorded(draws: Draws, seed: int) -> Record:
    recorded = Record(seed=seed, uniform=draws.uniform, normal=draws.normal)
    if draws.uses_given is not None:
        recorded["uses_given"] = draws.uses_given
    return recorded


def _other_streams(
    julia: Julia, question: Question, example: Record, first: Answer, seed: int
) -> list[Record]:
    """Return Julia's answers on further streams, since a few draws may agree by luck."""
    drawn = first.draws.uniform + first.draws.normal
    size = count_cells((first.value, first.effects))
    if not drawn:
        return []
    count = min(_ENOUGH_DRAWS // drawn, _MOST_STORED // max(size, 1), _MOST_STREAMS - 1)
    seeds = [(seed + step + 1) % 2**32 for step in range(count)]
    asked = _ask_shared(julia, question, [example] * count, seeds, is_quiet=True) if count else []
    return [
        Record(draws, result=answer.value, effects=answer.effects)
        for answer, draws in asked
        if not isinstance(answer.value, Thrown)
    ]


def _ask_series(julia: Julia, call: Call, question: Question, example: Record, seed: int) -> Asked:
    """Return Julia's first run, or the error of any, and the summary of many runs."""
    plan, names = distributions.plan_of(call), argument_names(example["args"], example["kwargs"])

    def run(count: int, seed: int, *, is_quiet: bool) -> tuple[Answer, list[Any]]:
        options = dict(runs=count, seeds=[seed], is_quiet=is_quiet)
        (answer,) = call_julia(julia, question, [example], **options)
        if isinstance(answer.value, Thrown):
            return answer, []
        runs = [
            (result, {names[position]: value for position, value in changed})
            for result, changed in answer.value
        ]
        first = replace(answer, value=runs[0][0], effects=runs[0][1])
        return first, [distributions.outputs_of(*outputs) for outputs in runs]

    first, pilot = run(distributions.PILOT_RUNS, seed + 1, is_quiet=False)
    if not pilot:
        return first, Record(seed=seed)
    paths, count = distributions.choose_paths(pilot, plan)
    answer, runs = run(plan.runs, seed, is_quiet=True)
    if not runs:
        return answer, Record(seed=seed)
    return answer, Record(distributions.summarise(runs, paths, plan), seed=seed, elements=count)
