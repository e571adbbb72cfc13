import math

import numpy as np

from parity import Both


def smooth(values, width=3):
    return np.convolve(values, np.ones(width) / width, mode="valid")


def test_smooth(julia_parity):
    values = np.array([1.0, 2.0, 4.0, 8.0, 16.0])
    julia_parity.check("reference.jl:smooth", smooth, values)
    julia_parity.check("reference.jl:smooth", smooth, values, kwargs={"width": 2})


def test_median(julia_parity):
    julia_parity.check("Statistics:median", np.median, np.array([1.0, 2.0, 4.0, 8.0]))


def test_a_negative_root_is_refused(julia_parity):
    julia_parity.check("Base:sqrt", math.sqrt, -1.0, raises=(ValueError, "DomainError"))


def center(values):
    values -= values.mean()


def test_center(julia_parity):
    julia_parity.check("reference.jl:center!", center, np.array([1.0, 2.0, 4.0]))


def total(function, values):
    return sum(map(function, values))


def test_a_callback(julia_parity):
    julia_parity.check("Base:sum", total, Both("sin", math.sin), [1.0, 2.0, 4.0])
