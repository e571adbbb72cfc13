"""How the codec stores the cells of a NumPy array of numbers or strings.

The key beside "dtype" and "shape" tells the four forms apart:

- "data": raw bytes in Julia's column order, for the bridge;
- "values": a list that a reviewer can read, for text and for a short array in a recording;
- "base64": bytes in row order, for a long array in a recording;
- "zlib": compressed bytes in column order, for the data of a fitted model.
"""

import base64
import binascii
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from parity.values.blocks import blocks_of
from parity.values.input_columns import InputColumns
from parity.values.kinds import MISSING, NUMBER_DTYPES, with_missing

Tree = dict[str, Any]
_MOST_READABLE_ELEMENTS = 1_000


@dataclass(frozen=True)
class Base64:
    """Stands in a tree for the base64 text of a long array, which is then never held whole."""

    array: NDArray[Any]

    def pieces(self) -> Iterator[bytes]:
        """Yield the text, piece by piece."""
        rest = b""
        for block in blocks_of(self.array.shape):
            data = rest + _little_endian(np.ma.filled(self.array[block], 0)).tobytes()
            whole = len(data) - len(data) % 3  # any other length would be padded
            yield base64.b64encode(data[:whole])
            rest = data[whole:]
        yield base64.b64encode(rest)


def encode_for_julia(array: NDArray[Any]) -> Tree:
    """Return the tree that the bridge reads, with a byte for each cell to mark the missing ones."""
    data: list[Any] | memoryview
    if array.dtype == object:
        data = np.ma.filled(array, "").ravel("F").tolist()
    else:
        data = _little_endian(np.ma.filled(array, 0)).ravel("F").view(np.uint8).data
    absent = np.ma.getmaskarray(array).tobytes("F") if np.ma.is_masked(array) else None
    return _header(array) | {"data": data, "missing": absent}


def encode_for_recording(
    array: NDArray[Any], encode_cell: Callable[[Any], Any], *, is_lazy: bool
) -> Tree:
    """Return the tree that a recording holds: a list if it is short or is text, or else base64."""
    tree = _header(array)
    if array.dtype == object:
        return tree | {"values": array.ravel().tolist()}
    if array.size <= _MOST_READABLE_ELEMENTS:
        return tree | {"values": [encode_cell(cell) for cell in array.ravel().tolist()]}
    tree["base64"] = Base64(array) if is_lazy else b"".join(Base64(array).pieces()).decode()
    absent = np.ma.getmaskarray(array)
    if absent.any():
        tree["missing"] = _base64(np.packbits(absent).tobytes())
    return tree


def decode(
    tree: Tree, dtype_name: str, shape: list[int], decode_cell: Callable[[Any], Any]
) -> NDArray[Any]:
    """Return the array that a tree holds in any of the four forms, or raise ValueError."""
    is_text = dtype_name == "str"
    if not is_text and dtype_name not in NUMBER_DTYPES:
        raise ValueError(f"an array of {dtype_name}")
    dtype = np.dtype(object) if is_text else np.dtype(dtype_name).newbyteorder("<")
    order: Literal["C", "F"] = "C"
    match tree:
        case {"data": data, "missing": mask}:
            order = "F"
            cells = np.array(data, dtype) if is_text else np.frombuffer(data, dtype)
            absent = np.frombuffer(mask, bool) if mask else np.zeros(len(cells), bool)
        case {"values": list(values)}:
            absent = np.array([cell is None for cell in values], bool)
            read, filler = (str, "") if is_text else (decode_cell, 0)
            cells = np.array([filler if cell is None else read(cell) for cell in values], dtype)
        case {"zlib": str(text)}:
            order = "F"
            cells = np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)
            absent = np.zeros(len(cells), bool)
        case {"base64": str(text)}:
            cells = np.frombuffer(binascii.a2b_base64(text), dtype)  # b64decode copies the text
            bits = np.frombuffer(base64.b64decode(tree.get("missing", "AA==")), np.uint8)
            absent = np.unpackbits(bits, count=len(cells)).view(bool)
        case _:
            raise ValueError("an array without values")
    return with_missing(cells.reshape(shape, order=order), absent.reshape(shape, order=order))


def encode_columns(array: NDArray[Any], inputs: InputColumns) -> Tree:
    """Return the tree of a model's vector or matrix, naming each column that is among `inputs`."""
    columns = np.atleast_2d(array.T)
    names = [inputs.name_of(column) for column in columns]
    if not any(names):
        return _encode_compressed(array)
    parts = [name or _encode_compressed(cells) for name, cells in zip(names, columns, strict=True)]
    return {"type": "columns", "shape": list(array.shape), "columns": parts}


def decode_columns(
    parts: list[Any], shape: list[int], inputs: InputColumns, decode_part: Callable[[Any], Any]
) -> Any:
    """Return the array that `encode_columns` wrote, or MISSING if `inputs` lack a column of it."""
    rows = shape[0]
    named = inputs.of_length(rows)
    columns = [
        named.get(part, ()) if isinstance(part, str) else decode_part(part) for part in parts
    ]
    if any(len(column) != rows for column in columns):
        return MISSING
    return np.array(columns).T.reshape(shape)


def _encode_compressed(array: NDArray[Any]) -> Tree:
    # A model matrix can be far larger than its data, but then it is mostly zeros.
    return _header(array) | {"zlib": _base64(zlib.compress(_little_endian(array).tobytes("F")))}


def _header(array: NDArray[Any]) -> Tree:
    """Return the keys that all four forms have."""
    dtype = "str" if array.dtype == object else array.dtype.name
    return {"type": "array", "dtype": dtype, "shape": list(array.shape)}


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _little_endian(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(array.dtype.newbyteorder("<"), copy=False)
