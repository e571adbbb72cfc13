"""Name the long columns of a call's inputs, so that a recording need not repeat them."""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import chain, combinations, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.kinds import FEWEST_ABRIDGED_CELLS, Categorical, Floats

_MOST_GUESSES, _MOST_MATCHES = 500, 4  # at which columns' gaps dropped a model's rows


class InputColumns:
    """Each as float64, perhaps without the rows in which some of the columns have a gap."""

    def __init__(self, inputs: Any) -> None:
        self._inputs = inputs
        self._by_name: dict[int, dict[str, Floats]] = {}
        self._by_bytes: dict[int, dict[bytes, str]] = {}

    def of_length(self, rows: int) -> dict[str, Floats]:
        if rows not in self._by_name:
            # A recording holds narrower floats whole, and may replay other bits than today's.
            self._by_name[rows] = {
                name + where: np.ma.filled(cells.astype(np.float64), np.nan)[kept]
                for length in {len(cells) for cells in self._columns.values()}
                for where, kept in islice(self._choices(length, rows), _MOST_MATCHES)
                for name, cells in self._columns.items()
                if len(cells) == length and (cells.dtype.kind in "biu" or cells.dtype == np.float64)
            }
        return self._by_name[rows]

    def name_of(self, cells: Floats) -> str | None:
        if (rows := len(cells)) not in self._by_bytes:
            self._by_bytes[rows] = {own.tobytes(): k for k, own in self.of_length(rows).items()}
        return self._by_bytes[rows].get(cells.tobytes())

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        return dict(_long_columns(self._inputs, ""))

    def _choices(self, length: int, rows: int) -> Iterator[tuple[str, Any]]:
        """Ways to keep that many rows. Recordings hold these names, so their order must stay."""
        if length == rows:
            yield "", slice(None)
            return
        gaps = {
            name: np.ma.getmaskarray(cells)
            for name, cells in sorted(self._columns.items())
            if len(cells) == length and np.ma.is_masked(cells)
        }
        some = chain.from_iterable(combinations(gaps, count) for count in range(1, len(gaps)))
        for names in islice(chain([tuple(gaps)], some), _MOST_GUESSES if gaps else 0):
            kept = ~reduce(np.logical_or, (gaps[name] for name in names))
            if np.count_nonzero(kept) == rows:
                yield f" beside {', '.join(names)}", kept


def _long_columns(value: Any, name: str) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(value, Categorical):
        value = value.labels
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and len(value) >= FEWEST_ABRIDGED_CELLS:
            yield name, value
        elif value.ndim == 2 and len(value) >= FEWEST_ABRIDGED_CELLS:
            yield from ((f"{name}[:, {index}]", each) for index, each in enumerate(value.T))
    elif isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _long_columns(item, f"{name}[{key!r}]")
