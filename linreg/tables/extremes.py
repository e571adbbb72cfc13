"""Watch both ends of a column for a repeated far-off value, which often stands for missing."""

import math
import re
from collections.abc import Sequence
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from linreg.columns import Column, Floats
from linreg.tables.cells import na_option


class _End:
    """The least value with its count, and the next one above it."""

    def __init__(self) -> None:
        self.value, self.count, self.next = math.inf, 0, math.inf

    def add(self, values: Floats) -> None:
        least = min(self.value, float(values.min()))
        if least < self.value:
            self.value, self.count, self.next = least, 0, self.value
        is_least = values == least
        self.count += int(np.count_nonzero(is_least))
        self.next = float(values[~is_least].min(initial=self.next))


class Extremes:
    def __init__(self) -> None:
        self._low, self._high = _End(), _End()  # the high end holds negated values

    @property
    def bounds(self) -> tuple[float, float]:
        return self._low.value, -self._high.value

    def add(self, values: Floats) -> None:
        """They have no NaN."""
        if values.min(initial=math.inf) < self._low.next:
            self._low.add(values)
        if -values.max(initial=-math.inf) < self._high.next:
            self._high.add(-values)

    def notes(self, name: str, *, is_dates: bool) -> list[str]:
        notes = []
        for end, other, sign in ((self._low, self._high, 1), (self._high, self._low, -1)):
            gap, spread = end.next - end.value, -other.value - end.next
            if end.count < 2 or not 0 < spread < math.inf:
                continue
            value = sign * end.value + 0.0
            text = (
                str(np.datetime64(math.floor(value), "D"))
                if is_dates
                else repr(value).removesuffix(".0")
            )
            # Nines are the usual code, so they need to stand off less than a design's top dose.
            is_code = re.fullmatch(r"-?9[9.]*9\d?", text) is not None
            if gap > spread * (0.25 if is_code else 2 if value <= 0 else 10):
                notes.append(
                    f"{name} is {text} in {end.count:,} rows, far from its other values. "
                    f"If that means missing, pass {na_option(text)}"
                )
        return notes


class Survey:
    """What a fit tells about a file's complete rows, since its caller never sees them."""

    def __init__(self, columns: int) -> None:
        self.extremes = [Extremes() for _ in range(columns)]

    def add(self, columns: Sequence[Column], used: NDArray[np.bool_] | None = None) -> None:
        used = are_complete(columns) if used is None else used
        rows = slice(None) if used.all() else used  # a slice makes no copy
        for extremes, column in zip(self.extremes, columns, strict=True):
            extremes.add(column.values[rows])

    def notes(self, columns: Sequence[Column]) -> tuple[str, ...]:
        pairs = zip(self.extremes, columns, strict=True)
        return tuple(
            note for ends, each in pairs for note in ends.notes(each.name, is_dates=each.is_dates)
        )


def are_complete(columns: Sequence[Column]) -> NDArray[np.bool_]:
    return ~reduce(np.logical_or, (np.isnan(each.values) for each in columns))
