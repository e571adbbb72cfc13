"""Tell values from words, before any column's spelling is known."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from linreg.io.cells import Missing, looks_like_number, unit_of
from linreg.io.dates import Dates, day_part
from linreg.io.options import ReadOptions
from linreg.io.table import Heading, Kind


def is_value(cell: str) -> bool:
    return looks_like_number(cell) or day_part(cell) is not None


def is_finite_value(cell: str) -> bool:
    """Whether it could be read as data. An infinity never is, so `inf` may name a column."""
    return is_value(cell) and not cell.isalpha()


class Kinds:
    def __init__(self, options: ReadOptions) -> None:
        self.missing = Missing(options)
        self._given_dates = Dates(options) if options.get("date_format") else None

    def of(self, column: Sequence[str]) -> Kind:
        """What at least half of the cells are. The rest are reported when they are read."""
        present = [cell for cell in column if cell not in self.missing]
        if not present:
            return "empty"
        dates = sum(map(bool, map(day_part, present)))
        if self._given_dates:  # such as %Y%m%d, whose dates look like numbers
            days = self._given_dates.read("", present)[0].values
            dates = max(dates, int(np.isfinite(days).sum()))
        if 2 * dates >= len(present):
            return "dates"
        return "numbers" if 2 * sum(map(looks_like_number, present)) >= len(present) else "text"

    def heading(self, position: int, title: str, column: Sequence[str]) -> Heading:
        kind = self.of(column)
        units = Counter(unit_of(cell) for cell in column if cell not in self.missing)
        unit = units.most_common(1)[0][0] if kind == "numbers" else ""
        return Heading(position, " ".join(title.split()) or f"column {position + 1}", kind, unit)

    def is_word(self, cell: str) -> bool:
        return cell not in self.missing and not is_finite_value(cell)
