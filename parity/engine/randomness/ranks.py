"""Test whether Python's runs have the distribution of Julia's, from a few of Julia's in order.

Each side makes n independent runs. If the two have one distribution, and ties are broken at random,
then every order of the 2n values is as likely as any other. So the number S of Python's values that
come before Julia's r-th has the chances

    P(S = s) = C(r - 1 + s, s) C(2n - r - s, n - s) / C(2n, n).

However the ties fall, S is at least the number of Python's values below that one of Julia's, and at
most the number that are not above it. An alarm needs the first to be too large or the second too
small, so ties only make it rarer, and so does counting near values as ties. Both tails, at each
rank of each quantity, get equal parts of the allowed chance, whose sum bounds that of any alarm.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.values.kinds import Floats

_CHANCE_TO_MISS = 0.01  # a difference of the size that a pass reports


def ranks_of(runs: int, count: int) -> NDArray[np.int64]:
    """Return `count` ranks from 1 to `runs`, which lie closer together in the tails."""
    steps = np.arange(count)
    # A smooth step in integers, so that every machine gets the same.
    return 1 + (runs - 1) * steps**2 * (3 * (count - 1) - 2 * steps) // (count - 1) ** 3


class RankLimits(NamedTuple):
    """How many of Python's values may come before Julia's at each rank."""

    runs: int
    ranks: NDArray[np.int64]
    fewest: NDArray[np.int64]
    most: NDArray[np.int64]

    @property
    def resolution(self) -> float:
        """A gap between two distribution functions that raises an alarm 99 times in 100."""
        before = np.concatenate([[0], self.ranks[:-1]])
        after = np.concatenate([self.ranks[1:], [self.runs]])
        widest = max((self.most - before).max(), (after - self.fewest).max()) + 1
        noise = math.sqrt(-math.log(_CHANCE_TO_MISS) / self.runs)  # by Hoeffding's inequality
        return float(widest / self.runs + noise)


@functools.cache
def limits_for(runs: int, rank_count: int, chance: float) -> RankLimits:
    """Return the limits that one quantity passes with at most this chance, if the sides agree."""
    ranks, tail = ranks_of(runs, rank_count), chance / (2 * rank_count)
    log_factorials = np.array([math.lgamma(count + 1) for count in range(2 * runs + 1)])

    def log_choose(total: NDArray[np.int64] | int, part: NDArray[np.int64] | int) -> Floats:
        return np.asarray(
            log_factorials[total] - log_factorials[part] - log_factorials[total - part]
        )

    r, s = ranks[:, None], np.arange(runs + 1)
    orders = log_choose(r - 1 + s, s) + log_choose(2 * runs - r - s, runs - s)
    chances = np.exp(orders - log_choose(2 * runs, runs)) * (1 + 1e-6)  # above their rounding
    fewest = (chances.cumsum(axis=1) <= tail).sum(axis=1)
    most = runs - (chances[:, ::-1].cumsum(axis=1) <= tail).sum(axis=1)
    return RankLimits(runs, ranks, fewest, most)


class Alarm(NamedTuple):
    """A bound below which the two sides' values lie too unequally often."""

    bound: float
    includes_bound: bool  # then Julia's share is at least the one given, and otherwise at most
    julia_share: float
    python_share: float

    @property
    def gap(self) -> float:
        """How far apart the shares are."""
        return abs(self.julia_share - self.python_share)


def find_alarm(
    julia: Floats, python: Floats, tolerance: Floats, limits: RankLimits
) -> Alarm | None:
    """Return the widest gap beyond the limits. `julia` has only the values at their ranks."""
    ordered, runs = np.sort(python), limits.runs
    below = np.searchsorted(ordered, julia - tolerance, "left")
    not_above = np.searchsorted(ordered, julia + tolerance, "right")
    alarms = [
        Alarm(julia[at], False, (limits.ranks[at] - 1) / runs, below[at] / runs)
        for at in np.flatnonzero(below > limits.most)
    ] + [
        Alarm(julia[at], True, limits.ranks[at] / runs, not_above[at] / runs)
        for at in np.flatnonzero(not_above < limits.fewest)
    ]
    return max(alarms, key=lambda alarm: alarm.gap, default=None)
