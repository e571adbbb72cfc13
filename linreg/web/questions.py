"""Ask on the page whether a column's far-off nines are missing values or data."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from linreg.data.columns import Column
from linreg.errors import DataError
from linreg.io.nines import Codes

Query = Mapping[str, str]  # the form's fields, as the page's address gives them

ANSWERS = ("missing", "data")


class Question(NamedTuple):
    """Whether one column's codes are missing values or data, with the user's answer."""

    codes: Codes
    field: str  # its name in the form and in the address
    answer: str  # empty until the user has given one


class Questions:
    """One question for each column with codes. The answers travel in the page's address."""

    def __init__(self, found: Sequence[Codes]) -> None:
        self._codes = {f"nines in {codes.name}": codes for codes in found}

    def asked(self, query: Query) -> list[Question]:
        """Return every question with the answer that `query` gives it."""
        return [
            Question(codes, field, query[field] if query.get(field) in ANSWERS else "")
            for field, codes in self._codes.items()
        ]

    def settled(self, columns: Sequence[Column], query: Query) -> list[Column]:
        """Return the columns as the answers have them, and refuse one that lacks its answer."""
        by_name = {column.name: column for column in columns}
        for question in self.asked(query):
            codes = question.codes
            if codes.name not in by_name:
                continue
            if not question.answer:
                raise DataError(f"{codes.finding}. Choose above whether that is missing or data")
            if question.answer == "missing":
                by_name[codes.name] = codes.left_out_of(by_name[codes.name])
        return [by_name[column.name] for column in columns]
