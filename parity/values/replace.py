"""Put other numbers into a copy of the user's own objects, keeping their types."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.both import copy_dataclass
from parity.values.kinds import Digest, JuliaSource, Sparse
from parity.values.plain import fields_of, library_of, to_plain


def with_numbers(original: Any, plain: Any) -> Any:
    """Return a copy of `original` with the floats of `plain`, a plain value of its structure."""
    if isinstance(plain, Digest | JuliaSource | str):
        return original
    if isinstance(original, float | complex | np.inexact):
        return type(original)(plain)
    if isinstance(plain, Sparse):
        by_column = original.tocsc(copy=True)
        by_column.sum_duplicates()
        by_column.data = with_numbers(by_column.data, plain.values)
        return by_column.asformat(original.format)
    if (fields := fields_of(original)) is not None:
        new_fields = {name: with_numbers(item, plain[name]) for name, item in fields.items()}
        return with_fields(original, new_fields)
    if isinstance(original, Mapping):
        result = copy.copy(original) if isinstance(original, dict) else {}
        result.update({key: with_numbers(item, plain[key]) for key, item in original.items()})
        return result
    if isinstance(original, list | tuple) and not isinstance(plain, np.ndarray):
        return type(original)(map(with_numbers, original, plain))
    if not isinstance(plain, np.ndarray) or plain.dtype.kind not in "fc":
        return original
    return _with_cells(original, plain)


def _with_cells(original: Any, plain: NDArray[Any]) -> Any:
    """Return a copy of a list, an array or a column with other floats, and the same gaps."""
    present, cells = ~np.ma.getmaskarray(plain), np.ma.getdata(plain)
    if isinstance(original, list):
        numbers = cells.tolist() if cells.dtype.name in ("float64", "complex128") else cells
        return [
            new if kept else old for old, new, kept in zip(original, numbers, present, strict=True)
        ]
    match library_of(original):
        case "polars":
            return type(original)(original.name, cells).scatter(np.flatnonzero(~present), None)
        case "pyarrow":
            import pyarrow

            return pyarrow.array(cells, mask=~present)
        case "pandas":
            if to_plain(original).dtype.kind in "iu":
                original = original.astype(float)
            return original.where(~present, cells)
    result = original.astype(object if original.dtype == object else cells.dtype)
    result[present] = cells[present]
    return result


def with_fields(original: Any, fields: dict[str, Any]) -> Any:
    """Return a copy of a named tuple, a dataclass or a table, with other values in its fields."""
    if isinstance(original, tuple):
        return original._replace(**fields)  # type: ignore[attr-defined]
    if dataclasses.is_dataclass(original):
        return copy_dataclass(original, fields)
    match library_of(original):
        case "pandas":
            result = original.copy()
            for position, column in enumerate(fields.values()):
                result.isetitem(position, column)
            return result
        case "pyarrow":
            return type(original).from_pydict(fields)
    return type(original)(fields)
