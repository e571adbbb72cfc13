"""Write plain values as trees of JSON's types, and read them back without loss.

A value that JSON lacks becomes `{"type": "its name", ...}`. Recordings and Julia's bridge use the
same trees, but for Julia, numbers that aren't finite stay numbers and arrays are raw bytes.

The kinds come in four groups: scalars, containers, arrays and stand-ins. Each group has a function
that encodes it and, just below, one that decodes it. A new kind needs a case in both, and a mention
where `_Encoder.encode` and `decode` choose the group, unless it is a scalar. Users keep their
recordings, so an existing tree must never change its meaning.
"""

import datetime
import hashlib
import json
import math
import os
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from parity.errors import ParityError
from parity.values import array_codec, times
from parity.values.array_codec import Base64, Tree
from parity.values.input_columns import InputColumns
from parity.values.kinds import (
    DEEPEST,
    MISSING,
    NUMBER_DTYPES,
    Categorical,
    Digest,
    Fitted,
    JuliaSource,
    Problem,
    Record,
    Rounded,
    Sparse,
    Thrown,
)

_MOST_DECIMAL_BITS = 14_000  # Python refuses to write or read over 4,300 digits
_JULIAS_TIMES = {"datetime64[D]", "datetime64[ms]"} | {
    f"timedelta64[{unit}]" for unit in ("Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns")
}
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")
_NO_INPUTS = InputColumns(None)
_GAP = os.urandom(16).hex()  # no text of the user's holds it
_UNKNOWN_TYPE = "a value of an unknown type"
_Decode = Callable[[Any], Any]  # decodes a part of the tree, one level further down


def encode(
    value: Any, *, for_julia: bool = False, is_lazy: bool = False, inputs: InputColumns = _NO_INPUTS
) -> Any:
    """Return the tree of a plain value, for a recording or else for Julia.

    A column of a fitted model that is among `inputs` is named, and not written again. A lazy tree
    takes no memory for its long arrays, but only `json_pieces` can write it.
    """
    return _Encoder(for_julia, is_lazy, inputs).encode(value)


def json_pieces(tree: Any, **options: Any) -> Iterator[bytes]:
    """Yield, piece by piece, what `json.dumps` gives with these options. The tree may be lazy."""
    arrays: list[Base64] = []

    def leave_gap(array: Base64) -> str:
        arrays.append(array)
        return _GAP

    first, *others = json.dumps(tree, default=leave_gap, **options).split(_GAP)
    yield first.encode()
    for array, text in zip(arrays, others, strict=True):
        yield from array.pieces()
        yield text.encode()


def sha256_of(tree: Any, **options: Any) -> str:
    """Return the SHA-256 of a tree as JSON, which is written with `json.dumps`'s options."""
    digest = hashlib.sha256()
    for piece in json_pieces(tree, **options):
        digest.update(piece)
    return digest.hexdigest()


class _Encoder(NamedTuple):
    """Encodes a value and its parts, under the options of one call of `encode`."""

    for_julia: bool
    is_lazy: bool
    inputs: InputColumns

    def encode(self, value: Any) -> Any:
        """Return the tree of a value of any group."""
        match value:
            case None | int() | float() | str():
                return _encode_builtin(value, self)
            case list() | tuple() | dict() | Fitted() | Problem():
                return _encode_container(value, self)
            case np.ndarray() | range() | Sparse() | Categorical():
                return _encode_array(value, self)
            case JuliaSource() | Thrown() | Digest():
                return _encode_stand_in(value)
        return _encode_scalar(value, self)


def decode(tree: Any, depth: int = 0, *, inputs: InputColumns = _NO_INPUTS) -> Any:
    """Return the plain value of a tree, which lies `depth` levels inside another.

    Raise ValueError or TypeError on a tree that `encode` can't have made. A fitted model loses its
    problem if `inputs` lack a column that it names.
    """

    def decode_part(part: Any) -> Any:
        return decode(part, depth + 1, inputs=inputs)

    if depth > DEEPEST + 3:
        raise ValueError(f"nested more than {DEEPEST} deep")
    match tree:
        case str():
            return float(tree) if tree in _NOT_FINITE else tree
        case None | int() | float():
            return tree
        case list() | {"type": "tuple" | "record" | "dict" | "fitted" | "problem"}:
            return _decode_container(tree, decode_part)
        case {"type": "array" | "ticks" | "range" | "sparse" | "categorical" | "columns"}:
            return _decode_array(tree, decode_part, inputs)
        case {"type": "source" | "thrown" | "digest"}:
            return _decode_stand_in(tree)
    return _decode_scalar(tree, decode_part)


# Scalars


def _encode_builtin(value: int | float | str | None, encoder: _Encoder) -> Any:
    """Return a value of one of JSON's own types as it is, unless JSON would lose it."""
    match value:
        case float() if not encoder.for_julia and not math.isfinite(value):
            return json.dumps(value)
        case str() if value in _NOT_FINITE:
            return {"type": "string", "value": value}
        case int() if not encoder.for_julia and value.bit_length() > _MOST_DECIMAL_BITS:
            return {"type": "integer", "hexadecimal": f"{value:x}"}
    return value


def _encode_scalar(value: Any, encoder: _Encoder) -> Tree:
    match value:
        case np.datetime64() | np.timedelta64():
            return _encode_ticks(value, encoder)
        case datetime.time():
            return {"type": "time", "value": value.isoformat()}
        case np.number():
            number = encoder.encode(value.item())
            return {"type": "scalar", "dtype": value.dtype.name, "value": number}
        case complex():
            return {"type": "complex", "parts": encoder.encode([value.real, value.imag])}
    assert value is MISSING, value
    return {"type": "missing"}


def _decode_scalar(tree: Any, decode_part: _Decode) -> Any:
    match tree:
        case {"type": "missing"}:
            return MISSING
        case {"type": "string", "value": str(text)}:
            return text
        case {"type": "integer", "hexadecimal": str(digits)}:
            return int(digits, 16)
        case {"type": "time", "value": str(text)}:
            return datetime.time.fromisoformat(text)
        case {"type": "scalar", "dtype": str(dtype), "value": number} if dtype in NUMBER_DTYPES:
            return np.dtype(dtype).type(decode_part(number))
        case {"type": "complex", "parts": [real, imaginary]}:
            return complex(decode_part(real), decode_part(imaginary))
    raise ValueError(_UNKNOWN_TYPE)


# Containers


def _encode_container(value: Any, encoder: _Encoder) -> Any:
    def items(keys: Any) -> list[list[Any]]:
        return [[encoder.encode(key), encoder.encode(value[key])] for key in keys]

    match value:
        case list():
            return [encoder.encode(item) for item in value]
        case tuple():
            return {"type": "tuple", "items": [encoder.encode(item) for item in value]}
        case Record() if encoder.for_julia:  # as a list, since Julia's Dict keeps no order
            return {"type": "record", "items": items(value), "is_table": value.is_table}
        case Record():
            return {"type": "record", "fields": _encode_fields(value, encoder)}
        case dict():
            # The order in which a Dict is filled can move the order in which Julia walks it.
            keys = sorted(value, key=repr) if encoder.for_julia else value
            return {"type": "dict", "items": items(keys)}
        case Fitted():
            return {"type": "fitted", "fields": _encode_fields(vars(value), encoder)}
    return _encode_problem(value, encoder)


def _decode_container(tree: Any, decode_part: _Decode) -> Any:
    match tree:
        case list():
            return [decode_part(item) for item in tree]
        case {"type": "tuple", "items": list(items)}:
            return tuple(map(decode_part, items))
        case {"type": "record", "fields": dict(fields)}:
            return _decode_fields(fields, decode_part)
        case {"type": "dict" | "record" as kind, "items": list(items)}:
            entries = {decode_part(key): decode_part(item) for key, item in items}
            if len(entries) < len(items):
                raise ValueError('two keys that Python would see as one, such as :a and "a"')
            return Record(entries) if kind == "record" else entries
        case {"type": "fitted", "fields": dict(fields)}:
            return Fitted(**_decode_fields(fields, decode_part))
        case {"type": "problem", "fields": dict(fields)}:
            parts = _decode_fields(fields, decode_part)
            lacks_a_column = any(part is MISSING for part in parts.values())
            return None if lacks_a_column else Problem(**parts)
    raise ValueError(_UNKNOWN_TYPE)


def _encode_fields(fields: dict[str, Any], encoder: _Encoder) -> Tree:
    return {name: encoder.encode(item) for name, item in fields.items()}


def _decode_fields(fields: Tree, decode_part: _Decode) -> Record:
    return Record((name, decode_part(item)) for name, item in fields.items())


def _encode_problem(problem: Problem, encoder: _Encoder) -> Tree:
    fields = {}
    for name, item in vars(problem).items():
        if isinstance(item, np.ndarray):
            fields[name] = array_codec.encode_columns(item, encoder.inputs)
        else:
            fields[name] = encoder.encode(item)
    return {"type": "problem", "fields": fields}


# Arrays


def _encode_array(value: Any, encoder: _Encoder) -> Tree:
    match value:
        case range():
            return {"type": "range", "parts": [value.start, value.stop, value.step]}
        case Sparse():
            return {
                "type": "sparse",
                "shape": list(value.shape),
                "rows": encoder.encode(value.rows),
                "columns": encoder.encode(value.columns),
                "values": encoder.encode(value.values),
            }
        case Categorical():
            return {
                "type": "categorical",
                "labels": encoder.encode(value.labels),
                "levels": encoder.encode(value.levels),
                "ordered": value.ordered,
            }
    if value.dtype.kind in "mM":
        return _encode_ticks(value, encoder)
    if encoder.for_julia:
        return array_codec.encode_for_julia(value)
    return array_codec.encode_for_recording(value, encoder.encode, is_lazy=encoder.is_lazy)


def _decode_array(tree: Any, decode_part: _Decode, inputs: InputColumns) -> Any:
    match tree:
        case {"type": "array", "dtype": str(dtype), "shape": list(shape)}:
            return array_codec.decode(tree, dtype, shape, decode)
        case {"type": "ticks", "dtype": str(dtype), "ticks": ticks} if "time" in dtype:
            cells = np.asanyarray(decode_part(ticks), np.int64).view(dtype)
            return times.from_array(cells) if cells.ndim else cells[()]
        case {"type": "range", "parts": [int(start), int(stop), int(step)]}:
            return range(start, stop, step)
        case {"type": "sparse", "shape": [int(height), int(width)]}:
            parts = (decode_part(tree.get(name)) for name in ("rows", "columns", "values"))
            return Sparse((height, width), *parts)
        case {"type": "categorical", "labels": labels, "levels": levels, "ordered": bool(ordered)}:
            return Categorical(decode_part(labels), decode_part(levels), ordered)
        case {"type": "columns", "shape": [int(), *_] as shape, "columns": list(parts)}:
            return array_codec.decode_columns(parts, shape, inputs, decode_part)
    raise ValueError(_UNKNOWN_TYPE)


def _encode_ticks(value: Any, encoder: _Encoder) -> Tree:
    """Write a date, a duration or an array of them as counts of their unit."""
    if encoder.for_julia and value.dtype.name not in _JULIAS_TIMES:
        raise ParityError(
            f"Julia has no {value.dtype.name}: its DateTime counts milliseconds. "
            "Round the times, or pass their ticks as integers"
        )
    ticks = value.view(np.int64) if value.ndim else int(value.view(np.int64))
    return {"type": "ticks", "dtype": value.dtype.name, "ticks": encoder.encode(ticks)}


# Stand-ins: for an argument, for a result, and for a large input


def _encode_stand_in(value: JuliaSource | Thrown | Digest) -> Tree:
    match value:
        case JuliaSource():
            return {"type": "source", "text": value.text}
        case Thrown():
            return {"type": "thrown", "kind": value.kind}
        case Digest():
            rounded = {"rounded": value.rounded._asdict()} if value.rounded else {}
            return {"type": "digest", "sha256": value.sha256, **rounded}


def _decode_stand_in(tree: Any) -> JuliaSource | Thrown | Digest:
    match tree:
        case {"type": "source", "text": str(text)}:
            return JuliaSource(text)
        case {"type": "thrown", "kind": str(kind)}:
            return Thrown(kind)
        case {"type": "digest", "sha256": str(sha256)}:
            return Digest(sha256, Rounded(**tree["rounded"]) if "rounded" in tree else None)
    raise ValueError(_UNKNOWN_TYPE)
