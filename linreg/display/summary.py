"""Summarise a fit, or the descriptions of some columns."""

from collections.abc import Mapping, Sequence

from linreg.data.columns import EPOCH
from linreg.display.equations import digits_for
from linreg.display.protocol import Coefficient, Quantities, View
from linreg.display.text import (
    MOST_DIGITS,
    USUAL_DIGITS,
    TextBlock,
    digits_that_show,
    number,
    percent,
)

DATE_UNIT = f"days since {EPOCH} UTC"
_TOO_FEW_DIGITS = (
    "The estimates cancel, so even 17 digits of them don't give the fitted values; predict does"
)


def of_fit(view: View, level: float = 0.95) -> TextBlock:
    """Return a fit's equation, its coefficients with intervals at `level`, and its statistics."""
    coefficients = view.coefficients(level)
    below = view.statistics()
    curve = view.curve()
    digits = digits_for(curve) if curve else USUAL_DIGITS
    if digits is None:
        digits = MOST_DIGITS
        below.append(_TOO_FEW_DIGITS)
    share = percent(level)
    rows = [["", "estimate", "std error", "t", "p", f"{share} lower", f"{share} upper"]]
    for name, coefficient in coefficients.items():
        rows.append([name, *_cells(coefficient, digits)])
    return TextBlock([view.headline(), *view.notes()], rows, below)


def _cells(coefficient: Coefficient, estimate_digits: int) -> list[str]:
    """Return a coefficient's numbers as text, in the order of the table's header."""
    return [
        number(coefficient.estimate, estimate_digits),
        number(coefficient.se),
        number(coefficient.t),
        number(coefficient.p, 4),
        number(coefficient.bounds.lower),
        number(coefficient.bounds.upper),
    ]


def of_descriptions(
    descriptions: Mapping[str, Quantities], left_out: Sequence[str] = ()
) -> TextBlock:
    """Return a table with a column for each description, and name the columns `left_out`."""
    first = next(iter(descriptions.values()))
    columns = [["", *first.as_dict()]]
    for name, description in descriptions.items():
        quantities = description.as_dict()
        digits = digits_that_show(quantities["range"], quantities["mean"])
        columns.append([name, *(number(value, digits) for value in quantities.values())])
    below = [f"Not numeric: {', '.join(left_out)}"] if left_out else []
    return TextBlock((), list(zip(*columns, strict=True)), below)


# The phrases from which views build their notes and statistics.


def rows_text(n: int, n_dropped: int) -> str:
    """Return how many rows were used, and how many were dropped if any were."""
    if n_dropped:
        return f"{n} rows, {n_dropped} dropped for a missing value"
    return f"{n} rows"


def dates_text(name: str) -> str:
    """Return how a predictor that holds dates is counted."""
    return f"{name} counts days from {EPOCH} UTC"


def r_squared_text(r_squared: float, adjusted: float) -> str:
    """Return R² and its adjusted form, with their labels."""
    return f"R-squared {number(r_squared)}, adjusted {number(adjusted)}"


def residuals_text(ssr: float, mse: float, df: int) -> str:
    """Return the residuals' sum of squares, mean square and degrees of freedom, with labels."""
    return f"SSR {number(ssr)}, MSE {number(mse)} on {df} degrees of freedom"
