import math
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linreg

from samples import Y


@given(st.lists(st.integers(-4, 4), min_size=1, max_size=30))
def test_the_mode_is_the_first_to_reach_the_top_count(values):
    top, seen = max(Counter(values).values()), Counter()
    for first in values:
        seen[first] += 1
        if seen[first] == top:
            break
    assert linreg.describe(values).mode == first


@given(st.lists(st.integers(-1000, 1000), min_size=4, max_size=50, unique=True))
def test_agrees_with_pandas(values):
    ours, series = linreg.describe([*values, None]), pd.Series(values)
    theirs = [*series.describe(), series.skew(), series.kurt()]
    names = "count mean std min q1 median q3 max adjusted_skewness adjusted_kurtosis"
    assert [getattr(ours, name) for name in names.split()] == pytest.approx(
        theirs, rel=1e-11, abs=1e-11
    )
    assert ours.missing == 1


@pytest.mark.parametrize("values", [Y + 1.7e15, Y * 2.0**1000, Y * 2.0**-1000])
def test_the_shape_survives_any_offset_and_scale(values):
    assert linreg.describe(values).kurtosis == pytest.approx(linreg.describe(Y).kurtosis, rel=1e-14)


def test_too_few_values_give_nan():
    assert math.isnan(linreg.describe([None]).mean)
    assert math.isnan(linreg.describe([1]).std)
    assert math.isnan(linreg.describe([1, 2, 4]).adjusted_kurtosis)
    constant = linreg.describe([0.1] * 3)
    assert (constant.mean, constant.std, math.isnan(constant.skewness)) == (0.1, 0, True)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_gives_a_frame_of_its_numeric_columns(frame):
    data = frame({"name": ["a", "b", "c"], "size": [1, 2, 6], "weight": [1.0, None, 2.0]})
    described = linreg.describe(data)
    assert type(described) is type(data)
    assert np.asarray(described["mean"]).tolist() == [3, 1.5]


def test_refuses_infinity():
    with pytest.raises(linreg.DataError, match="infinity"):
        linreg.describe([1, math.inf])
