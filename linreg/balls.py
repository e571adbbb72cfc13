"""Round a ratio, or its root, once: of exact numbers, or of balls that hold them."""

import math
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flint import arb, ctx, fmpq

from linreg.rounding import ratio, root

Number = Any  # an exact fmpq, or an arb: a ball that holds the exact value
_LOCKS: dict[int, Any] = {}  # by process, since a fork may copy a lock that is held


class UndecidedError(Exception):
    """A ball holds values that round to different doubles."""


@contextmanager
def precision(bits: int = 256) -> Iterator[None]:
    """flint has one precision for all threads, so they take turns."""
    with _LOCKS.setdefault(os.getpid(), threading.RLock()), ctx.workprec(bits):
        yield


def nearest(top: Number, bottom: Number = 1) -> float:
    return _rounded(top, bottom, is_root=False)


def nearest_root(top: Number, bottom: Number = 1, sign: Number = 1) -> float:
    """Of a ratio that is not negative. A ball for `sign` may hold 0 only if the result is 0."""
    size = _rounded(top, bottom, is_root=True)
    if not size > 0 or sign > 0:
        return size
    if sign < 0:
        return -size
    raise UndecidedError


def _rounded(top: Number, bottom: Number, *, is_root: bool) -> float:
    """Rounding is monotonic, so where both ends of a ball round alike, so does all between."""
    if not isinstance(bottom, arb) and bottom == 0:
        if not (top > 0 or top < 0 or top == 0):
            raise UndecidedError
        return math.inf if top > 0 else -math.inf if top < 0 else math.nan
    value = (fmpq(top) if isinstance(top, int) else top) / bottom
    if not isinstance(value, arb):
        return (root if is_root else ratio)(int(value.p), int(value.q))
    if is_root:
        value = value.nonnegative_part().sqrt()
    if float(value.lower()) != (upper := float(value.upper())):
        raise UndecidedError
    return upper
