"""Turn what a factor computed into columns of numbers: itself, or the contrasts of its levels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic.transforms import encode_contrasts
from numpy.typing import NDArray

from linreg.data.columns import LARGEST_EXACT_INTEGER, Floats
from linreg.data.names import listed
from linreg.errors import DataError
from linreg.model.formulas import rowwise
from linreg.model.formulas.frames import unknown_levels
from linreg.model.formulas.functions import Categories
from linreg.model.formulas.rowwise import Mask
from linreg.model.terms import MOST_TERMS

Codes = NDArray[np.signedinteger[Any]]  # of levels, with -1 where missing
Levels = tuple[Any, ...]

# What pandas infers for objects that are numbers.
_NUMERIC = ("floating", "integer", "mixed-integer-float", "boolean", "decimal", "empty")


class NumberCells(NamedTuple):
    """A factor's columns, by the name that each has in a term."""

    columns: Mapping[str, Floats]
    spans_intercept: bool = False  # as splines may, whose first column is then left out

    @property
    def missing(self) -> Mask:
        """The rows in which any column lacks a value."""
        return rowwise.missing(dict(self.columns))


class LabelCells(NamedTuple):
    """A factor's cells, as indices into its distinct values."""

    codes: Codes
    distinct: Any  # a pandas index
    options: Categories = Categories(None)

    @property
    def missing(self) -> Mask:
        """The rows that lack a label."""
        return self.codes < 0

    @property
    def spans_intercept(self) -> bool:
        """Whether the columns of all the levels add up to the intercept's."""
        return self.options.spans_intercept

    def levels(self, name: str, used: Mask, *, keeps_unused: bool) -> Levels:
        """Return the levels that were declared, or else those of the rows that are used."""
        if self.options.levels is not None:
            return self.options.levels
        found = self.distinct if keeps_unused else self.distinct[self._occurring(used)]
        if len(found) > MOST_TERMS:
            raise DataError(
                f"{name} has {len(found):,} levels, such as {listed(found[:3].tolist())}. Each "
                f"makes a term, and the limit is {MOST_TERMS}"
            )
        levels = found.tolist()
        if all(map(_is_whole, levels)):  # so that a level is 4, and not 4.0
            return tuple(map(int, levels))
        return tuple(levels)

    def recoded(self, name: str, levels: Levels, used: Mask) -> Codes:
        """Return the cells as indices into `levels`, which each row that is used must be among."""
        places = {level: place for place, level in enumerate(levels)}
        distinct = self.distinct.tolist()
        codes = np.array([*(places.get(value, -1) for value in distinct), -1], np.int16)
        if (codes[:-1] == range(len(distinct))).all():
            return self.codes
        if len(unknown := np.flatnonzero((codes[:-1] < 0) & self._occurring(used))):
            raise unknown_levels(name, [distinct[index] for index in unknown])
        return codes[self.codes]

    def _occurring(self, used: Mask) -> Mask:
        """Return which of the distinct values occur in the rows that are used."""
        occurs = np.zeros(len(self.distinct) + 1, bool)  # the last is for code -1
        occurs[self.codes if used.all() else self.codes[used]] = True
        return occurs[:-1]


Cells = NumberCells | LabelCells


def as_cells(name: str, value: Any, count: int) -> Cells:
    """Sort what a factor's code gave into numbers or labels, with a cell for each row."""
    options = value if isinstance(value, Categories) else None
    if options:
        value = options.values
    if not rowwise.has_rows(value, count):
        if (rows := np.shape(value)[:1]) and rows != (count,):
            raise DataError(f"{name} makes {rows[0]} rows out of {count}")
        raise DataError(f"{name} is not a column, but {value!r:.60}")
    notes = getattr(value, "__formulaic_metadata__", None)
    if notes and notes.encoder:
        raise DataError(f"{name} has an encoder of its own; return its levels, and write C() on it")
    value = rowwise.unwrapped(value)
    is_marked = options or (notes and notes.kind.value == "categorical")
    if isinstance(value, dict) or value.ndim > 1:
        if is_marked:
            raise DataError(f"{name} must be one column, to be a factor")
        return NumberCells(_columns_of(name, value, notes), bool(notes and notes.spans_intercept))
    if is_marked or rowwise.is_categorical(value) or _holds_labels(value):
        return _as_labels(value, (options or Categories(None))._replace(values=None))
    return NumberCells({name: _as_real_numbers(name, value)})


def contrasts_of(
    name: str, levels: Levels, contrasts: Any, *, is_reduced: bool
) -> dict[str, Floats]:
    """Return each column's value at each level, and then NaN for code -1."""
    if contrasts is None:
        table = np.eye(len(levels))
        names = [f"{name}[T.{level}]" if is_reduced else f"{name}[{level}]" for level in levels]
        if is_reduced:
            table, names = table[1:], names[1:]
    else:
        encoded = encode_contrasts(
            pd.Series(levels, dtype=object),
            contrasts,
            levels=list(levels),
            reduced_rank=is_reduced,
            output="numpy",
        )
        notes, table = encoded.__formulaic_metadata__, rowwise.as_floats(encoded).T
        names = [notes.get_format().format(name=name, field=field) for field in notes.column_names]
    return dict(zip(names, np.c_[table, np.full(len(table), np.nan)], strict=True))


def _as_labels(value: Any, options: Categories) -> LabelCells:
    if rowwise.is_categorical(value):
        categories = pd.Categorical(value)
        return LabelCells(categories.codes, categories.categories, options)
    codes, distinct = pd.factorize(value, sort=True)
    return LabelCells(codes, pd.Index(distinct), options)


def _holds_labels(column: Any) -> bool:
    """Tell whether a column holds text, or other objects that are no numbers."""
    return column.dtype.kind in "OUST" and pd.api.types.infer_dtype(column) not in _NUMERIC


def _columns_of(name: str, value: Any, notes: Any) -> dict[str, Floats]:
    """Return the columns of a matrix or a dict, named as formulaic's `notes` on it say."""
    if isinstance(value, np.ndarray):
        if value.ndim > 2:
            raise DataError(f"{name} has {value.ndim} dimensions")
        fields = (notes and notes.column_names) or range(value.shape[1])
        value = dict(zip(fields, value.T, strict=True))
    layout = notes.format if notes else "{name}[{field}]"
    return {
        layout.format(name=name, field=field): _as_real_numbers(name, cells)
        for field, cells in value.items()
    }


def _as_real_numbers(name: str, column: Any) -> Floats:
    if column.dtype.kind not in "biufO" or _holds_labels(column):
        raise DataError(f"{name} holds {column.dtype} values, not real numbers")
    return rowwise.as_floats(column)  # type: ignore[no-any-return]


def _is_whole(level: Any) -> bool:
    return isinstance(level, float) and level.is_integer() and abs(level) <= LARGEST_EXACT_INTEGER
