"""How a file spells its dates."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from linreg.columns import Floats
from linreg.errors import DataError
from linreg.inputs import as_column

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DAY_PART = (
    r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}|[12]\d{3}[-/][01]\d"
    rf"|(?:\d{{1,2}}[- ])?{_MONTH}[- ](?:\d{{1,2}}, )?\d{{2,4}}"
)
_DATE = re.compile(rf"(?:{_DAY_PART})(?P<time>(?:T|,? )\d{{1,2}}:\d\d.{{0,25}})?", re.I | re.A)

_DAY_FORMATS = (
    *(
        mark.join(order)
        for mark in "/.-"
        for order in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d"))
    ),
    *("%Y/%m", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %Y", "%B %Y"),
)
_TIME_FORMATS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%H:%M:%S%z")


def looks_like_date(cell: str) -> bool:
    return _DATE.fullmatch(cell) is not None


def to_days(cells: Any, date_format: str) -> Floats:
    """Days since 1970, with NaN for a cell that is None or doesn't match."""
    texts = pd.Series(cells, dtype=object)
    texts = texts.mask(texts.isin(["now", "today"]))  # pandas would read the clock
    try:
        moments = pd.to_datetime(texts, format=date_format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise DataError(f"--date-format {date_format!r} doesn't work: {error}") from None
    return as_column(moments, "dates").values


def find_format(cells: Sequence[str], name: str) -> str:
    """The one format that reads the most cells."""
    matches = [match for cell in cells if (match := _DATE.fullmatch(cell))]
    dates = [match[0] for match in matches]
    if not np.isnan(to_days(dates, "ISO8601")).any():
        return "ISO8601"
    times = [f" {time}" for time in _TIME_FORMATS] if matches[0]["time"] else [""]
    formats = ["ISO8601", *(day + time for day in _DAY_FORMATS for time in times)]
    readings = {each: to_days(dates, each) for each in formats}
    counts = {each: np.isfinite(days).sum() for each, days in readings.items()}
    best, *rivals = (each for each in formats if counts[each] == max(counts.values()))
    if counts[best] == 0:
        raise DataError(
            f"column {name!r}: the order or century of dates such as {dates[0]!r} is unclear. "
            "Pass it, as in --date-format '%d/%m/%y'"
        )
    for rival in rivals:
        if not np.array_equal(readings[best], readings[rival], equal_nan=True):
            raise DataError(
                f"column {name!r}: day and month can't be told apart in dates such as "
                f"{dates[0]!r}. Pass --date-format '{best}' or --date-format '{rival}'"
            )
    return best
