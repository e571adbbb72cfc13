"""Users' columns as a formula's code takes them: float64 or categories, with every row."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from linreg.data.columns import Column
from linreg.data.converting import as_column, collected, frame_names, require_same_rows
from linreg.data.names import listed
from linreg.errors import DataError
from linreg.model.formulas.dates import as_dates, zone_of
from linreg.model.formulas.unknown_names import unknown_column
from linreg.model.terms import rounding_of


class Frame:
    """The columns that a formula uses."""

    def __init__(self, data: Any, names: Iterable[str]) -> None:
        offered = frame_names(data) or []
        keys = {name: _key_of(name, offered) for name in dict.fromkeys(names)}
        data = collected(data, list(keys.values()) or offered[:1])
        holders = {name: data[key] for name, key in keys.items()}
        self.numbers: dict[str, Column] = {}
        self.categories: dict[str, Any] = {}
        lengths = []
        for name, holder in holders.items():
            if (categories := _as_categories(holder, name)) is not None:
                self.categories[name] = categories
                lengths.append(Column(name, categories.codes))
            else:
                self.numbers[name] = as_column(holder, name)._replace(name=name)
                lengths.append(self.numbers[name])
        require_same_rows(lengths, list(holders.values()))
        self.count = len(lengths[0].values if lengths else data[offered[0]] if offered else ())
        self.roundings = {name: rounding_of(holders[name]) for name in self.numbers}
        # The columns that stand for dates, each with its time zone.
        self.dates = {
            name: zone_of(holders[name]) for name, column in self.numbers.items() if column.is_dates
        }
        self._holders = list(holders.values())

    @property
    def is_renumbered(self) -> bool:
        """Whether a column came with an index other than 0, 1, 2, …, which is what code gets."""
        indexed = (holder for holder in self._holders if isinstance(holder, pd.Series))
        return any(not holder.index.equals(pd.RangeIndex(self.count)) for holder in indexed)

    def series(self, names: Sequence[str], *, real_dates: bool = False) -> dict[str, Any]:
        """Return these columns as pandas', through which the caller's data can't be changed."""
        return {
            name: as_dates(self.numbers[name], self.dates[name])
            if real_dates and name in self.dates
            else pd.Series(self._guarded(name), name=name, copy=False)
            for name in names
        }

    def take_as_text_if_empty(self, name: str) -> None:
        """Make categories of a column with no value, which nothing could show to be text."""
        if np.isnan(self.numbers[name].values).all():
            self.categories[name] = pd.Categorical(self.numbers.pop(name).values.astype(object))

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

    def _guarded(self, name: str) -> Any:
        if name in self.categories:
            return self.categories[name].copy()
        values = self.numbers[name].values.view()  # floats, since integers overflow silently
        values.flags.writeable = False
        return values


def unknown_levels(name: str, levels: Sequence[Any]) -> DataError:
    """Return the error for new rows that hold levels which the fitted rows did not."""
    return DataError(f"{name} holds a level that the model doesn't know: {listed(levels, 8)}")


def _key_of(name: str, offered: Sequence[Any]) -> Any:
    if name in offered:
        return name
    for key in offered:
        if str(key) == name:
            return key
    raise unknown_column(name, offered)


def _as_categories(holder: Any, name: str) -> Any:
    """Return a column of text or categories as pandas' categories, and None for any other."""
    kind = getattr(holder, "dtype", None) or getattr(holder, "type", None)
    if isinstance(kind, pd.CategoricalDtype):
        return pd.Categorical(holder)
    if hasattr(kind, "index_type"):  # Arrow's dictionary
        return pd.Categorical(holder.to_pandas())
    if type(kind).__name__ == "Enum":  # polars'
        return pd.Categorical(holder.to_list(), holder.dtype.categories.to_list())
    if type(kind).__name__ == "String" and holder.count():  # polars', slow to become objects
        levels = sorted(holder.drop_nulls().unique())
        codes = holder.replace_strict(levels, range(len(levels)), default=-1, return_dtype=int)
        return pd.Categorical.from_codes(codes.to_numpy(), pd.Index(levels, dtype="O"))
    if getattr(kind, "kind", "") in tuple("fiubM"):
        return None
    if hasattr(kind, "is_numeric") and (kind.is_numeric() or kind.is_temporal()):  # type: ignore[union-attr]
        return None
    is_text = isinstance(kind, pd.StringDtype)  # which is slow to become objects
    cells = (
        getattr(holder, "array", holder)
        if is_text
        else np.asarray(holder, object if kind is None else None)
    )
    if cells.dtype.kind not in "OUT" or cells.ndim != 1:
        return None
    codes, distinct = pd.factorize(cells)
    levels = distinct.tolist()
    are_text = [isinstance(level, str) for level in levels]
    if not any(are_text):
        return None
    if not all(are_text):
        raise DataError(
            f"{name} holds both text, such as {levels[are_text.index(True)]!r:.40}, and other "
            "values"
        )
    order = sorted(range(len(levels)), key=levels.__getitem__)
    ranks = np.append(np.argsort(order), -1)  # -1 is the code for missing
    return pd.Categorical.from_codes(
        ranks[codes], pd.Index(sorted(levels), dtype="O"), validate=False
    )
