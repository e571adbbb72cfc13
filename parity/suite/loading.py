"""Load the very function that a MODULE:FUNCTION or FILE.py:FUNCTION names.

A plain import would answer with a module that is already loaded, such as our own `linreg`, or with
bytecode from before an edit in the same second.
"""

import contextlib
import importlib
import importlib.util
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import reduce, wraps
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from linreg.columns import Floats
from parity.errors import ParityError

Regression = Callable[..., object]  # of x and y, and for a model perhaps weights or counts


class Loaded(NamedTuple):
    function: Regression
    address: str  # names a file where it can, so that another folder's module can't stand in


def load(address: str) -> Loaded:
    source, _, name = address.rpartition(":")
    if not source or not name:
        raise ParityError(
            "a candidate is MODULE:FUNCTION or FILE.py:FUNCTION, such as scipy.stats:linregress, "
            f"not {address!r}"
        )
    file = Path(source).absolute() if source.endswith(".py") else None
    if file and not file.is_file():
        raise ParityError(f"can't load {address}: there is no file {source}")
    folder = _Folder(file.resolve().parent if file else Path.cwd(), file)
    try:
        with folder.imports(), _no_silent_exit(), contextlib.redirect_stdout(sys.stderr):
            module = _run_file(file) if file else importlib.import_module(source)
            function: object = reduce(getattr, name.split("."), module)
    except (Exception, SystemExit) as error:
        raise ParityError(f"can't load {address}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise ParityError(f"{address} is not a function")

    @wraps(function, assigned=(), updated=())  # for its signature
    def call(x: Floats, y: Floats, **keywords: Floats) -> object:
        with folder.imports(), _no_silent_exit():  # it may import as it runs
            return function(x, y, **keywords)

    is_local_file = not file and _file_of(module) == folder.path / f"{source}.py"
    return Loaded(call, f"{source}.py:{name}" if is_local_file else address)


@contextlib.contextmanager
def _no_silent_exit() -> Iterator[None]:
    """`os._exit(0)` would end the check as if it held. A forked child may still use it."""
    leave, process = os._exit, os.getpid()
    vars(os)["_exit"] = lambda status: (sys.exit if os.getpid() == process else leave)(status)
    try:
        yield
    finally:
        vars(os)["_exit"] = leave


class _SourceLoader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Folder:
    """A folder's modules, as a script there would see them, kept apart from ours."""

    def __init__(self, path: Path, file: Path | None) -> None:
        importlib.invalidate_caches()
        self.path = path
        names = {each.name for each in pkgutil.iter_modules([str(path)])}
        # A folder without __init__.py is a package only if nothing else has its name.
        folders = (
            each.name for each in path.iterdir() if each.name.isidentifier() and each.is_dir()
        )
        names |= {
            name for name in folders if not (name in sys.modules or importlib.util.find_spec(name))
        }
        names -= {"__main__", *sys.builtin_module_names}
        # A package that already runs from this folder, as ours do in a clone, is the right one.
        names -= {name for name in names if self._holds(sys.modules.get(name))}
        self._names = names | ({file.stem} if file else set())
        self._modules: dict[str, ModuleType] = {}

    @contextlib.contextmanager
    def imports(self) -> Iterator[None]:
        hidden = self._take_modules()
        sys.modules.update(self._modules)
        sys.path.insert(0, str(self.path))
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._modules = self._take_modules()
            sys.modules.update(hidden)
            with contextlib.suppress(ValueError):  # the candidate may have removed it
                sys.path.remove(str(self.path))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._names:
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and Path(spec.origin).is_relative_to(self.path)):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(name, spec.origin)
        return spec

    def _holds(self, package: ModuleType | None) -> bool:
        file = _file_of(package)
        return file is not None and file.resolve().parent.parent == self.path

    def _take_modules(self) -> dict[str, ModuleType]:
        names = [name for name in list(sys.modules) if name.partition(".")[0] in self._names]
        return {name: sys.modules.pop(name) for name in names}


def _file_of(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file) if file else None


def _run_file(file: Path) -> ModuleType:
    loader = _SourceLoader(file.stem, str(file))
    spec = ModuleSpec(file.stem, loader, origin=str(file))
    spec.has_location = True
    module = sys.modules[file.stem] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
