"""The value that holds exact sums."""

from dataclasses import dataclass
from typing import NamedTuple

from linreg.rounding import Bounded, Whole


class Centred(NamedTuple):
    """Σx and Σy in units of 2^-scale; and in their square, n times the sums about the means."""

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
        return Centred.of(self.n, self.n_dropped, self.scale, *self.totals())

    def totals(self, finer: int = 0) -> tuple[int, ...]:
        """All five, at a scale that is `finer` than their own."""
        twice = 2 * finer
        return (
            self.x << finer,
            self.y << finer,
            self.xx << twice,
            self.yy << twice,
            self.xy << twice,
        )

    def scaled(self, x_by: int, y_by: int = 1) -> "Sums":
        """The sums of x·x_by and y·y_by."""
        return in_lowest_terms(
            self.n, self.n_dropped, self.scale, self.x * x_by, self.y * y_by,
            self.xx * x_by**2, self.yy * y_by**2, self.xy * x_by * y_by,
        )  # fmt: skip


class Estimate(NamedTuple):
    """Sums of x and y less their `centres`, each within its error; and exact ones of other rows."""

    sums: Sums
    errors: Sums
    centres: tuple[int, int]  # at the scale of both
    others: list[Sums]

    def centred(self) -> Centred:
        rest = sum(self.others, Sums()) if self.others else Sums()
        scale, n = max(self.sums.scale, rest.scale), self.sums.n + rest.n
        finer = scale - self.sums.scale
        a, b = (each << finer for each in self.centres)
        x, y, xx, yy, xy = rest.totals(scale - rest.scale)
        x, y, m = x - rest.n * a, y - rest.n * b, rest.n
        moved = (
            x,
            y,
            xx - a * (2 * x + m * a),
            yy - b * (2 * y + m * b),
            xy - a * y - b * (x + m * a),
        )
        parts = zip(self.sums.totals(finer), moved, self.errors.totals(finer), strict=True)
        # Centred first: the errors then cancel, as the centres do.
        about = Centred.of(
            n, rest.n_dropped, scale, *(Bounded(own + more, error) for own, more, error in parts)
        )
        return about._replace(x=about.x + n * a, y=about.y + n * b)


def in_lowest_terms(
    n: int, n_dropped: int, scale: int, x: int, y: int, xx: int, yy: int, xy: int
) -> Sums:
    """Use the smallest scale: equal sums then compare equal, and the integers stay short."""
    spare = min(
        _trailing_zeros(x | y | 1 << scale), _trailing_zeros(xx | yy | xy | 1 << 2 * scale) // 2
    )
    twice = 2 * spare
    return Sums(
        n, n_dropped, scale - spare, x >> spare, y >> spare, xx >> twice, yy >> twice, xy >> twice
    )


def _trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1
