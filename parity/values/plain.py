"""Convert users' objects to plain values."""

import dataclasses
import enum
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg.inputs import frame_names
from parity.errors import ParityError

DEEPEST = 50
NUMBER_DTYPES = frozenset(
    {"bool", "float16", "float32", "float64", "complex64", "complex128"}
    | {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}
)
# Python has no such scalar, and the type decides where Julia overflows and how it rounds.
_NARROW_DTYPES = NUMBER_DTYPES - {"bool", "int64", "float64", "complex128"}
_ARROW_NAMES = {"float": "float32", "halffloat": "float16"}


class _Missing(enum.Enum):
    MISSING = "missing"

    def __repr__(self) -> str:
        return "missing"


MISSING = _Missing.MISSING


class Record(dict[str, Any]):
    """Named fields, or a table's columns: a NamedTuple in Julia."""

    type_name: str | None = None  # of the dataclass or named tuple that it came from


@dataclasses.dataclass(frozen=True)
class Categorical:
    labels: NDArray[Any]
    levels: NDArray[Any]
    ordered: bool


def to_plain(value: Any, where: str = "the value", depth: int = 0) -> Any:
    """The plain form. It may share memory with `value`."""
    if depth > DEEPEST:
        raise ParityError(f"{where[:40]} is nested more than {DEEPEST} deep, or contains itself")
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        if value.dtype.kind in "mM":
            raise _unsupported(where, str(value.dtype))
        if value.dtype.name in _NARROW_DTYPES and not np.ma.is_masked(value):
            return value.dtype.type(value)
        value = MISSING if np.ma.is_masked(value) else value.item()
    if value is None or value is MISSING or isinstance(value, Categorical):
        return value
    for kind in (bool, int, float, complex):
        if isinstance(value, kind):
            return kind(value)  # type: ignore[arg-type]
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, enum.Enum):
        return value.name
    if value is getattr(sys.modules.get("pandas"), "NA", None):
        return MISSING
    if isinstance(value, np.ndarray):
        return _from_array(value, where, depth)
    if (fields := fields_of(value)) is not None:
        return _from_fields(value, fields, where, depth)
    if isinstance(value, Mapping):
        plain = {
            _key(key, where): to_plain(item, f"{where}[{key!r}]", depth + 1)
            for key, item in value.items()
        }
        if len(plain) < len(value):
            raise ParityError(f"{where} has two keys that Julia would see as one")
        return plain
    if isinstance(value, list | range) and set(map(type, value)) <= {float}:
        return np.array(value, np.float64)
    if isinstance(value, list | tuple | range):
        items = [to_plain(item, f"{where}[{index}]", depth + 1) for index, item in enumerate(value)]
        return tuple(items) if isinstance(value, tuple) else pack(items)
    return _from_column(value, where, depth)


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
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return dict(value._asdict())
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if library_of(value) and (names := frame_names(value)) is not None:
        if len(set(map(str, names))) < len(names):
            raise ParityError("a data frame has two columns of the same name")
        return {str(name): value[name] for name in names}
    return None


def pack(items: list[Any]) -> Any:
    """A list of numbers, or of strings, is an array. None in it is missing."""
    absent = [item is None or item is MISSING for item in items]
    kinds = {type(item) for item, gone in zip(items, absent, strict=True) if not gone}
    if not kinds:
        return [MISSING] * len(items)
    are_numbers = all(
        kind in (int, float, complex) or issubclass(kind, np.number) for kind in kinds
    )
    if kinds not in ({str}, {bool}) and not are_numbers:
        return items
    filler = next(iter(kinds))()
    cells = [filler if gone else item for item, gone in zip(items, absent, strict=True)]
    dtype = object if str in kinds else np.result_type(*kinds)
    try:
        return with_missing(np.array(cells, dtype), np.array(absent))
    except OverflowError:  # integers beyond 64 bits
        return items


def with_missing(array: NDArray[Any], absent: NDArray[np.bool_]) -> NDArray[Any]:
    return np.ma.MaskedArray(array, absent) if absent.any() else array


def _from_fields(value: Any, fields: dict[str, Any], where: str, depth: int) -> Record | str:
    record = Record(
        (name, to_plain(item, f"{where}.{name}", depth + 1)) for name, item in fields.items()
    )
    if isinstance(value, Record) or library_of(value):
        return record
    record.type_name = type(value).__name__
    return record or record.type_name  # with no fields, as `Converged()`, its name is all it says


def _from_array(array: NDArray[Any], where: str, depth: int) -> Any:
    if array.dtype.name in NUMBER_DTYPES:
        return with_missing(np.asarray(np.ma.filled(array, 0)), np.ma.getmaskarray(array))
    if array.dtype.kind not in "OUT":
        raise _unsupported(where, f"array of {array.dtype}")
    cells = to_plain(array.ravel().tolist(), where, depth + 1)
    if isinstance(cells, np.ndarray):
        return cells.reshape(array.shape)
    if array.ndim > 1:
        raise _unsupported(where, "matrix of mixed objects")
    return cells


def _from_column(column: Any, where: str, depth: int) -> Any:
    library = library_of(column)
    if library == "pandas" and hasattr(column, "isna") and hasattr(column, "dtype"):
        return _from_pandas(column, where, depth)
    if library == "polars" and hasattr(column, "to_list"):
        cells = _as_dtype(to_plain(column.to_list(), where, depth + 1), str(column.dtype).lower())
        if type(column.dtype).__name__ == "Enum":
            return Categorical(cells, pack(column.dtype.categories.to_list()), ordered=True)
        return cells
    if library == "pyarrow" and hasattr(column, "to_pylist"):
        if hasattr(column.type, "ordered"):
            return _from_pandas(column.to_pandas(), where, depth)
        dtype = _ARROW_NAMES.get(str(column.type), str(column.type))
        return _as_dtype(to_plain(column.to_pylist(), where, depth + 1), dtype)
    raise _unsupported(where, type(column).__name__)


def _as_dtype(cells: Any, name: str) -> Any:
    return cells.astype(name) if name in _NARROW_DTYPES and isinstance(cells, np.ndarray) else cells


def _from_pandas(column: Any, where: str, depth: int) -> Any:
    """pandas writes missing as NaN. Passed on as NaN, it would make `lm` return NaN silently."""
    absent, dtype = np.asarray(column.isna()), column.dtype
    if dtype.name in NUMBER_DTYPES and isinstance(dtype, np.dtype):
        # The NaN stays under the mask, so that a port's pandas result can also match Julia's NaN.
        return with_missing(np.asarray(column), absent)
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        filler = dtype.numpy_dtype.type(0).item()
        return with_missing(column.to_numpy(dtype.numpy_dtype, na_value=filler), absent)
    cells = _from_array(np.where(absent, None, np.asarray(column, object)), where, depth)  # type: ignore[call-overload]
    if dtype.name != "category":
        return cells
    return Categorical(
        cells, to_plain(dtype.categories.tolist(), where, depth + 1), bool(dtype.ordered)
    )


def _key(key: Any, where: str) -> Any:
    plain = to_plain(key.item() if isinstance(key, np.number) else key, f"a key of {where}")
    if not isinstance(plain, str | int | float):
        raise ParityError(f"{where} has a key that is not a string or a number: {key!r:.40}")
    return plain


def _unsupported(where: str, kind: str) -> ParityError:
    return ParityError(
        f"{where} has the unsupported type {kind}. Use numbers, booleans, strings, lists, "
        "arrays, dicts, named tuples, dataclasses or data frames"
    )
