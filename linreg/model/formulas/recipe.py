"""Make a fitted formula's columns from new rows, and refuse rows that would change its meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from linreg.data.columns import Column, Floats
from linreg.data.converting import frame_names
from linreg.errors import DataError
from linreg.model.formulas import pooling
from linreg.model.formulas.coding import Levels
from linreg.model.formulas.expressions import Program
from linreg.model.formulas.frames import Frame, changed_kind
from linreg.model.formulas.functions import Categories
from linreg.model.formulas.layout import (
    FactorColumn,
    FormulaPredictors,
    Product,
    factors_of,
    name_of,
)
from linreg.model.formulas.syntax import Factor
from linreg.model.formulas.values import ComputedFactors
from linreg.model.terms import pooling_error


@dataclass(frozen=True)
class FormulaRecipe:
    """All that a formula learnt from the rows that it was fitted to. It holds none of them."""

    text: str
    left: Product
    right: tuple[Product, ...]
    # By factor:
    programs: Mapping[Factor, Program]
    levels: Mapping[Factor, Levels]
    column_names: Mapping[Factor, tuple[str, ...]]
    pooled: Mapping[Factor, bytes]  # those that depend on other rows, with their columns' digest
    # By the name of a column of the data:
    numeric: frozenset[str]
    marked: frozenset[str]  # those inside C(), which may hold numbers or categories
    dates: Mapping[str, Any]  # with their time zones
    categories: Mapping[str, Any]  # with their types, if code reads their order or list of levels

    @classmethod
    def learn(
        cls,
        values: ComputedFactors,
        levels: Mapping[Factor, Levels],
        response: FactorColumn,
        products: Iterable[Product],
        *,
        is_part: bool,
    ) -> Self:
        """Return the recipe that makes this response and these products as `values` has them."""
        frame = values.frame
        # A whole fit is right either way, but parts will be added up.
        pooled = list(values.pooling_factors(thoroughly=is_part))
        for factor in pooled:
            if frame.is_renumbered and pooling.reads_outside_rows(values.runs[factor]):
                raise DataError(
                    f"{factor.name} uses a column from outside the formula, whose rows can't be "
                    "matched to the data's; pass that column as an argument"
                )
        marked = [
            factor for factor, run in values.runs.items() if isinstance(run.value, Categories)
        ]
        return cls(
            text=values.text,
            left=(response,),
            right=tuple(products),
            programs=values.programs,
            levels=levels,
            column_names=values.column_names(),
            pooled={factor: frame.digest(factor.columns) for factor in pooled},
            numeric=frozenset(frame.numbers),
            marked=frozenset(name for factor in marked for name in factor.columns),
            dates=frame.dates,
            categories=_categories_read(values),
        )

    @property
    def learnt(self) -> tuple[Any, ...]:
        """The response, and what transforms and levels took from the rows, to be compared."""
        states = repr([program.states for program in self.programs.values()])
        orders = {name: kind.categories.tolist() for name, kind in self.categories.items()}
        return name_of(self.left), states, self.levels, orders

    def predictors(self, data: Any, response: Floats | None = None) -> FormulaPredictors:
        """Return the predictors for new data. A row that lacks its `response` need not be valid."""
        return self._make(self.right, data, response)

    def response(self, data: Any) -> tuple[Column, Sequence[Any]]:
        """Return the response for new data, and the user's objects that it came from."""
        made = self._make([self.left], data, None)
        return made.sole_column(), made.holders

    def _make(
        self, products: Sequence[Product], data: Any, response: Floats | None
    ) -> FormulaPredictors:
        factors = factors_of(products)
        values = self._compute(factors, self._frame_as_fitted(data, factors))
        used = np.ones(values.frame.count, bool)
        if response is not None and len(response) == len(used):
            used &= ~np.isnan(response)
        for cells in values.cells.values():
            used &= ~cells.missing
        if not used.any():  # then a factor has no kind, and no columns to go by
            values.blank(self.column_names)
        for factor, names in values.column_names().items():
            if names != self.column_names.get(factor, names):
                raise DataError(f"{factor.name} makes other columns than it did for the fit")
        return values.predictors(products, self.levels, used)

    def _frame_as_fitted(self, data: Any, factors: Sequence[Factor]) -> Frame:
        """Return the factors' columns in the kinds that they were fitted with, or refuse them."""
        frame = Frame(_as_table(data), factors)
        for name in frame.numbers.keys() - self.numeric:
            frame.take_as_text_if_empty(name)
        if frame.count and (now_text := (frame.categories.keys() & self.numeric) - self.marked):
            raise changed_kind(min(now_text), held_numbers=True)
        if now_numbers := frame.numbers.keys() - self.numeric - self.marked:
            raise changed_kind(min(now_numbers), held_numbers=False)
        if now_dates := frame.dates.keys() - self.dates.keys():
            raise DataError(f"{min(now_dates)} holds dates, but the fit was made on numbers")
        frame.adopt_categories(self.categories)
        frame.adopt_dates(self.dates)
        return frame

    def _compute(self, factors: Sequence[Factor], frame: Frame) -> ComputedFactors:
        """Compute the factors, and refuse one that depends on other rows."""
        for factor in factors:
            # On the very rows that it was fitted to, it means what it meant.
            if factor in self.pooled and frame.digest(factor.columns) != self.pooled[factor]:
                raise pooling_error(factor.name)
        values = ComputedFactors(self.text, [self.programs[factor] for factor in factors], frame)
        for factor in values.pooling_factors(thoroughly=True):
            if factor not in self.pooled:
                raise pooling_error(factor.name)
        return values


def _categories_read(values: ComputedFactors) -> dict[str, Any]:
    """Return the type of each column whose order or list of levels some code may have read."""
    categories, kinds = values.frame.categories, {}
    for factor, run in values.runs.items():
        reads_list = pooling.depends_on_unused_levels(run)
        for name in categories.keys() & factor.columns:
            if reads_list or categories[name].ordered:
                kinds[name] = categories[name].dtype
    return kinds


def _as_table(data: Any) -> Any:
    """Return new data as a table. In a dict, a single value is one row."""
    if frame_names(data) is None:
        raise DataError(
            "the model has a formula, so new data must be a data frame or a dict, not a "
            f"{type(data).__name__}"
        )
    if not isinstance(data, Mapping):
        return data
    return {
        key: cells if np.iterable(cells) and not isinstance(cells, str) else [cells]
        for key, cells in data.items()
    }
