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
    return repr(value).replace(", fold=1", "")  # with no zone, a time's fold means nothing


def _builder(samples: Sequence[Any]) -> Builder:
    """Return a builder that tries each type among `samples`, and then the samples themselves."""
    by_type = _grouped((type(sample), sample) for sample in samples)
    builders = [_builder_of_one_type(group) for group in by_type.values()]

    def build(stored: Any) -> Any:
        for attempt in builders:
            with contextlib.suppress(Exception):  # it may be another type's, or the class refuses
                if is_same(stored, to_plain(candidate := attempt(stored))):
                    return candidate
        for sample in samples:  # only this way can a Both be found
            if is_same(stored, to_plain(sample)):
                return sample
        raise NotRebuiltError

    return build


def _builder_of_one_type(samples: Sequence[Any]) -> Builder:
    first, kind = samples[0], type(samples[0])
    if library_of(first) == "pandas" and fields_of(first) is None:
        return lambda stored: _series_like(first, stored)
    if fields_of(first) is not None:
        return _fields_builder(samples)
    if isinstance(first, Mapping):
        return _mapping_builder(samples)
    if isinstance(first, tuple):
        at = _builders_by_key(pair for sample in samples for pair in enumerate(sample))
        anywhere = _builder([item for sample in samples for item in sample])
        return lambda stored: kind(
            at.get(index, anywhere)(item) for index, item in enumerate(stored)
        )
    if isinstance(first, list):
        build = _builder([item for sample in samples for item in sample])
        return lambda stored: [None if item is MISSING else build(item) for item in _items(stored)]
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
            return kind(**{f.name: fields[f.name] for f in dataclasses.fields(first) if f.init})
        return kind(**fields) if isinstance(first, tuple) else kind(fields)

    return build


def _mapping_builder(samples: Sequence[Any]) -> Builder:
    kind = type(samples[0])
    by_key = _builders_by_key(pair for sample in samples for pair in sample.items())
    any_key = _builder([value for sample in samples for value in sample.values()])
    return lambda stored: kind(
        {key: by_key.get(key, any_key)(value) for key, value in stored.items()}
    )


def _series_like(sample: Any, stored: Any) -> Any:
    cells = stored.labels if isinstance(stored, Categorical) else stored
    items = [None if item is MISSING else item for item in _items(cells)]
    return sys.modules["pandas"].Series(items, dtype=sample.dtype, name=sample.name)


def _items(stored: Any) -> list[Any]:
    """Return the plain items of a list, which is stored as an array if they are alike."""
    return list(map(to_plain, stored)) if isinstance(stored, np.ndarray) else list(stored)


def _builders_by_key(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, Builder]:
    return {key: _builder(samples) for key, samples in _grouped(pairs).items()}


def _grouped(pairs: Iterable[tuple[Any, Any]]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups
