"""Any value that a user may pass, and pairs of results that must agree or differ."""

import datetime
import math
from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just("NaN")
)
NARROW = st.sampled_from([np.float32(0.1), np.float32("nan"), np.uint8(200), np.complex64(1j)])
ARRAYS = arrays.arrays(
    st.sampled_from(["f8", "f4", ">i4", "u1", "?", "c16", "U2"]),
    arrays.array_shapes(min_side=0, max_side=3),
)
VALUES = st.recursive(
    SCALARS | NARROW | ARRAYS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner)
        | st.dictionaries(st.sampled_from(["type", "NaN", 1]), inner)
    ),
    max_leaves=8,
)

# In each pair below, Julia returns the first value and the port the second.

V = np.array([1.37, -2.91, 4.43])
M = np.arange(6.0).reshape(2, 3) + 0.1
Q = np.array([[0.6, -0.8, 0.1], [0.8, 0.6, 0.2], [0.3, 0.5, 0.9]])
TURN = [2, 0, 1]
DAY = datetime.date(2024, 1, 2)
TOO_LARGE_TO_FILL = sparse.coo_matrix(([1.0, 2.0], ([0, 999_999], [0, 5])), shape=(10**6, 10**6))

AGREEING = {
    "nine digits": (1.0, 1 + 9e-10),
    "signed zeros": (0.0, -0.0),
    "integer and float": (3, 3.0),
    "not finite": ([math.nan, math.inf], (math.nan, math.inf)),
    "matrix and rows": (M, M.tolist()),
    "missing and pandas' NaN": ([1.0, None], pd.Series([1.0, math.nan])),
    "NaN and pandas' NaN": ([1.0, math.nan], pd.Series([1.0, math.nan])),
    "keys in any order": ({"a": ["x", None], "b": 1j}, {"b": 1j, "a": pd.Series(["x", None])}),
    "long integers": (10**30, 10**30),
    "an integer rounded to a float": (2**60 + 1, 2.0**60),
    "a count with rounding": (252, 251.99999999999997),
    "floats that are whole by chance": (1e15, 1e15 + 1),
    "a factorial": (math.prod(map(float, range(1, 31))), math.factorial(30)),
    "empty": ((), []),
    "range and list": (range(3), [0, 1, 2]),
    "long ranges": (range(10**12), range(10**12)),
    "sparse and dense": (sparse.eye(3), np.eye(3)),
    "large sparse matrices": (TOO_LARGE_TO_FILL, TOO_LARGE_TO_FILL.tocsr()),
    "date and midnight": (DAY, pd.Timestamp("2024-01-02")),
    "durations": ([datetime.timedelta(1), None], pd.Series(pd.to_timedelta(["24h", None]))),
    "dict and Series": ({"a": 1.5, "b": 2.5}, pd.Series([2.5, 1.5], ["b", "a"])),
    "dict and object": ({"a": 1.5, "μ": [2]}, SimpleNamespace(a=1.5, μ=[2], other=3)),
}

_DIFFERING_BOTH_WAYS = {
    "eight digits": (1.0, 1 + 2e-9),
    "small numbers": (1e-200, 1e-9),
    "zero and tiny": (0.0, 1e-300),
    "number and NaN": (1.0, math.nan),
    "opposite infinities": (math.inf, -math.inf),
    "infinite and huge": (math.inf, 1e308),
    "a gap that overflows": (1e308, -1e308),
    "integers beyond 53 bits": (2**60, 2**60 + 1),
    "integers beyond 64 bits": (10**30, 10**30 + 1),
    "a count and the next float": (10**10, 1e10 + 1),
    "counts as floats": (1e10, 1e10 + 1),
    "a count and a fraction": (10**10, 1e10 + 0.5),
    "a large count": (2**60 + 1, 2.0**60 + 2**20),
    "number and text as keys": ({1: 2}, {"1": 2}),
    "5,736 digits": (math.factorial(2000), 1),
    "a modulus that overflows": (1.7e308 + 1.7e308j, 1.6e308 + 1.7e308j),
    "number and list": (1.0, [1.0]),
    "vector and column": (V, V[:, None]),
    "no broadcasting": ([1.0, 1.0], 1.0),
    "missing and NaN": ([1.0, None], [1.0, math.nan]),
    "missing and zero": ([1.0, None], [1.0, 0.0]),
    "zero and nothing": (0.0, None),
    "text and number": ("1", 1),
    "another key": ({"a": 1}, {"a": 1, "b": 2}),
    "dict and tuple": ({"a": 1}, (1,)),
    "an empty field": ({"a": 1, "b": {}}, {"a": 1}),
    "order of levels": (pd.Categorical(["a"], ["a", "b"]), pd.Categorical(["a"], ["b", "a"])),
}

DIFFERING = {
    **_DIFFERING_BOTH_WAYS,
    **{f"{name}, swapped": pair[::-1] for name, pair in _DIFFERING_BOTH_WAYS.items()},
    "long ranges": (range(10**12), range(10**12 + 1)),
    "sparse cells": (sparse.eye(3), sparse.eye(3, k=1)),
    "sparse shapes": (sparse.eye(3), sparse.eye(4)),
    "date and text": (DAY, "2024-01-02"),
    "a nanosecond": (DAY, np.datetime64("2024-01-02T00:00:00.000000001")),
    "duration and number": (datetime.timedelta(1), 1),
    "a month and 30 days": (np.timedelta64(1, "M"), np.timedelta64(30, "D")),
    "swapped labels": ({"a": 1.5, "b": 2.5}, pd.Series([1.5, 2.5], ["b", "a"])),
    "a repeated label": ({"a": 1.5}, pd.Series([9, 1.5], ["a", "a"])),
    "an absent attribute": ({"a": 1.5, "b": 2.5}, SimpleNamespace(a=1.5)),
    "a method": ({"a": 1.5}, SimpleNamespace(a=lambda: 1.5)),
    "number and object": (1.5, SimpleNamespace(a=1.5)),
}
