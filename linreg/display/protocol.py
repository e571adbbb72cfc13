"""What a result must offer to be shown.

A fit offers a `View`, and from that alone come its summary, predictions, JSON, plot and web page.
The two views are in `linreg.line.view` and `linreg.model.view`.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

from linreg.data.columns import Column, Floats, are_complete
from linreg.data.converting import refuse_infinity
from linreg.display.equations import Curve
from linreg.distributions import Bounds, Interval, Prediction
from linreg.errors import DataError


class Quantities(Protocol):
    """A result whose numbers have names, such as the description of a column."""

    def as_dict(self) -> dict[str, float]:
        """Return every quantity by name."""


class Coefficient(NamedTuple):
    """One row of a summary's table."""

    estimate: float
    se: float
    t: float
    p: float
    bounds: Bounds


class CurvePlot(NamedTuple):
    """The complete rows of a fit to one predictor, which is drawn as a curve through them."""

    x: Column
    y: Column
    residuals: Floats
    predict: Callable[[Column, Interval, float], Prediction[Floats]]


class ResidualPlot(NamedTuple):
    """The complete rows of any other fit, which is drawn as residuals against fitted values."""

    fitted: Floats
    residuals: Floats


class View(Protocol):
    """A fitted line or model, as the display needs it."""

    noun: str  # what headings and legends call it: "line" or "model"
    response: str  # the name of y
    assumes_unit_weight: bool  # whether prediction intervals hold only for a row of weight 1

    def headline(self, longest_name: int | None = None) -> str:
        """Return the equation, or a few words in its place, with names cut to `longest_name`."""

    def notes(self) -> list[str]:
        """Return the lines between the headline and the table: what was fitted, and how."""

    def coefficients(self, level: float) -> dict[str, Coefficient]:
        """Return the rows of the table by term, with confidence intervals at `level`."""

    def statistics(self) -> list[str]:
        """Return the lines below the table: how well the data is fitted."""

    def curve(self) -> Curve | None:
        """Return what printed coefficients are checked against, or None if they can't be."""

    def predict(self, row: Any, interval: Interval, level: float) -> Prediction[Floats]:
        """Return the prediction for one new row, as arrays of one value."""

    def plot_rows(self, x: Any, y: Any) -> CurvePlot | ResidualPlot:
        """Return what to draw, given the data as the result's `plot` takes it."""

    def as_json(self, level: float) -> dict[str, Any]:
        """Return the fit as `linreg fit --json` prints it, without any predictions."""

    def point_as_json(self, values: Mapping[str, float | str]) -> Any:
        """Return the "x" of a prediction in JSON, given the value of each predictor."""


def rows_to_plot(*columns: Column) -> list[Column]:
    """Return the columns without the rows that lack a value.

    Raise DataError if a value is infinite, or if no row is left.
    """
    for column in columns:
        refuse_infinity(column.values, column.name)
    is_complete = are_complete(columns)
    if not is_complete.any():
        raise DataError("there is no complete row to plot")
    if is_complete.all():
        return list(columns)
    return [column.rows(is_complete) for column in columns]
