"""Stream a delimited text file in blocks of whole rows."""

import codecs
import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TYPE_CHECKING

from linreg.errors import DataError
from linreg.io.grid import Grid
from linreg.io.layout import find_layout
from linreg.io.options import NO_END, ReadOptions, line_range
from linreg.io.rows import BlockRows, Row, column_of, is_marked, lines_of, readable_rows, split_rows
from linreg.io.source import LONGEST_LINE, TOO_LONG, row_blocks, take_lines
from linreg.io.table import Heading, Piece

if TYPE_CHECKING:
    from linreg.io.blocks import BlockParser, Parsed

SAMPLE_LINES = 1_000
SAMPLE_CHARACTERS = 2**20
LOOK_AHEAD_BYTES = 2**26
POLARS_FROM_BYTES = 2**18  # less is read cell by cell before polars would have loaded
_BYTES_A_COLUMN = 2**12  # of a block, or a wide file would take time for each column of each block
_THREADS = 3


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
        self._hold(2)
        if sum(map(len, self._held)) >= POLARS_FROM_BYTES:
            from linreg.io.blocks import BlockParser

            self._parser = BlockParser(
                self._layout.sep, len(self.headings), self._kinds.missing, bool(self._starts)
            )
        self._settle(chosen)
        line, sep = self._layout.first_line, self._layout.sep
        for block, parsed in self._attempts():
            row_at: Callable[[int], Row]
            if parsed:
                columns, lines = parsed
                height = len(next(iter(columns.values())).values) if columns else 0
                row_at = BlockRows(block, range(line, line + lines), height, sep).at
            else:
                columns, rows = self._by_cell(split_rows(lines_of(block), sep, line))
                lines, row_at = block.count(b"\n"), rows.__getitem__
            line += lines
            yield self._pieces_of(chosen, columns, row_at, self._does_data_follow)
        self._summaries.finish()

    def _attempts(self) -> Iterator[tuple[bytes, "Parsed | None"]]:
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
                    started.append(pool.submit(parser.parse, block, self._sound()))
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
        sep = self._layout.sep
        rows = (row for block in self._blocks_ahead() for row in readable_rows(block, 1, sep))
        return any(map(self._has_values, rows))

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
                rows = self._data(readable_rows(block, 1, self._layout.sep))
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
