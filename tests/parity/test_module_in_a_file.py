"""A Julia file that holds one module is checked, and explained, with no glue."""

import contextlib
import sys

import numpy as np

from parity import Both
from tests.support.project import failure_of

THIS_MODULE = sys.modules[__name__]


class Shelf:
    def __init__(self, stock, sold):
        self.sold, self.stock = sold, stock

    def sell(self, wanted):
        served = max(wanted, self.stock)  # the fault
        self.stock -= served
        self.sold += served


def halved(prices):
    return np.array(prices) / 2


def label(price):
    raise ValueError("no label")


def test_a_function_of_the_module_comes_before_one_of_base(julia_parity):
    julia_parity.check("shop.jl:sum", lambda prices: 1.25 * sum(prices), [1.0, 2.0])
    julia_parity.check("shop.jl:x -> sum([x, x])", lambda x: 2.5 * x, 3.0)


def test_a_both_may_use_what_the_module_has_imported(julia_parity):
    rng = Both("Xoshiro(1)", np.random.default_rng(1))
    julia_parity.check(
        "shop.jl:demand", lambda rng, most: most * rng.random(), rng, 5.0, random="shared"
    )


def test_the_place_follows_rename(julia_parity):
    def program():
        rename = {"take!": "sell", "qty": "stock", "got": "served"}
        with julia_parity.pair("shop.jl", THIS_MODULE, rename=rename) as lib:
            lib.Shelf(5.0, 1.0).sell(2.0)

    message = failure_of(program)
    assert "where: take! (shop.jl:10, " in message
    assert "self.sold after the call: Julia 3.0, Python 6.0" in message
    assert "the first variable to differ is got (shop.jl:11, " in message


def test_an_argument_that_only_float64_shares_is_no_rounding(julia_parity):
    def program():
        with julia_parity.pair("shop.jl", THIS_MODULE) as lib:
            lib.halved([3.0, 5.0])

    message = failure_of(program)
    assert "args[0][0]: Julia 1.5, Python 3.0" in message
    assert "verdict: not rounding" in message


def test_the_place_shows_no_digest_as_julias_text(julia_parity):
    def program():
        with julia_parity.pair("shop.jl", THIS_MODULE) as lib, contextlib.suppress(ValueError):
            lib.label(2.0)

    assert "result: Julia has a value with text, Python raises ValueError" in failure_of(program)
