"""Read a column of text. Each distinct cell gets a number, so it travels as other columns do."""

import math
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column
from linreg.io.cells.missing import Missing
from linreg.io.options import ReadOptions, marks_of

Texts = NDArray[np.object_]  # None where missing


class Labels:
    """Reads a column of text as codes, and turns the codes back into text."""

    def __init__(self, options: ReadOptions) -> None:
        self._missing = Missing(options)
        self._given = {mark.casefold() for mark in self._missing.marks}
        self._kept = {mark.casefold() for mark in marks_of(options, "not_na")}
        self._codes: dict[str, int] = {}
        self._numbering = threading.Lock()  # blocks are read in several threads

    def read(self, name: str, cells: Sequence[str]) -> Column:
        """Return the code of each cell, with NaN for a missing one."""
        with self._numbering:
            codes = {cell: self._code(cell.strip()) for cell in dict.fromkeys(cells)}
        return Column(name, np.array([codes[cell] for cell in cells], np.float64))

    def texts(self, codes: Column) -> Texts:
        """Return the text of each code, with None for a missing one."""
        indices = np.nan_to_num(codes.values, nan=-1).astype(np.intp)
        texts: Texts = np.array([*self._codes, None], object)[indices]
        return texts

    def _code(self, text: str) -> float:
        if self._is_missing(text):
            return math.nan
        return self._codes.setdefault(text, len(self._codes))

    def _is_missing(self, text: str) -> bool:
        folded = text.casefold()
        if folded in self._given:
            return True
        # Among numbers these can only mean missing. Among words, None is a level like Mild.
        is_word = folded in ("none", "missing") or text in ("Na", "Nan", "Nat", "Null")
        return text in self._missing and not is_word and folded not in self._kept
