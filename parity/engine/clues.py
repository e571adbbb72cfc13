"""What live Julia gives on a failure, so that a replay too can find its place and its repair."""

import base64
import contextlib
import json
import zlib
from typing import Any, NamedTuple

import numpy as np

from parity.compare.fields import compare
from parity.compare.walking import count_cells
from parity.engine.evidence import call_julia
from parity.engine.other_inputs import cut_down, other_inputs
from parity.engine.port_runs import plain_inputs
from parity.engine.trials import Trial
from parity.errors import JuliaError, ParityError
from parity.explain.where.sites import as_recorded
from parity.julia.session import Julia
from parity.recordings.store import Question
from parity.values import codec
from parity.values.kinds import Record, Thrown

_SECONDS_FOR_OTHERS, _SECONDS_TO_TRACE = 2.0, 10.0
_MOST_CELLS = 50_000  # of one other answer
_MOST_TRACED_CELLS = 10_000  # of the inputs
_BATCH = 4  # other inputs, which are lost together if Julia hangs on one of them


class Clues(NamedTuple):
    """Julia's answers to other inputs, and the trace of one call."""

    others: list[Any]  # a result and its effects for each of `other_inputs`; None if it gave none
    sites: list[Any]  # as the bridge sends them
    literals: Any  # an array of the numbers in Julia's source

    def packed(self) -> str:
        """Return the clues as one line of text, which is how a recording holds them."""
        text = json.dumps(codec.encode(tuple(self)))
        return base64.b64encode(zlib.compress(text.encode())).decode()

    @classmethod
    def unpacked(cls, text: str) -> "Clues":
        """Return the clues that `packed` wrote."""
        return cls(*codec.decode(json.loads(zlib.decompress(base64.b64decode(text)))))


def gather_clues(julia: Julia, question: Question, trial: Trial) -> Clues:
    """Ask Julia for the clues to a failing trial. Whatever it can't give in time is left out."""
    others: list[Any] = []
    options = dict(seconds=_SECONDS_TO_TRACE, is_quiet=True)
    with contextlib.suppress(JuliaError):
        if not trial.recording.is_outward:  # or on other inputs, it might overwrite other files
            others = _ask_about_others(julia, question, trial.given)
        inputs, expected = trial.recording.inputs, trial.recording.result
        if is_too_large_to_trace(trial.given):
            if not others or others[0] is None:
                return Clues(others, [], [])
            inputs, (expected, _) = plain_inputs(cut_down(trial.given)), others[0]
        (traced,) = call_julia(julia, question, [inputs], is_traced=True, **options)
        # Rewritten code, or a random draw, may give another result, whose trace shows nothing.
        if traced.trace and compare(expected, traced.value).holds:
            sites, literals = traced.trace
            sites = as_recorded(sites, question.options.get("rename", {}))
            return Clues(others, sites, np.sort(literals))  # Julia needs a second to compile a sort
    return Clues(others, [], [])


def is_too_large_to_trace(given: Record) -> bool:
    """Return whether the trace is of the first of `other_inputs`, which has only the first rows."""
    return count_cells(plain_inputs(given)) > _MOST_TRACED_CELLS


def _ask_about_others(julia: Julia, question: Question, given: Record) -> list[Any]:
    inputs = [plain_inputs(other) for other in other_inputs(given)]
    others: list[Any] = []
    with contextlib.suppress(ParityError):
        for start in range(0, len(inputs), _BATCH):
            batch = inputs[start : start + _BATCH]
            for answer in call_julia(
                julia, question, batch, seconds=_SECONDS_FOR_OTHERS, is_quiet=True
            ):
                outcome = (answer.value, answer.effects)
                is_small = count_cells(outcome) <= _MOST_CELLS
                others.append(
                    outcome if is_small and not isinstance(answer.value, Thrown) else None
                )
    return others
