"""Find out by experiment whether a factor pools rows, as `I(x - x.mean())` does.

The cells of such a factor depend on other rows, so it means something else on new data.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from linreg.model.formulas import rowwise
from linreg.model.formulas.expressions import Computed
from linreg.model.formulas.gaps import ODD_SHARE

_ROUNDING = 1e-13  # a matrix product may round a row otherwise in another place
_SAMPLE_ROWS = 2_000
_LEAST_MADE_UP_ROWS = 40  # which move any quantile past a single row
_ODD_DURATION = np.timedelta64(600_000_007, "s")  # 19 years, and no whole number of days


def depends_on_other_rows(run: Computed, *, thoroughly: bool) -> bool:
    """Tell whether a row's cells change with the other rows.

    Trying `thoroughly` takes every row, and made-up ones too. Otherwise a sample will do.
    """
    if not run.may_pool:
        return False
    if thoroughly:
        return _changes_in_parts(run, run.row_count) or _changes_among_made_up_rows(run)
    return _changes_in_parts(run, _SAMPLE_ROWS)


def depends_on_unused_levels(run: Computed) -> bool:
    """Tell whether a level that no row holds would change a row, as it would `g.cat.codes`."""
    if not run.may_pool or not any(map(rowwise.is_categorical, run.columns.values())):
        return False
    widened = {name: _with_unused_level(column) for name, column in run.columns.items()}
    return _differ(run.cells, _rerun(run, widened, run.row_count))


def reads_outside_rows(run: Computed) -> bool:
    """Tell whether one row gives several, which must then come from a column outside the data."""
    first_row = rowwise.taken(dict(run.columns), slice(1))
    return rowwise.missing(_rerun(run, first_row, 1)).size > 1


def _changes_in_parts(run: Computed, most_rows: int) -> bool:
    """Tell whether a row comes out otherwise in a part of the first rows, or alone."""
    for rows in _parts(run.cells, run.row_count, most_rows):
        part = rowwise.taken(dict(run.columns), rows)
        count = len(range(run.row_count)[rows])
        if _differ(rowwise.taken(run.cells, rows), _rerun(run, part, count)):
            return True
    return False


def _changes_among_made_up_rows(run: Computed) -> bool:
    """Tell whether any row comes out otherwise after rows that are made up, lower or higher."""
    # This shows what no part of the rows can: there may be just one, or all may be alike.
    if not run.row_count:
        return False
    extra = max(run.row_count + 1, _LEAST_MADE_UP_ROWS)
    rows = np.concatenate([np.arange(extra) % run.row_count, np.arange(run.row_count)])
    for direction in (-1, 1):
        columns = {
            name: _with_first_rows_moved(rowwise.taken(column, rows), extra, direction)
            for name, column in run.columns.items()
        }
        cells = _rerun(run, columns, len(rows))
        if cells is None:  # a function need not take a value that we make up
            continue
        if not rowwise.has_rows(cells, len(rows)):
            return True
        if _differ(run.cells, rowwise.taken(cells, slice(extra, None))):
            return True
    return False


def _rerun(run: Computed, columns: Mapping[str, Any], count: int) -> Any:
    """Return the factor's cells on other columns, or None if its code raises an error."""
    try:
        return run.program.run(columns, count).cells
    except MemoryError:
        raise
    except Exception:  # the caller's own function may raise anything
        return None


def _differ(expected: Any, found: Any) -> bool:
    """Tell whether `found` lacks the rows of `expected`, or differs by more than rounding."""
    if not rowwise.has_rows(found, len(rowwise.missing(expected))):
        return True
    return bool(rowwise.differing(expected, found, _ROUNDING).any())


def _parts(cells: Any, count: int, most_rows: int) -> Iterator[slice]:
    """Yield two parts, each backwards, and then the rows of the least and greatest value."""
    if count < 2:
        return
    last = min(count, most_rows) - 1
    yield slice(last // 3, None, -1)
    yield slice(last, last // 3, -1)
    first = next(iter(cells.values())) if isinstance(cells, dict) else cells
    if rowwise.kind_of(first) in "biuf":
        numbers = rowwise.as_floats(first).reshape(count, -1)[:, 0]
    else:
        numbers, _ = pd.factorize(np.asarray(first).reshape(count, -1)[:, 0])
    if not np.isnan(numbers).all():
        for row in (np.nanargmin(numbers), np.nanargmax(numbers)):
            yield slice(row, row + 1)


def _with_first_rows_moved(column: Any, count: int, direction: int) -> Any:
    """Return a column with its first `count` numbers or dates moved down (-1) or up (1)."""
    if rowwise.is_categorical(column):
        return column
    if column.dtype.kind == "M":
        return pd.concat([column[:count] + direction * _ODD_DURATION, column[count:]])
    values = column.to_numpy(copy=True)
    first = np.nan_to_num(values[:count])
    values[:count] = first + direction * (ODD_SHARE * np.abs(first) + 0.01)
    return pd.Series(values, name=column.name, copy=False)


def _with_unused_level(column: Any) -> Any:
    if not rowwise.is_categorical(column):
        return column
    return column.cat.set_categories(["\0", *column.cat.categories])
