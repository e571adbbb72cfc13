"""Compile a kernel with numba, and run it on shares of the rows."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")


def compiled(signature: Any = None, *, reorder: bool = False) -> Callable[[Function], Function]:
    """Return a decorator that compiles a kernel, to run without the GIL.

    A kernel with a `signature` is compiled at once, and cached on disk. `reorder` lets its sums
    vectorise. Use it only where any order is right, as it would undo the slicing of a value.
    """
    options = {"nogil": True, "fastmath": {"contract", "reassoc"} if reorder else False}

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(signature, cache=bool(signature), **options)(function))
        except (RuntimeError, OSError):  # nowhere to write the cache
            return cast(Function, numba.njit(signature, **options)(function))

    return decorate


def most_threads() -> int:
    """Return how many threads may sum at once, which NUMBA_NUM_THREADS sets."""
    return int(numba.config.NUMBA_NUM_THREADS)


def in_shares(
    work: Callable[[slice], Result], rows: int, rows_worth_a_thread: int, most_rows: int
) -> list[Result]:
    """Split the rows into shares of about `most_rows` at most, and return `work` of each.

    The shares run on several threads, the calling one included, if each gets enough rows.
    """
    if rows < 2 * rows_worth_a_thread and rows <= most_rows:
        return [work(slice(0, rows))]
    threads = max(1, min(most_threads(), rows // rows_worth_a_thread))
    count = threads * -(-rows // (threads * most_rows))
    shares = [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]
    others = _pool(os.getpid()).map(work, shares[count // threads :])
    return [*map(work, shares[: count // threads]), *others]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Return the pool of threads for the process with this id."""
    # Threads don't survive a fork, and starting a pool costs 0.5 ms.
    return ThreadPoolExecutor(max(1, most_threads() - 1), "linreg")
