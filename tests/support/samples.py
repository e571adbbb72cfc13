"""Data that many tests share."""

import math
import random
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[2]
CASES = ROOT / "fixtures" / "cases"
ARTICLE = CASES / "article.csv"
IRIS = CASES / "iris.csv"
X = np.arange(13.0)
Y = 3 * X**2 + 4 * X + 5


def ordinary(seed):
    """A dataset with any offset, scale and noise, whose squares stay in range."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([3, 4, 5, 8, 20, 100]))
    x = rng.normal(size=n) + rng.choice([0, 10, 1e4, 1e8])
    y = rng.choice([0, 1, -3.7]) * x + rng.choice([0, 5, 1e6])
    y = y + rng.normal(size=n) * 10.0 ** -rng.integers(0, 8)
    return x * 10.0 ** rng.integers(-20, 20), y * 10.0 ** rng.integers(-20, 20)


def extreme(seed):
    """A dataset from anywhere in float64: subnormal, huge, exactly flat or perfectly straight."""
    rng, choice = np.random.default_rng(seed), random.Random(seed).choice
    n = choice([2, 3, 4, 7, 16, 33, 70, 300]) if seed % 50 else 4_500
    x = rng.normal(size=n) + choice([0, 0, 1e3, 1e9, 1e14])
    kind = choice(["noisy", "noisy", "perfect", "flat", "wide", "missing"])
    y = choice([0, 1, -2.5]) * x + rng.normal(size=n) * 10.0 ** -choice(range(17))
    if kind == "perfect":
        x = rng.permutation(n) * 1.0 + choice([0, 2**40])
        y = 3 * x + choice([0, 1])
    if kind == "flat":
        x, y = np.concatenate([x, -x]), np.concatenate([y, y])
    if kind == "wide":
        reach = choice([40, 1000])
        x, y = (np.ldexp(each, rng.integers(-reach, 0, n)) for each in (x, y))
    if kind == "missing":
        x, y = np.append(x, [math.nan, 1e300]), np.append(y, [1e300, math.nan])
        return x, y
    powers = [0, 0, 0, 30, -30, 531, -531, 970, -1040, -1068]
    x, y = np.ldexp(x, choice(powers)), np.ldexp(y, choice(powers))
    return (x, y) if x.min() < x.max() else extreme(seed + 10**6)


def awkward_column(rng, rows):
    values = rng.normal(size=rows)
    match rng.integers(9):
        case 0:
            return values * 2.0 ** rng.integers(-60, 60, rows)
        case 1:
            return values * 2.0 ** rng.choice([-1070, -700, 700, 1020])
        case 2:
            return np.where(rng.random(rows) < 0.01, values * 1e30, 0)
        case 3:
            return rng.integers(-(2**63), 2**63, rows)
        case 4:
            return np.where(rng.random(rows) < 0.1, np.nan, 1e9 + values)
        case 5:
            return np.full(rows, math.nextafter(4, 0))  # the largest digits that there are
        case 6:
            return values * np.exp2(-np.linspace(0, 1100, rows)) * rng.choice([1, 1e300])
        case 7:
            return values * 2.0 ** rng.integers(-1074, 1020, rows)
    return values
