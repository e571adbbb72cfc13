"""Name the long columns of a call's inputs, so that a recording need not repeat them."""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import chain, combinations, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.kinds import FEWEST_ABRIDGED_CELLS, Categorical, Floats

# A model drops the rows in which its own columns have a gap, and we must guess which those are.
_MOST_GUESSES = 500
_MOST_MATCHES = 4


class InputColumns:
    """The long columns in a call's inputs, as float64, found by name or by their cells.

    A column also counts without the rows in which some other columns have a gap. Its name then
    ends in "beside" and the names of those.
    """

    def __init__(self, inputs: Any) -> None:
        self._inputs = inputs
        self._by_name: dict[int, dict[str, Floats]] = {}  # for each number of rows
        self._by_bytes: dict[int, dict[bytes, str]] = {}

    def of_length(self, rows: int) -> dict[str, Floats]:
        """Return the columns that have this many rows, by name."""
        if rows not in self._by_name:
            self._by_name[rows] = dict(self._cut_to_length(rows))
        return self._by_name[rows]

    def name_of(self, cells: Floats) -> str | None:
        """Return the name of a column that has exactly these cells, or None."""
        rows = len(cells)
        if rows not in self._by_bytes:
            columns = self.of_length(rows)
            self._by_bytes[rows] = {column.tobytes(): name for name, column in columns.items()}
        return self._by_bytes[rows].get(cells.tobytes())

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        return dict(_long_columns(self._inputs, ""))

    def _cut_to_length(self, rows: int) -> Iterator[tuple[str, Floats]]:
        """Yield the name and the cells of each column, for each way to keep this many rows."""
        for length in {len(cells) for cells in self._columns.values()}:
            for suffix, kept in islice(self._row_selections(length, rows), _MOST_MATCHES):
                for name, cells in self._columns.items():
                    # A recording holds narrower floats whole, and may replay other bits than
                    # today's.
                    is_nameable = cells.dtype.kind in "biu" or cells.dtype == np.float64
                    if len(cells) == length and is_nameable:
                        yield name + suffix, np.ma.filled(cells.astype(np.float64), np.nan)[kept]

    def _row_selections(self, length: int, rows: int) -> Iterator[tuple[str, Any]]:
        """Yield each way to keep `rows` of `length` rows, as a suffix for names and an index."""
        if length == rows:
            yield "", slice(None)
            return
        gaps = {
            name: np.ma.getmaskarray(cells)
            for name, cells in sorted(self._columns.items())
            if len(cells) == length and np.ma.is_masked(cells)
        }
        if not gaps:
            return
        # Recordings hold these names, so the order of the guesses must stay.
        subsets = chain.from_iterable(combinations(gaps, count) for count in range(1, len(gaps)))
        for names in islice(chain([tuple(gaps)], subsets), _MOST_GUESSES):
            kept = ~reduce(np.logical_or, (gaps[name] for name in names))
            if np.count_nonzero(kept) == rows:
                yield f" beside {', '.join(names)}", kept


def _long_columns(value: Any, name: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield each long vector in a plain value, and each column of a tall matrix, with its path."""
    if isinstance(value, Categorical):
        value = value.labels
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and len(value) >= FEWEST_ABRIDGED_CELLS:
            yield name, value
        elif value.ndim == 2 and len(value) >= FEWEST_ABRIDGED_CELLS:
            for index, column in enumerate(value.T):
                yield f"{name}[:, {index}]", column
    elif isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _long_columns(item, f"{name}[{key!r}]")
