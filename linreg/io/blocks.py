"""Read a block of rows with polars. It gives None wherever the cells need a closer look."""

import codecs
import csv
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from linreg.data.columns import LARGEST_EXACT_INTEGER, Column, of_integers
from linreg.io.cells import Missing, Numbers
from linreg.io.dates import Dates
from linreg.io.labels import Labels
from linreg.io.rows import SPACES
from linreg.io.table import Heading, Reader

_MARKED_LINE = re.compile(rb'\n[ \t"]*(?:[#%](?!N/A)|```)')
Wanted = Sequence[tuple[Heading, Reader | Labels]]


class Parsed(NamedTuple):
    columns: dict[int, Column]  # by position
    lines: int


class BlockParser:
    def __init__(self, sep: str, width: int, missing: Missing, is_aligned: bool) -> None:
        self._is_aligned = is_aligned
        self._sep, self._width, self._missing = sep, width, missing
        # Those for missing that the file uses. polars compares every cell with each.
        self._words_met: frozenset[str] = frozenset()
        mark = re.escape(sep.encode())
        self._empty_rows = re.compile(rb'\n(?:[\t %b]|"")*+(?=\n)' % mark)
        self._well_quoted = re.compile(
            rb'(?:[^"]++|(?<![^\n%b])(?:"[^"]*+")++(?=[\n%b]))*+' % (mark, mark)
        )

    def parse(self, block: bytes, wanted: Wanted) -> Parsed | None:
        # A comment fails as a number or a date, but would pass as a label.
        is_first_read = any(h.position == 0 and not isinstance(r, Labels) for h, r in wanted)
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
        if parsed and not all(np.isnan(each.values).any() for each in parsed.columns.values()):
            return parsed
        # An empty row is no row, but NA,NA is a missing one, and polars shows them alike.
        filled, empty = self._empty_rows.subn(b"", b"\n" + block)
        if not empty:
            return parsed
        parsed = self._parse(filled[1:], wanted)
        return parsed and Parsed(parsed.columns, parsed.lines + empty)

    def distinct_cells(self, block: bytes, positions: Sequence[int]) -> list[list[str]] | None:
        """For each position, few cells that still show each day and each shape of number."""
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
        """Plain numbers are parsed at once. If that fails, they are checked as text like others."""
        plain = {h.position: r for h, r in wanted if isinstance(r, Numbers) and _is_plain(r, block)}
        has_quotes = b'"' in block
        for numbers in (plain, {}) if plain else ({},):
            if (frame := self._frame(block, numbers, has_quotes=has_quotes)) is None:
                continue
            lines = block.count(b"\n") if has_quotes else frame.height
            if has_quotes and not self._agrees(block, frame, lines):
                return None
            if self._sep == SPACES and block.count(b" ") != (self._width - 1) * lines:
                return None
            columns = {}
            for heading, reader in wanted:
                column = _column(frame.to_series(heading.position), heading.name, reader)
                if column is None:
                    break
                columns[heading.position] = column
            else:
                if plain and not numbers:
                    self._remember_words(frame.select(pl.nth(list(plain))))
                return Parsed(columns, lines)
        return None

    def _remember_words(self, texts: pl.DataFrame) -> None:
        for cells in texts:
            self._words_met |= set(cells.filter(cells.is_in(self._missing.words)).unique())

    def _agrees(self, block: bytes, frame: pl.DataFrame, lines: int) -> bool:
        """Whether polars takes the quotes as the cell-by-cell reader would."""
        if self._sep == SPACES:  # a quoted space would spoil the count of fields
            return lines == frame.height and not any(
                each.str.contains(" ", literal=True).any() for each in frame.select(pl.col(str))
            )
        is_simple = lines == frame.height and b' "' not in block
        return is_simple or self._well_quoted.fullmatch(block) is not None

    def _frame(
        self, block: bytes, numbers: Mapping[int, Numbers], *, has_quotes: bool
    ) -> pl.DataFrame | None:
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
        return None if any(each.count() for each in surplus) else frame


def _is_plain(reader: Numbers, block: bytes) -> bool:
    if reader.unit or reader.thousands:
        return False
    # With a decimal comma, polars takes a point for one too.
    has_doubt = bool(reader.doubtful_marks) and b"," in block
    return reader.decimal == "." or not (has_doubt or b"." in block)


def _dtype(plain: Numbers | None) -> type[pl.DataType]:
    return pl.String if plain is None else pl.Int64 if plain.has_long_integers else pl.Float64


def _has_lone_space(block: bytes) -> bool:
    codes = np.frombuffer(block, np.uint8)
    is_filled = codes > ord(" ")
    return bool((is_filled[:-2] & (codes[1:-1] == ord(" ")) & is_filled[2:]).any())


def _with_single_spaces(block: bytes) -> bytes:
    codes = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    is_space, is_break = codes == ord(" "), codes == ord("\n")
    is_spare = is_space.copy()
    is_spare[1:] &= is_space[:-1] | is_break[:-1]
    return bytes(codes[~is_spare].data).replace(b" \n", b"\n")


def _column(cells: pl.Series, name: str, reader: Reader | Labels) -> Column | None:
    if isinstance(reader, Labels):
        return reader.read(name, cells.fill_null("").to_list())
    texts = None
    if cells.dtype == pl.String:
        texts = cells.str.strip_chars()
        words = [word.lower() for word in reader.missing.words]
        texts = texts.set(texts.str.to_lowercase().is_in(words).fill_null(False), None)
        if isinstance(reader, Dates):
            column, unread = reader.read_series(name, texts)
            return column if unread is None else None
        if not texts.str.contains(f"^(?:{reader.pattern.pattern})$").all():
            return None
        if reader.doubtful_marks and texts.str.contains(",", literal=True).any():
            return None
        texts = texts.str.replace_many(list(reader.to_plain), list(reader.to_plain.values()))
        cells = texts.cast(pl.Float64)
    assert isinstance(reader, Numbers)
    if cells.dtype == pl.Int64:
        return _of_integers(cells, name, reader)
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
