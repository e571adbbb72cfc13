"""Load the very function that a MODULE:FUNCTION or FILE.py:FUNCTION names.

This changes how the whole process imports, so only a candidate's own process may use it.
"""

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Sequence, Set
from functools import reduce
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

from parity.errors import ParityError
from parity.suite.replies import Regression


class LoadedFunction(NamedTuple):
    """A candidate, and the address by which a test can load it again."""

    function: Regression
    address: str  # names a file where it can, so that another folder's module can't stand in


def load(address: str) -> LoadedFunction:
    """Import the function, with the modules of its folder first, as a script there sees them."""
    source, _, name = address.rpartition(":")
    if not source or not name:
        raise ParityError(
            "a candidate is MODULE:FUNCTION or FILE.py:FUNCTION, such as scipy.stats:linregress, "
            f"not {address!r}"
        )
    file = Path(source).absolute() if source.endswith(".py") else None
    if file and not file.is_file():
        raise ParityError(f"can't load {address}: there is no file {source}")
    folder = file.resolve().parent if file else Path.cwd()
    try:
        _put_first(folder)
        module = _run_file(file) if file else importlib.import_module(source)
        function: object = reduce(getattr, name.split("."), module)
    except (Exception, SystemExit) as error:
        raise ParityError(f"can't load {address}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise ParityError(f"{address} is not a function")
    is_local_file = not file and _file_of(module) == folder / f"{source}.py"
    return LoadedFunction(function, f"{source}.py:{name}" if is_local_file else address)


class _SourceLoader(SourceFileLoader):
    """A loader that ignores bytecode, which may be from before an edit in the same second."""

    def get_code(self, fullname: str) -> CodeType:
        """Compile the module from its source."""
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _FolderFinder(NamedTuple):
    """An import hook that loads a folder's own modules from their source."""

    folder: Path
    names: Set[str]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Return how to import a module of the folder, or None for any other."""
        if _top_package(name) not in self.names:
            return None
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and Path(spec.origin).is_relative_to(self.folder)):
            return None
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = _SourceLoader(name, spec.origin)
        return spec


def _put_first(folder: Path) -> None:
    """Make the folder's modules win over any of the same name, even one that we have imported."""
    names = {module.name for module in pkgutil.iter_modules([str(folder)])}
    # A folder without __init__.py is a package only if nothing else has its name.
    for path in folder.iterdir():
        is_importable = path.name.isidentifier() and path.is_dir()
        if is_importable and not (path.name in sys.modules or importlib.util.find_spec(path.name)):
            names.add(path.name)
    names -= {"__main__", *sys.builtin_module_names}
    # A package that already runs from this folder, as ours does in a clone, is the right one.
    names -= {name for name in names if _is_package_in(folder, sys.modules.get(name))}
    for name in list(sys.modules):
        if _top_package(name) in names:
            del sys.modules[name]
    sys.path.insert(0, str(folder))
    sys.meta_path.insert(0, _FolderFinder(folder, names))


def _top_package(module_name: str) -> str:
    top, _, _ = module_name.partition(".")
    return top


def _is_package_in(folder: Path, package: ModuleType | None) -> bool:
    file = _file_of(package)
    return file is not None and file.resolve().parent.parent == folder


def _file_of(module: ModuleType | None) -> Path | None:
    file = getattr(module, "__file__", None)
    return Path(file) if file else None


def _run_file(file: Path) -> ModuleType:
    """Run a file as a module that is named for it, and return that module."""
    loader = _SourceLoader(file.stem, str(file))
    spec = ModuleSpec(file.stem, loader, origin=str(file))
    spec.has_location = True
    module = sys.modules[file.stem] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    return module
