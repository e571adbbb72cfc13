"""Which columns a formula's terms have, and how to make those for a block of rows."""

import ast
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import formulaic
import numpy as np
import pandas as pd

from linreg.data.columns import Column, Floats
from linreg.errors import DataError
from linreg.model.formulas.coding import Codes, Labels, Numbers, contrasts_of
from linreg.model.formulas.syntax import Factor, Term, column_in
from linreg.model.terms import MOST_DEGREE, RowChoice, require_few_terms, row_blocks


class Piece(NamedTuple):
    """One of a factor's columns."""

    factor: Factor
    name: str
    by_level: Floats | None = None  # for labels


class Product(NamedTuple):
    """A column of the model: some pieces multiplied, or one of the data's columns raised."""

    name: str
    pieces: tuple[Piece, ...]
    exponent: int = 1


class Matrix(NamedTuple):
    """A formula's predictors. They are made a block at a time, as a factor may have hundreds."""

    predictors: Sequence[tuple[Piece, ...]]
    exact: Mapping[str, Column]  # the data's own columns
    numbers: Mapping[Factor, Numbers]
    codes: Mapping[Factor, Codes]
    length: int

    def blocks(self) -> Iterator[tuple[RowChoice, list[Column]]]:
        made = [pieces for pieces in self.predictors if self.own_column(pieces) is None]
        for rows in row_blocks(self.length, len(made), list(self.codes.values())):
            codes = {factor: cells[rows].astype(np.intp) for factor, cells in self.codes.items()}
            yield rows, [self._column(pieces, rows, codes) for pieces in self.predictors]

    def own_column(self, pieces: tuple[Piece, ...]) -> Column | None:
        """Return the data's column, with all its digits, if the predictor is just that."""
        factor = pieces[0].factor
        is_own = len(pieces) == 1 and factor.code is None and factor in self.numbers
        return self.exact[factor.name] if is_own else None

    def _column(
        self, pieces: tuple[Piece, ...], rows: RowChoice, codes: Mapping[Factor, Codes]
    ) -> Column:
        if own := self.own_column(pieces):
            return own.rows(rows)
        values = (
            self.numbers[factor].columns[name][rows] if table is None else table[codes[factor]]
            for factor, name, table in pieces
        )
        with np.errstate(all="ignore"):
            return Column(name_of(pieces), reduce(np.multiply, values))


def name_of(pieces: Sequence[Piece]) -> str:
    return ":".join(piece.name for piece in pieces)


@lru_cache(maxsize=256)
def exact_powers(term: Term) -> tuple[Product, ...]:
    """Return the columns of `I(x**2)` or `poly(x, 2, raw=True)`, which need no rounding."""
    if len(term.factors) != 1 or len(term.factors[0].columns) != 1 or not term.factors[0].code:
        return ()
    (factor,) = term.factors
    (column,) = factor.columns
    pieces = (Piece(Factor(column, (column,)), column),)
    node = ast.parse(str(factor.code), mode="eval").body
    match node:
        case ast.Call(ast.Name(id="I"), [inner], []):
            node = inner
    match node:
        case ast.BinOp(base, ast.Pow(), ast.Constant(int(degree))):
            powers = {factor.name: degree}
        case ast.Call(
            ast.Name(id="poly"),
            [base, ast.Constant(int(degree))],
            [ast.keyword("raw", ast.Constant(True))],
        ) if degree <= MOST_DEGREE:
            powers = {f"{factor.name}[{at}]": at + 1 for at in range(degree)}
        case _:
            return ()
    if column_in(base) != column or not 1 <= degree <= MOST_DEGREE:
        return ()
    return tuple(Product(name, pieces, exponent) for name, exponent in powers.items())


def products_of(
    terms: Sequence[Term], powers: Mapping[Term, Sequence[Product]],
    cells: Mapping[Factor, Numbers | Labels], levels: Mapping[Factor, tuple[Any, ...]], cure: str,
) -> list[Product]:  # fmt: skip
    """Return the columns of all terms but the intercept. `powers` has those of some already."""
    require_few_terms(len(terms))
    spanning = frozenset(factor for factor, held in cells.items() if held.spans_intercept)
    groups: list[Sequence[Product] | tuple[Sequence[Piece], ...]] = []
    count = 0
    for term, parts in zip(terms, _full_rank_parts(tuple(terms), spanning), strict=True):
        if term in powers:
            groups.append(list(powers[term]))
            continue
        for part in filter(None, parts):
            _refuse_single_levels(part, levels, cure)
            choices = tuple(
                _pieces(factor, cells[factor], levels.get(factor, ()), is_reduced)
                for factor, is_reduced in part
            )
            count += math.prod(map(len, choices))
            groups.append(choices)
    require_few_terms(count)
    products: list[Product] = []
    for group in groups:
        products += _crossed(group) if isinstance(group, tuple) else group
    return products


def _refuse_single_levels(
    part: Sequence[tuple[Factor, bool]], levels: Mapping[Factor, tuple[Any, ...]], cure: str
) -> None:
    """Refuse a factor of one level, unless this product of factors stands for the intercept."""
    if all(factor in levels and not is_reduced for factor, is_reduced in part):
        return
    for factor, _ in part:
        if len(levels.get(factor, ())) == 1:
            raise DataError(
                f"{factor.name!r} is {levels[factor][0]!r:.60} in every complete row; {cure}"
            )


def _crossed(choices: Sequence[Any]) -> list[Product]:
    """Return each choice of a piece from every factor. The first factor's varies fastest."""
    crossed = (pieces[::-1] for pieces in itertools.product(*reversed(choices)))
    return [Product(name_of(pieces), pieces) for pieces in crossed]


def _pieces(
    factor: Factor, cells: Numbers | Labels, levels: tuple[Any, ...], is_reduced: bool
) -> list[Piece]:
    if isinstance(cells, Numbers):
        names = list(cells.columns)
        return [Piece(factor, name) for name in (names[1:] if is_reduced else names)]
    require_few_terms(len(levels) - 1)
    tables = contrasts_of(factor.name, levels, cells.options.contrasts, is_reduced=is_reduced)
    return [Piece(factor, name, table) for name, table in tables.items()]


@lru_cache(maxsize=64)
def _full_rank_parts(
    terms: tuple[Term, ...], spanning: frozenset[Factor]
) -> list[list[list[tuple[Factor, bool]]]]:
    """Split each term into products of factors, each with whether it leaves out its base level.

    formulaic knows how to, and needs for it only which factors span the intercept.
    """
    if not spanning:
        return [[[(factor, False) for factor in term.factors]] for term in terms]
    factors = dict.fromkeys(factor for term in terms for factor in term.factors)
    aliases = {factor: f"f{number}" for number, factor in enumerate(factors)}
    by_alias = {alias: factor for factor, alias in aliases.items()}
    stand_ins = {
        alias: pd.Categorical(["a", "b"]) if factor in spanning else [0.0, 1.0]
        for factor, alias in aliases.items()
    }
    spelled = [":".join(aliases[factor] for factor in term.factors) or "1" for term in terms]
    formula = formulaic.Formula(spelled, _ordering="none")
    structure = formula.get_model_matrix(pd.DataFrame(stand_ins)).model_spec.structure
    return [
        [
            [(by_alias[scoped.factor.expr], scoped.reduced) for scoped in part.factors]
            for part in term.scoped_terms
        ]
        for term in structure
    ]
