"""Round a ratio of integers, or its root, once; also of integers known only within a bound."""

import math
from collections.abc import Callable


class UndecidedError(Exception):
    """The bounds hold values that round to different doubles."""


class Bounded:
    """An integer that lies within `error` of `value`."""

    __slots__ = ("error", "value")

    def __init__(self, value: int, error: int) -> None:
        self.value, self.error = value, error

    def __add__(self, other: "Whole") -> "Bounded":
        if isinstance(other, int):
            return Bounded(self.value + other, self.error)
        return Bounded(self.value + other.value, self.error + other.error)

    def __sub__(self, other: "Whole") -> "Bounded":
        return self + other * -1

    def __mul__(self, other: "Whole") -> "Bounded":
        if isinstance(other, int):
            return Bounded(self.value * other, self.error * abs(other))
        error = self.error * (abs(other.value) + other.error) + abs(self.value) * other.error
        return Bounded(self.value * other.value, error)

    def __rsub__(self, other: int) -> "Bounded":
        return Bounded(other - self.value, self.error)

    __radd__, __rmul__ = __add__, __mul__


Whole = int | Bounded


def middle(number: Whole) -> int:
    return number if isinstance(number, int) else number.value


def bounded_ratio(top: Whole, bottom: Whole) -> float:
    return _at_both_ends(ratio, top, bottom)


def bounded_root(top: Whole, bottom: Whole, sign: Whole = 1) -> float:
    return _at_both_ends(root, top, bottom) * (-1 if _ends(sign)[0] < 0 else 1)


def _at_both_ends(rounding: Callable[[int, int], float], top: Whole, bottom: Whole) -> float:
    """Rounding is monotonic, so where both ends round alike, so does all between."""
    (small, large), (least, most) = _ends(top), _ends(bottom)
    if least <= 0 or (rounding is root and small < 0):
        raise UndecidedError
    if (result := rounding(small, most)) != rounding(large, least):
        raise UndecidedError
    return result


def _ends(number: Whole) -> tuple[int, int]:
    """The one nearer zero first."""
    if isinstance(number, int):
        return number, number
    if abs(number.value) <= number.error:
        raise UndecidedError
    error = number.error if number.value > 0 else -number.error
    return number.value - error, number.value + error


def ratio(top: int, bottom: int) -> float:
    """Python rounds the quotient of two integers correctly. Add IEEE's infinities and NaN."""
    try:
        return top / bottom
    except (OverflowError, ZeroDivisionError):
        return math.inf if top > 0 else -math.inf if top < 0 else math.nan


def root(top: int, bottom: int, sign: int = 1) -> float:
    """The correctly rounded √(top / bottom)."""
    if bottom == 0:
        return ratio(top * sign, 0)
    # Take at least 56 bits and set the last if anything was cut off: rounding that to 53 bits
    # gives the same double as rounding the true root.
    shift = max(0, 57 - (top.bit_length() - bottom.bit_length()) // 2)
    square, remainder = divmod(top << 2 * shift, bottom)
    whole = math.isqrt(square)
    whole |= remainder != 0 or whole * whole != square
    return ratio(-whole if sign < 0 else whole, 1 << shift)
