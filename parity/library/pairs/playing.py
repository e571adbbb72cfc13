"""Run steps in Python, and note what each gives and changes. bridge/objects.jl is its twin.

A step is a dict of its "kind", "name", "args" and "kwargs". A handle, such as "3/result/0" or
"2/args/1", names a value by the step and the place at which it appeared. In a later step's
arguments, a mark with that handle stands for the value, so that each side uses its own.
"""

import copy
import enum
import functools
import inspect
import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from parity.engine.randomness.generators import is_generator
from parity.library.pairs.states import States
from parity.recordings.input_changes import is_same
from parity.values.kinds import Record
from parity.values.names import Rename, loose_name

Step = dict[str, Any]
Running = Callable[[], AbstractContextManager[object]]
MARK = "<kept>"
LIBRARY = "library/"  # begins the handle of one of its functions
_OPERATORS: dict[str, Callable[..., Any]] = {
    "len": len,
    "iter": list,
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
}


@dataclass
class StepOutcome:
    """What one side did in one step, as plain values."""

    result: Any = None  # or the exception
    has_result: bool = True  # not if only the other side has the attribute
    is_argument: bool = False  # the result is one of the step's own arguments
    before: dict[str, Any] = field(default_factory=dict)  # each argument that is data
    arguments: dict[str, Any] = field(default_factory=dict)  # those that it changed
    objects: dict[str, Any] = field(default_factory=dict)  # the new and the changed, by handle
    aliases: dict[str, str] = field(default_factory=dict)  # the first handle of a known object


@dataclass
class _Watched:
    handle: str
    holder: Any
    state: Any = None


class Player:
    """Takes the steps of one sequence in Python."""

    def __init__(self, library: object, rename: Rename, running: Running = nullcontext) -> None:
        """Prepare for the first step. Each runs in a block of `running`."""
        self._running = running
        self.states = States(library)
        self.library, self._rename = library, rename
        self._watched: dict[int, _Watched] = {}

    def look_up(self, path: str) -> Any:
        """Return what a dotted name means in the library, or raise AttributeError."""
        first, *others = path.split(".")
        stand_in = None if others else self.stand_in_for(first)
        return stand_in or functools.reduce(getattr, [first, *others], self.library)

    def stand_in_for(self, name: str) -> Callable[..., Any] | None:
        """Return the callable that `rename` gives for a function or a method, if it gives one."""
        for key, target in self._rename.items():
            if callable(target) and loose_name(key) == loose_name(name):
                return target
        return None

    def is_kept(self, value: object) -> bool:
        """Return whether the value has no common form, so that each side keeps its own."""
        is_function = inspect.isroutine(value) or isinstance(value, functools.partial)
        return is_function or self.states.is_object(value)

    def parts(self, value: Any, handle: str) -> Iterator[tuple[str, Any]]:
        """Yield a value and each of its members at any depth, with their handles."""
        yield handle, value
        if not self.is_kept(value):
            for key, item in members_of(value):
                if not isinstance(item, float | int | str):
                    yield from self.parts(item, f"{handle}/{key}")

    def run(self, number: int, step: Step) -> tuple[Any, StepOutcome]:
        """Take a step whose arguments hold no marks. Return its result or exception, and more."""
        __tracebackhide__ = True
        named = {f"args/{position}": value for position, value in enumerate(step["args"])}
        named |= {f"kwargs/{key}": value for key, value in step["kwargs"].items()}
        data = {name: value for name, value in named.items() if id(value) not in self._watched}
        outcome = StepOutcome(
            before={name: self.states.plain(value) for name, value in data.items()}
        )
        try:
            with self._running():
                result = self._perform(**step)
        except Exception as error:
            result = outcome.result = error
        else:
            outcome.result = self.states.frozen(result)
            is_thing = self.is_kept(result) or isinstance(result, np.ndarray | list | dict)
            outcome.is_argument = is_thing and any(result is value for value in step["args"])
            self._watch_parts(result, f"{number}/result", outcome)
        for name, value in data.items():
            if not is_same(outcome.before[name], self.states.plain(value)):
                outcome.arguments[name] = self.states.frozen(value)
        for watched in self.changed_objects():
            watched.state = self.states.plain(watched.holder)
            outcome.objects[watched.handle] = self.states.frozen(watched.holder)
        return result, outcome

    def changed_objects(self) -> list[_Watched]:
        """Return the objects that are not as the last step left them."""
        return [
            watched
            for watched in self._watched.values()
            if not is_same(watched.state, self.states.plain(watched.holder))
        ]

    def replay(self, steps: Mapping[int, Step]) -> list[StepOutcome]:
        """Take recorded steps again, perhaps with other numbers in them."""
        kept: dict[str, list[Any]] = {}
        outcomes = []
        for number, step in _copy_of(steps).items():
            if step["kind"] == "write":
                _overwrite(kept, step["args"])
                step["args"] = ()
            for part in ("args", "kwargs"):
                step[part] = self._resolve(step[part], f"{number}/{part}", kept)
            result, outcome = self.run(number, step)
            kept |= {handle: [part] for handle, part in self.parts(result, f"{number}/result")}
            outcomes.append(outcome)
        return outcomes

    def _resolve(self, value: Any, handle: str, kept: dict[str, list[Any]]) -> Any:
        """Return an argument with Python's own value in place of each mark."""
        if not (isinstance(value, Record) and MARK in value):
            value = with_members(
                value, lambda key, item: self._resolve(item, f"{handle}/{key}", kept)
            )
            kept[handle] = [value]
            return value
        if value[MARK].startswith(LIBRARY):
            return self.look_up(value[MARK].removeprefix(LIBRARY))
        earlier, plain = kept.setdefault(value[MARK], [None]), self.states.plain
        if "value" in value and not is_same(plain(earlier[-1]), plain(value["value"])):
            earlier.append(value["value"])
        return earlier[-1]

    def _perform(self, kind: str, name: str, args: Any, kwargs: Mapping[str, Any]) -> Any:
        __tracebackhide__ = True
        match kind:
            case "function":
                return self.look_up(name)(*args, **kwargs)
            case "constant":
                return self.look_up(name)
            case "method" if stand_in := self.stand_in_for(name):
                return stand_in(*args, **kwargs)
            case "method":
                return getattr(args[0], name)(*args[1:], **kwargs)
            case "get":
                return getattr(args[0], name)
            case "set":
                return setattr(args[0], name, args[1])
            case "operator":
                return (_OPERATORS.get(name) or getattr(operator, name))(*args, **kwargs)
        return None  # a write has been made already

    def _watch_parts(self, result: Any, handle: str, outcome: StepOutcome) -> None:
        for inner, part in self.parts(result, handle):
            if self.states.is_object(part) and not isinstance(part, enum.Enum):
                watched = self._watched.setdefault(id(part), _Watched(inner, part))
                if watched.handle != inner:
                    outcome.aliases[inner] = watched.handle


def as_function_of(library: object, function: Callable[..., Any], *args: Any) -> Any:
    """Return a partial call that counts as the library's, so that its generators are found."""
    bound = functools.partial(function, *args)
    bound.__module__ = getattr(library, "__name__", "")
    return bound


def members_of(value: Any) -> Iterator[tuple[Any, Any]]:
    """Yield the keys and items of a built-in container, or nothing for any other value."""
    if type(value) in (dict, Record):
        yield from value.items()
    elif type(value) in (list, tuple):
        yield from enumerate(value)


def with_members(value: Any, change: Callable[[Any, Any], Any]) -> Any:
    """Return a container with `change(key, item)` for each item, or itself if none changes."""
    changed = {key: change(key, item) for key, item in members_of(value)}
    if all(item is value[key] for key, item in changed.items()):
        return value
    return type(value)(changed if isinstance(value, dict) else changed.values())


def _copy_of(value: Any) -> Any:
    """Return a copy of the steps. A generator stays itself, since a copy would draw on its own."""
    if type(value) in (dict, Record, list, tuple):
        return copy.copy(with_members(value, lambda _, item: _copy_of(item)))
    return value if is_generator(value) else copy.deepcopy(value)


def _overwrite(kept: Mapping[str, list[Any]], changes: Any) -> None:
    """Change arrays, lists and dicts in place, as the test did."""
    for handles, contents in changes:
        for target in (target for handle in handles for target in kept.get(handle, ())):
            if isinstance(target, dict):
                target.clear()
                target.update(contents)
            elif isinstance(target, list | np.ndarray):
                target[:] = contents
