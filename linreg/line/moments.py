"""Exact sums that merge, for data that comes in parts."""

from typing import Any

from linreg.data.converting import as_pair
from linreg.errors import DataError
from linreg.exact.line_sums import Sums, column_sums
from linreg.line.result import Source
from linreg.line.variants import precise
from linreg.shown import Fit


class Moments:
    """The exact sums of some rows: small, immutable and picklable.

    However the rows are split and ordered, the parts add up to the same bits as one fit.
    `Moments()` holds no rows.
    """

    __slots__ = ("_source", "_sums")

    def __init__(self, x: Any = (), y: Any = (), *, data: Any = None) -> None:
        xs, ys = as_pair(x, y, data)
        self._sums: Sums = column_sums(xs, ys)
        self._source = Source.of(xs, ys)

    def fit(self) -> Fit:
        quantities = precise.quantities(self._sums, x_is_dates=self._source.x_is_dates)
        return Fit.of(quantities, "precise", self._source)

    def __add__(self, other: "Moments") -> "Moments":
        if not isinstance(other, Moments):
            return NotImplemented
        if len({part._source.x_is_dates for part in (self, other) if part._sums.n}) > 1:
            raise DataError("x holds dates in one part and numbers in another")
        total = object.__new__(Moments)
        total._sums = self._sums + other._sums
        total._source = (self if self._sums.n else other)._source
        return total

    def __radd__(self, other: int) -> "Moments":
        return self if other == 0 else NotImplemented  # sum() starts from 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moments) and self._sums == other._sums

    def __hash__(self) -> int:
        return hash(self._sums)

    def __repr__(self) -> str:
        return f"<Moments of {self._sums.n} rows>"
