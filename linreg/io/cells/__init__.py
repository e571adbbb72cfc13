"""Turn the text of a cell into a value.

A column has one reader, which knows how it is spelled: `Numbers` in numbers.py, `Dates` in
dates.py or `Labels` in labels.py. They share the marks for a missing value in missing.py.
shapes.py lets them judge the spelling of many cells at once.
typed.py reads a value that a user types for a column, as after `--predict`.
"""

from typing import NamedTuple


class Stored(str):
    """A workbook's cell that has a type. It shows as text, but no spelling applies to it."""

    value: object


class CellFault(NamedTuple):
    """Why a cell can't be read, and what the user can do."""

    cause: str  # it follows the cell in a sentence, as "is not a finite number" does
    advice: str = ""
    may_mean_missing: bool = False

    def __str__(self) -> str:
        return f"{self.cause}. {self.advice}" if self.advice else self.cause
