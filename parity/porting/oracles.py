"""Ask the user's oracle, and judge both sides by it."""

import contextlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.fields import Comparison
from parity.compare.walking import cellwise
from parity.julia.recordings import Recording
from parity.porting import arguments
from parity.porting.calls import Call
from parity.referee import third
from parity.referee.rulings import Ruling
from parity.values.kinds import Record

_DIGITS = 50


def rulings(
    call: Call, given: Record, recording: Recording, run: arguments.Run, comparison: Comparison
) -> tuple[dict[str, Ruling], set[str]]:
    """A ruling on each field that fails, and the names of all that the oracle judged."""

    def judge(exact: Any) -> tuple[dict[str, Ruling], set[str]]:
        sides = (
            ("Julia", recording.result, run.before | (recording.effects or {})),
            ("Python", run.result, run.after),
        )
        julia, python = (
            third.against(
                exact, result, call.digits, call.rules, name,
                {key: (value, after[key]) for key, value in changed.items()},
            )
            for name, result, after in sides
        )  # fmt: skip
        return third.oracle_rulings(comparison, julia, python, must_judge=not call.is_hunt)

    answer = _answer(call, given, _DIGITS)
    if isinstance(answer.result, Exception):  # in a hunt, it then has no opinion
        return {}, set()
    changed = answer.changed
    judged = judge(answer.result)
    if judged[0] and "mpmath" in sys.modules:
        closer = _answer(call, given, 2 * _DIGITS).result
        judged = judge(_filled(cellwise(_with_zeros, answer.result, closer), answer.result))
    return judged


def _answer(call: Call, given: Record, digits: int) -> arguments.Run:
    assert call.oracle
    oracle = np.vectorize(call.oracle, otypes=[object]) if call.is_broadcast else call.oracle
    mpmath = sys.modules.get("mpmath")
    with mpmath.workdps(max(mpmath.mp.dps, digits)) if mpmath else contextlib.nullcontext():
        return arguments.run(oracle, given, (Exception,) * call.is_hunt)


def _with_zeros(first: NDArray[Any], closer: NDArray[Any]) -> NDArray[Any]:
    """What shrinks as the precision grows is the oracle's own rounding of a zero."""
    return np.where(np.abs(closer) < np.abs(first) * 1e-20, 0, closer)


def _filled(settled: Any, original: Any) -> Any:
    if isinstance(settled, dict):
        return type(settled)((key, _filled(item, original[key])) for key, item in settled.items())
    if isinstance(settled, list | tuple):
        return type(settled)(map(_filled, settled, original))
    return original if settled is None or np.ma.is_masked(original) else settled
