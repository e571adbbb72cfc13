"""Fit, refuse and predict with `lm` and `ModelMoments`."""

import math
import pickle

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.formula.api as smf

import linreg
from linreg.distributions import upper_f_p

from commands import python
from samples import IRIS, X, Y, extreme, ordinary

FLOWERS = pd.read_csv(IRIS)
FORMULA = "petal_width ~ petal_length * species + np.log(sepal_width)"
RNG = np.random.default_rng(0)
A, B, NOISE = RNG.normal(size=(3, 40))


def test_the_articles_parabola_is_exact():
    model = linreg.lm(X, Y, degree=2)
    assert model.coef == {"Intercept": 5, "x": 4, "x^2": 3}
    assert (model.ssr, model.se["x"], model.t["x"], model.predict(15)) == (0, 0, math.inf, 740)
    with pytest.raises(TypeError):
        model.coef["x"] = 1


@pytest.mark.parametrize("dataset", [ordinary, extreme])
def test_one_predictor_has_the_bits_of_fit(dataset):
    for seed in range(60):
        line, model = linreg.fit(*dataset(seed)), linreg.lm(*dataset(seed))
        for name in ("coef", "se", "t", "p"):
            suffix = "" if name == "coef" else f"_{name}"
            expected = [getattr(line, term + suffix) for term in ("intercept", "slope")]
            np.testing.assert_array_equal(list(getattr(model, name).values()), expected)
        for name in ("n", "n_dropped", "ssr", "mse", "r_squared", "adj_r_squared"):
            np.testing.assert_array_equal(getattr(model, name), getattr(line, name))


@pytest.mark.parametrize(
    "x", [np.datetime64("2024-01-01", "ns") + np.arange(13), 17 * 10**17 + 100 * np.arange(13)]
)
def test_timestamps_and_long_integers_are_exact(x):
    for model in (linreg.lm(x, Y), linreg.lm("y ~ x", {"x": x, "y": Y})):
        assert model.coef["x"] == linreg.fit(x, Y).slope
    assert linreg.lm(x, Y, degree=2).ssr == 0
    np.testing.assert_allclose(linreg.lm(x, Y, degree=2).predict(x), Y, rtol=1e-12)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, dict])
@pytest.mark.parametrize("formula", [FORMULA, "petal_width ~ 0 + petal_length + sepal_width"])
def test_a_weighted_formula_agrees_with_statsmodels(frame, formula):
    data = frame(FLOWERS.to_dict("list"))
    model = linreg.lm(formula, data, weights="sepal_length")
    theirs = smf.wls(formula, FLOWERS, weights=FLOWERS.sepal_length).fit()
    order = list(model.coef)
    bands = theirs.get_prediction(FLOWERS, weights=1).summary_frame()
    pairs = [
        (list(model.coef.values()), theirs.params[order]),
        (list(model.p.values()), theirs.pvalues[order]),
        (model.vcov(), theirs.cov_params().loc[order, order]),
        (list(model.confint(0.9).values()), theirs.conf_int(0.1).loc[order]),
        ([model.r_squared, model.adj_r_squared], [theirs.rsquared, theirs.rsquared_adj]),
        ([model.f, model.f_p], [theirs.fvalue, theirs.f_pvalue]),
        (model.predict(data, "prediction").upper, bands.obs_ci_upper),
        (model.predict(data, "confidence").lower, bands.mean_ci_lower),
        (model.residuals(data), theirs.resid),
    ]
    for ours, expected in pairs:
        np.testing.assert_allclose(ours, expected, rtol=1e-8)


def test_counts_repeat_rows_and_a_weight_of_zero_leaves_one_out():
    counts, x = RNG.integers(0, 4, 40), np.c_[A, B]
    repeated = linreg.lm(x.repeat(counts, axis=0), NOISE.repeat(counts))
    assert linreg.lm(x, NOISE, counts=counts).as_dict() == repeated.as_dict()
    used = counts > 0
    assert linreg.lm(x, NOISE, weights=used).as_dict() == linreg.lm(x[used], NOISE[used]).as_dict()


def test_missing_rows_are_dropped_and_counted_with_their_levels():
    data = FLOWERS.astype({"species": "category"})
    data.loc[:49, "petal_length"] = None  # every setosa
    data.loc[60, "species"] = data.loc[70, "sepal_width"] = data.loc[80, "sepal_length"] = None
    model = linreg.lm(FORMULA, data, weights="sepal_length")
    complete = FLOWERS.drop([*range(50), 60, 70, 80])
    assert model.n_dropped == 53
    assert model.coef == linreg.lm(FORMULA, complete, weights="sepal_length").coef
    assert np.isnan(model.predict(data.iloc[59:61])).tolist() == [False, True]


def test_integers_in_a_formula_do_not_overflow_and_name_their_levels():
    data = {"n": np.arange(1, 14) * 10**9, "gear": [3, 4, 5] * 4 + [3], "y": Y}
    model = linreg.lm("y ~ I(n**3) + C(gear)", data)
    as_floats = linreg.lm("y ~ I(n**3) + C(gear)", data | {"n": data["n"] * 1.0})
    assert list(model.coef)[2:] == ["C(gear)[T.4]", "C(gear)[T.5]"]
    assert model.coef == as_floats.coef
    assert model.predict({"n": 10**9, "gear": 3}) == pytest.approx(model.predict(data)[0])


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((np.c_[A, B, A + B], NOISE), {}, "'x1', 'x2', 'x3' are collinear within the rounding"),
        ((np.c_[NOISE, A, 2 * A], B), {}, "terms 'x2', 'x3' are collinear;"),
        ((np.c_[A, A * 1.8 + 32], B), {}, "'Intercept', 'x1', 'x2' are collinear"),
        ((np.float32([A, B, A + B]).T, NOISE), {}, "collinear within"),
        ((np.c_[A, B, A + B], NOISE), {"weights": abs(A)}, "collinear within"),
        ((np.c_[A, np.ones(40)], B), {}, "'x2' is constant"),
        ((np.c_[A, 0 * A], B), {}, "'x2' is zero"),
        (([1, 2, 1, 2], [1, 2, 3, 4]), {"degree": 2}, r"'x\^2' are collinear"),
        (([1, 2, None], [1, 2, 3]), {"degree": 2}, "3 terms need at least 3 rows, but got 2 after"),
        (([], []), {}, "got 0"),
        ((A, B), {"weights": A}, "weights holds a negative"),
        ((A, B), {"weights": np.full(40, np.inf)}, "infinite"),
        ((A, B), {"counts": abs(A)}, "counts holds a fraction"),
        ((A, B), {"counts": A, "weights": A}, "not both"),
        ((A, B), {"weights": A[:3]}, "unequal lengths"),
        ((A, B), {"degree": 1.5}, "degree must be"),
        ((np.r_[A, np.inf], np.r_[B, 1]), {}, "x holds an infinity at index 40"),
        ((FLOWERS, FLOWERS.petal_width), {}, "species holds text"),
        ((FLOWERS[["petal_length"]], FLOWERS.petal_width[::-1]), {}, "different indexes"),
        ((np.zeros((2, 601)), [1, 2]), {}, "the limit is 600"),
        (("y ~ C(x)", {"x": range(10**5), "y": range(10**5)}), {}, "the limit is 600"),
        (("petal_width ~ petal_lenght", FLOWERS), {}, "Did you mean 'petal_length'"),
        (("petal_width ~ NOISE", FLOWERS), {}, "no column is named 'NOISE'"),
        (("petal_width ~ (", FLOWERS), {}, "doesn't work"),
        (("petal_width ~ absent(petal_length)", FLOWERS), {}, "absent"),
        (("petal_length", FLOWERS), {}, "must have the form"),
        (("species ~ petal_length", FLOWERS), {}, "one column of numbers"),
        (("petal_width ~ 0", FLOWERS), {}, "no term"),
        (("y ~ x", {"x": [1, "2", 3], "y": [1, 2, 4]}), {}, "both text"),
        (("y ~ C(x)", {"x": [2**60, 2**60 + 1], "y": [1, 2]}), {}, "too long to be levels"),
        (("y ~ x", None), {}, "needs a data frame"),
        ((FORMULA, FLOWERS), {"degree": 2}, "sets its own terms"),
    ],
)
def test_refuses_with_the_cause(arguments, options, cause):
    with pytest.raises(linreg.DataError, match=cause):
        linreg.lm(*arguments, **options)


def test_nearly_collinear_terms_are_kept():
    assert len(linreg.lm(np.c_[A, B, A + B + 1e-12 * NOISE[::-1]], NOISE).coef) == 4
    assert len(linreg.lm(np.c_[1e15 + np.arange(40), A], B).coef) == 3


@pytest.mark.parametrize(
    ("formula", "new", "cause"),
    [
        (FORMULA, FLOWERS.replace("setosa", "rosa"), "level.*rosa"),
        ("petal_width ~ C(sepal_width)", {"sepal_width": [9.5]}, "level.*9.5"),
        (FORMULA, FLOWERS.drop(columns="species"), "no column is named 'species'"),
        (FORMULA, FLOWERS.assign(species=1), "species held categories"),
        (FORMULA, FLOWERS.assign(petal_length="a"), "petal_length held numbers"),
        (FORMULA, [1, 2], "must be a data frame"),
    ],
)
def test_predict_refuses_with_the_cause(formula, new, cause):
    with pytest.raises(linreg.DataError, match=cause):
        linreg.lm(formula, FLOWERS).predict(new)


def test_predict_takes_columns_by_name_and_keeps_what_a_transform_learnt():
    table = pd.DataFrame({"a": A, "b": B})
    model = linreg.lm(table, NOISE)
    assert model.predict(table[["b", "a"]]).tolist() == model.predict(np.c_[A, B]).tolist()
    centred = linreg.lm("y ~ center(a) + b", table.assign(y=NOISE))
    np.testing.assert_allclose(centred.predict(table[:3]), model.predict(table[:3]), rtol=1e-12)
    assert linreg.lm("y ~ 1", {"y": Y}).predict({"y": [0, 0]}).tolist() == [179, 179]


def test_an_ill_conditioned_polynomial_predicts_to_11_digits():
    x, y, degree = 1000 + np.sort(A), np.sin(3 * np.sort(A)) + NOISE / 100, 12
    model, new = linreg.lm(x, y, degree=degree), np.linspace(997, 1003, 7)
    with mpmath.workdps(400):
        z, rows = (
            mpmath.matrix([[mpmath.mpf(v) ** k for k in range(degree + 1)] for v in points])
            for points in (x, new)
        )
        inverse = (z.T * z) ** -1
        value, leverage = rows * inverse * z.T * mpmath.matrix(y), rows * inverse * rows.T
        spread = [float(mpmath.sqrt(leverage[k, k])) for k in range(len(new))]
    band = model.predict(new, "confidence")
    t = (model.confint()["x"].upper - model.coef["x"]) / model.se["x"]
    np.testing.assert_allclose(band.value, list(map(float, value)), rtol=1e-11)
    np.testing.assert_allclose(
        band.upper - band.value, t * model.mse**0.5 * np.array(spread), rtol=1e-11
    )


def test_exact_zeros_are_found_among_many_terms():
    x = np.array([[(-1) ** (row >> bit & 1) for bit in range(6)] for row in range(64)], float) / 3
    model = linreg.lm(x, x[:, 0] + x[:, 1] * x[:, 2])
    assert list(model.coef.values())[2:] == list(model.t.values())[2:] == [0] * 5
    assert np.count_nonzero(model.vcov()) == 7
    perfect = linreg.lm(np.c_[x, A[:32].repeat(2)], x[:, 0])
    assert (perfect.ssr, perfect.r_squared, perfect.t["x1"]) == (0, 1, math.inf)
    assert math.isnan(perfect.t["x2"])


@pytest.mark.parametrize("df", [1, 2, 30, 1000])
@pytest.mark.parametrize("df_model", [2, 3, 50])
def test_the_f_distribution_has_11_digits(df_model, df):
    for f in (1e-20, 1e-9, 0.5, 1.1, 4.0, 20.0):
        with mpmath.workdps(60):
            share = df / (df + df_model * mpmath.mpf(f))
            expected = mpmath.betainc(df / 2, df_model / 2, 0, share, regularized=True)
        assert upper_f_p(f, df_model, df) == pytest.approx(float(expected), rel=1e-11, abs=0)


def test_order_and_parts_change_no_bit():
    x, order = RNG.normal(size=(300_000, 3)), RNG.permutation(300_000)
    y = x.sum(axis=1) + x[order, 0]
    whole = linreg.lm(x, y)
    parts = [linreg.ModelMoments(x[rows], y[rows]) for rows in np.split(order, [0, 2, 1000])]
    assert sum(pickle.loads(pickle.dumps(parts))).fit() == whole


def test_parts_of_a_formula_must_know_the_same_levels():
    def in_parts(formula, data):
        return sum(linreg.ModelMoments(formula, data[k : k + 75]) for k in (0, 75, 150)).fit()

    known = FLOWERS.astype({"species": "category"})
    assert pickle.loads(pickle.dumps(in_parts(FORMULA, known))) == linreg.lm(FORMULA, FLOWERS)
    for formula in (FORMULA, "petal_width ~ center(petal_length)"):
        with pytest.raises(linreg.DataError, match="different terms"):
            in_parts(formula, FLOWERS)


def test_a_small_model_loads_no_compiler_and_no_pandas():
    code = "import linreg, sys; linreg.lm([1, 2, 4], [1, 3, 2]); print(*sys.modules)"
    assert not set(python("-c", code).out.split()) & {"numba", "pandas", "formulaic"}


def ranks(x):
    return np.argsort(np.argsort(x))


@pytest.mark.parametrize(
    "term",
    [
        "I(a - a.mean())",
        "I(a / np.max(a))",
        "I(1.0 * (a > np.median(a)))",
        "np.cumsum(a)",
        "ranks(a)",
        "I(a - a[0])",
        "I(a / len(a))",
        "center(a - min(a)):y",
        "np.maximum.accumulate(a)",
        "np.sort(a)",
    ],
)
def test_a_term_that_depends_on_other_rows_is_fitted_but_never_made_from_other_rows(term):
    data, formula = {"a": A, "y": NOISE, "b": B}, f"b ~ {term}"
    model = linreg.lm(formula, data)
    assert model.r_squared == pytest.approx(smf.ols(formula, pd.DataFrame(data)).fit().rsquared)
    with pytest.raises(linreg.DataError, match="depends on other rows"):
        model.predict({"a": [1, 2], "y": [1, 2]})
    with pytest.raises(linreg.DataError, match="depends on other rows"):
        linreg.ModelMoments(formula, data) + linreg.ModelMoments(formula, data)


@pytest.mark.parametrize(
    "term", ["center(a)", "np.where(a > 0, a, 0)", "sqrt(abs(a))", "a.clip(0)"]
)
def test_a_term_made_row_by_row_predicts_the_same_from_any_rows(term):
    model = linreg.lm(f"b ~ {term}", {"a": A, "b": B})
    assert model.predict({"a": A[:2]}) == pytest.approx(model.predict({"a": A})[:2], rel=1e-14)


@pytest.mark.parametrize("formula", ["b ~ log(a)", "sqrt(a) ~ b"])
def test_a_row_where_a_term_is_undefined_is_not_dropped_as_missing(formula):
    with pytest.raises(linreg.DataError, match=f"undefined in {(A < 0).sum()} of the rows"):
        linreg.lm(formula, {"a": A, "b": B})


def test_residuals_skip_a_level_that_only_a_dropped_row_has():
    data = {"g": list("aabbc"), "y": [1, 3, 5, 9, np.nan]}
    model = linreg.lm("y ~ g", data)
    np.testing.assert_array_equal(model.residuals(data), [-1, 1, -2, 2, np.nan])
    assert model.plot(data).has_data()


def test_one_formula_takes_a_column_as_numbers_and_then_as_text():
    y, numbers = [1, 3, 2, 7, 5, 4], [1, 2, 3, 1, 2, 3]
    for g, terms in ((numbers, ["g"]), (list("abcabc"), ["g[T.b]", "g[T.c]"]), (numbers, ["g"])):
        assert list(linreg.lm("y ~ g", {"y": y, "g": g}).coef)[1:] == terms


@pytest.mark.parametrize("formula", ["y ~ 0 + np.diff(a)", "np.diff(y) ~ a", "y ~ np.diff(a)"])
def test_a_term_of_another_length_is_refused(formula):
    with pytest.raises(linreg.DataError, match=r"39 rows out of 40|doesn't work"):
        linreg.lm(formula, {"a": A, "y": B})


def test_a_function_that_edits_its_argument_leaves_the_other_terms():
    def positive(values):
        values[values < 0] = 0
        return values

    model = linreg.lm("b ~ positive(a) + a + a:y", {"a": A.copy(), "b": B, "y": NOISE})
    expected = linreg.lm(np.c_[A.clip(0), A, A * NOISE], B)
    assert list(model.coef.values()) == list(expected.coef.values())


def test_rows_as_lists_and_polars_text_give_the_same_model():
    x = np.c_[A, NOISE]
    assert linreg.lm(x.tolist(), B) == linreg.lm(tuple(x), B) == linreg.lm(x, B)
    for ragged in ([[1, 2], [3]], [[1, 2], 3]):
        with pytest.raises(linreg.DataError, match="unequal lengths"):
            linreg.lm(ragged, [1, 2])
    data = {"y": B, "g": ["é", "B", None, "a"] * 10}
    assert linreg.lm("y ~ g", pl.DataFrame(data)).as_dict() == linreg.lm("y ~ g", data).as_dict()
