"""Say of each value of a regression whether it is right.

`Truth` holds the rules. `LineTruth` applies them to a line, and model_truth.py to a model.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from parity.compare.numbers import ALL_DIGITS, digits_of
from parity.referee.regression.allowance import Allowances, line_allowances
from parity.referee.regression.distributions import Real, mp, two_sided_p
from parity.referee.regression.exact_values import ExactValue
from parity.referee.regression.least_squares import ExactModel
from parity.referee.regression.line import TERMS, exact_line, line_values
from parity.referee.regression.zeros import line_zero_sizes
from parity.report.results import Finding, Verdict

COUNTS = frozenset({"n", "n_dropped", "df_resid"})
COEFFICIENTS = frozenset({"slope", "coef"})  # whose faults are told first

_SIX_DIGITS = 1e-6
_ELEVEN_DIGITS = 1e-11
_FAR_OFF = 1e-3
_NOISE = 1000  # where the exact value is zero, this many times the size of a zero is far off
_DECISIVE_T = 1000
_SMALLEST_NORMAL = 2.0**-1022
_SAFE_SQUARES = 2**800  # leaves room for a residual's square, which is 2^-106 of the data's


def kind_of(name: str) -> str:
    """Return a quantity's name without its term: `se` for `se[x]`, and `ssr` for `ssr`."""
    return name.partition("[")[0]


def _role_of(name: str) -> str:
    """Return the last word of a quantity's kind: `p` for both `slope_p` and `p[x]`."""
    return kind_of(name).rpartition("_")[2]


def _priority_of(name: str) -> int:
    """Return a fault's rank in a report, in which causes come before their effects."""
    if kind_of(name) in COEFFICIENTS:
        return 0
    return 2 if _role_of(name) in ("t", "p", "lower", "upper") else 1


class SignificanceTest(NamedTuple):
    """The names of the quantities that make up a t test or an F test."""

    statistic: str
    p_value: str
    estimate: str
    standard_error: str


class Truth(ABC):
    """The exact answers for one dataset, and the verdict on any other answer."""

    def __init__(
        self, model: ExactModel, exact: dict[str, ExactValue], tests: Sequence[SignificanceTest]
    ) -> None:
        self.model = model
        self.exact = exact
        # Each test is found by the name of its statistic, and by that of its p-value.
        self.tests = {name: test for test in tests for name in (test.statistic, test.p_value)}

    @cached_property
    @abstractmethod
    def allowed(self) -> Allowances:
        """The interval in which a backward-stable algorithm could put each quantity."""

    @cached_property
    @abstractmethod
    def _zero_sizes(self) -> dict[str, Real]:
        """The size below which each quantity is zero at the scale of the data."""

    @cached_property
    def undefined(self) -> frozenset[str]:
        """The names of the quantities that have no value on this data."""
        return frozenset(name for name, exact in self.exact.items() if math.isnan(exact.nearest))

    @cached_property
    def kinds(self) -> list[str]:
        """The kinds of quantity, in the order of reports."""
        return list(dict.fromkeys(map(kind_of, self.exact)))

    @property
    def is_perfect_fit(self) -> bool:
        """Whether every residual is exactly zero."""
        return not self.model.residual_squares

    def judge(
        self, name: str, value: float, *, to_the_bit: bool = False, far_off_fails: bool = False
    ) -> Finding:
        """Return the verdict on a value of the quantity `name`, with its digits and its error.

        `to_the_bit` asks for correct rounding, or 11 digits in p-values, intervals and predictions.
        `far_off_fails` fails a value that is off by over 1e-3, whatever the allowance.
        """
        exact = self.exact[name]
        if value == exact.nearest or (math.isnan(value) and name in self.undefined):
            return Finding(value, Verdict.RIGHT, ALL_DIGITS, 0.0)
        is_number = not math.isnan(value) and mp.isfinite(exact.value)
        error = abs(value - exact.value) if is_number else mp.inf
        relative = float(error / abs(exact.value)) if is_number and exact.value else math.inf
        is_allowed = _is_precise(exact, error) if to_the_bit else self._is_allowed(name, value)

        if not is_allowed:
            verdict = Verdict.LOSES_DIGITS if relative <= _SIX_DIGITS else Verdict.WRONG
        elif relative <= _SIX_DIGITS or self._are_both_zero(name, value):
            verdict = Verdict.RIGHT
        elif far_off_fails and self.is_far_off(name, value):
            verdict = Verdict.WRONG
        else:
            verdict = Verdict.UNDECIDABLE
        return Finding(
            value,
            verdict,
            digits=digits_of(relative) if self._has_digits(name, value) else None,
            error=float(error),
            ill_conditioned=is_allowed and verdict.fails,
            priority=_priority_of(name),
        )

    def is_far_off(self, name: str, value: float) -> bool:
        """Return whether the value is off by over 1e-3, or is well above noise in place of 0."""
        exact = self.exact[name].value
        if self.suits_a_perfect_fit(name, value):
            return False
        if not (math.isfinite(value) and mp.isfinite(exact)):
            return True
        if self._is_zero(name):
            return bool(abs(value) > _NOISE * self._zero_sizes[name])
        if _role_of(name) == "p":  # a small p magnifies the error of its t, so compare logarithms
            given, true = (mp.log(max(p, _SMALLEST_NORMAL)) for p in (value, exact))
            return bool(abs(given - true) > _FAR_OFF * max(1, -true))
        return bool(abs(value - exact) > _FAR_OFF * abs(exact))

    def suits_a_perfect_fit(self, name: str, value: float) -> bool:
        """Return whether the residuals are zero or noise, and this t or p is fair in that case.

        Such a value comes from dividing by zero or noise. It may be NaN, but must not mislead.
        """
        if name not in self.tests or not self._is_zero("ssr"):
            return False
        return math.isnan(value) or self._is_decisive_enough(name, value)

    def _is_decisive_enough(self, name: str, value: float) -> bool:
        """Return whether a statistic or p-value of a perfect fit is as extreme as it must be."""
        test, df = self.tests[name], self.model.df_resid
        if not df or self._is_zero(test.estimate):
            return True
        estimate = self.exact[test.estimate].value
        largest_se = _NOISE * self._zero_sizes[test.standard_error]
        least_t = min(mp.mpf(_DECISIVE_T), abs(estimate) / largest_se)
        if name == test.p_value:
            return bool(0 <= value <= two_sided_p(least_t, df))
        return bool(value * mp.sign(estimate) >= least_t)

    def _has_digits(self, name: str, value: float) -> bool:
        """Return whether correct digits mean anything here, as they don't around a zero."""
        return not (
            abs(self.exact[name].nearest) < _SMALLEST_NORMAL
            or self._is_zero(name)
            or self.suits_a_perfect_fit(name, value)
        )

    def _is_zero(self, name: str) -> bool:
        """Return whether the exact value is zero at the scale of the data."""
        size = self._zero_sizes.get(name)
        return size is not None and bool(abs(self.exact[name].value) <= size)

    def _are_both_zero(self, name: str, value: float) -> bool:
        """Return whether this value and the exact one are zero at the scale of the data."""
        size = _SMALLEST_NORMAL if _role_of(name) == "p" else self._zero_sizes.get(name, 0)
        return bool(abs(value) <= size and abs(self.exact[name].value) <= size)

    def _is_allowed(self, name: str, value: float) -> bool:
        """Return whether the value is in its allowance. NaN is, if that has an infinite end."""
        if name not in self.allowed:
            return False
        low, high = self.allowed[name]
        if not math.isnan(value):
            return float(low) <= value <= float(high)
        if name in self.tests:  # a p-value lies in [0, 1], but is as open as its statistic
            low, high = self.allowed[self.tests[name].statistic]
        return bool(mp.isinf(low) or mp.isinf(high))


def _is_precise(exact: ExactValue, error: Real) -> bool:
    """Return whether the quantity need not be correctly rounded, and keeps 11 digits."""
    if exact.scale is None or not mp.isfinite(error):
        return False
    return bool(error <= exact.scale * _ELEVEN_DIGITS + _SMALLEST_NORMAL)


class LineTruth(Truth):
    """The exact line through x and y, and the verdict on any other answer."""

    def __init__(self, x: Sequence[float], y: Sequence[float]) -> None:
        self.sample = exact_line(x, y)
        tests = [SignificanceTest(f"{term}_t", f"{term}_p", term, f"{term}_se") for term in TERMS]
        super().__init__(self.sample.model, line_values(self.sample), tests)

    @cached_property
    def allowed(self) -> Allowances:
        """The line's allowances. For constant y, what is undefined has none, and must be NaN."""
        allowances = line_allowances(self.sample)
        if self.sample.syy:
            return allowances
        return {name: ends for name, ends in allowances.items() if name not in self.undefined}

    @cached_property
    def has_extreme_squares(self) -> bool:
        """Whether a sum of squares is near enough to the ends of float64 to be lost."""
        line = self.sample
        too_small = any(0 < spread * _SAFE_SQUARES < 1 for spread in (line.sxx, line.syy))
        return too_small or max(line.x_squares, line.y_squares) > _SAFE_SQUARES

    @cached_property
    def _zero_sizes(self) -> dict[str, Real]:
        return line_zero_sizes(self.sample)
