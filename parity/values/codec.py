"""Plain values as trees of JSON's types, without loss.

Recordings and the bridge use the same trees. For Julia, non-finite numbers stay
numbers and arrays are raw bytes in Julia's column order.
"""

import base64
import datetime
import json
import math
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.errors import ParityError
from parity.values import times
from parity.values.columns import InputColumns
from parity.values.kinds import (
    DEEPEST,
    MISSING,
    NUMBER_DTYPES,
    Categorical,
    Digest,
    Fitted,
    Problem,
    Record,
    Rounded,
    Source,
    Sparse,
    Thrown,
    with_missing,
)

MOST_READABLE_ELEMENTS = 1_000
_MOST_DECIMAL_BITS = 14_000  # Python refuses to write or read over 4,300 digits
_JULIAS_TIMES = {"datetime64[D]", "datetime64[ms]"} | {
    f"timedelta64[{unit}]" for unit in ("Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns")
}
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
_NO_INPUTS = InputColumns(None)


def encode(value: Any, *, for_julia: bool = False, inputs: InputColumns = _NO_INPUTS) -> Any:
    def inner(item: Any) -> Any:
        return encode(item, for_julia=for_julia, inputs=inputs)

    match value:
        case float() if not for_julia and not math.isfinite(value):
            return json.dumps(value)
        case str() if value in _NOT_FINITE:
            return {"type": "string", "value": value}
        case int() if not for_julia and value.bit_length() > _MOST_DECIMAL_BITS:
            return {"type": "integer", "hexadecimal": f"{value:x}"}
        case None | int() | float() | str():
            return value
        case np.ndarray() | np.generic() if value.dtype.kind in "mM":
            if for_julia and value.dtype.name not in _JULIAS_TIMES:
                raise ParityError(
                    f"Julia has no {value.dtype.name}: its DateTime counts milliseconds. "
                    "Round the times, or pass their ticks as integers"
                )
            ticks = value.view(np.int64) if value.ndim else int(value.view(np.int64))
            return {"type": "ticks", "dtype": value.dtype.name, "ticks": inner(ticks)}
        case datetime.time():
            return {"type": "time", "value": value.isoformat()}
        case range():
            return {"type": "range", "parts": [value.start, value.stop, value.step]}
        case Sparse():
            return {"type": "sparse", "shape": list(value.shape)} | {
                name: inner(getattr(value, name)) for name in ("rows", "columns", "values")
            }
        case Source():
            return {"type": "source", "text": value.text}
        case Thrown():
            return {"type": "thrown", "kind": value.kind}
        case np.number():
            return {"type": "scalar", "dtype": value.dtype.name, "value": inner(value.item())}
        case complex():
            return {"type": "complex", "parts": [inner(value.real), inner(value.imag)]}
        case list():
            return [inner(item) for item in value]
        case tuple():
            return {"type": "tuple", "items": [inner(item) for item in value]}
        case Record() if for_julia:  # as a list, since Julia's Dict keeps no order
            items = [[inner(key), inner(value[key])] for key in value]
            return {"type": "record", "items": items, "is_table": value.is_table}
        case Record():
            return {"type": "record", "fields": {name: inner(item) for name, item in value.items()}}
        case dict():
            # The order in which a Dict is filled can move the order in which Julia walks it.
            keys = sorted(value, key=repr) if for_julia else value
            return {"type": "dict", "items": [[inner(key), inner(value[key])] for key in keys]}
        case Fitted():
            return {
                "type": "fitted",
                "fields": {name: inner(item) for name, item in vars(value).items()},
            }
        case Problem():
            parts = {
                name: _by_columns(item, inputs) if isinstance(item, np.ndarray) else inner(item)
                for name, item in vars(value).items()
            }
            return {"type": "problem", "fields": parts}
        case Digest():
            rounded = {"rounded": value.rounded._asdict()} if value.rounded else {}
            return {"type": "digest", "sha256": value.sha256, **rounded}
        case Categorical():
            labels, levels = inner(value.labels), inner(value.levels)
            return {
                "type": "categorical",
                "labels": labels,
                "levels": levels,
                "ordered": value.ordered,
            }
        case np.ndarray():
            return _encode_array(value, for_julia=for_julia)
    assert value is MISSING, value
    return {"type": "missing"}


def decode(tree: Any, depth: int = 0, *, inputs: InputColumns = _NO_INPUTS) -> Any:
    """Raises ValueError or TypeError on a tree that `encode` can't have made.

    A fitted model loses its problem if `inputs` lack a column that it names.
    """

    def inner(item: Any) -> Any:
        return decode(item, depth + 1, inputs=inputs)

    if depth > DEEPEST + 3:
        raise ValueError(f"nested more than {DEEPEST} deep")
    match tree:
        case str():
            return float(tree) if tree in _NOT_FINITE else tree
        case None | int() | float():
            return tree
        case list():
            return [inner(item) for item in tree]
        case {"type": "missing"}:
            return MISSING
        case {"type": "string", "value": str(text)}:
            return text
        case {"type": "complex", "parts": [real, imaginary]}:
            return complex(inner(real), inner(imaginary))
        case {"type": "tuple", "items": list(items)}:
            return tuple(map(inner, items))
        case {"type": "record", "fields": dict(fields)}:
            return Record((name, inner(item)) for name, item in fields.items())
        case {"type": "fitted" | "problem" as kind, "fields": dict(fields)}:
            parts_by_name = {name: inner(item) for name, item in fields.items()}
            if kind == "problem" and any(each is MISSING for each in parts_by_name.values()):
                return None
            return (Fitted if kind == "fitted" else Problem)(**parts_by_name)
        case {"type": "dict" | "record" as kind, "items": list(items)}:
            entries = {inner(key): inner(item) for key, item in items}
            if len(entries) < len(items):
                raise ValueError('two keys that Python would see as one, such as :a and "a"')
            return Record(entries) if kind == "record" else entries
        case {"type": "integer", "hexadecimal": str(digits)}:
            return int(digits, 16)
        case {"type": "scalar", "dtype": str(dtype), "value": number} if dtype in NUMBER_DTYPES:
            return np.dtype(dtype).type(inner(number))
        case {"type": "ticks", "dtype": str(dtype), "ticks": ticks} if "time" in dtype:
            cells = np.asanyarray(inner(ticks), np.int64)
            return times.from_array(cells.view(dtype)) if cells.ndim else cells.view(dtype)[()]
        case {"type": "time", "value": str(text)}:
            return datetime.time.fromisoformat(text)
        case {"type": "range", "parts": [int(start), int(stop), int(step)]}:
            return range(start, stop, step)
        case {"type": "sparse", "shape": [int(height), int(width)]}:
            parts = (inner(tree.get(name)) for name in ("rows", "columns", "values"))
            return Sparse((height, width), *parts)
        case {"type": "source", "text": str(text)}:
            return Source(text)
        case {"type": "thrown", "kind": str(kind)}:
            return Thrown(kind)
        case {"type": "digest", "sha256": str(sha256)}:
            return Digest(sha256, Rounded(**tree["rounded"]) if "rounded" in tree else None)
        case {"type": "columns", "shape": [int(rows), *_] as shape, "columns": list(parts)}:
            named = inputs.of_length(rows)
            columns = [
                named.get(each, ()) if isinstance(each, str) else inner(each) for each in parts
            ]
            is_whole = all(len(each) == rows for each in columns)
            return np.array(columns).T.reshape(shape) if is_whole else MISSING
        case {"type": "categorical", "labels": labels, "levels": levels, "ordered": bool(ordered)}:
            return Categorical(inner(labels), inner(levels), ordered)
        case {"type": "array", "dtype": str(dtype), "shape": list(shape)}:
            return _decode_array(tree, dtype, shape)
    raise ValueError("a value of an unknown type")


def _encode_array(array: NDArray[Any], *, for_julia: bool) -> dict[str, Any]:
    is_text = array.dtype == object
    absent, cells = np.ma.getmaskarray(array), np.ma.filled(array, "" if is_text else 0)
    tree = {
        "type": "array",
        "dtype": "str" if is_text else array.dtype.name,
        "shape": list(array.shape),
    }
    if for_julia:
        data = cells.ravel("F").tolist() if is_text else _little_endian(cells).tobytes("F")
        return tree | {"data": data, "missing": absent.tobytes("F") if absent.any() else None}
    if is_text:
        return tree | {"values": array.ravel().tolist()}
    if array.size <= MOST_READABLE_ELEMENTS:
        return tree | {"values": [encode(cell) for cell in array.ravel().tolist()]}
    tree["base64"] = base64.b64encode(_little_endian(cells).tobytes()).decode()
    if absent.any():
        tree["missing"] = base64.b64encode(np.packbits(absent).tobytes()).decode()
    return tree


def _by_columns(array: NDArray[Any], inputs: InputColumns) -> dict[str, Any]:
    """A column that is one of the inputs is only named."""
    columns = np.atleast_2d(array.T)
    if not any(names := list(map(inputs.name_of, columns))):
        return _deflated(array)
    parts = [name or _deflated(each) for name, each in zip(names, columns, strict=True)]
    return {"type": "columns", "shape": list(array.shape), "columns": parts}


def _deflated(array: NDArray[Any]) -> dict[str, Any]:
    """A model matrix can be far larger than its data, but then it is mostly zeros."""
    data = base64.b64encode(zlib.compress(_little_endian(array).tobytes("F"))).decode()
    return {"type": "array", "dtype": array.dtype.name, "shape": list(array.shape), "zlib": data}


def _decode_array(tree: dict[str, Any], name: str, shape: list[int]) -> NDArray[Any]:
    is_text = name == "str"
    if not is_text and name not in NUMBER_DTYPES:
        raise ValueError(f"an array of {name}")
    dtype = np.dtype(object) if is_text else np.dtype(name).newbyteorder("<")
    order: Any = "C"
    match tree:
        case {"data": data, "missing": mask}:
            cells, order = np.array(data, dtype) if is_text else np.frombuffer(data, dtype), "F"
            absent = np.frombuffer(mask, bool) if mask else np.zeros(len(cells), bool)
        case {"values": list(values)}:
            absent = np.array([cell is None for cell in values], bool)
            read, filler = (str, "") if is_text else (decode, 0)
            cells = np.array([filler if cell is None else read(cell) for cell in values], dtype)
        case {"zlib": str(text)}:
            cells, order = np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype), "F"
            absent = np.zeros(len(cells), bool)
        case {"base64": str(text)}:
            cells = np.frombuffer(base64.b64decode(text), dtype)
            bits = np.frombuffer(base64.b64decode(tree.get("missing", "AA==")), np.uint8)
            absent = np.unpackbits(bits, count=len(cells)).astype(bool)
        case _:
            raise ValueError("an array without values")
    return with_missing(cells.reshape(shape, order=order), absent.reshape(shape, order=order))


def _little_endian(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(array.dtype.newbyteorder("<"), copy=False)
