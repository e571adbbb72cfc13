"""Read numbers as a column spells them, with its decimal mark, thousands mark and unit."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from linreg.data.columns import LARGEST_EXACT_INTEGER, Column, Floats, of_objects
from linreg.errors import DataError
from linreg.io.cells import CellFault, Stored
from linreg.io.cells.missing import Missing, stray_text_fault
from linreg.io.options import ReadOptions

SPACERS = " '’\u00a0\u202f\u2009"  # these group digits, and never mark decimals
OTHER_MARK = {".": ",", ",": "."}

_EXPONENT = r"(?:[eE][-+−]?[0-9]+)?"
_GAP = "[ \u00a0\u202f]?"
_SYMBOL = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽%‰]|°[CF]?)"
_UNIT = re.compile(rf"(?:^|(?<=^[-+−])){_SYMBOL}|{_SYMBOL}$")
_PLAIN = "0123456789.,-+eE"
_ANY_NUMBER = re.compile(rf"[-+−]?[.,]?[0-9][0-9.,{SPACERS}]*{_EXPONENT}|[-+]?inf(?:inity)?", re.I)


def unit_of(cell: str) -> str:
    """Return the symbol before or after a number, such as $ or %, or "" if it has none."""
    return match[0] if cell.strip(_PLAIN) and (match := _UNIT.search(cell)) else ""


def without_unit(cell: str) -> str:
    """Return the cell without the symbol that `unit_of` finds."""
    return _UNIT.sub("", cell, count=1).strip() if cell.strip(_PLAIN) else cell


def looks_like_number(cell: str) -> bool:
    """Return whether the cell is digits and marks, however they are to be read, or an infinity."""
    return bool(_ANY_NUMBER.fullmatch(cell) or _ANY_NUMBER.fullmatch(without_unit(cell)))


@lru_cache
def number_pattern(decimal: str, thousands: str = "", unit: str = "") -> re.Pattern[str]:
    """Return the pattern of a number with these marks and this unit.

    A thousands mark must stand between groups of three digits. polars runs the pattern too, so it
    may use only syntax that both understand.
    """
    point, group = f"[{decimal}]", "|".join(map(re.escape, thousands)) or "[ ]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}|[{SPACERS}])[0-9]{{3}})+)"
    size, sign = rf"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+){_EXPONENT}", "[-+−]?"
    if not (unit := re.escape(unit)):
        return re.compile(sign + size)
    return re.compile(f"(?:{sign}{unit}{_GAP}|{unit}{_GAP}{sign}){size}|{sign}{size}{_GAP}{unit}")


def reads(cell: str, decimal: str, thousands: str = "") -> bool:
    """Return whether the cell is a number with these marks and no unit."""
    return number_pattern(decimal, thousands).fullmatch(cell) is not None


def proven_decimal(shapes: Mapping[str, int]) -> str | None:
    """Return the decimal mark that more cells need, by the count of each shape, or else None."""
    point, comma = number_pattern(".", ",").fullmatch, number_pattern(",", ".").fullmatch
    votes = [
        count * (bool(point(bare)) - bool(comma(bare)))
        for shape, count in shapes.items()
        if (bare := _marked_part(shape))
    ]
    if not any(votes):
        return None
    return "." if sum(votes) >= 0 else ","


def spelled_cells(cells: Sequence[str]) -> Sequence[str]:
    """Return the cells that a spelling applies to, which are all but a workbook's typed ones."""
    if Stored not in set(map(type, cells)):
        return cells
    return [cell for cell in cells if not isinstance(cell, Stored)]


def _marked_part(cell: str) -> str:
    """Return the cell without its unit if it has a point or a comma, and else ""."""
    return without_unit(cell) if "," in cell or "." in cell else ""


def _proves_thousands(cell: str, decimal: str) -> bool:
    """Return whether the cell needs a thousands mark, as 1,234.5 does and 1,234 does not."""
    other = OTHER_MARK[decimal]
    return other in cell and reads(cell, decimal, other) and not reads(cell, other)


class Numbers:
    """Reads a column of numbers. An integer is exact, and any other is its nearest double."""

    def __init__(
        self,
        options: ReadOptions,
        cells: Sequence[str] = (),
        unit: str = "",
        sep: str = ",",
        decimal_nearby: str | None = None,
    ) -> None:
        """Settle the marks by the options, else by `cells`, else by the neighbouring columns."""
        self.missing, self.unit = Missing(options), unit
        shapes = self.missing.other_shapes(spelled_cells(cells))
        marked: Counter[str] = Counter()
        for shape, count in shapes.items():
            if bare := _marked_part(shape):
                marked[bare] += count
        thousands = options.get("thousands", "")
        decimal = options.get("decimal") or OTHER_MARK.get(thousands)
        if decimal and (decimal not in OTHER_MARK or decimal == thousands):
            raise DataError("--decimal must be '.' or ',', and differ from --thousands")
        decimal = decimal or proven_decimal(marked) or decimal_nearby
        # While no cell has settled it, 1,234 is refused, and so is 1.234 between semicolons.
        self.doubtful_marks = ""
        if not decimal:
            self.doubtful_marks = ",." if sep == ";" else ","
        self.decimal = decimal or ("," if sep == ";" else ".")
        if not thousands and any(_proves_thousands(cell, self.decimal) for cell in marked):
            thousands = OTHER_MARK[self.decimal]
        self.thousands, self.pattern = thousands, number_pattern(self.decimal, thousands, unit)
        self.to_plain = {**dict.fromkeys(thousands + SPACERS, ""), self.decimal: "."}
        self.to_plain["−"] = "-"
        self._translation = str.maketrans(self.to_plain)
        if unit:  # it is removed whole, since the E of EC$ may also start an exponent
            self.to_plain[unit] = ""
        self.has_long_integers = any(len(cell) > 15 and cell[1:].isdigit() for cell in shapes)
        has_no_clue = not (decimal or marked or sep == ",")
        # While it is open, later rows may yet settle the marks.
        self.is_open = has_no_clue or any(map(self._ambiguous_mark, marked))

    def value(self, cell: str) -> float | None:
        """Return the cell's number, NaN if it is missing, or None if it can't be read."""
        if isinstance(cell, Stored) and isinstance(cell.value, int | float):
            return None if self.unit or abs(cell.value) >= 2**1024 else cell.value
        if cell in self.missing:
            return math.nan
        if self.pattern.fullmatch(cell):
            if self.doubtful_marks and self._ambiguous_mark(cell):
                return None
        elif unit_of(cell) != self.unit or not _proves_thousands(without_unit(cell), self.decimal):
            return None
        elif not self.thousands:
            cell = cell.replace(OTHER_MARK[self.decimal], "")
        plain = self._in_plain_spelling(cell)
        value = float(plain)
        if abs(value) < LARGEST_EXACT_INTEGER:
            return value
        if math.isinf(value):
            return None
        digits = plain.lstrip("+-0")
        if not digits.isdigit():
            return value
        return int(digits) if value > 0 else -int(digits)

    def read(self, name: str, cells: Sequence[str]) -> tuple[Column, int | None]:
        """Return the column, and the index of the first cell that can't be read, if any."""
        if (floats := self._read_at_once(cells)) is not None:
            return self.without_marked(Column(name, floats)), None
        values = list(map(self.value, cells))
        column = of_objects(name, [math.nan if value is None else value for value in values])
        return self.without_marked(column), values.index(None) if None in values else None

    def _read_at_once(self, cells: Sequence[str]) -> Floats | None:
        """Return the `value` of every cell, or None if some cell needs a closer look."""
        if not cells or self.thousands or len(spelled_cells(cells)) < len(cells):
            return None
        shapes = self.missing.other_shapes(cells)
        if not all(map(self.pattern.fullmatch, shapes)) or any(map(self._ambiguous_mark, shapes)):
            return None
        if shapes.total() < len(cells):
            cells = ["nan" if cell in self.missing else cell for cell in cells]
        plain = self._in_plain_spelling("\n".join(cells)).split("\n")
        values = np.fromiter(map(float, plain), np.float64, len(cells))
        return None if (np.abs(values) >= LARGEST_EXACT_INTEGER).any() else values

    def _in_plain_spelling(self, text: str) -> str:
        """Return the text of some numbers as `float` takes it."""
        return text.replace(self.unit, "").translate(self._translation)

    def without_marked(self, column: Column) -> Column:
        """Return the column with each value missing that `--na` names, as -9.99 does -9.990."""
        marks = [
            float(mark.replace(".", self.decimal).translate(self._translation))
            for mark in self.missing.marks
            if reads(mark, self.decimal) or reads(mark, ".")
        ]
        return column.without(np.isin(column.values, marks)) if marks else column

    def fault(self, cell: str) -> CellFault:
        """Return why `value` can't read a cell, and what to do about it."""
        bare, other = without_unit(cell), OTHER_MARK[self.decimal]
        if looks_like_number(cell) and unit_of(cell) != self.unit:
            own, usual = (repr(unit) if unit else "no unit" for unit in (unit_of(cell), self.unit))
            return CellFault(
                f"has {own}, but the column has {usual}", "Write all its cells in one unit"
            )
        if mark := self._ambiguous_mark(cell):
            return CellFault(
                "could have a decimal mark or a thousands mark",
                f"Pass --decimal '{mark}' or --thousands '{mark}'",
            )
        if self.pattern.fullmatch(cell):
            return CellFault("is too large for float64")
        remedies = {"decimal": reads(bare, other), "thousands": reads(bare, self.decimal, other)}
        if advice := [f"--{option} '{other}'" for option, helps in remedies.items() if helps]:
            return CellFault(
                f"is not a number with the decimal mark '{self.decimal}'",
                f"Correct the cell, or pass {' or '.join(advice)}",
            )
        return stray_text_fault(cell, "is not a finite number")

    def _ambiguous_mark(self, cell: str) -> str:
        """Return the mark in the cell that could set off decimals or thousands, or else ""."""
        for mark in self.doubtful_marks:
            if mark in cell:
                bare = without_unit(cell)
                if reads(bare, mark) and reads(bare, OTHER_MARK[mark], mark):
                    return mark
        return ""
