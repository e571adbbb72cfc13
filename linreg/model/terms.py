"""What a model is fitted to: its named terms, and how to make them from X and y."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column, Floats
from linreg.data.converting import (
    as_column,
    cell_type,
    collected,
    frame_names,
    own_name,
    require_same_rows,
)
from linreg.data.names import listed
from linreg.errors import DataError
from linreg.exact.gram.matrix import Power

INTERCEPT = "Intercept"
MOST_TERMS = 600
MOST_DEGREE = 30
ROUNDING = 2.0**-53
_CELLS_A_BLOCK = 2**23
_LEVELS_WORTH_SORTING = 32

RowChoice = slice | NDArray[np.intp]


class Predictor(NamedTuple):
    """The name and kind of a column that some of a model's terms are powers of."""

    name: str
    is_dates: bool = False
    rounding: float = ROUNDING  # relative, of its own cells


class Predictors(Protocol):
    """The columns that a model's terms are powers of."""

    @property
    def length(self) -> int:
        """The number of rows."""

    @property
    def holders(self) -> Sequence[Any]:
        """The user's objects that the rows came from, whose pandas indexes must agree."""

    def blocks(self) -> Iterator[tuple[RowChoice, list[Column]]]:
        """Yield some rows with their columns, until each row has come once."""


class HeldPredictors(NamedTuple):
    """Predictors that are in memory already."""

    columns: list[Column]
    length: int
    holders: Sequence[Any]

    def blocks(self) -> Iterator[tuple[RowChoice, list[Column]]]:
        """Yield all the rows as one block."""
        yield slice(None), self.columns


class ColumnRecipe(Protocol):
    """A way to make a fitted model's columns from new data."""

    def predictors(self, data: Any, response: Floats | None = None) -> Predictors:
        """Return the predictors for new data. A row that lacks its `response` need not be valid."""

    def response(self, data: Any) -> tuple[Column, Sequence[Any]]:
        """Return the response for new data, and the user's objects that it came from."""


@dataclass(frozen=True)
class Terms:
    """The names of a model's terms, and which power of which predictor each is."""

    response: str
    predictors: tuple[Predictor, ...]
    has_intercept: bool
    powers: tuple[Power, ...]  # of the predictors: one for each term but the intercept
    power_names: tuple[str, ...]
    learnt: tuple[Any, ...] = ()  # a formula's response, and what it took from the data
    pooling: str | None = None  # a term whose cells depend on other rows

    def __post_init__(self) -> None:
        require_few_terms(len(self.names))
        if not self.names:
            raise DataError("the model has no term")
        if len(set(self.names)) < len(self.names):
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise DataError(f"two terms are named {twice!r}; rename a column")

    @property
    def meaning(self) -> tuple[Any, ...]:
        """What parts of the rows must share, for their sums to be added."""
        # Their rounding is no part of it: one may hold float32, and another float64.
        return self.names, [predictor.is_dates for predictor in self.predictors], self.learnt

    @property
    def names(self) -> list[str]:
        """The name of each term, the intercept's first."""
        return [INTERCEPT, *self.power_names] if self.has_intercept else list(self.power_names)


class Design(NamedTuple):
    """A model's terms with their columns, ready to be summed."""

    terms: Terms
    recipe: ColumnRecipe
    predictors: Predictors
    response: Column  # missing in each row that a formula drops
    weights: Floats | None = None
    weighting: str | None = None  # "weights" or "counts"


def pooling_error(name: str) -> DataError:
    """Return the error for making a term that depends on other rows from new ones."""
    return DataError(
        f"{name} depends on other rows, so it would mean something else for these. Make it a "
        "column first, or use center() or scale()"
    )


def require_few_terms(count: int) -> None:
    """Raise `DataError` if a model can't have so many terms."""
    if count > MOST_TERMS:
        raise DataError(f"the model would have {count:,} terms, and the limit is {MOST_TERMS}")


def power_name(name: str, exponent: int) -> str:
    """Return the name of a predictor's power, such as `x^2`."""
    return name if exponent == 1 else f"{name}^{exponent}"


def row_blocks(length: int, width: int, factors: Sequence[NDArray[Any]]) -> list[RowChoice]:
    """Split the rows so that `width` columns of a block take little memory.

    `factors` hold codes of levels. Rows of one level are put together, so that most of a large
    factor's columns are zero in each block, and cost nothing to sum.
    """
    step = _CELLS_A_BLOCK // max(1, width)
    if length <= step:
        return [slice(None)]
    starts = range(0, length, step)
    largest = max(factors, key=np.max, default=None)
    if largest is None or largest.max() < _LEVELS_WORTH_SORTING:
        return [slice(start, start + step) for start in starts]
    order = np.argsort(largest, kind="stable")
    return [order[start : start + step] for start in starts]


def rounding_of(source: Any) -> float:
    """Return the relative rounding of the cells in a user's column, going by its type."""
    kind = str(cell_type(source)).lower()
    return {"float32": 2.0**-24, "float": 2.0**-24, "float16": 2.0**-11}.get(kind, ROUNDING)


def from_matrix(x: Any, y: Any, *, intercept: bool, degree: int) -> Design:
    """Return the design for `lm(X, y)`, with each column's powers up to `degree`."""
    if y is None:
        raise DataError("lm takes a formula and its data, or X and y")
    sources = _named_columns(x)
    require_few_terms(len(sources))
    predictors = [as_column(source, name)._replace(name=name) for name, source in sources]
    response = as_response(y, "y")
    holders = [*(source for _, source in sources), y]
    require_same_rows([*predictors, response], holders)
    described = tuple(
        Predictor(column.name, column.is_dates, 0 if column.unrounded else rounding_of(source))
        for column, (_, source) in zip(predictors, sources, strict=True)
    )
    _require_degree(degree)
    powers = tuple(Power(index, k + 1) for index in range(len(predictors)) for k in range(degree))
    names = tuple(power_name(predictors[index].name, k) for index, k in powers)
    return Design(
        Terms(response.name, described, bool(intercept), powers, names),
        _MatrixRecipe(tuple(name for name, _ in sources), has_names=frame_names(x) is not None),
        HeldPredictors(predictors, len(response.values), holders),
        response,
    )


def _require_degree(degree: Any) -> None:
    is_whole = isinstance(degree, int | np.integer) and not isinstance(degree, bool)
    if not is_whole or not 1 <= degree <= MOST_DEGREE:
        raise DataError(f"degree must be a whole number from 1 to {MOST_DEGREE}, not {degree!r}")


def as_response(values: Any, role: str) -> Column:
    """Convert a column that can't be dates, such as y. It may be a matrix of one column."""
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = values[:, 0]
    if (column := as_column(values, role)).is_dates:
        raise DataError(f"{column.name} holds dates, which work only as a predictor")
    return column


def as_weights(values: Any, role: str, design: Design) -> Floats:
    """Convert and check weights or counts, as `role` says, for the rows of a design."""
    column = as_response(values, role)
    require_same_rows([design.response, column], [*design.predictors.holders, values])
    if (is_negative := column.values < 0).any():
        raise DataError(f"{role} holds a negative value at index {is_negative.argmax()}")
    if role == "counts" and (is_part := column.values % 1 > 0).any():
        raise DataError(
            f"counts holds a fraction at index {is_part.argmax()}; for precisions, use weights"
        )
    return column.values


@dataclass(frozen=True)
class _MatrixRecipe:
    """The recipe of a model that was fitted to X and y."""

    names: tuple[str, ...]
    has_names: bool  # whether the user gave them, rather than x1, x2, …

    def predictors(self, data: Any, response: Floats | None = None) -> Predictors:
        """Return a new X's columns: by name if it has the fitted ones, and else by position."""
        if frame_names(data) is None and np.ndim(data) == 1 and len(self.names) > 1:
            data = self._one_row_as_table(data)
        sources = _named_columns(data)
        by_name = dict(sources)
        absent = [name for name in self.names if name not in by_name]
        if frame_names(data) is not None and not absent:
            sources = [(name, by_name[name]) for name in self.names]
        elif frame_names(data) is not None and self.has_names:
            raise DataError(f"the new data lacks {listed(absent)}")
        if len(sources) != len(self.names):
            raise DataError(
                f"the model has {len(self.names)} predictors, but the new data has {len(sources)}"
            )
        columns = [as_column(source, name) for name, source in sources]
        holders = [source for _, source in sources]
        require_same_rows(columns, holders)
        return HeldPredictors(columns, len(columns[0].values if columns else data), holders)

    def response(self, data: Any) -> NoReturn:
        """Refuse, since X alone holds no response."""
        raise DataError("the model was fitted to X and y, so pass both")

    def _one_row_as_table(self, row: Any) -> Any:
        """Return a table of one row: by its labels if they name a predictor, else by position."""
        has_labels = self.has_names and hasattr(row, "items")
        if has_labels and any(str(key) in self.names for key, _ in row.items()):
            return {key: [cell] for key, cell in row.items()}
        return [list(row)]


def _named_columns(x: Any) -> Sequence[tuple[str, Any]]:
    """Return each column of a table, a matrix or a list of rows, or the one column, by name."""
    if (names := frame_names(x)) is not None:
        require_few_terms(len(names))
        table = collected(x, names)
        return [(str(name), table[name]) for name in names]
    if isinstance(x, list | tuple) and not isinstance(x, Column) and x and np.ndim(x[0]):
        try:
            (width,) = set(map(len, x))
        except (TypeError, ValueError):
            raise DataError("the rows of X have unequal lengths") from None
        require_few_terms(width)
        cells = list(chain.from_iterable(x))
        return [(f"x{index + 1}", cells[index::width]) for index in range(width)]
    if hasattr(x, "toarray"):
        raise DataError("X is sparse; pass X.toarray()")
    if isinstance(x, np.ndarray) and x.ndim == 2:
        matrix = np.asarray(x) if isinstance(x, np.matrix) else x
        return [(f"x{number}", _uncopied(cells)) for number, cells in enumerate(matrix.T, 1)]
    return [(own_name(x) or "x", x)]


def _uncopied(cells: Any) -> Any:
    """Wrap a matrix's column of float64 so that converting won't copy it."""
    # The kernel takes such columns a few rows at a time, which is quicker than a copy.
    return Column("", cells) if type(cells) is np.ndarray and cells.dtype == np.float64 else cells
