"""What would fit another model than its writer meant."""

import numpy as np
import pandas as pd
import pytest

import linreg

from commands import run

DATA = dict(zip("abwy", np.random.default_rng(0).uniform(1, 9, (4, 20)), strict=True))


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ a + a^2",
        "y ~ a**2",
        "y ~ log(a)^2",
        "y ~ `a`^3",
        "y - w ~ a",
        "y + 1 ~ a",
        "y ~ 2:a",
        "y ~ b + a:0.5",
    ],
)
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


ONE_LEVEL = DATA | {
    "g": ["p"] * 20,
    "h": ["u", "v"] * 10,
    "unused": pd.Categorical(["p"] * 20, ["p", "q"]),
    "dropped": ["q"] + ["p"] * 19,
    "gappy": np.r_[np.nan, DATA["b"][1:]],
}


@pytest.mark.parametrize(
    ("right", "factor"),
    [
        ("a + g", "g"),
        ("a * g", "g"),
        ("a:g", "g"),
        ("0 + h + g", "g"),
        ("C(g, contr.sum)", "C(g, contr.sum)"),
        ("a + C(b > 100)", "C(b > 100)"),
        ("a + unused", "unused"),
        ("gappy + dropped", "dropped"),
    ],
)
def test_a_factor_with_one_level_is_refused_by_name(right, factor):
    with pytest.raises(linreg.DataError, match="in every complete row; leave it out") as refusal:
        linreg.lm(f"y ~ {right}", ONE_LEVEL)
    assert str(refusal.value).startswith(repr(factor))


def test_a_factor_with_one_level_may_stand_for_the_intercept():
    model, expected = linreg.lm("y ~ 0 + g + a", ONE_LEVEL), linreg.lm("y ~ a", DATA)
    assert model.coef == {"g[p]": expected.coef["Intercept"], "a": expected.coef["a"]}


def test_a_part_with_one_level_must_be_given_the_others():
    with pytest.raises(linreg.DataError, match="give the part all its levels"):
        linreg.ModelMoments("y ~ a + g", ONE_LEVEL)
    formula, rest = "y ~ a + C(g, levels=['p', 'q'])", ONE_LEVEL | {"g": ["q"] * 20}
    total = linreg.ModelMoments(formula, ONE_LEVEL) + linreg.ModelMoments(formula, rest)
    assert len(total.fit().coef) == 3


def test_the_command_refuses_a_computed_factor_with_one_level(write):
    done = run("linreg", "fit", write("x,y\n1,2\n2,5\n3,4\n"), "--formula", "y ~ x + C(x > 9)")
    assert (done.code, "'C(x > 9)' is False in every complete row" in done.err) == (2, True)


def test_a_transform_never_gets_rounded_integers():
    data = DATA | {"ns": 2**60 + 1000 * np.arange(20)}
    assert linreg.lm("y ~ ns", data).coef["ns"] == linreg.fit(data["ns"], data["y"]).slope
    with pytest.raises(linreg.DataError, match="would round ns's long integers"):
        linreg.lm("y ~ I(ns - 2**60)", data)


def test_one_labelled_row_is_read_by_name():
    frame = pd.DataFrame(DATA)
    model = linreg.lm(frame[["a", "b"]], frame["y"])
    assert model.predict(frame[["b", "a"]].iloc[0]) == model.predict(frame[:1])
