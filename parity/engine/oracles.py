"""Ask the user's oracle, and judge both sides by it."""

import contextlib
import itertools
import sys
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple
from unittest import mock

import mpmath
import numpy as np
from numpy.typing import NDArray

from parity.compare.fields import Comparison
from parity.compare.walking import cells_in, revised
from parity.engine import arguments
from parity.engine.calls import Call
from parity.errors import ParityError
from parity.recordings.input_changes import is_same
from parity.recordings.store import Recording
from parity.referee import float_oracles, third_opinion
from parity.referee.rulings import Ruling
from parity.values.kinds import Record
from parity.values.replace import with_numbers
from parity.values.widening import Widener, Widening

_DIGITS = 50


class Findings(NamedTuple):
    rulings: dict[str, Ruling]  # on each field that fails
    judged_fields: set[str]
    left_out: list[str]


class _Answer(NamedTuple):
    run: arguments.Run
    widening: Widening | None  # None if it took only the arguments as they are
    is_precise: bool  # no number passed through float64 on its way to the result


def judge(
    call: Call, given: Record, recording: Recording, run: arguments.Run, comparison: Comparison
) -> Findings:
    """Hold both sides to the oracle, in the digits that it has."""
    answer = _first_answer(call, given)
    if isinstance(answer.run.result, Exception):  # in a hunt, it then has no opinion
        return Findings({}, set(), [])
    claimed = exact = (answer.run.result, answer.run.changed)
    if not answer.is_precise:
        exact = _with_sure_cells(call, given, answer)
    lack = f"it computes in float64, and may lack {call.digits:g} digits"
    left_out = [] if is_same(claimed, exact) else [f"the oracle, where {lack}"]

    def rule(result: Any, changed: dict[str, Any]) -> tuple[dict[str, Ruling], set[str]]:
        sides = (
            ("Julia", recording.result, run.before | (recording.effects or {})),
            ("Python", run.result, run.after),
        )
        julia, python = (
            third_opinion.against(
                result, own, call.digits, call.rules, name,
                {key: (value, after[key]) for key, value in changed.items()},
            )
            for name, own, after in sides
        )  # fmt: skip
        return third_opinion.oracle_rulings(comparison, julia, python)

    rulings, judged = rule(*exact)
    if rulings:
        closer = _answer(call, given, answer.widening, 2 * _DIGITS).run.result
        rulings, judged = rule(revised(_with_zeros, exact[0], closer), exact[1])
    if not judged and not call.is_hunt:
        if not left_out:
            raise ParityError("the oracle gives no value to judge by")
        if not comparison.failures:
            raise ParityError(
                f"the oracle can't judge: {lack}. Compute it with mpmath's functions, and not "
                "with those of math, NumPy or scipy"
            )
    return Findings(rulings, judged, left_out)


def _first_answer(call: Call, given: Record) -> _Answer:
    """Give the oracle the widest arguments that it takes."""
    for widening in sorted(Widening, reverse=True):
        answer = _answer(call, given, widening, _DIGITS)
        if not isinstance(answer.run.result, Exception):
            return answer
    return _answer(call, given, None, _DIGITS, may_raise=not call.is_hunt)


def _answer(
    call: Call, given: Record, widening: Widening | None, digits: int, *, may_raise: bool = False
) -> _Answer:
    assert call.oracle
    oracle = np.vectorize(call.oracle, otypes=[object]) if call.is_broadcast else call.oracle
    rounded: set[complex] = set()

    def watched(*args: Any, **kwargs: Any) -> Any:
        with _noting_conversions(rounded):
            return oracle(*args, **kwargs)

    with mpmath.workdps(max(mpmath.mp.dps, digits)):
        widener = Widener(widening) if widening else None
        values = widener.widened(given) if widener else given
        run = arguments.run(watched, values, () if may_raise else (Exception,))
    is_wide = widener is not None and not widener.has_left_numbers
    # Rounding the result itself loses nothing.
    is_precise = is_wide and (not rounded or rounded <= set(cells_in(run.result)))
    return _Answer(run, widening, is_precise)


@contextlib.contextmanager
def _noting_conversions(rounded: set[complex]) -> Iterator[None]:
    """Note each float that is made of an mpmath number, as `math.log` makes one."""

    def noting(convert: Any) -> Any:
        def converted(number: Any) -> Any:
            result = convert(number)
            # mpmath's own conversions only estimate how much work is needed.
            if not sys._getframe(1).f_globals.get("__name__", "").startswith("mpmath."):
                rounded.add(result)
            return result

        return converted

    with contextlib.ExitStack() as patches:
        for kind, name in itertools.product((mpmath.mpf, mpmath.mpc), ("__float__", "__complex__")):
            if hasattr(kind, name):
                patches.enter_context(mock.patch.object(kind, name, noting(getattr(kind, name))))
        yield


def _with_sure_cells(call: Call, given: Record, answer: _Answer) -> Any:
    """Return the oracle's result and changed arguments, less the cells that it may have wrong."""
    changed = answer.run.changed

    def run_on(inputs: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            run = _answer(call, with_numbers(given, inputs), answer.widening, _DIGITS).run
        if isinstance(run.result, Exception):
            return None
        return run.result, {name: run.after[name] for name in changed}

    inputs = arguments.plain_inputs(given)
    return float_oracles.with_sure_cells((answer.run.result, changed), run_on, inputs, call.digits)


def _with_zeros(first: NDArray[Any], closer: NDArray[Any]) -> NDArray[Any]:
    """What shrinks as the precision grows is the oracle's own rounding of a zero."""
    settled = np.where(np.abs(closer) < np.abs(first) * 1e-20, 0, closer)
    return np.where(np.isnan(first), first, settled)
