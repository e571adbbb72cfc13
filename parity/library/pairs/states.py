"""Copy the state of a library's objects, and set it beside that of Julia's structs."""

import collections
import contextlib
import copy
import enum
import inspect
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from parity.compare.forms import CELLS_KEY, TYPE_NAME
from parity.errors import ParityError
from parity.explain.source import is_users_file
from parity.values.kinds import Attributes, Record
from parity.values.names import Rename, loose_name, pair_names
from parity.values.plain import result_to_plain


class State(Record):
    """The attributes of one of the library's objects, as plain values."""

    holder: Any = None  # a copy from that moment, whose properties can still be read


class States:
    """Tells a library's objects from data, and copies their states."""

    def __init__(self, library: object) -> None:
        self._package = getattr(library, "__name__", "").partition(".")[0]
        self._is_own: dict[type, bool] = {}

    def is_object(self, value: object) -> bool:
        """Return whether the value's class is the library's, or from another file of the user's."""
        kind = type(value)
        if kind not in self._is_own:
            file = getattr(inspect.getmodule(kind), "__file__", None)
            is_packages = kind.__module__.partition(".")[0] == self._package
            self._is_own[kind] = is_packages or bool(file and is_users_file(file))
        return self._is_own[kind]

    def frozen(self, value: Any) -> Any:
        """Return the plain form of a value, which nothing that happens later can change."""
        try:
            return self.plain(copy.deepcopy(value), keeps_holders=True)
        except Exception:  # it holds a lock or the like, so its properties are left out
            return self.plain(value)

    def plain(self, value: Any, *, keeps_holders: bool = False, path: tuple[int, ...] = ()) -> Any:
        """Return a copy of a value in plain form. What has none becomes `Attributes`."""

        def inner(item: Any) -> Any:
            return self.plain(item, keeps_holders=keeps_holders, path=(*path, id(value)))

        if id(value) in path:
            return Attributes(None)
        if self.is_object(value) and not isinstance(value, enum.Enum):
            state = State((name, inner(item)) for name, item in _attributes_of(value))
            state.type_name, state.holder = type(value).__name__, value if keeps_holders else None
            return state
        if type(value) is dict:
            return {key: inner(item) for key, item in value.items()}
        if type(value) is tuple:
            return tuple(map(inner, value))
        if isinstance(value, collections.deque):
            value = list(value)
        if isinstance(value, list) and not all(map(_is_scalar, value)):
            return list(map(inner, value))
        try:
            return copy.deepcopy(result_to_plain(value))
        except ParityError:
            return Attributes(value)


def _is_scalar(value: object) -> bool:
    return value is None or isinstance(value, str) or hasattr(value, "__round__")


def _attributes_of(holder: Any) -> Iterator[tuple[str, Any]]:
    """Yield what an object stores. No property runs, since that might change it."""
    yield from holder._asdict().items() if hasattr(type(holder), "_asdict") else ()
    yield from getattr(holder, "__dict__", {}).items()
    for kind in type(holder).__mro__:
        for name, member in vars(kind).items() if "__slots__" in vars(kind) else ():
            if inspect.ismemberdescriptor(member) and hasattr(holder, name):
                yield name, getattr(holder, name)


@dataclass
class Alignment:
    """Gives two values the same fields, under Python's names, and notes those that it drops."""

    states: States
    rename: Rename
    left_out: list[tuple[str, str]] = field(default_factory=list)  # each field, and why
    classes: dict[str, str] = field(default_factory=dict)  # of the objects, by their places

    def lines(self) -> list[str]:
        """Return a line for each reason for which fields were left out."""
        names: dict[str, dict[str, None]] = {}
        for name, reason in self.left_out:
            names.setdefault(reason, {})[name] = None
        return [f"{', '.join(fields)}: {reason}" for reason, fields in names.items()]

    def line_up(self, julia: Any, python: Any, place: str) -> tuple[Any, Any]:
        """Return both values, with only the shared fields of each object in them."""
        if isinstance(python, State):
            self.classes[place] = str(python.type_name)
            if isinstance(julia, dict):
                return self._shared_fields(julia, python, place)
            if isinstance(julia, str) and not python:  # a struct with no fields
                return julia, self._julias_type_name(julia, python)
            return julia, tuple(python.values()) if isinstance(python.holder, tuple) else python
        if isinstance(julia, dict) and isinstance(python, dict):
            return self._line_up_dicts(julia, python, place)
        are_lists = isinstance(julia, list | tuple) and isinstance(python, list | tuple)
        if are_lists and len(julia) == len(python):
            rows = [
                self.line_up(theirs, ours, f"{place}[{index}]")
                for index, (theirs, ours) in enumerate(zip(julia, python, strict=True))
            ]
            return type(julia)(row[0] for row in rows), type(python)(row[1] for row in rows)
        return julia, python

    def _line_up_dicts(self, julia: Any, python: Any, place: str) -> tuple[Any, Any]:
        """Line up data with named parts. A part that only one side has stays, and so fails."""
        theirs, ours = type(julia)(), copy.copy(python)
        for key, item in julia.items():
            name = self.rename.get(key) if key not in python else key
            name = name if name in python else key
            if name in python:
                item, ours[name] = self.line_up(item, python[name], f"{place}.{name}")
            theirs[name] = item
        return theirs, ours

    def _shared_fields(self, julia: Any, python: State, place: str) -> tuple[Record, Record]:
        names = [key for key in julia if key not in (TYPE_NAME, CELLS_KEY)]
        offered = _offered_names(python)
        partners = pair_names(map(str, names), offered, self.rename)
        theirs, ours, owner = Record(), Record(), python.type_name
        for key in names:
            name = partners.get(str(key))
            if name is None:
                self.left_out.append((f"{owner}.{key}", "only Julia has them"))
                continue
            value = python[name] if name in python else self._property(python, name)
            if isinstance(value, Attributes) or has_no_form(julia[key], value):
                self.left_out.append((f"{owner}.{name}", "they have no form that can be compared"))
            else:
                theirs[name], ours[name] = self.line_up(julia[key], value, f"{place}.{name}")
        unpaired = (name for name in offered if name in python and name not in partners.values())
        self.left_out += [(f"{owner}.{name}", "only Python has them") for name in unpaired]
        if TYPE_NAME in julia:
            theirs[TYPE_NAME] = julia[TYPE_NAME]
            ours[TYPE_NAME] = self._julias_type_name(julia[TYPE_NAME], python)
        return theirs, ours

    def _julias_type_name(self, julia: str, python: State) -> str | None:
        """Return Julia's name of the type if Python's class pairs with it, or else Python's."""
        target = self.rename.get(julia, julia)
        is_paired = callable(target) or loose_name(target) == loose_name(str(python.type_name))
        return julia if is_paired else python.type_name

    def _property(self, state: State, name: str) -> Any:
        with contextlib.suppress(Exception):
            return self.states.frozen(getattr(state.holder, name))
        return Attributes(None)


def has_no_form(julia: Any, python: Any) -> bool:
    """Return whether the bridge sent only a name, such as "<sin>", opposite what is no data."""
    is_name = isinstance(julia, str) and re.fullmatch("<.*>", julia) is not None
    return is_name and python is not None and not isinstance(python, str)


def _offered_names(state: State) -> list[str]:
    """Return an object's attributes and properties. A `_name` behind a `name` doesn't count."""
    kind = type(state.holder)
    public = [name for name in dir(kind) if not name.startswith("_")]
    names = [*state, *(name for name in public if not callable(getattr(kind, name, None)))]
    return [name for name in dict.fromkeys(names) if not (name[0] == "_" and name[1:] in names)]
