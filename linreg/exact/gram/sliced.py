"""Sum the products of many rows: plan their digits, run the kernel in threads, and join the totals.

Z is a column of ones and then the powers of some columns, and W has the weights. The kernel in
`digits` multiplies each digit of WZ, on the left, with each digit of Z, on the right.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, product, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column, Floats
from linreg.exact.compiling import in_shares
from linreg.exact.gram.digits import add_rows, address_and_stride
from linreg.exact.gram.products import NARROW_BITS, PLACES, WIDE_BITS, WIDE_COST, Integers
from linreg.exact.splitting import BLOCK_ROWS

_LongIntegers = NDArray[np.object_]
_Powers = Sequence[tuple[int, int]]  # each is the index of a column, and an exponent
_Side = list[list[int]]  # for each column of WZ or of Z, the adjacent numbers whose sum it is

_SAMPLE_ROWS = 256
# A column gets the bits that it needs, up to the greater of these. Beyond, it takes several rounds.
_MOST_BITS, _MOST_BITS_OF_ALL = 284, 30_000
_MOST_SUMMANDS = 16  # of a power of a value in several parts
_MOST_ROWS_A_SHARE = 2**9 * BLOCK_ROWS  # its totals then stay below 2^63
_CELLS_WORTH_A_THREAD = 2**16


class SlicedSums(NamedTuple):
    """The lower half of ZᵀWZ for most rows, with each column taken before its divisor.

    Cell (i, j) counts units of 2^(left_exponents[i] + right_exponents[j]).
    """

    cells: _LongIntegers
    left_exponents: list[int]
    right_exponents: list[int]
    left_out: NDArray[np.intp]  # the rows that are missing, or don't fit the digits


class _Plan(NamedTuple):
    """The numbers that the kernel makes in each row: the arrays' values, and then products."""

    arrays: list[Floats]
    bits: int  # of a digit
    tops: list[int]  # for each number, the exponent above its first digit
    counts: list[int]  # of each number's digits
    factors: list[tuple[int, int]]  # for each product, the earlier numbers that it multiplies
    left: _Side
    right: _Side

    def add_product(self, first: int, second: int) -> int:
        """Plan the product of two numbers, and return its index."""
        self.factors.append((first, second))
        self.tops.append(self.tops[first] + self.tops[second])
        self.counts.append(self.counts[first] + self.counts[second])
        return len(self.tops) - 1


def sum_products(
    columns: Sequence[Column], powers: _Powers, weights: Floats | None, *, is_first_round: bool
) -> SlicedSums | None:
    """Sum the rows that fit the digits chosen from a sample.

    Return None if a power of a column in several parts would have too many summands.
    """
    if any(
        k > 1 and len(columns[column].exact.parts) ** k > _MOST_SUMMANDS for column, k in powers
    ):
        return None
    plan = _plan(columns, powers, weights, is_first_round=is_first_round)
    starts = np.array([0, *accumulate(plan.counts)])  # of each number's digits
    totals, is_left_out = _digit_totals(plan, starts)
    by_row, left_exponents = _join_digits(totals, plan, plan.left, starts)
    cells, right_exponents = _join_digits(by_row.T, plan, plan.right, starts)
    return SlicedSums(cells.T, left_exponents, right_exponents, np.flatnonzero(is_left_out))


def _plan(
    columns: Sequence[Column], powers: _Powers, weights: Floats | None, *, is_first_round: bool
) -> _Plan:
    """Choose the digits of each array, and the products that make the powers and weight them."""
    arrays = [] if weights is None else [weights]
    ones = len(arrays)
    arrays.append(np.broadcast_to(1.0, len(columns[0].values)))
    numbers = []  # for each column, those of its parts
    for column in columns:
        parts = column.exact.parts
        numbers.append(list(range(len(arrays), len(arrays) + len(parts))))
        arrays += parts
    tops, lengths = _bits_needed(arrays, is_first_round=is_first_round)
    uses = sum(k for _, k in powers) * (1 if weights is None else 2)
    lengths = np.minimum(lengths, max(_MOST_BITS, _MOST_BITS_OF_ALL // uses))
    # Only narrow digits can be multiplied by a weight, or raised.
    may_be_wide = weights is None and all(k == 1 for _, k in powers)
    bits, counts = _cheapest_digits(lengths, may_be_wide=may_be_wide)
    tops = np.maximum(tops, bits - 1020)  # so that the factor to scale by is finite
    plan = _Plan(arrays, bits, tops.tolist(), counts.tolist(), factors=[], left=[], right=[[ones]])
    raised = [[own] for own in numbers]  # each column's powers so far, from the first
    for index, exponent in powers:
        while len(raised[index]) < exponent:
            pairs = product(raised[index][-1], numbers[index])
            raised[index].append(list(starmap(plan.add_product, pairs)))
        plan.right.append(raised[index][exponent - 1])
    for summands in plan.right:
        if weights is None:
            plan.left.append(summands)
        else:  # the weights are number 0
            plan.left.append([plan.add_product(0, summand) for summand in summands])
    return plan


def _bits_needed(arrays: list[Floats], *, is_first_round: bool) -> tuple[Integers, Integers]:
    """Return each array's top exponent, and how many bits below it a sample of its values needs."""
    rows = len(arrays[0])
    chosen = np.linspace(0, rows - 1, min(rows, _SAMPLE_ROWS)).astype(np.intp)
    sample = np.array([array[chosen] for array in arrays])
    sample[~np.isfinite(sample)] = 0
    fractions, exponents = np.frexp(sample)
    is_used = fractions != 0
    tops = np.where(is_used, exponents, -1100).max(axis=1) + 2  # a sign, and room to grow
    tops = np.where(is_used.any(axis=1), tops, 2)
    mantissas = (fractions * 2.0**53).astype(np.int64)
    _, lowest_set_bits = np.frexp(mantissas & -mantissas)
    last_bits = exponents - 54 + lowest_set_bits
    needed = np.sort(np.where(is_used, tops[:, None] - last_bits, 1), axis=1)
    if is_first_round and len(chosen) < rows:  # leave a rare tiny value to a second round
        return tops, needed[:, -2]
    return tops, needed[:, -1]


def _cheapest_digits(lengths: Integers, *, may_be_wide: bool) -> tuple[int, Integers]:
    """Return the bits of a digit, and how many digits hold each of these lengths in bits."""
    narrow, wide = -(-lengths // NARROW_BITS), -(-lengths // WIDE_BITS)
    if may_be_wide and WIDE_COST * wide.sum() ** 2 < narrow.sum() ** 2:
        return WIDE_BITS, wide
    return NARROW_BITS, narrow


def _digits_of(side: _Side, starts: Integers) -> range:
    """Return the indices of the digits from a side's first number to its last."""
    return range(starts[min(map(min, side))], starts[max(map(max, side)) + 1])


def _digit_totals(plan: _Plan, starts: Integers) -> tuple[_LongIntegers, NDArray[np.bool_]]:
    """Return the sum of each left digit times each right one, and which rows were left out.

    Only the sums that the matrix's lower half needs are sure to be there.
    """
    left, right = _digits_of(plan.left, starts), _digits_of(plan.right, starts)
    # For each left digit, the end of the right ones that it is multiplied with.
    ends = np.arange(1, len(left) + 1)
    if left != right:
        stops = (_digits_of([summands], starts).stop - right.start for summands in plan.right)
        lengths = [len(_digits_of([summands], starts)) for summands in plan.left]
        ends = np.repeat(list(accumulate(stops, max)), lengths)
    rows = len(plan.arrays[0])
    addresses, strides = np.array([address_and_stride(array, rows) for array in plan.arrays]).T
    is_left_out = np.zeros(rows, bool)
    tops, factors = np.array(plan.tops), np.array(plan.factors, np.int64).reshape(-1, 2)
    places, sides = PLACES[plan.bits], (left.start, right.start)

    def sum_share(share: slice) -> Integers:
        totals = np.zeros((len(places), len(left), len(right)), np.int64)
        arrays = np.c_[addresses + share.start * strides, strides]
        add_rows(arrays, plan.bits, tops, starts, factors, sides, ends, totals, is_left_out[share])
        return totals if left != right else totals + np.tril(totals, -1).transpose(0, 2, 1)

    rows_worth_a_thread = _CELLS_WORTH_A_THREAD // len(plan.arrays)
    shares = in_shares(sum_share, rows, rows_worth_a_thread, _MOST_ROWS_A_SHARE)
    layers = reduce(np.add, (share.astype(object) for share in shares))
    return reduce(np.add, map(np.left_shift, layers, places)), is_left_out


def _join_digits(
    totals: _LongIntegers, plan: _Plan, side: _Side, starts: Integers
) -> tuple[_LongIntegers, list[int]]:
    """Join a row of totals for each digit into one for each column, and return their exponents."""
    offset = _digits_of(side, starts).start
    rows, exponents = [], []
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
