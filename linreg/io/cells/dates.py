"""Read dates as a column spells them, exact to the nanosecond, in any year up to 9999."""

import datetime
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import TICKS_A_DAY, Column, Unrounded
from linreg.errors import DataError
from linreg.io.cells import CellFault, Stored
from linreg.io.cells.missing import Missing, stray_text_fault
from linreg.io.options import ReadOptions

if TYPE_CHECKING:
    import polars as pl

ISO = "%Y-%m-%d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATE = re.compile(
    r"(?P<day>\d{1,4}([-/.])\d{1,2}\2\d{1,4}|[12]\d{3}[-/][01]\d"
    rf"|(?:\d{{1,2}}[- ])?{_MONTH}[- ](?:\d{{1,2}}, )?\d{{2,4}})"
    r"(?:(?:T|,? )\d{1,2}:\d\d.{0,25})?",
    re.I | re.A,
)
_SWAPS = {f"%d{mark}%m{mark}%Y": f"%m{mark}%d{mark}%Y" for mark in "/.-"}
_DAYS = (
    *(ISO, "%Y/%m/%d", "%Y.%m.%d", *_SWAPS, *_SWAPS.values(), "%Y-%m", "%Y/%m"),
    *("%d %B %Y", "%d-%B-%Y", "%B %d, %Y", "%B %Y"),
)
_CLOCKS = ("%H:%M:%S.%f", "%H:%M")
_TIMES = (
    "",
    *(gap + time + zone for zone in ("", "%z", " %z", " UTC") for gap in " T" for time in _CLOCKS),
    *(gap + time for gap in (" ", ", ") for time in ("%I:%M %p", "%I:%M:%S.%f %p")),
    *(", " + time for time in _CLOCKS),
)
_CODES = "aAbBdDefFGHIjklmMpRsSTuUVwWyYzZ%"
# polars differs from strptime in these, and would skip the name of any zone.
_FOR_POLARS = {".%f": "%.f", ",%f": "%.f", "%z": "%#z", "%Z": "UTC"}
# It also wants the fields that a format leaves out: by the codes that give each, its default.
_DEFAULTS = {"YyGFDs": "1900", "mbBjUWVFDs": "1", "dejUWVFDs": "1", "HIklTRs": "0", "MTRs": "0"}


def day_part(cell: str) -> str | None:
    """Return a date without its time, or None if the cell doesn't look like a date."""
    return match["day"] if (match := _DATE.fullmatch(cell)) else None


def of_ticks(name: str, micros: "pl.Series", nanos: NDArray[np.int64] | int = 0) -> Column:
    """Return a column of dates from microseconds since 1970, and the nanoseconds after each."""
    days, rest = np.divmod(micros.fill_null(0).to_numpy(), TICKS_A_DAY["us"])
    # Both terms are exact in float64, and so is what their sum rounds off.
    midnight, since = days * float(TICKS_A_DAY["ns"]), (rest * 1_000 + nanos).astype(np.float64)
    nearest = midnight + since
    remainder = since - (nearest - midnight)
    nearest[micros.is_null().to_numpy()] = np.nan
    exact = Unrounded((nearest, remainder) if remainder.any() else (nearest,), TICKS_A_DAY["ns"])
    return Column(name, days + since / exact.divisor + 0 * nearest, True, exact)


class Dates:
    """Reads a column of dates, each with or without a time."""

    def __init__(self, options: ReadOptions, cells: Sequence[str] = ()) -> None:
        """Take the form from `--date-format`, or else the one that reads the most of `cells`."""
        self.missing, given = Missing(options), options.get("date_format")
        self._is_given = bool(given)
        self.form = ISO if given in (None, "", "ISO8601") else str(given)
        # The other order of day and month, while it fits as well.
        self.swapped_form: str | None = None
        self._is_unclear = False  # no known form reads any of its days
        days = _series([*{day for cell in cells if (day := day_part(cell))}])
        if not given and _parse(days, ISO).null_count():
            unread = {form: _parse(days, form).null_count() for form in _DAYS}
            self.form = min(_DAYS, key=unread.__getitem__)
            self._is_unclear = unread[self.form] == len(days)
            if self.form in _SWAPS and unread[_SWAPS[self.form]] == unread[self.form]:
                self.swapped_form = _SWAPS[self.form]
        self.is_open = self.swapped_form is not None  # later rows may yet settle it
        self._times: Sequence[str] = [""] if re.search("%[HITRs]", self.form) else _TIMES
        if example := next(filter(day_part, cells), None):  # try its form of time first
            one = _series([example])
            fitting = (time for time in self._times if _parse(one, self.form + time).count())
            self._times = list(dict.fromkeys([next(fitting, ""), *self._times]))

    def read(self, name: str, cells: Sequence[str]) -> tuple[Column, int | None]:
        """Return the column, and the index of the first cell that can't be read, if any."""
        texts = _series([None if cell in self.missing else cell for cell in cells])
        stored = [
            self._is_given and isinstance(cell, Stored) and isinstance(cell.value, datetime.date)
            for cell in cells
        ]
        return self.read_series(name, texts, np.array(stored) if any(stored) else None)

    def read_series(
        self, name: str, texts: "pl.Series", is_iso: NDArray[np.bool_] | None = None
    ) -> tuple[Column, int | None]:
        """Do as `read` does, for cells that are null where they are missing.

        `is_iso` marks the cells that are ISO dates whatever the form, as a typed cell is.
        """
        import polars as pl

        micros = self._micros(texts, self.form)
        if is_iso is not None:
            micros = Dates({})._micros(texts, ISO).zip_with(pl.Series(is_iso), micros)
        unread = micros.is_null() & texts.is_not_null()
        if self.swapped_form:
            unread |= micros.ne_missing(self._micros(texts, self.swapped_form))
        nanos: NDArray[np.int64] | int = 0
        if texts.str.contains(r"[.,][0-9]{7}").any():
            digits = texts.str.extract(r":[0-9]+[.,][0-9]{6}([0-9]{1,3})").fill_null("")
            nanos = digits.str.pad_end(3, "0").cast(pl.Int64).to_numpy()
        return of_ticks(name, micros, nanos), unread.arg_max() if unread.any() else None

    def is_ambiguous(self, cell: str) -> bool:
        """Return whether the cell is a date whose order of day and month is unsettled."""
        forms = (self.form, self.swapped_form) if self.swapped_form else ()
        return any(self._micros(_series([cell]), form).count() for form in forms)

    def fault(self, cell: str) -> CellFault:
        """Return why a cell can't be read, and what to do about it."""
        time = self._times[0]
        if "." not in cell[10:]:  # it has no fraction of a second
            time = time.removesuffix(".%f")
        if self.is_ambiguous(cell):
            return CellFault(
                "is ambiguous: day and month can't be told apart",
                f"Pass --date-format '{self.form}{time}' "
                f"or --date-format '{self.swapped_form}{time}'",
            )
        if self._is_unclear:
            return CellFault(
                "has an unclear order or century", "Pass it, as in --date-format '%d/%m/%y'"
            )
        cause = f"is not a date in the form {self.form}{time}"
        if day_part(cell):
            return CellFault(cause, "Correct the cell, or pass --date-format")
        return stray_text_fault(cell, cause)

    def _micros(self, texts: "pl.Series", form: str) -> "pl.Series":
        """Return microseconds since 1970 for days in this form, trying each form of time."""
        micros = _parse(texts, form + self._times[0])
        for time in self._times[1:]:
            if micros.null_count() == texts.null_count():
                break
            unread = (micros.is_null() & texts.is_not_null()).arg_true()
            micros.scatter(unread, _parse(texts.gather(unread), form + time))
        return micros


def _series(cells: Sequence[str | None]) -> "pl.Series":
    """Return the cells as polars' strings, which takes no subclass of `str`."""
    import polars as pl

    return pl.Series([cell and str(cell) for cell in cells], dtype=pl.String)


def _parse(texts: "pl.Series", form: str) -> "pl.Series":
    """Return microseconds since 1970, with null for a cell that doesn't match the form."""
    import polars as pl

    codes, pattern = set(re.findall("%-?(.)", form)), form
    if ",%f" in form:
        texts = texts.str.replace(r",([0-9]+)$", ".$1")
    for ours, theirs in _FOR_POLARS.items():
        pattern = pattern.replace(ours, theirs)
    if unknown := codes - set(_CODES):
        raise DataError(f"--date-format {form!r} doesn't work: there is no %{min(unknown)}")
    if "%f" in pattern:
        raise DataError(f"--date-format {form!r} doesn't work: %f must follow a point or a comma")
    absent = [giving for giving in _DEFAULTS if not codes & set(giving)]
    if absent and absent != list(_DEFAULTS)[-2:]:  # a day alone is understood
        texts += "".join(f"|{_DEFAULTS[giving]}" for giving in absent)
        pattern += "".join(f"|%{giving[0]}" for giving in absent)
    try:
        moments = texts.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"--date-format {form!r} doesn't work: {cause}") from None
    years = moments.dt.year()
    if "y" in codes:  # strptime's 69 is 1969
        moments = moments.dt.offset_by("-100y").zip_with(years == 2069, moments)
    # polars would take the 24 of 01/02/24 for the year 24.
    is_short = (years < 1000) & ~texts.str.contains("^0[0-9]{3}")
    return moments.to_physical().set((is_short | (years > 9999)).fill_null(False), None)
