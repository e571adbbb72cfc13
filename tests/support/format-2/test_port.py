"""A check for each form that a recording of format 2 can hold, with Julia's standard library."""

import datetime
import math
from collections import namedtuple

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import sparse

from parity import Both

VALUES = {
    "numbers": (True, 3, -0.0, math.nan, math.inf, 1 - 2j, np.float32(0.1), 7**6000),
    "text": ("NaN", "é", None, ["a", None]),
    "times": (datetime.date(2024, 1, 2), datetime.time(3, 4), datetime.timedelta(seconds=1.5)),
    "holders": ({"a": 1.5, "b": 2.5}, namedtuple("Point", "x y")(1, 2.0), range(1, 9, 2)),
    "sparse": sparse.csr_array([[0, 1.5], [2, 0]]),
    "matrix": np.arange(6.0).reshape(2, 3),
    "base64": np.ma.masked_equal(np.arange(1100, dtype=np.int16), 7),
}


def center(x):
    x -= x.mean()


@pytest.mark.parametrize("name", VALUES)
def test_value(julia_parity, name):
    julia_parity.check("Base:identity", lambda x: x, VALUES[name])


def test_digest(julia_parity):
    julia_parity.check("Base:sum", np.sum, np.arange(5000))


def test_rounded(julia_parity):
    julia_parity.check("Base:sum", np.sum, np.arange(1, 5000) / 7)


def test_source(julia_parity):
    julia_parity.check("Base:map", lambda f, x: list(map(f, x)), Both("abs", abs), [-1.5])


def test_thrown(julia_parity):
    julia_parity.check("Base:sqrt", math.sqrt, -1.0, raises=("DomainError", ValueError))


def test_effects(julia_parity):
    julia_parity.check("reference.jl:center!", center, np.array([1.0, 2.0, 6.0]))


def test_arbiter(julia_parity):
    julia_parity.check("reference.jl:half", lambda x: x / 2, 0.1, arbiter=True)


def test_depends(julia_parity):
    julia_parity.check("reference.jl:scaled", lambda x: 2.5 * x, 3.0, depends="factor.txt")


def test_developed(julia_parity):
    julia_parity.check("reference.jl:doubled", lambda x: 2 * x, 4)


def test_probes(julia_parity):
    with pytest.raises(pytest.fail.Exception, match="verdict: not rounding"):
        julia_parity.check("reference.jl:half", lambda x: x / 3, 0.1)


def test_hunt(julia_parity):
    julia_parity.hunt("Base:abs", abs, st.integers(-9, 9), examples=5)


def test_find(julia_parity):
    with pytest.raises(pytest.fail.Exception, match="examples fail"):
        julia_parity.hunt("Base:abs", int, st.integers(-9, 9), examples=10)
