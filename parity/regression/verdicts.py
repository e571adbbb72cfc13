"""Say of each value whether it is right, with no hand-picked tolerance."""

import enum
import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from parity.compare.numbers import ALL_DIGITS, digits_of
from parity.regression.allowance import allowances
from parity.regression.arbiter import exact_values, sample_of
from parity.regression.student import Real, mp

_SMALLEST_NORMAL = 2.0**-1022
_SAFE_SQUARES = 2**800  # leaves room for a residual's square, which is 2^-106 of the data's
# For constant y the rules are exact: a slope of 1e-17 would be a false finding.
_EXACT_FOR_CONSTANT_Y = ("slope", "ssr", "mse", "slope_se", "intercept_se")


class Verdict(enum.IntEnum):
    RIGHT = 0
    UNDECIDABLE = 1
    LOSES_DIGITS = 2
    WRONG = 3

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")

    @property
    def fails(self) -> bool:
        return self >= Verdict.LOSES_DIGITS


class Judgement(NamedTuple):
    value: float
    verdict: Verdict
    digits: float | None  # None where the exact value is 0, or underflows
    error: float  # absolute


class Truth:
    """The exact answers for one dataset, and the verdict on any other answer."""

    def __init__(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.sample = sample_of(x, y)
        self.exact = exact_values(self.sample)

    @cached_property
    def allowed(self) -> dict[str, tuple[Real, Real]]:
        return allowances(self.sample)

    @cached_property
    def has_extreme_squares(self) -> bool:
        sample = self.sample
        too_small = any(0 < spread * _SAFE_SQUARES < 1 for spread in (sample.sxx, sample.syy))
        return too_small or max(sample.x_squares, sample.y_squares) > _SAFE_SQUARES

    @property
    def is_odd(self) -> bool:
        """Whether conventions differ on such data."""
        sample = self.sample
        return bool(sample.n_dropped or sample.n == 2 or not sample.syy or self.has_extreme_squares)

    def judge(self, name: str, value: float, *, to_the_bit: bool = False) -> Judgement:
        """`to_the_bit` asks for correct rounding, and 11 digits from the t distribution."""
        exact = self.exact[name]
        if value == exact.nearest or (math.isnan(value) and math.isnan(exact.nearest)):
            return Judgement(value, Verdict.RIGHT, ALL_DIGITS, 0.0)
        is_number = not math.isnan(value) and mp.isfinite(exact.value)
        error = abs(value - exact.value) if is_number else mp.inf
        relative = float(error / abs(exact.value)) if is_number and exact.value else math.inf
        digits = None if abs(exact.nearest) < _SMALLEST_NORMAL else digits_of(relative)
        if to_the_bit:
            is_close = exact.scale is not None and error <= exact.scale * 1e-11 + _SMALLEST_NORMAL
            inside = Verdict.RIGHT if is_close and mp.isfinite(error) else None
        else:
            inside = self._verdict_if_inside(name, value)
        outside = Verdict.LOSES_DIGITS if relative <= 1e-6 else Verdict.WRONG
        return Judgement(value, outside if inside is None else inside, digits, float(error))

    def _verdict_if_inside(self, name: str, value: float) -> Verdict | None:
        exact = self.exact[name].value
        is_ruled = not self.sample.syy and (mp.isnan(exact) or name in _EXACT_FOR_CONSTANT_Y)
        if name not in self.allowed or is_ruled:
            return None
        low, high = self.allowed[name]
        if math.isnan(value):
            # A p-value lies in [0, 1], but is as open as its t.
            ends = (
                self.allowed[name.removesuffix("_p") + "_t"] if name.endswith("_p") else (low, high)
            )
            return Verdict.UNDECIDABLE if any(map(mp.isinf, ends)) else None
        if not float(low) <= value <= float(high):
            return None
        is_narrow = mp.isfinite(exact) and max(exact - low, high - exact) <= abs(exact) / 10
        return Verdict.RIGHT if is_narrow else Verdict.UNDECIDABLE
