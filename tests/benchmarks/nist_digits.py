"""Print the fewest correct digits against NIST's certified values, for docs/reference/nist.md."""

import tomllib
import warnings
from fractions import Fraction

import numpy as np
from sklearn.linear_model import LinearRegression
from statsmodels.api import OLS

import linreg
from parity.compare.numbers import digits_of
from parity.suite import glm, nist
from parity.suite.cases import FIXTURES, stored_models

CERTIFIED_DIGITS = 15
_CASES = tomllib.loads((FIXTURES / "models.toml").read_text("utf-8"))["cases"]
SETS = {name: entry for name, entry in _CASES.items() if "nist" in entry}


def fewest_digits(values, certified):
    """NIST's log relative error, which is the log absolute error where the value is 0."""
    if not np.isfinite(values).all():
        return 0.0
    errors = (
        abs(Fraction(value) - true) / (abs(true) or 1)
        for value, true in zip(values, map(Fraction, certified), strict=True)
    )
    return min(CERTIFIED_DIGITS, digits_of(float(max(errors))))


def by_linreg(name):
    """From x itself, since `degree` takes exact powers."""
    entry = SETS[name]
    y, *x = np.array(list(nist.read(entry["nist"]).columns.values()), float)
    options = {key: entry[key] for key in ("degree", "intercept") if key in entry}
    model = linreg.lm(np.column_stack(x), y, **options)
    return list(model.coef.values()), list(model.se.values())


def by_the_others(case):
    """Their coefficients and any standard errors, with default options; or None, if they raise."""
    recorded, ols = glm.recorded(case).result, OLS(case.y, case.x).fit()
    ones = int(case.has_intercept)
    learnt = LinearRegression(fit_intercept=bool(ones)).fit(case.x[:, ones:], case.y)
    return {
        **{
            name: (recorded[key]["coef"], recorded[key]["se"]) if "coef" in recorded[key] else None
            for name, key in glm.SUBJECTS.items()
        },
        "statsmodels": (ols.params, ols.bse),
        "NumPy": (np.linalg.lstsq(case.x, case.y, rcond=None)[0],),
        "scikit-learn": ([*[learnt.intercept_] * ones, *learnt.coef_],),
    }


def _cell(answer, certified):
    if answer is None:
        return "raises"
    pairs = zip(answer, (certified.coef, certified.se), strict=False)
    return " / ".join(f"{int(10 * fewest_digits(*pair)) / 10:.1f}" for pair in pairs)


def table():
    rows = []
    for case in stored_models(list(SETS)):
        title = SETS[case.name]["nist"]
        answers = {"linreg.lm": by_linreg(case.name), **by_the_others(case)}
        rows.append([title, *(_cell(each, nist.read(title)) for each in answers.values())])
    header = ["Set", *answers]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        print(table())
