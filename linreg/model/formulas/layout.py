"""List the columns that a formula's terms give the model, and make them for a block of rows."""

import ast
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import formulaic
import numpy as np
import pandas as pd

from linreg.data.columns import Column, Floats
from linreg.errors import DataError
from linreg.model.formulas.coding import Cells, Codes, Levels, NumberCells, contrasts_of
from linreg.model.formulas.syntax import Factor, Term, column_in, factors_in
from linreg.model.terms import MOST_DEGREE, RowChoice, require_few_terms, row_blocks


class FactorColumn(NamedTuple):
    """One of a factor's columns."""

    factor: Factor
    name: str
    by_level: Floats | None = None  # for labels: its value at each level, and then NaN


Product = tuple[FactorColumn, ...]  # multiplied row by row, they make one predictor


class ModelColumn(NamedTuple):
    """A column of the model: a product, or an exact power of one of the data's columns."""

    name: str
    product: Product
    exponent: int = 1


class _CodedFactor(NamedTuple):
    """A factor as one term uses it."""

    factor: Factor
    is_reduced: bool  # whether it leaves out its base level, which earlier terms span


_Interaction = list[_CodedFactor]  # each choice of a column from every factor is a product


class FormulaPredictors(NamedTuple):
    """A formula's predictors. They are made a block at a time, as a factor may have hundreds."""

    products: Sequence[Product]
    data_columns: Mapping[str, Column]
    numbers: Mapping[Factor, NumberCells]
    codes: Mapping[Factor, Codes]
    length: int
    holders: Sequence[Any]

    def blocks(self) -> Iterator[tuple[RowChoice, list[Column]]]:
        """Yield some rows with their columns, until each row has come once."""
        width = sum(self.own_column(product) is None for product in self.products)
        for rows in row_blocks(self.length, width, list(self.codes.values())):
            codes = {factor: cells[rows].astype(np.intp) for factor, cells in self.codes.items()}
            yield rows, [self._multiply(product, rows, codes) for product in self.products]

    def own_column(self, product: Product) -> Column | None:
        """Return the data's column, with all its digits, if the product is just that."""
        factor = product[0].factor
        is_own = len(product) == 1 and factor.code is None and factor in self.numbers
        return self.data_columns[factor.name] if is_own else None

    def sole_column(self) -> Column:
        """Return all the rows of the only predictor, which is one column of numbers."""
        (product,) = self.products
        return self._multiply(product, slice(None), {})

    def _multiply(self, product: Product, rows: RowChoice, codes: Mapping[Factor, Codes]) -> Column:
        """Return these rows of a product. `codes` has the levels of the same rows."""
        if own := self.own_column(product):
            return own.rows(rows)
        values = (
            self.numbers[factor].columns[name][rows] if table is None else table[codes[factor]]
            for factor, name, table in product
        )
        with np.errstate(all="ignore"):
            return Column(name_of(product), reduce(np.multiply, values))


def name_of(product: Product) -> str:
    """Return a product's name, such as `x:g[T.b]`."""
    return ":".join(column.name for column in product)


def factors_of(products: Iterable[Product]) -> list[Factor]:
    """Return each factor that these products use, once and in order."""
    return list(dict.fromkeys(column.factor for product in products for column in product))


@lru_cache(maxsize=256)
def exact_powers(term: Term) -> tuple[ModelColumn, ...]:
    """Return the columns of `I(x**2)` or `poly(x, 2, raw=True)`, and none for any other term."""
    if len(term.factors) != 1:
        return ()
    (factor,) = term.factors
    if len(factor.columns) != 1 or not factor.code:
        return ()
    (column,) = factor.columns
    node = ast.parse(factor.code, mode="eval").body
    match node:
        case ast.Call(ast.Name(id="I"), [inner], []):
            node = inner
    match node:
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(degree))):
            exponents = {factor.name: degree}
        case ast.Call(
            ast.Name(id="poly"),
            [base, ast.Constant(int(degree))],
            [ast.keyword("raw", ast.Constant(True))],
        ) if degree <= MOST_DEGREE:
            exponents = {f"{factor.name}[{index}]": index + 1 for index in range(degree)}
        case _:
            return ()
    if column_in(base) != column or not 1 <= degree <= MOST_DEGREE:
        return ()
    product = (FactorColumn(Factor.of_column(column), column),)
    return tuple(ModelColumn(name, product, exponent) for name, exponent in exponents.items())


def model_columns(
    terms: Sequence[Term],
    powers: Mapping[Term, Sequence[ModelColumn]],
    cells: Mapping[Factor, Cells],
    levels: Mapping[Factor, Levels],
    *,
    is_part: bool,
) -> list[ModelColumn]:
    """Return the columns of all terms but the intercept. `powers` has those of some already."""
    require_few_terms(len(terms))
    spanning = frozenset(factor for factor in cells if cells[factor].spans_intercept)
    # For each interaction of a term, the columns that each of its factors offers.
    choices: dict[Term, list[list[list[FactorColumn]]]] = {term: [] for term in terms}
    for term, interactions in _full_rank_interactions(tuple(terms), spanning).items():
        if term in powers:
            continue
        for interaction in filter(None, interactions):
            _refuse_single_levels(interaction, levels, is_part=is_part)
            choices[term].append([_columns_of(coded, cells, levels) for coded in interaction])
    # They are counted before they are crossed, which could take all the memory.
    all_choices = itertools.chain.from_iterable(choices.values())
    require_few_terms(sum(math.prod(map(len, offered)) for offered in all_choices))
    columns: list[ModelColumn] = []
    for term in terms:
        columns += powers.get(term, ())
        for offered in choices[term]:
            columns += _crossed(offered)
    return columns


def _refuse_single_levels(
    interaction: _Interaction, levels: Mapping[Factor, Levels], *, is_part: bool
) -> None:
    """Refuse a factor of one level, unless the interaction stands for the intercept."""
    if all(coded.factor in levels and not coded.is_reduced for coded in interaction):
        return
    cure = "leave it out"
    if is_part:
        cure = "give the part all its levels, as a category or by C(g, levels=[...])"
    for factor, _ in interaction:
        if len(levels.get(factor, ())) == 1:
            (level,) = levels[factor]
            raise DataError(f"{factor.name!r} is {level!r:.60} in every complete row; {cure}")


def _columns_of(
    coded: _CodedFactor, cells: Mapping[Factor, Cells], levels: Mapping[Factor, Levels]
) -> list[FactorColumn]:
    """Return the columns that a factor brings to an interaction."""
    factor, is_reduced = coded
    own_cells = cells[factor]
    if isinstance(own_cells, NumberCells):
        names = list(own_cells.columns)
        return [FactorColumn(factor, name) for name in (names[1:] if is_reduced else names)]
    require_few_terms(len(levels[factor]) - 1)
    contrasts = own_cells.options.contrasts
    tables = contrasts_of(factor.name, levels[factor], contrasts, is_reduced=is_reduced)
    return [FactorColumn(factor, name, table) for name, table in tables.items()]


def _crossed(offered: Sequence[Sequence[FactorColumn]]) -> list[ModelColumn]:
    """Return each choice of a column from every factor. The first factor's varies fastest."""
    products = (chosen[::-1] for chosen in itertools.product(*reversed(offered)))
    return [ModelColumn(name_of(product), product) for product in products]


@lru_cache(maxsize=64)
def _full_rank_interactions(
    terms: tuple[Term, ...], spanning: frozenset[Factor]
) -> dict[Term, list[_Interaction]]:
    """Split each term into interactions that repeat nothing of the earlier terms.

    formulaic knows how to, and needs for it only which factors span the intercept.
    """
    if not spanning:
        return {term: [[_CodedFactor(factor, False) for factor in term.factors]] for term in terms}
    aliases = {factor: f"f{number}" for number, factor in enumerate(factors_in(terms))}
    by_alias = {alias: factor for factor, alias in aliases.items()}
    stand_ins = {
        alias: pd.Categorical(["a", "b"]) if factor in spanning else [0.0, 1.0]
        for factor, alias in aliases.items()
    }
    spelled = [":".join(aliases[factor] for factor in term.factors) or "1" for term in terms]
    formula = formulaic.Formula(spelled, _ordering="none")
    structures = formula.get_model_matrix(pd.DataFrame(stand_ins)).model_spec.structure
    return {
        term: [
            [_CodedFactor(by_alias[scoped.factor.expr], scoped.reduced) for scoped in part.factors]
            for part in structure.scoped_terms
        ]
        for term, structure in zip(terms, structures, strict=True)
    }
