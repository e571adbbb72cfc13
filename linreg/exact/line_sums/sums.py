"""The values that hold a line's exact sums, plain or centred."""

from dataclasses import dataclass
from typing import Any, NamedTuple

Whole = Any  # an int, or a ball that holds one


class Centred(NamedTuple):
    """A line's sums about its means.

    `x` and `y` are Σx and Σy, in units of 2^-scale. `xx`, `yy` and `xy` are n times the sums of
    squares and products about the means, in the square of that unit.
    """

    n: int
    n_dropped: int
    scale: int
    x: Whole
    y: Whole
    xx: Whole
    yy: Whole
    xy: Whole

    @classmethod
    def of(cls, n: int, n_dropped: int, scale: int, *sums: Whole) -> "Centred":
        """Centre Σx, Σy, Σx², Σy² and Σxy, which are given in that order."""
        x, y, xx, yy, xy = sums
        return cls(n, n_dropped, scale, x, y, n * xx - x * x, n * yy - y * y, n * xy - x * y)


@dataclass(frozen=True, slots=True)
class Sums:
    """Sums of the integers x·2^scale and y·2^scale, and of their squares and products."""

    n: int = 0
    n_dropped: int = 0
    scale: int = 0
    x: int = 0
    y: int = 0
    xx: int = 0
    yy: int = 0
    xy: int = 0

    def __add__(self, other: "Sums") -> "Sums":
        fine, coarse = (self, other) if self.scale >= other.scale else (other, self)
        shift = fine.scale - coarse.scale
        return in_lowest_terms(
            fine.n + coarse.n,
            fine.n_dropped + coarse.n_dropped,
            fine.scale,
            fine.x + (coarse.x << shift),
            fine.y + (coarse.y << shift),
            fine.xx + (coarse.xx << 2 * shift),
            fine.yy + (coarse.yy << 2 * shift),
            fine.xy + (coarse.xy << 2 * shift),
        )

    def centred(self) -> Centred:
        """Return these sums about their means."""
        totals = self.x, self.y, self.xx, self.yy, self.xy
        return Centred.of(self.n, self.n_dropped, self.scale, *totals)

    def with_x_times(self, factor: int) -> "Sums":
        """Return the sums that these rows would have with each x multiplied by `factor`."""
        return in_lowest_terms(
            self.n,
            self.n_dropped,
            self.scale,
            self.x * factor,
            self.y,
            self.xx * factor**2,
            self.yy,
            self.xy * factor,
        )


def in_lowest_terms(
    n: int, n_dropped: int, scale: int, x: int, y: int, xx: int, yy: int, xy: int
) -> Sums:
    """Return these sums at the smallest scale that keeps them whole."""
    # Equal sums then compare equal, and the integers stay short.
    spare = min(
        _trailing_zeros(x | y | 1 << scale), _trailing_zeros(xx | yy | xy | 1 << 2 * scale) // 2
    )
    twice = 2 * spare
    return Sums(
        n, n_dropped, scale - spare, x >> spare, y >> spare, xx >> twice, yy >> twice, xy >> twice
    )


def _trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1
