"""What would fit another model than its writer meant."""

import numpy as np
import pandas as pd
import pytest

import linreg

from commands import run

DATA = dict(zip("abwy", np.random.default_rng(0).uniform(1, 9, (4, 20)), strict=True))


@pytest.mark.parametrize(
    "formula",
    ["y ~ a + a^2", "y ~ a**2", "y ~ log(a)^2", "y ~ `a`^3", "y - w ~ a", "y + 1 ~ a", "y ~ 2:a",
     "y ~ b + a:0.5"],
)  # fmt: skip
def test_arithmetic_outside_i_is_refused(formula):
    with pytest.raises(linreg.DataError, match=r"I\("):
        linreg.lm(formula, DATA)


def test_a_power_of_a_sum_still_gives_its_interactions():
    assert linreg.lm("y ~ (a + b)^2 - 1", DATA) == linreg.lm("y ~ 0 + a * b", DATA)


@pytest.mark.parametrize("response", ["y", "log(y)", "center(y)", "scale(`y`)", "Q('y')"])
def test_a_dot_never_stands_for_the_response(response):
    assert list(linreg.lm(f"{response} ~ .", DATA).coef) == ["Intercept", "a", "b", "w"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("Oslo oslo Bergen Oslo Bergen oslo", "both 'Oslo' and 'oslo'"),
        ("- 1.5 - - 2 -", "both numbers, such as 1.5, and text, such as '-'"),
    ],
)
def test_doubtful_levels_are_refused_unless_declared(write, cells, cause):
    file = write("g,y\n" + "".join(f"{cell},{y * y}\n" for y, cell in enumerate(cells.split())))
    for options in (["-x", "g", "-y", "y"], ["--formula", "y ~ g"]):
        done = run("linreg", "fit", file, *options)
        assert (done.code, cause in done.err) == (2, True)
    assert len(run("linreg", "fit", file, "--formula", "y ~ C(g)", "--json").json["coef"]) == 3


def test_a_transform_never_gets_rounded_integers():
    data = DATA | {"ns": 2**60 + 1000 * np.arange(20)}
    assert linreg.lm("y ~ ns", data).coef["ns"] == linreg.fit(data["ns"], data["y"]).slope
    with pytest.raises(linreg.DataError, match="would round ns's long integers"):
        linreg.lm("y ~ I(ns - 2**60)", data)


def test_one_labelled_row_is_read_by_name():
    frame = pd.DataFrame(DATA)
    model = linreg.lm(frame[["a", "b"]], frame["y"])
    assert model.predict(frame[["b", "a"]].iloc[0]) == model.predict(frame[:1])
