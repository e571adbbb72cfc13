"""Turn Julia's structs into Python's objects and back, by their fields.

On the way, a value whose Julia type matters is a tagged dict, which bridge/tagged.jl reads:

    {"<type>": "Bonds.Bond", "coupon": 0.05, ...}      a struct
    {"<type>": "Symbol", "<value>": "end"}             an enum, a Symbol, an empty collection...
    {"<type>": "Function"}, {"<type>": "AbstractRNG"}  a callback, and a random generator
"""

import collections
import contextlib
import dataclasses
import dis
import enum
import inspect
import itertools
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, get_origin, get_type_hints

import numpy as np

from parity.compare.forms import TAG_KEY, TAGGED_VALUE_KEY
from parity.errors import ParityError
from parity.library.audit.cases import Survey, last_name
from parity.values.kinds import DEEPEST, Record
from parity.values.names import Rename, pair_names
from parity.values.plain import result_to_plain

CALLBACK, GENERATOR = {TAG_KEY: "Function"}, {TAG_KEY: "AbstractRNG"}


class UnfitError(Exception):
    """A call of one language can't be put to the other. The message says why."""


def stand_in(*arguments: Any) -> float:
    """Stand for a driver's callback, which the other side can't run. tagged.jl has its twin."""
    return 1 - sum(float(np.sum(np.abs(argument) ** 2)) for argument in arguments) / 2


def type_of(value: Any) -> str | None:
    """Return the path of a tagged value's Julia type, without its parameters."""
    is_tagged = isinstance(value, dict) and TAG_KEY in value
    return value[TAG_KEY].partition("{")[0] if is_tagged else None


def is_struct(value: Any) -> bool:
    """Return whether the value is a struct's fields."""
    return bool(type_of(value)) and TAGGED_VALUE_KEY not in value and len(value) > 1


def partner(name: str, offered: Iterable[str], rename: Rename) -> str | None:
    """Return the offered name that pairs with Julia's. Raise UnfitError if several could."""
    try:
        return pair_names([name], offered, rename).get(name)
    except ParityError as error:
        raise UnfitError(str(error)) from None


@cache
def attributes_of(kind: type) -> frozenset[str]:
    """Return the names of the attributes that a class declares, or that its methods assign."""
    names = set(getattr(kind, "_fields", ()))
    if dataclasses.is_dataclass(kind):
        names.update(field.name for field in dataclasses.fields(kind))
    for _, method in inspect.getmembers_static(kind, inspect.isfunction):
        own = method.__code__.co_varnames[:1]
        steps = list(dis.get_instructions(method))
        for before, step in itertools.pairwise(steps):
            # One instruction may load two variables, and then the last is the owner.
            loaded = before.argval[-1:] if isinstance(before.argval, tuple) else (before.argval,)
            if step.opname == "STORE_ATTR" and loaded == own:
                names.add(step.argval)
    return frozenset(names)


@cache
def declared_types(owner: object) -> dict[str, object]:
    """Return the types that a class or a function is annotated with: `list` for `list[int]`."""
    try:
        hints = get_type_hints(owner)
        if isinstance(owner, type):
            hints |= get_type_hints(inspect.getattr_static(owner, "__init__"))
    except Exception:  # an annotation may be any text
        return {}
    return {name: get_origin(hint) or hint for name, hint in hints.items()}


class Objects:
    """Converts values for one pair of libraries."""

    def __init__(
        self, survey: Survey, classes: Mapping[str, type], rename: Rename, *, uses_arrays: bool
    ) -> None:
        """Pair the types. A library that doesn't use NumPy gets lists in place of arrays."""
        self._survey, self._uses_arrays = survey, uses_arrays
        self.classes: dict[str, type] = {}  # by the path of the Julia type
        self._attributes: dict[str, dict[str, str]] = {}  # by that path, and by Julia's field
        for path in (*survey.structs, *survey.enums):
            with contextlib.suppress(UnfitError, ParityError):
                if name := partner(last_name(path), classes, rename):
                    offered = sorted(attributes_of(classes[name]))
                    fields = survey.structs.get(path, ())
                    self._attributes[path] = pair_names(fields, offered, rename)
                    self.classes[path] = classes[name]
        self._paths = {kind: path for path, kind in self.classes.items()}
        # What each class keeps in its attributes, as it declares or as its constructor has shown.
        self._held = {kind: dict(declared_types(kind)) for kind in self._paths}
        # A struct with no constructor of its own is made from its fields, in no call that we check.
        self._unlearnt = self.classes.keys() & survey.structs.keys() - survey.methods.keys()

    def learn_from(self, made: object) -> None:
        """Note the type of each attribute of an object that Python's own constructor has made."""
        if path := self._paths.get(type(made)):
            for name in self._attributes[path].values():
                if (attribute := getattr(made, name, None)) is not None:
                    self._held[type(made)][name] = type(attribute)

    def in_own_containers(self, value: Any, wanted: object = None) -> Any:
        """Return a plain value with a list or a tuple for each array where Python keeps one."""
        if isinstance(value, np.ndarray):
            if wanted in (collections.deque, set):
                raise UnfitError("Python keeps a deque or a set where Julia has an array")
            return wanted(value.tolist()) if wanted in (list, tuple) else value
        if isinstance(value, list | tuple):
            return type(value)(map(self.in_own_containers, value))
        if type(value) is not dict:
            return value
        path = type_of(value) or ""
        if path in self._unlearnt:
            self._unlearnt.remove(path)
            with contextlib.suppress(Exception):  # its constructor may take other arguments
                fields = (self.for_python(value[name]) for name in self._survey.structs[path])
                self.learn_from(self.classes[path](*fields))
        held = self._held[self.classes[path]] if path in self.classes else {}
        names = self._attributes.get(path, {})
        return {
            key: self.in_own_containers(item, held.get(names.get(key, "")))
            for key, item in value.items()
        }

    def for_python(self, value: Any) -> Any:
        """Return a plain value as Python's library takes it, or raise UnfitError."""
        if isinstance(value, np.ndarray):
            return value if self._uses_arrays else value.tolist()
        if isinstance(value, list | tuple):
            return type(value)(map(self.for_python, value))
        if not isinstance(value, dict):
            return value
        if TAG_KEY in value:
            return self._from_tagged(value)
        return {key: self.for_python(item) for key, item in value.items()}

    def _from_tagged(self, value: dict[str, Any]) -> Any:
        path = str(type_of(value))
        kind = self.classes.get(path)
        if TAGGED_VALUE_KEY in value:
            inner = self.for_python(value[TAGGED_VALUE_KEY])
            is_enum = kind is not None and issubclass(kind, enum.Enum)
            members = getattr(kind, "__members__", {}) if is_enum else {}
            return members.get(partner(inner, members, {}), inner) if members else inner
        if path == CALLBACK[TAG_KEY]:
            return stand_in
        if path == GENERATOR[TAG_KEY]:
            return np.random  # it has a generator's methods, and draws from the default one
        if kind is None:
            raise UnfitError(f"Python has no class for its argument, a {last_name(path)}")
        names = self._attributes[path]
        fields = {names[name]: self.for_python(value[name]) for name in names if name in value}
        if issubclass(kind, tuple):
            return kind(**fields)
        made: Any = object.__new__(kind)
        for name, item in fields.items():
            object.__setattr__(made, name, item)  # it may be frozen
        return made

    def is_unset(self, error: BaseException) -> bool:
        """Return whether the error is for an attribute that Julia's struct has no field for."""
        if not isinstance(error, AttributeError) or type(error.obj) not in self._paths:
            return False
        kind: type = type(error.obj)
        paired = self._attributes[self._paths[kind]].values()
        return error.name in attributes_of(kind) and error.name not in paired

    def tagged(self, value: Any, depth: int = 0) -> Any:
        """Return a Python value with each of the library's objects as a struct's fields."""
        if depth > DEEPEST // 2:
            raise UnfitError("a Python object contains itself")
        if path := self._paths.get(type(value)):
            return {TAG_KEY: path, **dict(self._parts(value, path, depth))}
        if type(value) in (list, tuple):
            return type(value)(self.tagged(item, depth + 1) for item in value)
        if type(value) in (dict, Record):
            return type(value)((key, self.tagged(item, depth + 1)) for key, item in value.items())
        if value is np.random or isinstance(value, np.random.Generator | np.random.RandomState):
            return dict(GENERATOR)
        return dict(CALLBACK) if inspect.isroutine(value) else value

    def _parts(self, value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
        if isinstance(value, enum.Enum):
            member = partner(value.name, self._survey.enums.get(path, ()), {})
            yield TAGGED_VALUE_KEY, member or value.name
        for field, attribute in self._attributes[path].items():
            if hasattr(value, attribute):
                yield field, result_to_plain(self.tagged(getattr(value, attribute), depth + 1))
