"""Make a model's design from a formula and its data.

Each factor is computed on all the rows, and only then are rows dropped.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from linreg.data.columns import Floats
from linreg.data.converting import frame_names
from linreg.errors import DataError
from linreg.exact.gram.matrix import Power
from linreg.model.formulas.coding import LabelCells
from linreg.model.formulas.expressions import Program
from linreg.model.formulas.frames import Frame
from linreg.model.formulas.functions import Functions
from linreg.model.formulas.layout import (
    FactorColumn,
    FormulaPredictors,
    ModelColumn,
    Product,
    exact_powers,
    model_columns,
    name_of,
)
from linreg.model.formulas.recipe import FormulaRecipe
from linreg.model.formulas.syntax import Factor, Term, explaining_errors, factors_in, parse
from linreg.model.formulas.unknown_names import noting_variables, require_known_names
from linreg.model.formulas.values import ComputedFactors
from linreg.model.terms import ROUNDING, Design, Predictor, Terms

_INTERCEPT = Term(())


def from_formula(
    text: str, data: Any, scope: Mapping[str, Any], weights: Floats | None, *, is_part: bool
) -> Design:
    """Return the design of a formula, whose code may call the functions in `scope`.

    A row is dropped if a factor or its weight is missing. If the data `is_part` of a larger whole,
    a category keeps its unused levels, which another part may use.
    """
    if (offered := frame_names(data)) is None:
        raise DataError(f"a formula needs a data frame or a dict, not a {type(data).__name__}")
    left, right = parse(text, tuple(map(str, offered)))
    written = factors_in([*left, *right])
    functions = Functions.in_scope(scope, text, written)
    for factor in written:
        require_known_names(factor, functions, offered, scope)
    frame = Frame(data, written)

    # An exact power is never computed here: only the column that it raises is.
    powers = _exact_powers_in(right, frame, functions)
    factors = factors_in([*left, *(term for term in right if term not in powers)])
    factors += [Factor.of_column(term.factors[0].columns[0]) for term in powers]
    with noting_variables(factors, scope):
        values = ComputedFactors(
            text, [Program(factor, functions, {}) for factor in factors], frame
        )

    used = values.complete_rows(weights)
    levels = values.levels(used, is_part=is_part)
    response = _response_column(left, values)
    with explaining_errors(text):
        columns = model_columns(right, powers, values.cells, levels, is_part=is_part)
    # A column and its powers share one predictor.
    products = {name_of(column.product): column.product for column in columns}
    recipe = FormulaRecipe.learn(values, levels, response, products.values(), is_part=is_part)

    predictors = values.predictors(recipe.right, levels, used)
    y = values.predictors([recipe.left], levels, used).sole_column()
    if y.is_dates:
        raise DataError(f"{y.name} holds dates, which work only as a predictor")
    places = {name: place for place, name in enumerate(products)}
    terms = Terms(
        response=y.name,
        predictors=tuple(_describe(product, predictors, frame) for product in recipe.right),
        has_intercept=_INTERCEPT in right,
        powers=tuple(Power(places[name_of(column.product)], column.exponent) for column in columns),
        power_names=tuple(column.name for column in columns),
        learnt=recipe.learnt,
        pooling=next((factor.name for factor in recipe.pooled), None),
    )
    return Design(terms, recipe, predictors, y if used.all() else y.without(~used))


def _exact_powers_in(
    terms: Iterable[Term], frame: Frame, functions: Functions
) -> dict[Term, Sequence[ModelColumn]]:
    """Return the model's columns for each term that only raises a column of numbers."""
    if not (functions.is_provided("I") and functions.is_provided("poly")):
        return {}
    return {
        term: columns
        for term in terms
        if (columns := exact_powers(term)) and term.factors[0].columns[0] in frame.numbers
    }


def _response_column(left: Sequence[Term], values: ComputedFactors) -> FactorColumn:
    """Return the one column that the left side makes, and refuse anything else."""
    (factor,) = factors_in(left)
    cells = values.cells[factor]
    if isinstance(cells, LabelCells) or len(cells.columns) != 1:
        raise DataError(f"the response {factor.name} must be one column of numbers")
    (name,) = cells.columns
    return FactorColumn(factor, name)


def _describe(product: Product, predictors: FormulaPredictors, frame: Frame) -> Predictor:
    """Return a predictor's name and kind, and how finely its cells were rounded."""
    if own := predictors.own_column(product):
        return Predictor(own.name, own.is_dates, 0 if own.unrounded else frame.roundings[own.name])
    return Predictor(name_of(product), rounding=max(frame.roundings.values(), default=ROUNDING))
