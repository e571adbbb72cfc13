"""What every kind of file offers, and the choice of its columns."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from linreg.data.columns import Column, concatenated
from linreg.data.names import find_name, listed, loosely, position_named
from linreg.errors import DataError
from linreg.io.cells.dates import Dates
from linreg.io.cells.labels import Labels
from linreg.io.cells.numbers import Numbers
from linreg.io.cells.typed import typed_date, typed_number
from linreg.io.nines import Codes, NinesSearch, refuse_codes
from linreg.io.options import ReadOptions, for_column

Kind = Literal["numbers", "dates", "text", "empty"]  # empty in the first rows
Piece = Column | DataError  # some rows of a column, or why it can't be read
Reader = Numbers | Dates


class Heading(NamedTuple):
    """What is known of a column before it is read."""

    position: int  # from 0
    title: str  # as in the file
    kind: Kind
    unit: str = ""

    @property
    def name(self) -> str:
        """Return the title, followed by the unit if the title lacks it."""
        return self.title if self.unit in self.title else f"{self.title} ({self.unit})"


class Table(ABC):
    """An open file, whose columns can be chosen and then read once.

    A file format subclasses it, passes its headings to `__init__`, and implements `pieces`.
    """

    def __init__(self, headings: list[Heading], options: ReadOptions) -> None:
        self.headings, self._options = headings, options
        self._titles = {heading.title for heading in headings}
        self._labels: dict[int, Labels] = {}  # by position, for the columns to read as text
        self._readers: dict[int, Reader] = {}  # by position, for the columns that were read

    @abstractmethod
    def pieces(self, chosen: Sequence[Heading]) -> Iterator[list[Piece]]:
        """Yield the chosen columns, some rows at a time, and at least once.

        A column that can't be read gives its error in place of its rows, so that the others can
        go on. A column that has a reader in `_labels` must be read with that.
        """

    def _options_for(self, heading: Heading) -> ReadOptions:
        """Return the options as they apply to one column, which a mark may name or number."""
        names, number = [heading.name, heading.title], str(heading.position + 1)
        if number not in self._titles:
            names.append(number)
        return for_column(self._options, names)

    def chunks(self, chosen: Sequence[Heading]) -> Iterator[list[Column]]:
        """Yield the chosen columns, some rows at a time, with NaN for a missing cell."""
        search = self._nines_search(chosen)
        for pieces in self.pieces(chosen):
            for piece in pieces:
                if isinstance(piece, DataError):
                    raise piece
            columns = [piece for piece in pieces if isinstance(piece, Column)]
            search.add(columns)
            yield columns
        refuse_codes(search.found())

    def codes_in(self, columns: Sequence[Column]) -> list[Codes]:
        """Find the far-off nines in whole columns, which `read_usable` leaves to its caller."""
        search = self._nines_search(self.headings)
        search.add(columns)
        return search.found()

    def _nines_search(self, headings: Sequence[Heading]) -> NinesSearch:
        valued = (heading for heading in headings if heading.position not in self._labels)
        return NinesSearch({heading.name: self._options_for(heading) for heading in valued})

    def holds_text(self, heading: Heading) -> bool:
        """Return whether the column holds text, so that a model takes it as a factor."""
        return heading.kind == "text"

    def as_labels(self, heading: Heading) -> Labels:
        """Have a column of text read as codes, and return the reader that turns them back.

        Call this before reading.
        """
        return self._labels.setdefault(heading.position, Labels(self._options_for(heading)))

    def read(self, chosen: Sequence[Heading]) -> list[Column]:
        """Return the chosen columns whole."""
        return list(map(concatenated, zip(*self.chunks(chosen), strict=True)))

    def pairs(self, x: str | None, y: str | None) -> Iterator[tuple[Column, Column]]:
        """Yield the columns that `choose_pair` picks, some rows at a time, and at least once."""
        for xs, ys in self.chunks(self.choose_pair(x, y)):
            if ys.is_dates:
                raise DataError(f"{ys.name!r} holds dates, which work only as x")
            yield xs, ys

    def read_pair(self, x: str | None, y: str | None) -> tuple[Column, Column]:
        """Return the columns that `choose_pair` picks, whole."""
        xs, ys = map(concatenated, zip(*self.pairs(x, y), strict=True))
        return xs, ys

    def read_usable(self) -> tuple[list[Column], dict[str, str]]:
        """Return every column of numbers or dates, and by name why each other one is left out."""
        columns, reasons = self._read_all()
        usable = {column.name for column in columns}
        left_out = (heading.name for heading in self.headings if heading.name not in usable)
        return columns, {name: reasons.get(name, "is empty") for name in left_out}

    def read_numeric(self) -> list[Column]:
        """Return every column of numbers. A fault in one that starts with numbers is an error."""
        columns, reasons = self._read_all()
        for heading in self._of_kind("numbers"):
            if heading.name in reasons:
                self.find(heading.name)  # which refuses a name that two columns have
                raise DataError(reasons[heading.name])
        if not (numeric := [column for column in columns if not column.is_dates]):
            raise DataError(f"found no numeric column among {self._every_name()}")
        refuse_codes(self.codes_in(numeric))
        return numeric

    def _read_all(self) -> tuple[list[Column], dict[str, str]]:
        """Return the columns that have values, and by name why others can't be read.

        An empty column is in neither.
        """
        uses = Counter(heading.name for heading in self.headings)
        reasons = {heading.name: "holds text" for heading in self._of_kind("text")}
        reasons |= {name: f"{n} columns have this name" for name, n in uses.items() if n > 1}
        chosen = [heading for heading in self.headings if heading.name not in reasons]
        if not chosen:
            return [], reasons
        parts_by_name: dict[str, list[Column]] = {heading.name: [] for heading in chosen}
        for pieces in self.pieces(chosen):
            for heading, piece in zip(chosen, pieces, strict=True):
                if isinstance(piece, DataError):
                    reasons.setdefault(heading.name, str(piece))
                else:
                    parts_by_name[heading.name].append(piece)
        columns = [
            concatenated(parts)
            for name, parts in parts_by_name.items()
            if name not in reasons and not all(np.isnan(part.values).all() for part in parts)
        ]
        return columns, reasons

    def typed_x(self, text: str, name: str) -> Column:
        """Return what a user typed as one row of column `name`. Read that column first."""
        heading = self.find(name)
        reader = self._readers[heading.position]
        try:
            if isinstance(reader, Dates):
                return typed_date(text.strip(), heading.name, reader)
            return typed_number(text.strip(), heading.name, reader)
        except DataError as error:
            raise DataError(f"can't predict at {text!r:.60}: {error}") from None

    def _of_kind(self, *kinds: Kind) -> list[Heading]:
        """Return the headings of these kinds, in the order of the file."""
        return [heading for heading in self.headings if heading.kind in kinds]

    def _every_name(self) -> str:
        return listed([heading.name for heading in self.headings])

    def find(self, name: str) -> Heading:
        """Find a column by its name, with or without its unit, or else by its number from 1."""
        names = [heading.name for heading in self.headings]
        titles = [heading.title for heading in self.headings]
        position = position_named(name, titles)
        if position is not None:
            return self.headings[position]
        is_title = name not in names and loosely(name) in map(loosely, titles)
        return self.headings[find_name(name, titles if is_title else names)]

    def choose_pair(
        self, x: str | None, y: str | None, taken: Sequence[Heading] = ()
    ) -> tuple[Heading, Heading]:
        """Return the headings of x and y.

        For a name that is left out, take the column called x or y, or else the only one that
        will do and is not `taken`.
        """
        names = {loosely(heading.title) for heading in self.headings}
        if {"x", "y"} <= names:
            if not y and loosely(x or "") != "y":
                y = "y"
            if not x and loosely(y or "") != "x":
                x = "x"
        given_x, given_y = (self.find(name) if name else None for name in (x, y))
        needed = [given_x, given_y].count(None)
        free = [
            heading
            for heading in self._of_kind("numbers")
            if heading not in (given_x, given_y, *taken)
        ]
        if given_x is None and len(free) == needed - 1:
            free = self._of_kind("dates") + free
        if needed and len(free) != needed:
            raise DataError(self._how_to_choose())
        if needed == 2 and (loosely(free[0].title) == "y" or loosely(free[1].title) == "x"):
            free.reverse()
        chosen_x, chosen_y = given_x or free[0], given_y or free[-1]
        if chosen_y.kind == "dates":
            raise DataError(f"{chosen_y.name!r} holds dates, which work only as x")
        return chosen_x, chosen_y

    def _how_to_choose(self) -> str:
        """Return the message for when x and y can't be chosen unasked."""
        usable = [heading.name for heading in self._of_kind("numbers", "dates")]
        if len(usable) >= 2:
            return f"choose the columns with -x and -y from {listed(usable)}"
        advice = (
            "Name the separator with --sep"
            if len(self.headings) == 1
            else "Name them with -x and -y to see why"
        )
        found = f"{len(usable)} among {self._every_name()}"
        return f"a fit needs two numeric columns, but found {found}. {advice}"
