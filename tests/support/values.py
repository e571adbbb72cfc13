"""Any value that a user may pass."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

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
