"""The Gram matrix of many rows: plan their digits, sum on several threads, and join the totals."""

from functools import reduce
from itertools import accumulate, product, starmap
from typing import NamedTuple

import numpy as np
from flint import fmpq_mat
from numpy.typing import NDArray

from linreg.data.columns import Floats
from linreg.exact.compiling import in_shares
from linreg.exact.gram.digits import add_rows, located
from linreg.exact.gram.matrix import Objects, Rationals, Rows, as_rationals, power_of_two
from linreg.exact.gram.products import NARROW_BITS, PLACES, WIDE_BITS, WIDE_COST, Integers
from linreg.exact.splitting import BLOCK_ROWS

_SAMPLE_ROWS = 256
# A column gets the bits that it needs, up to the greater of these. Beyond, it takes several rounds.
_MOST_BITS, _MOST_BITS_OF_ALL = 284, 30_000
_MOST_SUMMANDS = 16  # of a power of a value in several parts
_MOST_ROWS_A_SHARE = 2**9 * BLOCK_ROWS  # its totals then stay below 2^63
_CELLS_WORTH_A_THREAD = 2**16


class _Plan(NamedTuple):
    """Numbers are the cut arrays, and then products of earlier numbers."""

    arrays: list[Floats]
    bits: int  # of a digit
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
    if any(
        k > 1 and len(rows.columns[at].exact.parts) ** k > _MOST_SUMMANDS for at, k in rows.powers
    ):
        return fmpq_mat(size, size), np.arange(rows.length)
    plan = _plan(rows, is_second_try)
    starts = np.array([0, *accumulate(plan.counts)])
    totals, left_out = _totals(plan, starts, rows.length)
    by_row, left = _joined(totals, plan, plan.left, starts)
    cells, right = _joined(by_row.T, plan, plan.right, starts)
    divisors = [1, *(rows.columns[column].exact.divisor ** k for column, k in rows.powers)]
    units = [
        [power_of_two(exponent) / d for exponent, d in zip(side, divisors, strict=True)]
        for side in (left, right)
    ]
    return as_rationals(cells.T, *units), np.flatnonzero(left_out)


def _plan(rows: Rows, is_second_try: bool) -> _Plan:
    arrays = [] if rows.weights is None else [rows.weights]
    ones = len(arrays)
    arrays.append(np.broadcast_to(1.0, rows.length))
    numbers = []
    for parts, _ in (column.exact for column in rows.columns):
        numbers.append(list(range(len(arrays), len(arrays) + len(parts))))
        arrays += parts
    tops, lengths = _bits_needed(arrays, is_second_try)
    uses = sum(k for _, k in rows.powers) * (1 if rows.weights is None else 2)
    lengths = np.minimum(lengths, max(_MOST_BITS, _MOST_BITS_OF_ALL // uses))
    narrow, wide = -(-lengths // NARROW_BITS), -(-lengths // WIDE_BITS)
    # Only narrow digits can be multiplied by a weight, or raised.
    is_plain = rows.weights is None and all(k == 1 for _, k in rows.powers)
    is_wide = is_plain and WIDE_COST * wide.sum() ** 2 < narrow.sum() ** 2
    bits, counts = (WIDE_BITS, wide) if is_wide else (NARROW_BITS, narrow)
    tops = np.maximum(tops, bits - 1020)  # so that the factor to scale by is finite
    plan = _Plan(arrays, bits, tops.tolist(), counts.tolist(), [], [], [[ones]])
    raised = [[parts] for parts in numbers]  # each column's powers so far, from the first
    for column, exponent in rows.powers:
        while len(raised[column]) < exponent:
            pairs = product(raised[column][-1], numbers[column])
            raised[column].append(list(starmap(plan.product, pairs)))
        plan.right.append(raised[column][exponent - 1])
    for summands in plan.right:
        plan.left.append(
            summands if rows.weights is None else [plan.product(0, summand) for summand in summands]
        )
    return plan


def _bits_needed(arrays: list[Floats], is_second_try: bool) -> tuple[Integers, Integers]:
    """Each one's top, and its length. At first, leave a rare tiny value to a second round."""
    rows = len(arrays[0])
    chosen = np.linspace(0, rows - 1, min(rows, _SAMPLE_ROWS)).astype(np.intp)
    sample = np.array([array[chosen] for array in arrays])
    sample[~np.isfinite(sample)] = 0
    fractions, exponents = np.frexp(sample)
    is_used = fractions != 0
    tops = np.where(is_used, exponents, -1100).max(axis=1) + 2  # a sign, and room to grow
    tops = np.where(is_used.any(axis=1), tops, 2)
    mantissas = (fractions * 2.0**53).astype(np.int64)
    last_bits = exponents - 54 + np.frexp(mantissas & -mantissas)[1]
    needed = np.sort(np.where(is_used, tops[:, None] - last_bits, 1), axis=1)
    lengths = needed[:, -1] if is_second_try or len(chosen) == rows else needed[:, -2]
    return tops, lengths


def _span(side: list[list[int]], starts: Integers) -> range:
    return range(starts[min(map(min, side))], starts[max(map(max, side)) + 1])


def _totals(plan: _Plan, starts: Integers, rows: int) -> tuple[Objects, NDArray[np.bool_]]:
    """For each left digit with each right one, at least where the matrix's lower half needs it."""
    left, right = _span(plan.left, starts), _span(plan.right, starts)
    ends = np.arange(1, len(left) + 1)
    if left != right:
        needed = accumulate(
            (_span([summands], starts).stop - right.start for summands in plan.right), max
        )
        ends = np.repeat(list(needed), [len(_span([summands], starts)) for summands in plan.left])
    arrays = np.array([located(array, rows) for array in plan.arrays])
    left_out = np.zeros(rows, bool)
    tops, factors = np.array(plan.tops), np.array(plan.factors, np.int64).reshape(-1, 2)
    places = PLACES[plan.bits]

    def add(share: slice) -> Integers:
        totals = np.zeros((len(places), len(left), len(right)), np.int64)
        moved = np.c_[arrays[:, 0] + share.start * arrays[:, 1], arrays[:, 1]]
        sides = (left.start, right.start)
        add_rows(moved, plan.bits, tops, starts, factors, sides, ends, totals, left_out[share])
        return totals if left != right else totals + np.tril(totals, -1).transpose(0, 2, 1)

    shares = in_shares(add, rows, _CELLS_WORTH_A_THREAD // len(arrays), _MOST_ROWS_A_SHARE)
    layers = reduce(np.add, (share.astype(object) for share in shares))
    return reduce(np.add, map(np.left_shift, layers, places)), left_out


def _joined(
    totals: Objects, plan: _Plan, side: list[list[int]], starts: Integers
) -> tuple[Objects, list[int]]:
    """One row of integers for each column, from a row for each digit. And each one's exponent."""
    offset, rows, exponents = _span(side, starts).start, [], []
    for summands in side:
        lowest = min(plan.tops[summand] - plan.bits * plan.counts[summand] for summand in summands)
        first, *others = (
            totals[starts[summand] - offset + place]
            << (plan.tops[summand] - plan.bits * (place + 1) - lowest)
            for summand in summands
            for place in range(plan.counts[summand])
        )
        rows.append(sum(others, first))
        exponents.append(lowest)
    return np.array(rows, object), exponents
