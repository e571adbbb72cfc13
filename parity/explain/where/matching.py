"""Set one of Julia's values beside one of Python's objects, or put it in that object's place.

Inside a function, a right port holds its values as it likes: a list for a vector, a tuple for a
NamedTuple, an object for a struct. So this is laxer about form than the comparison of results.
"""

import copy
import functools
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.forms import TYPE_NAME
from parity.compare.numbers import as_inexact, errors
from parity.explain.where.sites import name_key, text_digest
from parity.values.kinds import MISSING, Record, Sparse
from parity.values.plain import library_of

_NOISE = 1e-13  # of an array's largest cell


@dataclass(frozen=True)
class Raised:
    """An exception in place of a function's result."""

    error: Exception

    def __deepcopy__(self, memo: object) -> "Raised":
        return self

    def __repr__(self) -> str:
        return f"raises {self.error!r}"


class Mismatch(NamedTuple):
    """The first part in which two values differ."""

    path: str  # such as ".mean[2]", or "" for the whole
    julia: Any
    python: Any


class Member(NamedTuple):
    """What two containers hold under one name or at one position."""

    key: Any  # Python's
    julia: Any
    python: Any


def is_function(value: Any) -> bool:
    """Return whether a value is code. An object with data of its own is not, even if callable."""
    return inspect.isroutine(value) or isinstance(value, type | np.ufunc | functools.partial)


def cell_count(value: Any) -> int:
    """Return about how many numbers a value holds, without running any of the user's code."""
    if isinstance(value, np.ndarray):
        return value.size
    if isinstance(value, list | tuple) and value:
        return len(value) * cell_count(value[0])
    return 1


def first_mismatch(julia: Any, python: Any, tolerance: float) -> Mismatch | None:
    """Return where two values first differ by more than a relative tolerance, or None."""
    if isinstance(python, Raised):
        return Mismatch("", julia, python)
    if julia is None or python is None or julia is MISSING or is_function(python):
        return None  # one side shows nothing to go by
    if isinstance(julia, int | float) and isinstance(python, int | float):  # the usual case, fast
        is_close = julia == python or abs(julia - python) <= tolerance * min(abs(julia), 1e308)
        return (
            None
            if is_close or (julia != julia and python != python)
            else Mismatch("", julia, python)
        )
    if isinstance(julia, str):
        # A struct with no fields is known by its name.
        texts = (str(getattr(python, "name", python)), type(python).__name__)
        return None if julia in map(text_digest, texts) else Mismatch("", julia, python)
    julia_cells, python_cells = _as_cells(julia), _as_cells(python)
    if julia_cells is not None and python_cells is not None:
        return _first_cell(julia_cells, python_cells, tolerance) or _narrower_type(julia, python)
    return _first_member(julia, python, tolerance)


def _first_cell(julia: NDArray[Any], python: NDArray[Any], tolerance: float) -> Mismatch | None:
    if julia.shape != python.shape:
        return Mismatch("", julia, python) if julia.size or python.size else None
    cells = as_inexact(julia)
    relative, absolute = errors(cells, as_inexact(python))
    noise = _NOISE * np.abs(cells[np.isfinite(cells)]).max(initial=0)
    differing = np.argwhere((relative > tolerance) & (absolute > noise))
    if not len(differing):
        return None
    index = tuple(differing[0].tolist())
    return Mismatch(str(list(index)) if index else "", julia.item(index), python.item(index))


def _narrower_type(julia: Any, python: Any) -> Mismatch | None:
    """Return both dtypes if Python's would round, cut or overflow what Julia's can hold."""
    if not isinstance(python, np.ndarray | np.generic):
        return None
    theirs, own = np.asarray(julia).dtype, python.dtype
    is_shorter = own.kind == theirs.kind and own.itemsize < theirs.itemsize
    is_cutting = own.kind == "i" and theirs.kind == "f" and python.ndim > 0
    return Mismatch("", theirs, own) if is_shorter or is_cutting else None


def _first_member(julia: Any, python: Any, tolerance: float) -> Mismatch | None:
    members = members_of(julia, python)
    if members is None:
        return Mismatch("", julia, python)
    for key, julia_member, python_member in members:
        if mismatch := first_mismatch(julia_member, python_member, tolerance):
            step = f".{key}" if isinstance(key, str) else f"[{key}]"
            return mismatch._replace(path=step + mismatch.path)
    return None


def _as_cells(value: Any) -> NDArray[Any] | None:
    """Return a number, or a regular nest of numbers, as an array. Return None for anything else."""
    if isinstance(value, Sparse):
        return value.dense()
    if hasattr(value, "toarray"):
        value = value.toarray()
    is_nest = isinstance(value, list | range | np.ndarray | np.generic | int | float | complex)
    if not (is_nest or library_of(value)):
        return None
    try:
        cells = np.asarray(value)
    except ValueError:  # its rows differ in length
        return None
    return cells if cells.dtype.kind in "biufc" else None


def members_of(julia: Any, python: Any) -> list[Member] | None:
    """Return what two containers hold in common, or None if they can't stand for each other."""
    named = _named_members(python)
    if isinstance(julia, dict) and not julia:
        return None if named else []
    if isinstance(julia, dict) and named is not None:
        return _members_by_name(julia, named, is_mapping=isinstance(python, Mapping))
    listed = julia
    if isinstance(julia, Record):
        listed = [item for name, item in julia.items() if name != TYPE_NAME]
    if named is None and isinstance(python, list | tuple | np.ndarray) and np.iterable(python):
        named = dict(enumerate(python))
    is_listed = isinstance(listed, list | tuple | np.ndarray | range) and np.iterable(listed)
    if named is None or not is_listed or len(named) != len(listed):
        return None
    return [Member(key, item, named[key]) for key, item in zip(named, listed, strict=True)]


def _named_members(python: Any) -> dict[Any, Any] | None:
    if isinstance(python, Mapping):
        return dict(python)
    if hasattr(python, "_asdict"):
        return dict(python._asdict())
    if library_of(python) and hasattr(python, "columns"):
        return {name: python[name] for name in python.columns}
    names = [*getattr(python, "__dict__", ()), *getattr(python, "__slots__", ())]
    return {name: getattr(python, name) for name in names if hasattr(python, name)} or None


def _members_by_name(
    julia: dict[Any, Any], python: dict[Any, Any], *, is_mapping: bool
) -> list[Member] | None:
    """Pair fields by name. An object may have others too, but a mapping must have just these."""
    unpaired, members = dict(julia), {}
    for key in python:
        spellings = [key, text_digest(str(key))]
        if isinstance(julia, Record):
            spellings += [name for name in unpaired if name_key(name) == name_key(str(key))]
        if found := [spelling for spelling in spellings if spelling in unpaired]:
            members[key] = unpaired.pop(found[0])
    others = [key for key in python if key not in members]
    unpaired.pop(TYPE_NAME, None)
    if is_mapping and (others or unpaired):
        return None
    if len(others) == len(unpaired):  # the port has renamed them
        members.update(zip(others, unpaired.values(), strict=True))
    return [Member(key, members[key], python[key]) for key in python if key in members] or None


def substituted(python: Any, julia: Any, *, in_place: bool) -> Any:
    """Return Julia's value in the form of Python's, which `in_place` changes if it can."""
    if julia is None or julia is MISSING or isinstance(julia, str) or is_function(python):
        return python
    cells = _as_cells(julia)
    if cells is not None and not isinstance(python, tuple) and not isinstance(julia, list):
        return _with_cells(python, cells, in_place=in_place) if cells.ndim else julia
    members = members_of(julia, python)
    if members is None:
        return copy.deepcopy(julia)
    new = {key: substituted(own, theirs, in_place=in_place) for key, theirs, own in members}
    if isinstance(python, tuple):
        return python._replace(**new) if hasattr(python, "_replace") else tuple(new.values())
    result = python if in_place else copy.copy(python)
    for key, item in new.items():
        if hasattr(result, "__setitem__"):
            result[key] = item
        else:
            object.__setattr__(result, key, item)  # it may be frozen
    return result


def _with_cells(python: Any, cells: NDArray[Any], *, in_place: bool) -> Any:
    if isinstance(python, list):
        result = python if in_place else []
        result[:] = cells.tolist()
        return result
    is_alike = isinstance(python, np.ndarray) and (python.shape, python.dtype) == (
        cells.shape,
        cells.dtype,
    )
    if in_place and is_alike and python.flags.writeable:
        python[...] = cells
        return python
    if library_of(python) == "pandas" and python.shape == cells.shape:
        return python * 0 + cells
    return cells.copy()
