"""Find the digits that an oracle lacks once it computes in float64.

Two experiments show them. Rounding every operation up, and then down, moves a result by about its
error. Some library functions ignore that mode, so the inputs also move in equal steps, along which
an exact function is smooth and a rounded one is ragged.
"""

import contextlib
import ctypes
import ctypes.util
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.walking import revise_first_run
from parity.referee.probes import map_floats

# Up and down, as x86, ARM and Windows number them. Each system refuses the others' numbers.
_ROUNDING_MODES = (0x800, 0x400, 0x400000, 0x800000, 0x200, 0x100)
_RELATIVE_STEPS = tuple(2.0**-power for power in range(46, 9, -6))
_POINTS = 7


def drop_unsure_cells(answer: Any, run: Callable[[Any], Any], inputs: Any, digits: float) -> Any:
    """Return `answer` with NaN, which is no opinion, in each cell that may lack these digits.

    `run` calls the oracle on plain inputs, and returns None if it raises.
    """

    def unless_off_by(error: NDArray[Any], cells: NDArray[Any]) -> NDArray[Any]:
        return np.where(4 * error > np.abs(cells) * 10.0**-digits, np.nan, cells)

    def unless_moved(cells: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
        return unless_off_by(np.abs(other - cells), cells)

    def unless_ragged(cells: NDArray[Any], *beside: NDArray[Any]) -> NDArray[Any]:
        return unless_off_by(_raggedness(np.array([cells, *beside])), cells)

    for mode in _ROUNDING_MODES:
        with _rounding(mode) as is_set:
            other = run(inputs) if is_set else None
        answer = revise_first_run(unless_moved, answer, other)
    for step in _RELATIVE_STEPS:
        beside = [
            run(map_floats(inputs, functools.partial(_scale_down, step=step, count=count)))
            for count in range(1, _POINTS)
        ]
        answer = revise_first_run(unless_ragged, answer, *beside)
    return revise_first_run(_unless_always_zero, answer, *beside)


def _scale_down(cells: NDArray[Any], step: float, count: int) -> NDArray[Any]:
    """Scale all cells alike, which keeps their order, by whole ulps, so that steps are equal."""
    with np.errstate(all="ignore"):
        ulps = np.spacing(cells)
        moves = np.rint(cells / ulps * step) * ulps
        return np.where(np.isfinite(moves), cells - count * moves, cells).astype(cells.dtype)


def _raggedness(values: NDArray[Any]) -> NDArray[Any]:
    """Return the rounding error that a series of runs shows in each cell, or 0 if it is smooth."""
    # A smooth function's higher differences fall away quickly, and those of rounding grow.
    fourth = np.abs(np.diff(values, 4, axis=0)).max(axis=0)
    sixth = np.abs(np.diff(values, 6, axis=0)[0])
    return np.where(sixth > fourth / 4, sixth / 8, 0)


def _unless_always_zero(cells: NDArray[Any], *beside: NDArray[Any]) -> NDArray[Any]:
    """Return the cells, with NaN for each that is zero in every run."""
    # Like 1 - cos(1e-9), it may have cancelled altogether.
    return np.where(np.array([cells, *beside]).any(axis=0), cells, np.nan)


@contextlib.contextmanager
def _rounding(mode: int) -> Iterator[bool]:
    """Round this thread's floating-point operations another way, if the system has that mode."""
    library = _c_library()
    usual = library.fegetround()
    try:
        yield library.fesetround(mode) == 0
    finally:
        library.fesetround(usual)


@functools.cache
def _c_library() -> ctypes.CDLL:
    """Return the system's library that sets the rounding mode."""
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else ctypes.util.find_library("m"))
