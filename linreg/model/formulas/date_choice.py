"""Find out whether a factor's code is written for real dates, or for their day counts.

`date.dt.month` needs dates, and `date.rolling(3).mean()` needs numbers. Some code runs on both and
means only one: `pd.to_datetime` takes a day count for nanoseconds. So the code is run on both.
"""

import copy
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from linreg.errors import DataError
from linreg.model.formulas import rowwise
from linreg.model.formulas.coding import Cells, LabelCells, NumberCells, as_cells
from linreg.model.formulas.dates import as_days, is_temporal
from linreg.model.formulas.expressions import Program
from linreg.model.formulas.frames import Frame

# Two results differ only by rounding within this share of a column's range, plus that of its size.
_SHARE_OF_RANGE, _SHARE_OF_SIZE = 1e-6, 1e-12
_FEW_ROWS = 100

_CellsOrError = Cells | Exception


def needs_real_dates(program: Program, frame: Frame) -> bool:
    """Tell whether a factor must get real dates. Where both forms will do, it gets day counts."""
    if _is_plain_arithmetic(program, frame):
        return False
    names = program.factor.columns
    try:
        dates = frame.series(names, real_dates=True)
    except DataError:  # pandas can't hold them
        return False
    on_dates = _outcome(program, dates, frame.count)
    on_days = _outcome(program, frame.series(names), frame.count)
    if isinstance(on_days, Exception):
        # If both fail, the run that follows reports one. Ours name a cure, so they come first.
        return not (isinstance(on_dates, Exception) and isinstance(on_days, DataError))
    if isinstance(on_dates, Exception) or _agree(on_dates, on_days):
        return False
    return not _reads_ticks(program, dates, frame.count)


def _is_plain_arithmetic(program: Program, frame: Frame) -> bool:
    """Tell from a few rows whether the code takes only steps that we know, as `poly(date, 2)` does.

    It must also hold no text and no outside value, either of which could be a date.
    """
    factor = program.factor
    if "'" in str(factor.code) or '"' in str(factor.code) or set(factor.other_names) - {"np"}:
        return False
    count = min(frame.count, _FEW_ROWS)
    columns = rowwise.taken(frame.series(factor.columns), slice(count))
    with suppress(Exception):  # the full trial will tell why
        return not _for_trial(program).run(columns, count).may_pool
    return False


def _for_trial(program: Program) -> Program:
    """Return a copy of a program, so that its own transforms learn nothing from a trial."""
    return program._replace(states=copy.deepcopy(program.states))


def _outcome(program: Program, columns: Mapping[str, Any], count: int) -> _CellsOrError:
    """Return the factor's cells, or the error that its code raises."""
    trial = _for_trial(program)
    try:
        return as_cells(program.factor.name, trial.run(columns, count).value, count)
    except MemoryError:
        raise
    except Exception as error:  # the caller's own function may raise anything
        return error


def _reads_ticks(program: Program, columns: Mapping[str, Any], count: int) -> bool:
    """Tell whether the result depends on the dates' unit, as that of `date.astype(int)` does."""
    dates = {name: column for name, column in columns.items() if is_temporal(column)}

    def outcome(changed: Mapping[str, Any]) -> _CellsOrError:
        return _outcome(program, {**columns, **changed}, count)

    def depends_on_unit(changed: Mapping[str, Any]) -> bool:
        coarse = {name: column.dt.as_unit("ms") for name, column in changed.items()}
        fine = {name: column.dt.as_unit("us") for name, column in coarse.items()}
        on_coarse = outcome(coarse)
        return not isinstance(on_coarse, Exception) and not _agree(on_coarse, outcome(fine))

    if depends_on_unit(dates):
        return True
    # In any unit, real ticks lie past the knots of np.interp(date, [18000, 19000], [0, 1]).
    # So try dates whose ticks are the day counts.
    days = {name: np.floor(as_days(column)) for name, column in dates.items()}
    as_ticks = {
        name: pd.Series(column.to_numpy().astype("M8[ms]")) for name, column in days.items()
    }
    return _agree(outcome(days), outcome(as_ticks)) and depends_on_unit(as_ticks)


def _agree(first: _CellsOrError, second: _CellsOrError) -> bool:
    """Tell whether two outcomes are the same cells, up to rounding."""
    if isinstance(first, LabelCells) and isinstance(second, LabelCells):
        return first.distinct.equals(second.distinct) and np.array_equal(first.codes, second.codes)
    if isinstance(first, NumberCells) and isinstance(second, NumberCells):
        return first.columns.keys() == second.columns.keys() and all(
            _are_close(values, second.columns[name]) for name, values in first.columns.items()
        )
    return False


def _are_close(first: Any, second: Any) -> bool:
    """Tell whether two columns of numbers differ only by rounding."""
    if not rowwise.differing(first, second).any():
        return True
    finite = first[np.isfinite(first)]
    spread = np.ptp(finite) if len(finite) else 0.0
    return np.allclose(first, second, _SHARE_OF_SIZE, _SHARE_OF_RANGE * spread, equal_nan=True)
