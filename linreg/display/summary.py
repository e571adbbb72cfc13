"""Our own summaries, laid out once for the terminal, Jupyter and the web page."""

import html
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linreg.data.columns import EPOCH, TICKS_A_DAY, Column
from linreg.data.converting import as_column
from linreg.display.equations import LEAST_DIGITS, Equation, digits_for, equation_for, line_curve
from linreg.line.result import Bounds, Interval, Line, Prediction
from linreg.measures import Measures

Predict = Callable[[Any, Interval, float], Prediction[Any]]

_LONGEST_ORIGIN = 25  # in digits, beyond which it gets an exponent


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
    return "".join(
        character if character.isprintable() else repr(character)[1:-1] for character in text
    )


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
    day = np.datetime64(days, "D")
    if not nanoseconds:
        return str(day)
    time = np.datetime_as_string(np.datetime64(nanoseconds, "ns"), "auto").partition("T")[2]
    return f"{day} {time} UTC"


def equation(fit: Line, longest_name: int | None = None) -> str:
    """Return the line's equation, or just its columns if no printed numbers could reproduce it."""
    x_name, y_name, curve = fit.source.x_name, fit.source.y_name, line_curve(fit)
    if not (found := curve and equation_for(curve)):
        return f"{shortened(y_name, longest_name)} on {shortened(x_name, longest_name)}"
    return equation_text(
        y_name, [None, predictor_text(x_name, found, longest_name)], found, longest_name
    )


def equation_text(
    y_name: str, terms: Sequence[str | None], found: Equation, longest_name: int | None
) -> str:
    """Write each coefficient before its term, which is None for the intercept."""
    parts: list[str] = []
    for term, value in zip(terms, found.coefficients, strict=True):
        if parts:
            parts.append("-" if value < 0 else "+")
        parts.append(number(abs(value) if parts else value, found.digits))
        if term is not None:
            parts.append(f"* {term}")
    return f"{shortened(y_name, longest_name)} = {' '.join(parts)}"


def predictor_text(name: str, found: Equation, longest_name: int | None) -> str:
    """Return a predictor's name, less its origin if the equation gives it one."""
    text = shortened(name, longest_name)
    if origin := found.origins.get(name):
        layout = "f" if abs(origin.adjusted()) < _LONGEST_ORIGIN else "e"
        return f"({text} {'+' if origin < 0 else '-'} {origin.copy_abs():{layout}})"
    return text


def shortened(name: str, longest: int | None) -> str:
    return name if longest is None or len(name) <= longest else name[: longest - 1] + "…"


def of_fit(fit: Line, level: float = 0.95) -> Summary:
    above = [equation(fit), f"{rows_used(fit.n, fit.n_dropped)}; {fit.variant} variant"]
    if fit.source.x_is_dates:
        above.append(f"{counts_days(fit.source.x_name)}: the slope is per day")
    terms = {
        name: (*(getattr(fit, name + suffix) for suffix in ("", "_se", "_t", "_p")), *bounds)
        for name, bounds in fit.confint(level)._asdict().items()
    }
    below = [
        f"r {number(fit.r)}, {explained(fit.r_squared, fit.adj_r_squared)}",
        unexplained(fit.ssr, fit.mse, fit.df_resid),
    ]
    curve = line_curve(fit)
    digits, warnings = digits_for(curve) if curve else (LEAST_DIGITS, [])
    rows = coefficients(terms, level, digits)
    return Summary(above, rows, [*below, *warnings])


def rows_used(n: int, n_dropped: int) -> str:
    return f"{n} rows" + (f", {n_dropped} dropped for a missing value" if n_dropped else "")


def counts_days(name: str) -> str:
    return f"{name} counts days from {EPOCH} UTC"


def explained(r_squared: float, adjusted: float) -> str:
    return f"R-squared {number(r_squared)}, adjusted {number(adjusted)}"


def unexplained(ssr: float, mse: float, df: int) -> str:
    return f"SSR {number(ssr)}, MSE {number(mse)} on {df} degrees of freedom"


def coefficients(
    terms: Mapping[str, Sequence[float]], level: float, digits: int
) -> list[list[str]]:
    """Lay out each term's figures, which are in the header's order. An estimate gets `digits`."""
    ends = (f"{percent(level)} {end}" for end in Bounds._fields)
    rows = [["", "estimate", "std error", "t", "p", *ends]]
    for name, (estimate, se, t, p, *bounds) in terms.items():
        figures = number(estimate, digits), number(se), number(t), number(p, 4)
        rows.append([name, *figures, *map(number, bounds)])
    return rows


def predictions(fit: Line, new_x: Sequence[Column], level: float) -> list[dict[str, float]]:
    return [
        {
            "x": float(at.values[0]),
            **predicted(fit.predict, at, level),
            "extrapolated": bool(extrapolation(fit.source.x_name, at, fit.source.x_range)),
        }
        for at in new_x
    ]


def of_predictions(fit: Line, new_x: Sequence[Column], level: float) -> Summary:
    x_name, y_name, extent = fit.source.x_name, fit.source.y_name, fit.source.x_range
    rows = [[x_name, *prediction_header(y_name, level, "line")]]
    rows += [[x_text(at), *prediction_cells(predicted(fit.predict, at, level))] for at in new_x]
    return Summary((), rows, [text for at in new_x if (text := extrapolation(x_name, at, extent))])


def predicted(predict: Predict, row: Any, level: float) -> dict[str, float]:
    mean, single = predict(row, "confidence", level), predict(row, "prediction", level)
    return {
        "predicted": float(single.value[0]),
        "confidence_lower": float(mean.lower[0]),
        "confidence_upper": float(mean.upper[0]),
        "prediction_lower": float(single.lower[0]),
        "prediction_upper": float(single.upper[0]),
    }


def prediction_header(y_name: str, level: float, fitted: str) -> list[str]:
    return [
        y_name,
        "margin",
        *(f"{percent(level)} for {of}" for of in ("a new row", f"the {fitted}")),
    ]


def prediction_cells(figures: Mapping[str, float]) -> list[str]:
    value = figures["predicted"]
    margin = figures["prediction_upper"] - value
    digits = _digits_that_show(margin, value)
    spans = (
        " to ".join(number(figures[f"{kind}_{end}"], digits) for end in Bounds._fields)
        for kind in ("prediction", "confidence")
    )
    return [number(value, digits), number(margin, 4), *spans]


def extrapolation(name: str, at: Column, extent: Bounds | None) -> str | None:
    """The warning, if one is due."""
    if extent is None or extent.lower <= at.values[0] <= extent.upper:
        return None
    low, high = (_end_text(end, is_date=at.is_dates) for end in extent)
    return f"{x_text(at)} is an extrapolation: {name} runs from {low} to {high}"


def _end_text(end: float, *, is_date: bool) -> str:
    if not is_date:
        return number(end, 15)
    return x_text(as_column(np.array([round(end * TICKS_A_DAY["ms"])], "M8[ms]"), "x"))


def of_descriptions(descriptions: Mapping[str, Measures], left_out: Sequence[str] = ()) -> Summary:
    columns = [["", *next(iter(descriptions.values())).as_dict()]]
    for name, measures in descriptions.items():
        digits = _digits_that_show(measures.range, measures.mean)
        columns.append([name, *(number(value, digits) for value in measures.as_dict().values())])
    below = [f"Not numeric: {', '.join(left_out)}"] if left_out else []
    return Summary((), list(zip(*columns, strict=True)), below)


def _digits_that_show(difference: float, value: float) -> int:
    """Six significant digits, or more where a difference would vanish in them."""
    if not 0 < difference < abs(value) < math.inf:
        return 6
    return min(17, max(6, 3 + math.ceil(math.log10(abs(value)) - math.log10(difference))))
