"""Stream a delimited text file in blocks of whole rows."""

import codecs
import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from linreg.errors import DataError
from linreg.io.formats.grid import Grid
from linreg.io.formats.source import LONGEST_LINE, TOO_LONG, row_blocks, take_lines
from linreg.io.layout import find_layout
from linreg.io.layout.rows import FileRow, column_of, is_marked, lines_of, readable_rows, split_rows
from linreg.io.options import NO_END, ReadOptions, line_range
from linreg.io.table import Heading, Piece

if TYPE_CHECKING:
    from linreg.io.formats.blocks import BlockParser, Parsed

SAMPLE_LINES = 1_000
SAMPLE_CHARACTERS = 2**20
LOOK_AHEAD_BYTES = 2**26
POLARS_FROM_BYTES = 2**18  # less is read cell by cell before polars would have loaded
_BYTES_A_COLUMN = 2**12  # of a block, or a wide file would take time for each column of each block
_THREADS = 3


class _Head(NamedTuple):
    """The first lines of a file."""

    lines: dict[int, str]  # by number
    blocks: list[bytes]  # that were read for them
    is_whole: bool  # the file ends with them


class TextTable(Grid):
    """A delimited text file. polars parses its blocks where it can, if the file is large."""

    def __init__(self, blocks: Iterator[bytes], wanted: Sequence[str], options: ReadOptions):
        first, last = line_range(options)
        if last != NO_END:
            blocks = (taken for taken, _ in take_lines(blocks, last))
        skipped_header, blocks = _skip_to_line(blocks, first, options.get("header", 0))
        head = _read_head(blocks, first)
        layout = find_layout(skipped_header | head.lines, wanted, options, is_whole=head.is_whole)
        super().__init__(layout, options)
        text = b"".join(head.blocks).removeprefix(codecs.BOM_UTF8)
        first_block = text.split(b"\n", layout.first_line - first)[-1]
        self._blocks = row_blocks(self._widened(chain([first_block], blocks)), layout.sep)
        self._held: deque[bytes] = deque()  # read ahead, and still to be parsed
        self._parser: BlockParser | None = None

    def pieces(self, chosen: Sequence[Heading]) -> Iterator[list[Piece]]:
        """Yield the chosen columns, a block of rows at a time."""
        self._hold(2)
        if sum(map(len, self._held)) >= POLARS_FROM_BYTES:
            from linreg.io.formats.blocks import BlockParser

            self._parser = BlockParser(
                self._layout.sep,
                len(self.headings),
                self._kinds.missing,
                is_aligned=bool(self._checks.column_starts),
            )
        self._start_reading(chosen)
        line, sep = self._layout.first_line, self._layout.sep
        for block, parsed in self._parsed_blocks():
            row_at: Callable[[int], FileRow]
            if parsed:
                columns, lines = parsed
                height = len(next(iter(columns.values())).values) if columns else 0
                row_at = _BlockRows(block, range(line, line + lines), height, sep).at
            else:
                columns, rows = self._read_by_cell(self._split(block, line))
                lines, row_at = block.count(b"\n"), rows.__getitem__
            line += lines
            yield self._pieces_of(chosen, columns, row_at, self._does_data_follow)
        self._finish_reading()

    def _split(self, block: bytes, line: int) -> Iterator[FileRow]:
        """Yield the rows of a block that starts on this line. The sample's are split already."""
        lines, known = lines_of(block), self._layout.sample
        stop = line + len(known)
        is_line_for_line = (known[0].line, known[-1].last_line) == (line, stop - 1)
        if not (is_line_for_line and [row.text for row in known] == lines[: len(known)]):
            return split_rows(lines, self._layout.sep, line)
        return chain(known, split_rows(lines[len(known) :], self._layout.sep, stop))

    def _parsed_blocks(self) -> Iterator[tuple[bytes, "Parsed | None"]]:
        """Yield each block with what polars made of it. Until then it stays in `_held`."""
        if not (parser := self._parser):
            while self._hold(1):
                yield self._held.popleft(), None
            return
        with ThreadPoolExecutor(_THREADS) as pool:
            # polars parses without the GIL. A short queue keeps memory flat.
            started: deque[Future[Parsed | None]] = deque()
            while True:
                while len(started) <= _THREADS and self._hold(len(started) + 1):
                    block = self._held[len(started)]
                    started.append(pool.submit(parser.parse, block, self._faultless_columns()))
                if not started:
                    return
                yield self._held.popleft(), started.popleft().result()

    def _hold(self, count: int) -> bool:
        """Read ahead until `count` blocks are held. Return False if the file has too few."""
        self._held.extend(islice(self._blocks, max(0, count - len(self._held))))
        return len(self._held) >= count

    def _blocks_ahead(self) -> Iterator[bytes]:
        """Yield the blocks that are still to be parsed, and keep them for that."""
        index = 0
        while self._hold(index + 1):
            yield self._held[index]
            index += 1

    def _does_data_follow(self) -> bool:
        """Return whether any block that is still to be parsed has a row with values."""
        sep = self._layout.sep
        rows = (row for block in self._blocks_ahead() for row in readable_rows(block, 1, sep))
        return any(map(self._checks.has_values, rows))

    def _look_ahead(self, positions: list[int]) -> Iterator[list[list[str]]]:
        size = 0
        needs_marks = all(self.headings[position].kind == "numbers" for position in positions)
        for block in self._blocks_ahead():
            if size >= LOOK_AHEAD_BYTES:
                return
            size += len(block)
            if needs_marks and b"." not in block and b"," not in block:
                continue
            if self._parser and (cells := self._parser.distinct_cells(block, positions)):
                yield cells
            else:
                rows = list(filter(self._checks.is_data, readable_rows(block, 1, self._layout.sep)))
                yield [column_of(rows, position) for position in positions]

    def _widened(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Join the blocks of a very wide file, so that each has enough rows to be worth parsing."""
        least_size = _BYTES_A_COLUMN * (len(self.headings) - 100)
        for block in blocks:
            parts, size = [block], len(block)
            while size < least_size and (more := next(blocks, b"")):
                parts.append(more)
                size += len(more)
            yield b"".join(parts)


def _skip_to_line(
    blocks: Iterator[bytes], first: int, header_line: int
) -> tuple[dict[int, str], Iterator[bytes]]:
    """Return the header's line by its number if it is above `first`, and the blocks from there."""
    header: dict[int, str] = {}
    line, rest = 1, b""
    for skipped, remainder in take_lines(blocks, first - 1):
        count = skipped.count(b"\n")
        if line <= header_line < line + count:
            header[header_line] = lines_of(skipped)[header_line - line]
        line, rest = line + count, remainder
    return header, chain([rest], blocks)


def _read_head(blocks: Iterator[bytes], first: int) -> _Head:
    """Read enough lines to find the layout. The first of them has the number `first`."""
    lines: dict[int, str] = {}
    taken = []
    number, rows, size = first, 0, 0
    for block in blocks:
        taken.append(block)
        for raw in io.BytesIO(block):
            # One long line must not be the whole sample.
            if rows >= SAMPLE_LINES or (size >= SAMPLE_CHARACTERS and (rows > 4 or not rows)):
                return _Head(lines, taken, is_whole=False)
            line = raw.decode(errors="replace").removeprefix("\ufeff")
            if len(line) > LONGEST_LINE:
                raise DataError(TOO_LONG)
            if number == first and "\0" in line:
                raise DataError("the file is binary, or is UTF-16 and needs --encoding utf-16-le")
            lines[number] = line
            number, size = number + 1, size + len(line)
            is_comment = line[1:2].isspace() and is_marked(line)
            if not (line.isspace() or is_comment):
                rows += 1
    return _Head(lines, taken, is_whole=True)


class _BlockRows:
    """The rows of a block that polars has read. It splits only as many as it must."""

    def __init__(self, block: bytes, lines: range, height: int, sep: str) -> None:
        self._block, self._lines, self._height, self._sep = block, lines, height, sep

    def at(self, index: int) -> FileRow:
        """Return the row of this index, counting from the nearer end of the block."""
        is_near_top = 2 * index < self._height
        needed = index + 1 if is_near_top else self._height - index
        size = 64 * needed
        while True:
            rows = self._top(size) if is_near_top else self._bottom(size)[::-1]
            if len(rows) >= needed or size > 2 * len(self._block):
                return rows[min(needed, len(rows)) - 1]
            size *= 4

    def _top(self, size: int) -> list[FileRow]:
        """Return the rows in the first `size` bytes."""
        return list(readable_rows(self._block[:size], self._lines.start, self._sep))

    def _bottom(self, size: int) -> list[FileRow]:
        """Return the rows in about the last `size` bytes, or none if they can't be told apart."""
        start = self._block.rfind(b"\n", 0, max(0, len(self._block) - size)) + 1
        text = self._block[start:]
        if start and text.count(b'"') % 2:  # it may start inside a quoted cell
            return []
        return list(readable_rows(text, self._lines.stop - text.count(b"\n"), self._sep))
