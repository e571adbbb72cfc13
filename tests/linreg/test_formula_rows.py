"""Which rows a formula uses: gaps, lags, undefined values, and terms that depend on other rows."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import linreg

from commands import run


def gappy(seed, rows=60):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(dict(zip("xsy", rng.uniform(1, 9, (3, rows)), strict=True)))
    data["k"], data["g"] = rng.integers(0, 20, rows) * 1.0, rng.choice(list("pqr"), rows)
    data.loc[:5, "k"] = 3
    return data.mask(rng.uniform(size=data.shape) < 0.1).assign(unit=np.arange(rows) % 3)


def assert_fits(term, data, values):
    model, expected = linreg.lm(f"y ~ {term}", data), linreg.lm(values, data.y)
    assert (model.n, model.n_dropped) == (expected.n, expected.n_dropped)
    assert list(model.coef.values()) == pytest.approx(list(expected.coef.values()), rel=1e-10)
    np.testing.assert_allclose(model.residuals(data), expected.residuals(values, data.y), atol=1e-9)


def lagged(values):
    return values.shift(1)


def imputed(values):
    return values.fillna(values.mean())


def zero_for_gaps(values):
    return np.where(np.isnan(values), 0, values)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x.shift(1)",
        "y ~ x + y.shift(1)",
        "y ~ x + s.fillna(0)",
        "y.diff() ~ x.diff(2)",
        "y ~ np.log(x.shift(-1)) * g",
        "y ~ x.rolling(3).mean()",
        "y ~ x.groupby(unit).shift(1)",
        "y ~ lagged(x) + imputed(s)",
        "y ~ zero_for_gaps(x) + np.nan_to_num(s)",
        "y ~ x.ffill()",
        "y ~ s.fillna(0) + s.isna()",
        "y ~ C(g.fillna('none'))",
        "y ~ x.interpolate()",
        "y ~ np.where(x.isna(), s, x)",
        "y ~ C(x.fillna(0) > 4)",
        "y ~ I(x - x.mean())",
        "y ~ x.replace(x.max(), np.nan)",
        "y ~ np.log((x - 3).where(x > 3))",
        "y ~ C(k.fillna(3) % 2)",
        "y ~ np.fmax(x, s)",
        "y ~ np.nanmin([x, s.fillna(5)], axis=0)",
        "y ~ x.fillna(s)",
        "y.fillna(0) ~ x.pct_change(fill_method=None)",
        "y ~ x.rolling(3, min_periods=1).mean()",
    ],
)
def test_terms_are_computed_on_all_rows_as_statsmodels_does(formula, seed):
    data = gappy(seed)
    model, theirs = linreg.lm(formula, data), smf.ols(formula, data).fit()
    assert (model.n, model.n_dropped) == (theirs.nobs, len(data) - theirs.nobs)
    assert sorted(model.coef.values()) == pytest.approx(sorted(theirs.params), rel=1e-8)
    np.testing.assert_allclose(model.residuals(data), theirs.resid.reindex(data.index), atol=1e-9)


def is_high(values):
    return values > 4


def is_three(values):
    return np.asarray(values) == 3


def band(values):
    return np.where(values > 6, 1, np.where(values < 3, -1, 0))


def standard(values):
    cells = np.asarray(values)
    return (cells - cells.mean()) / cells.std()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "term",
    [
        "I(x > 4)",
        "C(x > 4)",
        "I(g == 'p')",
        "np.where(x > 4, x, 0)",
        "x.where(x > 4, 0)",
        "np.digitize(x, [3, 6])",
        "x.between(3, 6)",
        "g.isin(['p'])",
        "x.astype(int)",
        "is_high(x)",
        "is_three(k)",
        "band(x)",
        "x.map(lambda v: 1 if v > 4 else 0)",
        "g.str.startswith('p')",
        "np.select([x > 6, x > 3], [2, 1])",
        "I((x > 4).astype(int))",
        "I(~(x > 4))",
        "standard(x)",
        "I(x > np.median(x))",
        "I(x / (x @ x))",
        "C(x.astype(str).str[0])",
        "C([f'rest {v % 3}' for v in k])",
        "C(g.map('level {}'.format))",
        "C(g.map(lambda v: str(v).upper()))",
        "C([str(v)[0] for v in g])",
        "C((x > 4).map(lambda v: f'high: {v}'))",
        "C(list(v > 4 for v in x))",
        "np.fromiter((v > 4 for v in x), float)",
        "C(list(map(lambda v: v > 4, x)))",
        "C(list(map(str, g)))",
        "C([*map(str, g)])",
        "C([str(v)[-1] for v in g])",
        "C([str(v)[:1] for v in x])",
        "C([f'{v:5.0f}' for v in x])",
        "np.greater(x, 4)",
        "I(g.cat.codes)",
        "scale(x)",
        "poly(x, 2)",
        "bs(x, df=4)",
        "bs(x, df=2, degree=0)",
        "hashed(k, levels=2) + 0",
    ],
)
def test_a_missing_value_is_never_taken_for_an_ordinary_one(term, seed):
    data = gappy(seed).assign(y=np.arange(60) ** 1.5 % 7)
    (column,) = set(re.findall(r"\b[gkx]\b", term))
    model, expected = (
        linreg.lm(f"y ~ {term}", rows) for rows in (data, data[data[column].notna()])
    )
    assert model.n_dropped == data[column].isna().sum()
    assert model.coef == pytest.approx(dict(expected.coef), rel=1e-12)
    assert np.isnan(model.residuals(data)).tolist() == data[column].isna().tolist()


@pytest.mark.parametrize("label", ["banana", "tenant", "None", "NaN", "nan", "<NA>", ""])
def test_a_gap_that_is_filled_with_any_label_keeps_its_row(label):
    data = gappy(0).assign(y=np.arange(60) ** 1.5 % 7)
    model = linreg.lm(f"y ~ C(g.fillna({label!r}))", data)
    expected = linreg.lm("y ~ C(g)", data.assign(g=data.g.fillna("a")))
    assert model.n_dropped == 0
    np.testing.assert_allclose(model.predict(data), expected.predict(data.fillna({"g": "a"})))


@pytest.mark.parametrize(
    "cell",
    [
        "'tenant' if pd.isna(v) else 'test'",
        "'n' if pd.isna(v) else v[0]",
        "'NAN' if pd.isna(v) else v",
        "'none' if 'nan' in str(v) else v",
        "'unanswered' if pd.isna(v) else v",
        "'none' if str(v) == 'nan' else str(v)",
    ],
)
def test_a_loop_that_asks_whether_a_cell_is_missing_keeps_its_row(cell):
    data = gappy(0).assign(y=np.arange(60) ** 1.5 % 7)
    assert data.g.isna().any()
    assert linreg.lm(f"y ~ C([{cell} for v in g])", data).n_dropped == 0


@pytest.mark.parametrize("seed", range(3))
def test_an_undecided_condition_drops_only_the_rows_that_it_decides(seed):
    data = gappy(seed)
    x, s = data.x, data.s
    high = (1.0 * (x > 4)).mask(x.isna())
    assert_fits("lag(x)", data, x.shift(1))
    assert_fits("lag(x > 4)", data, high.shift(1))
    assert_fits("I(x.shift(1) > 4)", data, high.shift(1))
    assert_fits("I((x > 4).fillna(False))", data, high.fillna(0))
    assert_fits("I(x.isna() | (x > 4))", data, high.fillna(1))
    assert_fits("np.where(x > 4, s, 0)", data, s.where(x > 4, 0).mask(x.isna()))
    data["on"] = data.unit > 0
    assert_fits("I(on & (x > 4))", data, high.where(data.on, 0))
    assert_fits("I(~on | (x > 4))", data, high.where(data.on, 1))


def test_a_result_by_groups_goes_back_to_its_own_rows():
    data = gappy(0)
    expected = data.x.groupby(data.unit).transform(lambda cells: cells.rolling(2).mean())
    assert_fits("x.groupby(unit).rolling(2).mean()", data, expected)


def root(values):
    return values**0.5


def growth(values):
    return np.log(values).diff()


@pytest.mark.parametrize(
    "term",
    [
        "log(x)",
        "I(x**0.5)",
        "x.pow(0.5)",
        "root(x)",
        "log(x.shift(1))",
        "log(x).shift(1)",
        "C(log(x) > 1)",
        "center(sqrt(x))",
        "I((x + 2) / (x + 2))",
        "lag(x):log(x)",
    ],
)
def test_an_undefined_value_is_refused_among_gaps_and_lags(term):
    data = {"x": [1, 2, None, 4, -2, 3, 5, 9, 7], "y": [3, 1, 4, 1, 5, 9, 2, 6, None]}
    with pytest.raises(linreg.DataError, match="undefined in 1 of the rows"):
        linreg.lm(f"y ~ {term}", data)


def test_an_undefined_value_is_refused_inside_the_callers_lag():
    with pytest.raises(linreg.DataError, match="undefined"):
        linreg.lm("y ~ growth(x)", {"x": [1, 2, 4, -2, 3, 5, 9], "y": [3, 1, 4, 1, 5, 9, 2]})


def test_an_undefined_or_infinite_value_that_is_never_used_does_no_harm():
    data = pd.DataFrame({"x": [1, 2, -4, 0, 3, 5], "y": [3, 1, None, None, 5, 9]})
    assert_fits("log(x)", data, np.log(data.x.where(data.x > 0)))
    data = data.fillna(2)
    assert_fits("np.where(x > 0, log(x), 0)", data, np.log(data.x.clip(1)))
    with pytest.raises(linreg.DataError, match=r"log\(abs\(x\)\) holds an infinity at index 3"):
        linreg.lm("y ~ log(abs(x))", data)


@pytest.mark.parametrize("formula", ["y ~ x.shift(1) + s.fillna(0)", "y ~ lag(y) + g.fillna('no')"])
def test_a_file_in_blocks_lags_across_them(write, small_blocks, tmp_path, formula):
    data = gappy(0)
    path, picture = write(data.to_csv(index=False)), tmp_path / "out.svg"
    done = run("linreg", "fit", path, "--formula", formula, "--json", "--plot", picture)
    assert done.json.items() >= linreg.lm(formula, data).as_dict().items()
    assert "fitted y" in picture.read_text()


def test_a_row_that_was_filled_counts_in_the_range_of_the_others(write):
    path = write("x,s,y\n1,2,3\n2,1,1\n3,5,4\n4,3,1\n9,,5\n")
    options = ["--formula", "y ~ x + s.fillna(0)", "--predict", "x=8,s=2", "--json"]
    assert not run("linreg", "fit", path, *options).json["predictions"][0]["extrapolated"]


def test_a_filled_gap_is_predicted_and_any_other_is_not():
    data, new = gappy(0), {"x": [None], "g": [None]}
    for term, value in (("x.fillna(0)", {"x": 0}), ("g.fillna('p')", {"g": "p"})):
        model = linreg.lm(f"y ~ {term}", data)
        assert model.predict(new) == model.predict(value)
    for term in (
        "x",
        "g",
        "C(x > 4)",
        "is_high(x)",
        "poly(x, 2)",
        "I(g == 'p')",
        "x.astype(int)",
        "x.between(3, 6)",
        "g.isin(['p'])",
    ):
        assert np.isnan(linreg.lm(f"y ~ {term}", data).predict(new)).tolist() == [True]


def without_codes(values):
    return values.mask(values == -99, values[values != -99].median())


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("term", ["without_codes(x)", "np.where(x == -99, x.mean(), x)"])
@pytest.mark.parametrize("is_in_the_fit", [True, False])
def test_an_imputed_code_is_never_predicted_from_other_rows(term, seed, is_in_the_fit):
    rng = np.random.default_rng(seed)
    x, y = rng.uniform(1, 9, (2, 50))
    if is_in_the_fit:
        x[rng.integers(50)] = -99
    model = linreg.lm(f"y ~ {term}", {"x": x, "y": y})
    for new in ([-99], [2, -99, 2, 2, 2], [-99, *rng.uniform(1, 9, 500)]):
        with pytest.raises(linreg.DataError, match="depends on other rows"):
            model.predict({"x": new})
    if not is_in_the_fit:
        assert model.predict({"x": 3}) == linreg.lm(x, y).predict(3)


@pytest.mark.parametrize(
    "term",
    [
        "I(x / (x @ x))",
        "lag(x)",
        "x.rank()",
        "x.clip(upper=x.quantile(0.9))",
        "np.add.accumulate(x)",
        "np.convolve(x, [1, 1, 1], 'same')",
        "x.groupby(unit).transform('mean')",
        "I(x - x.values[0])",
        "I(x / x.size)",
        "imputed(x)",
    ],
)
def test_a_term_that_pools_rows_is_made_again_only_from_the_same_rows(term):
    data = gappy(0).assign(x=lambda rows: rows.x.fillna({0: 2}))
    model = linreg.lm(f"y ~ {term}", data)
    assert np.nansum(model.residuals(data) ** 2) == pytest.approx(model.ssr)
    for new in (data[:1], data[:9], data.assign(x=data.x + 1)):
        with pytest.raises(linreg.DataError, match="depends on other rows"):
            model.predict(new)


def test_parts_of_one_row_do_not_hide_that_a_term_pools_rows():
    first, second = (
        linreg.ModelMoments("y ~ I(x / x.sum())", {"x": [x], "y": [1]}) for x in (1, 2)
    )
    with pytest.raises(linreg.DataError, match="depends on other rows"):
        first + second


def test_a_term_that_pools_only_late_rows_of_a_long_table_is_refused_too():
    x, y = np.random.default_rng(0).uniform(1, 9, (2, 9000))
    x[8000] = -99
    model = linreg.lm("y ~ without_codes(x)", {"x": x, "y": y})
    with pytest.raises(linreg.DataError, match="depends on other rows"):
        model.predict({"x": x[3000:]})


def graded(seed):
    rng = np.random.default_rng(seed)
    grades = ["low", "mid", "high"]
    data = pd.DataFrame({"g": rng.choice(list("pqr"), 40), "y": rng.normal(size=40)})
    return data.assign(grade=pd.Categorical(rng.choice(grades, 40), grades, ordered=True))


@pytest.mark.parametrize(
    "term",
    [
        "I(grade > 'low')",
        "I(grade.cat.codes)",
        "I(g.cat.codes)",
        "C(grade <= 'mid')",
        "pd.get_dummies(g, drop_first=True)",
    ],
)
def test_one_new_row_has_the_order_and_codes_of_the_fitted_levels(term):
    data = graded(0)
    model = linreg.lm(f"y ~ {term}", data)
    alone = [model.predict(row)[0] for row in data.to_dict("records")]
    assert alone == pytest.approx(list(data.y - model.residuals(data)))


def test_a_new_level_has_no_place_in_an_order_or_among_dummies():
    with pytest.raises(linreg.DataError, match="doesn't know: 'top'"):
        linreg.lm("y ~ I(grade > 'low')", graded(0)).predict({"grade": "top"})
    with pytest.raises(linreg.DataError, match="makes other columns"):
        linreg.lm("y ~ pd.get_dummies(g, drop_first=True)", graded(0)).predict({"g": "z"})


def test_parts_must_share_their_levels_only_if_a_term_reads_the_list():
    data = graded(0)
    parts = data[data.g == "p"], data[data.g != "p"]
    with pytest.raises(linreg.DataError, match="different terms"):
        sum(linreg.ModelMoments("y ~ I(g.cat.codes)", part) for part in parts)
    formula = "y ~ g.isin(['q'])"
    total = sum(linreg.ModelMoments(formula, part) for part in parts)
    assert total.fit() == linreg.lm(formula, data)


def test_a_column_from_outside_is_never_matched_to_the_wrong_rows():
    def per_head(values):
        return values / data.s

    data = gappy(0)
    assert linreg.lm("y ~ per_head(x)", data).ssr == linreg.lm(data.x / data.s, data.y).ssr
    data = data.sort_values("k")
    with pytest.raises(linreg.DataError, match="pass that column as an argument"):
        linreg.lm("y ~ per_head(x)", data)
    assert_fits("lagged(x)", data, data.x.shift(1))


STEPS = [
    "{}.shift(1)",
    "{}.shift(-2)",
    "{}.diff().abs()",
    "{}.fillna(2)",
    "{}.fillna(s)",
    "{}.ffill()",
    "np.log1p({})",
    "np.sqrt({})",
    "({} + s)",
    "({} * k)",
    "({} ** 2)",
    "{}.clip(1, 7)",
    "{}.rolling(2).mean()",
    "{}.groupby(unit).shift(1)",
    "{}.cumsum()",
    "lagged({})",
    "imputed({})",
]


@pytest.mark.parametrize("seed", range(80))
def test_any_chain_of_steps_fits_the_rows_and_values_that_pandas_gives(seed):
    rng, data, code = np.random.default_rng(seed), gappy(seed), "x"
    for step in rng.choice(STEPS, rng.integers(2, 5)):
        code = step.format(code)
    data.index = rng.permutation(len(data))
    model, theirs = linreg.lm(f"y ~ I({code})", data), smf.ols(f"y ~ I({code})", data).fit()
    assert model.n == theirs.nobs
    assert list(model.coef.values()) == pytest.approx(list(theirs.params), rel=1e-6)
