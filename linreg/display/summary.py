"""Our own summaries, laid out once for the terminal, Jupyter and the web page."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from linreg.columns import EPOCH, TICKS_A_DAY, Column
from linreg.inputs import as_column
from linreg.measures import Measures
from linreg.result import Line


class Summary(NamedTuple):
    above: Sequence[str]
    rows: Sequence[Sequence[str]]  # the first is the header
    below: Sequence[str] = ()

    def as_text(self) -> str:
        parts = (self.above, aligned(self.rows), self.below)
        return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)

    def as_html(self) -> str:
        def tags(tag: str, texts: Sequence[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        header, *body = self.rows
        rows = "".join(f"<tr>{tags('th', row[:1])}{tags('td', row[1:])}</tr>" for row in body)
        table = f"<table><thead><tr>{tags('th', header)}</tr></thead><tbody>{rows}</tbody></table>"
        # The classes stop Jupyter from reading $…$ in a column name as mathematics.
        return (
            '<div class="linreg tex2jax_ignore mathjax_ignore">'
            f"{tags('p', self.above)}{table}{tags('p', self.below)}</div>"
        )


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Rows as lines: the first column to the left, the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]).rstrip() for row in rows
    ]


def printable(text: str) -> str:
    """Keep control characters in users' names from acting on the terminal."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def number(value: float, digits: int = 6) -> str:
    if isinstance(value, int):
        return str(value)
    return "NaN" if math.isnan(value) else f"{value:z.{digits}g}"


def percent(level: float) -> str:
    return f"{100 * level:.10g}%"


def x_text(x: Column) -> str:
    """The first value, with every digit that it was given."""
    value = x.at(0)
    if not x.is_dates:
        return (
            str(value) if x.unrounded and value.denominator == 1 else number(float(x.values[0]), 15)
        )
    days, nanoseconds = divmod(round(value * TICKS_A_DAY["ns"]), TICKS_A_DAY["ns"])
    if not nanoseconds:
        return str(EPOCH + days)
    time = np.datetime_as_string(np.datetime64(nanoseconds, "ns"), "auto").partition("T")[2]
    return f"{EPOCH + days} {time} UTC"


def equation(fit: Line, longest_name: int | None = None) -> str:
    sign = "-" if fit.slope < 0 else "+"
    x, y = (shortened(name, longest_name) for name in (fit.source.x_name, fit.source.y_name))
    return f"{y} = {number(fit.intercept)} {sign} {number(abs(fit.slope))} * {x}"


def shortened(name: str, longest: int | None) -> str:
    return name if longest is None or len(name) <= longest else name[: longest - 1] + "…"


def of_fit(fit: Line, level: float = 0.95) -> Summary:
    dropped = f", {fit.n_dropped} dropped for a missing value" if fit.n_dropped else ""
    above = [equation(fit), f"{fit.n} rows{dropped}; {fit.variant} variant"]
    if fit.source.x_is_dates:
        above.append(f"{fit.source.x_name} counts days from {EPOCH} UTC: the slope is per day")
    rows = [
        [
            "",
            "estimate",
            "std error",
            "t",
            "p",
            f"{percent(level)} lower",
            f"{percent(level)} upper",
        ]
    ]
    for name, bounds in fit.confint(level)._asdict().items():
        estimate, se, t, p = (getattr(fit, name + suffix) for suffix in ("", "_se", "_t", "_p"))
        rows.append([name, *map(number, (estimate, se, t)), number(p, 4), *map(number, bounds)])
    below = [
        f"r {number(fit.r)}, R-squared {number(fit.r_squared)}, "
        f"adjusted {number(fit.adj_r_squared)}",
        f"SSR {number(fit.ssr)}, MSE {number(fit.mse)} on {fit.df_resid} degrees of freedom",
    ]
    return Summary([*above, *fit.source.notes], rows, below)


def predictions(fit: Line, new_x: Sequence[Column], level: float) -> list[dict[str, float]]:
    extent = fit.source.x_range
    rows = []
    for at in new_x:
        line, row = fit.predict(at, "confidence", level), fit.predict(at, "prediction", level)
        x = float(at.values[0])
        rows.append(
            {
                "x": x,
                "predicted": float(row.value[0]),
                "confidence_lower": float(line.lower[0]),
                "confidence_upper": float(line.upper[0]),
                "prediction_lower": float(row.lower[0]),
                "prediction_upper": float(row.upper[0]),
                "extrapolated": extent is not None and not extent.lower <= x <= extent.upper,
            }
        )
    return rows


def of_predictions(fit: Line, new_x: Sequence[Column], level: float) -> Summary:
    x_name, y_name, extent = fit.source.x_name, fit.source.y_name, fit.source.x_range
    rows = [
        [
            x_name,
            y_name,
            "margin",
            f"{percent(level)} for a new row",
            f"{percent(level)} for the line",
        ]
    ]
    warnings = []
    for at, each in zip(new_x, predictions(fit, new_x, level), strict=True):
        x, value = x_text(at), each["predicted"]
        margin = each["prediction_upper"] - value
        digits = _digits_that_show(margin, value)
        spans = (
            f"{number(each[kind + '_lower'], digits)} to {number(each[kind + '_upper'], digits)}"
            for kind in ("prediction", "confidence")
        )
        rows.append([x, number(value, digits), number(margin, 4), *spans])
        if extent and each["extrapolated"]:
            low, high = (_end_text(end, is_date=at.is_dates) for end in extent)
            warnings.append(f"{x} is an extrapolation: {x_name} runs from {low} to {high}")
    return Summary((), rows, warnings)


def _end_text(end: float, *, is_date: bool) -> str:
    if not is_date:
        return number(end, 15)
    return x_text(as_column(np.array([round(end * TICKS_A_DAY["ms"])], "M8[ms]"), "x"))


def of_descriptions(descriptions: Mapping[str, Measures], left_out: Sequence[str] = ()) -> Summary:
    columns = [["", *next(iter(descriptions.values())).as_dict()]]
    for name, each in descriptions.items():
        digits = _digits_that_show(each.range, each.mean)
        columns.append([name, *(number(value, digits) for value in each.as_dict().values())])
    below = [f"Not numeric: {', '.join(left_out)}"] if left_out else []
    return Summary((), list(zip(*columns, strict=True)), below)


def _digits_that_show(difference: float, value: float) -> int:
    """Six significant digits, or more where a difference would vanish in them."""
    if not 0 < difference < abs(value) < math.inf:
        return 6
    return min(17, max(6, 3 + math.ceil(math.log10(abs(value)) - math.log10(difference))))
