"""Convert users' objects to plain values."""

import dataclasses
import datetime
import enum
import math
import numbers
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from parity.errors import ParityError
from parity.values import times
from parity.values.both import Both
from parity.values.kinds import (
    DEEPEST,
    MISSING,
    NUMBER_DTYPES,
    Attributes,
    Categorical,
    Labelled,
    Record,
    Source,
    Sparse,
    with_missing,
)

# Python has no such scalar, and the type decides where Julia overflows and how it rounds.
_NARROW_DTYPES = NUMBER_DTYPES - {"bool", "int64", "float64", "complex128"}
_ARROW_NAMES = {"float": "float32", "halffloat": "float16"}
_ALREADY_PLAIN = frozenset({type(None), bool, int, float, complex, str, range, Categorical, Sparse})


class _Place(NamedTuple):
    name: str
    is_result: bool
    depth: int = 0

    def inside(self, step: str = "") -> "_Place":
        if self.depth >= DEEPEST:
            raise ParityError(
                f"{self.name[:40]} is nested more than {DEEPEST} deep, or contains itself"
            )
        return _Place(self.name + step, self.is_result, self.depth + 1)


def to_plain(value: Any, where: str = "the value") -> Any:
    """The plain form of an argument. It may share memory with `value`."""
    return _plain(value, _Place(where, is_result=False))


def result_to_plain(value: Any, where: str = "the port's result") -> Any:
    """A result never goes to Julia, so it may also hold labels, long numbers and any object."""
    return _plain(value, _Place(where, is_result=True))


def argument_names(args: Sequence[Any], kwargs: Iterable[str]) -> list[str]:
    return [*(f"args[{index}]" for index in range(len(args))), *(f"kwargs.{key}" for key in kwargs)]


def library_of(value: Any) -> str | None:
    """Which data frame library the value, or a class that it extends, comes from."""
    libraries = (kind.__module__.partition(".")[0] for kind in type(value).__mro__)
    return next((name for name in libraries if name in ("pandas", "polars", "pyarrow")), None)


def fields_of(value: Any) -> dict[str, Any] | None:
    """The fields of a named tuple or a dataclass, or the columns of a data frame."""
    if isinstance(value, Record):
        return value
    if isinstance(value, tuple):
        return dict(value._asdict()) if hasattr(value, "_asdict") else None
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    attribute = "column_names" if hasattr(type(value), "column_names") else "columns"
    if not (hasattr(type(value), attribute) and library_of(value)):
        return None
    names = list(getattr(value, attribute))
    if len(set(map(str, names))) < len(names):
        raise ParityError("a data frame has two columns of the same name")
    return {str(name): value[name] for name in names}


def pack(items: list[Any]) -> Any:
    """A list of numbers, strings or dates is an array. None in it is missing."""
    absent = [item is None or item is MISSING for item in items]
    kinds = {type(item) for item, gone in zip(items, absent, strict=True) if not gone}
    if not kinds:
        return [MISSING] * len(items)
    are_times = kinds in ({np.datetime64}, {np.timedelta64})
    are_numbers = all(
        kind in (int, float, complex) or kind.__name__ in _NARROW_DTYPES for kind in kinds
    )
    if kinds not in ({str}, {bool}) and not are_numbers and not are_times:
        return items
    first = items[absent.index(False)]
    filler = np.array("NaT", first.dtype)[()] if are_times else type(first)()
    cells = [filler if gone else item for item, gone in zip(items, absent, strict=True)]
    dtype = object if str in kinds else None if are_times else np.result_type(*kinds)
    try:
        return with_missing(np.array(cells, dtype), np.array(absent))
    except OverflowError:  # integers beyond 64 bits
        return items


def _plain(value: Any, place: _Place) -> Any:
    if type(value) in _ALREADY_PLAIN or value is MISSING:
        return value
    if isinstance(value, np.generic | np.ndarray):
        return _from_array(value, place) if value.ndim else _from_numpy_scalar(value, place)
    if isinstance(value, Both):
        return Source(value.julia)
    if (fields := fields_of(value)) is not None:
        return _from_fields(value, fields, place)
    if isinstance(value, list) and set(map(type, value)) <= {float}:
        return np.array(value, np.float64)
    if isinstance(value, list | tuple):
        items = [_plain(item, place.inside(f"[{index}]")) for index, item in enumerate(value)]
        return tuple(items) if isinstance(value, tuple) else pack(items)
    if isinstance(value, set | frozenset) and place.is_result:
        is_sortable = len({type(each) is str for each in value}) < 2
        return _plain(sorted(value, key=None if is_sortable else str), place)
    if hasattr(value, "tocsc"):  # scipy's, of which one format is also a dict
        return _from_sparse(value, place)
    if isinstance(value, Mapping):
        plain = {
            _key(key, place): _plain(item, place.inside(f"[{key!r}]"))
            for key, item in value.items()
        }
        if len(plain) < len(value):
            raise ParityError(f"{place.name} has two keys that Julia would see as one")
        return plain
    return _from_column(value, place) if hasattr(value, "__len__") else _from_scalar(value, place)


def _from_scalar(value: Any, place: _Place) -> Any:
    for kind in (bool, int, float, complex):
        if isinstance(value, kind):
            return kind(value)  # type: ignore[arg-type]
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return MISSING
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, datetime.date | datetime.timedelta):
        return times.from_python(value)
    if isinstance(value, datetime.time) and not value.tzinfo:
        return value
    if place.is_result and isinstance(value, numbers.Real | Decimal):  # mpmath's, or a Fraction
        return _as_float(value)
    if place.is_result and isinstance(value, numbers.Complex):
        return complex(value)
    return _unsupported(value, type(value).__name__, place)


def _as_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def _from_numpy_scalar(value: Any, place: _Place) -> Any:
    if np.ma.is_masked(value):
        return MISSING
    if value.dtype.kind in "mM":
        return MISSING if np.isnat(value) else times.from_array(np.reshape(value, 1))[0]
    if value.dtype.name in _NARROW_DTYPES:
        return value.dtype.type(value)
    item = value.item()
    return _from_scalar(item, place) if isinstance(item, np.generic) else _plain(item, place)


def _from_fields(value: Any, fields: dict[str, Any], place: _Place) -> Record | str:
    is_table = library_of(value) is not None
    record = Record((name, _plain(item, place.inside(f".{name}"))) for name, item in fields.items())
    if is_table or isinstance(value, Record):
        record.is_table = is_table
        return record
    record.type_name = type(value).__name__
    return record or record.type_name  # with no fields, as `Converged()`, its name is all it says


def _from_array(array: Any, place: _Place) -> Any:
    if array.dtype.name in NUMBER_DTYPES:
        if type(array) is np.ndarray:
            return array
        return with_missing(np.asarray(np.ma.filled(array, 0)), np.ma.getmaskarray(array))
    if array.dtype.kind in "mM":
        return times.from_array(array)
    if array.dtype.kind not in "OUT":
        return _unsupported(array, f"array of {array.dtype}", place)
    cells = _plain(array.ravel().tolist(), place.inside())
    if isinstance(cells, np.ndarray):
        return cells.reshape(array.shape)
    return _unsupported(array, "matrix of mixed objects", place) if array.ndim > 1 else cells


def _from_sparse(matrix: Any, place: _Place) -> Any:
    if matrix.ndim != 2:
        return _plain(matrix.toarray(), place)
    by_column = matrix.tocsc(copy=True)
    by_column.sum_duplicates()
    cells = by_column.tocoo()
    rows, columns = cells.row.astype(np.int64), cells.col.astype(np.int64)
    return Sparse(tuple(map(int, matrix.shape)), rows, columns, cells.data)  # type: ignore[arg-type]


def _from_column(column: Any, place: _Place) -> Any:
    library = library_of(column)
    if isinstance(column, str):
        return str.__str__(column)
    if library == "pandas" and hasattr(column, "isna") and hasattr(column, "dtype"):
        cells = _from_pandas(column, place)
        has_labels = place.is_result and isinstance(column, sys.modules["pandas"].Series)
        return Labelled(cells, column.index) if has_labels else cells
    if library == "polars" and hasattr(column, "to_list"):
        if column.dtype.is_temporal() and type(column.dtype).__name__ != "Time":
            return times.from_array(column.to_numpy())
        cells = _as_dtype(_plain(column.to_list(), place.inside()), str(column.dtype).lower())
        if type(column.dtype).__name__ == "Enum":
            return Categorical(cells, pack(column.dtype.categories.to_list()), ordered=True)
        return cells
    if library == "pyarrow" and hasattr(column, "to_pylist"):
        if hasattr(column.type, "ordered"):
            return _from_pandas(column.to_pandas(), place)
        dtype = _ARROW_NAMES.get(str(column.type), str(column.type))
        return _as_dtype(_plain(column.to_pylist(), place.inside()), dtype)
    if place.is_result and type(column).__module__.startswith("mpmath."):
        cells = np.array(column.tolist(), object)
        return _from_array(cells[:, 0] if column.cols == 1 else cells, place)
    return _from_scalar(column, place)


def _as_dtype(cells: Any, name: str) -> Any:
    return cells.astype(name) if name in _NARROW_DTYPES and isinstance(cells, np.ndarray) else cells


def _from_pandas(column: Any, place: _Place) -> Any:
    """pandas writes missing as NaN. Passed on as NaN, it would make `lm` return NaN silently."""
    absent, dtype = np.asarray(column.isna()), column.dtype
    if dtype.name in NUMBER_DTYPES and isinstance(dtype, np.dtype):
        # The NaN stays under the mask, so that a port's pandas result can also match Julia's NaN.
        return with_missing(np.asarray(column), absent)
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        filler = dtype.numpy_dtype.type(0).item()
        return with_missing(column.to_numpy(dtype.numpy_dtype, na_value=filler), absent)
    if isinstance(dtype, np.dtype) and dtype.kind in "mM":
        cells = np.asarray(column)
        return times.from_array(times.in_coarsest(cells, ("D", "ms") * (dtype.kind == "m")))
    cells = _from_array(np.where(absent, None, np.asarray(column, object)), place)  # type: ignore[call-overload]
    if dtype.name != "category":
        return cells
    levels = _plain(dtype.categories.tolist(), place.inside())
    return Categorical(cells, levels, bool(dtype.ordered))


def _key(key: Any, place: _Place) -> Any:
    plain = to_plain(key.item() if isinstance(key, np.number) else key, f"a key of {place.name}")
    if not isinstance(plain, str | int | float):
        raise ParityError(f"{place.name} has a key that is not a string or a number: {key!r:.40}")
    return plain


def _unsupported(value: Any, kind: str, place: _Place) -> Attributes:
    if place.is_result:
        return Attributes(value)
    raise ParityError(
        f"{place.name} has the unsupported type {kind}. Use numbers, strings, dates, lists, "
        "arrays, dicts, named tuples, dataclasses or data frames, or else parity.Both"
    )
