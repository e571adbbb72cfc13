"""Draw a fit: the points, curve and bands above the residuals, or the residuals alone."""

import io
import re
from fractions import Fraction
from typing import Any, NamedTuple

import matplotlib.dates
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

from linreg.data import columns
from linreg.data.columns import EPOCH, TICKS_A_DAY, Floats
from linreg.display.protocol import CurvePlot, View
from linreg.display.text import first_value_text, percent, printable, shortened
from linreg.distributions import Prediction

_FIGURE_INCHES = (7.5, 6)
_CURVE_STEPS = 200
_MOST_LARGE_MARKERS = 200
_MOST_MARKERS = 5_000  # more hide each other, so they are drawn as a density
_LONGEST_NAME = 32
_LONGEST_TITLE_LINE = 50
_WHOLE_TERMS = re.compile(r"(.{1,70}|.+?)(?: (?=[-+] )|$)", re.M)  # a line of a long title
# matplotlib's calendar has only the years 1 to 9999. These are days since 1970, just inside them.
_FIRST_DAY, _LAST_DAY = -718_000, 2_932_000
_DAYS_A_YEAR = 365.2425
_POINT_COLOUR, _CURVE_COLOUR = "#1f5fa8", "#c2410c"
_DENSITY_COLOURS = LinearSegmentedColormap.from_list("density", ["#8fb8e6", "#0b2a52"])
# Column names are text, even with dollar signs in them.
_PLAIN_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


class _XAxis(NamedTuple):
    """How the values of x, given as offsets from an origin, are placed and labelled."""

    start: float  # where the origin lies
    scale: float = 1.0
    unit: str = ""  # added to the label
    is_calendar: bool = False

    def place(self, offsets: Floats) -> Floats:
        """Return the positions of these offsets on the axis."""
        return self.start + offsets * self.scale


class _Bins(NamedTuple):
    """Some values, sorted into equal bins that run from `low` to `high`."""

    indices: NDArray[np.intp]  # the bin of each value
    low: float
    high: float


def render(view: View, x: Any, y: Any, level: float, file_format: str) -> bytes:
    """Return what `draw` draws, as the bytes of a "png", "svg" or "pdf" file."""
    # Without pyplot, this needs no screen and leaves the caller's figures alone.
    figure = Figure(figsize=_FIGURE_INCHES, layout="constrained")
    draw(view, x, y, figure.add_subplot(), level)
    picture = io.BytesIO()
    figure.savefig(picture, format=file_format, dpi=130)
    return picture.getvalue()


def draw(view: View, x: Any, y: Any, ax: Axes | None, level: float) -> Axes:
    """Draw a fit and its data on `ax`, or on a new figure, and return the main axes."""
    rows = view.plot_rows(x, y)
    if isinstance(rows, CurvePlot):
        ax = _draw_curve(view, rows, ax, level)
    else:
        ax = ax or _new_axes()
        _draw_residuals(ax, rows.fitted, rows.residuals, "fitted " + _label(view.response))
    _set_title(ax, view.headline(_LONGEST_NAME))
    return ax


def _draw_curve(view: View, rows: CurvePlot, ax: Axes | None, level: float) -> Axes:
    """Draw the points, the curve and both bands, with the residuals in a panel below."""
    x = rows.x
    origin = x.nearest_zero()
    offsets = x.minus(origin)
    steps = np.linspace(offsets.min(), offsets.max(), _CURVE_STEPS)
    grid = columns.beside(origin, steps)
    # A spline refuses a value that rounding has put past the data.
    grid = grid._replace(values=grid.values.clip(x.values.min(), x.values.max()))
    # These come first, so that a refusal leaves no empty figure behind.
    mean = rows.predict(grid, "confidence", level)
    new_row = rows.predict(grid, "prediction", level)

    ax = ax or _new_axes()
    below = _add_panel_below(ax)
    axis = _choose_x_axis(origin, offsets, is_dates=x.is_dates)
    if axis.is_calendar:
        _show_dates(below)
    point_places, curve_places = axis.place(offsets), axis.place(steps)

    _draw_points(ax, point_places, rows.y.values)
    ax.plot(curve_places, mean.value, color=_CURVE_COLOUR, label=f"fitted {view.noun}", zorder=3)
    weight = " at weight 1" if view.assumes_unit_weight else ""
    _draw_band(ax, curve_places, mean, f"{percent(level)} confidence band", opacity=0.3)
    _draw_band(ax, curve_places, new_row, f"{percent(level)} prediction band{weight}", opacity=0.12)
    _add_legend(ax, mean.value)
    ax.tick_params(labelbottom=False)
    ax.set_ylabel(_label(rows.y.name), **_PLAIN_TEXT)
    _draw_residuals(below, point_places, rows.residuals, _label(x.name) + axis.unit)
    return ax


def _draw_band(
    ax: Axes, places: Floats, band: Prediction[Floats], label: str, opacity: float
) -> None:
    ax.fill_between(
        places, band.lower, band.upper, color=_CURVE_COLOUR, alpha=opacity, lw=0, label=label
    )


def _add_legend(ax: Axes, curve: Floats) -> None:
    """Put the legend above the lowest third of the curve."""
    # matplotlib's "best" would test every point.
    lowest = np.argmin([third.max() for third in np.array_split(curve, 3)])
    place: Any = ("upper left", "upper center", "upper right")[lowest]
    ax.legend(loc=place, frameon=False, fontsize="small")


def _draw_residuals(ax: Axes, places: Floats, residuals: Floats, x_label: str) -> None:
    _draw_points(ax, places, residuals)
    ax.axhline(0, color=_CURVE_COLOUR, linewidth=1)
    ax.set_xlabel(x_label, **_PLAIN_TEXT)
    ax.set_ylabel("residual")


def _draw_points(ax: Axes, x: Floats, y: Floats) -> None:
    """Draw a few points large, more of them small, and very many as a density."""
    if len(x) <= _MOST_LARGE_MARKERS:
        ax.scatter(x, y, s=24, color=_POINT_COLOUR, alpha=0.85, lw=0, zorder=2)
    elif len(x) <= _MOST_MARKERS:
        ax.scatter(x, y, s=8, color=_POINT_COLOUR, alpha=0.5, lw=0, zorder=2)
    else:
        _draw_density(ax, x, y)


def _draw_density(ax: Axes, x: Floats, y: Floats) -> None:
    """Draw an image whose cells are darker the more points they hold."""
    width, height = 240, 140
    across, up = _sort_into_bins(x, width), _sort_into_bins(y, height)
    counts = np.bincount(up.indices * width + across.indices, minlength=height * width)
    image = ax.imshow(
        counts.reshape(height, width),
        extent=(across.low, across.high, up.low, up.high),
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        cmap=_DENSITY_COLOURS,
        # On a log scale one outlier still shows beside a dense cloud, and empty cells stay clear.
        norm=LogNorm(vmin=1),
    )
    # Leave the usual margins, which an image otherwise removes.
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    ax.autoscale()


def _sort_into_bins(values: Floats, count: int) -> _Bins:
    low, high = float(values.min()), float(values.max())
    if low == high:
        low, high = low - (abs(low) or 1), high + (abs(high) or 1)
    indices = ((values - low) / (high - low) * count).astype(np.intp)
    return _Bins(np.minimum(indices, count - 1), low, high)


def _new_axes() -> Axes:
    from matplotlib import pyplot

    return pyplot.figure(figsize=_FIGURE_INCHES, layout="constrained").add_subplot()


def _add_panel_below(ax: Axes) -> Axes:
    """Share the room that `ax` has with a second panel, and return that panel."""
    if place := ax.get_subplotspec():
        grid = place.subgridspec(2, 1, height_ratios=(5, 2), hspace=0.04)
        ax.set_subplotspec(grid[0])
        return ax.figure.add_subplot(grid[1], sharex=ax)
    left, bottom, width, height = ax.get_position().bounds
    ax.set_position((left, bottom + 0.3 * height, width, 0.7 * height))
    return ax.figure.add_axes((left, bottom, width, 0.28 * height), sharex=ax)


def _choose_x_axis(origin: Fraction, offsets: Floats, *, is_dates: bool) -> _XAxis:
    """Return an axis of the values themselves, unless matplotlib can't part them or date them."""
    start, low, high = float(origin), float(offsets.min()), float(offsets.max())
    span = high - low
    if 0 < span < abs(start) * 1e-11:
        first = first_value_text(columns.beside(origin, np.zeros(1))._replace(is_dates=is_dates))
        if is_dates:
            return _XAxis(0, TICKS_A_DAY["s"], f" (seconds from {first})")
        return _XAxis(0, 1, f" (from {first})")
    if not is_dates:
        return _XAxis(start)
    # Margins and ticks reach past the data, and must still be in the calendar.
    if start + low - span / 2 > _FIRST_DAY and start + high + span / 2 < _LAST_DAY:
        epoch = float(matplotlib.dates.date2num(EPOCH))  # type: ignore[no-untyped-call]
        return _XAxis(start + epoch, is_calendar=True)
    return _XAxis(1970 + start / _DAYS_A_YEAR, 1 / _DAYS_A_YEAR, " (year)")


def _show_dates(ax: Axes) -> None:
    """Label the ticks of the x axis as dates."""
    ax.xaxis_date()
    locator = ax.xaxis.get_major_locator()
    formatter = matplotlib.dates.ConciseDateFormatter(locator)  # type: ignore[no-untyped-call]
    ax.xaxis.set_major_formatter(formatter)


def _label(name: str) -> str:
    """Return a column's name in a form that fits beside an axis."""
    return shortened(printable(name), _LONGEST_NAME)


def _set_title(ax: Axes, title: str) -> None:
    """Set the title, breaking a long equation between its terms."""
    title = printable(title)
    if len(title) > _LONGEST_TITLE_LINE:
        title = "\n".join(_WHOLE_TERMS.findall(title.replace(" = ", "\n= ", 1)))
    ax.set_title(title, fontsize="medium", **_PLAIN_TEXT)
