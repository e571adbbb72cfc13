"""One call in a factor's code, held so that it can be made again on other values or rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from linreg.model.formulas import rowwise
from linreg.model.formulas.rowwise import Mask


@dataclass(frozen=True)
class ColumnCall:
    """A function with its arguments, some of which are columns."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    count: int  # of rows
    is_method: bool = False  # of the first argument

    @cached_property
    def operands(self) -> list[Any]:
        """The arguments that have a cell for each row, including those inside a list."""
        found: list[Any] = []
        self.with_operands(found.append)
        return found

    @cached_property
    def gaps(self) -> Mask:
        """The rows in which an operand is missing."""
        gaps = np.zeros(self.count, bool)
        for operand in self.operands:
            gaps |= rowwise.missing(operand)
        return gaps

    def with_operands(self, change: Callable[[Any], Any]) -> "ColumnCall":
        """Return the same call with `change` applied to each operand."""

        def visit(value: Any) -> Any:
            if type(value) in (list, tuple):
                return type(value)(map(visit, value))
            return change(value) if rowwise.has_rows(value, self.count) else value

        keywords = {name: visit(value) for name, value in self.keywords.items()}
        return replace(self, arguments=visit(self.arguments), keywords=keywords)

    def on_rows(self, rows: Mask) -> "ColumnCall":
        """Return the same call on these rows alone."""
        chosen = self.with_operands(lambda operand: rowwise.taken(operand, rows))
        return replace(chosen, count=int(rows.sum()))

    def run(self) -> Any:
        """Call the function on copies, since it may edit its arguments, and return its result."""
        try:
            result = self._run_on(lambda array: array.copy())
        except TypeError:
            if not any(map(_is_unordered_category, self.operands)):
                raise
            # Text is held as categories, which take no new value, as in g.fillna("none").
            result = self._run_on(editable_copy)
        if isinstance(result, list) and self.operands and len(result) == self.count:
            return pd.Series(result)
        if not isinstance(result, pd.Series) or len(result) != self.count:
            return result
        if self._maps_text_to_numbers(result):
            # pandas keeps `g.map({"a": 1, "b": 5})` as categories, which would make a factor.
            result = result.astype(np.float64)
        return _in_row_order(result)

    def _run_on(self, copy: Callable[[Any], Any]) -> Any:
        call = self.with_operands(lambda operand: rowwise.for_arrays(copy, operand))
        return self.function(*call.arguments, **call.keywords)

    def _maps_text_to_numbers(self, result: Any) -> bool:
        """Tell whether the result is categories of numbers, made from categories of text."""
        if not rowwise.is_categorical(result) or not _has_numeric_levels(result):
            return False
        categories = list(filter(rowwise.is_categorical, self.operands))
        return bool(categories) and not any(map(_has_numeric_levels, categories))


def editable_copy(array: Any) -> Any:
    """Return a copy of an array, in which unordered categories are objects that take any value."""
    return array.astype(object) if _is_unordered_category(array) else array.copy()


def _is_unordered_category(value: Any) -> bool:
    return rowwise.is_categorical(value) and not value.dtype.ordered


def _has_numeric_levels(categories: Any) -> bool:
    return categories.dtype.categories.dtype.kind in "biuf"


def _in_row_order(column: Any) -> Any:
    """Undo the reordering of a computation by groups, whose index still names each row."""
    rows, places = pd.RangeIndex(len(column)), column.index.get_level_values(-1)
    if column.index.equals(rows):
        return column
    if places.dtype.kind == "i" and places.sort_values().equals(rows):
        column = column.iloc[places.argsort()]
    return column.reset_index(drop=True)
