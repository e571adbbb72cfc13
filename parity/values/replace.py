"""Put recorded numbers into a copy of the user's own objects, keeping their types."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.values.codec import Digest
from parity.values.plain import fields_of, library_of, to_plain


def with_numbers(original: Any, recorded: Any) -> Any:
    """`recorded` is a plain value with the structure of `original`."""
    if isinstance(recorded, Digest | str):  # neither can have drifted
        return copy.deepcopy(original)
    if isinstance(original, float | complex | np.inexact):
        return type(original)(recorded)
    if (fields := fields_of(original)) is not None:
        return _with_fields(
            original, {name: with_numbers(item, recorded[name]) for name, item in fields.items()}
        )
    if isinstance(original, Mapping):
        result = copy.copy(original) if isinstance(original, dict) else {}
        result.update({key: with_numbers(item, recorded[key]) for key, item in original.items()})
        return result
    if isinstance(original, list | tuple):
        return type(original)(map(with_numbers, original, recorded))
    plain = to_plain(original)
    if not isinstance(plain, np.ndarray) or plain.dtype.kind not in "fc":
        return copy.deepcopy(original)
    present, cells = ~np.ma.getmaskarray(plain), np.ma.getdata(recorded).astype(plain.dtype)
    match library_of(original):
        case "polars":
            return type(original)(
                original.name, np.ma.array(cells, mask=~present).tolist(), original.dtype
            )
        case "pyarrow":
            import pyarrow

            return pyarrow.array(cells, mask=~present).cast(original.type)
        case "pandas":
            return original.where(~present, cells)
    result = original.copy()
    result[present] = cells[present]
    return result


def _with_fields(original: Any, fields: dict[str, Any]) -> Any:
    if isinstance(original, tuple):
        return original._replace(**fields)  # type: ignore[attr-defined]
    if dataclasses.is_dataclass(original):
        result: Any = copy.copy(original)
        for name, value in fields.items():
            object.__setattr__(result, name, value)  # it may be frozen
        return result
    match library_of(original):
        case "pandas":
            result = original.copy()
            for position, column in enumerate(fields.values()):
                result.isetitem(position, column)
            return result
        case "pyarrow":
            return type(original).from_pydict(fields)
    return type(original)(fields)
