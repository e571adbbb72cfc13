import mpmath
import numpy as np
import pytest

from parity import Differs


def exact_growth(rate):
    return mpmath.exp(rate) - 1


@pytest.mark.xfail(reason="Julia's exp(rate) - 1 cancels")
def test_who_is_right(julia_parity):
    julia_parity.check("reference.jl:growth", np.expm1, 1e-12, oracle=exact_growth)


def test_the_port_is_right(julia_parity):
    fields = {"result": Differs("Julia's exp(rate) - 1 cancels")}
    julia_parity.check("reference.jl:growth", np.expm1, 1e-12, oracle=exact_growth, fields=fields)
