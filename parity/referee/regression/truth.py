"""Say of each value whether it is right. docs/verdicts.md gives the rules and the reasons."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from parity.compare.numbers import ALL_DIGITS, digits_of
from parity.referee.regression.allowance import allowances
from parity.referee.regression.least_squares import Exact, exact_values, sample_of
from parity.referee.regression.student import Real, mp, two_sided_p
from parity.referee.regression.zeros import zero_sizes
from parity.report.results import Finding, Verdict

COUNTS = frozenset({"n", "n_dropped", "df_resid"})
COEFFICIENTS = frozenset({"slope", "coef"})  # whose faults are told first
SIX_DIGITS = 1e-6
FAR_OFF = 1e-3

_NOISE = 1000  # where the exact value is zero, this many times the size of a zero is far off
_DECISIVE_T = 1000
_SMALLEST_NORMAL = 2.0**-1022
_SAFE_SQUARES = 2**800  # leaves room for a residual's square, which is 2^-106 of the data's


def kind_of(name: str) -> str:
    """A model's `se[x]` is of the kind `se`. Any other name is its own kind."""
    return name.partition("[")[0]


def _role(name: str) -> str:
    """The same for a line's `slope_p` and a model's `p[x]`."""
    return kind_of(name).rpartition("_")[2]


class Test(NamedTuple):
    """The names of a statistic and its parts."""

    statistic: str
    estimate: str
    standard_error: str


class BaseTruth(ABC):
    """The exact answers for one dataset, and the verdict on any other answer."""

    exact: dict[str, Exact]
    tests: dict[str, Test]  # by the name of the statistic, and by that of its p-value

    @cached_property
    @abstractmethod
    def allowed(self) -> dict[str, tuple[Real, Real]]: ...

    @cached_property
    @abstractmethod
    def _zero_sizes(self) -> dict[str, Real]: ...

    @cached_property
    def undefined(self) -> frozenset[str]:
        return frozenset(name for name, each in self.exact.items() if math.isnan(each.nearest))

    @cached_property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(map(kind_of, self.exact)))

    @property
    def is_perfect_fit(self) -> bool:
        return not self.exact["ssr"].value

    def judge(
        self, name: str, value: float, *, to_the_bit: bool = False, far_off_fails: bool = False
    ) -> Finding:
        """`to_the_bit` asks for correct rounding, and 11 digits from the t distribution.

        `far_off_fails` fails a value that is off by over 1e-3, whatever the allowance.
        """
        exact = self.exact[name]
        if value == exact.nearest or (math.isnan(value) and name in self.undefined):
            return Finding(value, Verdict.RIGHT, ALL_DIGITS, 0.0)
        is_number = not math.isnan(value) and mp.isfinite(exact.value)
        error = abs(value - exact.value) if is_number else mp.inf
        relative = float(error / abs(exact.value)) if is_number and exact.value else math.inf
        has_digits = not (
            abs(exact.nearest) < _SMALLEST_NORMAL
            or self._is_zero(name)
            or self.suits_a_perfect_fit(name, value)
        )
        if to_the_bit:
            is_allowed = mp.isfinite(error) and (
                exact.scale is not None and error <= exact.scale * 1e-11 + _SMALLEST_NORMAL
            )
        else:
            is_allowed = self._is_allowed(name, value)

        if not is_allowed:
            verdict = Verdict.LOSES_DIGITS if relative <= SIX_DIGITS else Verdict.WRONG
        elif relative <= SIX_DIGITS or self._are_both_zero(name, value):
            verdict = Verdict.RIGHT
        elif far_off_fails and self.is_far_off(name, value):
            verdict = Verdict.WRONG
        else:
            verdict = Verdict.UNDECIDABLE
        digits = digits_of(relative) if has_digits else None
        ill_conditioned = bool(is_allowed and verdict.fails)
        # Causes are told before their effects.
        is_inference = _role(name) in ("t", "p", "lower", "upper")
        priority = (kind_of(name) not in COEFFICIENTS) + is_inference
        return Finding(value, verdict, digits, float(error), ill_conditioned, priority)

    def is_far_off(self, name: str, value: float) -> bool:
        exact = self.exact[name].value
        if self.suits_a_perfect_fit(name, value):
            return False
        if not (math.isfinite(value) and mp.isfinite(exact)):
            return True
        if self._is_zero(name):
            return bool(abs(value) > _NOISE * self._zero_sizes[name])
        if _role(name) == "p":  # a small p magnifies the error of its t
            given, true = (mp.log(max(p, _SMALLEST_NORMAL)) for p in (value, exact))
            return bool(abs(given - true) > FAR_OFF * max(1, -true))
        return bool(abs(value - exact) > FAR_OFF * abs(exact))

    def suits_a_perfect_fit(self, name: str, value: float) -> bool:
        """A t and its p then divide by zero or noise. They may be NaN, but must not mislead."""
        if name not in self.tests or not self._is_zero("ssr"):
            return False
        _, coefficient, standard_error = self.tests[name]
        df = int(self.exact["df_resid"].nearest)
        if math.isnan(value) or not df or self._is_zero(coefficient):
            return True
        estimate = self.exact[coefficient].value
        largest_se = _NOISE * self._zero_sizes[standard_error]
        least_t = min(mp.mpf(_DECISIVE_T), abs(estimate) / largest_se)
        if _role(name) == "p":
            return bool(0 <= value <= two_sided_p(least_t, df))
        return bool(value * mp.sign(estimate) >= least_t)

    def _is_zero(self, name: str) -> bool:
        size = self._zero_sizes.get(name)
        return size is not None and bool(abs(self.exact[name].value) <= size)

    def _are_both_zero(self, name: str, value: float) -> bool:
        size = _SMALLEST_NORMAL if _role(name) == "p" else self._zero_sizes.get(name, 0)
        return bool(abs(value) <= size and abs(self.exact[name].value) <= size)

    def _is_allowed(self, name: str, value: float) -> bool:
        if name not in self.allowed:
            return False
        low, high = self.allowed[name]
        if math.isnan(value):
            # A p-value lies in [0, 1], but is as open as its t.
            ends = self.allowed[self.tests[name].statistic] if name in self.tests else (low, high)
            return any(map(mp.isinf, ends))
        return float(low) <= value <= float(high)


class Truth(BaseTruth):
    """For a line."""

    def __init__(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.sample = sample_of(x, y)
        self.exact = exact_values(self.sample)
        self.tests = {
            f"{name}_{role}": Test(f"{name}_t", name, f"{name}_se")
            for name in ("slope", "intercept")
            for role in "tp"
        }

    @cached_property
    def allowed(self) -> dict[str, tuple[Real, Real]]:
        ruled = frozenset() if self.sample.syy else self.undefined  # NaN, for constant y
        return {name: ends for name, ends in allowances(self.sample).items() if name not in ruled}

    @cached_property
    def has_extreme_squares(self) -> bool:
        sample = self.sample
        too_small = any(0 < spread * _SAFE_SQUARES < 1 for spread in (sample.sxx, sample.syy))
        return too_small or max(sample.x_squares, sample.y_squares) > _SAFE_SQUARES

    @cached_property
    def _zero_sizes(self) -> dict[str, Real]:
        return zero_sizes(self.sample, self.exact)
