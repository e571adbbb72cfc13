"""Find where a call copies a gap's own text into its result, as `str(v).upper()` does.

We call it again with gaps that are spelt with accents, and are NaN in every other way. Code that
fills a gap on purpose gives the same label as before. Code that copies its text shows the accents.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from linreg.model.formulas import rowwise
from linreg.model.formulas.calls import ColumnCall
from linreg.model.formulas.rowwise import Mask

_ACCENTED = "ñáñ"
_WITHOUT_ACCENTS = str.maketrans("ñáÑÁ", "naNA")


class _AccentedNan(float):
    """A NaN whose text can be followed."""

    def __repr__(self) -> str:
        return _ACCENTED

    def __format__(self, specification: str) -> str:
        return float.__format__(np.nan, specification).replace("nan", _ACCENTED)


def copies_a_gap(call: ColumnCall, texts: Any, rows: Mask) -> Mask:
    """Tell which of `texts`, the call's results in these `rows`, hold some of a gap's text."""
    with suppress(Exception):  # a function need not take a column of objects
        respelt = np.asarray(call.with_operands(_with_accented_gaps).run(), object)[rows]
        return np.fromiter(map(_differ_only_in_accents, texts, respelt), bool)
    return np.zeros(len(texts), bool)


def _with_accented_gaps(operand: Any) -> Any:
    """Return a column of floats or text with its gaps respelt, and anything else as it is."""
    if rowwise.kind_of(operand) not in "fO" or np.ndim(operand) != 1:
        return operand
    cells = np.array(operand, object)
    cells[rowwise.missing(operand)] = np.array([_AccentedNan("nan")], object)
    return cells if isinstance(operand, np.ndarray) else pd.Series(cells, dtype=object)


def _differ_only_in_accents(text: Any, respelt: Any) -> bool:
    if not isinstance(text, str) or not isinstance(respelt, str) or text == respelt:
        return False
    return text.translate(_WITHOUT_ACCENTS) == respelt.translate(_WITHOUT_ACCENTS)
