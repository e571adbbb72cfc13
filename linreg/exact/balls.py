"""Round a ratio, or its root, once: of exact numbers, or of balls that hold them."""

import os
import threading
from typing import Any

from flint import arb, ctx, fmpq

from linreg.exact.rounding import divided_by_zero, ratio, root

Number = Any  # an exact fmpq, or an arb: a ball that holds the exact value
_LOCKS: dict[int, Any] = {}  # by process, since a fork may copy a lock that is held


class UndecidedError(Exception):
    """A ball holds values that round to different doubles."""


class precision:  # a class, since `contextmanager` is slower
    """A context in which balls have so many bits.

    flint has one precision for all threads, so they take turns.
    """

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
    """Return the double nearest top / bottom, or nearest its root.

    Raise `UndecidedError` if a ball is too wide to tell.
    """
    if type(bottom) is not arb and bottom == 0:
        if not (top > 0 or top < 0 or top == 0):
            raise UndecidedError
        return divided_by_zero(top)
    value = (fmpq(top) if type(top) is int else top) / bottom
    if type(value) is not arb:
        rounding = root if is_root else ratio
        return rounding(int(value.p), int(value.q))
    if is_root:
        value = value.nonnegative_part().sqrt()
    # Rounding is monotonic, so where both ends of a ball round alike, so does all between.
    if float(value.lower()) != (upper := float(value.upper())):
        raise UndecidedError
    return upper


def nearest_root(top: Number, bottom: Number = 1, sign: Number = 1) -> float:
    """Return the double nearest √(top / bottom), with the sign of `sign`.

    The ratio must not be negative. Raise `UndecidedError` if a ball is too wide to tell, as one
    for `sign` is if it holds 0 and the result is not 0.
    """
    size = nearest(top, bottom, is_root=True)
    if not size > 0 or sign > 0:
        return size
    if sign < 0:
        return -size
    raise UndecidedError
