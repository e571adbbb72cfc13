"""Round a ratio, or its root, once: of exact numbers, or of balls that hold them."""

import math
import os
import threading
from typing import Any

from flint import arb, ctx, fmpq

from linreg.exact.rounding import ratio, root

Number = Any  # an exact fmpq, or an arb: a ball that holds the exact value
_LOCKS: dict[int, Any] = {}  # by process, since a fork may copy a lock that is held


class UndecidedError(Exception):
    """A ball holds values that round to different doubles."""


class precision:  # a class, since `contextmanager` is slower
    """flint has one precision for all threads, so they take turns."""

    def __init__(self, bits: int = 256) -> None:
        self._bits = bits
        self._lock = _LOCKS.get(os.getpid()) or _LOCKS.setdefault(os.getpid(), threading.RLock())

    def __enter__(self) -> None:
        self._lock.acquire()
        self._before, ctx.prec = ctx.prec, self._bits

    def __exit__(self, *exception: object) -> None:
        ctx.prec = self._before
        self._lock.release()


def nearest(top: Number, bottom: Number = 1, *, is_root: bool = False) -> float:
    """Rounding is monotonic, so where both ends of a ball round alike, so does all between."""
    if type(bottom) is not arb and bottom == 0:
        if not (top > 0 or top < 0 or top == 0):
            raise UndecidedError
        return math.inf if top > 0 else -math.inf if top < 0 else math.nan
    value = (fmpq(top) if type(top) is int else top) / bottom
    if type(value) is not arb:
        return (root if is_root else ratio)(int(value.p), int(value.q))
    if is_root:
        value = value.nonnegative_part().sqrt()
    if float(value.lower()) != (upper := float(value.upper())):
        raise UndecidedError
    return upper


def nearest_root(top: Number, bottom: Number = 1, sign: Number = 1) -> float:
    """Of a ratio that is not negative. A ball for `sign` may hold 0 only if the result is 0."""
    size = nearest(top, bottom, is_root=True)
    if not size > 0 or sign > 0:
        return size
    if sign < 0:
        return -size
    raise UndecidedError
