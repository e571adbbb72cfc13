"""The picture of a fit: points, line and bands above, residuals below."""

import io
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import matplotlib.dates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure

from linreg.data import columns
from linreg.data.columns import EPOCH, TICKS_A_DAY, Column, Floats
from linreg.data.converting import refuse_infinity
from linreg.display.summary import Predict, equation, percent, printable, shortened, x_text
from linreg.errors import DataError
from linreg.line.result import Line

MOST_MARKERS = 5_000  # more hide each other, so they are drawn as a density
_SIZE = (7.5, 6)
LONGEST_NAME, _LONGEST_TITLE_LINE = 32, 50
_WHOLE_TERMS = re.compile(r"(.{1,70}|.+?)(?: (?=[-+] )|$)", re.M)  # a line of a long title
_FIRST_DAY, _LAST_DAY, _DAYS_A_YEAR = -718_000, 2_932_000, 365.2425
_POINTS, _LINE = "#1f5fa8", "#c2410c"
_DENSITY = LinearSegmentedColormap.from_list("density", ["#8fb8e6", "#0b2a52"])
# Column names are text, even with dollar signs in them.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


class Curve(NamedTuple):
    """A fit to one predictor, with its complete rows."""

    x: Column
    y: Column
    residuals: Floats
    predict: Predict
    title: str
    label: str = "fitted line"
    new_row: str = ""  # what the prediction band assumes of it


def render(drawing: Callable[[Axes], object], file_format: str) -> bytes:
    """The picture as a file's bytes. It needs no display and leaves pyplot's state alone."""
    figure = Figure(figsize=_SIZE, layout="constrained")
    drawing(figure.add_subplot())
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=130)
    return picture.getvalue()


def draw(fit: Line, x: Column, y: Column, ax: Axes | None, level: float) -> Axes:
    x, y = complete(x, y)
    residuals, source = fit.residuals(x, y), fit.source
    x = x._replace(
        name=x.name if source.x_name == "x" else source.x_name, is_dates=source.x_is_dates
    )
    y = y._replace(name=y.name if source.y_name == "y" else source.y_name)
    return draw_curve(Curve(x, y, residuals, fit.predict, equation(fit, LONGEST_NAME)), ax, level)


def complete(*given: Column) -> list[Column]:
    for column in given:
        refuse_infinity(column.values, column.name)
    kept = ~np.any([np.isnan(column.values) for column in given], axis=0)
    if not kept.any():
        raise DataError("there is no complete row to plot")
    return [column if kept.all() else column.rows(kept) for column in given]


def draw_curve(curve: Curve, ax: Axes | None, level: float) -> Axes:
    x, y = curve.x, curve.y
    origin = x.nearest_zero()
    offsets = x.minus(origin)
    steps = np.linspace(offsets.min(), offsets.max(), 200)
    grid = columns.beside(origin, steps)
    # A spline refuses a value that rounding has put past the data.
    grid = grid._replace(values=grid.values.clip(x.values.min(), x.values.max()))
    mean, single = (
        curve.predict(grid, "confidence", level),
        curve.predict(grid, "prediction", level),
    )

    ax = ax or _new_axes()
    below = _panel_below(ax)
    axis = _x_axis(origin, offsets, is_dates=x.is_dates)
    if axis.is_calendar:
        below.xaxis_date()
        locator = below.xaxis.get_major_locator()
        below.xaxis.set_major_formatter(matplotlib.dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]

    xs, places = axis.place(offsets), axis.place(steps)
    _points(ax, xs, y.values)
    ax.plot(places, mean.value, color=_LINE, label=curve.label, zorder=3)
    for band, kind, opacity in (
        (mean, "confidence band", 0.3),
        (single, "prediction band" + curve.new_row, 0.12),
    ):
        label = f"{percent(level)} {kind}"
        ax.fill_between(
            places, band.lower, band.upper, color=_LINE, alpha=opacity, lw=0, label=label
        )
    # Above the curve's lowest third: "best" would test every point.
    lowest = np.argmin([third.max() for third in np.array_split(mean.value, 3)])
    place: Any = ("upper left", "upper center", "upper right")[lowest]
    ax.legend(loc=place, frameon=False, fontsize="small")
    ax.tick_params(labelbottom=False)
    _set_title(ax, curve.title)
    ax.set_ylabel(_label(y.name), **_PLAIN)
    _residuals(below, xs, curve.residuals, _label(x.name) + axis.unit)
    return ax


def draw_residuals(fitted: Column, residuals: Floats, title: str, ax: Axes | None) -> Axes:
    ax = ax or _new_axes()
    _residuals(ax, fitted.values, residuals, "fitted " + _label(fitted.name))
    _set_title(ax, title)
    return ax


def _new_axes() -> Axes:
    from matplotlib import pyplot

    return pyplot.figure(figsize=_SIZE, layout="constrained").add_subplot()


def _residuals(ax: Axes, places: Floats, residuals: Floats, x_label: str) -> None:
    _points(ax, places, residuals)
    ax.axhline(0, color=_LINE, linewidth=1)
    ax.set_xlabel(x_label, **_PLAIN)
    ax.set_ylabel("residual")


def _label(name: str) -> str:
    return shortened(printable(name), LONGEST_NAME)


def _set_title(ax: Axes, title: str) -> None:
    title = printable(title)
    if len(title) > _LONGEST_TITLE_LINE:
        title = "\n".join(_WHOLE_TERMS.findall(title.replace(" = ", "\n= ", 1)))
    ax.set_title(title, fontsize="medium", **_PLAIN)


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
