"""Stream a delimited text file in blocks of whole rows."""

import codecs
import contextlib
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from linreg.errors import DataError
from linreg.tables.grid import Grid
from linreg.tables.layout import find_layout
from linreg.tables.options import NO_END, ReadOptions, line_range
from linreg.tables.rows import Row, column_of, is_marked, lines_of, split_rows
from linreg.tables.source import LONGEST_LINE, TOO_LONG, row_blocks, take_lines
from linreg.tables.table import Heading, Piece
from linreg.tables.totals import END_ROWS

if TYPE_CHECKING:
    from linreg.tables.blocks import BlockParser, Parsed

SAMPLE_LINES = 1_000
SAMPLE_CHARACTERS = 2**20
LOOK_AHEAD_BYTES = 2**26
POLARS_FROM_BYTES = 2**18  # less is read cell by cell before polars would have loaded
_BYTES_A_COLUMN = 2**12  # of a block, or a wide file would take time for each column of each block
_THREADS = 3
_END_BYTES = 2**14
_MOST_FOOTNOTES = 1_000
_NUMBER_AFTER_MARK = re.compile(rb"[^\w\n]\d")


class TextTable(Grid):
    def __init__(self, blocks: Iterator[bytes], wanted: Sequence[str], options: ReadOptions):
        first, last = line_range(options)
        if last != NO_END:
            blocks = (taken for taken, _ in take_lines(blocks, last))
        head: dict[int, str] = {}
        line, rest = 1, b""
        for skipped, rest in take_lines(blocks, first - 1):  # noqa: B007
            if 0 <= (index := options.get("header", 0) - line) < skipped.count(b"\n"):
                head[line + index] = lines_of(skipped)[index]
            line += skipped.count(b"\n")
        blocks = chain([rest], blocks)
        held: list[bytes] = []
        is_whole = _read_head(blocks, first, head, held)
        super().__init__(find_layout(head, wanted, options, is_whole=is_whole), options)
        start = (
            b"".join(held)
            .removeprefix(codecs.BOM_UTF8)
            .split(b"\n", self._layout.first_line - first)[-1]
        )
        self._blocks = row_blocks(self._widened(chain([start], blocks)), self._layout.sep)
        self._held: deque[bytes] = deque()  # read ahead, and still to be parsed
        self._parser: BlockParser | None = None

    def pieces(self, chosen: Sequence[Heading]) -> Iterator[list[Piece]]:
        self._held.extend(islice(self._blocks, 2))
        if sum(map(len, self._held)) >= POLARS_FROM_BYTES:
            from linreg.tables.blocks import BlockParser

            self._parser = BlockParser(
                self._layout.sep, len(self.headings), self._kinds.missing, bool(self._starts)
            )
        self._settle(chosen, self._look_ahead)
        line, sep = self._layout.first_line, self._layout.sep
        latest: deque[tuple[bytes, int]] = deque()  # blocks with values, and the line below each

        def end() -> list[Row]:
            return [row for block, below in latest for row in _last_rows(block, below, sep)]

        for block, parsed in self._attempts():
            rows = partial(_readable_rows, block, line, sep)
            if parsed:
                columns, lines = parsed
            else:
                columns = self._by_cell(split_rows(lines_of(block), sep, line))
                lines = block.count(b"\n")
            line += lines
            if not all(np.isnan(column.values).all() for column in columns.values()):
                latest.append((block, line))
                while sum(len(each) for each, _ in islice(latest, 1, None)) > _END_BYTES:
                    latest.popleft()
            yield self._pieces_of(chosen, columns, rows, end)
        self._refuse_totals(end())

    def _attempts(self) -> Iterator[tuple[bytes, "Parsed | None"]]:
        blocks = chain((self._held.popleft() for _ in range(len(self._held))), self._blocks)
        if not (parser := self._parser):
            yield from ((block, None) for block in blocks)
            return
        with ThreadPoolExecutor(_THREADS) as pool:
            # polars parses without the GIL. A short queue keeps memory flat.
            started = ((block, pool.submit(parser.parse, block, self._sound())) for block in blocks)
            waiting = deque(islice(started, _THREADS))
            while waiting:
                waiting.extend(islice(started, 1))
                block, attempt = waiting.popleft()
                yield block, attempt.result()

    def _look_ahead(self, positions: list[int]) -> Iterator[list[list[str]]]:
        index = size = 0
        needs_marks = all(self.headings[position].kind == "numbers" for position in positions)
        while size < LOOK_AHEAD_BYTES:
            self._held.extend(islice(self._blocks, index == len(self._held)))
            if index == len(self._held):
                return
            block = self._held[index]
            index, size = index + 1, size + len(block)
            if needs_marks and b"." not in block and b"," not in block:
                continue
            if self._parser and (cells := self._parser.distinct_cells(block, positions)):
                yield cells
            else:
                rows = self._data(_readable_rows(block, 1, self._layout.sep))
                yield [column_of(rows, position) for position in positions]

    def _widened(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        for block in blocks:
            parts, size = [block], len(block)
            while size < _BYTES_A_COLUMN * (len(self.headings) - 100) and (
                more := next(blocks, b"")
            ):
                parts.append(more)
                size += len(more)
            yield b"".join(parts)


def _read_head(
    blocks: Iterator[bytes], first: int, head: dict[int, str], held: list[bytes]
) -> bool:
    """Put the first lines in `head` and their blocks in `held`. True if they are the whole file."""
    number, rows, size = first, 0, 0
    for block in blocks:
        held.append(block)
        for raw in io.BytesIO(block):
            # One long line must not be the whole sample.
            if rows >= SAMPLE_LINES or (size >= SAMPLE_CHARACTERS and (rows > 4 or not rows)):
                return False
            line = raw.decode(errors="replace").removeprefix("\ufeff")
            if len(line) > LONGEST_LINE:
                raise DataError(TOO_LONG)
            if "\0" in line and number == first:
                raise DataError("the file is binary, or is UTF-16 and needs --encoding utf-16-le")
            head[number] = line
            number, size = number + 1, size + len(line)
            rows += not (line.isspace() or (is_marked(line) and line[1].isspace()))
    return True


def _readable_rows(block: bytes, first_line: int, sep: str) -> list[Row]:
    """As far as they can be split. A fault is named when the rows are read."""
    rows: list[Row] = []
    with contextlib.suppress(DataError):
        rows.extend(split_rows(lines_of(block), sep, first_line))
    return rows


def _last_rows(block: bytes, line_below: int, sep: str) -> list[Row]:
    start = len(block.rstrip(b' \t\n"' + sep.encode()))
    valued = 0
    for _ in range(_MOST_FOOTNOTES):
        start, stop = max(0, block.rfind(b"\n", 0, start)), start
        valued += _NUMBER_AFTER_MARK.search(block, start, stop) is not None
        if not start or valued == END_ROWS:
            break
    tail = block[start and start + 1 :]
    return _readable_rows(tail, line_below - tail.count(b"\n"), sep)
