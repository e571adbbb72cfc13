"""Compute a formula's factors on all the rows of a frame, to fit them or to predict from them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from linreg.data.columns import LARGEST_EXACT_INTEGER, Floats
from linreg.data.converting import refuse_infinity
from linreg.errors import DataError
from linreg.model.formulas import pooling, rowwise
from linreg.model.formulas.coding import Cells, LabelCells, Levels, NumberCells, as_cells
from linreg.model.formulas.date_choice import needs_real_dates
from linreg.model.formulas.expressions import Computed, Program
from linreg.model.formulas.frames import Frame, changed_kind
from linreg.model.formulas.functions import Categories
from linreg.model.formulas.layout import FormulaPredictors, Product, factors_of
from linreg.model.formulas.rowwise import Mask
from linreg.model.formulas.syntax import Factor, explaining_errors


class ComputedFactors:
    """The cells of some factors of the formula `text`, in every row of a frame."""

    def __init__(self, text: str, programs: Iterable[Program], frame: Frame) -> None:
        self.text, self.frame = text, frame
        self.programs = {program.factor: program for program in programs}
        self.runs: dict[Factor, Computed] = {}  # only of the factors that are code
        self.cells = {factor: self._compute(factor) for factor in self.programs}

    def complete_rows(self, weights: Floats | None) -> Mask:
        """Return the rows to fit, and refuse a row that lacks nothing but has an undefined cell."""
        is_missing = np.zeros(self.frame.count, bool)
        if weights is not None and len(weights) == len(is_missing):
            is_missing |= np.isnan(weights)
        undefined = {}
        for factor, cells in self.cells.items():
            if factor in self.runs and self.runs[factor].saw_undefined:
                with explaining_errors(self.text, factor):
                    undefined[factor] = self.runs[factor].undefined_rows()
                is_missing |= cells.missing & ~undefined[factor]
            else:
                is_missing |= cells.missing
        for factor, rows in undefined.items():
            if count := (rows & ~is_missing).sum():
                raise DataError(
                    f"{factor.name} is undefined in {count} of the rows; leave them out"
                )
        return ~is_missing

    def levels(self, used: Mask, *, is_part: bool) -> dict[Factor, Levels]:
        """Return the levels of each factor of labels. A part keeps a category's unused ones."""
        return {
            factor: cells.levels(
                factor.name, used, keeps_unused=is_part and self._has_given_levels(factor)
            )
            for factor, cells in self.cells.items()
            if isinstance(cells, LabelCells)
        }

    def column_names(self) -> dict[Factor, tuple[str, ...]]:
        """Return the names of the columns that each factor of numbers makes."""
        return {
            factor: tuple(cells.columns)
            for factor, cells in self.cells.items()
            if isinstance(cells, NumberCells)
        }

    def pooling_factors(self, *, thoroughly: bool) -> Iterator[Factor]:
        """Yield the factors whose cells depend on other rows."""
        for factor, run in self.runs.items():
            if pooling.depends_on_other_rows(run, thoroughly=thoroughly):
                yield factor

    def predictors(
        self, products: Sequence[Product], levels: Mapping[Factor, Levels], used: Mask
    ) -> FormulaPredictors:
        """Return these products as predictors, with labels coded by the fitted `levels`."""
        numbers, codes = {}, {}
        for factor in factors_of(products):
            cells = self.cells[factor]
            if isinstance(cells, LabelCells) != (factor in levels):
                raise changed_kind(factor.name, held_numbers=factor not in levels)
            if isinstance(cells, LabelCells):
                codes[factor] = cells.recoded(factor.name, levels[factor], used)
            else:
                numbers[factor] = _without_infinities(cells, used if factor.code else None)
        frame = self.frame
        return FormulaPredictors(
            products, frame.numbers, numbers, codes, frame.count, frame.holders
        )

    def blank(self, column_names: Mapping[Factor, tuple[str, ...]]) -> None:
        """Make every cell missing: numbers for a factor with `column_names`, and else labels."""
        gaps = np.full(self.frame.count, np.nan)
        for factor in self.cells:
            if factor in column_names:
                self.cells[factor] = NumberCells(dict.fromkeys(column_names[factor], gaps))
            else:
                self.cells[factor] = as_cells(factor.name, Categories(gaps), len(gaps))

    def _compute(self, factor: Factor) -> Cells:
        """Return a factor's cells. If it is code, keep its run and the form that its dates take."""
        frame, program = self.frame, self.programs[factor]
        if factor.code is None:
            if factor.name in frame.numbers:
                return NumberCells({factor.name: frame.numbers[factor.name].values})
            return as_cells(factor.name, frame.categories[factor.name], frame.count)
        with explaining_errors(self.text, factor):
            # Day counts are tried afresh on new rows, which may be the first to show a difference.
            if not program.real_dates and frame.dates.keys() & factor.columns:
                program = program._replace(real_dates=needs_real_dates(program, frame))
            columns = frame.series(factor.columns, real_dates=program.real_dates)
            run = program.run(columns, frame.count)
            cells = as_cells(factor.name, run.value, frame.count)
        _refuse_long_integers(factor, frame, cells)
        self.programs[factor], self.runs[factor] = program, run
        return cells

    def _has_given_levels(self, factor: Factor) -> bool:
        """Tell whether a factor's levels came with its column, rather than being found in it."""
        return factor not in self.runs or rowwise.is_categorical(self.runs[factor].cells)


def _without_infinities(cells: NumberCells, used: Mask | None) -> NumberCells:
    """Refuse an infinity. If `used` is given, blank one in any other row instead."""
    columns = dict(cells.columns)
    for name, values in columns.items():
        if np.isinf(values).any():
            columns[name] = values if used is None else np.where(used, values, np.nan)
            refuse_infinity(columns[name], name)
    return cells._replace(columns=columns)


def _refuse_long_integers(factor: Factor, frame: Frame, cells: Cells) -> None:
    """Refuse code that reads integers which float64 rounds."""
    # Code gets float64, so an offset from such an integer would have no right digit.
    for column in filter(None, map(frame.numbers.get, factor.columns)):
        # Dates, and the points of a plot's curve, have unrounded values too.
        if not column.unrounded or not (np.abs(column.values) >= LARGEST_EXACT_INTEGER).any():
            continue
        if isinstance(cells, LabelCells):
            raise DataError(f"{column.name}'s integers are too long to be levels; make them text")
        raise DataError(
            f"{factor.name} would round {column.name}'s long integers; use the column as it is, "
            "or compute the term first"
        )
