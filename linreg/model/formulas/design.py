"""Terms from a formula. Each is computed on all the rows, and only then are rows dropped."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.data.columns import LARGEST_EXACT_INTEGER, Column, Floats
from linreg.data.converting import frame_names, refuse_infinity
from linreg.errors import DataError
from linreg.exact.gram.matrix import Power
from linreg.model.formulas import pooling
from linreg.model.formulas.coding import Labels, Numbers, as_cells
from linreg.model.formulas.date_choice import needs_real_dates
from linreg.model.formulas.expressions import Computed, Program
from linreg.model.formulas.frames import Frame
from linreg.model.formulas.functions import Categories, Functions
from linreg.model.formulas.layout import Matrix, Piece, Product, exact_powers, name_of, products_of
from linreg.model.formulas.rowwise import Mask
from linreg.model.formulas.syntax import Factor, Term, broken, parse
from linreg.model.formulas.unknown_names import noting_variables, require_known_names
from linreg.model.terms import ROUNDING, Design, Predictor, Terms, pooling_error

_GIVE_LEVELS = "give the part all its levels, as a category or by C(g, levels=[...])"


def from_formula(
    text: str, data: Any, scope: Mapping[str, Any], weights: Floats | None, *, is_part: bool
) -> Design:
    """Make a formula's terms. A part keeps a category's unused levels, which another may use."""
    if (offered := frame_names(data)) is None:
        raise DataError(f"a formula needs a data frame or a dict, not a {type(data).__name__}")
    left, right = parse(text, tuple(map(str, offered)))
    written = _factors_in([*left, *right])
    functions = Functions.in_scope(scope, text, [name for f in written for name in f.other_names])
    for factor in written:
        require_known_names(factor, functions, offered, scope)
    frame = Frame(data, (name for factor in written for name in factor.columns))
    powers = _powers_in(right, frame, functions)
    factors = _factors_in([*left, *(term for term in right if term not in powers)])
    factors += [products[0].pieces[0].factor for products in powers.values()]
    with noting_variables(factors, scope):
        values = _Values(text, [Program(factor, functions, {}) for factor in factors], frame)
    used = values.complete_rows(weights)
    levels = {
        factor: cells.levels(factor.name, used, keeps_unused=is_part and values.is_category(factor))
        for factor, cells in values.cells.items()
        if isinstance(cells, Labels)
    }
    response = _response(left, values)
    with _explained(text):
        cure = _GIVE_LEVELS if is_part else "leave it out"
        products = products_of(right, powers, values.cells, levels, cure)
    # A column and its powers share one predictor.
    places = {name_of(product.pieces): product.pieces for product in products}
    pooled = {factor: frame.digest(factor.columns) for factor in values.pooling(is_new=is_part)}
    for factor in pooled:
        values.require_own_rows(factor)
    recipe = _FormulaRecipe(
        text=text,
        programs=values.programs,
        levels=levels,
        fields=values.fields(),
        pooled=pooled,
        left=(response,),
        right=tuple(places.values()),
        numeric=frozenset(frame.numbers),
        dates=frame.dates,
        labelled=values.labelled_columns(),
        categories=values.categories_read(),
    )
    states = repr([program.states for program in values.programs.values()])
    orders = {name: kind.categories.tolist() for name, kind in recipe.categories.items()}
    matrix = values.matrix(recipe.right, levels, used)
    y = _sole_column(values.matrix([recipe.left], levels, used))
    if y.is_dates:
        raise DataError(f"{y.name} holds dates, which work only as a predictor")
    terms = Terms(
        y.name,
        tuple(_described(pieces, matrix, frame) for pieces in recipe.right),
        Term(()) in right,
        _as_powers(products, list(places)),
        tuple(product.name for product in products),
        learnt=(states, levels, orders),
        pooling=next((factor.name for factor in pooled), None),
    )
    return Design(terms, recipe, matrix, y if used.all() else y.without(~used))


class _Values:
    """Some factors, computed on all the rows of a frame."""

    def __init__(self, text: str, programs: Iterable[Program], frame: Frame) -> None:
        self._text, self._frame = text, frame
        self.programs = {program.factor: program for program in programs}
        self._computed: dict[Factor, Computed] = {}
        self.cells = {factor: self._cells(factor) for factor in self.programs}

    def complete_rows(self, weights: Floats | None) -> Mask:
        """Return the rows to fit. Refuse one that lacks nothing, but has no finite value."""
        is_missing = np.zeros(self._frame.count, bool)
        if weights is not None and len(weights) == len(is_missing):
            is_missing |= np.isnan(weights)
        undefined = {}
        for factor, cells in self.cells.items():
            if factor in self._computed and self._computed[factor].saw_undefined:
                with _explained(self._text, factor):
                    undefined[factor] = self.programs[factor].undefined_rows(*self._run_of(factor))
                is_missing |= cells.missing & ~undefined[factor]
            else:
                is_missing |= cells.missing
        for factor, rows in undefined.items():
            if count := (rows & ~is_missing).sum():
                raise DataError(
                    f"{factor.name} is undefined in {count} of the rows; leave them out"
                )
        return ~is_missing

    def pooling(self, *, is_new: bool) -> Iterator[Factor]:
        """Yield the factors that depend on other rows."""
        # A fit is right either way, so a sample will do. Rows to predict or add are all tried.
        tried = self._frame.count if is_new else pooling.SAMPLE_ROWS
        for factor, computed in self._computed.items():
            if not computed.may_pool:
                continue
            trial = (self.programs[factor], *self._run_of(factor))
            if pooling.changes_in_parts(*trial, tried=tried) or (
                is_new and pooling.changes_in_company(*trial)
            ):
                yield factor

    def fields(self) -> dict[Factor, tuple[str, ...]]:
        """Return the names of the columns that each factor of numbers makes."""
        held = self.cells.items()
        return {factor: tuple(made.columns) for factor, made in held if isinstance(made, Numbers)}

    def categories_read(self) -> dict[str, Any]:
        """Return the type of each column whose order or list of levels some code may have read."""
        held, kinds = self._frame.categories, {}
        for factor, computed in self._computed.items():
            reads_list = computed.may_pool and pooling.depends_on_categories(
                self.programs[factor], *self._run_of(factor)
            )
            for name in held.keys() & factor.columns:
                if reads_list or held[name].ordered:
                    kinds[name] = held[name].dtype
        return kinds

    def require_own_rows(self, factor: Factor) -> None:
        """Refuse code that pandas would match to a Series outside the data by the wrong index."""
        if self._frame.is_renumbered and pooling.reads_outside_rows(
            self.programs[factor], self._series(factor)
        ):
            raise DataError(
                f"{factor.name} uses a column from outside the formula, whose rows can't be "
                "matched to the data's; pass that column as an argument"
            )

    def is_category(self, factor: Factor) -> bool:
        """Tell whether a factor's levels were given with its column, rather than found in it."""
        computed = self._computed.get(factor)
        value = computed and computed.value
        cells = value.values if isinstance(value, Categories) else value
        return computed is None or str(getattr(cells, "dtype", "")) == "category"

    def labelled_columns(self) -> frozenset[str]:
        """Return the columns that C() takes, which may hold numbers or categories."""
        marked = (f for f, run in self._computed.items() if isinstance(run.value, Categories))
        return frozenset(name for factor in marked for name in factor.columns)

    def matrix(
        self, predictors: Sequence[tuple[Piece, ...]], levels: Mapping[Factor, tuple[Any, ...]],
        used: Mask,
    ) -> Matrix:  # fmt: skip
        """Return the predictors, with each factor's labels coded by the fitted `levels`."""
        numbers, codes = {}, {}
        for factor in dict.fromkeys(piece.factor for pieces in predictors for piece in pieces):
            cells = self.cells[factor]
            if isinstance(cells, Labels) != (factor in levels):
                raise _changed_kind(factor.name, held_numbers=factor not in levels)
            if isinstance(cells, Labels):
                codes[factor] = cells.recoded(factor.name, levels[factor], used)
            else:
                numbers[factor] = _finite(cells, used if factor.code else None)
        return Matrix(predictors, self._frame.numbers, numbers, codes, self._frame.count)

    def blank(self, fields: Mapping[Factor, tuple[str, ...]]) -> None:
        """Make every cell missing. A factor with `fields` is numbers, and any other is labels."""
        count = self._frame.count
        gaps = np.full(count, np.nan)
        for factor in self.cells:
            if factor in fields:
                self.cells[factor] = Numbers(dict.fromkeys(fields[factor], gaps))
            else:
                self.cells[factor] = as_cells(factor.name, Categories(gaps), count)

    def _cells(self, factor: Factor) -> Numbers | Labels:
        frame = self._frame
        if factor.code is None:
            if factor.name in frame.numbers:
                return Numbers({factor.name: frame.numbers[factor.name].values})
            return as_cells(factor.name, frame.categories[factor.name], frame.count)
        with _explained(self._text, factor):
            program = self.programs[factor]
            if not program.real_dates and frame.dates.keys() & factor.columns:
                program = program._replace(real_dates=needs_real_dates(program, frame))
                self.programs[factor] = program
            computed = program.run(self._series(factor), frame.count)
            cells = as_cells(factor.name, computed.value, frame.count)
        _require_floats(factor, frame, is_labels=isinstance(cells, Labels))
        self._computed[factor] = computed
        return cells

    def _run_of(self, factor: Factor) -> tuple[dict[str, Any], int, Any]:
        return self._series(factor), self._frame.count, self._computed[factor].value

    def _series(self, factor: Factor) -> dict[str, Any]:
        return self._frame.series(factor.columns, real_dates=self.programs[factor].real_dates)


@dataclass(frozen=True)
class _FormulaRecipe:
    """Makes a formula's terms from new rows, and refuses rows in which they would mean another."""

    text: str
    programs: Mapping[Factor, Program]
    levels: Mapping[Factor, tuple[Any, ...]]
    fields: Mapping[Factor, tuple[str, ...]]
    pooled: Mapping[Factor, bytes]  # with the fingerprint of the columns that each was fitted to
    left: tuple[Piece, ...]
    right: tuple[tuple[Piece, ...], ...]
    numeric: frozenset[str]
    dates: Mapping[str, Any]  # the time zone of each column of dates
    labelled: frozenset[str]
    categories: Mapping[str, Any]

    def predictors(self, data: Any, response: Floats | None = None) -> Matrix:
        return self._matrix(self.right, data, response)

    def response(self, data: Any) -> Column:
        return _sole_column(self._matrix([self.left], data, None))

    def _matrix(
        self, predictors: Sequence[tuple[Piece, ...]], data: Any, response: Floats | None
    ) -> Matrix:
        factors = dict.fromkeys(piece.factor for pieces in predictors for piece in pieces)
        frame = Frame(_as_table(data), (name for factor in factors for name in factor.columns))
        for name in frame.numbers.keys() - self.numeric:
            frame.take_as_text_if_empty(name)
        self._require_same_kinds(frame)
        frame.adopt_categories(self.categories)
        frame.dates = {name: zone for name, zone in self.dates.items() if name in frame.numbers}
        for factor in factors:
            # On the very rows that it was fitted to, it means what it meant.
            if factor in self.pooled and frame.digest(factor.columns) != self.pooled[factor]:
                raise pooling_error(factor.name)
        values = _Values(self.text, (self.programs[factor] for factor in factors), frame)
        for factor in values.pooling(is_new=True):
            if factor not in self.pooled:
                raise pooling_error(factor.name)
        used = np.ones(frame.count, bool)
        if response is not None and len(response) == frame.count:
            used &= ~np.isnan(response)
        for cells in values.cells.values():
            used &= ~cells.missing
        for factor, fields in values.fields().items():
            if fields != self.fields.get(factor, fields) and used.any():
                raise DataError(f"{factor.name} makes other columns than it did for the fit")
        if not used.any():  # then a factor has no kind, and no columns to go by
            values.blank(self.fields)
        return values.matrix(predictors, self.levels, used)

    def _require_same_kinds(self, frame: Frame) -> None:
        if frame.count and (now_text := (frame.categories.keys() & self.numeric) - self.labelled):
            raise _changed_kind(min(now_text), held_numbers=True)
        if now_numbers := frame.numbers.keys() - self.numeric - self.labelled:
            raise _changed_kind(min(now_numbers), held_numbers=False)
        if now_dates := frame.dates.keys() - self.dates.keys():
            raise DataError(f"{min(now_dates)} holds dates, but the fit was made on numbers")


def _as_table(data: Any) -> Any:
    if frame_names(data) is None:
        raise DataError(
            "the model has a formula, so new data must be a data frame or a dict, not a "
            f"{type(data).__name__}"
        )
    if not isinstance(data, Mapping):
        return data
    return {  # a single value is one row
        key: cells if np.iterable(cells) and not isinstance(cells, str) else [cells]
        for key, cells in data.items()
    }


def _factors_in(terms: Iterable[Term]) -> list[Factor]:
    return list(dict.fromkeys(factor for term in terms for factor in term.factors))


def _powers_in(
    terms: Iterable[Term], frame: Frame, functions: Functions
) -> dict[Term, Sequence[Product]]:
    if not (functions.is_provided("I") and functions.is_provided("poly")):
        return {}
    return {
        term: products
        for term in terms
        if (products := exact_powers(term)) and term.factors[0].columns[0] in frame.numbers
    }


def _as_powers(products: Sequence[Product], predictors: Sequence[str]) -> tuple[Power, ...]:
    places = {name: place for place, name in enumerate(predictors)}
    return tuple(Power(places[name_of(pieces)], exponent) for _, pieces, exponent in products)


def _response(left: Sequence[Term], values: _Values) -> Piece:
    (factor,) = _factors_in(left)
    cells = values.cells[factor]
    if isinstance(cells, Labels) or len(cells.columns) != 1:
        raise DataError(f"the response {factor.name} must be one column of numbers")
    return Piece(factor, next(iter(cells.columns)))


def _sole_column(matrix: Matrix) -> Column:
    ((piece,),) = matrix.predictors
    own = matrix.own_column((piece,))
    return own or Column(piece.name, matrix.numbers[piece.factor].columns[piece.name])


def _described(pieces: tuple[Piece, ...], matrix: Matrix, frame: Frame) -> Predictor:
    if own := matrix.own_column(pieces):
        return Predictor(own.name, own.is_dates, 0 if own.unrounded else frame.roundings[own.name])
    return Predictor(name_of(pieces), False, max(frame.roundings.values(), default=ROUNDING))


def _finite(cells: Numbers, used: Mask | None) -> Numbers:
    """Refuse an infinity, unless it was computed in a row that isn't used."""
    columns = dict(cells.columns)
    for name, values in columns.items():
        if np.isinf(values).any():
            columns[name] = values if used is None else np.where(used, values, np.nan)
            refuse_infinity(columns[name], name)
    return cells._replace(columns=columns)


def _changed_kind(name: str, *, held_numbers: bool) -> DataError:
    kind = "numbers" if held_numbers else "categories"
    return DataError(f"{name} held {kind} when the model was fitted")


def _require_floats(factor: Factor, frame: Frame, *, is_labels: bool) -> None:
    """Refuse long integers in code, which gets float64: an offset from that leaves no digit."""
    for column in filter(None, map(frame.numbers.get, factor.columns)):
        # Dates, and the points of a plot's curve, have unrounded values too.
        if column.unrounded and (np.abs(column.values) >= LARGEST_EXACT_INTEGER).any():
            if is_labels:
                raise DataError(
                    f"{column.name}'s integers are too long to be levels; make them text"
                )
            raise DataError(
                f"{factor.name} would round {column.name}'s long integers; use the column as it "
                "is, or compute the term first"
            )


@contextmanager
def _explained(text: str, factor: Factor | None = None) -> Iterator[None]:
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:  # the caller's own function may raise anything
        place = f"{factor.name} raised " if factor else ""
        raise broken(text, f"{place}{type(error).__name__}: {error}") from error
