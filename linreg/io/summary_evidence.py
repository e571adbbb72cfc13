"""Decide whether one row summarises other rows.

A label only says which statistic to try. The row's numbers must then repeat that statistic. With
no such label, they must repeat the sums more closely than chance could explain.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from linreg.data.columns import Floats
from linreg.io.figures import Figures, Statistic
from linreg.io.means import LEAST_CHANCE_FROM_DIGITS, chance_of_means, group_means, last_digit
from linreg.io.rows import Row, column_of

# Totals of rounded figures are a little off.
TOLERANCE = 0.01

# The greatest chance of a coincidence at which a row is taken for a summary. A file has few labels
# and two ends, but any of its other rows could add up by accident.
_CHANCE_WITH_A_LABEL = 2e-2
_CHANCE_AT_AN_END = 1e-3
_CHANCE_ELSEWHERE = 1e-7
_CHANCE_OF_MEANS_AT_AN_END = 1e-5
_CHANCE_OF_LABELLED_GROUP_MEANS = 1e-3

_TOTAL = r"(?:grand |sub-?)?totals?|totale|totaal|(?:ins)?gesamt"
_PLAIN_TOTAL = re.compile(rf"\W*(?:{_TOTAL})\W*", re.I)
_SUM_OR_MEAN: tuple[Statistic, ...] = ("sum", "mean")
_WORDS: dict[str, tuple[Statistic, ...]] = {
    f"{_TOTAL}|summe|sum|overall|all": _SUM_OR_MEAN,
    "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde": ("mean",),
    "min|minimum": ("min",),
    "max|maximum": ("max",),
    "count": ("count",),
    "median": ("median",),
    r"sd|std|std?\.? ?dev|standard deviation": ("sd",),
}
_ANY_WORD = re.compile(rf"(?<![^\W_])(?:{'|'.join(_WORDS)})(?![^\W_])", re.I)
_BARE_WORD = re.compile(rf"\W*(?:{'|'.join(_WORDS)})\W*", re.I)


class Label(NamedTuple):
    """A cell that sets its row apart and suggests a summary."""

    text: str
    statistics: tuple[Statistic, ...]

    @property
    def is_plain_total(self) -> bool:
        return _PLAIN_TOTAL.fullmatch(self.text) is not None

    @property
    def is_bare(self) -> bool:
        """Whether it is blank or a statistic's name, and not a phrase such as Total Recall."""
        return not self.text or _is_bare(self.text)


def label_of(row: Row, others: Sequence[Row]) -> Label | None:
    """Find the row's label. A cell that other rows have too is a category, and no label."""
    labels = []
    for position, cell in enumerate(row.cells):
        word = _ANY_WORD.search(cell)
        if not word or cell in (beside := column_of(others, position)):
            continue
        statistics = next(_WORDS[key] for key in _WORDS if re.fullmatch(key, word[0], re.I))
        # Alone, MIN may be Minnesota, and many a row ties with a column's least value.
        if statistics[0] not in ("min", "max") or any(map(_is_bare, beside)):
            labels.append(Label(cell, statistics))
    if not row.cells[0] and all(other.cells[0][:1].isalpha() for other in others):
        labels.append(Label("", _SUM_OR_MEAN))
    return max(labels, key=lambda label: (label.is_plain_total, label.is_bare), default=None)


def _is_bare(cell: str) -> bool:
    return _BARE_WORD.fullmatch(cell) is not None


def repeats_figures(values: Floats, label: Label | None, others: Figures, *, is_end: bool) -> bool:
    """Whether arithmetic shows that a row with these values summarises the others."""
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
    if label.is_bare and len(matches) >= (1 if label.is_plain_total else len(cells)):
        return True
    # A total may also count rows that the table leaves out.
    is_wider = all(value > others.sums[column] > 0 for column, value in cells.items())
    if is_end and is_wider and re.match(r"totals?\b", label.text, re.I):
        return True
    if not label.is_bare and 2 * len(matches) <= len(cells):
        # Many a row of data is near a mean in some column, but few reach a sum.
        matches = _matches(cells, ["sum"], others)
    return _joint_chance(matches, len(cells), others) < _CHANCE_WITH_A_LABEL


def holds_means(values: Floats, others: Figures) -> bool:
    """Return whether a first or last row holds the means of the others, whatever its label."""
    if others.kept is None:
        return False
    return chance_of_means(values, others.kept) < _CHANCE_OF_MEANS_AT_AN_END


def first_group_mean(values: Floats, label_at: Callable[[int], Label | None]) -> int | None:
    """Return the index of a row that ends the first group of rows with that group's means."""
    for index, groups, chance in group_means(values):
        # With no label, one such row could be data whose gaps were filled in with the means.
        if groups > 1 and chance < _CHANCE_ELSEWHERE:
            return index
        if chance < _CHANCE_OF_LABELLED_GROUP_MEANS:
            label = label_at(index)
            if label and "mean" in label.statistics:
                return index
    return None


def _matches(
    cells: dict[int, float], statistics: Sequence[Statistic], others: Figures
) -> dict[int, float]:
    """For each column that repeats a statistic, return the chance that data comes as close."""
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
    else:
        span = max(abs(value), largest) if statistic == "sum" else abs(value)
    digit = last_digit(value)
    # A small whole number is often a score, so it counts as rounded to tenths and not to units.
    rounding = min(0.5, max(0.05, abs(value) / 20)) if value.is_integer() else digit / 2
    gap = others.gap(statistic, column, value)
    slack = TOLERANCE * (abs(value) if statistic == "sum" else span)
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
