"""Decide whether one row summarises other rows.

A label only says which statistic to try. The row's numbers must then repeat that statistic. With
no such label, they must repeat the sums or the means more closely than chance could explain.
"""

import math
from collections.abc import Callable, Sequence

from linreg.data.columns import Floats
from linreg.io.summary_rows.figures import Figures, Statistic
from linreg.io.summary_rows.labels import Label
from linreg.io.summary_rows.means import (
    LEAST_CHANCE_FROM_DIGITS,
    chance_of_means,
    group_means,
    last_digit,
)

# Totals of rounded figures are a little off.
TOLERANCE = 0.01

# The greatest chance of a coincidence at which a row is taken for a summary. A file has few labels
# and two ends, but any of its other rows could add up by accident.
_CHANCE_WITH_A_LABEL = 2e-2
_CHANCE_AT_AN_END = 1e-3
_CHANCE_ELSEWHERE = 1e-7
_CHANCE_OF_MEANS_AT_AN_END = 1e-5
_CHANCE_OF_LABELLED_GROUP_MEANS = 1e-3


def repeats_figures(values: Floats, label: Label | None, others: Figures, *, is_end: bool) -> bool:
    """Return whether a row repeats the statistic that its label suggests, or else the sums.

    `is_end` says that no row of data stands beyond it.
    """
    cells = {
        column: value
        for column, value in enumerate(values.tolist())
        # A column that is constant, this row included, says nothing either way.
        if not math.isnan(value)
        and others.counts[column] > 1
        and not others.least[column] == value == others.most[column]
    }
    if not cells:
        return False
    if label is None:
        chance = _joint_chance(_matches(cells, ["sum"], others), len(cells), others)
        return chance < (_CHANCE_AT_AN_END if is_end else _CHANCE_ELSEWHERE)
    matches = _matches(cells, label.statistics, others)
    needed = 1 if label.is_plain_total else len(cells)
    if label.is_bare and len(matches) >= needed:
        return True
    # A total may also count rows that the table leaves out.
    is_wider = all(value > others.sums[column] > 0 for column, value in cells.items())
    if is_end and is_wider and label.starts_with_total:
        return True
    if not label.is_bare and 2 * len(matches) <= len(cells):
        # Many a row of data is near a mean in some column, but few reach a sum.
        matches = _matches(cells, ["sum"], others)
    return _joint_chance(matches, len(cells), others) < _CHANCE_WITH_A_LABEL


def holds_means(values: Floats, others: Figures) -> bool:
    """Return whether a first or last row holds the means of the others, whatever its label."""
    return chance_of_means(values, others) < _CHANCE_OF_MEANS_AT_AN_END


def first_group_mean(values: Floats, label_at: Callable[[int], Label | None]) -> int | None:
    """Return the index of a row that ends the first group of rows with that group's means."""
    for run in group_means(values):
        # With no label, one such row could be data whose gaps were filled in with the means.
        if run.groups > 1 and run.chance < _CHANCE_ELSEWHERE:
            return run.first_end
        if run.chance < _CHANCE_OF_LABELLED_GROUP_MEANS:
            label = label_at(run.first_end)
            if label and "mean" in label.statistics:
                return run.first_end
    return None


def _matches(
    cells: dict[int, float], statistics: Sequence[Statistic], others: Figures
) -> dict[int, float]:
    """Return, for each column that repeats a statistic, the chance that data comes as close."""
    matches: dict[int, float] = {}
    for column, value in cells.items():
        for statistic in statistics:
            if chance := _chance_of_match(statistic, column, value, others):
                matches.setdefault(column, chance)
    return matches


def _chance_of_match(
    statistic: Statistic, column: int, value: float, others: Figures
) -> float | None:
    """Estimate the chance that data comes this close to the statistic. None if it isn't close."""
    least, most = float(others.least[column]), float(others.most[column])
    largest, mean = max(most, -least), float(others.sums[column] / others.counts[column])
    # This is the width of the range in which a row of data might have had its value.
    if statistic in ("mean", "median", "min", "max"):
        span = min(mean - least, most - mean)
    elif statistic == "sum":
        span = max(abs(value), largest)
    else:
        span = abs(value)
    gap = others.gap(statistic, column, value)
    slack = TOLERANCE * (abs(value) if statistic == "sum" else span)
    if gap > max(1, slack):  # no rounding explains that, and most rows of data end here
        return None
    digit = last_digit(value)
    # A small whole number is often a score, so it counts as rounded to tenths and not to units.
    rounding = min(0.5, max(0.05, abs(value) / 20)) if value.is_integer() else digit / 2
    if not (span > 0 and gap <= max(rounding * (1 + 1e-9), slack)):
        return None
    chance = min(1, max(digit / span, 2 * gap / span, LEAST_CHANCE_FROM_DIGITS))
    if statistic != "sum":
        return chance
    # It is also rare for a row of data to be many times as large as any other.
    return 1 if others.is_series(column) else chance * (largest / span) ** 2


def _joint_chance(matches: dict[int, float], columns: int, others: Figures) -> float:
    """Estimate the chance that a row of data matches as closely in as many of its columns."""
    independent: list[int] = []
    # Proportional columns add up together, so only the least surprising of them counts.
    for column in sorted(matches, key=matches.__getitem__, reverse=True):
        if not any(others.are_proportional(column, other) for other in independent):
            independent.append(column)
    ways = math.comb(columns, len(independent))
    return ways * math.prod(matches[column] for column in independent)
