"""Hand a column to a formula with all its digits."""

import numpy as np

from linreg.columns import Column


class NumericColumn(Column):
    """A formula tells numbers from a factor by the holder's dtype."""

    dtype = np.dtype(np.float64)
