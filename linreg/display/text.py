"""Write numbers, dates and names as text, and lay out a table for a terminal or a browser."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linreg.data.columns import TICKS_A_DAY, Column

USUAL_DIGITS = 6
MOST_DIGITS = 17  # they tell any two doubles apart


class TextBlock(NamedTuple):
    """A table, with lines of text above and below it."""

    above: Sequence[str]
    rows: Sequence[Sequence[str]]  # the first is the header
    below: Sequence[str] = ()

    def as_text(self) -> str:
        """Return the block for a terminal, with its columns aligned."""
        parts = (self.above, _aligned(self.rows), self.below)
        return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)

    def as_html(self) -> str:
        """Return the block as HTML, for Jupyter and the web page."""
        header, *body = self.rows
        rows = "".join(
            f"<tr>{_tags('th', [name])}{_tags('td', cells)}</tr>" for name, *cells in body
        )
        table = f"<table><thead><tr>{_tags('th', header)}</tr></thead><tbody>{rows}</tbody></table>"
        # The classes stop Jupyter from reading $…$ in a column name as mathematics.
        return (
            '<div class="linreg tex2jax_ignore mathjax_ignore">'
            f"{_tags('p', self.above)}{table}{_tags('p', self.below)}</div>"
        )


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return the rows as lines, with the first column to the left and the others to the right."""
    name_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join([name.ljust(name_width), *map(str.rjust, cells, widths)]).rstrip()
        for name, *cells in rows
    ]


def _tags(tag: str, texts: Sequence[str]) -> str:
    """Return each text, escaped, in an HTML element of its own."""
    import html  # `import linreg` shouldn't wait for its table of entities

    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)


def printable(text: str) -> str:
    """Return the text with its control characters escaped, so that they can't act on a terminal."""
    return "".join(
        character if character.isprintable() else repr(character)[1:-1] for character in text
    )


def shortened(name: str, longest: int | None) -> str:
    """Return the name, cut to `longest` characters with an ellipsis if it has more."""
    if longest is None or len(name) <= longest:
        return name
    return name[: longest - 1] + "…"


def number(value: float, digits: int = USUAL_DIGITS) -> str:
    """Return an integer in full, and any other number to `digits` significant digits."""
    if isinstance(value, int):
        return str(value)
    return "NaN" if math.isnan(value) else f"{value:z.{digits}g}"


def digits_that_show(difference: float, value: float) -> int:
    """Return the usual significant digits, or more if `difference` would vanish in `value`."""
    if not 0 < difference < abs(value) < math.inf:
        return USUAL_DIGITS
    needed = 3 + math.ceil(math.log10(abs(value)) - math.log10(difference))
    return min(MOST_DIGITS, max(USUAL_DIGITS, needed))


def percent(level: float) -> str:
    """Return a level such as 0.95 as "95%"."""
    return f"{100 * level:.10g}%"


def first_value_text(column: Column) -> str:
    """Return the column's first value: a date or long integer in full, else to 15 digits."""
    value = column.at(0)
    if column.is_dates:
        return _date_text(round(value * TICKS_A_DAY["ns"]))
    if column.unrounded and value.denominator == 1:
        return str(value)
    return number(float(column.values[0]), 15)


def _date_text(nanoseconds_since_epoch: int) -> str:
    """Return a moment as an ISO date, followed by its time unless that is midnight."""
    days, nanoseconds = divmod(nanoseconds_since_epoch, TICKS_A_DAY["ns"])
    day = np.datetime64(days, "D")
    if not nanoseconds:
        return str(day)
    _, time = np.datetime_as_string(np.datetime64(nanoseconds, "ns"), "auto").split("T")
    return f"{day} {time} UTC"
