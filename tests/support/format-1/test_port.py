import numpy as np
import port

X = np.array([1.0, 2.0, 4.0]) / 7


def test_spread(julia_parity):
    julia_parity.check("reference.jl:spread", port.spread, X, kwargs={"corrected": True})


def test_center(julia_parity):
    julia_parity.check("reference.jl:center!", port.center, X)
