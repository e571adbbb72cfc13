"""Run a factor's code on all the rows, and watch what each step does with missing values.

The code is rewritten so that each operator and call goes through an `_Evaluation`. That tells a
gap, which drops its row, from a value that is undefined, which is refused.
"""

import ast
import operator
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic.transforms.contrasts import Contrasts

from linreg.errors import DataError
from linreg.model.formulas import rowwise
from linreg.model.formulas.calls import Call, keeping_gaps, spread_by_gaps
from linreg.model.formulas.dates import as_days, column_in_days, in_days_beside_numbers, is_temporal
from linreg.model.formulas.functions import (
    LABELLERS,
    ROW_BY_ROW,
    SKIPPING_GAPS,
    Categories,
    Functions,
    remembering,
)
from linreg.model.formulas.rowwise import Mask
from linreg.model.formulas.syntax import Factor, column_in

States = dict[int, dict[str, Any]]  # what each transform in a factor has learnt, by its place

_ARITHMETIC = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.FloorDiv: "floordiv",
    ast.Mod: "mod", ast.Pow: "pow", ast.USub: "neg",
}  # fmt: skip
_COMPARISONS = {
    ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne",
}  # fmt: skip
_LOGIC = {ast.BitAnd: "and_", ast.BitOr: "or_", ast.Invert: "invert"}
_NO_INDEX = "a formula can't read the index; make it a column first, as reset_index() does"


class Program(NamedTuple):
    """A factor with the functions that it can call, and what its transforms have learnt."""

    factor: Factor
    functions: Functions
    states: States
    real_dates: bool = False  # whether its code gets dates, rather than day counts

    def run(self, columns: Mapping[str, Any], count: int) -> "Computed":
        """Compute the factor from its columns, which are pandas' and have `count` rows."""
        evaluation = _Evaluation(self, columns, count, mends=False)
        return Computed(evaluation.run(), evaluation.may_pool, evaluation.saw_undefined)

    def undefined_rows(self, columns: Mapping[str, Any], count: int, value: Any) -> Mask:
        """Return the rows that lack a value only because some step was undefined."""
        mended = _Evaluation(self, columns, count, mends=True).run()
        return rowwise.missing(cells_of(value)) & ~rowwise.missing(cells_of(mended))


class Computed(NamedTuple):
    """A factor's value, with what was seen while it was computed."""

    value: Any
    may_pool: bool  # whether any step could have looked at other rows
    saw_undefined: bool


def cells_of(value: Any) -> Any:
    """Return what a factor computed, without the mark that makes it categories."""
    return value.values if isinstance(value, Categories) else value


class _Evaluation:
    """One run of a factor's code. If it `mends`, an undefined cell gets some value."""

    def __init__(
        self, program: Program, columns: Mapping[str, Any], count: int, *, mends: bool
    ) -> None:
        self._program, self._columns, self._count, self._mends = program, columns, count, mends
        self.may_pool = self.saw_undefined = False

    def run(self) -> Any:
        factor, functions = self._program.factor, self._program.functions
        code, names, self.may_pool = _compiled(factor)
        known = {name: functions[name] for name in names if name in functions}
        with np.errstate(all="ignore"):
            value = eval(code, {**known, **self._columns, "_steps": self})
        if isinstance(value, Categories):
            return value._replace(values=_finished(value.values))
        return _finished(value)

    def attribute(self, owner: Any, path: str) -> Any:
        result = operator.attrgetter(path)(owner)
        if isinstance(owner, pd.Series | pd.Index) and rowwise.has_rows(result, len(owner)):
            # At a gap, date.dt.is_month_end is false and g.cat.codes is -1.
            return rowwise.blanked(result, rowwise.missing(owner) & ~rowwise.missing(result))
        return result

    def column(self, name: str) -> Any:
        return self._columns[name]

    def function(self, name: str) -> Any:
        return self._program.functions[name]

    def arithmetic(self, name: str, *operands: Any) -> Any:
        operands = tuple(map(as_days, operands)) if name == "mul" else operands
        numbers = tuple(map(_widened, in_days_beside_numbers(operands)))
        call = Call(getattr(operator, name), numbers, {}, self._count)
        if any(map(rowwise.is_categorical, numbers)):
            return call.run()
        result = call.function(*numbers)
        if name == "pow" and rowwise.has_rows(result, self._count):  # NaN**0 is 1
            result = rowwise.blanked(result, call.gaps & ~rowwise.missing(result))
        return self._checked(call, result, is_arithmetic=True)

    def compare(self, name: str, left: Any, right: Any) -> Any:
        call = Call(getattr(operator, name), in_days_beside_numbers((left, right)), {}, self._count)
        result = call.run()
        if not rowwise.has_rows(result, self._count):
            return result
        return rowwise.blanked(result, call.gaps | _is_nan(left) | _is_nan(right))

    def logic(self, name: str, *operands: Any) -> Any:
        return getattr(operator, name)(*map(_as_condition, operands))

    def dot(self, left: Any, right: Any) -> Any:
        self.may_pool = True
        operands = _widened(left), _widened(right)
        return keeping_gaps(Call(operator.matmul, operands, {}, self._count))

    def method(self, place: int, owner: Any, path: str, /, *arguments: Any, **keywords: Any) -> Any:
        find = operator.attrgetter(path)
        if not rowwise.has_rows(owner, self._count):  # a module, or the likes of x.rolling(3)
            return self.call(place, find(owner), *arguments, **keywords)

        def function(column: Any, /, *arguments: Any, **keywords: Any) -> Any:
            return find(column)(*arguments, **keywords)

        self.may_pool = True
        if path == "isin" and arguments and is_temporal(owner):  # which compares, as == does
            owner = in_days_beside_numbers((owner, np.array(list(arguments[0]))))[0]
        call = Call(function, (owner, *arguments), keywords, self._count, is_method=True)
        if path in ("where", "mask"):  # which are there to make gaps
            return keeping_gaps(call)
        return self._watched(call)

    def call(self, place: int, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if any(function is labeller for labeller in LABELLERS):
            return function(*arguments, **keywords)
        if isinstance(function, np.ufunc) and function.signature is None:
            return self._ufunc(function, arguments, keywords)
        if any(function is skipper for skipper in SKIPPING_GAPS):
            self.may_pool = True
            return Call(function, arguments, keywords, self._count).run()
        is_row_by_row = any(function is known for known in ROW_BY_ROW)
        if getattr(function, "__is_stateful_transform__", False):
            function = remembering(function, self._program.states.setdefault(place, {}))
        call = Call(function, arguments, keywords, self._count)
        result = self._watched(call)
        if is_row_by_row and function is not np.where and rowwise.has_rows(result, self._count):
            result = rowwise.blanked(result, call.gaps & ~rowwise.missing(result))
        self.may_pool |= not (is_row_by_row or isinstance(result, Contrasts))
        return result

    def _ufunc(self, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if len(arguments) > function.nin:  # NumPy would write the result into the extra one
            hint = "; for a base, write I(log(x) / log(2))" if function is np.log else ""
            raise DataError(
                f"{self._program.factor.name} gives {function.__name__} {len(arguments)} "
                f"arguments, but it takes {function.nin}{hint}"
            )
        if f"{'d' * function.nin}->d" in function.types:  # float64 in, and float64 out
            arguments = tuple(_widened(as_days(argument)) for argument in arguments)
        call = Call(function, arguments, keywords, self._count)
        if function in SKIPPING_GAPS:
            return call.run()
        result = keeping_gaps(call) if keywords or call.gaps.any() else function(*arguments)
        return self._checked(call, result, is_arithmetic=True)

    def _watched(self, call: Call) -> Any:
        invalid: list[str] = []
        with np.errstate(invalid="call", call=lambda kind, _: invalid.append(kind)):
            result = keeping_gaps(call)
        if not call.operands or _asks_for_gaps([call.arguments, call.keywords]):
            return result
        return self._checked(call, result, is_arithmetic=bool(invalid))

    def _checked(self, call: Call, result: Any, *, is_arithmetic: bool) -> Any:
        """Note whether the call was undefined in a row that had every operand."""
        if not rowwise.has_rows(result, self._count):
            return result
        is_missing = rowwise.missing(result)
        if not is_missing.any() or not (undefined := is_missing & ~call.gaps).any():
            return result
        if not is_arithmetic:
            undefined &= ~spread_by_gaps(call, is_missing)
            if not undefined.any() or _leaves_gaps_by_position(call, ~is_missing):
                return result
        self.saw_undefined = True
        if not self._mends:
            return result
        if is_missing.all():
            return np.where(undefined, 1.0, np.nan)
        return rowwise.taken(result, np.where(undefined, is_missing.argmin(), range(self._count)))


def _finished(value: Any) -> Any:
    """Return what code gave, with a list as a column, and with dates and durations as days."""
    return rowwise.for_arrays(
        column_in_days, pd.Series(value) if isinstance(value, list) else value
    )


def _leaves_gaps_by_position(call: Call, has_value: Mask) -> bool:
    """Tell a lag from a logarithm: on the rows that got a value, only the lag leaves gaps again."""
    if has_value.any():
        with suppress(Exception):  # a function need not take fewer rows
            return bool(rowwise.missing(call.on_rows(has_value).run()).any())
    return False


def _asks_for_gaps(value: Any) -> bool:
    """Tell whether NaN is among some arguments, as in x.replace(-99, np.nan)."""
    if isinstance(value, dict):
        value = list(value.values())
    return any(map(_asks_for_gaps, value)) if isinstance(value, list | tuple) else _is_nan(value)


def _is_nan(value: Any) -> bool:
    return isinstance(value, float) and value != value


def _widened(value: Any) -> Any:
    """Return a column of booleans or integers as float64, and anything else as it is."""
    # Integers overflow silently. NumPy adds booleans as `or`, and takes their exp in float16.
    if not isinstance(value, np.ndarray | pd.Series) or value.dtype.kind not in "biu":
        return value
    floats = rowwise.as_floats(value)
    return pd.Series(floats, value.index) if isinstance(value, pd.Series) else floats


def _as_condition(value: Any) -> Any:
    """Return 0s and 1s, which is how a column of booleans comes, as false and true."""
    if not isinstance(value, np.ndarray | pd.Series) or value.dtype.kind != "f":
        return value
    is_missing = rowwise.missing(value)
    if not ((value == 0) | (value == 1) | is_missing).all():
        raise TypeError("&, | and ~ take conditions, each in brackets, as in (x > 1) & (x < 5)")
    return rowwise.blanked(value == 1, is_missing)


@lru_cache(maxsize=256)
def _compiled(factor: Factor) -> tuple[CodeType, frozenset[str], bool]:
    """Return the rewritten code, its names, and whether its unwatched parts could pool rows."""
    tree = ast.parse(str(factor.code), mode="eval")
    names = frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    rewriter = _Rewriter(factor.columns)
    tree = ast.fix_missing_locations(rewriter.visit(tree))
    return compile(tree, "<formula>", "eval"), names, rewriter.may_pool


class _Rewriter(ast.NodeTransformer):
    """Turn `a + f(b)` into `_steps.arithmetic("add", a, _steps.call(0, f, b))`."""

    _HARMLESS = (
        ast.Expression, ast.Name, ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.keyword,
        ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.expr_context,
    )  # fmt: skip
    _SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

    def __init__(self, columns: tuple[str, ...]) -> None:
        self._columns, self._calls, self._is_in_scope = columns, 0, False
        self.may_pool = False

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Call) and (name := column_in(node)):
            return _step("column", name)
        if self._is_in_scope:  # where the values are cells, and not columns
            return self.generic_visit(node)
        match node:
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, ast.MatMult(), right):
                return _step("dot", self.visit(left), self.visit(right))
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return self._operation("arithmetic", _ARITHMETIC[type(sign)], left, right)
            case ast.UnaryOp(ast.USub(), operand):
                return self._operation("arithmetic", _ARITHMETIC[ast.USub], operand)
            case ast.BinOp(left, sign, right) if type(sign) in _LOGIC:
                return self._operation("logic", _LOGIC[type(sign)], left, right)
            case ast.UnaryOp(ast.Invert(), operand):
                return self._operation("logic", _LOGIC[ast.Invert], operand)
            case ast.Compare(left, [relation], [right]) if type(relation) in _COMPARISONS:
                return self._operation("compare", _COMPARISONS[type(relation)], left, right)
            case ast.Attribute(ast.Name(id=owner)) if owner not in self._columns:  # as np.pi
                return node
            case ast.Attribute(attr="index"):  # which would be 0, 1, 2, … for any data
                raise DataError(_NO_INDEX)
            case ast.Attribute():
                owner, path = _owner_and_path(node)
                if "index" in path:
                    raise DataError(_NO_INDEX)
                self.may_pool = True
                return _step("attribute", self.visit(owner), ".".join(path))
        self.may_pool |= not isinstance(node, self._HARMLESS)
        self._is_in_scope = isinstance(node, self._SCOPES)
        rewritten = self.generic_visit(node)
        self._is_in_scope = False
        return rewritten

    def _operation(self, step: str, name: str, *operands: ast.expr) -> ast.Call:
        return _step(step, name, *map(self.visit, operands))

    def _call(self, node: ast.Call) -> ast.Call:
        place, self._calls = self._calls, self._calls + 1
        owner, path = _owner_and_path(node.func)
        if "index" in path[:-1]:
            raise DataError(_NO_INDEX)
        if path:
            call = _step("method", place, self.visit(owner), ".".join(path))
        elif isinstance(owner, ast.Name):  # a function, even if a column has its name
            call = _step("call", place, _step("function", owner.id))
        else:
            call = _step("call", place, self.visit(owner))
        call.args += map(self.visit, node.args)
        call.keywords = list(map(self.visit, node.keywords))
        return call


def _owner_and_path(node: ast.expr) -> tuple[ast.expr, list[str]]:
    """Split `a.b.c` into `a` and ["b", "c"]."""
    path: list[str] = []
    while isinstance(node, ast.Attribute):
        path.insert(0, node.attr)
        node = node.value
    return node, path


def _step(name: str, *arguments: ast.expr | str | int) -> ast.Call:
    nodes = [value if isinstance(value, ast.expr) else ast.Constant(value) for value in arguments]
    return ast.Call(ast.Attribute(ast.Name("_steps", ast.Load()), name, ast.Load()), nodes, [])
