"""The exact answer, in rational arithmetic on the float64 inputs. It shares no code with linreg."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from parity.errors import ParityError
from parity.referee.regression.student import Real, critical_t, mp, two_sided_p

MOST_ROWS = 5_000_000
LEVEL = 0.95
_CHUNK_ROWS = 2**16
_OVERFLOW = Fraction(2**1024)


class Exact(NamedTuple):
    value: Real  # NaN where the quantity is undefined
    nearest: float
    # Set for what rests on the t distribution: the size that an error is measured against.
    scale: Real | None = None


@dataclass(frozen=True)
class Sample:
    """The exact sums of the complete rows. sxx, syy and sxy are about the means."""

    n: int
    n_dropped: int
    x_sum: Fraction
    y_sum: Fraction
    sxx: Fraction
    syy: Fraction
    sxy: Fraction
    largest_x: float  # where predictions are made

    @property
    def ssr(self) -> Fraction:
        return self.syy - self.sxy**2 / self.sxx

    @property
    def x_squares(self) -> Fraction:
        return self.sxx + self.x_sum**2 / self.n

    @property
    def y_squares(self) -> Fraction:
        return self.syy + self.y_sum**2 / self.n


def require_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise ParityError(
            f"exact arithmetic is limited to {MOST_ROWS:,} rows; check a sample of them"
        )


def sample_of(x: Sequence[float], y: Sequence[float]) -> Sample:
    require_rows(len(x))
    n, largest_x, totals = 0, -math.inf, [Fraction(0)] * 5
    for start in range(0, len(x), _CHUNK_ROWS):
        chunk = zip(x[start : start + _CHUNK_ROWS], y[start : start + _CHUNK_ROWS], strict=True)
        if rows := [(a, b) for a, b in chunk if a == a and b == b]:
            xs, ys = zip(*rows, strict=True)
            n, largest_x = n + len(rows), max(largest_x, *xs)
            totals = [total + part for total, part in zip(totals, _raw_sums(xs, ys), strict=True)]
    x_sum, y_sum, xx, yy, xy = totals
    if n < 2 or n * xx == x_sum**2:
        raise ParityError("a line needs at least 2 complete rows with different x")
    centred = (xx - x_sum**2 / n, yy - y_sum**2 / n, xy - x_sum * y_sum / n)
    return Sample(n, len(x) - n, x_sum, y_sum, *centred, float(largest_x))


def exact_values(sample: Sample) -> dict[str, Exact]:
    n, sxx, syy, sxy, ssr = sample.n, sample.sxx, sample.syy, sample.sxy, sample.ssr
    df, x_mean, y_mean, slope = n - 2, sample.x_sum / n, sample.y_sum / n, sxy / sxx
    intercept = y_mean - slope * x_mean
    rational = dict(
        n=Fraction(n), n_dropped=Fraction(sample.n_dropped), df_resid=Fraction(df),
        x_sum=sample.x_sum, y_sum=sample.y_sum, x_mean=x_mean, y_mean=y_mean,
        sxx=sxx, syy=syy, sxy=sxy, x_var=sxx / (n - 1), y_var=syy / (n - 1), cov=sxy / (n - 1),
        slope=slope, intercept=intercept, ssr=ssr,
    )  # fmt: skip
    exact = {name: exact_ratio(value) for name, value in rational.items()}
    exact["x_std"], exact["y_std"] = exact_root(sxx / (n - 1)), exact_root(syy / (n - 1))
    exact["r"] = exact_root(sxy**2 / (sxx * syy), sxy) if syy else UNDEFINED
    exact["r_squared"] = exact_ratio(1 - ssr / syy) if syy else UNDEFINED
    exact["adj_r_squared"] = (
        exact_ratio(1 - ssr / df / (syy / (n - 1))) if syy and df else UNDEFINED
    )
    exact["mse"] = exact_ratio(ssr / df) if df else UNDEFINED

    t = critical_t(LEVEL, df) if df else mp.nan
    leverages = {"slope": 1 / sxx, "intercept": Fraction(1, n) + x_mean**2 / sxx}
    for name, leverage in leverages.items():
        estimate, variance = rational[name], ssr / max(df, 1) * leverage
        exact[f"{name}_se"] = se = exact_root(variance) if df else UNDEFINED
        exact[f"{name}_t"] = exact_t(estimate, variance) if df else UNDEFINED
        exact[f"{name}_p"] = approximate(two_sided_p(exact[f"{name}_t"].value, df))
        exact |= interval_ends(name, as_real(estimate), t * se.value, 0)

    offset = Fraction(sample.largest_x) - x_mean
    predicted, leverage = as_real(y_mean + slope * offset), Fraction(1, n) + offset**2 / sxx
    exact["predicted"] = approximate(predicted, as_real(abs(y_mean)))
    for name, share in (("confidence", leverage), ("prediction", 1 + leverage)):
        margin = t * mp.sqrt(exact["mse"].value * as_real(share))
        exact |= interval_ends(name, predicted, margin, as_real(abs(y_mean)))
    return exact


def as_real(value: Fraction) -> Real:
    return mp.mpf(value.numerator) / value.denominator


UNDEFINED = Exact(mp.nan, math.nan)


def _raw_sums(x: Sequence[float], y: Sequence[float]) -> list[Fraction]:
    (xs, x_unit), (ys, y_unit) = over_one_denominator(x), over_one_denominator(y)
    return [
        Fraction(sum(xs), x_unit),
        Fraction(sum(ys), y_unit),
        Fraction(sum(a * a for a in xs), x_unit**2),
        Fraction(sum(b * b for b in ys), y_unit**2),
        Fraction(sum(a * b for a, b in zip(xs, ys, strict=True)), x_unit * y_unit),
    ]


def over_one_denominator(values: Sequence[float | Fraction]) -> tuple[list[int], int]:
    try:
        ratios = [value.as_integer_ratio() for value in values]
    except OverflowError:
        raise ParityError("the data holds an infinity") from None
    except ValueError:
        raise ParityError("the data holds a NaN; leave out incomplete rows") from None
    common = math.lcm(*{bottom for _, bottom in ratios})
    return [top * (common // bottom) for top, bottom in ratios], common


def exact_ratio(value: Fraction) -> Exact:
    return Exact(as_real(value), _nearest(value))


def _nearest(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def exact_root(square: Fraction, sign: Fraction | int = 1) -> Exact:
    """mpmath proposes a double; squaring the midpoints to its neighbours settles the rounding."""
    root = mp.sqrt(as_real(square))
    nearest = float(root)
    for towards in (0.0, math.inf):
        neighbour = math.nextafter(nearest, towards)
        midpoint = sum(
            _OVERFLOW if math.isinf(each) else Fraction(each) for each in (nearest, neighbour)
        ) / Fraction(2)
        if square == midpoint**2:
            nearest = _nearest(midpoint)
        elif (square > midpoint**2) == (towards > 0):
            nearest = neighbour
    return Exact(-root, -nearest) if sign < 0 else Exact(root, nearest)


def exact_t(estimate: Fraction, variance: Fraction) -> Exact:
    if variance:
        return exact_root(estimate**2 / variance, estimate)
    infinity = Exact(mp.inf, math.inf) if estimate > 0 else Exact(-mp.inf, -math.inf)
    return infinity if estimate else UNDEFINED


def approximate(value: Real, other_terms: Real = 0) -> Exact:
    return Exact(value, float(value), abs(value) + other_terms)


def interval_ends(name: str, centre: Real, margin: Real, other_terms: Real) -> dict[str, Exact]:
    """An end near zero is the difference of larger terms, and has only their absolute accuracy."""
    return {
        f"{name}_lower": approximate(centre - margin, margin + other_terms),
        f"{name}_upper": approximate(centre + margin, margin + other_terms),
    }
