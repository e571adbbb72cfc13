"""Tell values from words, before any column's spelling is known."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from linreg.io.cells.dates import Dates, day_part
from linreg.io.cells.missing import Missing
from linreg.io.cells.numbers import looks_like_number, unit_of
from linreg.io.options import ReadOptions
from linreg.io.table import Heading, Kind


def is_value(cell: str) -> bool:
    """Return whether the cell looks like a number or a date."""
    return looks_like_number(cell) or day_part(cell) is not None


def is_finite_value(cell: str) -> bool:
    """Return whether the cell looks like a date, or a number other than an infinity."""
    # An infinity is never data, so `inf` may name a column.
    return is_value(cell) and not cell.isalpha()


class Kinds:
    """Tells what kind of cells a column has, given the user's marks and date format."""

    def __init__(self, options: ReadOptions) -> None:
        self.missing = Missing(options)
        self._given_dates = Dates(options) if options.get("date_format") else None

    def of(self, column: Sequence[str]) -> Kind:
        """Return what at least half of the filled cells are. Others fail when they are read."""
        return self._of_shapes(self.missing.other_shapes(column), column)

    def _of_shapes(self, shapes: Counter[str], column: Sequence[str]) -> Kind:
        """Return the kind of a column, given the shapes of its filled cells."""
        if not shapes:
            return "empty"
        # A date's shape looks like a date, but so does that of 3024-56.
        may_have_dates = self._given_dates or any(map(day_part, shapes))
        if may_have_dates and 2 * self._count_dates(column) >= shapes.total():
            return "dates"
        numbers = sum(count for shape, count in shapes.items() if looks_like_number(shape))
        return "numbers" if 2 * numbers >= shapes.total() else "text"

    def _count_dates(self, column: Sequence[str]) -> int:
        present = [cell for cell in column if cell not in self.missing]
        dates = sum(map(bool, map(day_part, present)))
        if self._given_dates:  # such as %Y%m%d, whose dates look like numbers
            days = self._given_dates.read("", present)[0].values
            dates = max(dates, int(np.isfinite(days).sum()))
        return dates

    def heading(self, position: int, title: str, column: Sequence[str]) -> Heading:
        """Return the heading of a column with these first cells, and their commonest unit."""
        shapes = self.missing.other_shapes(column)
        kind = self._of_shapes(shapes, column)
        units: Counter[str] = Counter()
        for shape, count in shapes.items():
            units[unit_of(shape)] += count
        unit = max(units, key=units.__getitem__) if kind == "numbers" else ""
        return Heading(position, " ".join(title.split()) or f"column {position + 1}", kind, unit)

    def is_word(self, cell: str) -> bool:
        """Return whether the cell is neither missing nor a finite value."""
        return cell not in self.missing and not is_finite_value(cell)
