"""Plain values: what users' objects become on their way to Julia, a recording or a comparison.

A plain value is None, MISSING, a bool, int, float, complex or str; a narrower NumPy number; a
NumPy array of numbers or strings, masked where cells are missing; a Categorical; or a list, tuple,
dict or Record of these.
"""

from parity.values.plain import MISSING, Categorical, Record, argument_names, to_plain

__all__ = ["MISSING", "Categorical", "Record", "argument_names", "to_plain"]
