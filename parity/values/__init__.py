"""Plain values: what users' objects become on their way to Julia, a recording or a comparison.

A plain value is None, a bool, int, float, complex, str, range or time of day; a NumPy scalar that
Python lacks; a NumPy array of numbers, strings or times, masked where cells are missing; one of
`kinds`; or a list, tuple or dict of these. This module loads nothing, so that `Both` is cheap.
"""
