"""A printed equation, typed in as it stands, gives the fitted values."""

import html
import re
from fractions import Fraction

import numpy as np
import pytest
from matplotlib.figure import Figure

import linreg

from commands import run

YEARS = np.arange(2000, 2025)
SALES = 100 + 0.004 * (YEARS - 2003) ** 3 + np.sin(YEARS)


def evaluated(equation, xs):
    right = equation.replace("\n", " ").partition(" = ")[2].replace("^", "**")
    code = re.sub(r"\d[\d.]*(e[-+]\d+)?", lambda number: f"Fraction('{number[0]}')", right)
    names = {"Fraction": Fraction, "I": lambda value: value}
    return np.array([float(eval(code, names | {"x": Fraction(x)})) for x in xs.tolist()])


def assert_reproduces(equation, fit, x, y):
    error = np.sqrt(np.mean((evaluated(equation, x) - fit.predict(x)) ** 2))
    assert error <= 1.01e-5 * np.std(y), equation


def test_a_cubic_on_years_is_right_wherever_it_is_printed(write):
    model = linreg.lm(YEARS, SALES, degree=3)
    path = write("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(YEARS, SALES, strict=True)))
    printed = [
        model.summary().splitlines()[0],
        html.unescape(re.search("<p>(.*?)</p>", model._repr_html_())[1]),
        model.plot(YEARS, SALES, Figure().add_subplot()).get_title(),
        run("linreg", "fit", path, "--degree", 3).out.splitlines()[0],
        run("linreg", "fit", path, "--formula", "y ~ x + I(x**2) + I(x**3)").out.splitlines()[0],
    ]
    for equation in printed:
        assert_reproduces(equation, model, YEARS, SALES)


@pytest.mark.parametrize("seed", range(60))
def test_any_curve_at_any_offset_and_scale_is_reproduced(seed):
    rng = np.random.default_rng(seed)
    steps = rng.normal(size=30)
    x = (steps + rng.choice([-1, 1]) * 10 ** rng.uniform(0, 12)) * 10 ** rng.uniform(-20, 20)
    y = (np.sin(steps) + 10 ** rng.uniform(-1, 5)) * 10 ** rng.uniform(-20, 20)
    fits = [linreg.fit(x, y), *(linreg.lm(x, y, degree=degree) for degree in (1, 2, 3))]
    for fit in fits:
        assert_reproduces(fit.summary().splitlines()[0], fit, x, y)


def test_an_ordinary_fit_keeps_six_digits():
    x, y = [1, 2, 4], [1, 3, 2]
    for fit in (linreg.fit(x, y), linreg.lm(x, y)):
        assert fit.summary().startswith("y = 1.5 + 0.214286 * x\n")
    assert linreg.fit(x, [0.1] * 3).summary().startswith("y = 0.1 + 0 * x\n")


def test_a_line_that_no_doubles_could_reproduce_is_counted_from_a_round_origin():
    x, y = 1_700_000_000_000_000_123 + np.array([1, 2, 4]), [1, 3, 2]
    for fit in (linreg.fit(x, y), linreg.lm(x, y)):
        assert fit.summary().startswith("y = 1.92857 + 0.214286 * (x - 1700000000000000125)\n")
    assert "(x - 1700000000000000125)" in linreg.fit(x, y).plot(x, y, Figure().gca()).get_title()


def test_no_equation_is_printed_where_none_would_be_right():
    x = 1e9 + np.arange(30.0)
    model = linreg.lm(x, np.sin(np.arange(30) / 5), degree=4, intercept=False)
    assert model.summary().startswith("y on 4 terms\n")
    assert linreg.fit([0, 1e-300, 3e-300], [0, 1e300, 1e300]).summary().startswith("y on x\n")


def test_the_table_of_a_longer_model_has_the_digits_too():
    model = linreg.lm(YEARS, SALES, degree=4)
    rows = [line.split() for line in model.summary().splitlines()[4:9]]
    equation = "y = " + " + ".join(f"{row[1]} * x^{k}" for k, row in enumerate(rows))
    assert_reproduces(equation, model, YEARS, SALES)


def test_a_table_that_cannot_reproduce_the_fit_says_so():
    assert "don't give the fitted values" in linreg.lm(YEARS, SALES, degree=7).summary()
    assert "don't give the fitted values" not in linreg.lm(YEARS, SALES, degree=4).summary()
