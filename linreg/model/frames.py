"""Users' columns as the table that formulaic takes, and its matrix as columns again."""

from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from linreg.columns import Column
from linreg.errors import DataError
from linreg.inputs import as_column, collected, frame_names, require_same_rows
from linreg.model.syntax import factor_names
from linreg.model.terms import rounding_of


class Frame:
    """The complete rows of the columns that a formula uses, as formulaic needs them."""

    def __init__(
        self, data: Any, names: list[Any], labels: Set[str], weights: Any = None,
        *, keeps_levels: bool = False,
    ) -> None:  # fmt: skip
        data = collected(data, names)
        holders = {str(name): data[name] for name in names}
        cells: dict[str, Any] = {}
        self.exact: dict[str, Column] = {}
        for name, holder in holders.items():
            if (categories := _as_categories(holder, name)) is not None:
                cells[name] = categories
                continue
            self.exact[name] = column = as_column(holder, name)._replace(name=name)
            if name in labels and column.unrounded and not column.is_dates:
                raise DataError(f"{name}'s integers are too long to be levels; make them text")
            cells[name] = column.values  # as floats, since integers would overflow silently
        self.roundings = {name: rounding_of(holders[name]) for name in self.exact}
        self.dates = frozenset(name for name, each in self.exact.items() if each.is_dates)
        stand_ins = [Column(name, np.empty(len(each), bool)) for name, each in cells.items()]
        require_same_rows(stand_ins, list(holders.values()))
        self._count = (
            len(stand_ins[0].values)
            if stand_ins
            else len(data[next(iter(frame_names(data) or ()))])
        )
        missing = np.zeros(self._count, bool)
        for each in [
            *cells.values(),
            *([weights] if weights is not None and len(weights) == self._count else []),
        ]:
            missing |= pd.isna(each)
        self._kept = np.flatnonzero(~missing) if missing.any() else slice(None)
        cells = {name: each[self._kept] for name, each in cells.items()}
        self.levels = {}  # how many each category has
        for name in cells.keys() - self.exact.keys():
            cells[name] = cells[name] if keeps_levels else _without_unused_levels(cells[name])
            self.levels[name] = len(cells[name].categories)
        for name in labels & (self.exact.keys() - self.dates):  # so that a level is 4, and not 4.0
            if (cells[name] % 1 == 0).all() and np.abs(cells[name]).max(initial=0) < 2**31:
                cells[name] = cells[name].astype(np.int64)
        self.table = pd.DataFrame(
            cells, index=pd.RangeIndex(self._count - int(missing.sum())), copy=False
        )

    def matrix(self, spec: Any, context: Mapping[str, Any]) -> Any:
        return spec.get_model_matrix(self.table, context=dict(context))

    def require_floats(self, terms: Any) -> None:
        """A transform gets float64, and taking an offset from what was rounded leaves no digit."""
        factors = (each for term in terms for each in term.factors)
        for factor in (each for each in factors if each.eval_method.value == "python"):
            for column in filter(None, map(self.exact.get, factor_names(factor))):
                if column.unrounded and not column.is_dates:
                    raise DataError(
                        f"{factor.expr} would round {column.name}'s long integers; use the "
                        "column as it is, or compute the term first"
                    )

    def columns(self, matrix: Any) -> list[Column]:
        """With all the rows again, and with the exact values where a term is just a column."""
        spec, cells = matrix.model_spec, np.asarray(matrix, np.float64)
        if len(cells) != len(self.table):
            raise DataError(f"{spec.formula} makes {len(cells)} rows out of {len(self.table)}")
        if isinstance(self._kept, np.ndarray):
            cells, kept = np.full((self._count, cells.shape[1]), np.nan, order="F"), cells
            cells[self._kept] = kept
        has_intercept = any(str(term) == "1" for term in spec.terms)
        return [
            self.exact.get(name) or Column(name, cells[:, index])
            for index, name in enumerate(spec.column_names)
            if index or not has_intercept
        ]


def _as_categories(holder: Any, name: str) -> Any:
    """None for numbers and dates."""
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


def _without_unused_levels(cells: Any) -> Any:
    is_each_used = np.bincount(cells.codes, minlength=len(cells.categories)).all()
    return cells if is_each_used else cells.remove_unused_categories()
