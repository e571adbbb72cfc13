"""Find the Python function that a Julia call pairs with, and call it on Julia's arguments."""

import contextlib
import copy
import importlib
import inspect
import operator
import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from parity.library.audit.cases import Case, Survey, last_name
from parity.library.audit.objects import Objects, UnfitError, declared_types, partner, type_of
from parity.recordings.input_changes import is_same
from parity.values.names import Rename
from parity.values.plain import result_to_plain

_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "^": "pow", "==": "eq"}
_SPECIAL_METHODS = {
    name: f"__{method}__" for name, method in (_OPERATORS | {"length": "len"}).items()
}
_NO_PART_OF_A_LIBRARY = ("test", "conftest", "setup", "__main__")


class Target(NamedTuple):
    """A function, a method or a class of the Python library."""

    name: str  # as source, such as "bonds.Bond.price"
    function: Callable[..., Any]
    owner: type | None = None  # of a method that takes an object first
    space: Mapping[str, Any] | None = None  # the globals that hold a function

    @property
    def current(self) -> Callable[..., Any]:
        """The function that the name leads to now, since a library's settings may replace it."""
        return self.space[last_name(self.name)] if self.space else self.function


class PythonLibrary:
    """A module, with its submodules if it is a package."""

    def __init__(self, module: ModuleType, survey: Survey, rename: Rename) -> None:
        self.survey, self.rename = survey, rename
        self.modules = list(_modules_of(module))
        self._targets: dict[str, list[Target]] = {}
        classes = {}
        for owner in self.modules:
            for name, value in vars(owner).items():
                if self._is_own(value):
                    self._add(name, Target(f"{owner.__name__}.{name}", value, None, vars(owner)))
                    if isinstance(value, type):
                        classes[name] = value
                        self._add_methods(f"{owner.__name__}.{name}", value)
        values = (value for owner in self.modules for value in vars(owner).values())
        uses_arrays = any(_is_numpys(value) for value in values)
        self.objects = Objects(survey, classes, rename, uses_arrays=uses_arrays)
        self._found: dict[str, list[Target]] = {}

    def _is_own(self, value: Any) -> bool:
        home = getattr(value, "__module__", None) if callable(value) else None
        return any(home == module.__name__ for module in self.modules)

    def _add(self, name: str, target: Target) -> None:
        known = self._targets.setdefault(name, [])
        if not any(
            other.function is target.function and other.owner is target.owner for other in known
        ):
            known.append(target)

    def _add_methods(self, source: str, kind: type) -> None:
        for name, member in inspect.getmembers_static(kind):
            if isinstance(member, staticmethod | classmethod):
                self._add(name, Target(f"{source}.{name}", getattr(kind, name)))
            elif isinstance(member, property) and member.fget:
                self._add(name, Target(f"{source}.{name}.fget", member.fget, kind))
            elif isinstance(member, cached_property):
                self._add(name, Target(f"{source}.{name}.func", member.func, kind))
            elif inspect.isfunction(member):
                self._add(name, Target(f"{source}.{name}", member, kind))

    def namesakes(self, path: str) -> list[Target]:
        """Return all that a Julia function's name pairs with, or raise UnfitError."""
        if path not in self._found:
            name = last_name(path)
            wanted = self.rename.get(path) or self.rename.get(name) or _SPECIAL_METHODS.get(name)
            if callable(wanted):
                return [Target(f"rename[{name!r}]", wanted)]
            # `__len__` is not what a function called `len` stands for.
            offered = (known for known in self._targets if not known.endswith("__"))
            found = wanted if wanted in self._targets else partner(name, offered, {})
            if found is None:
                raise UnfitError("Python has no function of that name")
            self._found[path] = self._targets[found]
        return self._found[path]

    def port_of(self, case: Case) -> "Port":
        """Return what to call for this case: a method of its first argument, or a function."""
        namesakes = self.namesakes(case.path)
        kind = self.objects.classes.get(type_of(case.args[0]) or "") if case.args else None
        targets = [target for target in namesakes if kind and target.owner is kind]
        targets = targets or [target for target in namesakes if target.owner is None]
        if not targets:
            raise UnfitError(f"{namesakes[0].name} is a method, and Julia's takes no such object")
        if len(targets) > 1:
            names = " or ".join(target.name for target in targets)
            raise UnfitError(f"it could pair with {names}; say which with rename=")
        return Port(self, targets[0])

    def is_private(self, path: str) -> bool:
        """Return whether either side marks a function as one that users don't call."""
        names = [last_name(path), *(last_name(target.name) for target in self.namesakes(path))]
        return any(name.startswith("_") and not name.endswith("__") for name in names)


@dataclass(frozen=True)
class Port:
    """A Python function that takes and gives structs by their fields, as the engine needs."""

    library: PythonLibrary
    target: Target

    def arguments(
        self, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        """Return Julia's arguments as Python's, or raise UnfitError if it can't take them."""
        convert = self.library.objects.for_python
        own_args, own_kwargs = self.in_own_containers(args, kwargs)
        keywords = {self._keyword(name): convert(value) for name, value in own_kwargs.items()}
        return list(map(convert, own_args)), keywords

    def in_own_containers(
        self, args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        """Return Julia's arguments, with lists where Python's function or classes want those."""
        convert, function = self.library.objects.in_own_containers, self.target.function
        wanted, names = declared_types(function), iter(parameters_of(function))
        return (
            [convert(value, wanted.get(next(names, ""))) for value in args],
            {name: convert(item, wanted.get(self._keyword(name))) for name, item in kwargs.items()},
        )

    def _keyword(self, name: str) -> str:
        return partner(name, parameters_of(self.target.function), self.library.rename) or name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Call the function, and pass on to the arguments what it does to their Python forms."""
        tagged = self.library.objects.tagged
        own_args, own_kwargs = self.arguments(args, kwargs)
        pairs = zip((*args, *kwargs.values()), (*own_args, *own_kwargs.values()), strict=True)
        watched = [
            (given, own, copy.deepcopy(result_to_plain(tagged(own))))
            for given, own in pairs
            if given is not own and isinstance(given, dict | list | np.ndarray)
        ]
        result = self.target.current(*own_args, **own_kwargs)
        if isinstance(self.target.function, type):
            self.library.objects.learn_from(result)
        for given, own, before in watched:
            if not is_same(before, after := result_to_plain(tagged(own))):
                _overwrite(given, after)
        return tagged(result)


class Globals:
    """A copy of a library's global variables, to see whether they change and to put them back."""

    def __init__(self, modules: list[ModuleType]) -> None:
        self._spaces = [(vars(module), dict(vars(module))) for module in modules]
        self._containers = [
            (value, copy.copy(value))
            for _, saved in self._spaces
            for name, value in saved.items()
            if type(value) in (list, dict, set) and not name.startswith("__")
        ]

    def are_current(self) -> bool:
        """Return whether every variable, and each list, dict or set in one, is as it was."""
        pairs = (*self._spaces, *self._containers)
        return all(_holds_the_same(now, saved) for now, saved in pairs)

    def restore(self) -> None:
        """Put them all back."""
        for space, saved in self._spaces:
            space.update(saved)
        for container, saved in self._containers:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(saved)


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """Return a function's parameters, or none if it doesn't show them."""
    signature = signature_of(function)
    return signature.parameters if signature else {}


@cache
def signature_of(function: Callable[..., Any]) -> inspect.Signature | None:
    """Return a function's signature, or None for a compiled one that has none."""
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        return None


def _holds_the_same(now: Any, saved: Any) -> bool:
    if isinstance(now, dict):
        now, saved = now.values(), saved.values()
    return len(now) == len(saved) and all(map(operator.is_, now, saved))


def _overwrite(given: Any, value: Any) -> None:
    """Give a dict, a list or an array the content of `value`."""
    if isinstance(given, dict):
        given.clear()
        given.update(value)
    elif isinstance(given, list):
        given[:] = value
    else:
        given.resize(np.shape(value), refcheck=False)
        given[...] = value


def _is_numpys(value: Any) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return isinstance(home, str) and home.partition(".")[0] == "numpy"


def _modules_of(module: ModuleType) -> Iterator[ModuleType]:
    """Yield a module and those in its package, but for tests and any that can't be imported."""
    yield module
    for found in pkgutil.iter_modules(getattr(module, "__path__", ())):
        if not found.name.startswith(_NO_PART_OF_A_LIBRARY):
            name = f"{module.__name__}.{found.name}"
            with contextlib.suppress(ImportError):
                yield from _modules_of(sys.modules.get(name) or importlib.import_module(name))
