"""Terms from a formula, by formulaic, held to linreg's rules for inputs."""

import builtins
import inspect
import math
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple

import formulaic
import numpy as np
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS

from linreg.columns import Column, Floats
from linreg.errors import DataError
from linreg.inputs import frame_names
from linreg.model.frames import Frame
from linreg.model.pooling import pooling_term
from linreg.model.syntax import broken, factor_names, parse
from linreg.model.terms import ROUNDING, Design, Predictor, Terms, require_few_terms
from linreg.names import find_name

Context = Mapping[str, Any]


def functions_in(scope: Mapping[str, Any], formula: str) -> Context:
    """A formula may call the caller's functions, but a misspelt column must not find a variable."""
    named = {name: scope[name] for name in re.findall(r"(\w+) *[.(]", formula) if name in scope}
    code = {name: each for name, each in named.items() if callable(each) or inspect.ismodule(each)}
    return {"sqrt": np.sqrt} | code  # formulaic has log and exp, but not this


class _Portable(dict[str, Any]):
    """A context that can be pickled, with each module by its name."""

    def __reduce__(self) -> tuple[Any, ...]:
        modules = {name: each.__name__ for name, each in self.items() if inspect.ismodule(each)}
        return _imported, ({name: self[name] for name in self.keys() - modules.keys()}, modules)


def _imported(functions: dict[str, Any], modules: dict[str, str]) -> _Portable:
    return _Portable(functions | {name: import_module(each) for name, each in modules.items()})


def from_formula(
    text: str,
    data: Any,
    context: Context,
    weights: np.ndarray[Any, Any] | None,
    *,
    keeps_levels: bool,
) -> Design:
    """`keeps_levels` keeps a category's unused ones, which another part of the rows may use."""
    names = frame_names(data)
    if names is None:
        raise DataError(f"a formula needs a data frame or a dict, not a {type(data).__name__}")
    formula = parse(text, tuple(map(str, names)))
    labels = _labels_in(formula.rhs)
    variables = _variables([*formula.lhs, *formula.rhs], names, context)
    frame = Frame(data, variables, labels, weights, keeps_levels=keeps_levels)
    frame.require_floats([*formula.lhs, *formula.rhs])
    _require_few_levels(formula.rhs, frame)
    left = _response(formula.lhs, frame, context, text)
    right = _side(formula.rhs, frame, context, text)
    (response,), predictors = left.columns, right.columns
    rounding = max(frame.roundings.values(), default=ROUNDING)
    described = tuple(
        Predictor(
            each.name,
            each.is_dates,
            0 if each.unrounded else frame.roundings.get(each.name, rounding),
        )
        for each in predictors
    )
    has_intercept = len(predictors) < len(right.spec.column_names)
    learnt = (
        repr(right.spec.transform_state),
        repr(left.spec.transform_state),
        *sorted(
            (name, tuple(state.get("categories", ())))
            for name, (_, state) in right.spec.encoder_state.items()
        ),
    )
    terms = Terms(response.name, described, has_intercept, 1, learnt, right.pooling or left.pooling)
    recipe = _FormulaRecipe(
        text,
        left.spec,
        right.spec,
        _Portable(context),
        frozenset(labels),
        frozenset(frame.exact),
        frame.dates,
    )
    return Design(terms, recipe, predictors, response)


class _Side(NamedTuple):
    spec: Any  # formulaic's, which makes the same columns from new data
    columns: list[Column]
    pooling: str | None = None


def _side(terms: Any, frame: Frame, context: Context, text: str) -> _Side:
    with _explained(text):
        matrix = frame.matrix(_spec_of(terms), context)
    columns = frame.columns(matrix)
    _require_defined(matrix)
    with _explained(text):
        pooling = pooling_term(matrix, frame.table, context)
    return _Side(matrix.model_spec, columns, pooling)


def _response(terms: Any, frame: Frame, context: Context, text: str) -> _Side:
    factor = terms[0].factors[0]
    if factor.eval_method.value == "lookup" and factor.expr in frame.exact:
        side = _Side(_spec_of(terms), [frame.exact[factor.expr]])  # much quicker
    else:
        side = _side(terms, frame, context, text)
    if len(side.columns) != 1 or factor.expr in frame.levels:
        raise DataError(f"the response {terms[0]} must be one column of numbers")
    if side.columns[0].is_dates:
        raise DataError(f"{side.columns[0].name} holds dates, which work only as a predictor")
    return side


def _spec_of(terms: Any) -> Any:
    return formulaic.ModelSpec(terms, output="numpy", na_action="ignore")


@dataclass(frozen=True)
class _FormulaRecipe:
    text: str
    left: Any
    right: Any
    context: Context
    labels: frozenset[str]
    numeric: frozenset[str]
    dates: frozenset[str]

    def predictors(self, data: Any, response: Floats | None = None) -> list[Column]:
        return self._columns(self.right, data, response)

    def response(self, data: Any) -> Column:
        return self._columns(self.left, data)[0]

    def _columns(self, spec: Any, data: Any, response: Floats | None = None) -> list[Column]:
        if (names := frame_names(data)) is None:
            raise DataError(
                "the model has a formula, so new data must be a data frame or a dict, not a "
                f"{type(data).__name__}"
            )
        if isinstance(data, Mapping):  # a single value is one row
            data = {
                key: each if np.iterable(each) and not isinstance(each, str) else [each]
                for key, each in data.items()
            }
        frame = Frame(data, _variables(spec.formula, names, self.context), self.labels, response)
        for name in frame.table:
            if (
                (name in frame.exact) != (name in self.numeric)
                and len(frame.table)
                and name not in self.labels
            ):
                raise DataError(
                    f"{name} held {'numbers' if name in self.numeric else 'categories'} when the "
                    "model was fitted"
                )
            if name in frame.dates - self.dates:
                raise DataError(f"{name} holds dates, but the fit was made on numbers")
        with _explained(self.text):
            matrix = frame.matrix(spec, self.context)
        return frame.columns(matrix)


def _require_defined(matrix: Any) -> None:
    """A row that has every value must not be dropped as if one were missing."""
    cells = np.asarray(matrix, np.float64)
    for term, columns in matrix.model_spec.term_indices.items():
        is_computed = any(each.eval_method.value == "python" for each in term.factors)
        if is_computed and (count := np.isnan(cells[:, columns]).any(axis=1).sum()):
            raise DataError(f"{term} is undefined in {count} of the rows; leave them out")


def _variables(side: Any, names: list[Any], context: Context) -> list[Any]:
    spelled = {str(name): name for name in names}
    used = []
    for name in (each for term in side for factor in term.factors for each in factor_names(factor)):
        if name in spelled:
            used.append(spelled[name])
        elif name not in context and name not in TRANSFORMS and not hasattr(builtins, name):
            meant = list(spelled)[find_name(name, list(spelled))]
            raise DataError(f"no column is named {name!r}. Did you mean {meant!r}?")
    return list(dict.fromkeys(used))


def _labels_in(side: Any) -> set[str]:
    """The columns that C() takes for categories."""
    factors = (factor for term in side for factor in term.factors if factor.expr.startswith("C("))
    return {name for factor in factors for name in factor_names(factor)}


def _require_few_levels(side: Any, frame: Frame) -> None:
    """Before formulaic builds a column for each."""

    def levels(factor: Any) -> int:
        name = factor.expr.removeprefix("C(").removesuffix(")").partition(",")[0].strip("` ")
        is_label = name in frame.exact and factor.expr.startswith("C(")
        return int(frame.table[name].nunique()) if is_label else frame.levels.get(name, 2)

    require_few_terms(
        sum(math.prod(max(1, levels(each) - 1) for each in term.factors) for term in side)
    )


@contextmanager
def _explained(text: str) -> Iterator[None]:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("error", DataMismatchWarning)
            yield
    except DataMismatchWarning as warning:
        unknown = str(warning).partition(":")[2].partition(". They")[0].strip()
        raise DataError(f"the data holds a level that the model doesn't know: {unknown}") from None
    except (FormulaicError, SyntaxError, ValueError, TypeError) as error:
        raise broken(text, error) from None
