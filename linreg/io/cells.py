"""How a column spells its numbers and its missing values."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from linreg.data.columns import LARGEST_EXACT_INTEGER, Column, of_objects
from linreg.errors import DataError
from linreg.io.options import ReadOptions, marks_of, marks_option
from linreg.io.rows import Stored

MISSING = (
    *("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "+nan", "NaT"),
    *("NULL", "null", "None", "missing"),
)
SPACERS = " '’\u00a0\u202f\u2009"  # these group digits, and never mark decimals
SAME_DIGITS = str.maketrans("23456789", "11111111")  # keeps the shape of a number
OTHER_MARK = {".": ",", ",": "."}

_EXPONENT = r"(?:[eE][-+−]?[0-9]+)?"
_GAP = "[ \u00a0\u202f]?"
_SYMBOL = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽%‰]|°[CF]?)"
_UNIT = re.compile(rf"(?:^|(?<=^[-+−])){_SYMBOL}|{_SYMBOL}$")
_PLAIN = "0123456789.,-+eE"
_ANY_NUMBER = re.compile(rf"[-+−]?[.,]?[0-9][0-9.,{SPACERS}]*{_EXPONENT}|[-+]?inf(?:inity)?", re.I)
_COULD_MEAN_MISSING = re.compile(
    r"[-–—−_.*?/:…×]+|(?:[a-z][./ ]*){1,2}|#\D*0?[!?]|(?:no|not)[ _]\D+"
    r"|nil|void|blank|empty|tb[acd]|\W*(?:unk|undef|miss|err|invalid|n/?a\b|null)\D*",
    re.I,
)


def unit_of(cell: str) -> str:
    return match[0] if cell.strip(_PLAIN) and (match := _UNIT.search(cell)) else ""


def without_unit(cell: str) -> str:
    return _UNIT.sub("", cell, count=1).strip() if cell.strip(_PLAIN) else cell


def looks_like_number(cell: str) -> bool:
    return bool(_ANY_NUMBER.fullmatch(cell) or _ANY_NUMBER.fullmatch(without_unit(cell)))


@lru_cache
def number_pattern(decimal: str, thousands: str = "", unit: str = "") -> re.Pattern[str]:
    """Strict: a thousands mark stands between groups of three digits. polars runs it too."""
    point, group = f"[{decimal}]", "|".join(map(re.escape, thousands)) or "[ ]"
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}|[{SPACERS}])[0-9]{{3}})+)"
    size, sign = rf"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+){_EXPONENT}", "[-+−]?"
    if not (unit := re.escape(unit)):
        return re.compile(sign + size)
    return re.compile(f"(?:{sign}{unit}{_GAP}|{unit}{_GAP}{sign}){size}|{sign}{size}{_GAP}{unit}")


def reads(cell: str, decimal: str, thousands: str = "") -> bool:
    return number_pattern(decimal, thousands).fullmatch(cell) is not None


def proven_decimal(cells: Iterable[str]) -> str | None:
    """The mark that more cells can only be read with."""
    point, comma = number_pattern(".", ",").fullmatch, number_pattern(",", ".").fullmatch
    # Cells of one shape vote alike, and there are few shapes.
    texts = (cell for cell in cells if not isinstance(cell, Stored))
    shapes = Counter(cell.translate(SAME_DIGITS) for cell in texts)
    votes = [
        count * (bool(point(bare)) - bool(comma(bare)))
        for shape, count in shapes.items()
        for bare in _with_marks([shape])
    ]
    return None if not any(votes) else "." if sum(votes) >= 0 else ","


def _with_marks(cells: Iterable[str]) -> list[str]:
    texts = (cell for cell in cells if not isinstance(cell, Stored))
    return [without_unit(cell) for cell in texts if "," in cell or "." in cell]


def _proves_thousands(cell: str, decimal: str) -> bool:
    """1,234.5 and 1,234,567 do. 1,234 alone might be a slip of the pen."""
    other = OTHER_MARK[decimal]
    return other in cell and reads(cell, decimal, other) and not reads(cell, other)


def advice_for(cell: str) -> str:
    if len(cell) > 40 or not (cell.isprintable() and _COULD_MEAN_MISSING.fullmatch(cell)):
        return "Correct the cell"
    return f"If it means missing, pass {marks_option('--na', [cell])}"


class Missing:
    """The usual marks for a missing value, and the user's."""

    def __init__(self, options: ReadOptions) -> None:
        self.marks = marks_of(options, "na")
        self.words = [*MISSING, *self.marks]
        self._folded = {word.casefold() for word in self.words}

    def __contains__(self, cell: str) -> bool:
        return cell.casefold() in self._folded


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
        """Its own `cells` settle the marks, or else the decimal mark of the columns beside it."""
        self.missing, self.unit = Missing(options), unit
        marked = _with_marks(cell for cell in cells if cell not in self.missing)
        thousands = options.get("thousands", "")
        decimal = options.get("decimal") or OTHER_MARK.get(thousands)
        if decimal and (decimal not in OTHER_MARK or decimal == thousands):
            raise DataError("--decimal must be '.' or ',', and differ from --thousands")
        decimal = decimal or proven_decimal(marked) or decimal_nearby
        # While no cell has settled it, 1,234 is refused, and so is 1.234 between semicolons.
        self.doubtful_marks = "" if decimal else ",." if sep == ";" else ","
        self.decimal = decimal or ("," if sep == ";" else ".")
        if not thousands and any(_proves_thousands(cell, self.decimal) for cell in marked):
            thousands = OTHER_MARK[self.decimal]
        self.thousands, self.pattern = thousands, number_pattern(self.decimal, thousands, unit)
        self.to_plain = {**dict.fromkeys(thousands + SPACERS + unit, ""), self.decimal: "."}
        self.to_plain["−"] = "-"
        self._translation = str.maketrans(self.to_plain)
        self.has_long_integers = any(len(cell) > 15 and cell[1:].isdigit() for cell in cells)
        self.is_open = any(map(self._doubt, marked)) or not (decimal or marked or sep == ",")

    def value(self, cell: str) -> float | None:
        """NaN if the cell is missing, and None if it can't be read."""
        if isinstance(cell, Stored) and isinstance(cell.value, int | float):
            return None if self.unit or abs(cell.value) >= 2**1024 else cell.value
        if cell in self.missing:
            return math.nan
        if self.pattern.fullmatch(cell):
            if self.doubtful_marks and self._doubt(cell):
                return None
        elif unit_of(cell) != self.unit or not _proves_thousands(without_unit(cell), self.decimal):
            return None
        elif not self.thousands:
            cell = cell.replace(OTHER_MARK[self.decimal], "")
        value = float(plain := cell.translate(self._translation))
        if abs(value) < LARGEST_EXACT_INTEGER:
            return value
        if math.isinf(value):
            return None
        digits = plain.lstrip("+-0")
        return int(digits) * (1 if value > 0 else -1) if digits.isdigit() else value

    def read(self, name: str, cells: Sequence[str]) -> tuple[Column, int | None]:
        """The column, and the index of the first cell that can't be read."""
        values = list(map(self.value, cells))
        column = of_objects(name, [math.nan if value is None else value for value in values])
        return self.without_marked(column), values.index(None) if None in values else None

    def without_marked(self, column: Column) -> Column:
        """A mark such as -9.99 stands for its value, however many zeros follow it."""
        marks = [
            float(mark.replace(".", self.decimal).translate(self._translation))
            for mark in self.missing.marks
            if reads(mark, self.decimal) or reads(mark, ".")
        ]
        return column.without(np.isin(column.values, marks)) if marks else column

    def problem(self, cell: str) -> str:
        """Why `value` gave None, and what to do."""
        bare, other = without_unit(cell), OTHER_MARK[self.decimal]
        if looks_like_number(cell) and unit_of(cell) != self.unit:
            own, usual = (repr(unit) if unit else "no unit" for unit in (unit_of(cell), self.unit))
            return f"has {own}, but the column has {usual}. Write all its cells in one unit"
        if mark := self._doubt(cell):
            return (
                "could have a decimal mark or a thousands mark. "
                f"Pass --decimal '{mark}' or --thousands '{mark}'"
            )
        if self.pattern.fullmatch(cell):
            return "is too large for float64"
        remedies = {"decimal": reads(bare, other), "thousands": reads(bare, self.decimal, other)}
        if advice := [f"--{option} '{other}'" for option, helps in remedies.items() if helps]:
            return (
                f"is not a number with the decimal mark '{self.decimal}'. "
                f"Correct the cell, or pass {' or '.join(advice)}"
            )
        return f"is not a finite number. {advice_for(cell)}"

    def _doubt(self, cell: str) -> str:
        for mark in self.doubtful_marks:
            if mark in cell:
                bare = without_unit(cell)
                if reads(bare, mark) and reads(bare, OTHER_MARK[mark], mark):
                    return mark
        return ""
