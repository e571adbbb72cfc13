"""Intervals, and Student's t and Fisher's F to 11 digits for any sample size."""

import math
from functools import cache, lru_cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from linreg.data.columns import Floats

Interval = Literal["confidence", "prediction"]
Values = TypeVar("Values", float, Floats)


class Bounds(NamedTuple):
    """The two ends of an interval."""

    lower: float
    upper: float


NO_RANGE = Bounds(math.inf, -math.inf)  # that of no values


class Prediction(NamedTuple, Generic[Values]):
    """What `predict` returns when it is asked for an interval.

    It is a named tuple of three floats for one number, and otherwise of three arrays with a value
    for each new row.

    Attributes:
        value: The predicted y.
        lower: The lower end of the interval.
        upper: The upper end of the interval.
    """

    value: Values
    lower: Values
    upper: Values


def require_interval(interval: Interval | None) -> None:
    """Raise ValueError unless `interval` is None or names a kind of interval."""
    if interval not in (None, "confidence", "prediction"):
        raise ValueError(f"interval must be 'confidence' or 'prediction', not {interval!r}")


def bounds_around(estimate: float, margin: float) -> Bounds:
    """Return the interval that reaches `margin` to either side of an estimate."""
    return Bounds(estimate - margin, estimate + margin)


def range_of(values: Floats, so_far: Bounds = NO_RANGE) -> Bounds:
    """Return the least interval that holds `so_far` and these values, none of which is NaN."""
    return Bounds(float(values.min(initial=so_far.lower)), float(values.max(initial=so_far.upper)))


def prediction_around(value: Floats, margin: Floats, *, is_single: bool) -> Prediction[Any]:
    """Return predicted values with their intervals, as floats if one number was asked for."""
    lower, upper = value - margin, value + margin
    if is_single:
        return Prediction(float(value[0]), float(lower[0]), float(upper[0]))
    return Prediction(value, lower, upper)


def two_sided_p(t: float, df: int) -> float:
    """Return the chance that Student's t on `df` degrees of freedom is further from 0 than `t`."""
    t = abs(t)
    if df == 1:  # scipy's form keeps only 10 digits near t = 0
        return math.atan2(1, t) / (math.pi / 2)
    if t > 1e150:
        # t² would overflow. Beyond two degrees of freedom, p underflows.
        return 1 / t / t if df == 2 else 0.0
    # Of the two equal forms, take the one whose argument is far from 1 and so keeps its digits.
    if t * t < df:
        return float(_special_functions().betaincc(0.5, df / 2, t * t / (df + t * t)))
    return float(_special_functions().betainc(df / 2, 0.5, df / (df + t * t)))


def upper_f_p(f: float, df_model: int, df: int) -> float:
    """Return the chance that Fisher's F on `df_model` and `df` degrees of freedom exceeds `f`."""
    if df_model == 1 or not 0 < f < math.inf:
        return two_sided_p(math.sqrt(f), df)
    # As in `two_sided_p`, the smaller share keeps its digits.
    ratio = f * df_model / df
    if ratio < 1:
        return float(_special_functions().betaincc(df_model / 2, df / 2, ratio / (1 + ratio)))
    return float(_special_functions().betainc(df / 2, df_model / 2, 1 / (1 + ratio)))


@lru_cache(maxsize=64)
def critical_t(level: float, df: int) -> float:
    """Return the t such that Student's t lies between -t and t with probability `level`."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, but it is {level}")
    special, share = _special_functions(), float(level)
    return math.sqrt(
        df * special.betaincinv(0.5, df / 2, share) / special.betainccinv(df / 2, 0.5, share)
    )


@cache
def _special_functions() -> Any:
    """Return scipy's special functions of scalars, which are slow to load."""
    from scipy.special import cython_special

    return cython_special
