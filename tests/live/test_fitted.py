"""GLM.jl's models against statsmodels' and ours, where the true cause is known."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import linreg
from parity import Differs, Tolerance
from parity.engine.calls import Call
from parity.engine.checks import Checker
from parity.julia import hosts
from parity.julia.installation import Setup
from parity.julia.session import Julia

pytestmark = [pytest.mark.usefixtures("packages"), pytest.mark.filterwarnings("ignore")]
LINE, ODDS, COUNTS = "y ~ x + z", "b ~ x + z", "c ~ x + z"
BINOMIAL, POISSON = sm.families.Binomial(), sm.families.Poisson()
GLMS = {
    "df_resid": Differs("GLM.jl's is one too high"),
    "se": Tolerance(digits=6, reason="IRLS takes them from the step before its last"),
}


def table(rows=60, levels="abc"):
    random = np.random.default_rng(1)
    x, z, noise = random.normal(size=(3, rows))
    d = pd.DataFrame({"x": x, "z": z, "y": 1 + 2 * x - z + noise, "total": x + z})
    d["g"], d["h"] = (random.choice(list(each), rows) for each in (levels, "uv"))
    d["k"], d["t"] = random.integers(1, 4, rows), random.uniform(1, 3, rows)
    d["b"], d["positive"], d["flag"] = (x + 2 * noise > 0) * 1, (x > 0) * 1, z > 0
    d["c"], d["share"] = random.poisson(np.exp(1 + x / 2)), random.binomial(d.k, 0.4) / d.k
    d["unix"], d["gappy"] = 1.7e9 + 100 * x, d.z.where(d.index > 2)
    return d


@pytest.fixture(scope="module")
def session():
    with Julia(lambda: hosts.plain(Setup())) as julia:
        yield julia


@pytest.fixture
def check(session, tmp_path):
    """Records, and replays with no Julia."""

    def run(function, port, data=None, **options):
        live = Checker("record", session, Path(__file__).parent / "gallery", None, "", print)
        call = Call.of(
            f"models.jl:{function}", port, (table() if data is None else data,), **options
        )
        recorded = live.check(call, tmp_path / "recording.json")
        replayed = replace(live, mode="replay", julia=None).check(call, tmp_path / "recording.json")
        assert rulings(replayed) == rulings(recorded)
        return replayed

    return run


def rulings(row):
    findings = row.outcomes["Python"].findings
    return {name: finding.ruling for name, finding in findings.items() if finding.ruling}


def ols(formula, **options):
    return lambda d: smf.ols(formula, d).fit(**options)


def glm(formula, family, **columns):
    return lambda d: smf.glm(
        formula, d, family=family, **{option: d[name] for option, name in columns.items()}
    ).fit(tol=1e-14)


def logit(formula, **options):
    return lambda d: smf.logit(formula, d).fit(disp=False, **options)


def parts(fit):
    return {"coef": fit.params, "se": fit.bse, "n": fit.nobs, "df_resid": fit.df_resid}


RIGHT = {
    "a dict of Series": ("tight_logistic", lambda d: parts(logit(ODDS)(d)), GLMS),
    "factors": ("factors", ols("y ~ h + C(g) * x")),
    "factors in linreg": ("factors", lambda d: linreg.lm("y ~ g * x + h", d)),
    "transforms": ("transforms", ols("y ~ np.log(t) + I(x**2) + flag + C(k)")),
    "transforms in linreg": (
        "transforms", lambda d: linreg.lm("y ~ np.log(t) + I(x**2) + flag + C(k)", d),
    ),
    "matrices": (
        "matrix", lambda d: sm.OLS(d.y.values, sm.add_constant(d[["x", "z"]].values)).fit(),
    ),
    "a matrix in linreg": ("matrix", lambda d: linreg.lm(d[["x", "z"]].values, d.y)),
    "a matrix and a formula": ("matrix", ols("y ~ z + x")),
    "nested": (
        "nested", lambda d: {"rows": len(d), "fits": (ols(LINE)(d), ols("y ~ x * g + h")(d))},
    ),
    "missing rows": ("gappy", ols("y ~ x + gappy")),
    "rows in another order": ("line", lambda d: ols(LINE)(d[::-1])),
    "counts in linreg": ("counted", lambda d: linreg.lm(LINE, d, counts="k")),
    "freq_weights": ("counted", glm(LINE, sm.families.Gaussian(), freq_weights="k")),
    "one term": ("slope", ols("y ~ 0 + x")),
    "a normal glm": ("normal", ols(LINE)),
    "logit": ("tight_logistic", logit(ODDS), GLMS),
    "poisson": ("poisson", lambda d: smf.poisson(COUNTS, d).fit(disp=False), GLMS),
    "exposure": ("rates", glm(COUNTS, POISSON, exposure="t"), GLMS),
    "exposure in Poisson": (
        "rates", lambda d: smf.poisson(COUNTS, d, exposure=d.t).fit(disp=False), GLMS,
    ),
    "shares": ("shares", glm("share ~ x + z", BINOMIAL, freq_weights="k"), GLMS),
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_port_passes_the_referee(check, name):
    function, port, *fields = RIGHT[name]
    checked = check(function, port, fields=dict(*fields))
    assert checked.failure is None, checked.failure
    assert not any("no referee" in each for each in checked.left_out)


NEITHER, PYTHON, JULIA = {"not rounding"}, {"Python is right"}, {"Julia is right"}
KNOWN = {
    "a dropped column": ("unix", lambda d: linreg.lm("y ~ unix", d), PYTHON, "dropcollinear=false"),
    "collinear": ("collinear", ols("y ~ x + z + total"), {"ill-conditioned"}, "collinear columns"),
    "other rows": ("line", lambda d: ols(LINE)(d.dropna()), NEITHER, "Julia fits 60, Python 57"),
    "other rows in linreg": ("line", lambda d: linreg.lm(LINE, d[1:]), NEITHER, "other rows"),
    "base level": ("factors", ols("y ~ x * C(g, Treatment('b')) + h"), NEITHER, "base level"),
    "sum coding": ("factors", ols("y ~ x * g + C(h, Sum)"), NEITHER, "base level"),
    "precisions": (
        "counted", lambda d: smf.wls(LINE, d, weights=d.k).fit(), NEITHER, "counts against",
    ),
    "precisions in linreg": (
        "counted", lambda d: linreg.lm(LINE, d, weights="k"), NEITHER, "counts against",
    ),
    "trials": (
        "shares", glm("share ~ x + z", BINOMIAL, var_weights="k"), NEITHER, "counts against",
    ),
    "successes and failures": (
        "shares", glm("I(share * k) + I(k - share * k) ~ x + z", BINOMIAL),
        NEITHER, "counts against",
    ),
    "no weights": ("counted", ols(LINE), NEITHER, "other weights"),
    "Julia stops early": ("logistic", logit(ODDS), PYTHON, "stopping early, it seems: Julia"),
    "Python stops early": (
        "tight_logistic", logit(ODDS, maxiter=2), JULIA, "it seems: Python", GLMS,
    ),
    "GLM.jl's df": ("poisson", glm(COUNTS, POISSON), PYTHON, "one too high", {"se": GLMS["se"]}),
    "separation": (
        "separated", glm("positive ~ x", BINOMIAL), {"both are wrong", "unknown"}, "separation",
    ),
    "robust errors": ("line", ols(LINE, cov_type="HC3"), NEITHER, "cov_type='HC3'"),
    "quasi-Poisson": (
        "poisson", lambda d: smf.glm(COUNTS, d, family=POISSON).fit(scale="X2"), NEITHER, "scale=",
        GLMS,
    ),
    "another link": ("probit", logit(ODDS), NEITHER, "another family or link", GLMS),
    "no offset": ("rates", glm(COUNTS, POISSON), NEITHER, "other offsets", GLMS),
    "offset for exposure": ("rates", glm(COUNTS, POISSON, offset="t"), NEITHER, "offsets", GLMS),
    "weights that Logit ignores": (
        "shares", lambda d: smf.logit("share ~ x + z", d, freq_weights=d.k).fit(disp=False),
        NEITHER, "other weights", GLMS,
    ),
    "renamed levels": (
        "halves",
        lambda d: ols("y ~ x + h")(d.assign(h=pd.Categorical(d.h).rename_categories(["v", "u"]))),
        NEITHER, "other labels",
    ),
    "a wrong df beside GLM.jl's": (
        "tight_logistic", lambda d: parts(logit(ODDS)(d)) | {"df_resid": 60}, {"both are wrong"},
        "n less the number of terms is 57", GLMS,
    ),
    "a missing term": ("line", ols("y ~ x"), NEITHER, "only Julia has z"),
    "another y": ("line", ols("t ~ x + z"), NEITHER, "other values of y"),
    "flipped y": ("tight_logistic", logit("I(1 - b) ~ x + z"), NEITHER, "values of y", GLMS),
    "standardised x": (
        "line", lambda d: ols(LINE)(d.assign(x=d.x / d.x.std())), NEITHER, "other values of x",
    ),
    "swapped columns": (
        "matrix", lambda d: sm.OLS(d.y.values, sm.add_constant(d[["z", "x"]].values)).fit(),
        NEITHER, "other values of x2",
    ),
    "an implicit intercept": ("cells", ols("y ~ 0 + g"), NEITHER, "only Python finds an intercept"),
    "another y in linreg": (
        "line", lambda d: linreg.lm("t ~ x + z", d), {"unknown"}, "doesn't show what it was asked",
    ),
    "a lasso's refit": (
        "line", lambda d: smf.ols(LINE, d).fit_regularized(alpha=0.9, refit=True), {"unknown"},
        "doesn't show what it was asked",
    ),
    "another estimator": (
        "line", lambda d: smf.rlm(LINE, d).fit(), {"unknown"}, "doesn't show what it was asked",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", KNOWN)
def test_a_difference_gets_its_verdict_and_its_cause(check, name):
    function, port, verdicts, cause, *fields = KNOWN[name]
    checked = check(function, port, fields=dict(*fields))
    assert cause in checked.failure, checked.failure
    given = {line.split(";")[0].removeprefix("verdict: ") for line in rulings(checked).values()}
    assert given == verdicts, checked.failure
    assert "missing rows" not in checked.failure


def test_a_model_with_no_referee_says_so(check):
    fields = GLMS | {"coef": GLMS["se"]}
    checked = check(
        "probit", glm(ODDS, sm.families.Binomial(sm.families.links.Probit())), fields=fields
    )
    assert checked.failure is None, checked.failure
    assert "no referee: it knows no Binomial model with the Probit link" in checked.left_out


def test_a_link_goes_by_glms_name(check):
    checked = check("gamma", glm("t ~ x + z", sm.families.Gamma()), fields={"se": GLMS["se"]})
    assert checked.failure is None, checked.failure
    assert checked.left_out == ["no referee: it knows no Gamma model with the Inverse link"]


def test_a_wide_model_matrix_leaves_the_recording_near_the_size_of_its_data(check, tmp_path):
    data = table(3000, "abcdefghijklmnopqrst")[["x", "y", "g"]]
    assert check("many_levels", ols("y ~ x * g"), data).failure is None
    assert (tmp_path / "recording.json").stat().st_size < 2 * len(data.to_csv())


def test_the_recording_of_a_model_does_not_repeat_its_table(check, tmp_path):
    data = table(20_000)[["x", "y", "z"]]
    assert not check("line", ols(LINE), data).failure
    assert (tmp_path / "recording.json").stat().st_size < 15_000
    wrong = check("line", lambda d: ols(LINE)(d.iloc[1:]), data)
    assert "cause: " in wrong.failure


def test_recording_a_large_model_again_moves_nothing(session, tmp_path):
    said = []
    live = Checker("record", session, Path(__file__).parent / "gallery", None, "", said.append)
    for _ in range(2):
        call = Call.of("models.jl:factors", ols("y ~ x * g + h"), (table(1_100),))
        live.check(call, tmp_path / "recording.json")
    assert said == ["new", "the same values"]
