"""The results as users get them: the numbers, with ways to show them."""

from typing import TYPE_CHECKING, Any

from linreg.data.converting import as_pair
from linreg.display import summary
from linreg.errors import require
from linreg.line.result import Line, comparable
from linreg.measures import Measures

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Fit(Line):
    """The line y = intercept + slope · x with its statistics. It holds no rows."""

    def summary(self, level: float = 0.95) -> str:
        return summary.of_fit(self, level).as_text()

    def plot(self, x: Any, y: Any, ax: "Axes | None" = None, level: float = 0.95) -> "Axes":
        """Draw the points, the line, both bands and the residuals on `ax`, or on a new figure."""
        require("matplotlib", "plotting")
        from linreg.display import plots

        return plots.draw(self, *as_pair(x, y), ax, level)

    def _repr_html_(self) -> str:
        return summary.of_fit(self).as_html()


class Description(Measures):
    """One column's statistics. One that needs more values than there are is NaN."""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Measures):
            return NotImplemented
        return comparable(self.as_dict()) == comparable(other.as_dict())

    def __hash__(self) -> int:
        return hash(comparable(self.as_dict()))

    def _repr_html_(self) -> str:
        return summary.of_descriptions({"value": self}).as_html()
