"""The exact referee for models, and `linreg.lm` against it and against NIST."""

import itertools
import os
from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm

import linreg
from parity import ParityError
from parity.referee.regression.least_squares import SingularError, exact_model
from parity.referee.regression.model_truth import ModelTruth
from parity.referee.regression.truth import LineTruth
from parity.suite import nist
from parity.suite.quantities import by_quantity
from parity.suite.replies import model_fields

from nist_digits import SETS, by_linreg, fewest_digits
from samples import ROOT

DESIGNS = int(os.environ.get("MODEL_DESIGNS", "100"))


@pytest.mark.parametrize("name", SETS)
def test_on_nists_decimals_the_referee_gives_the_certified_values(name):
    entry = SETS[name]
    data, has_intercept = nist.read(entry["nist"]), entry.get("intercept", True)
    y, *columns = ([Fraction(cell) for cell in cells] for cells in data.columns.values())
    columns += [[x**power for x in columns[0]] for power in range(2, entry.get("degree", 1) + 1)]
    if has_intercept:
        columns.insert(0, [1] * len(y))
    model = exact_model(columns, y, has_intercept=has_intercept)
    assert fewest_digits([exact.nearest for exact in model.coef], data.coef) > 14.25
    assert fewest_digits([exact.nearest for exact in model.se], data.se) > 14.25


@pytest.mark.parametrize("name", SETS)
def test_lm_has_13_digits_of_every_certified_value_as_the_docs_say(name):
    title = SETS[name]["nist"]
    (coef, se), data = by_linreg(name), nist.read(title)
    digits = fewest_digits(coef, data.coef), fewest_digits(se, data.se)
    assert min(digits) >= 13
    cell = " / ".join(f"{int(10 * fewest) / 10:.1f}" for fewest in digits)
    assert f"| {title} | {cell} |" in (ROOT / "docs/reference/nist.md").read_text("utf-8")


def test_a_line_is_the_model_of_a_constant_and_x():
    x, y = np.random.default_rng(0).normal(size=(2, 9)).tolist()
    line, model = LineTruth(x, y).exact, exact_model([[1] * 9, x], y, has_intercept=True)
    for kind in ("se", "t", "p"):
        assert getattr(model, kind)[1].nearest == line[f"slope_{kind}"].nearest
    assert model.adj_r_squared.nearest == line["adj_r_squared"].nearest
    assert model.f_p.nearest == line["slope_p"].nearest


@pytest.mark.parametrize("has_intercept", [True, False])
def test_weights_are_those_of_statsmodels_and_counts_repeat_rows(has_intercept):
    rng = np.random.default_rng(1)
    x, y, counts = rng.normal(size=(20, 4)), rng.normal(size=20), rng.integers(0, 4, 20)
    x[:, 0] = 1 if has_intercept else x[:, 0]
    kept, terms = counts > 0, list("abcd")
    peers = {
        "weights": sm.WLS(y[kept], x[kept], counts[kept]),
        "counts": sm.OLS(y.repeat(counts), x.repeat(counts, axis=0)),
    }
    for kind, peer in peers.items():
        model = exact_model(list(x.T), y, has_intercept=has_intercept, **{kind: counts})
        given = by_quantity(model_fields(peer.fit(), len(terms)), terms)
        theirs = {name: values[0] for name, values in given.items()}
        exact = {name: value.nearest for name, value in ModelTruth(model, terms).exact.items()}
        assert theirs == pytest.approx(exact, rel=1e-7)


@pytest.mark.parametrize(
    ("columns", "culprit"),
    [
        ([[1] * 4, [1, 2, 3, 5], [2, 3, 4, 6], [0, 1, 0, 0]], 2),
        ([[1] * 4, [3] * 4], 1),
        ([[0] * 4, [1] * 4], 0),
    ],
)
def test_a_singular_matrix_names_its_column(columns, culprit):
    with pytest.raises(SingularError, match=f"column {culprit}, counting from 0"):
        exact_model(columns, [1] * 4, has_intercept=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -1, 1]}, "negative"),
        ({"weights": [1, float("nan"), 1]}, "NaN"),
        ({"counts": [1, 0.5, 1]}, "whole number"),
        ({"counts": [0, 0, 0]}, "there are 0"),
        ({"counts": [1, 1]}, "a column has 2"),
        ({"counts": [1] * 3, "weights": [1] * 3}, "not both"),
        ({"has_intercept": True}, "don't combine to a constant"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(ParityError, match=message):
        exact_model([[1, 2, 4]], [1, 3, 2], **{"has_intercept": False} | options)


def design(seed):
    """Offsets, scales, near copies, factors or powers; and for two in three, weights or counts."""
    rng = np.random.default_rng(seed)
    degree = int(rng.integers(2, 9)) if seed % 4 == 0 else 1
    predictors = 1 if degree > 1 else rng.integers(1, 9)
    rows = 14 + int(10 ** rng.uniform(0, 3.7 if seed % 25 < 2 else 2))
    x = rng.normal(size=(rows, predictors))
    for index in range(predictors):
        shapes = [
            x[:, index],
            x[:, index] + 10 ** rng.uniform(0, 9 / degree),
            x[:, index - 1] + x[:, index] * 10 ** rng.uniform(-6, 0),
            x[:, index] * 2.0 ** rng.integers(-40, 1, rows) if degree == 1 else x[:, index],
            np.arange(rows) // 2 % (index + 2) == 0 if degree == 1 else np.arange(rows),
        ]
        x[:, index] = shapes[rng.integers(len(shapes))]
    y = x @ rng.normal(size=predictors) + rng.normal(size=rows) * 10 ** rng.uniform(-12, 2)
    x, y = x * 10 ** rng.uniform(-9, 9, predictors), y * 10 ** rng.uniform(-20, 20)
    is_kept = np.arange(rows) % 7 < 6
    kinds = [
        {},
        {"weights": is_kept * 10 ** rng.uniform(-3, 3, rows)},
        {"counts": is_kept * rng.integers(1, 50, rows)},
    ]
    return x, y, bool(rng.random() < 0.8), degree, kinds[seed % 3]


def fitted_designs():
    """A chain of near copies may be refused, but only if float64 can't tell its columns apart."""
    for seed in itertools.count():
        x, y, has_intercept, degree, weights = design(seed)
        powers = range(1, degree + 1)
        columns = [[Fraction(cell) ** power for cell in cells] for cells in x.T for power in powers]
        if has_intercept:
            columns.insert(0, [1] * len(y))
        model = exact_model(columns, y, has_intercept=has_intercept, **weights)
        try:
            yield seed, linreg.lm(x, y, intercept=has_intercept, degree=degree, **weights), model
        except linreg.DataError:
            terms = [f"x{index}" for index in range(len(columns))]
            assert not ModelTruth(model, terms).is_determined, seed


def test_no_bit_of_lm_differs_from_the_referee():
    for seed, ours, model in itertools.islice(fitted_designs(), DESIGNS):
        truth = ModelTruth(model, list(ours.coef))
        given = by_quantity(model_fields(ours, len(truth.terms)), truth.terms)
        assert given.keys() == truth.exact.keys()
        for name, values in given.items():
            for value in values:
                finding = truth.judge(name, value, to_the_bit=True)
                assert not finding.verdict.fails, (seed, name, value, truth.exact[name].nearest)
