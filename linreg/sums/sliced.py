"""The Gram matrix of many rows: numba cuts them into digits, and BLAS multiplies those exactly."""

from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from linreg.columns import Floats
from linreg.sums.compiling import most_threads, other_threads
from linreg.sums.digits import BITS, BLOCK_ROWS, Integers, cut_blocks
from linreg.sums.gram import Objects, Rationals, Rows, as_rationals, power_of_two

_SAMPLE_ROWS = 256
_MOST_DIGITS = 12  # a column that needs more takes several rounds, or Python's integers
_MOST_ROWS_A_SHARE = 2**9 * BLOCK_ROWS  # its totals then stay below 2^63
_SCRATCH_CELLS = 2**16  # so that the digits stay in the processor's cache
_CELLS_WORTH_A_THREAD = 2**19


class _Plan(NamedTuple):
    """Numbers are the cut arrays, and then products of earlier numbers."""

    arrays: list[Floats | None]  # None for ones
    tops: list[int]
    counts: list[int]  # of digits
    factors: list[tuple[int, int]]
    # For each column of WZ and of Z, the numbers whose sum it is. Each list's numbers are adjacent.
    left: list[list[int]]
    right: list[list[int]]

    def product(self, first: int, second: int) -> int:
        self.factors.append((first, second))
        self.tops.append(self.tops[first] + self.tops[second])
        self.counts.append(self.counts[first] + self.counts[second])
        return len(self.tops) - 1


def gram(rows: Rows, *, is_second_try: bool) -> tuple[Rationals, NDArray[np.intp]]:
    """Of the rows that fit the digits chosen from a sample. And which rows are left."""
    size = len(rows.powers) + 1
    if any(k > 1 and len(rows.columns[column].exact.parts) > 1 for column, k in rows.powers):
        return fmpq_mat(size, size), np.arange(rows.length)
    plan = _plan(rows, is_second_try)
    starts = np.array([0, *accumulate(plan.counts)])
    threads = max(1, min(most_threads(), rows.length * int(starts[-1]) // _CELLS_WORTH_A_THREAD))
    rounds = -(-rows.length // (threads * _MOST_ROWS_A_SHARE))
    step = -(-rows.length // (threads * rounds))

    def share(start: int) -> tuple[Integers, NDArray[np.intp]]:
        return _share(plan, starts, start, min(start + step, rows.length))

    if step == rows.length:
        shares = [share(0)]
    else:
        with _blas().limit(limits=1):  # our threads fill the cores
            firsts = range(0, rows.length, step)
            others = other_threads().map(share, [k for k in firsts if k // step % threads])
            shares = [*map(share, firsts[::threads]), *others]
    totals = np.sum([each.astype(object) for each, _ in shares], axis=0)
    divisors = [1, *(rows.columns[column].exact.divisor ** k for column, k in rows.powers)]
    by_row, left = _joined(totals, plan, plan.left, starts)
    cells, right = _joined(by_row.T, plan, plan.right, starts)
    units = [
        [power_of_two(each) / fmpq(d) for each, d in zip(side, divisors, strict=True)]
        for side in (left, right)
    ]
    return as_rationals(cells.T, *units), np.concatenate([each for _, each in shares])


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _plan(rows: Rows, is_second_try: bool) -> _Plan:
    arrays: list[Floats | None] = [] if rows.weights is None else [rows.weights]
    ones = len(arrays)
    arrays.append(None)
    numbers = []
    for parts, _ in (each.exact for each in rows.columns):
        numbers.append(list(range(len(arrays), len(arrays) + len(parts))))
        arrays += parts
    tops, counts = _digits_needed(arrays, rows.length, is_second_try)
    plan = _Plan(arrays, tops, counts, [], [], [[ones]])
    for column, exponent in rows.powers:  # each power follows the one below it
        is_given = exponent == 1
        plan.right.append(
            numbers[column] if is_given else [plan.product(plan.right[-1][0], numbers[column][0])]
        )
    for summands in plan.right:
        plan.left.append(
            summands if rows.weights is None else [plan.product(0, each) for each in summands]
        )
    return plan


def _digits_needed(
    arrays: list[Floats | None], rows: int, is_second_try: bool
) -> tuple[list[int], list[int]]:
    """At first, leave a rare value that is very small to a second round, and save a digit."""
    chosen = np.linspace(0, rows - 1, min(rows, _SAMPLE_ROWS)).astype(np.intp)
    sample = np.array([np.ones(len(chosen)) if each is None else each[chosen] for each in arrays])
    sample[~np.isfinite(sample)] = 0
    fractions, exponents = np.frexp(sample)
    is_used = fractions != 0
    tops = np.where(is_used, exponents, -1100).max(axis=1) + 2  # a sign, and room to grow
    tops = np.clip(np.where(is_used.any(axis=1), tops, 2), -990, 1030)
    mantissas = (fractions * 2.0**53).astype(np.int64)
    last_bits = exponents - 54 + np.frexp(mantissas & -mantissas)[1]
    needed = np.sort(np.where(is_used, -((last_bits - tops[:, None]) // BITS), 1), axis=1)
    counts = needed[:, -1] if is_second_try or len(chosen) == rows else needed[:, -2]
    return tops.tolist(), np.clip(counts, 1, _MOST_DIGITS).tolist()


def _span(side: list[list[int]], starts: Integers) -> slice:
    numbers = [each for summands in side for each in summands]
    return slice(starts[min(numbers)], starts[max(numbers) + 1])


def _share(
    plan: _Plan, starts: Integers, first: int, end: int
) -> tuple[Integers, NDArray[np.intp]]:
    blocks = max(
        1, min(_SCRATCH_CELLS // (BLOCK_ROWS * int(starts[-1])), -(-(end - first) // BLOCK_ROWS))
    )
    step = blocks * BLOCK_ROWS
    cells, digits = np.ones((len(plan.arrays), step)), np.empty((blocks, starts[-1], BLOCK_ROWS))
    left, right = (digits[:, _span(side, starts)] for side in (plan.left, plan.right))
    products = np.empty((blocks, left.shape[1], right.shape[1]))
    totals, misfits = np.zeros(products.shape, np.int64), np.zeros(end - first + step)
    misfits[end - first :] = 1  # the last block's padding
    tops, factors = np.array(plan.tops), np.array(plan.factors, np.int64).reshape(-1, 2)
    copies = [
        (own, each[first:end])
        for own, each in zip(cells, plan.arrays, strict=True)
        if each is not None
    ]
    for start in range(0, end - first, step):
        for own, array in copies:
            part = array[start : start + step]
            own[: len(part)] = part
        cut_blocks(cells, tops, starts, factors, digits, misfits[start : start + step])
        np.matmul(left, right.transpose(0, 2, 1), out=products)
        totals += products.astype(np.int64)
    return totals.sum(axis=0), first + np.flatnonzero(misfits[: end - first])


def _joined(
    totals: Objects, plan: _Plan, side: list[list[int]], starts: Integers
) -> tuple[Objects, list[int]]:
    """One row of integers for each column, from a row for each digit. And each one's exponent."""
    offset, rows, exponents = _span(side, starts).start, [], []
    for summands in side:
        lowest = min(plan.tops[each] - BITS * plan.counts[each] for each in summands)
        rows.append(
            sum(
                totals[starts[each] - offset + place]
                << (plan.tops[each] - BITS * (place + 1) - lowest)
                for each in summands
                for place in range(plan.counts[each])
            )
        )
        exponents.append(lowest)
    return np.array(rows, object), exponents
