"""The places in either side's code at which values are noted."""

import enum
import functools
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from parity.values.kinds import Categorical, Fitted, Record
from parity.values.names import loose_name

_OPERATORS = {
    **dict.fromkeys(("__add__", "__radd__"), "+"),
    **dict.fromkeys(("__sub__", "__rsub__", "__neg__"), "-"),
    **dict.fromkeys(("__mul__", "__rmul__", "__matmul__"), "*"),
    **dict.fromkeys(("__truediv__", "__rtruediv__"), "/"),
    "__pow__": "^",
}


class Kind(enum.StrEnum):
    """What a site notes."""

    ARGUMENT = "argument"
    DEFAULT = "default"  # of an argument, each time that Julia uses it
    VARIABLE = "variable"  # after a statement that may have changed it
    EFFECT = "effect"  # an argument after the call
    RESULT = "result"


class Definition(NamedTuple):
    """A function of either side."""

    name: str  # an anonymous one has that of the function around it
    is_anonymous: bool
    file: str  # with no folder
    line: int

    @property
    def key(self) -> tuple[str, bool]:
        """What it shares with its counterpart on the other side."""
        return name_key(_OPERATORS.get(self.name, self.name)), self.is_anonymous


@dataclass(eq=False)
class Site:
    """A place in a function, and the values that were seen there."""

    definition: Definition
    kind: Kind
    name: str
    position: int  # of an argument
    line: int
    # Julia's. Those of a run of Python are in its `Trace`, and here is only an argument's default.
    values: list[Any] = field(default_factory=list)
    is_cut: bool = False  # there were more values than room
    is_unchanged: bool = False  # it is an effect, and each call left the argument as it was


def text_digest(text: str) -> str:
    """Return what stands for a text. It may be a password, which no recording may hold."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:4]


def name_key(name: str) -> str:
    """Return a name without case, underscores and `!`. Of `a.b`, only the field counts."""
    _, dot, last = name.rpartition(".")
    return dot + loose_name(last)


def as_recorded(sites: list[tuple[Any, ...]], rename: Mapping[str, str]) -> list[tuple[Any, ...]]:
    """Return the bridge's sites, with a digest for each text and Python's name for each field."""
    return [(*head, _as_recorded(values, rename)) for *head, values in sites]


def julia_sites(sites: list[tuple[Any, ...]]) -> list[Site]:
    """Return the sites that the bridge sent. An effect with no values has its argument's."""
    found: list[Site] = []
    arguments: dict[int, list[Any]] = {}
    for definition, kind, name, position, line, is_cut, outermost, values in sites:
        site = Site(Definition(*definition), Kind(kind), name, position, line, is_cut=is_cut)
        if values is None:
            site.values, site.is_unchanged = arguments[position], True
        else:
            site.values = values.tolist() if isinstance(values, np.ndarray) else list(values)
        if site.kind == Kind.ARGUMENT:
            arguments[position] = site.values
        found.append(site)
        if outermost is not None:  # Python may have a loop where Julia's function calls itself
            values = [site.values[index] for index in outermost if index < len(site.values)]
            found.append(replace(site, values=values))
    return found


def _as_recorded(value: Any, rename: Mapping[str, str]) -> Any:
    inner = functools.partial(_as_recorded, rename=rename)
    if isinstance(value, str):
        return text_digest(value)
    if isinstance(value, Record):
        renamed = Record((rename.get(name, name), inner(item)) for name, item in value.items())
        # A new name may be another field's in this struct, for which it was then not meant.
        return renamed if len(renamed) == len(value) else _as_recorded(value, {})
    if isinstance(value, dict):
        return {inner(key): inner(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(inner, value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return inner(value.tolist())
    return None if isinstance(value, Categorical | Fitted) else value
