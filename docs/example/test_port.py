from pathlib import Path

import pandas as pd
import port
import pytest

from parity import Differs, Tolerance

DF = {"df_resid": Differs("GLM.jl 1.9 gives n - p + 1 for a logistic model")}


@pytest.fixture
def flowers():
    iris = pd.read_csv(Path(__file__).with_name("iris.csv"))
    # Not in alphabetical order: the first level is the baseline on both sides.
    iris["species"] = pd.Categorical(iris["species"], ["virginica", "setosa", "versicolor"])
    iris["is_virginica"] = (iris["species"] == "virginica").astype(int)
    return iris


def test_lm(julia_parity, flowers):
    flowers.loc[[3, 77], "sepal_width"] = None  # Julia gets `missing`, and drops the rows
    julia_parity.check("reference.jl:fit_lm", port.fit_lm, flowers)


def test_logistic_with_glms_defaults(julia_parity, flowers):
    early = "GLM.jl stops once the deviance moves by less than a millionth"
    fields = {"coef": Tolerance(digits=8, reason=early), "se": Tolerance(digits=4, reason=early)}
    julia_parity.check("reference.jl:fit_logistic", port.fit_logistic, flowers, fields=fields | DF)


def test_logistic_run_to_convergence(julia_parity, flowers):
    lag = "GLM.jl takes them from the weights before its last step"
    julia_parity.check(
        "reference.jl:fit_logistic",
        port.fit_logistic,
        flowers,
        kwargs={"tolerance": 1e-12},
        fields={"se": Tolerance(digits=8, reason=lag)} | DF,
    )


def test_shape(julia_parity, flowers):
    julia_parity.check("reference.jl:shape", port.shape, flowers["petal_length"], arbiter=True)
