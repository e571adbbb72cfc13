"""Hand a column to a formula with all its digits."""

import numpy as np

from linreg.data.columns import Column, Floats


class _NumericColumn(Column):
    """A formula tells numbers from a factor by the holder's dtype."""

    dtype = np.dtype(np.float64)


def for_formula(column: Column) -> Column | Floats:
    return _NumericColumn(*column) if column.unrounded or column.is_dates else column.values
