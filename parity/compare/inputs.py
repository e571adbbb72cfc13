"""Tell whether today's inputs are the recorded ones."""

from typing import Any, NamedTuple

import numpy as np

from parity.compare.numbers import as_inexact, errors
from parity.compare.structure import is_text, pairs
from parity.values import Categorical, Record

# exp, log and powers give other last bits on other processors.
MOST_ULPS = 4


class Drift(NamedTuple):
    change: str | None = None
    is_slight: bool = False


def input_drift(recorded: Any, current: Any) -> Drift:
    """Values count, and dtypes don't."""
    if _outline(recorded) != _outline(current):
        return Drift("the inputs have other names, types or lengths")
    is_slight = False
    for path, old, new, mismatch in pairs(recorded, current, ("the recording", "the test")):
        changed = Drift(f"the input {path} has changed" + (f": {mismatch}" if mismatch else ""))
        if mismatch or not np.array_equal(
            absent := np.ma.getmaskarray(old), np.ma.getmaskarray(new)
        ):
            return changed
        old, new = np.ma.getdata(old)[~absent], np.ma.getdata(new)[~absent]
        if np.array_equal(old, new):
            continue
        if is_text(old) or is_text(new) or new.dtype.kind not in "fc":
            return changed
        gap = errors(as_inexact(old), as_inexact(new))[1]
        sizes = np.abs(np.nan_to_num(new if old.dtype == new.dtype else as_inexact(new)))
        unit = np.spacing(sizes / 2) * 2  # halved, so that it can't overflow
        if (gap > MOST_ULPS * unit).any():
            return changed
        is_slight |= bool(gap.any())
    return Drift(is_slight=is_slight)


def _outline(value: Any) -> Any:
    """What Julia would see of the containers: the order of fields, or a tuple for a vector."""
    if isinstance(value, dict):
        items = [(key, _outline(item)) for key, item in value.items()]
        return items if isinstance(value, Record) else dict(items)
    if isinstance(value, list | tuple):
        return type(value), [_outline(item) for item in value]
    return type(value) if value is None or isinstance(value, Categorical) else "cells"
