"""An oracle gets exact arguments, and rules only on the digits that it has."""

import pytest

PRELUDE = """
    import math
    from collections import namedtuple
    import mpmath as mp
    import pandas as pd
    Point = namedtuple("Point", "x y")
    naive = lambda x: np.log(1 + x)
"""
SOURCE = "naive(x) = log(1 + x)\ncareful(x) = log1p(x)"


@pytest.mark.parametrize(
    "rest",
    [
        "1e-12, oracle=lambda v: mp.log(1 + v)",
        "np.array([0.5, 1e-12]), oracle=lambda v: mp.log(1 + v)",
    ],
)
def test_an_oracle_that_adds_before_it_calls_mpmath_is_exact(porter, rest):
    porter.write("f.jl", SOURCE)
    sides = [(julia, port) for julia in ("careful", "naive") for port in ("np.log1p", "naive")]
    porter.checks(*(f"'f.jl:{julia}.', {port}, {rest}" for julia, port in sides), prelude=PRELUDE)
    output = porter.record_and_replay(passed=1, failed=3)
    verdicts = [line.split(";")[0].strip() for line in output.splitlines() if "verdict:" in line]
    assert verdicts == [
        "verdict: Julia is right",
        "verdict: Python is right",
        "verdict: both are wrong",
    ]


@pytest.mark.parametrize(
    ("reference", "port", "rest"),
    [
        ("x -> naive.(x)", "naive", "np.array([1e-12]), oracle=lambda x: list(map(mp.log, 1 + x))"),
        ("x -> naive(x[1])", "lambda x: naive(x[0])", "[1e-12], oracle=lambda x: mp.log(1 + x[0])"),
        (
            "x -> naive(sum(x))",
            "lambda x: naive(x.sum())",
            "pd.Series([1e-12]), oracle=lambda x: mp.log(1 + x.iloc[0])",
        ),
        (
            "p -> naive(p.x)",
            "lambda p: naive(p.x)",
            "Point(1e-12, 2), oracle=lambda p: mp.log(1 + p.x)",
        ),
        ("(; x) -> naive(x)", "naive", "kwargs={'x': 1e-12}, oracle=lambda x: mp.log(1 + x)"),
        (
            "n -> naive(1 / n)",
            "lambda n: naive(1 / n)",
            "10**12, oracle=lambda n: mp.log(1 + 1 / n)",
        ),
        (
            "(x, n) -> n * naive(x)",
            "lambda x, n: n * naive(x)",
            "1e-12, 3, oracle=lambda x, n: sum(mp.log(1 + x) for _ in range(n))",
        ),
    ],
)
def test_numbers_are_exact_in_any_holder(porter, reference, port, rest):
    porter.write("f.jl", SOURCE)
    porter.checks(f"'f.jl:{reference}', {port}, {rest}", prelude=PRELUDE)
    assert "verdict: both are wrong" in porter.run("--julia=live", failed=1)


@pytest.mark.parametrize(
    "oracle",
    ["lambda v: math.log(1 + v)", "lambda v: np.log(1 + v)", "lambda v: mp.log(1 + float(v))"],
)
def test_an_oracle_in_float64_rules_only_where_it_has_the_digits(porter, oracle):
    porter.write("f.jl", SOURCE)
    porter.checks(
        f"'f.jl:careful', np.log1p, 0.5, oracle={oracle}",
        f"'f.jl:careful', np.log, 0.5, oracle={oracle}",
        f"'f.jl:careful', naive, 1e-12, oracle={oracle}",
        f"'f.jl:naive', naive, 1e-12, oracle={oracle}",
        prelude=PRELUDE,
    )
    output = porter.run("--julia=live", passed=1, failed=3)
    assert output.count("verdict: Julia is right") == 1
    assert "Python is right" not in output
    assert "verdict: rounding in Python" in output
    assert "the oracle can't judge: it computes in float64" in output
