"""An argument that each side gets in its own form."""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any


@dataclasses.dataclass(frozen=True)
class Both:
    """An argument that Julia gets as source code, and the port as a Python object.

    Use it for what has no common form, such as a Symbol, a callback or a struct:

        julia_parity.check("quad.jl:integrate", integrate, Both("sin", math.sin), 0.0, 1.0)

    It may also stand inside a list, a tuple, a dict or a dataclass.

    Args:
        julia: Julia source, which is evaluated where the reference is defined.
        python: The value that the port gets in its place.

    Raises:
        ValueError: If `julia` is blank or is not a string.
    """

    julia: str
    python: Any

    def __post_init__(self) -> None:
        if not isinstance(self.julia, str) or not self.julia.strip():
            raise ValueError(f"Both takes Julia source first, as text, not {self.julia!r:.40}")


def for_python(value: Any) -> Any:
    """Return `value` with each Both replaced by its Python value, or itself if it holds none."""
    if isinstance(value, Both):
        return value.python
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        unwrapped = for_python(fields)
        if unwrapped is not fields:
            value = copy_dataclass(value, unwrapped)
    if not isinstance(value, list | tuple | dict):
        return value
    old = list(value.values() if isinstance(value, dict) else value)
    new = [item if type(item) in (int, float, str) else for_python(item) for item in old]
    if all(before is after for before, after in zip(old, new, strict=True)):
        return value
    rebuild: Callable[[Any], Any] = getattr(value, "_make", type(value))  # a named tuple has _make
    return rebuild(zip(value, new, strict=True) if isinstance(value, dict) else new)


def copy_dataclass(instance: Any, fields: dict[str, Any]) -> Any:
    """Return a copy of a dataclass with other values in `fields`, without running its __init__."""
    result = copy.copy(instance)
    for name, value in fields.items():
        object.__setattr__(result, name, value)  # it may be frozen
    return result
