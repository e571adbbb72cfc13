"""Make inputs just beside the given ones, on which rounding shows, and choose where to look."""

import enum
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.elements import failing
from parity.compare.fields import Field, index_at
from parity.compare.numbers import as_inexact
from parity.explain.failures import cell, element_name
from parity.values.blocks import map_blocks
from parity.values.kinds import Record, Sparse

FINE_STEPS = range(1, 11)
# A result that moves in coarse steps shows no noise in last bits, but stays flat and then jumps.
COARSE_STEPS = tuple(2**power for power in range(8, 45, 4))
STEPS = (0, *FINE_STEPS, *COARSE_STEPS)
MOST_ULPS_A_STEP = 16
STRIDES = (1, 16, 256)
_SPREAD = 5  # elements, from the first that differs to the last


class Moving(enum.StrEnum):
    """What is moved, in the order of trying. A function may need whole numbers to stay so."""

    NUMBERS = "numbers"  # integer arrays too, as floats
    FLOATS = "floats"
    FRACTIONS = "fractions"  # only the floats that are not whole


class Element(NamedTuple):
    """One element of a field."""

    field: Field
    at: tuple[int, ...]
    named_at: tuple[int, ...] = ()  # its index in the whole field, if this one is an excerpt

    @property
    def name(self) -> str:
        """The name under which a recording has its runs, such as "cov[0, 1]"."""
        return element_name(self.field, self.named_at or self.at)

    @property
    def values(self) -> tuple[Any, Any]:
        """Julia's value and Python's."""
        return cell(self.field.pair.left, self.at), cell(self.field.pair.right, self.at)

    @property
    def is_numeric(self) -> bool:
        """Whether both sides have a number there."""
        return all(isinstance(value, int | float | complex) for value in self.values)


def telling_elements(field: Field) -> list[Element]:
    """Return a failing field's worst element, its first, its widest gap and a spread of others.

    The worst may be noise around zero, or the end of a chaotic series, where a bug doesn't show.
    """
    left, right = field.pair.left, field.pair.right
    indices = [field.worst]
    if field.differing > 1 and object not in (left.dtype, right.dtype):
        fails = failing(left, right, field.limits).mask
        widest = map_blocks(_failing_gaps, float, left, right, fails).argmax()
        differing = np.flatnonzero(fails)
        first, *others = differing[np.linspace(0, len(differing) - 1, _SPREAD).astype(int)]
        indices += [index_at(position, left.shape) for position in (first, widest, *others)]
    elements = (Element(field, index) for index in dict.fromkeys(indices))
    return [element for element in elements if element.is_numeric]


def _failing_gaps(left: NDArray[Any], right: NDArray[Any], fails: NDArray[np.bool_]) -> Any:
    """Return each element's gap: 0 if that is not finite, and -1 if the element agrees."""
    with np.errstate(all="ignore"):
        gaps = np.abs(as_inexact(left) - as_inexact(right))
    return np.where(fails, np.where(np.isfinite(gaps), gaps, 0), -1)


def perturb_inputs(value: Any, moving: Moving, step: int) -> Any:
    """Return a plain value with each float moved by `step` times an odd number of ulps."""

    def ulps_for(sizes: NDArray[Any]) -> NDArray[Any]:
        return (_hashed(sizes, 0, MOST_ULPS_A_STEP // 2) * 2 + 1) * step

    return _move_floats(value, moving, ulps_for)


def scatter_inputs(value: Any, moving: Moving, step: int, stride: int) -> Any:
    """Return a plain value with each float moved by about 8 ulps for each step and stride.

    Unlike those of `perturb_inputs`, the steps are uneven, so no pattern of roundings repeats.
    """

    def ulps_for(sizes: NDArray[Any]) -> NDArray[Any]:
        length = 8 * stride if sizes.dtype == np.float64 else 8  # a narrow float has too few bits
        return (length * step - _hashed(sizes, step, length)).clip(min=0)

    return _move_floats(value, moving, ulps_for)


def map_floats(
    value: Any, move: Callable[[NDArray[Any]], NDArray[Any]], *, takes_integers: bool = False
) -> Any:
    """Return a plain value with `move` applied to each real array, or to each part of a number."""

    def inner(item: Any) -> Any:
        return map_floats(item, move, takes_integers=takes_integers)

    if isinstance(value, dict):
        moved = type(value)((key, inner(item)) for key, item in value.items())
        if isinstance(value, Record) and isinstance(moved, Record):
            moved.is_table = value.is_table
        return moved
    if isinstance(value, list | tuple):
        return type(value)(map(inner, value))
    if isinstance(value, Sparse):
        return Sparse(value.shape, value.rows, value.columns, inner(value.values))
    if isinstance(value, float | complex | np.inexact):
        return type(value)(inner(np.array([value]))[0])
    if not isinstance(value, np.ndarray):
        return value
    if takes_integers and value.dtype.kind in "iu":
        value = value.astype(np.float64)
    return _map_array(value, move)


def _map_array(value: NDArray[Any], move: Callable[[NDArray[Any]], NDArray[Any]]) -> NDArray[Any]:
    """Apply `move` to an array of floats, or to both parts of a complex one, and keep its mask."""
    if value.dtype.kind not in "fc":
        return value
    cells = np.ma.getdata(value).copy()
    if cells.dtype.kind == "c":
        cells.real, cells.imag = move(cells.real), move(cells.imag)
    else:
        cells = move(cells)
    return np.ma.MaskedArray(cells, value.mask) if isinstance(value, np.ma.MaskedArray) else cells


def _move_floats(
    value: Any, moving: Moving, ulps_for: Callable[[NDArray[Any]], NDArray[Any]]
) -> Any:
    """Return a plain value with each float moved by as many ulps as `ulps_for` gives its size."""

    def move_cells(cells: NDArray[Any]) -> NDArray[Any]:
        # Towards zero, so that each step is exact. Equal sizes move equally, so ties survive.
        sizes = np.abs(cells)
        with np.errstate(all="ignore"):
            move = np.spacing(sizes / 2).astype(np.float64) * 2 * ulps_for(sizes)
            stays = ~(np.abs(move) < sizes / 8)  # so do zeros, infinities and NaN
            if moving == Moving.FRACTIONS:
                stays |= sizes == np.rint(sizes)
            return np.where(stays, cells, cells - np.sign(cells) * move)

    def move_array(cells: NDArray[Any]) -> NDArray[Any]:
        return map_blocks(move_cells, cells.dtype, cells)

    return map_floats(value, move_array, takes_integers=moving == Moving.NUMBERS)


def _hashed(sizes: NDArray[Any], salt: int, count: int) -> NDArray[np.int64]:
    """Return a number below `count` for each size. Old recordings need these very ones."""
    bits = sizes.astype(np.float64).view(np.uint64) + np.uint64(salt * 0x51ED270B7F4A7C15 % 2**64)
    scrambled = (bits ^ bits >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)
    return np.asarray(scrambled % np.uint64(count), np.int64)
