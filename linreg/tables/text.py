"""Stream a delimited text file in blocks of whole rows."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TextIO

from linreg.columns import Column
from linreg.errors import DataError
from linreg.tables.blocks import BlockParser
from linreg.tables.layout import find_layout, is_comment
from linreg.tables.table import Heading, ReadOptions, Table

SAMPLE_LINES = 1_000
SAMPLE_CHARACTERS = 2**20
BLOCK_CHARACTERS = 2**22
LONGEST_LINE = 2**20
_THREADS = 2


class TextTable(Table):
    def __init__(
        self,
        text: TextIO,
        wanted: Sequence[str],
        options: ReadOptions,
        on_block: Callable[[int], object] = lambda size: None,
    ) -> None:
        self._text, self._options, self._on_block = text, options, on_block
        self._head: list[str] = []
        rows = size = 0
        while rows < SAMPLE_LINES and size < SAMPLE_CHARACTERS and (line := self._line()):
            self._head.append(line if self._head else line.removeprefix("\ufeff"))
            rows += not (line.isspace() or is_comment(line))
            size += len(line)
        if self._head and "\0" in self._head[0]:
            raise DataError("the file is binary, or is UTF-16 and needs --encoding utf-16-le")
        self._layout = find_layout(self._head, wanted, options, is_whole=not line)
        self.headings = self._layout.headings

    def pieces(self, chosen: Sequence[Heading]) -> Iterator[list[Column | DataError]]:
        parser = BlockParser(self._layout, chosen, self._options)
        line = self._layout.lines_above_data + 1
        with ThreadPoolExecutor(_THREADS) as pool:
            # pandas parses without the GIL. A short queue keeps memory flat.
            started = ((block, pool.submit(parser.by_pandas, block)) for block in self._blocks())
            waiting = deque(islice(started, _THREADS))
            while waiting:
                waiting.extend(islice(started, 1))
                block, attempt = waiting.popleft()
                parsed = attempt.result() or parser.by_cell(block, line)
                line += parsed.lines
                parser.refuse_totals(block, line)
                self._on_block(len(block))
                yield list(map(parser.as_piece, chosen, parsed.columns))

    def _blocks(self) -> Iterator[str]:
        start = "".join(self._head[self._layout.lines_above_data :])
        while block := start + self._text.read(BLOCK_CHARACTERS):
            start = ""
            parts = [block, self._line() or ("" if block.endswith("\n") else "\n")]
            # Don't end inside a quoted cell. A stray quote, as in 5", may never be closed.
            quotes = sum(part.count('"') for part in parts if '"' in part)
            added = 0
            while quotes % 2 and added < LONGEST_LINE and (line := self._line()):
                parts.append(line)
                quotes += line.count('"')
                added += len(line)
            yield "".join(parts)

    def _line(self) -> str:
        """The next line, always with a line break, or "" at the end."""
        line = self._text.readline(LONGEST_LINE)
        if len(line) == LONGEST_LINE:
            raise DataError(f"a line is longer than the limit of {LONGEST_LINE:,} characters")
        return line + "\n" if line and not line.endswith("\n") else line
