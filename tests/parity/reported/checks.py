"""The checks whose reports test_report.py reads. Most of them fail, on purpose.

To record them, run `pytest --julia=update checks.py` in this folder.
"""

import math
import os

import numpy as np
import pytest

from parity import Differs

MARKUP = "<script>alert(1)</script>"
IS_PORT_RIGHT = "PORT_IS_RIGHT" in os.environ
# Julia's source for a value, that value in Python, and another.
DIFFERENCES = {
    "nan": ("NaN", math.nan, math.inf),
    "complex": ("1.0im", 1j, 2j),
    "bool": ("true", True, False),
    "huge": ("big(10)^70", 10**70, 10**71),
    "text": ('""', "", "a"),
    "missing": ("[1.0, missing]", [1.0, None], [1.0, 2.0]),
    "shape": ("[1.0]", [1.0], []),
    "namesakes": (
        'Dict("a.b" => 1.0, "a" => Dict("b" => 1.0))',
        {"a.b": 1.0, "a": {"b": 1.0}},
        {"a.b": 2.0, "a": {"b": 1.0}},
    ),
    "many": (
        "Dict(string(n) => 1.0 for n in 0:499)",
        {str(n): 1.0 for n in range(500)},
        {str(n): 1.0 + (n == 499) for n in range(500)},
    ),
}


@pytest.mark.parametrize("name", DIFFERENCES)
def test_difference(julia_parity, name):
    source, right, wrong = DIFFERENCES[name]
    julia_parity.check(f"Base:() -> {source}", lambda: right if IS_PORT_RIGHT else wrong)


def test_faults_of_every_kind(julia_parity):
    julia_parity.check(
        "a.jl:f",
        lambda x: {"slip": 1 + 1e-8, MARKUP: "<b>", "far": np.array([1.0, 5.0]), "x" * 300: 1.0},
        kwargs={"x": 3},
        fields={MARKUP: Differs(MARKUP)},
        oracle=lambda x: {"far": [1, 2]},
    )


def test_markup_in_a_ruling(julia_parity):
    julia_parity.check("Base:identity", lambda text: "<b>", MARKUP, oracle=lambda text: text)


@pytest.mark.parametrize("is_declared", [False, True], ids=["agreeing", "declared"])
@pytest.mark.parametrize(
    ("julia", "other", "exact"), [(1.0, 5.0, 2.0), ("one", "five", "two")], ids=["number", "text"]
)
def test_both_are_wrong(julia_parity, julia, other, exact, is_declared):
    julia_parity.check(
        "Base:a -> (; a)",
        lambda a: {"a": other if is_declared else a},
        julia,
        fields={"a": Differs("why")} if is_declared else None,
        oracle=lambda a: {"a": exact},
    )


def test_declared(julia_parity):
    rules = {"a": Differs("why")}
    julia_parity.check("Base:() -> (a=1.0, b=1)", lambda: {"a": 2.0, "b": 1}, fields=rules)


def test_refusal(julia_parity):
    julia_parity.check("Base:sqrt", math.sqrt if IS_PORT_RIGHT else abs, -1.0, raises=ValueError)
