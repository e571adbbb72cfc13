"""Exact sums of products of many columns: the Gram matrix ZᵀWZ.

Few rows are summed as Python's integers. Many go to the kernel in `sliced`, which may leave some.
"""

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

COMPILE_FROM_CELLS = 5_000
_LOADED_KERNEL_WINS_FROM_ROWS = 128
_CELLS_AT_A_TIME = 2**19
_SKIP_ZEROS_FROM_COLUMNS = 32
_ZERO = fmpq()


class Power(NamedTuple):
    """A column of Z: one of the given columns, raised exactly."""

    column: int
    exponent: int = 1


class Rows(NamedTuple):
    """The rows to sum. Z is a column of ones and then `powers`, and W has the `weights`."""

    columns: Sequence[Column]
    powers: Sequence[Power]
    weights: Floats | None = None

    @property
    def length(self) -> int:
        """The number of rows."""
        return len(self.columns[0].values)

    @property
    def width(self) -> int:
        """The number of columns of Z."""
        return len(self.powers) + 1

    def taken(self, which: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Rows":
        """Return these rows alone."""
        weights = None if self.weights is None else self.weights[which]
        return Rows([column.rows(which) for column in self.columns], self.powers, weights)


@dataclass(frozen=True)
class Gram:
    """The exact matrix ZᵀWZ of some rows. Those of several parts add up to that of the whole."""

    n: int  # complete rows, less those of weight 0
    n_dropped: int
    matrix: Rationals

    def __add__(self, other: "Gram") -> "Gram":
        return Gram(self.n + other.n, self.n_dropped + other.n_dropped, self.matrix + other.matrix)

    def __reduce__(self) -> tuple[Any, ...]:
        top, bottom = self.matrix.numer_denom()
        cells = [list(map(int, row)) for row in top.tolist()]
        return _unpickled, (self.n, self.n_dropped, cells, int(bottom))


def _unpickled(n: int, n_dropped: int, cells: list[list[int]], denominator: int) -> Gram:
    return Gram(n, n_dropped, fmpq_mat(fmpz_mat(cells)) / denominator)


def gram_of(rows: Rows, compile_from_cells: int = COMPILE_FROM_CELLS) -> Gram:
    """Sum the complete rows, and refuse an infinity.

    numba is loaded only if Z has `compile_from_cells` or more.
    """
    if len(rows.columns) < _SKIP_ZEROS_FROM_COLUMNS or not rows.length:
        return _gram_of_all_columns(rows, compile_from_cells)
    # A large factor has many columns of zeros in each block. They are skipped if most are.
    nonzero = [
        index
        for index, column in enumerate(rows.columns)
        if column.values[0] or column.values.any()
    ]
    if not 0 < 2 * len(nonzero) <= len(rows.columns):
        return _gram_of_all_columns(rows, compile_from_cells)
    new_index = {old: new for new, old in enumerate(nonzero)}
    kept = {place: power for place, power in enumerate(rows.powers, 1) if power.column in new_index}
    powers = [Power(new_index[column], exponent) for column, exponent in kept.values()]
    fewer = Rows([rows.columns[index] for index in nonzero], powers, rows.weights)
    gram = _gram_of_all_columns(fewer, compile_from_cells)
    matrix = fmpq_mat(rows.width, rows.width)
    for place, cell in zip(product([0, *kept], repeat=2), gram.matrix.entries(), strict=True):
        matrix[place] = cell
    return Gram(gram.n, gram.n_dropped, matrix)


def _gram_of_all_columns(given: Rows, compile_from_cells: int) -> Gram:
    """Sum by the kernel for as many rounds as that pays, and what is left by integers."""
    is_loaded = "linreg.exact.gram.sliced" in sys.modules
    fewest_cells = _LOADED_KERNEL_WINS_FROM_ROWS * given.width if is_loaded else compile_from_cells
    total, rows = fmpq_mat(given.width, given.width), given
    dropped, rounds = 0, 0
    while rows.length * rows.width >= fewest_cells:
        part, left_out = _by_kernel(rows, is_first_round=not rounds)
        total += part
        is_stuck = rounds > 0 and 2 * len(left_out) > rows.length
        rows, missing = _complete(rows.taken(left_out), given)
        dropped += missing
        rounds += 1
        if is_stuck:
            break
    if not rounds:
        rows, dropped = _complete(rows, given)
    step = max(1, _CELLS_AT_A_TIME // given.width)
    for start in range(0, rows.length, step):
        total += _by_integers(rows.taken(slice(start, start + step)))
    return Gram(given.length - dropped - _count_weightless(given), dropped, total)


def _complete(rows: Rows, given: Rows) -> tuple[Rows, int]:
    """Return the rows that have every value, and how many were dropped.

    An infinity is refused by its index in `given`, which these rows came from.
    """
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


def _count_weightless(rows: Rows) -> int:
    """Count the complete rows whose weight is 0."""
    if rows.weights is None or not len(zeros := np.flatnonzero(rows.weights == 0)):
        return 0
    complete, _ = _complete(rows.taken(zeros), rows)
    return complete.length


def _by_kernel(rows: Rows, *, is_first_round: bool) -> tuple[Rationals, NDArray[np.intp]]:
    """Return the matrix of the rows that the kernel takes, and the indices of the others."""
    from linreg.exact.gram import sliced  # numba is slow to load

    sums = sliced.sum_products(
        rows.columns, rows.powers, rows.weights, is_first_round=is_first_round
    )
    if sums is None:
        return fmpq_mat(rows.width, rows.width), np.arange(rows.length)
    divisors = [1, *(rows.columns[column].exact.divisor ** k for column, k in rows.powers)]
    left, right = (
        [_power_of_two(k) / divisor for k, divisor in zip(exponents, divisors, strict=True)]
        for exponents in (sums.left_exponents, sums.right_exponents)
    )
    return _symmetric_matrix(sums.cells, left, right), sums.left_out


def _by_integers(rows: Rows) -> Rationals:
    """Return the matrix of complete rows, by multiplying long integers."""
    weights = [] if rows.weights is None else [Column("", rows.weights)]
    integers, own_units = _as_integers([*rows.columns, *weights])
    cells = [np.ones(rows.length, object)]
    cells += [integers[column] ** k if k > 1 else integers[column] for column, k in rows.powers]
    left = right = fmpz_mat([term.tolist() for term in cells])
    left_units = right_units = [fmpq(1), *(own_units[column] ** k for column, k in rows.powers)]
    if weights:
        weighted = map(mul, right.entries(), cycle(map(fmpz, integers[-1])))
        left = fmpz_mat(len(cells), rows.length, list(weighted))
        left_units = [own_units[-1] * unit for unit in right_units]
    products = np.array((left * right.transpose()).tolist(), object)
    return _symmetric_matrix(products, left_units, right_units)


def _as_integers(columns: list[Column]) -> tuple[NDArray[np.object_], list[Any]]:
    """Return the columns as whole multiples of a unit each, and those units."""
    exact = [column.exact for column in columns]
    part_counts = [len(column.parts) for column in exact]
    first_parts = [0, *accumulate(part_counts[:-1])]
    fractions, exponents = np.frexp([part for column in exact for part in column.parts])
    # A column's unit is the last bit of its smallest value.
    lowest = np.minimum.reduceat(exponents.min(1, initial=1100, where=fractions != 0), first_parts)
    shifts = np.maximum(exponents - lowest.repeat(part_counts)[:, None], 0).astype(object)
    integers = (fractions * 2.0**53).astype(np.int64).astype(object) << shifts
    units = [
        _power_of_two(exponent - 53) / column.divisor
        for exponent, column in zip(lowest.tolist(), exact, strict=True)
    ]
    return np.add.reduceat(integers, first_parts), units


def _symmetric_matrix(
    cells: NDArray[np.object_], left: Sequence[Any], right: Sequence[Any]
) -> Rationals:
    """Return the symmetric matrix whose lower half is `cells`, in units of `left[i] · right[j]`."""
    size, entries = len(cells), []
    for index, (row, unit) in enumerate(zip(cells.tolist(), left, strict=True)):
        entries += [
            unit * other * cell for cell, other in zip(row[: index + 1], right, strict=False)
        ]
        entries[-1] /= 2  # the diagonal is added twice
        entries += [_ZERO] * (size - index - 1)
    half = fmpq_mat(size, size, entries)
    return half + half.transpose()


def _power_of_two(exponent: int) -> Any:
    return fmpq(1 << max(0, exponent), 1 << max(0, -exponent))
