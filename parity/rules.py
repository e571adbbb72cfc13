"""What users declare about a field that can't meet the default digits."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

MOST_DIGITS = 17  # at this many, only equal doubles agree


@dataclass(frozen=True, kw_only=True)
class Tolerance:
    """An element agrees if it shares `digits` significant digits, or is within `absolute`."""

    reason: str
    digits: float | None = None  # None keeps the check's own
    absolute: float = 0.0

    def __post_init__(self) -> None:
        _require_reason(self.reason)
        if self.digits is not None:
            require_digits(self.digits)
        if not 0 <= self.absolute < math.inf:
            raise ValueError(f"absolute must be finite and not negative, but it is {self.absolute}")

    def __str__(self) -> str:
        digits = [f"{self.digits:g} digits"] if self.digits else []
        absolute = [f"within {self.absolute:g}"] if self.absolute else []
        return f"{' or '.join(digits + absolute)}: {self.reason}"


@dataclass(frozen=True)
class Differs:
    """The field is known to differ. The check fails once it no longer does."""

    reason: str

    def __post_init__(self) -> None:
        _require_reason(self.reason)

    def __str__(self) -> str:
        return f"declared to differ: {self.reason}"


class UpTo:
    """The field need agree only up to "sign" (of each column), "order", or a function's result."""

    def __init__(self, *hows: Literal["sign", "order"] | Callable[[Any], Any], reason: str) -> None:
        _require_reason(reason)
        if not hows or not all(callable(how) or how in ("sign", "order") for how in hows):
            raise ValueError(f'UpTo takes "sign", "order" or a function, not {hows!r:.60}')
        self.hows, self.reason = hows, reason

    def __str__(self) -> str:
        names = (getattr(how, "__name__", how) for how in self.hows)
        return f"up to {' and '.join(map(str, names))}: {self.reason}"


Rule = Tolerance | Differs | UpTo


def require_digits(digits: float) -> None:
    if not 1 <= digits <= MOST_DIGITS:
        raise ValueError(f"digits must be from 1 to {MOST_DIGITS}, but it is {digits}")


def _require_reason(reason: str) -> None:
    if not isinstance(reason, str) or not reason.strip():
        raise ValueError("give a reason, for whoever reviews the port")
