"""What a model is fitted to: named terms, and how to make them from a matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column, Floats
from linreg.data.converting import as_column, collected, frame_names, require_same_rows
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
    name: str
    is_dates: bool = False
    rounding: float = ROUNDING  # relative, of its own cells


class Predictors(Protocol):
    """The columns that a model's terms are powers of."""

    @property
    def length(self) -> int: ...

    def blocks(self) -> Iterator[tuple[RowChoice, list[Column]]]:
        """Yield some rows with their columns, until each row has come once."""


class HeldPredictors(NamedTuple):
    """Predictors that are in memory already."""

    columns: list[Column]
    length: int

    def blocks(self) -> Iterator[tuple[RowChoice, list[Column]]]:
        yield slice(None), self.columns


class Recipe(Protocol):
    """Makes a model's predictors from new data."""

    def predictors(self, data: Any, response: Floats | None = None) -> Predictors:
        """A row that lacks its `response` need not be made."""

    def response(self, data: Any) -> Column: ...


@dataclass(frozen=True)
class Terms:
    response: str
    predictors: tuple[Predictor, ...]
    has_intercept: bool
    powers: tuple[Power, ...]  # of the predictors: one for each term but the intercept
    power_names: tuple[str, ...]
    learnt: tuple[Any, ...] = ()  # what a formula took from the data, such as levels
    pooling: str | None = None  # a term whose cells depend on other rows

    def __post_init__(self) -> None:
        require_few_terms(len(self.names))
        if not self.names:
            raise DataError("the model has no term")
        if len(set(self.names)) < len(self.names):
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise DataError(f"two terms are named {twice!r}; rename a column")

    def require_row_by_row(self) -> None:
        if self.pooling:
            raise pooling_error(self.pooling)

    @property
    def meaning(self) -> tuple[Any, ...]:
        """What parts of the rows must share. One may hold float32, and another float64."""
        return self.names, [predictor.is_dates for predictor in self.predictors], self.learnt

    @property
    def names(self) -> list[str]:
        return [INTERCEPT, *self.power_names] if self.has_intercept else list(self.power_names)


class Design(NamedTuple):
    terms: Terms
    recipe: Recipe
    predictors: Predictors
    response: Column  # missing in each row that a formula drops


def pooling_error(name: str) -> DataError:
    return DataError(
        f"{name} depends on other rows, so it would mean something else for these. Make it a "
        "column first, or use center() or scale()"
    )


def require_few_terms(count: int) -> None:
    if count > MOST_TERMS:
        raise DataError(f"the model would have {count:,} terms, and the limit is {MOST_TERMS}")


def power_name(name: str, exponent: int) -> str:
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


def rounding_of(holder: Any) -> float:
    kind = str(getattr(holder, "dtype", None) or getattr(holder, "type", "")).lower()
    return {"float32": 2.0**-24, "float": 2.0**-24, "float16": 2.0**-11}.get(kind, ROUNDING)


def from_matrix(x: Any, y: Any, *, intercept: bool, degree: int) -> Design:
    if y is None:
        raise DataError("lm takes a formula and its data, or X and y")
    holders = _holders(x)
    require_few_terms(len(holders))
    predictors = [as_column(holder, name)._replace(name=name) for name, holder in holders]
    response = as_response(y, "y")
    require_same_rows([*predictors, response], [*(holder for _, holder in holders[:1]), y])
    described = tuple(
        Predictor(column.name, column.is_dates, 0 if column.unrounded else rounding_of(holder))
        for column, (_, holder) in zip(predictors, holders, strict=True)
    )
    _require_degree(degree)
    powers = tuple(Power(at, k + 1) for at in range(len(predictors)) for k in range(degree))
    names = tuple(power_name(predictors[at].name, k) for at, k in powers)
    return Design(
        Terms(response.name, described, bool(intercept), powers, names),
        _MatrixRecipe(tuple(name for name, _ in holders), frame_names(x) is not None),
        HeldPredictors(predictors, len(response.values)),
        response,
    )


def _require_degree(degree: Any) -> None:
    is_whole = isinstance(degree, int | np.integer) and not isinstance(degree, bool)
    if not is_whole or not 1 <= degree <= MOST_DEGREE:
        raise DataError(f"degree must be a whole number from 1 to {MOST_DEGREE}, not {degree!r}")


def as_response(values: Any, role: str) -> Column:
    if isinstance(values, np.ndarray) and values.shape[1:] == (1,):
        values = values[:, 0]
    if (column := as_column(values, role)).is_dates:
        raise DataError(f"{column.name} holds dates, which work only as a predictor")
    return column


def as_weights(values: Any, role: str, response: Column, holder: Any) -> Floats:
    """`holder` is where the response came from."""
    column = as_response(values, role)
    require_same_rows([response, column], [holder, values])
    if (is_negative := column.values < 0).any():
        raise DataError(f"{role} holds a negative value at index {is_negative.argmax()}")
    if role == "counts" and (is_part := column.values % 1 > 0).any():
        raise DataError(
            f"counts holds a fraction at index {is_part.argmax()}; for precisions, use weights"
        )
    return column.values


@dataclass(frozen=True)
class _MatrixRecipe:
    names: tuple[str, ...]
    has_names: bool

    def predictors(self, data: Any, response: Floats | None = None) -> Predictors:
        if frame_names(data) is None and np.ndim(data) == 1 and len(self.names) > 1:  # one row
            is_labelled = self.has_names and hasattr(data, "items")
            is_labelled = is_labelled and any(str(key) in self.names for key, _ in data.items())
            data = {key: [cell] for key, cell in data.items()} if is_labelled else [list(data)]
        holders = _holders(data)
        if frame_names(data) is not None and (
            self.has_names or set(self.names) <= dict(holders).keys()
        ):
            by_name = dict(holders)
            if absent := [name for name in self.names if name not in by_name]:
                raise DataError(f"the new data lacks {listed(absent)}")
            holders = [(name, by_name[name]) for name in self.names]
        if len(holders) != len(self.names):
            raise DataError(
                f"the model has {len(self.names)} predictors, but the new data has {len(holders)}"
            )
        columns = [as_column(holder, name) for name, holder in holders]
        require_same_rows(columns, [])
        return HeldPredictors(columns, len(columns[0].values if columns else data))

    def response(self, data: Any) -> Column:
        raise DataError("the model was fitted to X and y, so pass both")


def _holders(x: Any) -> Sequence[tuple[str, Any]]:
    """Each column of a table, a matrix or a list of rows; or the one column."""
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
    name = getattr(x, "name", None)
    return [(name if isinstance(name, str) and name else "x", x)]


def _uncopied(cells: Any) -> Any:
    """The kernel takes a matrix's columns a few rows at a time, which is quicker than a copy."""
    return Column("", cells) if type(cells) is np.ndarray and cells.dtype == np.float64 else cells
