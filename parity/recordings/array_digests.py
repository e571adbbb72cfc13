"""Know a large value again without storing it: to the bit, and after its last bits have drifted."""

import base64
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.blocks import map_blocks
from parity.values.codec import encode, sha256_of
from parity.values.kinds import Digest, Floats, Rounded

_MOST_ULPS = 32
_SHARE_OF_SPREAD = 1e-12  # for an array that is known by its digest
# Cells are rounded to a step of 64 units, but each keeps some of its own bits. Drift is 4 units.
_STEP_UNITS, _DRIFT_UNITS, _OWN_BITS = 64, 4, 18
_EDGE = _DRIFT_UNITS / _STEP_UNITS  # of a step, on each side of its middle


def as_array(value: Any) -> NDArray[Any] | None:
    """Return an array as it is, a list of like rows as their matrix, and else None."""
    if not (isinstance(value, list) and all(type(row) is np.ndarray for row in value)):
        return value if isinstance(value, np.ndarray) else None
    return np.array(value) if len({(row.shape, row.dtype) for row in value}) == 1 else None


def drift_limit(cells: NDArray[Any], share_of_spread: float) -> float:
    """Return how far another processor may move a computed cell.

    A sum has the rounding of its terms, which the largest cell stands for. An inverse or a
    factorisation magnifies that, but its cells spread widely, as times and offset data don't.
    """
    is_finite = np.isfinite(cells)
    if not is_finite.any():
        return 0.0
    ends = cells.min(where=is_finite, initial=np.inf), cells.max(where=is_finite, initial=-np.inf)
    halves = np.array(ends) / 2  # so that nothing overflows
    ulp = float(np.spacing(np.abs(halves).max())) * 2
    return _MOST_ULPS * ulp + float(np.ptp(halves)) * (2 * share_of_spread)


def digest_of(value: Any, *, may_drift: bool = False) -> Digest:
    """Return the digest of a value. Only an array or rows of float64 may drift."""
    if not may_drift:
        return Digest(_sha256(value))
    cells = _cells(value)
    limit = drift_limit(cells, _SHARE_OF_SPREAD)
    unit = math.ldexp(1.0, math.frexp(limit / _DRIFT_UNITS)[1])  # the next power of two

    def is_on_edge(block: Floats) -> Any:
        # A cell that drift could carry across the middle of a step is marked, and rounded down.
        counts = block / _steps(block, unit, _OWN_BITS)
        return np.abs(counts - np.floor(counts) - 0.5) <= _EDGE

    with np.errstate(all="ignore"):
        on_edge = map_blocks(is_on_edge, bool, cells)
    edges = base64.b64encode(zlib.compress(np.packbits(on_edge).tobytes())).decode()
    rounded = Rounded(_rounded_sha256(value, unit, _OWN_BITS, on_edge), unit, edges, _OWN_BITS)
    return Digest(_sha256(value), rounded)


def is_digest_of(digest: Digest, value: Any) -> bool:
    """Return whether the value is, to the bit, the one that the digest was made of."""
    return isinstance(value, np.ndarray | list) and _sha256(value) == digest.sha256


def rounds_alike(digest: Digest, value: Any) -> bool:
    """Return whether each cell is within 1.1 rounding steps of the one that was recorded."""
    array = as_array(value)
    if digest.rounded is None or array is None or array.dtype != np.float64:
        return False
    sha256, unit, edges, own_bits = digest.rounded
    marks = np.frombuffer(zlib.decompress(base64.b64decode(edges)), np.uint8)
    on_edge = np.unpackbits(marks, count=array.size) > 0
    return _rounded_sha256(value, unit, own_bits, on_edge) == sha256


def _cells(value: Any) -> Floats:
    return np.asarray(np.ma.filled(value, 0)).ravel()


def _steps(cells: Floats, unit: float, own_bits: int) -> Floats:
    """Return the step to which each cell is rounded: finer for small cells."""
    own = np.ldexp(1.0, np.maximum(np.frexp(cells)[1] - own_bits, -1074))
    return np.asarray(np.minimum(own, _STEP_UNITS * unit))


def _rounded_sha256(value: Any, unit: float, own_bits: int, on_edge: NDArray[np.bool_]) -> str:
    """Hash the value with its cells rounded: down where they are on an edge, else to nearest."""

    def round_cells(cells: Floats, is_on_edge: NDArray[np.bool_]) -> Any:
        steps = _steps(cells, unit, own_bits)
        counts = cells / steps
        moved = np.where(is_on_edge, np.floor(counts), np.rint(counts)) * steps
        return np.where(np.isfinite(moved), moved, cells)

    with np.errstate(all="ignore"):
        rounded = map_blocks(round_cells, float, _cells(value), on_edge).reshape(np.shape(value))
    masked = np.ma.array(rounded, mask=np.ma.getmask(value))
    return _sha256(list(rounded) if isinstance(value, list) else masked)


def _sha256(value: Any) -> str:
    if isinstance(value, list) and (rows := as_array(value)) is not None:
        value = ["rows", _sha256(rows)]
    elif (
        isinstance(value, np.ndarray)
        and value.dtype.kind == "f"
        and np.isnan(np.ma.getdata(value)).any()
    ):
        # A NaN's sign and payload depend on the processor.
        value = np.ma.array(np.where(value != value, np.nan, value), mask=np.ma.getmask(value))
    return sha256_of(encode(value, is_lazy=True))
