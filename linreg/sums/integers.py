"""Exact sums in Python's integers, for inputs too small to be worth loading a compiler."""

from operator import lshift, mul

import numpy as np

from linreg.columns import Floats
from linreg.inputs import complete_rows
from linreg.sums.exact import Sums, in_lowest_terms


def sum_rows(x: Floats, y: Floats) -> Sums:
    rows = len(x)
    fractions, exponents = np.frexp(np.concatenate(complete_rows(x, y)))
    lowest = int(exponents.min(initial=0))
    mantissas = (fractions * 2.0**53).astype(np.int64)
    scaled = list(map(lshift, mantissas.tolist(), (exponents - lowest).tolist()))
    n = len(scaled) // 2
    xs, ys = scaled[:n], scaled[n:]
    products = (sum(map(mul, a, b)) for a, b in ((xs, xs), (ys, ys), (xs, ys)))
    return in_lowest_terms(n, rows - n, 53 - lowest, sum(xs), sum(ys), *products)
