"""Show a fit's predictions at the points that a user typed, as a table or as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linreg.data.columns import TICKS_A_DAY, Column
from linreg.data.converting import as_column
from linreg.display.protocol import View
from linreg.display.text import TextBlock, digits_that_show, first_value_text, number, percent
from linreg.distributions import Bounds


class Point(NamedTuple):
    """One place at which to predict."""

    values: Mapping[str, Column | str]  # by predictor: a column of one value, or a factor's level
    row: Any  # the same, as the fit's `predict` takes it
    warnings: Sequence[str]  # one for each value that is an extrapolation


class _Predicted(NamedTuple):
    """A prediction at one point, with both of its intervals."""

    value: float
    confidence: Bounds
    prediction: Bounds


def point_on_line(name: str, at: Column, extent: Bounds | None) -> Point:
    """Return the point where a line's x, whose data covers `extent`, has the one value of `at`."""
    warning = extrapolation(name, at, extent)
    return Point({name: at}, at, [warning] if warning else [])


def extrapolation(name: str, at: Column, extent: Bounds | None) -> str | None:
    """Return a warning if the one value of `at` lies outside the predictor's `extent`."""
    if extent is None or extent.lower <= at.values[0] <= extent.upper:
        return None
    low, high = (_end_text(end, is_date=at.is_dates) for end in extent)
    return f"{first_value_text(at)} is an extrapolation: {name} runs from {low} to {high}"


def _end_text(end: float, *, is_date: bool) -> str:
    """Return one end of a predictor's range, as a number or as a date to the millisecond."""
    if not is_date:
        return number(end, 15)
    moment = np.array([round(end * TICKS_A_DAY["ms"])], "M8[ms]")
    return first_value_text(as_column(moment, "x"))


def as_table(view: View, points: Sequence[Point], level: float) -> TextBlock:
    """Return a table with a row for each point, of which there is at least one."""
    share = percent(level)
    intervals = [f"{share} for a new row", f"{share} for the {view.noun}"]
    rows = [[*points[0].values, view.response, "margin", *intervals]]
    for point in points:
        given = [
            value if isinstance(value, str) else first_value_text(value)
            for value in point.values.values()
        ]
        rows.append([*given, *_cells(_predict(view, point, level))])
    below = list(dict.fromkeys(warning for point in points for warning in point.warnings))
    if view.assumes_unit_weight:
        below.append("A new row is taken to have weight 1")
    return TextBlock((), rows, below)


def _cells(predicted: _Predicted) -> list[str]:
    """Return the value, the margin for a new row and both intervals, as text."""
    margin = predicted.prediction.upper - predicted.value
    digits = digits_that_show(margin, predicted.value)
    intervals = [
        f"{number(bounds.lower, digits)} to {number(bounds.upper, digits)}"
        for bounds in (predicted.prediction, predicted.confidence)
    ]
    return [number(predicted.value, digits), number(margin, 4), *intervals]


def as_json(view: View, point: Point, level: float) -> dict[str, Any]:
    """Return the prediction at one point, as `linreg fit --json` prints it."""
    values = {
        name: value if isinstance(value, str) else float(value.values[0])
        for name, value in point.values.items()
    }
    predicted = _predict(view, point, level)
    return {
        "x": view.point_as_json(values),
        "predicted": predicted.value,
        "confidence_lower": predicted.confidence.lower,
        "confidence_upper": predicted.confidence.upper,
        "prediction_lower": predicted.prediction.lower,
        "prediction_upper": predicted.prediction.upper,
        "extrapolated": bool(point.warnings),
    }


def _predict(view: View, point: Point, level: float) -> _Predicted:
    mean = view.predict(point.row, "confidence", level)
    new_row = view.predict(point.row, "prediction", level)
    return _Predicted(
        value=float(new_row.value[0]),
        confidence=Bounds(float(mean.lower[0]), float(mean.upper[0])),
        prediction=Bounds(float(new_row.lower[0]), float(new_row.upper[0])),
    )
