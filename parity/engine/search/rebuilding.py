"""Turn stored plain values back into the user's own objects, with today's examples as models."""

import contextlib
import dataclasses
import datetime
import enum
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from parity.recordings.input_changes import is_same
from parity.values.kinds import MISSING, Categorical
from parity.values.plain import fields_of, library_of, to_plain

Builder = Callable[[Any], Any]  # takes a plain value, and returns an object that has that value


class NotRebuiltError(Exception):
    """The stored value doesn't tell which object the port was given."""


def builder_like(samples: Sequence[Any]) -> Builder:
    """Return a builder of objects like `samples`, if it can rebuild each from its plain value."""
    build = _builder(samples)
    # A plain value lacks a time's zone and a frame's index, and a fault may depend on those.
    for sample in samples:
        if _text_of(build(to_plain(sample))) != _text_of(sample):
            raise NotRebuiltError
    return build


def _text_of(value: Any) -> str:
    """Return text that tells apart two objects with one plain value."""
    return repr(value).replace(", fold=1", "")  # with no zone, a time's fold means nothing


def _builder(samples: Sequence[Any]) -> Builder:
    """Return a builder that tries each type among `samples`, and then the samples themselves."""
    by_type = _group_by_key((type(sample), sample) for sample in samples)
    builders = [_builder_of_one_type(group) for group in by_type.values()]

    def build(stored: Any) -> Any:
        for attempt in builders:
            with contextlib.suppress(Exception):  # it may be another type's, or the class refuses
                candidate = attempt(stored)
                if is_same(stored, to_plain(candidate)):
                    return candidate
        for sample in samples:  # only this way can a Both be found
            if is_same(stored, to_plain(sample)):
                return sample
        raise NotRebuiltError

    return build


def _builder_of_one_type(samples: Sequence[Any]) -> Builder:
    """Return a builder of objects of the type that all of `samples` have."""
    first = samples[0]
    if library_of(first) == "pandas" and fields_of(first) is None:
        return lambda stored: _series_like(first, stored)
    if fields_of(first) is not None:
        return _fields_builder(samples)
    if isinstance(first, Mapping):
        return _mapping_builder(samples)
    if isinstance(first, tuple):
        return _tuple_builder(samples)
    if isinstance(first, list):
        build = _builder([item for sample in samples for item in sample])
        return lambda stored: [None if item is MISSING else build(item) for item in _items(stored)]
    return _leaf_builder(first)


def _leaf_builder(first: Any) -> Builder:
    """Return a builder of arrays or single values like `first`."""
    kind = type(first)
    if isinstance(first, np.ndarray):
        return lambda stored: stored.astype(str) if first.dtype.kind == "U" else stored.copy()
    if isinstance(first, enum.Enum):
        return lambda stored: kind(stored) if isinstance(first, int | str) else kind[stored]
    if isinstance(first, datetime.date | datetime.timedelta):
        return lambda stored: stored.item() if library_of(first) is None else kind(stored)
    if isinstance(first, int | float | complex | str | np.generic):
        return kind
    return lambda stored: stored


def _fields_builder(samples: Sequence[Any]) -> Builder:
    """Return a builder of named tuples, dataclasses or data frames."""
    first, kind = samples[0], type(samples[0])
    by_name = _builders_by_key(
        field for sample in samples for field in (fields_of(sample) or {}).items()
    )

    def build(stored: Any) -> Any:
        fields = {name: by_name[name](value) for name, value in stored.items()}
        if dataclasses.is_dataclass(first):
            names = [field.name for field in dataclasses.fields(first) if field.init]
            return kind(**{name: fields[name] for name in names})
        return kind(**fields) if isinstance(first, tuple) else kind(fields)

    return build


def _tuple_builder(samples: Sequence[Any]) -> Builder:
    """Return a builder of tuples, whose items are like those at the same position."""
    kind = type(samples[0])
    by_index = _builders_by_key(pair for sample in samples for pair in enumerate(sample))
    any_index = _builder([item for sample in samples for item in sample])
    return lambda stored: kind(
        by_index.get(index, any_index)(item) for index, item in enumerate(stored)
    )


def _mapping_builder(samples: Sequence[Any]) -> Builder:
    """Return a builder of mappings, whose values are like those under the same key."""
    kind = type(samples[0])
    by_key = _builders_by_key(pair for sample in samples for pair in sample.items())
    any_key = _builder([value for sample in samples for value in sample.values()])
    return lambda stored: kind(
        {key: by_key.get(key, any_key)(value) for key, value in stored.items()}
    )


def _series_like(sample: Any, stored: Any) -> Any:
    """Return the stored values as a pandas Series with the sample's type and name."""
    cells = stored.labels if isinstance(stored, Categorical) else stored
    items = [None if item is MISSING else item for item in _items(cells)]
    return sys.modules["pandas"].Series(items, dtype=sample.dtype, name=sample.name)


def _items(stored: Any) -> list[Any]:
    """Return the plain items of a list, which is stored as an array if they are alike."""
    return list(map(to_plain, stored)) if isinstance(stored, np.ndarray) else list(stored)


def _builders_by_key(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Builder]:
    """Return a builder for each key, from pairs of a key and a sample."""
    return {key: _builder(samples) for key, samples in _group_by_key(pairs).items()}


def _group_by_key(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
