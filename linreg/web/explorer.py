"""Hold a file's columns, and fit the ones that the page's form chooses."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from linreg.data.columns import Column
from linreg.data.names import loosely
from linreg.descriptive import Description, describe_column
from linreg.display.predictions import Point, point_on_line
from linreg.display.protocol import View
from linreg.errors import DataError
from linreg.io import Table
from linreg.io.nines import Codes
from linreg.line.fitting import fit_read_columns
from linreg.line.view import LineView
from linreg.model import from_file

Query = Mapping[str, str]  # the form's fields, as the page's address gives them

LEVELS = ("0.8", "0.9", "0.95", "0.99")
DEGREES = tuple(str(degree) for degree in range(1, 11))
ANSWERS = ("missing", "data")
_MOST_REASONS_LISTED = 10


class CodesQuestion(NamedTuple):
    """Whether one column's far-off nines are missing values or data, with the user's answer."""

    codes: Codes
    field: str  # its name in the form and in the address
    answer: str  # empty until the user has given one


class ChosenFit(NamedTuple):
    """The line or model that the form chose, with what it takes to plot it and to predict."""

    view: View
    x: Any  # as the result's `plot` takes it
    y: Column
    level: float
    read_point: Callable[[str], Point]  # from what the user typed


class Explorer:
    """The usable columns of one file. The user's choices come with each request, as a query."""

    def __init__(self, table: Table, x: str | None, y: str | None) -> None:
        """Read the table. Raise DataError if it has no pair to fit, or x or y can't be used."""
        self._table = table
        usable, self.left_out = table.read_usable()  # the latter has a reason for each name
        self.columns = {column.name: column for column in usable}
        self.numeric_columns = {
            name: column for name, column in self.columns.items() if not column.is_dates
        }
        named_x, named_y = (table.find(name).name if name else None for name in (x, y))
        first_x, first_y = self._first_pair(named_x, named_y)
        self._defaults = {"x": first_x, "y": first_y, "degree": "1", "origin": "", "level": "0.95"}
        self._codes = {f"nines in {codes.name}": codes for codes in table.codes_in(usable)}
        self._descriptions = {
            name: describe_column(column) for name, column in self.numeric_columns.items()
        }

    def form_fields(self, query: Query) -> dict[str, str]:
        """Return x, y, degree, origin and level as the query has them, or else their defaults."""
        return {field: query.get(field, default) for field, default in self._defaults.items()}

    def questions(self, query: Query) -> list[CodesQuestion]:
        """Return a question for each column with codes, with the answer that `query` gives it."""
        return [
            CodesQuestion(codes, field, query[field] if query.get(field) in ANSWERS else "")
            for field, codes in self._codes.items()
        ]

    def fit(self, query: Query) -> ChosenFit:
        """Fit what the query chooses. Raise DataError for a choice that the form doesn't offer."""
        form = self.form_fields(query)
        offered = {
            "x": self.columns,
            "y": self.numeric_columns,
            "degree": DEGREES,
            "origin": ("", "on"),
            "level": LEVELS,
        }
        if any(value not in offered[field] for field, value in form.items()):
            raise DataError("choose x, y, the degree and the level from the lists")
        x, y = self._as_answered([form["x"], form["y"]], query)
        degree, level = int(form["degree"]), float(form["level"])
        if degree == 1 and not form["origin"]:
            return self._fit_line(x, y, level)
        return self._fit_model(x, y, level, degree=degree, intercept=not form["origin"])

    def descriptions(self, query: Query) -> dict[str, Description]:
        """Describe the numeric columns, except those whose codes are still in question."""
        descriptions = dict(self._descriptions)
        for question in self.questions(query):
            name = question.codes.name
            if not question.answer:
                del descriptions[name]
            elif question.answer == "missing":
                descriptions[name] = describe_column(question.codes.left_out_of(self.columns[name]))
        return descriptions

    def _as_answered(self, names: list[str], query: Query) -> list[Column]:
        """Return these columns as the answers have them, and refuse one that lacks its answer."""
        columns = {name: self.columns[name] for name in names}
        for codes, _, answer in self.questions(query):
            if codes.name not in columns:
                continue
            if not answer:
                raise DataError(f"{codes.finding}. Choose above whether that is missing or data")
            if answer == "missing":
                columns[codes.name] = codes.left_out_of(columns[codes.name])
        return [columns[name] for name in names]

    def _fit_line(self, x: Column, y: Column, level: float) -> ChosenFit:
        fit = fit_read_columns(x, y)

        def read_point(text: str) -> Point:
            return point_on_line(x.name, self._table.typed_x(text, x.name), fit.source.x_range)

        return ChosenFit(LineView(fit), x, y, level, read_point)

    def _fit_model(
        self, x: Column, y: Column, level: float, *, degree: int, intercept: bool
    ) -> ChosenFit:
        request = from_file.Request([x.name], y.name, degree=degree, intercept=intercept)
        choice = from_file.choose(self._table, request)
        fitted = from_file.fit_chunks([(x, y)], choice, {}, keeps_rows=False)

        def read_point(text: str) -> Point:
            return from_file.typed_point(text, fitted, self._table)

        return ChosenFit(fitted.view(), {x.name: x}, y, level, read_point)

    def _first_pair(self, x: str | None, y: str | None) -> tuple[str, str]:
        """Return the x and y that the page opens on, choosing any that the user didn't name."""
        for name in (x, y):
            if name in self.left_out:
                raise DataError(f"column {name!r} can't be used: {self.left_out[name]}")
        if y and self.columns[y].is_dates:
            raise DataError(f"{y!r} holds dates, which work only as x")
        # The page has pickers, so any two different columns will do.
        y = y or self._likeliest_y(other_than=x)
        x = x or self._likeliest_x(other_than=y)
        if not x or not y:
            listed = list(self.left_out.items())[:_MOST_REASONS_LISTED]
            reasons = "".join(f"\n{name!r}: {reason}" for name, reason in listed)
            raise DataError(f"a fit needs two columns of numbers, or of dates and numbers{reasons}")
        return x, y

    def _likeliest_y(self, other_than: str | None) -> str | None:
        """Return the numeric column named y, else the last not named x, else the last."""
        names = [name for name in reversed(self.numeric_columns) if name != other_than]
        named_y = [name for name in names if loosely(name) == "y"]
        not_named_x = [name for name in names if loosely(name) != "x"]
        return next(iter(named_y or not_named_x or names), None)

    def _likeliest_x(self, other_than: str | None) -> str | None:
        """Return the column named x, else the first of dates, else the first."""
        names = [name for name in self.columns if name != other_than]
        names.sort(key=lambda name: not self.columns[name].is_dates)
        named_x = [name for name in names if loosely(name) == "x"]
        return next(iter(named_x or names), None)
