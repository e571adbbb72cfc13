"""Tell whether Julia would see two plain values as the same, and last-bit drift from an edit."""

import functools
import hashlib
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.recordings.array_digests import (
    as_array,
    digest_of,
    drift_limit,
    is_digest_of,
    rounds_alike,
)
from parity.values.blocks import blocks_of, have_same_bits
from parity.values.kinds import (
    FEWEST_ABRIDGED_CELLS,
    MISSING,
    Categorical,
    Digest,
    Labelled,
    Record,
    Sparse,
)

_TYPED_DIGITS, _SAMPLE_CELLS = 9, 200
_MOST_STORED_CELLS = 2_000


class Change(NamedTuple):
    """One part of the inputs that is not as it was."""

    path: str
    what: str = "has changed"
    could_be_drift: bool = False
    is_stored: bool = True  # the old value, and not only its digest

    def __str__(self) -> str:
        return f"the input {self.path} {self.what}"


def changes(old: Any, new: Any, path: str = "") -> Iterator[Change]:
    """Yield each part in which two plain values differ. Types count, and so does a zero's sign."""
    old, new = (value.cells if isinstance(value, Labelled) else value for value in (old, new))
    if isinstance(old, Digest):
        yield from _changed_from_digest(old, new, path)
    elif (was := _outline(old)) != (now := _outline(new)):
        is_visible = was[:80] != now[:80]
        yield Change(
            path, f"was {was:.80}, and is now {now:.80}" if is_visible else "has other keys"
        )
    elif isinstance(old, Categorical | Sparse):
        yield from changes(vars(old), vars(new), path)
    elif isinstance(old, dict):
        for key in old:
            yield from changes(old[key], new[key], f"{path}.{key}".removeprefix("."))
    elif isinstance(old, list | tuple):
        for index, items in enumerate(zip(old, new, strict=True)):
            yield from changes(*items, path=f"{path}[{index}]")
    elif isinstance(old, np.ndarray | np.inexact | float | complex):
        yield from _changed_cells(np.asanyarray(old), np.asanyarray(new), path)
    elif old != new:
        yield Change(path)


def _changed_from_digest(old: Digest, new: Any, path: str) -> Iterator[Change]:
    if not is_digest_of(old, new):
        is_near = rounds_alike(old, new) and not _looks_typed(_present(np.asanyarray(new)))
        yield Change(path, could_be_drift=is_near, is_stored=False)


def is_same(old: Any, new: Any) -> bool:
    """Return whether Julia would see two plain values as the same, to the bit."""
    return have_same_bits(old, new) or next(changes(old, new), None) is None


def is_large(value: Any) -> bool:
    """Return whether inputs have too many cells to be stored whole."""
    return _cells_in(value) > _MOST_STORED_CELLS


def abridged(value: Any) -> Any:
    """Return what a recording keeps of the inputs: of large ones, mostly digests."""
    return _as_digests(value) if is_large(value) else value


def _cells_in(value: Any) -> int:
    if isinstance(value, Categorical | Sparse):
        value = vars(value)
    if isinstance(value, dict | list | tuple):
        return sum(map(_cells_in, value.values() if isinstance(value, dict) else value))
    return value.size if isinstance(value, np.ndarray) else 1


def _as_digests(value: Any) -> Any:
    """Replace each long array inside a value with its digest, except computed narrow floats."""
    if _cells_in(value) < FEWEST_ABRIDGED_CELLS:
        return value
    if (array := as_array(value)) is not None:
        cells = _present(array)
        may_drift = cells.dtype.kind == "f" and not _looks_typed(cells)
        if not may_drift or array.dtype == np.float64:  # narrower floats have no bits to spare
            return digest_of(value, may_drift=may_drift)
    if isinstance(value, list) and all(item is MISSING or item is None for item in value):
        return digest_of(value)
    if isinstance(value, Categorical | Sparse):
        return type(value)(**_as_digests(vars(value)))
    if isinstance(value, dict):
        return type(value)((key, _as_digests(item)) for key, item in value.items())
    return type(value)(map(_as_digests, value)) if isinstance(value, list | tuple) else value


@functools.cache
def arithmetic() -> str:
    """Return a fingerprint of what depends on the processor, its libraries and their threads."""
    return _elementary_functions() + _linear_algebra()


def is_this_arithmetic(recorded: str | None) -> bool:
    """Return whether a recorded fingerprint is today's. Format 2 has only its first half."""
    return recorded is not None and arithmetic().startswith(recorded)


def _linear_algebra() -> str:
    """Hash results of BLAS and LAPACK, at sizes from which they share work between threads."""
    x = np.sin(np.arange(1.0, 400_001.0) ** 2)
    matrix = x[:22_500].reshape(150, 150)
    results = [x[:count] @ x[-count:] for count in range(20_000, 400_000, 20_000)]
    results += [x.reshape(-1, 100).T @ x[:4_000], matrix @ matrix]
    results += [np.linalg.inv(matrix), *np.linalg.qr(matrix)]
    return _short_hash(results)


def _short_hash(results: list[Any]) -> str:
    return hashlib.sha256(b"".join(result.tobytes() for result in results)).hexdigest()[:16]


def _elementary_functions() -> str:
    """Hash results of exp, log and the like, from NumPy and from C's library."""
    x = np.arange(1, 8_001) / 997
    functions = (np.exp, np.expm1, np.log, np.log10, np.log1p, np.sin, np.cos, np.tan, np.tanh)
    results = [f(values) for values in (x, x.astype(np.float32)) for f in functions]
    results += [x**1.7, 10**x, x[:900].reshape(30, 30) @ x[:30], x[:999] @ x[1:1000]]
    results += [np.array([(math.exp(v), math.log(v), math.sin(v), v**1.7) for v in x.tolist()])]
    return _short_hash(results)


def _outline(value: Any) -> str:
    """Describe the type, shape and keys of a value, without its cells."""
    if isinstance(value, np.ndarray):
        return f"{'text' if value.dtype == object else value.dtype.name} of shape {value.shape}"
    if isinstance(value, np.generic):
        return value.dtype.name
    if isinstance(value, Record):
        return f"a record of {list(value)}"
    if isinstance(value, dict):  # Julia gets the keys sorted
        return f"a dict of {sorted(value, key=repr)}"
    size = f" of {len(value)}" if isinstance(value, list | tuple) else ""
    return f"{type(value).__name__.strip('_')}{size}"


def _present(cells: NDArray[Any]) -> NDArray[Any]:
    """Return the cells that are not missing, with a complex one as two."""
    values = np.ma.compressed(cells) if np.ma.isMaskedArray(cells) else cells.ravel()
    return np.concatenate([values.real, values.imag]) if values.dtype.kind == "c" else values


def _changed_cells(before: NDArray[Any], after: NDArray[Any], path: str) -> Iterator[Change]:
    """Yield one change if two arrays of the same outline differ in any bit or gap."""
    if have_same_bits(before, after):
        return
    if not np.array_equal(np.ma.getmaskarray(before), np.ma.getmaskarray(after)):
        yield Change(path)
        return
    old, new = _present(before), _present(after)
    moved = old != new
    if old.dtype.kind == "f":
        moved = (moved | (np.signbit(old) != np.signbit(new))) & ~(np.isnan(old) & np.isnan(new))
    if moved.any():
        first = int(moved.argmax())
        what = f"has changed: {old.item(first)!r:.40} is now {new.item(first)!r:.40}"
        yield Change(path, what, old.dtype.kind == "f" and _could_be_drift(old, new, moved))


def _could_be_drift(old: NDArray[Any], new: NDArray[Any], moved: NDArray[np.bool_]) -> bool:
    """Return whether another processor could have moved these cells so far."""
    epsilon = float(np.finfo(new.dtype).eps)
    with np.errstate(all="ignore"):
        # The port is judged on the recorded values, so these can be generous: in float64, 1e-10
        # of the spread, and 1e-6 of the cell itself.
        limit = drift_limit(new, epsilon**0.64)
        for block in blocks_of(new.shape):
            was, now = old[block][moved[block]], new[block][moved[block]]
            gap = np.abs(was - now)
            if not ((gap > 0) & (gap <= np.minimum(limit, np.abs(now) * epsilon**0.38))).all():
                return False
    return not (_looks_typed(old) or _looks_typed(new))


def _looks_typed(cells: NDArray[Any]) -> bool:
    """Return whether the cells are short decimals, which were typed or read and so never drift.

    Powers of ten don't count, since `logspace` computes them.
    """
    telling = cells[np.isfinite(cells) & (cells != 0)]
    if len(telling) > _SAMPLE_CELLS:  # a fixed stride might meet only a matrix's column of ones
        telling = telling[
            np.unique(np.random.default_rng(0).integers(len(telling), size=_SAMPLE_CELLS))
        ]
    sample = telling.tolist()
    digits = _TYPED_DIGITS if cells.itemsize == 8 else 4
    if cells.itemsize == 8 and all(cell.is_integer() and abs(cell) < 2**53 for cell in sample):
        return True  # times, counts and keys
    is_short = all(cells.dtype.type(f"{cell:.{digits}g}") == cell for cell in sample)
    return is_short and not (len(sample) > 1 and all(map(_is_new_power_of_ten, sample, sample[1:])))


def _is_new_power_of_ten(earlier: float, cell: float) -> bool:
    return cell != earlier and f"{cell:e}".startswith("1.000000")
