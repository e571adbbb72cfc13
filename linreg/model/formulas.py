"""Terms from a formula, by formulaic, held to linreg's rules for inputs."""

import ast
import builtins
import inspect
import math
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import DataMismatchWarning, FormulaicError
from formulaic.transforms import TRANSFORMS

from linreg.columns import Column, Floats
from linreg.errors import DataError
from linreg.inputs import as_column, collected, frame_names, require_same_rows
from linreg.model.pooling import pooling_term
from linreg.model.syntax import broken, parse
from linreg.model.terms import ROUNDING, Design, Predictor, Terms, require_few_terms, rounding_of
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
    formula = parse(text, list(map(str, names)))
    labels = _labels_in(formula.rhs)
    variables = _variables(formula.lhs, names, context) + _variables(formula.rhs, names, context)
    frame = _Frame(data, list(dict.fromkeys(variables)), labels, weights)
    complete = frame.table if keeps_levels else _without_unused_levels(frame.table)
    _require_few_levels(formula.rhs, complete, labels)
    with _explained(text):
        sides = [
            formulaic.model_matrix(
                side, complete, context=dict(context), output="numpy", na_action="ignore"
            )
            for side in (formula.lhs, formula.rhs)
        ]
    if sides[0].shape[1] != 1 or (
        any(
            isinstance(complete[each].dtype, pd.CategoricalDtype)
            for each in _variables(formula.lhs, names, context)
        )
        and str(formula.lhs[0]) in complete
    ):
        raise DataError(f"the response {formula.lhs[0]} must be one column of numbers")
    for side in sides:
        _require_defined(side)
    with _explained(text):
        pooling = [pooling_term(side, complete, context) for side in sides]
    left, right = (each.model_spec for each in sides)
    (response,), predictors = frame.columns(sides[0], left), frame.columns(sides[1], right)
    if response.is_dates:
        raise DataError(f"{response.name} holds dates, which work only as a predictor")
    rounding = max(frame.roundings.values(), default=ROUNDING)
    described = tuple(
        Predictor(
            each.name,
            each.is_dates,
            0 if each.unrounded else frame.roundings.get(each.name, rounding),
        )
        for each in predictors
    )
    has_intercept = len(predictors) < len(right.column_names)
    learnt = (
        repr(right.transform_state),
        repr(left.transform_state),
        *sorted(
            (name, tuple(state.get("categories", ())))
            for name, (_, state) in right.encoder_state.items()
        ),
    )
    terms = Terms(response.name, described, has_intercept, 1, learnt, pooling[1] or pooling[0])
    recipe = _FormulaRecipe(
        text,
        left,
        right,
        _Portable(context),
        frozenset(labels),
        frozenset(frame.exact),
        frame.dates,
    )
    return Design(terms, recipe, predictors, response)


class _Frame:
    """The complete rows of the columns that a formula uses, as formulaic needs them."""

    def __init__(
        self, data: Any, names: list[Any], labels: set[str] | frozenset[str], weights: Any = None
    ) -> None:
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
        for name in labels & (self.exact.keys() - self.dates):  # so that a level is 4, and not 4.0
            if (cells[name] % 1 == 0).all() and np.abs(cells[name]).max(initial=0) < 2**31:
                cells[name] = cells[name].astype(np.int64)
        self.table = pd.DataFrame(
            cells, index=pd.RangeIndex(self._count - int(missing.sum())), copy=False
        )

    def columns(self, matrix: Any, spec: Any) -> list[Column]:
        """With all the rows again, and with the exact values where a term is just a column."""
        cells = np.asarray(matrix, np.float64)
        if isinstance(self._kept, np.ndarray):
            cells, kept = np.full((self._count, cells.shape[1]), np.nan, order="F"), cells
            cells[self._kept] = kept
        has_intercept = any(str(term) == "1" for term in spec.terms)
        return [
            self.exact.get(name) or Column(name, cells[:, index])
            for index, name in enumerate(spec.column_names)
            if index or not has_intercept
        ]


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
        frame = _Frame(data, _variables(spec.formula, names, self.context), self.labels, response)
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
            matrix = spec.get_model_matrix(
                _without_unused_levels(frame.table), context=dict(self.context)
            )
        return frame.columns(matrix, spec)


def _require_defined(matrix: Any) -> None:
    """A row that has every value must not be dropped as if one were missing."""
    cells = np.asarray(matrix, np.float64)
    for term, columns in matrix.model_spec.term_indices.items():
        is_computed = any(each.eval_method.value == "python" for each in term.factors)
        if is_computed and (count := np.isnan(cells[:, columns]).any(axis=1).sum()):
            raise DataError(f"{term} is undefined in {count} of the rows; leave them out")


def _as_categories(holder: Any, name: str) -> Any:
    """None for numbers and dates."""
    kind = getattr(holder, "dtype", None) or getattr(holder, "type", None)
    if isinstance(kind, pd.CategoricalDtype):
        return pd.Categorical(holder)
    if hasattr(kind, "index_type"):  # Arrow's dictionary
        return pd.Categorical(holder.to_pandas())
    if type(kind).__name__ == "Enum":  # polars'
        return pd.Categorical(holder.to_list(), holder.dtype.categories.to_list())
    if getattr(kind, "kind", "") in tuple("fiubM"):
        return None
    if hasattr(kind, "is_numeric") and (kind.is_numeric() or kind.is_temporal()):  # type: ignore[union-attr]
        return None
    cells = np.asarray(holder, object if kind is None else None)
    if cells.dtype.kind not in "OUT" or cells.ndim != 1:
        return None
    codes, levels = pd.factorize(cells)
    are_text = [isinstance(level, str) for level in levels]
    if not any(are_text):
        return None
    if not all(are_text):
        raise DataError(
            f"{name} holds both text, such as {levels[are_text.index(True)]!r:.40}, and other "
            "values"
        )
    return pd.Categorical.from_codes(codes, pd.Index(levels)).reorder_categories(sorted(levels))


def _without_unused_levels(table: pd.DataFrame) -> pd.DataFrame:
    categories = table.select_dtypes("category")
    return table.assign(
        **{str(name): each.cat.remove_unused_categories() for name, each in categories.items()}
    )


def _variables(side: Any, names: list[Any], context: Context) -> list[Any]:
    spelled = {str(name): name for name in names}
    used = []
    for name in (each for term in side for factor in term.factors for each in _names_in(factor)):
        if name in spelled:
            used.append(spelled[name])
        elif name not in context and name not in TRANSFORMS and not hasattr(builtins, name):
            meant = list(spelled)[find_name(name, list(spelled))]
            raise DataError(f"no column is named {name!r}. Did you mean {meant!r}?")
    return list(dict.fromkeys(used))


def _names_in(factor: Any) -> list[str]:
    """formulaic's own list lacks the columns inside a transform that learns from them."""
    if factor.eval_method.value != "python":
        return [factor.expr] * (factor.eval_method.value == "lookup")
    code = re.sub(r"`([^`]*)`", lambda quoted: f"Q({quoted[1]!r})", factor.expr)
    with _explained(factor.expr):
        nodes = list(ast.walk(ast.parse(code.strip())))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = [call.func for call in calls]
    quoted = [each for call in calls if getattr(call.func, "id", "") == "Q" for each in call.args]
    return [node.id for node in nodes if isinstance(node, ast.Name) and node not in called] + [
        str(each.value) for each in quoted if isinstance(each, ast.Constant)
    ]


def _labels_in(side: Any) -> set[str]:
    """The columns that C() takes for categories."""
    factors = (factor for term in side for factor in term.factors if factor.expr.startswith("C("))
    return {name for factor in factors for name in _names_in(factor)}


def _require_few_levels(side: Any, table: pd.DataFrame, labels: set[str]) -> None:
    """Before formulaic builds a column for each."""

    def levels(factor: Any) -> int:
        name = factor.expr.removeprefix("C(").removesuffix(")").partition(",")[0].strip("` ")
        if name in table and isinstance(kind := table[name].dtype, pd.CategoricalDtype):
            return len(kind.categories)
        return int(table[name].nunique()) if name in table and factor.expr.startswith("C(") else 2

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
