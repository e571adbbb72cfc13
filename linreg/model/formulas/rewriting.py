"""Rewrite a factor's code so that each operator and call becomes a step that can be watched.

`a + f(b)` becomes `_steps.arithmetic("add", a, _steps.call(0, _steps.function("f"), b))`. The
steps are the methods of the object that `expressions` passes as `_steps`.
"""

import ast
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple, cast

from linreg.errors import DataError
from linreg.model.formulas.syntax import Factor, column_in

STEPS = "_steps"

# For each operator, its step and its name in the `operator` module.
_OPERATORS: dict[type[ast.AST], tuple[str, str]] = {
    ast.Add: ("arithmetic", "add"),
    ast.Sub: ("arithmetic", "sub"),
    ast.Mult: ("arithmetic", "mul"),
    ast.Div: ("arithmetic", "truediv"),
    ast.FloorDiv: ("arithmetic", "floordiv"),
    ast.Mod: ("arithmetic", "mod"),
    ast.Pow: ("arithmetic", "pow"),
    ast.USub: ("arithmetic", "neg"),
    ast.MatMult: ("dot", "matmul"),
    ast.Lt: ("compare", "lt"),
    ast.LtE: ("compare", "le"),
    ast.Gt: ("compare", "gt"),
    ast.GtE: ("compare", "ge"),
    ast.Eq: ("compare", "eq"),
    ast.NotEq: ("compare", "ne"),
    ast.BitAnd: ("logic", "and_"),
    ast.BitOr: ("logic", "or_"),
    ast.Invert: ("logic", "invert"),
}
_NODES_THAT_POOL_NO_ROWS = (
    ast.Expression
    | ast.Name
    | ast.Constant
    | ast.List
    | ast.Tuple
    | ast.Dict
    | ast.keyword
    | ast.BinOp
    | ast.UnaryOp
    | ast.operator
    | ast.unaryop
    | ast.expr_context
)
_INNER_SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Rewritten(NamedTuple):
    """A factor's code, ready for `eval`."""

    code: CodeType
    names: frozenset[str]  # all that the code had before it was rewritten
    may_pool: bool  # whether a part that is no step could look at other rows


@lru_cache(maxsize=256)
def rewrite(factor: Factor) -> Rewritten:
    """Return a factor's code, rewritten into steps and compiled."""
    tree = ast.parse(str(factor.code), mode="eval")
    names = _names_in(tree)
    rewriter = _Rewriter(factor.columns)
    tree = ast.fix_missing_locations(rewriter.visit(tree))
    return Rewritten(compile(tree, "<formula>", "eval"), names, rewriter.may_pool)


class _Rewriter(ast.NodeTransformer):
    """Turns the nodes of one factor's code into steps."""

    def __init__(self, columns: tuple[str, ...]) -> None:
        self._columns = columns
        self._calls_seen = 0
        self._is_in_inner_scope = False
        self._passed: dict[str, str] | None = None  # a loop's parameters, and the column of each
        self.may_pool = False

    def visit(self, node: ast.AST) -> Any:
        """Return the node with its steps rewritten."""
        if isinstance(node, ast.Call) and (name := column_in(node)):
            if self._passed is None:
                return _step("column", name)
            parameter = f"Q({name})"  # which no variable of the loop can hide
            self._passed[parameter] = name
            return ast.Name(parameter, ast.Load())
        if self._is_in_inner_scope:  # where the values are cells, and not columns
            return self.generic_visit(node)
        match node:
            case ast.Call() | ast.List() | ast.ListComp() if self._runs_a_loop(node):
                return self._loop(node)
            case ast.Call():
                return self._call(node)
            case ast.Attribute():
                return self._attribute(node)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return self._operation(sign, left, right)
            case ast.UnaryOp(unary_sign, operand) if type(unary_sign) in _OPERATORS:
                return self._operation(unary_sign, operand)
            case ast.Compare(left, [relation], [right]) if type(relation) in _OPERATORS:
                return self._operation(relation, left, right)
        return self._unwatched(node)

    def _unwatched(self, node: ast.AST) -> Any:
        self.may_pool |= not isinstance(node, _NODES_THAT_POOL_NO_ROWS)
        self._is_in_inner_scope = isinstance(node, _INNER_SCOPES)
        rewritten = self.generic_visit(node)
        self._is_in_inner_scope = False
        return rewritten

    def _runs_a_loop(self, node: ast.Call | ast.List | ast.ListComp) -> bool:
        """Tell whether a node goes through the cells of a column one by one."""
        if isinstance(node, ast.ListComp):
            return self._has_cells(node.generators[0].iter)
        parts = node.args if isinstance(node, ast.Call) else node.elts
        return any(map(self._is_lazy_loop, parts))

    def _is_lazy_loop(self, node: ast.expr) -> bool:
        """Tell whether a node goes through cells only once the call or list around it runs."""
        match node:
            case ast.Starred(value):
                return self._is_lazy_loop(value)
            case ast.GeneratorExp(_, [loop, *_]):
                return self._has_cells(loop.iter)
            case ast.Call(ast.Name("map"), [_, *iterables]):
                return any(map(self._has_cells, iterables))
        return False

    def _has_cells(self, iterable: ast.expr) -> bool:
        """Tell `for v in x` from `for k in range(3)` and from `for column in (x, z)`."""
        if isinstance(iterable, ast.List | ast.Tuple):
            return False
        calls = (node for node in ast.walk(iterable) if isinstance(node, ast.Call))
        return any(map(column_in, calls)) or not _names_in(iterable).isdisjoint(self._columns)

    def _loop(self, node: ast.expr) -> ast.Call:
        """Make a loop over cells a function of its columns, so that it keeps their gaps."""
        names = _names_in(node)
        passed = self._passed = {name: name for name in self._columns if name in names}
        self.may_pool = self._is_in_inner_scope = True
        body = cast(ast.expr, self.generic_visit(node))
        self._is_in_inner_scope, self._passed = False, None
        parameters = ast.arguments([], list(map(ast.arg, passed)), None, [], [], None, [])
        columns = [_step("column", name) for name in passed.values()]
        return _step("loop", ast.Lambda(parameters, body), *columns)

    def _operation(self, sign: ast.AST, *operands: ast.expr) -> ast.Call:
        step, name = _OPERATORS[type(sign)]
        return _step(step, name, *map(self.visit, operands))

    def _attribute(self, node: ast.Attribute) -> ast.expr:
        if isinstance(node.value, ast.Name) and node.value.id not in self._columns:  # as np.pi
            return node
        owner, path = _owner_and_path(node)
        _refuse_index(path)
        self.may_pool = True
        return _step("attribute", self.visit(owner), ".".join(path))

    def _call(self, node: ast.Call) -> ast.Call:
        place = self._calls_seen
        self._calls_seen += 1
        owner, path = _owner_and_path(node.func)
        _refuse_index(path[:-1])  # the last may be a list's method
        if path:
            call = _step("method", place, self.visit(owner), ".".join(path))
        elif isinstance(owner, ast.Name):  # a function, even if a column has its name
            call = _step("call", place, _step("function", owner.id))
        else:
            call = _step("call", place, self.visit(owner))
        call.args += map(self.visit, node.args)
        call.keywords = list(map(self.visit, node.keywords))
        return call


def _names_in(tree: ast.AST) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))


def _owner_and_path(node: ast.expr) -> tuple[ast.expr, list[str]]:
    """Split `a.b.c` into `a` and ["b", "c"]."""
    path: list[str] = []
    while isinstance(node, ast.Attribute):
        path.insert(0, node.attr)
        node = node.value
    return node, path


def _refuse_index(attributes: list[str]) -> None:
    if "index" in attributes:  # which would be 0, 1, 2, … for any data
        raise DataError(
            "a formula can't read the index; make it a column first, as reset_index() does"
        )


def _step(name: str, *arguments: ast.expr | str | int) -> ast.Call:
    """Return the node for `_steps.name(*arguments)`."""
    nodes = [value if isinstance(value, ast.expr) else ast.Constant(value) for value in arguments]
    return ast.Call(ast.Attribute(ast.Name(STEPS, ast.Load()), name, ast.Load()), nodes, [])
