"""Ask the user's oracle, and judge both sides by it."""

import contextlib
import itertools
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import mpmath
import numpy as np
from numpy.typing import NDArray

from parity.compare.fields import Comparison
from parity.compare.walking import floats_in, revise_first_run
from parity.engine.calls import Call
from parity.engine.evidence import outputs_beside
from parity.engine.port_runs import PortRun, plain_inputs, run_port
from parity.errors import ParityError
from parity.recordings.input_changes import is_same
from parity.recordings.store import Recording
from parity.referee import float_oracles, third_opinion
from parity.referee.rulings import OracleOpinion, Ruling
from parity.values.kinds import Record
from parity.values.replace import with_numbers
from parity.values.widening import Widener, Widening

_DIGITS = 50


class _OracleRun(NamedTuple):
    """One call of the oracle, and how precisely it computed."""

    run: PortRun
    widening: Widening | None  # None if it took only the arguments as they are
    is_precise: bool  # no number passed through float64 on its way to the result


def consult_oracle(
    call: Call, given: Record, recording: Recording, run: PortRun, comparison: Comparison
) -> OracleOpinion:
    """Hold both sides to the call's oracle, in the digits that it has."""
    if any(compared.pair.models for compared in comparison.fields):
        raise ParityError(
            "a fitted model has its own referee; to use an oracle, return the model's numbers"
        )
    oracle = _run_on_widest_arguments(call, given)
    if oracle.run.has_raised:  # in a hunt, it then has no opinion
        return OracleOpinion()

    claimed = (oracle.run.result, oracle.run.changed)
    result, changed = claimed if oracle.is_precise else _drop_unsure_cells(call, given, oracle)
    rulings, judged = _judge_sides(call, recording, run, comparison, result, changed)
    if rulings:  # before a side is faulted, see whether more precision changes the oracle's mind
        closer = _run_oracle(call, given, oracle.widening, 2 * _DIGITS).run.result
        settled = revise_first_run(_settle_zeros, result, closer)
        rulings, judged = _judge_sides(call, recording, run, comparison, settled, changed)

    lacks_digits = not is_same(claimed, (result, changed))
    lack = f"it computes in float64, and may lack {call.digits:g} digits"
    if not judged and not call.is_hunt:
        if not lacks_digits:
            raise ParityError("the oracle gives no value to judge by")
        if not comparison.failures:
            raise ParityError(
                f"the oracle can't judge: {lack}. Compute it with mpmath's functions, and not "
                "with those of math, NumPy or scipy"
            )
    return OracleOpinion(rulings, judged, [f"the oracle, where {lack}"] if lacks_digits else [])


def _judge_sides(
    call: Call,
    recording: Recording,
    run: PortRun,
    comparison: Comparison,
    result: Any,
    changed: dict[str, Any],
) -> tuple[dict[str, Ruling], set[str]]:
    """Return the rulings and the judged fields, for an oracle's result and changed arguments."""

    def compare_side(name: str, own_result: Any, after: dict[str, Any]) -> third_opinion.Fields:
        arguments = {key: (value, after[key]) for key, value in changed.items()}
        return third_opinion.compare_with_third(
            result, own_result, call.digits, call.rules, name, arguments, outputs_beside(recording)
        )

    julia = compare_side("Julia", recording.result, run.before | (recording.effects or {}))
    python = compare_side("Python", run.result, run.after)
    return third_opinion.oracle_rulings(comparison, julia, python)


def _run_on_widest_arguments(call: Call, given: Record) -> _OracleRun:
    """Run the oracle with as many of the numbers in mpmath's types as it accepts."""
    for widening in sorted(Widening, reverse=True):
        oracle = _run_oracle(call, given, widening, _DIGITS)
        if not oracle.run.has_raised:
            return oracle
    return _run_oracle(call, given, None, _DIGITS, catches_errors=call.is_hunt)


def _run_oracle(
    call: Call,
    given: Record,
    widening: Widening | None,
    digits: int,
    *,
    catches_errors: bool = True,
) -> _OracleRun:
    """Run the oracle once, with mpmath set to at least `digits`."""
    assert call.oracle
    oracle = np.vectorize(call.oracle, otypes=[object]) if call.is_broadcast else call.oracle
    rounded: set[complex] = set()

    def watched(*args: Any, **kwargs: Any) -> Any:
        with _noting_conversions(rounded):
            return oracle(*args, **kwargs)

    with mpmath.workdps(max(mpmath.mp.dps, digits)):
        widener = Widener(widening) if widening else None
        arguments = widener.widened(given) if widener else given
        run = run_port(watched, arguments, catches_errors=catches_errors)
    is_wide = widener is not None and not widener.has_left_numbers
    # Rounding the result itself loses nothing.
    is_precise = is_wide and (not rounded or rounded <= set(floats_in(run.result)))
    return _OracleRun(run, widening, is_precise)


@contextlib.contextmanager
def _noting_conversions(rounded: set[complex]) -> Iterator[None]:
    """Add to `rounded` each float that is made of an mpmath number, as `math.log` makes one."""

    def noting(convert: Callable[[Any], complex]) -> Callable[[Any], complex]:
        def converted(number: Any) -> complex:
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


def _drop_unsure_cells(call: Call, given: Record, oracle: _OracleRun) -> Any:
    """Return the oracle's result and changed arguments, less the cells that it may have wrong."""
    changed = oracle.run.changed

    def run_on(inputs: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            run = _run_oracle(call, with_numbers(given, inputs), oracle.widening, _DIGITS).run
        if run.has_raised:
            return None
        return run.result, {name: run.after[name] for name in changed}

    claimed = (oracle.run.result, changed)
    return float_oracles.drop_unsure_cells(claimed, run_on, plain_inputs(given), call.digits)


def _settle_zeros(first: NDArray[Any], closer: NDArray[Any]) -> NDArray[Any]:
    """Return the more precise cells, with zero for each that shrank as the precision grew."""
    # Such a cell is the oracle's own rounding of a zero.
    settled = np.where(np.abs(closer) < np.abs(first) * 1e-20, 0, closer)
    return np.where(np.isnan(first), first, settled)
