"""The picture of a fit: points, line and bands above, residuals below."""

import io
from typing import TYPE_CHECKING, Any

import matplotlib.dates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure

from linreg.columns import EPOCH, Column, Floats
from linreg.display.summary import equation, percent, printable
from linreg.errors import DataError
from linreg.inputs import complete_rows

if TYPE_CHECKING:
    from linreg.result import Fit

MOST_MARKERS = 5_000  # more hide each other, so they are drawn as a density
_SIZE = (7.5, 6)
_POINTS, _LINE = "#1f5fa8", "#c2410c"
_DENSITY = LinearSegmentedColormap.from_list("density", ["#8fb8e6", "#0b2a52"])


def render(fit: "Fit", x: Column, y: Column, file_format: str, level: float = 0.95) -> bytes:
    """The picture as a file's bytes. It needs no display and leaves pyplot's state alone."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    draw(fit, x, y, figure.add_subplot(), level)
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=130)
    return picture.getvalue()


def draw(fit: "Fit", x: Column, y: Column, ax: Axes | None, level: float) -> Axes:
    xs, ys = complete_rows(x.values, y.values)
    if len(xs) == 0:
        raise DataError("there is no complete row to plot")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_SIZE, layout="constrained").add_subplot()
    below = _panel_below(ax)
    shift = 0.0
    if fit.source.x_is_dates:
        shift = float(matplotlib.dates.date2num(EPOCH))  # type: ignore[no-untyped-call]
        below.xaxis_date()
        locator = below.xaxis.get_major_locator()
        below.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]

    grid = np.linspace(xs.min(), xs.max(), 200)
    _points(ax, xs + shift, ys)
    ax.plot(grid + shift, fit.predict(grid), color=_LINE, label="fitted line", zorder=3)
    for band, kind, opacity in (
        (fit.predict(grid, "confidence", level), "confidence", 0.3),
        (fit.predict(grid, "prediction", level), "prediction", 0.12),
    ):
        label = f"{percent(level)} {kind} band"
        ax.fill_between(
            grid + shift, band.lower, band.upper, color=_LINE, alpha=opacity, lw=0, label=label
        )
    # A fixed corner away from the line: "best" would test every point.
    ax.legend(
        loc="upper left" if fit.slope >= 0 else "upper right", frameon=False, fontsize="small"
    )
    ax.tick_params(labelbottom=False)

    _points(below, xs + shift, fit.residuals(xs, ys))
    below.axhline(0, color=_LINE, linewidth=1)

    # Column names are text, even with dollar signs in them.
    plain: dict[str, Any] = {"parse_math": False, "usetex": False}
    ax.set_title(printable(equation(fit)), fontsize="medium", **plain)
    ax.set_ylabel(printable(y.name if fit.source.y_name == "y" else fit.source.y_name), **plain)
    below.set_xlabel(printable(x.name if fit.source.x_name == "x" else fit.source.x_name), **plain)
    below.set_ylabel("residual")
    return ax


def _panel_below(ax: Axes) -> Axes:
    """Share the room that `ax` has with a second panel."""
    if place := ax.get_subplotspec():
        grid = place.subgridspec(2, 1, height_ratios=(5, 2), hspace=0.04)
        ax.set_subplotspec(grid[0])
        return ax.figure.add_subplot(grid[1], sharex=ax)
    left, bottom, width, height = ax.get_position().bounds
    ax.set_position((left, bottom + 0.3 * height, width, 0.7 * height))
    return ax.figure.add_axes((left, bottom, width, 0.28 * height), sharex=ax)


def _points(ax: Axes, x: Floats, y: Floats) -> None:
    if len(x) <= MOST_MARKERS:
        few = len(x) <= 200
        ax.scatter(
            x, y, s=24 if few else 8, color=_POINTS, alpha=0.85 if few else 0.5, lw=0, zorder=2
        )
        return
    columns, rows = 240, 140
    (column, x_span), (row, y_span) = _bins(x, columns), _bins(y, rows)
    counts = np.bincount(row * columns + column, minlength=rows * columns).reshape(rows, columns)
    # On a log scale one outlier still shows beside a dense cloud, and empty cells stay clear.
    image = ax.imshow(
        counts, extent=(*x_span, *y_span), origin="lower", aspect="auto",
        interpolation="nearest", cmap=_DENSITY, norm=LogNorm(vmin=1),
    )  # fmt: skip
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    ax.autoscale()


def _bins(values: Floats, count: int) -> tuple[Any, tuple[float, float]]:
    low, high = float(values.min()), float(values.max())
    if low == high:
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    return np.minimum(((values - low) / (high - low) * count).astype(np.intp), count - 1), (
        low,
        high,
    )
