"""An argument that each side gets in its own form."""

from collections.abc import Callable
from dataclasses import dataclass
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
    if not isinstance(value, list | tuple | dict):
        return value
    old = list(value.values() if isinstance(value, dict) else value)
    new = [
        for_python(item) if isinstance(item, Both | list | tuple | dict) else item for item in old
    ]
    if all(before is after for before, after in zip(old, new, strict=True)):
        return value
    rebuild: Callable[[Any], Any] = getattr(value, "_make", type(value))
    return rebuild(zip(value, new, strict=True) if isinstance(value, dict) else new)
