"""Give a value the form of the one opposite it, where the two hold the same thing."""

import unicodedata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values import times
from parity.values.kinds import MISSING, Attributes, Categorical, Fitted, Labelled, Record, Sparse
from parity.values.plain import result_to_plain

TYPE_NAME = "typeof"  # the field that the bridge adds to a struct whose name matters
CELLS_KEY = "<cells>"  # beside the fields of a package's struct that is also an array or a number
_LONGEST_RANGE = 10**7


def like(value: Any, opposite: Any) -> Any:
    match value:
        case dict() if CELLS_KEY in value:
            if isinstance(opposite, dict | Attributes):
                return Record((name, item) for name, item in value.items() if name != CELLS_KEY)
            return like(value[CELLS_KEY], opposite)
        case Labelled():
            cells = like(value.cells, opposite)
            return _by_label(cells, list(value.labels)) if isinstance(opposite, dict) else cells
        case Categorical():
            return value.labels
        case Attributes() if isinstance(opposite, dict):
            return _offered(value.holder, opposite)
        case Record() if value.type_name and isinstance(opposite, dict) and TYPE_NAME in opposite:
            return {TYPE_NAME: value.type_name} | value
        case range() if value[_LONGEST_RANGE:]:
            return Record(first=value[0], step=value.step, last=value[-1])
        case range():
            return np.arange(value.start, value.stop, value.step)
        case Sparse() if isinstance(opposite, np.ndarray) and opposite.shape == value.shape:
            return value.dense()
        case list() | tuple() if value and getattr(opposite, "ndim", 0) > 1:
            return _stacked(value)
    return value


def is_cells(value: Any) -> bool:
    return not isinstance(value, dict | list | tuple | Sparse | Attributes | Fitted)


def as_cells(value: Any, opposite: Any) -> NDArray[Any]:
    if type(value) is int and isinstance(opposite, float) and 2**63 <= abs(value) < 2**1023:
        value = float(value)
    if value is None or value is MISSING:
        return np.ma.MaskedArray(0.0, True)
    # An integer beyond 64 bits becomes an object, and is then compared exactly, like text.
    cells = np.asanyarray(value, object if isinstance(value, str) else None)
    return times.as_text(cells) if cells.dtype.kind in "mM" else cells


def sparse_cells(left: Sparse, right: Sparse) -> tuple[NDArray[np.int64], ...]:
    """The positions that either one stores, and the cells of each there."""
    keys = [each.columns * left.shape[0] + each.rows for each in (left, right)]
    stored = np.union1d(*keys)
    cells = [np.zeros(len(stored), each.values.dtype) for each in (left, right)]
    for matrix, own, filled in zip((left, right), keys, cells, strict=True):
        filled[np.searchsorted(stored, own)] = matrix.values
    return np.column_stack(divmod(stored, left.shape[0] or 1)[::-1]), *cells


def kind_of(value: Any) -> str:
    if isinstance(value, dict):
        return f"the fields {', '.join(map(str, value)):.60}"
    if isinstance(value, list | tuple):
        return f"{len(value)} items"
    if isinstance(value, Fitted):
        return repr(value)
    if isinstance(value, Attributes):
        return f"an object of type {type(value.holder).__name__}"
    if isinstance(value, np.ndarray | Sparse) and value.shape:
        return f"shape {value.shape}"
    return f"the single value {value!r:.30}"


def _by_label(cells: Any, labels: list[Any]) -> Any:
    if len(set(labels)) < len(labels):
        return cells  # no dict can stand for it
    keys = (label.item() if isinstance(label, np.generic) else label for label in labels)
    if not isinstance(cells, np.ndarray):
        return dict(zip(keys, cells, strict=True))
    return {key: cells[index : index + 1].reshape(()) for index, key in enumerate(keys)}


def _offered(holder: object, wanted: dict[Any, Any]) -> dict[Any, Any]:
    offered: dict[Any, Any] = {TYPE_NAME: type(holder).__name__} if TYPE_NAME in wanted else {}
    for key in wanted:
        name = unicodedata.normalize("NFKC", str(key))  # as Python does to the names in its source
        if hasattr(holder, name) and not callable(attribute := getattr(holder, name)):
            offered[key] = result_to_plain(attribute)
    return offered


def _stacked(rows: list[Any] | tuple[Any, ...]) -> Any:
    """Equal rows opposite a matrix are one field, not one a row."""
    if all(isinstance(row, np.ndarray) and row.shape == rows[0].shape for row in rows):
        return np.ma.stack(rows) if any(map(np.ma.is_masked, rows)) else np.stack(rows)
    return rows
