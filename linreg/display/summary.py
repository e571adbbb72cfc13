"""Our own summaries, laid out once for the terminal, Jupyter and the web page."""

import html
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linreg.columns import EPOCH

if TYPE_CHECKING:
    from linreg.descriptive import Description
    from linreg.result import Fit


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


def x_text(fit: "Fit", x: float) -> str:
    if not fit.source.x_is_dates:
        return number(x, 15)
    return str(np.datetime_as_string(EPOCH + np.timedelta64(round(x * 86_400_000), "ms"), "auto"))


def equation(fit: "Fit") -> str:
    sign = "-" if fit.slope < 0 else "+"
    x, y = fit.source.x_name, fit.source.y_name
    return f"{y} = {number(fit.intercept)} {sign} {number(abs(fit.slope))} * {x}"


def of_fit(fit: "Fit", level: float = 0.95) -> Summary:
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
    return Summary(above, rows, below)


def predictions(fit: "Fit", new_x: Sequence[float], level: float) -> list[dict[str, float]]:
    extent = fit.source.x_range
    found = []
    for x in new_x:
        line, row = fit.predict(x, "confidence", level), fit.predict(x, "prediction", level)
        found.append(
            {
                "x": x,
                "predicted": row.value,
                "confidence_lower": line.lower,
                "confidence_upper": line.upper,
                "prediction_lower": row.lower,
                "prediction_upper": row.upper,
                "extrapolated": extent is not None and not extent.lower <= x <= extent.upper,
            }
        )
    return found


def of_predictions(fit: "Fit", new_x: Sequence[float], level: float) -> Summary:
    x_name, y_name, _, extent = fit.source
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
    for each in predictions(fit, new_x, level):
        x, value = x_text(fit, each["x"]), each["predicted"]
        margin = each["prediction_upper"] - value
        digits = _digits_that_show(margin, value)
        spans = (
            f"{number(each[kind + '_lower'], digits)} to {number(each[kind + '_upper'], digits)}"
            for kind in ("prediction", "confidence")
        )
        rows.append([x, number(value, digits), number(margin, 4), *spans])
        if extent and each["extrapolated"]:
            low, high = (x_text(fit, end) for end in extent)
            warnings.append(f"{x} is an extrapolation: {x_name} runs from {low} to {high}")
    return Summary((), rows, warnings)


def of_descriptions(
    descriptions: Mapping[str, "Description"], left_out: Sequence[str] = ()
) -> Summary:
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
