"""How a file spells its numbers and its missing values."""

import math
import re
import shlex
from collections.abc import Sequence
from itertools import product

import numpy as np

from linreg.columns import Floats
from linreg.errors import DataError
from linreg.tables.table import ReadOptions

MISSING = (
    "",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "<NA>",
    "NaN",
    "nan",
    "-nan",
    "NaT",
    "NULL",
    "null",
    "None",
    "missing",
)

_SPACERS = " '’\u00a0\u202f\u2009"  # these group digits, and never mark decimals
_EXPONENT = r"(?:[eE][-+−]?[0-9]+)?"
_ANY_NUMBER = re.compile(rf"[-+−]?[.,]?[0-9][0-9.,{_SPACERS}]*{_EXPONENT}|[-+]?inf(?:inity)?", re.I)
_OTHER_MARK = {".": ",", ",": "."}


def looks_like_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


class Spelling:
    """Reads cells strictly: a thousands mark must stand between groups of three digits."""

    def __init__(self, decimal: str, thousands: str = "", missing: Sequence[str] = ()) -> None:
        self.decimal, self.thousands = decimal, thousands
        point, group = re.escape(decimal), f"[{re.escape(thousands + _SPACERS)}]"
        whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
        self._pattern = re.compile(rf"[-+−]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+){_EXPONENT}")
        self._plain = str.maketrans({**dict.fromkeys(thousands + _SPACERS), decimal: ".", "−": "-"})
        # A mark such as -9.99 stands for its value, however many zeros follow it.
        self._missing_values = [self.value(mark) for mark in missing if self.reads(mark)]
        self.missing_words = [*MISSING, *(mark for mark in missing if not self.reads(mark))]
        self._missing = {word.casefold() for word in self.missing_words}

    def reads(self, cell: str) -> bool:
        return self._pattern.fullmatch(cell) is not None

    def is_missing(self, cell: str) -> bool:
        return cell.casefold() in self._missing

    def without_marked(self, values: Floats) -> Floats:
        """Apply the missing marks that are numbers."""
        marks = self._missing_values
        return np.where(np.isin(values, marks), np.nan, values) if marks else values

    def number(self, cell: str) -> float:
        """The value of a stripped cell, or NaN if it is missing. The error says what to do."""
        if self.reads(cell):
            value = self.value(cell)
            if math.isinf(value):
                raise DataError("is too large for float64")
            return value
        if self.is_missing(cell):
            return math.nan
        other = _OTHER_MARK[self.decimal]
        advice = [
            option
            for option, spelling in (
                (f"--decimal '{other}'", Spelling(other)),
                (f"--thousands '{other}'", Spelling(self.decimal, other)),
            )
            if spelling.reads(cell)
        ]
        if advice:
            raise DataError(
                f"is not a number with the decimal mark '{self.decimal}'. "
                f"Correct the cell, or pass {' or '.join(advice)}"
            )
        raise DataError(f"is not a finite number. {how_to_mark_missing(cell)}")

    def value(self, cell: str) -> float:
        return float(cell.translate(self._plain))


def how_to_mark_missing(cell: str) -> str:
    joiner = "=" if cell.startswith("-") else " "
    quoted = shlex.quote(cell) if cell.isprintable() and len(cell) <= 40 else "TEXT"
    return f"If it means missing, pass --na{joiner}{quoted}"


class AmbiguousNumberError(DataError):
    def __init__(self, cell: str, mark: str) -> None:
        super().__init__(
            "could have a decimal mark or a thousands mark. "
            f"Pass --decimal '{mark}' or --thousands '{mark}'"
        )
        self.cell = cell


def find_marks(
    chosen: Sequence[str], others: Sequence[str], sep: str, options: ReadOptions
) -> tuple[str, str]:
    """The decimal and thousands marks, from the chosen columns' cells or else the others'."""
    decimal, thousands = options.get("decimal"), options.get("thousands", "")
    if decimal or thousands in _OTHER_MARK:
        decimal = decimal or _OTHER_MARK[thousands]
        if decimal not in _OTHER_MARK or decimal == thousands:
            raise DataError("--decimal must be '.' or ',', and differ from --thousands")
    else:
        # Between commas, a point is a decimal mark whatever other columns hold.
        decimal = _proven_decimal(chosen) or (None if sep == "," else _proven_decimal(others))
    if decimal is None:
        doubtful = "," if sep != ";" else ",."
        for cell, mark in product(chosen, doubtful):
            if mark in cell and Spelling(mark).reads(cell):
                raise AmbiguousNumberError(cell, mark)
        return "," if sep == ";" else ".", thousands
    other = _OTHER_MARK[decimal]
    grouped, as_decimal = Spelling(decimal, other), Spelling(other)
    # 1,234.5 and 1,234,567 prove a thousands mark. 1,234 alone might be a slip of the pen.
    if any(other in cell and grouped.reads(cell) and not as_decimal.reads(cell) for cell in chosen):
        thousands = thousands or other
    return decimal, thousands


def _proven_decimal(cells: Sequence[str]) -> str | None:
    """The mark that more cells can only be read with."""
    point, comma = Spelling(".", ","), Spelling(",", ".")
    votes = [point.reads(cell) - comma.reads(cell) for cell in cells]
    return None if not any(votes) else "." if sum(votes) >= 0 else ","
