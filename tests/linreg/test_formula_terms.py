"""What a formula's terms are: their names and values, and the functions that make them."""

import pickle
import tracemalloc
from fractions import Fraction

import formulaic
import numpy as np
import pandas as pd
import pytest
from flint import fmpq, fmpq_mat
from formulaic.transforms import stateful_transform
from scipy import stats

import linreg
from linreg.model import terms

from commands import run


def table(seed, rows=120):
    rng = np.random.default_rng(seed)
    numbers = dict(zip("abwy", rng.uniform(1, 9, (4, rows)), strict=True))
    labels = {"g": rng.choice(list("pqr"), rows), "h": rng.choice(["u", "v"], rows)}
    return pd.DataFrame(numbers | labels | {"k": rng.integers(3, 6, rows)})


DATA = table(0)


def coefficients(model):
    return list(model.coef.values())


SPELLINGS = [
    ["a", "log(a)", "center(a)", "poly(a, 2)", "I(a**2)", "bs(a, df=4)", "poly(a, 2, raw=True)"],
    ["b", "scale(b)", "cr(b, df=3, constraints='center')", "{b + 1}", "I(b > 5)", "C(b > 5)"],
    ["g", "C(g)", "C(g, contr.sum)", "C(g, Treatment('q'))", "C(g, levels=['r', 'q', 'p'])"],
    ["h", "C(h, contr.helmert)", "C(k)", "C(k, contr.poly)", "C(k, Treatment(4))", "Q('h')"],
]


@pytest.mark.parametrize("seed", range(60))
def test_any_formula_has_the_columns_that_formulaic_gives_it(seed):
    rng, data = np.random.default_rng(seed), table(seed, 400)
    factors = [rng.choice(spellings) for spellings in SPELLINGS]
    chosen = [":".join(rng.choice(factors, rng.integers(1, 4), replace=False)) for _ in range(3)]
    formula = "y ~ " + " + ".join([rng.choice(["0", "1", "1"]), *chosen])
    y, x = formulaic.model_matrix(formula, data)
    if np.linalg.matrix_rank(x) < x.shape[1]:
        with pytest.raises(linreg.DataError, match=r"collinear|zero in every row"):
            linreg.lm(formula, data)
        return
    model = pickle.loads(pickle.dumps(linreg.lm(formula, data)))
    expected = np.linalg.lstsq(x, y["y"], rcond=None)[0]
    assert list(model.coef) == list(x.columns)
    np.testing.assert_allclose(coefficients(model), expected, rtol=1e-6)
    np.testing.assert_allclose(model.predict(data[:3]), x[:3] @ expected, rtol=1e-8)


def test_a_column_inside_c_is_still_floats_in_other_terms():
    x = np.arange(1, 9) * 10**6
    data = {"x": x, "y": (x / 1e6) ** 3}
    model = linreg.lm("y ~ C(x>4e6) + I(x**3)", data)
    assert (model.r_squared, model.coef["I(x ** 3)"]) == (1, 1e-18)
    assert linreg.lm("y ~ C(x>4e6) + I(x*x*x)", data).r_squared == 1
    assert model.predict({"x": 9 * 10**6}) == pytest.approx(729)


@pytest.mark.parametrize("right", ["C(k>4) + I(k^2)", "I(k.astype(int)^2)", "I(a / (10^3))"])
def test_a_caret_is_never_an_exclusive_or(right):
    with pytest.raises(linreg.DataError, match=r"A power is written \*\*"):
        linreg.lm(f"y ~ {right}", DATA)


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("log1p(a)", np.log1p(DATA.a)),
        ("sin(a)", np.sin(DATA.a)),
        ("exp10(a)", 10**DATA.a),
        ("I((a > 5) + (b > 5))", 1 * (DATA.a > 5) + 1 * (DATA.b > 5)),
        ("I(-(a > 5))", -1 * (DATA.a > 5)),
        ("g.map({'p': 1, 'q': 2, 'r': 7})", DATA.g.map({"p": 1, "q": 2, "r": 7})),
        ("a.map(lambda v: log(v))", DATA.a.map(np.log)),
        ("I([2 * v for v in a])", 2 * DATA.a),
        ("exp(a > 5)", np.exp(1.0 * (DATA.a > 5))),
        ("I(k.astype(int)**30)", DATA.k**30.0),
        ("np.square((k * 2**40).astype(int))", (DATA.k * 2.0**40) ** 2),
        ("I(g.cat.codes * 100)", DATA.g.map({"p": 0, "q": 100, "r": 200})),
    ],
)
def test_a_term_has_the_values_that_its_writer_means(term, values):
    assert coefficients(linreg.lm(f"y ~ {term}", DATA)) == coefficients(linreg.lm(values, DATA.y))


@pytest.mark.parametrize("name", ["Sepal.Length", "x.1", "a.b.c", "yield", "log", "C"])
def test_a_name_from_r_works_inside_a_function(write, name):
    data = DATA.rename(columns={"a": name, "b": "Sepal", "k": "cyl"})
    formula = f"y ~ log({name}) + {name}.clip(3) + factor(cyl)"
    model = linreg.lm(formula, data)
    assert list(model.coef)[1:4] == [f"log({name})", f"{name}.clip(3)", "factor(cyl)[T.4]"]
    assert coefficients(model) == coefficients(linreg.lm("y ~ log(a) + a.clip(3) + C(k)", DATA))
    point = f"{name}=2,cyl=4"
    path = write(data.to_csv(index=False))
    figures = run("linreg", "fit", path, "--formula", formula, "--predict", point, "--json").json
    assert figures["coef"] == model.coef
    assert figures["predictions"][0]["predicted"] == model.predict({name: 2, "cyl": 4})


def test_a_dot_leaves_out_a_response_with_a_dotted_name():
    data = {"Sepal.Length": DATA.y, "Sepal": DATA.a, "Sepal.Width": DATA.b}
    assert list(linreg.lm("log(Sepal.Length) ~ .", data).coef)[1:] == ["Sepal", "Sepal.Width"]


@pytest.mark.parametrize(
    ("right", "cure"),
    [
        ("as.factor(k)", r"write C\(x\)"),
        ("ifelse(a > 2, 1, 0)", "write np.where"),
        ("I(a - mean(a))", "write np.mean"),
        ("log(Sepal.Lenght)", "Did you mean 'Sepal.Length'"),
        ("log(a, 2)", r"for a base, write I\(log\(x\) / log\(2\)\)"),
        ("sqrt(a, b)", "gives sqrt 2 arguments, but it takes 1"),
        ("I(a > 2 & b)", "each in brackets"),
        ("pmax(a, 2)", "write np.maximum"),
        ("poly(k, 3)", "needs 4 different values, but got 3"),
        ("poly(a, 2, raw=TRUE)", "for that constant write True"),
        ("poly(a, 2, raw=false)", "for that constant write False"),
        ("sin(2 * pi * a)", "for that constant write np.pi"),
        ("poly(a, b)", "one column and a whole degree"),
        ("I(a.index.values)", "reset_index"),
        ("a.index.to_numpy()", "reset_index"),
        ("np.mean(a)", "is not a column"),
        ("log(g)", r"log\(g\) raised TypeError"),
    ],
)
def test_what_cannot_work_names_the_cure(right, cure):
    with pytest.raises(linreg.DataError, match=cure):
        linreg.lm(f"y ~ {right}", DATA.assign(**{"Sepal.Length": DATA.b}))


@pytest.mark.parametrize("term", ["log(a)", "poly(a, 2)", "bs(a, df=4)"])
def test_the_curve_of_a_computed_term_is_drawn(term):
    assert linreg.lm(f"y ~ {term}", DATA).plot(DATA).has_data()


def band(value):
    return "low" if value < 4 else "high"


@pytest.mark.parametrize(
    "term", ["C(a.apply(band))", "a.map(band)", "a.apply(func=band)", "C(list(map(band, a)))"]
)
def test_the_callers_function_can_be_passed_as_an_argument(term):
    model = pickle.loads(pickle.dumps(linreg.lm(f"y ~ {term}", DATA)))
    expected = linreg.lm("y ~ v", DATA.assign(v=DATA.a.map(band)))
    assert coefficients(model) == coefficients(expected)
    assert model.predict({"a": 2}) == expected.predict({"v": "low"})


@pytest.mark.parametrize(
    ("right", "cure"),
    [
        ("I(a > cut)", "variable cut: write the number into the formula"),
        ("a.shift(lag)", "variable lag: write the number into the formula"),
        ("g.map(scores)", "variable scores: write its value into the formula"),
        ("log(outside)", "variable outside: make it a column"),
        ("outside", "variable outside: make it a column"),
    ],
)
def test_the_callers_variable_is_refused_with_the_cure(right, cure):
    def fit(cut, lag, scores, outside):
        return linreg.lm(f"y ~ {right}", DATA)

    with pytest.raises(linreg.DataError, match=cure):
        fit(cut=4, lag=1, scores={"p": 1}, outside=DATA.b)


def rational(value):
    return fmpq(*Fraction(value).as_integer_ratio())


@pytest.mark.parametrize("seed", range(12))
def test_a_columns_powers_are_exact_whichever_are_chosen(seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([30, 2000])
    x, y, w = rng.uniform(2000, 2025, rows), rng.normal(size=rows), rng.uniform(1, 2, rows)
    weights = w if seed % 2 else np.ones(rows)
    exponents = rng.choice(range(1, 7), 4, replace=False).tolist()
    formula = "y ~ " + " + ".join(f"I(x**{k})" for k in exponents)
    model = linreg.lm(formula, {"x": x, "y": y}, weights=w if seed % 2 else None)
    cells = [[rational(value) ** k for k in (0, *exponents)] for value in x]
    weighted = [[rational(by) * z for z in row] for by, row in zip(weights, cells, strict=True)]
    z, left = fmpq_mat(cells), fmpq_mat(weighted).transpose()
    exact = (left * z).solve(left * fmpq_mat([[rational(value)] for value in y]))
    assert coefficients(model) == [int(value.p) / int(value.q) for value in exact.entries()]
    fitted = [int(value.p) / int(value.q) for value in (z * exact).entries()[:5]]
    np.testing.assert_allclose(model.predict({"x": x[:5]}), fitted, rtol=1e-11)


def test_a_raw_polynomial_has_the_bits_of_degree():
    data = {"x": DATA.a + 2000, "y": DATA.y}
    expected = linreg.lm(data["x"], data["y"], degree=8)
    assert coefficients(linreg.lm("y ~ poly(x, 8, raw=True)", data)) == coefficients(expected)


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ center(a)",
        "scale(y) ~ scale(a) * standardize(b)",
        "y ~ poly(a, 3) + center(log(b))",
        "y ~ bs(a, df=5)",
        "y ~ cr(a, df=4, constraints='center')",
        "y ~ scale(poly(a, 2))",
        "y ~ cc(a, df=4, constraints='center')",
    ],
)
def test_a_transform_that_learns_gives_the_same_bits_in_any_row_order(formula):
    data = table(1, 1001)
    data.loc[::17, "a"] = None
    model = linreg.lm(formula, data)
    for seed in range(5):
        assert linreg.lm(formula, data.sample(frac=1, random_state=seed)) == model


def test_the_callers_own_transform_keeps_what_it_learnt():
    @stateful_transform
    def above_least(values, _state=None):
        return values - _state.setdefault("least", values.min())

    model = linreg.lm("y ~ above_least(a)", DATA)
    assert model.predict({"a": 20}) == pytest.approx(linreg.lm(DATA.a, DATA.y).predict(20))


def capped(values):
    values[values > 5] = 5
    return values


def relabelled(values):
    values[values == "p"] = "q"
    return values


@pytest.mark.parametrize("frame", [pd.DataFrame, dict])
@pytest.mark.parametrize(
    "term", ["capped(a)", "capped(a.values)", "relabelled(g)", "np.log(a, out=a.values)"]
)
def test_a_function_that_edits_its_argument_leaves_the_callers_data(frame, term):
    data = frame({"a": np.array(DATA.a), "g": pd.Categorical(DATA.g), "y": np.array(DATA.y)})
    linreg.lm(f"y ~ {term} + a", data).predict(data)
    assert (list(data["a"]), list(data["g"])) == (list(DATA.a), list(DATA.g))


@pytest.mark.parametrize(
    "right",
    [
        "C(np.round(x, 5))",
        "x.astype(str)",
        "C(x // 0.01):C(y // 0.1)",
        "hashed(x, levels=5000)",
        "poly(x, 100000)",
    ],
)
def test_too_many_terms_are_refused_before_they_take_memory(right):
    x, y = np.random.default_rng(0).uniform(size=(2, 20_000))
    tracemalloc.start()
    try:
        with pytest.raises(linreg.DataError, match="the limit is 600"):
            linreg.lm(f"y ~ {right}", {"x": x, "y": y})
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("options", "formula"),
    [("-x a big -y y", "y ~ a + big"), (None, "y ~ a:big + h"), (None, "y ~ C(big, contr.sum)")],
)
def test_blocks_of_a_large_factor_change_no_bit(monkeypatch, write, options, formula):
    data = table(2, 900).assign(big=[f"n{row * 7 % 45}" for row in range(900)])
    data.loc[::31, "big"] = data.loc[::37, "a"] = data.loc[::41, "w"] = None
    whole = linreg.lm(formula, data, weights="w")
    residuals, bands = whole.residuals(data), whole.predict(data, "confidence")
    monkeypatch.setattr(terms, "_CELLS_A_BLOCK", 5_000)
    assert linreg.lm(formula, data, weights="w") == whole
    np.testing.assert_allclose(whole.residuals(data), residuals, atol=1e-12)
    np.testing.assert_allclose(whole.predict(data, "confidence"), bands, rtol=1e-11)
    chosen = options.split() if options else ["--formula", formula]
    done = run(
        "linreg", "fit", write(data.to_csv(index=False)), *chosen, "--weights", "w", "--json"
    )
    assert done.json.items() >= whole.as_dict().items()


def test_a_large_factor_never_has_all_its_columns_in_memory(monkeypatch):
    rows, levels = 50_000, 100
    data = {"g": np.arange(rows) % levels, "y": np.arange(rows) % 7}
    monkeypatch.setattr(terms, "_CELLS_A_BLOCK", 2**18)
    linreg.lm("y ~ C(k)", table(0, 5000))  # loads the kernel
    tracemalloc.start()
    try:
        assert len(linreg.lm("y ~ C(g)", data).coef) == levels
        assert tracemalloc.get_traced_memory()[1] < rows * levels * 8 / 4
    finally:
        tracemalloc.stop()


def test_running_out_of_memory_is_said_without_a_traceback(write):
    formula = "y ~ I(x + np.zeros(2**58)[0])"
    done = run("linreg", "fit", write("x,y\n1,2\n2,5\n3,4\n"), "--formula", formula)
    assert done.code == 2
    assert done.err.startswith("linreg: out of memory: Unable to allocate")


@pytest.mark.parametrize("has_intercept", [True, False])
def test_a_level_whose_mean_cancels_is_predicted_with_all_its_digits(has_intercept):
    level = np.arange(120) % 40
    y = np.where(level % 2, 1e-9 * level, 1e6) + np.repeat([-1, 0, 1], 40)
    model = linreg.lm(f"y ~ {int(has_intercept)} + C(g)", {"g": level, "y": y})
    means = [float(sum(map(Fraction, y[level == at])) / 3) for at in (1, 7, 39)]
    value, _, upper = model.predict({"g": [1, 7, 39]}, "confidence")
    np.testing.assert_allclose(value, means, rtol=1e-11)
    np.testing.assert_allclose(upper - value, stats.t.ppf(0.975, 80) / 3**0.5, rtol=1e-6)
