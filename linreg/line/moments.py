"""Exact sums that merge, for data that comes in parts."""

from typing import Any

from linreg.data.converting import as_pair
from linreg.errors import DataError
from linreg.exact.line_sums import Sums, column_sums
from linreg.line.result import Fit, SourceColumns, make_fit
from linreg.line.variants import precise


class Moments:
    """The exact sums of some rows, from which a line can be fitted.

    They are small, immutable and picklable. Add parts with `+` or `sum`, and then call `fit`.
    However the rows are split and ordered, that gives the same bits as one `linreg.fit`.
    `Moments()` holds no rows.

    Args:
        x: A column of numbers or dates, as for `linreg.fit`; with `data`, its name.
        y: A column of numbers of the same length; with `data`, its name.
        data: A dict, or a pandas, polars or Arrow table, that holds x and y.

    Raises:
        DataError: If the lengths differ, or a value is text or infinite.

    Example:
        >>> (Moments([1, 2], [3, 5]) + Moments([3], [7])).fit().slope
        2.0
    """

    __slots__ = ("_source", "_sums")

    def __init__(self, x: Any = (), y: Any = (), *, data: Any = None) -> None:
        xs, ys = as_pair(x, y, data)
        self._sums: Sums = column_sums(xs, ys)
        self._source = SourceColumns.of(xs, ys)

    def fit(self) -> Fit:
        """Return the line through all the rows, by the precise variant.

        Raises:
            DataError: If there are fewer than 2 complete rows, or x is constant.
        """
        quantities = precise.quantities(self._sums, x_is_dates=self._source.x_is_dates)
        return make_fit(quantities, "precise", self._source)

    def __add__(self, other: "Moments") -> "Moments":
        """Return the sums of both parts. Raise DataError if only one has dates as x."""
        if not isinstance(other, Moments):
            return NotImplemented
        # A part with no rows may not know the columns' names, or that x holds dates.
        both_have_rows = self._sums.n and other._sums.n
        if both_have_rows and self._source.x_is_dates != other._source.x_is_dates:
            raise DataError("x holds dates in one part and numbers in another")
        total = object.__new__(Moments)
        total._sums = self._sums + other._sums
        total._source = self._source if self._sums.n else other._source
        return total

    def __radd__(self, other: int) -> "Moments":
        """Return these sums when they are added to 0, which is where `sum` starts."""
        return self if other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Moments) and self._sums == other._sums

    def __hash__(self) -> int:
        return hash(self._sums)

    def __repr__(self) -> str:
        return f"<Moments of {self._sums.n} rows>"
