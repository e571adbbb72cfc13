"""Refuse a far-off value made of nines, such as -99.99, which usually stands for missing."""

import contextlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.errors import DataError
from linreg.io.options import ReadOptions, marks_of, marks_option

# As in 99, -99.99, -0.99, -9.99e8 and 9.99e20.
_NINES = re.compile(r"-?9+(\.9+)?|-0\.99+|-9{3,}0+|-?9\.9+e\+\d+")
# Surveys put 97 and 98 beside 99. They must not hide how far off it is.
_BESIDE_NINES = re.compile(r"-?9+[78]")
# By the digits before its point, how many times as far from zero as any other value a code is.
# The fewer they are, the likelier it is a measurement.
_FAR = {0: 5.0, 1: 5.0, 2: 2.0}
_FAR_WITH_MORE_DIGITS = 1.25
_FEWEST_OTHER_ROWS = 2  # one value shows no range for a code to be far from


class Codes(NamedTuple):
    """The values of one column that could be data or could stand for missing."""

    name: str
    counts: Mapping[float, int]
    marks: Sequence[str]  # as `--na` and `--not-na` take them

    @property
    def values(self) -> str:
        """Return the codes as text, such as "-99 and 999"."""
        return " and ".join(map(_as_typed, self.counts))

    @property
    def finding(self) -> str:
        """Return the clause that tells a user which codes the column has, and how often."""
        found = " and ".join(
            f"{_as_typed(code)} in {count:,} {'row' if count == 1 else 'rows'}"
            for code, count in self.counts.items()
        )
        return f"column {self.name!r} has {found}, far from its other values"

    def left_out_of(self, column: Column) -> Column:
        """Return the column with these values missing."""
        return column.without(np.isin(column.values, list(self.counts)))


def refuse_codes(found: Sequence[Codes]) -> None:
    """Raise an error that names any codes, and the options that settle them all."""
    if found:
        marks = list(dict.fromkeys(mark for codes in found for mark in codes.marks))
        raise DataError(
            f"{'; '.join(codes.finding for codes in found)}. "
            f"If that means missing, pass {marks_option('--na', marks)}. "
            f"If it is data, pass {marks_option('--not-na', marks)}"
        )


class NinesSearch:
    """Watches some columns as their rows stream by."""

    def __init__(self, options_by_name: Mapping[str, ReadOptions]) -> None:
        self._watches = {name: _ColumnWatch(options) for name, options in options_by_name.items()}

    def add(self, columns: Sequence[Column]) -> None:
        """Take in the next rows. A column that is given twice counts once."""
        for name, column in {column.name: column for column in columns}.items():
            if name in self._watches and not column.is_dates:
                self._watches[name].add(column.values)

    def found(self) -> list[Codes]:
        """Return the codes of each column that has any."""
        return [
            Codes(name, counts, [self._mark(name, code) for code in counts])
            for name, watch in self._watches.items()
            if (counts := watch.codes())
        ]

    def _mark(self, name: str, code: float) -> str:
        """Return the code as `--na` should take it, with the column's name if it needs that."""
        # A mark holds for every column unless it names one, so it could drop another's data.
        is_data_elsewhere = any(watch.may_be_data(code) for watch in self._watches.values())
        return f"{name}={_as_typed(code)}" if is_data_elsewhere else _as_typed(code)


class _ColumnWatch:
    """Watches both ends of one column."""

    def __init__(self, options: ReadOptions) -> None:
        self._sides = _SideWatch(-1), _SideWatch(1)
        self._rows = 0  # with a value, and counted only until there is a range
        self._has_range = False
        self._kept: set[float] = set()
        for mark in marks_of(options, "not_na"):
            with contextlib.suppress(ValueError):  # it may be a factor's level
                self._kept.add(float(mark.replace(",", ".").replace("−", "-")))

    def add(self, values: Floats) -> None:
        """Take in the next values."""
        for side in self._sides:
            side.add(values)
        if not self._has_range:
            self._rows += int(np.count_nonzero(~np.isnan(values)))
            suspects = sum(side.counts.total() for side in self._sides)
            self._has_range = self._rows - suspects >= _FEWEST_OTHER_ROWS

    def codes(self) -> dict[float, int]:
        """Return how many rows have each code that the user has not called data."""
        if not self._has_range:
            return {}
        return {code: side.counts[code] for side in self._sides for code in side.codes(self._kept)}

    def may_be_data(self, value: float) -> bool:
        """Return whether the column could have this value, and not as a code."""
        return any(side.could_hold(value) for side in self._sides) and value not in self.codes()


class _SideWatch:
    """The values of a column on one side of zero."""

    def __init__(self, sign: int) -> None:
        self._sign = sign
        self._reach = 0.0  # the magnitude of the farthest value that can't be a code
        self.counts: Counter[float] = Counter()  # of those beyond it that could be

    def add(self, values: Floats) -> None:
        """Count the outermost values that could be codes, up to the first that can't."""
        rest = values
        outermost = np.fmax if self._sign > 0 else np.fmin
        while abs(value := float(outermost.reduce(rest, initial=0))) > self._reach:
            spelling = _as_in_file(value)
            if not (_NINES.fullmatch(spelling) or _BESIDE_NINES.fullmatch(spelling)):
                self._reach = abs(value)
                break
            is_value = rest == value
            self.counts[value] += int(is_value.sum())
            rest = rest[~is_value]

    def could_hold(self, value: float) -> bool:
        """Return whether the value was seen, or lies within this side's ordinary values."""
        return 0 < self._sign * value <= self._reach or value in self.counts

    def codes(self, kept: set[float]) -> list[float]:
        """Return the far-off values, the farthest first, if one of them is made of nines."""
        reach = self._reach
        candidates = sorted(self.counts, key=abs)
        for index, value in enumerate(candidates):
            digits = len(str(int(abs(value))).lstrip("0"))
            is_lone_nine = abs(value) == 9 and self.counts[value] == 1
            if abs(value) > reach * _FAR.get(digits, _FAR_WITH_MORE_DIGITS) and not is_lone_nine:
                far = [code for code in candidates[index:] if code not in kept]
                return far[::-1] if any(_NINES.fullmatch(_as_in_file(code)) for code in far) else []
            reach = max(reach, abs(value))
        return []


def _as_typed(value: float) -> str:
    """Write a value as a user would type it."""
    return repr(value).removesuffix(".0")


def _as_in_file(value: float) -> str:
    """Write a value as it was typed, even if it was then stored as a float32."""
    with np.errstate(over="ignore"):
        narrow = np.float32(value)
    is_narrow = float(narrow) == value and not repr(value).endswith(".0")
    return (str(narrow) if is_narrow else repr(value)).removesuffix(".0")
