"""The picture of a fit: points, line and bands above, residuals below."""

import io
from fractions import Fraction
from typing import Any, NamedTuple

import matplotlib.dates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure

from linreg import columns
from linreg.columns import EPOCH, TICKS_A_DAY, Column, Floats
from linreg.display.summary import equation, percent, printable, shortened, x_text
from linreg.errors import DataError
from linreg.inputs import complete_rows
from linreg.result import Line

MOST_MARKERS = 5_000  # more hide each other, so they are drawn as a density
_SIZE = (7.5, 6)
_LONGEST_NAME, _LONGEST_TITLE_LINE = 32, 50
_FIRST_DAY, _LAST_DAY, _DAYS_A_YEAR = -718_000, 2_932_000, 365.2425
_POINTS, _LINE = "#1f5fa8", "#c2410c"
_DENSITY = LinearSegmentedColormap.from_list("density", ["#8fb8e6", "#0b2a52"])


def render(fit: Line, x: Column, y: Column, file_format: str, level: float = 0.95) -> bytes:
    """The picture as a file's bytes. It needs no display and leaves pyplot's state alone."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    draw(fit, x, y, figure.add_subplot(), level)
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=130)
    return picture.getvalue()


def draw(fit: Line, x: Column, y: Column, ax: Axes | None, level: float) -> Axes:
    if len(complete_rows(x.values, y.values)[0]) == 0:
        raise DataError("there is no complete row to plot")
    complete = ~(np.isnan(x.values) | np.isnan(y.values))
    x, y = (x, y) if complete.all() else (x.rows(complete), y.rows(complete))
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_SIZE, layout="constrained").add_subplot()
    below = _panel_below(ax)
    origin = x.nearest_zero()
    offsets = x.minus(origin)
    axis = _x_axis(origin, offsets, is_dates=fit.source.x_is_dates)
    if axis.is_calendar:
        below.xaxis_date()
        locator = below.xaxis.get_major_locator()
        below.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]

    steps = np.linspace(offsets.min(), offsets.max(), 200)
    grid, xs, places = columns.beside(origin, steps), axis.place(offsets), axis.place(steps)
    _points(ax, xs, y.values)
    ax.plot(places, fit.predict(grid), color=_LINE, label="fitted line", zorder=3)
    for band, kind, opacity in (
        (fit.predict(grid, "confidence", level), "confidence", 0.3),
        (fit.predict(grid, "prediction", level), "prediction", 0.12),
    ):
        label = f"{percent(level)} {kind} band"
        ax.fill_between(
            places, band.lower, band.upper, color=_LINE, alpha=opacity, lw=0, label=label
        )
    # A fixed corner away from the line: "best" would test every point.
    ax.legend(
        loc="upper left" if fit.slope >= 0 else "upper right", frameon=False, fontsize="small"
    )
    ax.tick_params(labelbottom=False)

    _points(below, xs, fit.residuals(x, y))
    below.axhline(0, color=_LINE, linewidth=1)

    # Column names are text, even with dollar signs in them.
    plain: dict[str, Any] = {"parse_math": False, "usetex": False}
    title = printable(equation(fit, _LONGEST_NAME))
    if len(title) > _LONGEST_TITLE_LINE:
        title = "\n= ".join(title.split(" = ", 1))
    ax.set_title(title, fontsize="medium", **plain)
    x_name = x.name if fit.source.x_name == "x" else fit.source.x_name
    y_name = y.name if fit.source.y_name == "y" else fit.source.y_name
    ax.set_ylabel(shortened(printable(y_name), _LONGEST_NAME), **plain)
    below.set_xlabel(shortened(printable(x_name), _LONGEST_NAME) + axis.unit, **plain)
    below.set_ylabel("residual")
    return ax


class _Axis(NamedTuple):
    start: float  # where the origin lies
    scale: float = 1.0
    unit: str = ""
    is_calendar: bool = False

    def place(self, offsets: Floats) -> Floats:
        return self.start + offsets * self.scale


def _x_axis(origin: Fraction, offsets: Floats, *, is_dates: bool) -> _Axis:
    """The values themselves, unless matplotlib could not tell them apart or date them."""
    start, low, high = float(origin), float(offsets.min()), float(offsets.max())
    span = high - low
    if 0 < span < abs(start) * 1e-11:
        first = x_text(columns.beside(origin, np.zeros(1))._replace(is_dates=is_dates))
        if is_dates:
            return _Axis(0, TICKS_A_DAY["s"], f" (seconds from {first})")
        return _Axis(0, 1, f" (from {first})")
    if not is_dates:
        return _Axis(start)
    # Margins and ticks reach past the data, and matplotlib's calendar has only the years 1 to 9999.
    if start + low - span / 2 > _FIRST_DAY and start + high + span / 2 < _LAST_DAY:
        return _Axis(start + float(matplotlib.dates.date2num(EPOCH)), is_calendar=True)  # type: ignore[no-untyped-call]
    return _Axis(1970 + start / _DAYS_A_YEAR, 1 / _DAYS_A_YEAR, " (year)")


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
    width, height = 240, 140
    (column, x_span), (row, y_span) = _bins(x, width), _bins(y, height)
    counts = np.bincount(row * width + column, minlength=height * width).reshape(height, width)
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
