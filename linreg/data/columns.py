"""A column of numbers or dates, with the digits that float64 can't hold kept beside it."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EPOCH = np.datetime64("1970-01-01")
LARGEST_EXACT_INTEGER = 2**53
TICKS_A_DAY = {"D": 1, "h": 24, "m": 1_440} | {
    unit: 86_400 * 1_000**step
    for step, unit in enumerate(("s", "ms", "us", "ns", "ps", "fs", "as"))
}
FINEST_TICKS_A_DAY = TICKS_A_DAY["as"]


class Unrounded(NamedTuple):
    """A column's values with every digit: each is the sum of its parts, over `divisor`.

    The first part has NaN where a value is missing.
    """

    parts: tuple[Floats, ...]
    divisor: int = 1


class Column(NamedTuple):
    """A named column of numbers or dates."""

    name: str
    values: Floats  # NaN where missing
    is_dates: bool = False  # then the values are days since EPOCH
    unrounded: Unrounded | None = None  # for timestamps and long integers, which `values` rounds

    @property
    def exact(self) -> Unrounded:
        """The values with every digit, whether or not float64 rounds any."""
        return self.unrounded or Unrounded((self.values,))

    def at(self, row: int) -> Fraction:
        """Return the exact value in a row, which must not be missing."""
        parts, divisor = self.exact
        return sum((Fraction(part[row]) for part in parts), Fraction()) / divisor

    def nearest_zero(self) -> Fraction:
        """Return the finite value that is nearest 0, or 0 if there is none."""
        # As an origin, it rounds no value much further, and keeps close ones apart.
        sizes = np.where(np.isfinite(self.values), np.abs(self.values), np.inf)
        return self.at(int(sizes.argmin())) if sizes.min(initial=np.inf) < np.inf else Fraction()

    def minus(self, origin: Fraction) -> Floats:
        """Return the values less `origin`, subtracted before they are rounded."""
        # So close values keep their differences.
        (first, *rest), divisor = self.exact
        nearest, *remainders = _float_parts(origin * divisor, max(2, 1 + len(rest)))
        offsets = first - nearest
        for index, remainder in enumerate(remainders):
            offsets += rest[index] - remainder if index < len(rest) else -remainder
        return offsets / divisor if divisor > 1 else offsets

    def rows(self, which: NDArray[np.bool_] | NDArray[np.intp] | slice) -> "Column":
        """Return a column of these rows alone."""
        exact = self.unrounded
        kept = exact and Unrounded(tuple(part[which] for part in exact.parts), exact.divisor)
        return self._replace(values=self.values[which], unrounded=kept)

    def without(self, missing: NDArray[np.bool_]) -> "Column":
        """Return the column with these rows marked as missing."""
        (first, *rest), divisor = self.exact
        exact = self.unrounded and Unrounded((np.where(missing, np.nan, first), *rest), divisor)
        return self._replace(values=np.where(missing, np.nan, self.values), unrounded=exact)


def of_integers(name: str, integers: NDArray[Any]) -> Column:
    """Return the column of an array of integers, with every digit."""
    return _of_parts(name, _integer_parts(integers))


def of_timestamps(name: str, moments: NDArray[np.datetime64]) -> Column:
    """Return the column of an array of NumPy's dates, exact to their last tick."""
    unit, _ = np.datetime_data(moments.dtype)
    unit = unit if unit in TICKS_A_DAY else "D"  # weeks, months and years start on a day
    ticks, missing = moments.astype(f"M8[{unit}]", copy=False).view(np.int64), np.isnat(moments)
    parts = _integer_parts(np.where(missing, 0, ticks) if missing.any() else ticks)
    parts[0][missing] = np.nan
    return _of_ticks(name, parts, TICKS_A_DAY[unit])


def of_objects(name: str, cells: Sequence[Any], *, is_dates: bool = False) -> Column:
    """Return the column of some real numbers, with NaN for missing. Integers stay exact.

    If it `is_dates`, the cells count the finest ticks since `EPOCH`.
    """
    divisor = 1
    if is_dates:
        common = math.gcd(FINEST_TICKS_A_DAY, *(cell for cell in cells if cell == cell))
        cells, divisor = [cell // common for cell in cells], FINEST_TICKS_A_DAY // common
    parts = [np.array(cells, np.float64)]
    # What float64 rounded off each long integer goes into further parts, until nothing is left.
    rests = {
        row: int(cells[row]) - int(parts[0][row])
        for row in np.flatnonzero(np.abs(parts[0]) >= LARGEST_EXACT_INTEGER).tolist()
        if isinstance(cells[row], int | np.integer)
    }
    while any(rests.values()):
        parts.append(np.zeros(len(cells)))
        parts[-1][list(rests)] = list(map(float, rests.values()))
        rests = {row: rest - int(float(rest)) for row, rest in rests.items()}
    if is_dates:
        return _of_ticks(name, tuple(parts), divisor)
    return _of_parts(name, tuple(parts))


def beside(origin: Fraction, offsets: Floats) -> Column:
    """Return the column of `origin` + `offsets`, which float64 alone might not tell apart."""
    nearest, rest = _float_parts(origin, 2)
    parts = (np.full(len(offsets), nearest), offsets + rest)
    return Column("", parts[0] + parts[1], unrounded=Unrounded(parts))


def are_complete(columns: Sequence[Column]) -> NDArray[np.bool_]:
    """Return for each row whether every column has a value in it."""
    return ~reduce(np.logical_or, (np.isnan(column.values) for column in columns))


def concatenated(pieces: Sequence[Column]) -> Column:
    """Join one or more columns end to end, under the first one's name.

    Pieces of dates must have one unit, except those in which every date is missing.
    """
    values = np.concatenate([piece.values for piece in pieces])
    if not any(piece.unrounded for piece in pieces):
        return pieces[0]._replace(values=values)
    divisors = {piece.exact.divisor for piece in pieces if not np.isnan(piece.values).all()}
    (divisor,) = divisors or {1}
    parts = tuple(
        np.concatenate([_part_or_zeros(piece, index) for piece in pieces])
        for index in range(max(len(piece.exact.parts) for piece in pieces))
    )
    return pieces[0]._replace(values=values, unrounded=Unrounded(parts, divisor))


def _part_or_zeros(column: Column, index: int) -> Floats:
    parts = column.exact.parts
    return parts[index] if index < len(parts) else np.zeros(len(column.values))


def _of_parts(name: str, parts: tuple[Floats, ...]) -> Column:
    """Return the column of the numbers that these parts add up to."""
    return Column(name, parts[0], unrounded=Unrounded(parts) if len(parts) > 1 else None)


def _of_ticks(name: str, parts: tuple[Floats, ...], ticks_a_day: int) -> Column:
    """Return the column of the dates whose ticks these parts add up to."""
    if ticks_a_day == 1 and len(parts) == 1:
        return Column(name, parts[0], is_dates=True)
    return Column(
        name, parts[0] / float(ticks_a_day), is_dates=True, unrounded=Unrounded(parts, ticks_a_day)
    )


def _integer_parts(integers: NDArray[Any]) -> tuple[Floats, ...]:
    """Return the nearest floats, and then what they round off, if anything."""
    nearest = integers.astype(np.float64)
    if integers.itemsize < 8 or not len(nearest):
        return (nearest,)
    if max(-nearest.min(), nearest.max()) < LARGEST_EXACT_INTEGER:
        return (nearest,)
    # Without its last 11 bits, a 64-bit integer is a float; and its rounding lies near that.
    low = integers & 2047
    rest = (integers - low).astype(np.float64) - nearest + low.astype(np.float64)
    return (nearest, rest) if rest.any() else (nearest,)


def _float_parts(value: Fraction, count: int) -> list[float]:
    """Return `count` floats, each the nearest to what those before it leave of the value."""
    parts = []
    for _ in range(count):
        parts.append(float(value))
        value -= Fraction(parts[-1])
    return parts
