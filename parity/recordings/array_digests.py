"""Know a large value again without storing it: to the bit, and after its last bits have drifted."""

import base64
import hashlib
import json
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.codec import encode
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
    halves = cells[np.isfinite(cells)] / 2  # so that nothing overflows
    if not halves.size:
        return 0.0
    ulp = float(np.spacing(np.abs(halves).max())) * 2
    return _MOST_ULPS * ulp + float(np.ptp(halves)) * (2 * share_of_spread)


def digest_of(value: Any, *, may_drift: bool = False) -> Digest:
    """Return the digest of a value. Only an array or rows of float64 may drift."""
    if not may_drift:
        return Digest(_sha256(value))
    cells = _cells(value)
    limit = drift_limit(cells, _SHARE_OF_SPREAD)
    unit = math.ldexp(1.0, math.frexp(limit / _DRIFT_UNITS)[1])  # the next power of two
    steps = _steps(cells, unit, _OWN_BITS)
    # A cell that drift could carry across the middle of a step is marked, and rounded down.
    with np.errstate(all="ignore"):
        on_edge = np.abs(cells / steps % 1 - 0.5) <= _EDGE
    edges = base64.b64encode(zlib.compress(np.packbits(on_edge).tobytes())).decode()
    rounded = Rounded(_rounded_sha256(value, steps, on_edge), unit, edges, _OWN_BITS)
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
    steps = _steps(_cells(value), unit, own_bits)
    return _rounded_sha256(value, steps, np.unpackbits(marks, count=array.size) > 0) == sha256


def _cells(value: Any) -> Floats:
    return np.asarray(np.ma.filled(value, 0)).ravel()


def _steps(cells: Floats, unit: float, own_bits: int) -> Floats:
    """Return the step to which each cell is rounded: finer for small cells."""
    own = np.ldexp(1.0, np.maximum(np.frexp(cells)[1] - own_bits, -1074))
    return np.asarray(np.minimum(own, _STEP_UNITS * unit))


def _rounded_sha256(value: Any, steps: Floats, on_edge: NDArray[np.bool_]) -> str:
    """Hash the value with its cells rounded: down where they are on an edge, else to nearest."""
    cells = _cells(value)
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
