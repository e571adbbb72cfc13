"""Take the columns that a formula uses from the user's data, as float64 or as categories."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from linreg.data.columns import Column
from linreg.data.converting import as_column, cell_type, collected, frame_names, require_same_rows
from linreg.data.names import listed
from linreg.errors import DataError
from linreg.model.formulas.dates import as_dates, zone_of
from linreg.model.formulas.syntax import Factor
from linreg.model.formulas.unknown_names import unknown_column
from linreg.model.terms import rounding_of


class Frame:
    """The columns that some factors read, with every row.

    Each is in `numbers` or in `categories`. Dates are numbers, and are also in `dates`.
    """

    def __init__(self, data: Any, factors: Iterable[Factor]) -> None:
        offered = frame_names(data) or []
        keys = {name: _key_of(name, offered) for factor in factors for name in factor.columns}
        data = collected(data, list(keys.values()) or offered[:1])
        sources = {name: data[key] for name, key in keys.items()}
        self.numbers: dict[str, Column] = {}
        self.categories: dict[str, Any] = {}
        columns = []
        for name, source in sources.items():
            if (categories := _as_categories(source, name)) is not None:
                self.categories[name] = categories
                columns.append(Column(name, categories.codes))
            else:
                self.numbers[name] = as_column(source, name)._replace(name=name)
                columns.append(self.numbers[name])
        self.holders = list(sources.values())
        require_same_rows(columns, self.holders)
        self.count = len(columns[0].values) if columns else _row_count(data, offered)
        self.roundings = {name: rounding_of(sources[name]) for name in self.numbers}
        self.dates = {
            name: zone_of(sources[name]) for name, column in self.numbers.items() if column.is_dates
        }

    @property
    def is_renumbered(self) -> bool:
        """Whether a column came with an index other than 0, 1, 2, …, which is what code gets."""
        indexed = (source for source in self.holders if isinstance(source, pd.Series))
        return any(not source.index.equals(pd.RangeIndex(self.count)) for source in indexed)

    def series(self, names: Sequence[str], *, real_dates: bool = False) -> dict[str, Any]:
        """Return these columns as pandas', through which the caller's data can't be changed.

        Dates come as day counts, unless `real_dates` are asked for.
        """
        return {name: self._series(name, real_dates=real_dates) for name in names}

    def take_as_text_if_empty(self, name: str) -> None:
        """Make categories of a column with no value, which nothing could show to be text."""
        if np.isnan(self.numbers[name].values).all():
            self.categories[name] = pd.Categorical(self.numbers.pop(name).values.astype(object))
            self.dates.pop(name, None)

    def adopt_categories(self, fitted: Mapping[str, pd.CategoricalDtype]) -> None:
        """Give columns the levels and order that they were fitted with, which code may read."""
        for name in fitted.keys() & self.categories.keys():
            column, kind = self.categories[name], fitted[name]
            if kind.ordered:
                column = column.remove_unused_categories()
            new = column.categories[~column.categories.isin(kind.categories)]
            if kind.ordered and len(new):
                raise unknown_levels(name, new.tolist())
            levels = kind.categories.append(new) if len(new) else kind.categories
            self.categories[name] = column.set_categories(levels, ordered=kind.ordered)

    def adopt_dates(self, fitted: Mapping[str, Any]) -> None:
        """Give dates the time zone that they were fitted in. Numbers in their place count days."""
        self.dates = {name: zone for name, zone in fitted.items() if name in self.numbers}

    def digest(self, names: Sequence[str]) -> bytes:
        """Return a fingerprint of these columns, by which to know them again."""
        digest = hashlib.sha256()
        for name in names:
            if name in self.numbers:
                digest.update(np.ascontiguousarray(self.numbers[name].values).data)
            else:
                codes, levels = pd.factorize(self.categories[name])
                digest.update(codes.tobytes() + repr(levels.tolist()).encode())
        return digest.digest()

    def _series(self, name: str, *, real_dates: bool) -> Any:
        if name in self.categories:
            return pd.Series(self.categories[name].copy(), name=name, copy=False)
        if real_dates and name in self.dates:
            return as_dates(self.numbers[name], self.dates[name])
        values = self.numbers[name].values.view()  # floats, since integers overflow silently
        values.flags.writeable = False
        return pd.Series(values, name=name, copy=False)


def unknown_levels(name: str, levels: Sequence[Any]) -> DataError:
    """Return the error for new rows that hold levels which the fitted rows did not."""
    return DataError(f"{name} holds a level that the model doesn't know: {listed(levels, 8)}")


def changed_kind(name: str, *, held_numbers: bool) -> DataError:
    """Return the error for new rows that hold categories in place of numbers, or the reverse."""
    kind = "numbers" if held_numbers else "categories"
    return DataError(f"{name} held {kind} when the model was fitted")


def _key_of(name: str, offered: Sequence[Any]) -> Any:
    """Return the data's key for the column that a formula spells so. It need not be text."""
    if name in offered:
        return name
    for key in offered:
        if str(key) == name:
            return key
    raise unknown_column(name, offered)


def _row_count(data: Any, offered: Sequence[Any]) -> int:
    if not offered:
        return 0
    first = data[offered[0]]
    return len(first.values if isinstance(first, Column) else first)


def _as_categories(source: Any, name: str) -> Any:
    """Return a column of text or categories as pandas' categories, and None for any other."""
    kind = cell_type(source)
    if isinstance(source, Column) or _is_type_of_numbers_or_dates(kind):
        return None
    if isinstance(kind, pd.CategoricalDtype):
        return pd.Categorical(source)
    if hasattr(kind, "index_type"):  # Arrow's dictionary
        return pd.Categorical(source.to_pandas())
    if type(kind).__name__ == "Enum":  # polars'
        return pd.Categorical(source.to_list(), kind.categories.to_list())
    if type(kind).__name__ == "String" and source.count():  # polars', slow to become objects
        levels = sorted(source.drop_nulls().unique())
        codes = source.replace_strict(levels, range(len(levels)), default=-1, return_dtype=int)
        return pd.Categorical.from_codes(codes.to_numpy(), pd.Index(levels, dtype="O"))
    if isinstance(kind, pd.StringDtype):  # which is slow to become objects too
        return _text_as_categories(getattr(source, "array", source), name)
    return _text_as_categories(np.asarray(source, object if kind is None else None), name)


def _is_type_of_numbers_or_dates(kind: Any) -> bool:
    if hasattr(kind, "is_numeric"):  # polars'
        return bool(kind.is_numeric() or kind.is_temporal())
    return getattr(kind, "kind", "O") in "fiubM"


def _text_as_categories(cells: Any, name: str) -> Any:
    """Return an array's text as categories with sorted levels, or None if it holds no text."""
    if cells.dtype.kind not in "OUT" or cells.ndim != 1:
        return None
    codes, distinct = pd.factorize(cells)
    levels = distinct.tolist()
    texts = [level for level in levels if isinstance(level, str)]
    if not texts:
        return None
    if len(texts) < len(levels):
        raise DataError(f"{name} holds both text, such as {texts[0]!r:.40}, and other values")
    order = sorted(range(len(levels)), key=levels.__getitem__)
    ranks = np.append(np.argsort(order), -1)  # -1 is the code for missing
    return pd.Categorical.from_codes(
        ranks[codes], pd.Index(sorted(levels), dtype="O"), validate=False
    )
