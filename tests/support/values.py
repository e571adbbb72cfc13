"""Any value that a user may pass."""

from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

SCALARS = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just("NaN")
)
ARRAYS = arrays.arrays(
    st.sampled_from(["f8", "f4", ">i4", "u1", "?", "c16", "U2"]),
    arrays.array_shapes(min_side=0, max_side=3),
)
VALUES = st.recursive(
    SCALARS | ARRAYS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.tuples(inner)
        | st.dictionaries(st.sampled_from(["type", "NaN", 1]), inner)
    ),
    max_leaves=8,
)
