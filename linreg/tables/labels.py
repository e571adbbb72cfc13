"""Read a column of text. Each distinct cell gets a number, so it travels as other columns do."""

import math
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from linreg.columns import Column
from linreg.tables.cells import Missing

Texts = NDArray[np.object_]  # None where missing


class Labels:
    def __init__(self, missing: Missing) -> None:
        self._missing = missing
        self._codes: dict[str, int] = {}
        self._numbering = threading.Lock()  # blocks are read in several threads

    def read(self, name: str, cells: Sequence[str]) -> Column:
        with self._numbering:
            codes = {cell: self._code(cell.strip()) for cell in dict.fromkeys(cells)}
        return Column(name, np.array([codes[cell] for cell in cells], np.float64))

    def texts(self, codes: Column) -> Texts:
        indices = np.nan_to_num(codes.values, nan=-1).astype(np.intp)
        texts: Texts = np.array([*self._codes, None], object)[indices]
        return texts

    def _code(self, text: str) -> float:
        return math.nan if text in self._missing else self._codes.setdefault(text, len(self._codes))
