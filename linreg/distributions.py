"""Student's t distribution and Fisher's F, to at least 11 digits for any sample size."""

import math
from functools import cache, lru_cache
from typing import Any


@cache
def _special() -> Any:
    from scipy.special import cython_special  # slow to load

    return cython_special


def two_sided_p(t: float, df: int) -> float:
    t = abs(t)
    if df == 1:  # scipy's form keeps only 10 digits near t = 0
        return math.atan2(1, t) / (math.pi / 2)
    if t > 1e150:
        # t² would overflow. Beyond two degrees of freedom, p underflows.
        return 1 / t / t if df == 2 else 0.0
    # Of the two equal forms, take the one whose argument is far from 1 and so keeps its digits.
    if t * t < df:
        return float(_special().betaincc(0.5, df / 2, t * t / (df + t * t)))
    return float(_special().betainc(df / 2, 0.5, df / (df + t * t)))


def upper_f_p(f: float, df_model: int, df: int) -> float:
    if df_model == 1 or not 0 < f < math.inf:
        return two_sided_p(math.sqrt(f), df)
    # As in `two_sided_p`, the smaller share keeps its digits.
    if (ratio := f * df_model / df) < 1:
        return float(_special().betaincc(df_model / 2, df / 2, ratio / (1 + ratio)))
    return float(_special().betainc(df / 2, df_model / 2, 1 / (1 + ratio)))


@lru_cache(maxsize=64)
def critical_t(level: float, df: int) -> float:
    """The t with probability `level` between -t and t."""
    if not 0 < level < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95, but it is {level}")
    special, share = _special(), float(level)
    return math.sqrt(
        df * special.betaincinv(0.5, df / 2, share) / special.betainccinv(df / 2, 0.5, share)
    )
