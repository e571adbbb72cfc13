"""Compare printed output: numbers as far as their digits are evidence, and the text around them."""

import re
from collections import Counter
from decimal import MAX_EMAX, MIN_EMIN, ROUND_UP, Context, Decimal, DecimalTuple
from enum import IntEnum, auto
from itertools import zip_longest
from typing import NamedTuple

from parity.compare.printed_lines import (
    Line,
    is_bare_row,
    is_elided,
    lines_of,
    split_numbers,
    unspaced,
)

_SHARED_DIGITS = 9
_FEWEST_ROUNDED_DIGITS = 4
_LARGEST_COUNT_IN_A_FLOAT = 2**53
_HALF = Decimal("0.5")
_WIDE = Context(prec=50, rounding=ROUND_UP, Emax=MAX_EMAX, Emin=MIN_EMIN)  # no gap shrinks
_LONE_ZERO = re.compile(r"\.0(?![0-9])")
_PADDING = re.compile(r"[-+]?(0+)[0-9]")
_MOST_LINES = 5
_MOST_SAMPLES = 100  # of those that agree, and again of those that don't
_ENDED = "(the output has ended)"
_END = "(the end of the file)"
_LARGEST_FLOAT_TAKEN_FOR_A_COUNT = 10**11
_ELIDED = "values are left out here, so they can't be compared: print them all"
_ADVICE = " (a rounded number must show 4 significant digits, and not end in a lone .0)"


class Sample(NamedTuple):
    """Two numbers as they were printed, or two lines that differ in another way."""

    name: str
    julia: str
    python: str
    agrees: bool
    note: str = ""
    numbers: tuple[float, float] | None = None


class TextComparison(NamedTuple):
    numbers: int
    coarser: int  # numbers that agree only because one side shows fewer digits
    differences: list[str]
    differing_numbers: int
    samples: list[Sample]


class _Match(IntEnum):
    SAME = auto()
    ROUNDED = auto()
    TOO_SHORT = auto()  # one may be the other rounded, but shows too little to tell
    DIFFERENT = auto()


_NOTES = {_Match.ROUNDED: "at the fewer digits of one side", _Match.TOO_SHORT: _ADVICE.strip(" ()")}


class _Tally:
    """Counts every pair of numbers, and keeps the first few."""

    def __init__(self) -> None:
        self.matches: Counter[_Match] = Counter()
        self.agreeing: list[Sample] = []
        self.differing: list[Sample] = []

    def add_numbers(self, line: Line, index: int, a: str, b: str, match: _Match) -> None:
        self.matches[match] += 1
        agrees = match <= _Match.ROUNDED
        if len(kept := self.agreeing if agrees else self.differing) < _MOST_SAMPLES:
            name = f"line {line.place + 1}, number {index + 1}"
            numbers = float(_value(a)), float(_value(b))
            note = "; ".join(filter(None, [f"in “{line.text:.80}”", _NOTES.get(match)]))
            kept.append(Sample(name, a[:60], b[:60], agrees, note, numbers))

    def add_equal(self, line: Line, numbers: list[str]) -> None:
        room = _MOST_SAMPLES - len(self.agreeing)
        for index, number in enumerate(numbers[:room]):
            self.add_numbers(line, index, number, number, _Match.SAME)
        self.matches[_Match.SAME] += max(0, len(numbers) - room)

    def add_lines(self, a: Line | None, b: Line | None, problem: str) -> None:
        if len(self.differing) < _MOST_SAMPLES:
            julia, python = (each.text[:160] if each else _ENDED for each in (a, b))
            name = f"line {a.place + 1}" if a else "the end"
            self.differing.append(Sample(name, julia, python, False, problem))

    @property
    def differing_numbers(self) -> int:
        return self.matches[_Match.TOO_SHORT] + self.matches[_Match.DIFFERENT]


def compare_text(
    julia: str, python: str, digits: int | None = None, *, is_table: bool = False
) -> TextComparison:
    """With `digits`, numbers must be equal or share that many, and rounding is no excuse.

    `is_table` is for a data file, in which any tab or blank line may stand for a missing value.
    """
    printed = (julia.splitlines(), python.splitlines())
    keep_tabs = is_table or ("\t" in julia and "\t" in python)  # then they place cells
    if is_table:  # so that blank lines at the end come before something
        printed[0].append(_END)
        printed[1].append(_END)
    tally = _Tally()
    differences: list[str] = []
    differing_lines = 0
    previous = ""
    for a, b in zip_longest(*(lines_of(lines, keep_tabs=keep_tabs) for lines in printed)):
        sampled = len(tally.differing)
        if a is None or b is None:
            problem: str | None = "the text differs"
        else:
            problem = _compare_lines(a, b.text, digits, tally)
            # Among bare rows, a blank line is a missing value or the end of a block.
            if a.blanks_before != b.blanks_before and (
                is_table or (is_bare_row(previous) and is_bare_row(a.text))
            ):
                problem = problem or "the blank lines before this row differ"
            previous = a.text
        if problem:
            differing_lines += 1
            if len(tally.differing) == sampled:  # no number is at fault
                tally.add_lines(a, b, problem)
            if differing_lines <= _MOST_LINES:
                differences += [problem, *map(_quote, ("Julia ", "Python"), (a, b), printed)]
        if a is None or b is None:
            break
    if differing_lines > _MOST_LINES:
        differences.append(f"and {differing_lines - _MOST_LINES} more lines")
    counts = tally.matches.total(), tally.matches[_Match.ROUNDED]
    samples = [*tally.differing, *tally.agreeing]
    return TextComparison(*counts, differences, tally.differing_numbers, samples)


def _compare_lines(line: Line, b: str, digits: int | None, tally: _Tally) -> str | None:
    """The first problem, if there is one. Every pair of numbers is counted in `tally`."""
    a = line.text
    numbers, pieces = split_numbers(a)
    problem = _ELIDED if is_elided(a) or (a != b and is_elided(b)) else None
    if a == b:
        tally.add_equal(line, numbers)
        return problem
    other_numbers, other_pieces = split_numbers(b)
    if len(numbers) != len(other_numbers):
        counts = f"{len(numbers)} in Julia, {len(other_numbers)} in Python"
        return problem or f"the count of numbers in this line differs: {counts}"
    if pieces != other_pieces and unspaced(pieces) != unspaced(other_pieces):
        problem = problem or "the text differs"
    for index, (first, second) in enumerate(zip(numbers, other_numbers, strict=True)):
        match = _Match.SAME if first == second else _compare_numbers(first, second, digits)
        tally.add_numbers(line, index, first, second, match)
        if not problem and match in (_Match.TOO_SHORT, _Match.DIFFERENT):
            advice = _ADVICE if match is _Match.TOO_SHORT else ""
            problem = f"{first:.40} is not {second:.40}{advice}"
    return problem


def _compare_numbers(a: str, b: str, digits: int | None) -> _Match:
    a_is_whole, b_is_whole = a.lstrip("+-").isdigit(), b.lstrip("+-").isdigit()
    if a_is_whole and b_is_whole:  # as text, for the zeros of 1,050 and the sign of -0:30
        return _same_if(a.lstrip("+") == b.lstrip("+"))
    if _padding(a) != _padding(b):
        return _Match.DIFFERENT
    x, y = _value(a), _value(b)
    if x == y or not (x.is_finite() and y.is_finite()):
        return _same_if(x == y or (x.is_nan() and y.is_nan()))
    gap, size = _WIDE.subtract(x, y).copy_abs(), max(x.copy_abs(), y.copy_abs())
    shared = gap <= _WIDE.scaleb(size, -min(digits or _SHARED_DIGITS, MAX_EMAX))
    if a_is_whole or b_is_whole:  # a count is never a rounded number, nor one off
        return _same_if(shared and (gap < _HALF or size > _LARGEST_COUNT_IN_A_FLOAT))
    if size < _LARGEST_FLOAT_TAKEN_FOR_A_COUNT and gap >= 1 and all(map(_shows_whole, (x, y))):
        return _Match.DIFFERENT
    if shared or digits:
        return _same_if(shared)
    first, second = x.as_tuple(), y.as_tuple()
    if int(first.exponent) > int(second.exponent):
        return _compare_as_rounded(a, first, gap)
    return _compare_as_rounded(b, second, gap)


def _compare_as_rounded(shorter: str, shown: DecimalTuple, gap: Decimal) -> _Match:
    # A tie may go either way, because the longer number is itself rounded.
    if gap > _WIDE.scaleb(_HALF, int(shown.exponent)):
        return _Match.DIFFERENT
    # Both languages add .0 to a float that is exactly whole, so it is no sign of rounding.
    if len(shown.digits) < _FEWEST_ROUNDED_DIGITS or _LONE_ZERO.search(shorter):
        return _Match.TOO_SHORT
    return _Match.ROUNDED


def _shows_whole(number: Decimal) -> bool:
    """As 1998.0 and 1.700000001e9 do, but not 1.2e3, which may be rounded."""
    return int(number.as_tuple().exponent) <= 0 and number == number.to_integral_value()


def _same_if(condition: bool) -> _Match:
    return _Match.SAME if condition else _Match.DIFFERENT


def _padding(number: str) -> int:
    """The leading zeros that a plain number wouldn't have: one in 050.5, none in 0.5."""
    padded = _PADDING.match(number)
    return len(padded[1]) if padded else 0


def _value(number: str) -> Decimal:
    if "n" in number or "N" in number:
        return Decimal(number.removesuffix("16").removesuffix("32"))  # Julia's NaN32 and Inf16
    return Decimal(number.replace("f", "e"))


def _quote(side: str, line: Line | None, printed: list[str]) -> str:
    if line is None:
        return f"  {side} line {len(printed) + 1}: {_ENDED}"
    return f"  {side} line {line.place + 1}: {printed[line.place].strip()[:160]}"
