"""Recognise a row that holds the means of other rows, whatever its label says.

Ordinary data lies near its mean, so this takes stronger evidence than a sum does. Every cell must
be the mean to its last digit, and only a match that no design explains counts as a coincidence.
"""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from statistics import median_low
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Floats
from linreg.io.summary_rows.figures import Figures

# Further digits prove nothing: 0.1 + 0.2 has 17, and multiples of pi add up as integers do.
LEAST_CHANCE_FROM_DIGITS = 1e-4
_MOST_CHANCE_OF_A_COINCIDENCE = 0.1
_FEWEST_COINCIDENCES = 2
_NEAR = 0.03  # as a share of the range; a cell farther from the mean gets no closer look
_MOST_TRIES = 10
_MOST_GROUPS = 5  # by then the evidence is overwhelming, or never will be


class GroupRun(NamedTuple):
    """Groups of rows, from the top of a table down, that each end with a row of their means."""

    first_end: int  # the index of the first such row
    groups: int  # how many of them are surprising
    chance: float  # that data does the same


def last_digit(value: float) -> float:
    """Return the unit of a number's last digit that isn't zero, such as 0.01 for 3.25."""
    return 10.0 ** int(Decimal(repr(value)).normalize().as_tuple().exponent)


def chance_of_means(row: Floats, others: Figures) -> float:
    """Estimate the chance that a row of data holds the others' means as well as this one does."""
    # Of a long file only the sums are kept, and they can't show what is by design.
    if others.kept is None or not _rounds_from(row, others.sums / others.counts):
        return 1.0
    chances = _coincidences(row, others.kept, recurs=(row == others.kept.T).any(axis=0))
    return math.prod(chances) if len(chances) >= _FEWEST_COINCIDENCES else 1.0


def group_means(values: Floats) -> Iterator[GroupRun]:
    """Yield a run for each row that holds the means of all the rows above it.

    `values` has a line for each column.
    """
    for index in islice(_running_means(values), _MOST_TRIES):
        groups = _groups_from(values, index)
        chances = []
        for group in groups:
            row, others = group[:, -1], group[:, :-1]
            chances.append(_coincidences(row, others, recurs=(row == values.T).sum(axis=0) > 1))
        if sum(map(len, chances)) >= _FEWEST_COINCIDENCES:
            # Any row of a group might have been the one that matched.
            by_group = [
                min(1.0, group.shape[1] * math.prod(found))
                for group, found in zip(groups, chances, strict=True)
            ]
            yield GroupRun(index, sum(chance < 1 for chance in by_group), math.prod(by_group))


def _groups_from(values: Floats, first_end: int) -> list[Floats]:
    """Cut off the first group, and each following one that also ends with its means."""
    groups: list[Floats] = []
    end: int | None = first_end
    while end is not None and len(groups) < _MOST_GROUPS:
        groups.append(values[:, : end + 1])
        values = values[:, end + 1 :]
        end = next(_running_means(values), None)
    return groups


def _running_means(values: Floats) -> Iterator[int]:
    """Yield the index of each row whose cells are the rounded means of the rows above it."""
    above, cells = values[:, :-1], values[:, 1:]
    means = np.nancumsum(above, axis=1) / np.cumsum(~np.isnan(above), axis=1)
    least, most = np.fmin.accumulate(above, axis=1), np.fmax.accumulate(above, axis=1)
    rounding = np.where(cells == np.floor(cells), np.inf, 0.05)  # the most that it can have moved
    reach = np.minimum(_NEAR * (most - least), rounding)
    is_far = np.abs(cells - means) > reach + 1e-12 * np.abs(means)
    is_inside = (least < cells) & (cells < most)
    for index in np.flatnonzero(is_inside.any(axis=0) & ~is_far.any(axis=0)).tolist():
        if _rounds_from(cells[:, index], means[:, index]):
            yield index + 1


def _rounds_from(row: Floats, means: Floats) -> bool:
    """Return whether each cell that has a value is its column's mean, to the last digit."""
    return all(
        math.isnan(value) or abs(value - mean) <= last_digit(value) / 2 + 1e-12 * abs(mean)
        for value, mean in zip(row.tolist(), means.tolist(), strict=True)
    )


def _coincidences(row: Floats, others: Floats, recurs: NDArray[np.bool_]) -> list[float]:
    """Return the chance of each cell's match with its mean, for those that are surprising.

    `recurs` says for each cell whether another row has its value too, as with the levels of a
    design, or with gaps that were filled in with the mean.
    """
    is_filled = ~np.isnan(row)
    cells, others = row[is_filled].tolist(), others[is_filled]
    complete = others[:, ~np.isnan(others).any(axis=0)]
    if complete.shape[1] < 3:
        return []
    is_designed = (recurs[is_filled] | list(map(_is_centre, cells, others))).tolist()
    chances = []
    earlier: list[Floats] = []  # orthonormal
    # On a line, the mean of x brings the mean of y with it. So each column is judged by the
    # scatter that the earlier ones leave unexplained, and the designed ones go first.
    for column in sorted(range(len(cells)), key=is_designed.__getitem__, reverse=True):
        deviations = complete[column] - complete[column].mean()
        scatter = deviations - sum(axis * (axis @ deviations) for axis in earlier)
        length = math.hypot(*scatter)
        if not length > 1e-6 * math.hypot(*deviations):
            continue
        earlier.append(scatter / length)
        # Half of the rows lie within the median distance, on one side or the other.
        width, digit = 4 * median_low(np.abs(scatter).tolist()), last_digit(cells[column])
        if not is_designed[column] and digit < _MOST_CHANCE_OF_A_COINCIDENCE * width:
            chances.append(max(digit / width, LEAST_CHANCE_FROM_DIGITS))
    return chances


def _is_centre(value: float, others: Floats) -> bool:
    """Return whether the value is the middle of the others' range, as a centre point is."""
    centre = np.nanmin(others) / 2 + np.nanmax(others) / 2
    rounding = last_digit(value) / 2 + 1e-12 * np.nanmax(np.abs(others))
    return bool(abs(value - centre) <= rounding)
