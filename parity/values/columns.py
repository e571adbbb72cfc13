"""Name the long columns of a call's inputs, so that a recording need not repeat them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.values.kinds import MOST_READABLE_ELEMENTS, Categorical, Floats


class InputColumns:
    """Each as float64: whole, and without the rows in which any column of its length has a gap."""

    def __init__(self, inputs: Any) -> None:
        self._inputs = inputs

    @cached_property
    def by_name(self) -> dict[str, Floats]:
        columns = dict(_long_columns(self._inputs, ""))
        gaps: dict[int, Any] = defaultdict(bool)
        for cells in columns.values():
            gaps[len(cells)] |= np.ma.getmaskarray(cells)
        # Narrower floats are left out: a recording holds those whole, and may replay other bits.
        whole = {
            name: np.ma.filled(cells.astype(np.float64, copy=False), np.nan)
            for name, cells in columns.items()
            if cells.dtype.kind in "biu" or cells.dtype == np.float64
        }
        return whole | {
            f"{name}, in complete rows": cells[~gaps[len(cells)]]
            for name, cells in whole.items()
            if gaps[len(cells)].any()
        }

    def name_of(self, cells: Floats) -> str | None:
        return self._by_bytes.get(cells.tobytes())

    @cached_property
    def _by_bytes(self) -> dict[bytes, str]:
        return {cells.tobytes(): name for name, cells in reversed(self.by_name.items())}


def _long_columns(value: Any, name: str) -> Iterator[tuple[str, NDArray[Any]]]:
    if isinstance(value, Categorical):
        value = value.labels
    if isinstance(value, np.ndarray):
        if value.ndim == 1 and len(value) > MOST_READABLE_ELEMENTS:
            yield name, value
        elif value.ndim == 2 and len(value) > MOST_READABLE_ELEMENTS:
            yield from ((f"{name}[:, {index}]", each) for index, each in enumerate(value.T))
    elif isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _long_columns(item, f"{name}[{key!r}]")
