"""Find out whether a factor's cells depend on other rows, as those of `I(x - x.mean())` do."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from linreg.model.formulas import rowwise
from linreg.model.formulas.expressions import Program, cells_of

_ROUNDING = 1e-13  # a matrix product may round a row otherwise in another place
_LEAST_COMPANY = 40  # rows, which move any quantile past a single row
_ODD_DURATION = np.timedelta64(600_000_007, "s")  # 19 years, and no whole number of days
SAMPLE_ROWS = 2_000


def changes_in_parts(
    program: Program, columns: Mapping[str, Any], count: int, value: Any, *, tried: int
) -> bool:
    """Tell whether a row comes out otherwise in a part of the first `tried` rows, or alone."""
    cells = cells_of(value)
    for rows in _parts(cells, count, tried):
        part = {name: rowwise.taken(column, rows) for name, column in columns.items()}
        try:
            own = cells_of(program.run(part, len(range(count)[rows])).value)
            if _differ(rowwise.taken(cells, rows), own):
                return True
        except MemoryError:
            raise
        except Exception:  # the caller's own function may raise anything
            return True
    return False


def changes_in_company(
    program: Program, columns: Mapping[str, Any], count: int, value: Any
) -> bool:
    """Tell whether any row comes out otherwise among rows that are made up, lower or higher.

    This shows what no part of the rows can: there may be just one, or all may be alike.
    """
    if not count:
        return False
    extra = max(count + 1, _LEAST_COMPANY)
    rows = np.concatenate([np.arange(extra) % count, np.arange(count)])
    for direction in (-1, 1):
        joined = {
            name: _in_company(cells, rows, extra, direction) for name, cells in columns.items()
        }
        try:
            together = cells_of(program.run(joined, len(rows)).value)
        except MemoryError:
            raise
        except Exception:  # a function need not take a value that we make up
            continue
        if not rowwise.has_rows(together, len(rows)):
            return True
        if _differ(cells_of(value), rowwise.taken(together, slice(extra, None))):
            return True
    return False


def depends_on_categories(
    program: Program, columns: Mapping[str, Any], count: int, value: Any
) -> bool:
    """Tell whether a level that no row holds would change a row, as it would its code."""
    if not any(map(rowwise.is_categorical, columns.values())):
        return False
    widened = {name: _with_unused_level(column) for name, column in columns.items()}
    try:
        return _differ(cells_of(value), cells_of(program.run(widened, count).value))
    except MemoryError:
        raise
    except Exception:  # as it would if it took one label for each level
        return True


def reads_outside_rows(program: Program, columns: Mapping[str, Any]) -> bool:
    """Tell whether one row gives several, which must then come from a column that we don't hold."""
    first = {name: rowwise.taken(column, slice(1)) for name, column in columns.items()}
    try:
        return len(rowwise.missing(cells_of(program.run(first, 1).value))) > 1
    except MemoryError:
        raise
    except Exception:  # a function need not take a single row
        return False


def _with_unused_level(column: Any) -> Any:
    if not rowwise.is_categorical(column):
        return column
    return column.cat.set_categories(["\0", *column.cat.categories])


def _parts(cells: Any, count: int, tried: int) -> Iterator[slice]:
    """Yield two parts, each backwards, and then the rows of the least and greatest value."""
    if count < 2:
        return
    last = min(count, tried) - 1
    yield slice(last // 3, None, -1)
    yield slice(last, last // 3, -1)
    first = next(iter(cells.values())) if isinstance(cells, dict) else cells
    if getattr(getattr(first, "dtype", None), "kind", "O") in "biuf":
        numbers = rowwise.as_floats(first).reshape(count, -1)[:, 0]
    else:
        numbers = pd.factorize(np.asarray(first).reshape(count, -1)[:, 0])[0]
    if not np.isnan(numbers).all():
        for row in (np.nanargmin(numbers), np.nanargmax(numbers)):
            yield slice(row, row + 1)


def _in_company(column: Any, rows: Any, extra: int, direction: int) -> Any:
    if rowwise.is_categorical(column):
        return rowwise.taken(column, rows)
    if column.dtype.kind == "M":
        moved = rowwise.taken(column, rows)
        moved.iloc[:extra] += direction * _ODD_DURATION
        return moved
    values = column.to_numpy()[rows]
    company = np.nan_to_num(values[:extra])
    values[:extra] = company + direction * (0.381966 * np.abs(company) + 0.01)
    return pd.Series(values, name=column.name, copy=False)


def _differ(first: Any, second: Any) -> bool:
    count = len(rowwise.missing(first))
    return not rowwise.has_rows(second, count) or bool(
        rowwise.differing(first, second, _ROUNDING).any()
    )
