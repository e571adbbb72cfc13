"""An argument that each side gets in its own form."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from typing import Any


@dataclass(frozen=True)
class Both:
    """`julia` is source, evaluated where the reference is. The port gets `python`."""

    julia: str
    python: Any

    def __post_init__(self) -> None:
        if not isinstance(self.julia, str) or not self.julia.strip():
            raise ValueError(f"Both takes Julia source first, as text, not {self.julia!r:.40}")


def for_python(value: Any) -> Any:
    """With each Both replaced by its Python value. It is `value` itself if that holds none."""
    if isinstance(value, Both):
        return value.python
    if is_dataclass(value) and not isinstance(value, type):
        own = {each.name: getattr(value, each.name) for each in fields(value)}
        if (unwrapped := for_python(own)) is not own:
            value = copy.copy(value)
            for name, item in unwrapped.items():
                object.__setattr__(value, name, item)  # it may be frozen
    if not isinstance(value, list | tuple | dict):
        return value
    old = list(value.values() if isinstance(value, dict) else value)
    new = [item if type(item) in (int, float, str) else for_python(item) for item in old]
    if all(before is after for before, after in zip(old, new, strict=True)):
        return value
    rebuild: Callable[[Any], Any] = getattr(value, "_make", type(value))
    return rebuild(zip(value, new, strict=True) if isinstance(value, dict) else new)
