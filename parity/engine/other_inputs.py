"""Make other inputs of the same kind as the given ones, on which a repair must work too."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.walking import arrays_in, count_cells
from parity.engine.port_runs import plain_inputs
from parity.errors import ParityError
from parity.recordings.input_changes import is_same
from parity.referee.probes import map_floats
from parity.values.kinds import Record
from parity.values.plain import fields_of, library_of
from parity.values.replace import with_fields, with_numbers

_MOST_CELLS = 2_000  # of larger inputs, only the first rows are used
_FEWEST_ROWS = 30
Rows = Callable[[int], NDArray[np.intp]]  # says which rows to take of so many


def cut_down(given: Record) -> Record:
    """Return the inputs with only their first rows if they are large, or else as they are."""
    cells = count_cells(plain_inputs(given))
    if cells <= _MOST_CELLS:
        return given
    kept = max(_FEWEST_ROWS, longest_axis(given) * _MOST_CELLS // cells)
    return _with_rows(given, lambda count: np.arange(min(count, kept)))


def other_inputs(given: Record) -> list[Record]:
    """Return up to 16 variations of the user's own objects. The gentler ones come first.

    A recording holds Julia's answers to them by position, so they must depend on nothing else.
    """
    variations: list[Callable[[Record], Record]] = [
        lambda inputs: inputs,
        functools.partial(_scaled_unevenly, least=0.99),
        functools.partial(_scaled_unevenly, least=0.9),
        functools.partial(_scaled_unevenly, least=0.6),
        functools.partial(_with_rows, rows=lambda count: np.arange(count - 1)),
        functools.partial(_with_rows, rows=lambda count: np.arange(2, count)),
        functools.partial(_with_rows, rows=lambda count: np.arange(count)[::-1]),
        functools.partial(_with_rows, rows=lambda count: np.sort(np.arange(count + 3) % count)),
        # These keep ties, edges and whole numbers as they are.
        functools.partial(_with_floats, change=lambda cells: cells / 2),
        functools.partial(_with_floats, change=lambda cells: cells * 5),
        functools.partial(_with_floats, change=lambda cells: cells + 2),
        functools.partial(_with_integers, change=lambda number: number + 1),
        functools.partial(_with_integers, change=lambda number: number - 1),
        functools.partial(_with_integers, change=lambda number: number // 2),
        functools.partial(_with_integers, change=lambda number: number + 2),
        functools.partial(_with_integers, change=lambda number: 2 * number + 1),
    ]
    small, seen, found = cut_down(given), [plain_inputs(given)], []
    for vary in variations:
        with contextlib.suppress(ParityError, ValueError, TypeError, IndexError, OverflowError):
            varied = vary(small)
            plain = plain_inputs(varied)
            if not any(is_same(plain, earlier) for earlier in seen):
                seen.append(plain)
                found.append(varied)
    return found


def _with_floats(given: Record, change: Callable[[NDArray[Any]], NDArray[Any]]) -> Record:
    varied: Record = with_numbers(given, map_floats(plain_inputs(given), change))
    return varied


def _scaled_unevenly(given: Record, least: float) -> Record:
    """Scale each float by a factor from `least` to 1. Equal sizes stay equal, as symmetry needs."""
    arrays = arrays_in(plain_inputs(given))
    sizes = [
        np.abs(np.ma.getdata(array).real).ravel() for array in arrays if array.dtype.kind in "fc"
    ]
    ordered = np.unique(np.concatenate([[], *sizes]).astype(np.float32))

    def scaled(cells: NDArray[Any]) -> NDArray[Any]:
        ranks = np.searchsorted(ordered, np.abs(cells).astype(np.float32))
        scattered = ((ranks + 1) ** 2 * 0.6180339887498949) % 1
        return np.asarray(cells * (1 - (1 - least) * scattered), cells.dtype)

    return _with_floats(given, scaled)


def _with_integers(given: Record, change: Callable[[Any], Any]) -> Record:
    def changed(value: Any) -> Any:
        if isinstance(value, list) and value and all(type(item) is int for item in value):
            return list(map(change, value))
        is_array = isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "iu"
        return change(value) if is_array or type(value) is int else _in_members(value, changed)

    varied: Record = changed(given)
    return varied


def longest_axis(given: Record) -> int:
    """Return the length of the longest axis in the inputs, which is their number of rows."""
    arrays = arrays_in(plain_inputs(given))
    return max((length for array in arrays for length in array.shape), default=0)


def _with_rows(given: Record, rows: Rows) -> Record:
    """Return the inputs with other rows along every axis that is as long as the longest."""
    length = longest_axis(given)
    return given if length < 2 else Record(take_rows(given, length, rows(length)))


def take_rows(value: Any, length: int, chosen: NDArray[np.intp]) -> Any:
    """Return a user's object or a plain value with these rows of each axis that has `length`."""
    if isinstance(value, np.ndarray):
        axes = np.flatnonzero(np.array(value.shape) == length)
        if len(axes) > 1 and len(chosen) > length:
            raise ValueError("a repeated row would make a square matrix singular")
        for axis in axes:
            value = value.take(chosen, axis)
        return value
    if library_of(value) and len(value) == length:
        return value[chosen] if library_of(value) == "polars" else value.take(chosen)
    if isinstance(value, list) and len(value) == length:
        value = [value[row] for row in chosen]
    return _in_members(value, lambda member: take_rows(member, length, chosen))


def _in_members(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a container with each member changed, or any other value as it is."""
    if not library_of(value) and (fields := fields_of(value)) is not None:
        return with_fields(value, {name: change(item) for name, item in fields.items()})
    if type(value) is dict:
        return {key: change(item) for key, item in value.items()}
    return type(value)(map(change, value)) if type(value) in (list, tuple) else value
