"""The picture of a model: its curve for one predictor, else residuals against fitted values."""

import contextlib
from typing import Any

from matplotlib.axes import Axes

from linreg.data.columns import Column
from linreg.data.converting import as_column, collected, frame_names
from linreg.display import plots
from linreg.display.model_summary import headline
from linreg.errors import DataError
from linreg.line.result import Interval
from linreg.model.result import Estimates
from linreg.model.terms import as_response


def draw(model: Estimates, data: Any, y: Any, ax: Axes | None, level: float) -> Axes:
    data = collected(data, frame_names(data) or [])
    residuals = Column("a residual", model.residuals(data, y))
    name = model.state.terms.response
    response = model.state.recipe.response(data) if y is None else as_response(y, name)
    title = headline(model, plots.LONGEST_NAME)
    if x := _sole_predictor(model, data):
        x, response, residuals = plots.complete(x, response, residuals)
        x_name = x.name

        def predict(grid: Column, interval: Interval, level: float) -> Any:
            return model.predict({x_name: grid}, interval, level)

        new_row = " at weight 1" if model.state.weighting == "weights" else ""
        curve = plots.Curve(x, response, residuals.values, predict, title, "fitted model", new_row)
        return plots.draw_curve(curve, ax, level)
    fitted, residuals = plots.complete(Column(name, response.values - residuals.values), residuals)
    return plots.draw_residuals(fitted, residuals.values, title, ax)


def _sole_predictor(model: Estimates, data: Any) -> Column | None:
    """A column of numbers that is enough to predict from."""
    predictors, names = model.state.terms.predictors, frame_names(data)
    if names is None and len(predictors) == 1:
        ((_, (x,)),) = model.state.recipe.predictors(data).blocks()
        return x._replace(name=predictors[0].name, is_dates=predictors[0].is_dates)
    for name in names if names and predictors else ():
        # A formula may make several terms of one column, so ask the model which one will do.
        with contextlib.suppress(DataError):
            x = as_column(data[name], str(name))._replace(name=str(name))
            values = plots.complete(x)[0].values
            # An odd share of the range, which is no level of a factor made of numbers.
            model.predict({x.name: [0.618034 * values.min() + 0.381966 * values.max()]})
            return x
    return None
