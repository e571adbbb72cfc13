"""What a check says of ports of GLM.jl's models, where the true cause is known."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression, Ridge

import linreg
from parity import Differs, Tolerance

from project import failure_of

ROWS = np.arange(16)
DATA = pd.DataFrame(
    {
        "x": ROWS / 8,
        "y": 1 + ROWS * ROWS % 7 / 4 + ROWS / 8,
        "b": [0, 0, 1, 0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 1, 1, 1],
        "c": [0, 3, 1, 0, 7, 2, 1, 9, 0, 4, 12, 2, 5, 1, 15, 6],
        "k": 1 + ROWS % 3,
        "g": list("abcaabccbabcbcaa"),
    }
)
SLOW = dict.fromkeys(["coef", "se"], Tolerance(digits=5, reason="IRLS is slow with this link"))
DF = {"df_resid": Differs("GLM.jl 1.9's is one too high")}
LOG = sm.families.links.Log()


def glm(formula, family, **options):
    return lambda d: smf.glm(formula, d, family=family).fit(tol=1e-14, **options)


def spread(alpha, **options):
    return glm("c ~ x", sm.families.NegativeBinomial(alpha=alpha), **options)


def probit(d):
    return smf.probit("b ~ x", d).fit(disp=False)


def hidden(port, **changes):
    """Return a port that gives a dict, which doesn't show what was fitted."""

    def fit(d):
        result = port(d)
        lower, upper = result.conf_int().T.to_numpy()
        columns = {"coef": result.params, "se": result.bse, "z": result.tvalues}
        columns |= {"p": result.pvalues, "lower": lower, "upper": upper}
        model = {name: pd.Series(cells, result.params.index) for name, cells in columns.items()}
        model |= {"n": result.nobs, "df_resid": result.df_resid, "loglik": result.llf}
        return model | {name: change(model) for name, change in changes.items()}

    return fit


def failure(julia_parity, function, port, fields=None):
    return failure_of(julia_parity.check, f"model_causes.jl:{function}", port, DATA, fields=fields)


def causes_in(message):
    return set(re.findall(r"^cause: (.*?):", message, re.MULTILINE))


def verdicts_in(message):
    return set(re.findall(r"verdict: (.*?);", message))


CAUSES = {
    "expected against observed information": ("probit", probit, SLOW | DF),
    "an estimated dispersion": ("spread", spread(0.4), SLOW),
    "the dispersion in the likelihood": ("gamma", glm("y ~ x", sm.families.Gamma(LOG)), SLOW),
    "the normal against t": ("line", glm("y ~ x", sm.families.Gaussian()), None),
    "forgotten weights": ("counted", lambda d: smf.ols("y ~ x", d).fit(), None),
    "counts against precisions": (
        "counted",
        lambda d: smf.wls("y ~ x", d, weights=d.k).fit(),
        None,
    ),
    "forgotten offset": ("rates", glm("c ~ x", sm.families.Poisson()), SLOW | DF),
    "other contrasts": ("effects", lambda d: smf.ols("y ~ x * g", d).fit(), None),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_cause_is_named_alone_whether_or_not_the_port_shows_its_problem(julia_parity, cause):
    function, port, fields = CAUSES[cause]

    def both(d):
        return port(d), hidden(port)(d)

    nested = {f"[{i}].{name}": rule for i in (0, 1) for name, rule in (fields or {}).items()}
    reference = "model_causes.jl:twice"
    message = failure_of(
        julia_parity.check, reference, lambda d, _: both(d), DATA, function, fields=nested
    )
    named = re.findall(r"^cause: \[(\d)\]: (.*?):", message, re.MULTILINE)
    assert named == [("0", cause), ("1", cause)], message
    assert verdicts_in(message) == {"not rounding"}


def test_theta_given_as_alpha_is_named_with_the_right_alpha(julia_parity):
    port = hidden(spread(2.5, scale="X2"))
    message = failure(julia_parity, "spread", port, SLOW | {"loglik": Differs("it is scaled")})
    assert causes_in(message) == {"θ against alpha"}
    assert "Julia's model has alpha=0.4" in message


def test_a_convention_says_what_to_declare_and_that_passes(julia_parity):
    assert "to keep it, declare se with Differs" in failure(
        julia_parity, "probit", probit, SLOW | DF
    )
    declared = SLOW | DF | {"se": Differs("the port takes the observed information")}
    julia_parity.check("model_causes.jl:probit", probit, DATA, fields=declared)


def test_a_probit_that_stops_early_is_blamed_for_it(julia_parity):
    port = glm("b ~ x", sm.families.Binomial(sm.families.links.Probit()), tol_criterion="params")
    message = failure(julia_parity, "hasty_probit", port, DF)
    assert "cause: stopping early: Julia's numbers are those of IRLS after" in message
    assert verdicts_in(message) == {"Python is right"}


@pytest.mark.parametrize("name", ["z", "p", "lower", "upper"])
def test_a_wrong_column_fails_though_the_estimates_are_right(julia_parity, name):
    port = hidden(lambda d: smf.ols("y ~ x", d).fit(), **{name: lambda model: model[name] / 2})
    message = failure(julia_parity, "line", port)
    assert verdicts_in(message) == {"Julia is right"}
    assert not causes_in(message)


def test_a_port_that_no_refit_reproduces_gets_no_cause(julia_parity):
    message = failure(julia_parity, "counted", lambda d: linreg.lm("y ~ x", d[1:]))
    assert not causes_in(message)
    assert verdicts_in(message) == {"unknown"}


def test_the_default_penalty_of_scikit_learn_is_a_cause(julia_parity):
    message = failure(julia_parity, "logistic", lambda d: LogisticRegression().fit(d[["x"]], d.b))
    assert causes_in(message) == {"a penalty"}
    assert verdicts_in(message) == {"not rounding"}


def test_scikit_learn_is_compared_on_its_coefficients(julia_parity):
    def port(d):
        return Ridge(alpha=0).fit(d[["x"]].to_numpy(), d.y, sample_weight=d.k)

    julia_parity.check("model_causes.jl:counted", port, DATA)


def test_a_p_value_that_underflows_is_not_blamed(julia_parity):
    """By the normal it is rightly 0, where Julia's t gives 1e-30."""
    port = glm("y ~ x", sm.families.Gaussian())
    tight = DATA.assign(y=DATA.y + 500 + 300 * DATA.x)
    message = failure_of(julia_parity.check, "model_causes.jl:line", port, tight)
    assert verdicts_in(message) <= {"not rounding", "unknown"}
    declared = dict.fromkeys(["lower", "upper"], Differs("the port takes the normal"))
    message = failure_of(julia_parity.check, "model_causes.jl:line", port, tight, fields=declared)
    assert verdicts_in(message) == {"unknown"}


def test_a_port_that_takes_t_and_shows_no_df_is_not_blamed(julia_parity):
    def port(d):
        model = hidden(glm("b ~ x", sm.families.Binomial(), use_t=True))(d)
        del model["df_resid"]
        return model

    message = failure(julia_parity, "logistic", port, SLOW)
    assert causes_in(message) == {"the normal against t"}
    assert verdicts_in(message) == {"not rounding"}
