"""A model's summary and predictions, in the layout of the line's."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from linreg.data.columns import Column
from linreg.display import summary
from linreg.display.equations import Equation, digits_for, equation_for
from linreg.display.summary import Summary, number
from linreg.model.result import Estimates, surface_of
from linreg.model.terms import Terms, power_name

_MOST_TERMS_SPELLED_OUT = 4
_WEIGHTINGS = {
    None: "",
    "weights": "; weighted by precisions",
    "counts": "; weighted by counts, which add up to that number",
}


class Point(NamedTuple):
    """Where to predict."""

    values: Mapping[str, Column | str]  # by column, with text for a factor's level
    row: Any  # the same, as the model takes it
    warnings: Sequence[str]


def headline(model: Estimates, longest_name: int | None = None) -> str:
    """Return the model's equation, if it is short and printed numbers can reproduce the fit."""
    terms, count = model.state.terms, len(model.coef)
    if count > _MOST_TERMS_SPELLED_OUT or not (found := equation_for(surface_of(model))):
        return f"{summary.shortened(terms.response, longest_name)} on {count} terms"
    names = _term_texts(terms, found, longest_name)
    return summary.equation_text(terms.response, names, found, longest_name)


def _term_texts(terms: Terms, found: Equation, longest_name: int | None) -> list[str | None]:
    texts: list[str | None] = [None] if terms.has_intercept else []
    for name, (column, exponent) in zip(terms.power_names, terms.powers, strict=True):
        predictor = terms.predictors[column].name
        if predictor in found.origins:
            texts.append(
                power_name(summary.predictor_text(predictor, found, longest_name), exponent)
            )
        else:
            texts.append(summary.shortened(name, longest_name))
    return texts


def of_model(model: Estimates, level: float = 0.95, notes: Sequence[str] = ()) -> Summary:
    terms = model.state.terms
    above = [
        headline(model),
        summary.rows_used(model.n, model.n_dropped) + _WEIGHTINGS[model.state.weighting],
        *(summary.counts_days(x.name) for x in terms.predictors if x.is_dates),
    ]
    figures = {
        name: (model.coef[name], model.se[name], model.t[name], model.p[name], *bounds)
        for name, bounds in model.confint(level).items()
    }
    uncentred = "" if terms.has_intercept else " (uncentred, as there is no intercept)"
    below = [
        summary.explained(model.r_squared, model.adj_r_squared) + uncentred,
        summary.unexplained(model.ssr, model.mse, model.df_resid),
    ]
    if df_model := len(figures) - terms.has_intercept:
        degrees = f"{df_model} and {model.df_resid} degrees of freedom"
        below.append(f"F {number(model.f)} on {degrees}, p {number(model.f_p, 4)}")
    digits, warnings = digits_for(surface_of(model))
    rows = summary.coefficients(figures, level, digits)
    return Summary([*above, *notes], rows, [*below, *warnings])


def predictions(model: Estimates, points: Sequence[Point], level: float) -> list[dict[str, Any]]:
    return [
        {
            "x": {
                name: value if isinstance(value, str) else float(value.values[0])
                for name, value in point.values.items()
            },
            **summary.predicted(model.predict, point.row, level),
            "extrapolated": bool(point.warnings),
        }
        for point in points
    ]


def of_predictions(model: Estimates, points: Sequence[Point], level: float) -> Summary:
    header = summary.prediction_header(model.state.terms.response, level, "model")
    rows = [[*points[0].values, *header]]
    for values, row, _ in points:
        given = (
            value if isinstance(value, str) else summary.x_text(value) for value in values.values()
        )
        rows.append(
            [*given, *summary.prediction_cells(summary.predicted(model.predict, row, level))]
        )
    below = list(dict.fromkeys(warning for point in points for warning in point.warnings))
    if model.state.weighting == "weights":
        below.append("A new row is taken to have weight 1")
    return Summary((), rows, below)
