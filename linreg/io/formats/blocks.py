"""Read a block of rows with polars. It gives None wherever the cells need a closer look."""

import codecs
import csv
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from linreg.data.columns import LARGEST_EXACT_INTEGER, Column, of_integers
from linreg.io.cells.dates import Dates
from linreg.io.cells.labels import Labels
from linreg.io.cells.missing import Missing
from linreg.io.cells.numbers import Numbers
from linreg.io.layout.rows import SPACES
from linreg.io.table import Heading, Reader

_MARKED_LINE = re.compile(rb'\n[ \t"]*(?:[#%](?!N/A)|```)')
Wanted = Sequence[tuple[Heading, Reader | Labels]]


class Parsed(NamedTuple):
    """The columns of one block, and how many lines of the file it has."""

    columns: dict[int, Column]  # by position
    lines: int


class BlockParser:
    """Parses the blocks of one file, with the results that the cell-by-cell reader would give."""

    def __init__(self, sep: str, width: int, missing: Missing, *, is_aligned: bool) -> None:
        self._is_aligned = is_aligned
        self._sep, self._width, self._missing = sep, width, missing
        # polars compares every cell with each word for missing, so it gets only those in use.
        self._words_met: frozenset[str] = frozenset()
        mark = re.escape(sep.encode())
        self._empty_rows = re.compile(rb'\n(?:[\t %b]|"")*+(?=\n)' % mark)
        self._well_quoted = re.compile(
            rb'(?:[^"]++|(?<![^\n%b])(?:"[^"]*+")++(?=[\n%b]))*+' % (mark, mark)
        )

    def parse(self, block: bytes, wanted: Wanted) -> Parsed | None:
        """Return the wanted columns of a block, or None if it must be read cell by cell."""
        # A comment fails as a number or a date, but would pass as a label.
        is_first_read = any(
            heading.position == 0 and not isinstance(reader, Labels) for heading, reader in wanted
        )
        may_have_comments = not is_first_read and any(mark in block for mark in b"#%`")
        if may_have_comments and _MARKED_LINE.search(b"\n" + block):
            return None
        if block.startswith(codecs.BOM_UTF8):  # polars would drop it
            return None
        if self._is_aligned and _has_lone_space(block):
            return None
        if self._sep == SPACES:
            block = _with_single_spaces(block)
        parsed = None if block.startswith(b"\n") else self._parse(block, wanted)
        if parsed and not all(np.isnan(column.values).any() for column in parsed.columns.values()):
            return parsed
        # An empty row is no row, but NA,NA is a missing one, and polars shows them alike.
        filled, empty = self._empty_rows.subn(b"", b"\n" + block)
        if not empty:
            return parsed
        parsed = self._parse(filled[1:], wanted)
        return parsed and Parsed(parsed.columns, parsed.lines + empty)

    def distinct_cells(self, block: bytes, positions: Sequence[int]) -> list[list[str]] | None:
        """Return for each position a few cells that show each day and each shape of number."""
        block = _with_single_spaces(block) if self._sep == SPACES else block
        if (frame := self._frame(block, {}, has_quotes=True)) is None:
            return None
        columns = []
        for position in positions:
            cells = frame.to_series(position).drop_nulls()
            # Integers settle nothing, but that the column isn't empty.
            cells = cells.filter(cells.cast(pl.Int64, strict=False).is_null()).extend(cells.head(9))
            cells = cells.str.strip_chars()
            days = cells.str.extract(r"^([0-9]+[-/.][0-9]+[-/.][0-9]+)")
            shapes = days.fill_null(cells.str.replace_all("[0-9]", "1"))
            columns.append(cells.filter(shapes.is_first_distinct()).to_list())
        return columns

    def _parse(self, block: bytes, wanted: Wanted) -> Parsed | None:
        """Parse plain numbers at once. If that fails, read them as text and check them."""
        plain = {
            heading.position: reader
            for heading, reader in wanted
            if isinstance(reader, Numbers) and _is_plain(reader, block)
        }
        has_quotes = b'"' in block
        for numbers in (plain, {}) if plain else ({},):
            if (frame := self._frame(block, numbers, has_quotes=has_quotes)) is None:
                continue
            lines = block.count(b"\n") if has_quotes else frame.height
            if has_quotes and not self._are_quotes_alike(block, frame, lines):
                return None
            if self._sep == SPACES and block.count(b" ") != (self._width - 1) * lines:
                return None
            if (columns := _columns(frame, wanted)) is not None:
                if plain and not numbers:
                    self._remember_words(frame.select(pl.nth(list(plain))))
                return Parsed(columns, lines)
        return None

    def _remember_words(self, texts: pl.DataFrame) -> None:
        """Note the words for missing in these columns, so that later blocks parse at once."""
        for cells in texts:
            self._words_met |= set(cells.filter(cells.is_in(self._missing.words)).unique())

    def _are_quotes_alike(self, block: bytes, frame: pl.DataFrame, lines: int) -> bool:
        """Return whether polars took the quotes as the cell-by-cell reader would."""
        if self._sep == SPACES:  # a quoted space would spoil the count of fields
            return lines == frame.height and not any(
                cells.str.contains(" ", literal=True).any() for cells in frame.select(pl.col(str))
            )
        is_simple = lines == frame.height and b' "' not in block
        return is_simple or self._well_quoted.fullmatch(block) is not None

    def _frame(
        self, block: bytes, numbers: Mapping[int, Numbers], *, has_quotes: bool
    ) -> pl.DataFrame | None:
        """Read the columns in `numbers` as numbers and the rest as text. Return None on a fault."""
        decimals = {reader.decimal for reader in numbers.values()}
        words = self._words_met
        try:
            first = block[: block.find(b"\n")].decode(errors="replace")
            fields = max(self._width, len(next(csv.reader([first], delimiter=self._sep))))
            # Every column is read: asked for some, polars drops surplus fields without a word.
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self._sep,
                schema={
                    f"column_{index + 1}": _dtype(numbers.get(index)) for index in range(fields)
                },
                null_values=[*words] if words and numbers and fields == self._width else None,
                quote_char='"' if has_quotes else None,
                decimal_comma=decimals == {","},
                encoding="utf8-lossy",
            )
        except (pl.exceptions.PolarsError, OSError, csv.Error):
            return None
        surplus = frame.get_columns()[self._width :]
        return None if any(cells.count() for cells in surplus) else frame


def _is_plain(reader: Numbers, block: bytes) -> bool:
    """Return whether polars' own parser of numbers suits this column in this block."""
    if reader.unit or reader.thousands:
        return False
    # With a decimal comma, polars takes a point for one too.
    has_doubt = bool(reader.doubtful_marks) and b"," in block
    return reader.decimal == "." or not (has_doubt or b"." in block)


def _dtype(plain: Numbers | None) -> type[pl.DataType]:
    if plain is None:
        return pl.String
    return pl.Int64 if plain.has_long_integers else pl.Float64


def _has_lone_space(block: bytes) -> bool:
    """Return whether any single space stands between two other characters."""
    codes = np.frombuffer(block, np.uint8)
    is_filled = codes > ord(" ")
    return bool((is_filled[:-2] & (codes[1:-1] == ord(" ")) & is_filled[2:]).any())


def _with_single_spaces(block: bytes) -> bytes:
    """Return the block with one space between cells, and none at a line's ends."""
    codes = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    is_space, is_break = codes == ord(" "), codes == ord("\n")
    is_spare = is_space.copy()
    is_spare[1:] &= is_space[:-1] | is_break[:-1]
    return bytes(codes[~is_spare].data).replace(b" \n", b"\n")


def _columns(frame: pl.DataFrame, wanted: Wanted) -> dict[int, Column] | None:
    """Return the wanted columns by position, or None if any needs a closer look."""
    columns = {}
    for heading, reader in wanted:
        column = _column(frame.to_series(heading.position), heading.name, reader)
        if column is None:
            return None
        columns[heading.position] = column
    return columns


def _column(cells: pl.Series, name: str, reader: Reader | Labels) -> Column | None:
    """Convert what polars read, as text or as numbers. Return None if it needs a closer look."""
    if isinstance(reader, Labels):
        return reader.read(name, cells.fill_null("").to_list())
    if isinstance(reader, Dates):
        column, unread = reader.read_series(name, _with_nulls(cells, reader.missing))
        return column if unread is None else None
    if cells.dtype == pl.Int64:
        return _of_integers(cells, name, reader)
    if cells.dtype != pl.String:
        return _of_floats(cells, None, name, reader)
    texts = _with_nulls(cells, reader.missing)
    if not texts.str.contains(f"^(?:{reader.pattern.pattern})$").all():
        return None
    if reader.doubtful_marks and texts.str.contains(",", literal=True).any():
        return None
    texts = texts.str.replace_many(list(reader.to_plain), list(reader.to_plain.values()))
    return _of_floats(texts.cast(pl.Float64), texts, name, reader)


def _with_nulls(cells: pl.Series, missing: Missing) -> pl.Series:
    """Return the cells stripped, and null where they are missing."""
    texts = cells.str.strip_chars()
    words = [word.lower() for word in missing.words]
    return texts.set(texts.str.to_lowercase().is_in(words).fill_null(False), None)


def _of_floats(
    cells: pl.Series, texts: pl.Series | None, name: str, reader: Numbers
) -> Column | None:
    """Return the floats as a column, unless they may be integers that have lost digits.

    Those are taken from `texts`, if that is given and they are all integers.
    """
    values = np.require(cells.to_numpy(), np.float64, ("C", "A"))
    largest = max(-np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0))
    if largest < LARGEST_EXACT_INTEGER:
        return reader.without_marked(Column(name, values))
    if texts is None or np.isinf(largest):
        return None
    if not texts.str.contains("^[-+]?[0-9]{16,}$").any():
        return reader.without_marked(Column(name, values))
    integers = texts.cast(pl.Int64, strict=False)
    is_whole = integers.null_count() == texts.null_count()
    return _of_integers(integers, name, reader) if is_whole else None


def _of_integers(cells: pl.Series, name: str, reader: Numbers) -> Column:
    column = of_integers(name, cells.fill_null(0).to_numpy())
    return reader.without_marked(column.without(cells.is_null().to_numpy()))
