import numpy as np
from scores import standardize


def test_heights(julia_parity):
    heights = np.array([1.62, 1.75, 1.68, 1.91, 1.59])
    julia_parity.check("scores.jl:standardize", standardize, heights)
