"""Know a large value again without storing it: to the bit, and after its last bits have drifted."""

import base64
import hashlib
import json
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.codec import encode
from parity.values.kinds import Digest, Floats, Rounded

MOST_ULPS = 4
# Cells are rounded to a step of 64 ulps of the largest, but each keeps at least 28 bits.
_STEP_ULPS, _OWN_BITS = 64, 28
_EDGE = MOST_ULPS / _STEP_ULPS  # of a step, on each side of its middle


def as_array(value: Any) -> NDArray[Any] | None:
    """A list of like rows drifts as their matrix does."""
    if not (isinstance(value, list) and all(type(row) is np.ndarray for row in value)):
        return value if isinstance(value, np.ndarray) else None
    return np.array(value) if len({(row.shape, row.dtype) for row in value}) == 1 else None


def ulp_of_largest(cells: NDArray[Any]) -> float:
    largest = np.abs(cells[np.isfinite(cells)]).max(initial=0)
    return float(np.spacing(largest / 2) * 2)  # halved, so that it can't overflow


def digest_of(value: Any, *, may_drift: bool = False) -> Digest:
    """Only an array or rows of float64 may drift."""
    if not may_drift:
        return Digest(_sha256(value))
    cells = _cells(value)
    ulp = ulp_of_largest(cells)
    # A cell that drift could carry across the middle of a step is marked, and rounded down.
    with np.errstate(all="ignore"):
        on_edge = np.abs(cells / _steps(cells, ulp) % 1 - 0.5) <= _EDGE
    edges = base64.b64encode(zlib.compress(np.packbits(on_edge).tobytes())).decode()
    return Digest(_sha256(value), Rounded(_rounded_sha256(value, ulp, on_edge), ulp, edges))


def is_digest_of(digest: Digest, value: Any) -> bool:
    return isinstance(value, np.ndarray | list) and _sha256(value) == digest.sha256


def rounds_alike(digest: Digest, value: Any) -> bool:
    """Then each cell is within 1.1 steps of the one that was recorded."""
    array = as_array(value)
    if digest.rounded is None or array is None or array.dtype != np.float64:
        return False
    sha256, ulp, edges = digest.rounded
    marks = np.frombuffer(zlib.decompress(base64.b64decode(edges)), np.uint8)
    return _rounded_sha256(value, ulp, np.unpackbits(marks, count=array.size) > 0) == sha256


def _cells(value: Any) -> Floats:
    return np.asarray(np.ma.filled(value, 0)).ravel()


def _steps(cells: Floats, ulp: float) -> Floats:
    own = np.ldexp(1.0, np.maximum(np.frexp(cells)[1] - _OWN_BITS, -1074))
    return np.asarray(np.minimum(own, _STEP_ULPS * ulp))


def _rounded_sha256(value: Any, ulp: float, on_edge: NDArray[np.bool_]) -> str:
    cells = _cells(value)
    steps = _steps(cells, ulp)
    with np.errstate(all="ignore"):
        rounded = np.where(on_edge, np.floor(cells / steps), np.rint(cells / steps)) * steps
    rounded = np.where(np.isfinite(rounded), rounded, cells).reshape(np.shape(value))
    masked = np.ma.array(rounded, mask=np.ma.getmask(value))
    return _sha256(list(rounded) if isinstance(value, list) else masked)


def _sha256(value: Any) -> str:
    if isinstance(value, list) and (rows := as_array(value)) is not None:
        value = ["rows", _sha256(rows)]
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
        # A NaN's sign and payload depend on the processor.
        value = np.ma.array(np.where(value != value, np.nan, value), mask=np.ma.getmask(value))
    return hashlib.sha256(json.dumps(encode(value)).encode()).hexdigest()
