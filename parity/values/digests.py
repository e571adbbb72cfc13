"""Know a large array again without storing it: to the bit, and after its last bits have drifted."""

import base64
import hashlib
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.codec import encode
from parity.values.kinds import Digest, Floats, Rounded

MOST_ULPS = 4
# Cells are rounded to a step of 2^12 ulps of the largest, but each keeps at least 28 bits.
_STEP_ULPS, _OWN_BITS = 2**12, 28
_WIDEST_EDGE = 1 / 64  # of a step, on each side of its middle


def digest_of(array: NDArray[Any], *, may_drift: bool = False) -> Digest:
    return Digest(_sha256(array), _rounded(array) if may_drift else None)


def is_digest_of(digest: Digest, array: Any) -> bool:
    return isinstance(array, np.ndarray) and _sha256(array) == digest.sha256


def rounds_alike(digest: Digest, array: Any) -> bool:
    """Then each cell is within 1.1 steps of the one that was recorded."""
    if not (digest.rounded and isinstance(array, np.ndarray) and array.dtype == np.float64):
        return False
    sha256, ulp, edges = digest.rounded
    on_edge = np.frombuffer(base64.b64decode(edges), "<u4")
    return bool((on_edge < array.size).all()) and _rounded_sha256(array, ulp, on_edge) == sha256


def _rounded(array: NDArray[Any]) -> Rounded:
    """A cell that drift could carry across the middle of a step is listed, and rounded down."""
    cells = np.ma.filled(array, 0).ravel()
    ulp = float(np.spacing(np.abs(cells[np.isfinite(cells)]).max(initial=0) / 2) * 2)
    steps = _steps(cells, ulp)
    with np.errstate(all="ignore"):
        reach = np.minimum(MOST_ULPS * ulp / steps, _WIDEST_EDGE)
        on_edge = np.flatnonzero(np.abs(cells / steps % 1 - 0.5) <= reach)
    edges = base64.b64encode(on_edge.astype("<u4").tobytes()).decode()
    return Rounded(_rounded_sha256(array, ulp, on_edge), ulp, edges)


def _steps(cells: Floats, ulp: float) -> Floats:
    own = np.ldexp(1.0, np.maximum(np.frexp(cells)[1] - _OWN_BITS, -1074))
    return np.asarray(np.minimum(own, _STEP_ULPS * ulp))


def _rounded_sha256(array: NDArray[Any], ulp: float, on_edge: NDArray[Any]) -> str:
    cells = np.ma.filled(array, 0).ravel()
    steps = _steps(cells, ulp)
    with np.errstate(all="ignore"):
        counts = np.rint(cells / steps)
        counts[on_edge] = np.floor(cells[on_edge] / steps[on_edge])
        rounded = counts * steps
    rounded = np.where(np.isfinite(rounded), rounded, cells).reshape(array.shape)
    return _sha256(np.ma.array(rounded, mask=np.ma.getmask(array)))


def _sha256(array: NDArray[Any]) -> str:
    if array.dtype.kind == "f":  # a NaN's sign and payload depend on the processor
        array = np.ma.array(np.where(array != array, np.nan, array), mask=np.ma.getmask(array))
    return hashlib.sha256(json.dumps(encode(array)).encode()).hexdigest()
