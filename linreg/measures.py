"""What describes one column."""

import math
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Measures:
    """One column's statistics. One that needs more values than there are is NaN."""

    count: int
    missing: int
    mean: float = math.nan
    std: float = math.nan
    min: float = math.nan
    q1: float = math.nan
    median: float = math.nan
    q3: float = math.nan
    max: float = math.nan
    range: float = math.nan
    mode: float = math.nan
    skewness: float = math.nan
    kurtosis: float = math.nan
    adjusted_skewness: float = math.nan
    adjusted_kurtosis: float = math.nan

    def as_dict(self) -> dict[str, float]:
        return asdict(self)
