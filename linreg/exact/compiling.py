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
    # Only sums that are exact may be reordered: it would undo the slicing.
    options = {"nogil": True, "fastmath": {"contract", "reassoc"} if reorder else False}

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, numba.njit(signature, cache=bool(signature), **options)(function))
        except (RuntimeError, OSError):  # nowhere to write the cache
            return cast(Function, numba.njit(signature, **options)(function))

    return decorate


def most_threads() -> int:
    return int(numba.config.NUMBA_NUM_THREADS)


def in_shares(
    work: Callable[[slice], Result], rows: int, rows_worth_a_thread: int, most_rows: int
) -> list[Result]:
    """What `work` gives on each share of the rows. The calling thread takes its part."""
    threads = max(1, min(most_threads(), rows // rows_worth_a_thread))
    count = threads * -(-rows // (threads * most_rows))
    if count <= 1:
        return [work(slice(0, rows))]
    shares = [slice(rows * k // count, rows * (k + 1) // count) for k in range(count)]
    others = _pool(os.getpid()).map(work, shares[count // threads :])
    return [*map(work, shares[: count // threads]), *others]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, since threads don't survive a fork. Starting one costs 0.5 ms."""
    return ThreadPoolExecutor(max(1, most_threads() - 1), "linreg")
