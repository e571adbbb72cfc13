"""Find the Python functions that a run goes through, and give them other code."""

import ast
import functools
import gc
import linecache
import site
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import CodeType, FrameType, FunctionType

FunctionNode = ast.FunctionDef | ast.Lambda
_OUR_FOLDER = str(Path(__file__).parents[1] / "_")[:-1]
_INSTALLED = (*site.getsitepackages(), site.getusersitepackages())
# A function of these is a building block, even where Julia's code has one of the same name.
_BUILDING_BLOCKS = ("numpy", "scipy", "pandas", "polars", "mpmath", "numba")


@dataclass(eq=False)
class PythonFunction:
    """A function that has run, with its syntax tree."""

    code: CodeType
    node: FunctionNode
    # Those that exist between runs. A closure that each run makes anew may have none.
    objects: list[FunctionType] = field(default_factory=list)

    @property
    def file(self) -> str:
        """The path of its source."""
        return self.code.co_filename

    @property
    def is_installed(self) -> bool:
        """Whether it is part of an installed package, which the user doesn't edit."""
        return self.file.startswith(_INSTALLED)

    def compile_from(self, node: FunctionNode) -> None:
        """Have the function run another syntax tree from now on."""
        # Inside another function, it finds the variables that it closes over as it did before.
        wrapper = ast.parse(f"def outer({', '.join(self.code.co_freevars)}): pass")
        (outer,) = wrapper.body
        assert isinstance(outer, ast.FunctionDef)
        outer.body = [ast.Expr(node) if isinstance(node, ast.Lambda) else node]
        if isinstance(node, ast.FunctionDef) and node.name not in self.code.co_freevars:
            outer.body.insert(0, ast.Global([node.name]))  # for a call of itself
        compiled = compile(ast.fix_missing_locations(wrapper), self.file, "exec")
        self._use(_last_code_in(_last_code_in(compiled)))

    def restore(self) -> None:
        """Have the function run its own code again."""
        self._use(self.code)

    def _use(self, code: CodeType) -> None:
        for function in self.objects:
            function.__code__ = code


def functions_run_by(run: Callable[[], object]) -> list[PythonFunction]:
    """Return the functions that `run` calls, but for those of Python, of NumPy's kind, and ours."""
    codes: dict[tuple[CodeType, str], CodeType] = {}

    def note_call(frame: FrameType, event: str, _: object) -> None:
        if event == "call":
            package = frame.f_globals.get("__name__", "").partition(".")[0]
            if package not in _BUILDING_BLOCKS:
                codes[frame.f_code, frame.f_code.co_filename] = frame.f_code

    sys.setprofile(note_call)
    try:
        run()
    finally:
        sys.setprofile(None)
    functions = {
        id(code): PythonFunction(code, node)
        for code in codes.values()
        if not is_pythons_or_ours(code.co_filename) and (node := _node_of(code))
    }
    for holder in gc.get_referrers(*(function.code for function in functions.values())):
        if isinstance(holder, FunctionType) and id(holder.__code__) in functions:
            functions[id(holder.__code__)].objects.append(holder)
    return list(functions.values())


@functools.cache
def tree_of(file: str) -> ast.Module:
    """Return a file's syntax tree. All its functions share it, so an edit reaches them all."""
    return ast.parse("".join(linecache.getlines(file)))


def is_users_file(file: str) -> bool:
    """Return whether a source file is the user's to edit."""
    return not file.startswith(_INSTALLED) and not is_pythons_or_ours(file)


def is_pythons_or_ours(file: str) -> bool:
    """Return whether a source file is part of the standard library or of julia-parity."""
    is_pythons = file.startswith(sysconfig.get_path("stdlib")) and not file.startswith(_INSTALLED)
    return is_pythons or file.startswith(_OUR_FOLDER)


def _node_of(code: CodeType) -> FunctionNode | None:
    """Return the definition that the code was compiled from, or None if it has no source."""
    # One line may hold several lambdas, so the place of an instruction must tell them apart.
    places = [(line, column) for line, _, column, _ in code.co_positions() if line and column]
    found = None
    for node in ast.walk(tree_of(code.co_filename)):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            if first_line == code.co_firstlineno:
                return node
        elif isinstance(node, ast.Lambda) and code.co_name == "<lambda>" and places:
            start = (node.body.lineno, node.body.col_offset)
            end = (node.body.end_lineno, node.body.end_col_offset)
            if start <= min(places) and max(places) <= end:
                found = node
    return found


def _last_code_in(code: CodeType) -> CodeType:
    """Return the code of the last function defined in `code`. Its defaults' lambdas come first."""
    return [constant for constant in code.co_consts if isinstance(constant, CodeType)][-1]
