"""Compare two printed numbers, as far as the digits that they show are evidence."""

import re
from decimal import MAX_EMAX, MIN_EMIN, ROUND_UP, Context, Decimal, DecimalTuple
from enum import IntEnum, auto

from parity.rules import DEFAULT_DIGITS

FEWEST_ROUNDED_DIGITS = 4

_LARGEST_COUNT_IN_A_FLOAT = 2**53
_LARGEST_FLOAT_TAKEN_FOR_A_COUNT = 10**11
_HALF = Decimal("0.5")
_WIDE = Context(prec=50, rounding=ROUND_UP, Emax=MAX_EMAX, Emin=MIN_EMIN)  # no gap shrinks
_LONE_ZERO = re.compile(r"\.0(?![0-9])")
_PADDING = re.compile(r"[-+]?(0+)[0-9]")


class NumberMatch(IntEnum):
    """How well two printed numbers match, from best to worst."""

    SAME = auto()
    ROUNDED = auto()  # one is the other, rounded to fewer digits
    TOO_SHORT = auto()  # one may be the other rounded, but shows too little to tell
    DIFFERENT = auto()


def match_numbers(a: str, b: str, digits: int | None) -> NumberMatch:
    """Return how well two numbers match. With `digits`, they must share that many."""
    a_is_whole, b_is_whole = a.lstrip("+-").isdigit(), b.lstrip("+-").isdigit()
    if a_is_whole and b_is_whole:  # as text, for the zeros of 1,050 and the sign of -0:30
        return _same_if(a.lstrip("+") == b.lstrip("+"))
    if _padding(a) != _padding(b):
        return NumberMatch.DIFFERENT
    x, y = parse_number(a), parse_number(b)
    if x == y or not (x.is_finite() and y.is_finite()):
        return _same_if(x == y or (x.is_nan() and y.is_nan()))
    gap, size = _WIDE.subtract(x, y).copy_abs(), max(x.copy_abs(), y.copy_abs())
    share_digits = gap <= _WIDE.scaleb(size, -min(digits or DEFAULT_DIGITS, MAX_EMAX))
    if a_is_whole or b_is_whole:  # a count is never a rounded number, nor one off
        return _same_if(share_digits and (gap < _HALF or size > _LARGEST_COUNT_IN_A_FLOAT))
    if size < _LARGEST_FLOAT_TAKEN_FOR_A_COUNT and gap >= 1 and _shows_whole(x) and _shows_whole(y):
        return NumberMatch.DIFFERENT
    if share_digits or digits:
        return _same_if(share_digits)
    a_shown, b_shown = x.as_tuple(), y.as_tuple()
    if int(a_shown.exponent) > int(b_shown.exponent):
        return _match_as_rounded(a, a_shown, gap)
    return _match_as_rounded(b, b_shown, gap)


def parse_number(number: str) -> Decimal:
    """Return the exact value of a number as Julia or Python prints it."""
    if "n" in number or "N" in number:
        return Decimal(number.removesuffix("16").removesuffix("32"))  # Julia's NaN32 and Inf16
    return Decimal(number.replace("f", "e"))  # Julia's 2.5f0


def _match_as_rounded(shorter: str, shown: DecimalTuple, gap: Decimal) -> NumberMatch:
    """Return whether the shorter number is a rounding of one that lies `gap` from it."""
    # A tie may go either way, because the longer number is itself rounded.
    if gap > _WIDE.scaleb(_HALF, int(shown.exponent)):
        return NumberMatch.DIFFERENT
    # Both languages add .0 to a float that is exactly whole, so it is no sign of rounding.
    if len(shown.digits) < FEWEST_ROUNDED_DIGITS or _LONE_ZERO.search(shorter):
        return NumberMatch.TOO_SHORT
    return NumberMatch.ROUNDED


def _shows_whole(number: Decimal) -> bool:
    """Return whether it is whole and shows its units, as 1998.0 does and 1.2e3 doesn't."""
    return int(number.as_tuple().exponent) <= 0 and number == number.to_integral_value()


def _same_if(condition: bool) -> NumberMatch:
    return NumberMatch.SAME if condition else NumberMatch.DIFFERENT


def _padding(number: str) -> int:
    """Count the leading zeros that a plain number wouldn't have: one in 050.5, none in 0.5."""
    padded = _PADDING.match(number)
    return len(padded[1]) if padded else 0
