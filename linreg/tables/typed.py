"""Read an x that a user typed on the command line or in the web page."""

import math

from linreg.errors import DataError
from linreg.tables import dates
from linreg.tables.cells import Spelling


def typed_x(text: str, *, is_date: bool) -> float:
    cell = text.strip()
    if is_date:
        value = (
            float(dates.to_days([cell], "ISO8601")[0]) if dates.looks_like_date(cell) else math.nan
        )
        expected = "a date such as 2030-01-31"
    else:
        plain = Spelling(".")
        value = plain.value(cell) if plain.reads(cell) else math.nan
        expected = "a finite number such as 4.5"
    if not math.isfinite(value):
        raise DataError(f"can't predict at {text!r:.60}: it is not {expected}")
    return value
