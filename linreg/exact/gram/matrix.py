"""Exact sums of products of many columns: the Gram matrix ZᵀWZ."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, product
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat
from numpy.typing import NDArray

from linreg.data.columns import Column, Floats
from linreg.data.converting import refuse_infinity
from linreg.errors import DataError

Rationals = Any  # an fmpq_mat; flint has no types
Objects = NDArray[np.object_]

COMPILE_FROM_CELLS = 5_000
_LOADED_KERNEL_WINS_FROM_CELLS = 1_200
_CELLS_AT_A_TIME = 2**19
_SKIP_ZEROS_FROM_COLUMNS = 32
_ZERO = fmpq()


class Power(NamedTuple):
    """A column of Z: one of the given columns, raised exactly."""

    column: int
    exponent: int = 1


class Rows(NamedTuple):
    """Z is a column of ones, then `powers`."""

    columns: Sequence[Column]
    powers: Sequence[Power]
    weights: Floats | None = None

    def taken(self, which: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Rows":
        weights = None if self.weights is None else self.weights[which]
        return Rows([column.rows(which) for column in self.columns], self.powers, weights)

    @property
    def length(self) -> int:
        return len(self.columns[0].values)


@dataclass(frozen=True)
class Gram:
    n: int  # complete rows, less those of weight 0
    n_dropped: int
    matrix: Rationals

    def __add__(self, other: "Gram") -> "Gram":
        return Gram(self.n + other.n, self.n_dropped + other.n_dropped, self.matrix + other.matrix)

    def __reduce__(self) -> tuple[Any, ...]:
        top, bottom = self.matrix.numer_denom()
        cells = [list(map(int, row)) for row in top.tolist()]
        return _unpickled, (self.n, self.n_dropped, cells, int(bottom))


def gram_of(rows: Rows, compile_from_cells: int = COMPILE_FROM_CELLS) -> Gram:
    """Sum the complete rows. Columns of zeros, as a large factor has many of, are skipped."""
    if len(rows.columns) < _SKIP_ZEROS_FROM_COLUMNS or not rows.length:
        return _gram_of_all(rows, compile_from_cells)
    used = [at for at, column in enumerate(rows.columns) if column.values[0] or column.values.any()]
    if not 0 < 2 * len(used) <= len(rows.columns):
        return _gram_of_all(rows, compile_from_cells)
    places = {column: place for place, column in enumerate(used)}
    kept = {at: power for at, power in enumerate(rows.powers, 1) if power.column in places}
    powers = [Power(places[column], exponent) for column, exponent in kept.values()]
    fewer = Rows([rows.columns[at] for at in used], powers, rows.weights)
    gram = _gram_of_all(fewer, compile_from_cells)
    matrix = fmpq_mat(len(rows.powers) + 1, len(rows.powers) + 1)
    for place, cell in zip(product([0, *kept], repeat=2), gram.matrix.entries(), strict=True):
        matrix[place] = cell
    return Gram(gram.n, gram.n_dropped, matrix)


def _gram_of_all(rows: Rows, compile_from_cells: int) -> Gram:
    size = len(rows.powers) + 1
    total, given = fmpq_mat(size, size), rows
    loaded = "linreg.exact.gram.sliced" in sys.modules
    fewest = _LOADED_KERNEL_WINS_FROM_CELLS if loaded else compile_from_cells
    dropped, is_complete = 0, False
    while rows.length * size >= fewest:
        from linreg.exact.gram import sliced

        part, left = sliced.gram(rows, is_second_try=is_complete)
        total += part
        is_stuck = is_complete and 2 * len(left) > rows.length
        rows, missing = _complete(rows.taken(left), given)
        dropped, is_complete = dropped + missing, True
        if is_stuck:
            break
    if not is_complete:
        rows, dropped = _complete(rows, given)
    step = max(1, _CELLS_AT_A_TIME // size)
    for start in range(0, rows.length, step):
        total += _by_integers(rows.taken(slice(start, start + step)))
    return Gram(given.length - dropped - _weightless(given), dropped, total)


def as_rationals(cells: Objects, left: Sequence[Any], right: Sequence[Any]) -> Rationals:
    """The symmetric matrix whose lower half is `cells`, in the units `left[i] · right[j]`."""
    size, entries = len(cells), []
    for index, (row, unit) in enumerate(zip(cells.tolist(), left, strict=True)):
        entries += [
            unit * other * cell for cell, other in zip(row[: index + 1], right, strict=False)
        ]
        entries[-1] /= 2
        entries += [_ZERO] * (size - index - 1)
    half = fmpq_mat(size, size, entries)
    return half + half.transpose()


def power_of_two(exponent: int) -> Any:
    return fmpq(1 << max(0, exponent), 1 << max(0, -exponent))


def _unpickled(n: int, n_dropped: int, cells: list[list[int]], denominator: int) -> Gram:
    return Gram(n, n_dropped, fmpq_mat(fmpz_mat(cells)) / denominator)


def _complete(rows: Rows, given: Rows) -> tuple[Rows, int]:
    """Return the rows that have every value, and how many were dropped."""
    weights = [] if rows.weights is None else [rows.weights]
    cells = np.array([*(column.values for column in rows.columns), *weights])
    if np.isfinite(cells).all():
        return rows, 0
    if np.isinf(cells).any():
        for column in given.columns:
            refuse_infinity(column.values, column.name)
        raise DataError("a weight is infinite")
    keep = np.flatnonzero(~np.isnan(cells).any(axis=0))
    return rows.taken(keep), rows.length - len(keep)


def _weightless(rows: Rows) -> int:
    if rows.weights is None or not len(zeros := np.flatnonzero(rows.weights == 0)):
        return 0
    return _complete(rows.taken(zeros), rows)[0].length


def _by_integers(rows: Rows) -> Rationals:
    weights = [] if rows.weights is None else [Column("", rows.weights)]
    integers, own_units = _as_integers([*rows.columns, *weights])
    cells = [np.ones(rows.length, object)]
    cells += [integers[column] ** k if k > 1 else integers[column] for column, k in rows.powers]
    units = [fmpq(1), *(own_units[column] ** k for column, k in rows.powers)]
    left = right = fmpz_mat([term.tolist() for term in cells])
    if weights:
        weighted = map(mul, right.entries(), cycle(map(fmpz, integers[-1])))
        left = fmpz_mat(len(cells), rows.length, list(weighted))
    products = np.array((left * right.transpose()).tolist(), object)
    return as_rationals(products, [own_units[-1] * k for k in units] if weights else units, units)


def _as_integers(columns: list[Column]) -> tuple[Objects, list[Any]]:
    """Return the columns as whole multiples of a unit each, and those units."""
    exact = [column.exact for column in columns]
    counts = [len(column.parts) for column in exact]
    firsts = [0, *accumulate(counts[:-1])]
    fractions, exponents = np.frexp([part for column in exact for part in column.parts])
    lowest = np.minimum.reduceat(exponents.min(1, initial=1100, where=fractions != 0), firsts)
    shifts = np.maximum(exponents - lowest.repeat(counts)[:, None], 0).astype(object)
    integers = (fractions * 2.0**53).astype(np.int64).astype(object) << shifts
    units = [
        power_of_two(k - 53) / column.divisor
        for k, column in zip(lowest.tolist(), exact, strict=True)
    ]
    return np.add.reduceat(integers, firsts), units
