"""A linear model as users get it: the numbers, with ways to show them."""

from typing import TYPE_CHECKING, Any

from linreg.display import model_summary
from linreg.errors import require
from linreg.model.result import Estimates

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Model(Estimates):
    """A fitted linear model. It holds no rows."""

    def summary(self, level: float = 0.95) -> str:
        return model_summary.of_model(self, level).as_text()

    def plot(
        self, data: Any, y: Any = None, ax: "Axes | None" = None, level: float = 0.95
    ) -> "Axes":
        """Draw a formula's data, or X and y, on `ax` or on a new figure.

        One numeric predictor gives the curve, both bands and the residuals. Any other model gives
        the residuals against the fitted values.
        """
        require("matplotlib", "plotting")
        from linreg.display import model_plots

        return model_plots.draw(self, data, y, ax, level)

    def _repr_html_(self) -> str:
        return model_summary.of_model(self).as_html()
