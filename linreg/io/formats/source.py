"""Turn a file's bytes into blocks of whole lines, in UTF-8 and with one kind of line break."""

import codecs
import math
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import BinaryIO

from linreg.errors import DataError

FIRST_BYTES = 2**16
BLOCK_BYTES = 2**22
LONGEST_LINE = 2**20
TOO_LONG = f"a line is longer than the limit of {LONGEST_LINE:,} characters"
_MOST_BYTES_A_LINE = 4 * LONGEST_LINE


def read_to_line_end(file: BinaryIO, size: int) -> bytes:
    """Read `size` bytes, and for a whole block go on to the end of the line if the file seeks."""
    # Looking for the end first spares a copy of each block, a tenth of all the time.
    if size == BLOCK_BYTES and file.seekable():
        start = file.tell()
        file.seek(start + size)
        size += len(file.readline(LONGEST_LINE))
        file.seek(start)
    return file.read(size)


def line_blocks(read: Callable[[int], bytes], encoding: str | None) -> Iterator[bytes]:
    """Yield the text as blocks of whole lines in UTF-8, each line ending with a line feed.

    A byte that the encoding lacks becomes U+FFFD, which no number or date accepts.
    """
    start = read(FIRST_BYTES)
    encoding = encoding or _encoding_of(start)
    try:
        "".encode(encoding)
    except LookupError:
        raise DataError(f"there is no encoding named {encoding!r}") from None
    chunks: Iterable[bytes] = chain([start], iter(lambda: read(BLOCK_BYTES), b""))
    if codecs.lookup(encoding).name != "utf-8":
        chunks = map(str.encode, codecs.iterdecode(chunks, encoding, "replace"))
    rest = b""
    for chunk in chunks:
        # A last \r may be half of a \r\n.
        end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
        if end:
            is_whole = not rest and end == len(chunk)
            yield _with_plain_breaks(chunk if is_whole else rest + memoryview(chunk)[:end])
        rest = chunk[end:] if end else rest + chunk
        if len(rest) > _MOST_BYTES_A_LINE:
            raise DataError(TOO_LONG)
    if rest:
        yield _with_plain_breaks(rest + b"\n")


def _encoding_of(start: bytes) -> str:
    from charset_normalizer import from_bytes

    if len(start) == FIRST_BYTES:  # end at a line break, and so not inside a character
        start = start[: (max(start.rfind(b"\n"), start.rfind(b"\r")) + 1) // 2 * 2]
    # A table isn't prose: with a sample of one character, all that counts is what decodes.
    match = from_bytes(
        start,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise DataError("the file is not UTF-8, UTF-16 or Windows-1252 text; pass --encoding")
    return match.encoding


def _with_plain_breaks(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def take_lines(blocks: Iterator[bytes], count: int) -> Iterator[tuple[bytes, bytes]]:
    """Yield each block as its share of the first `count` lines and the rest, until those end."""
    while count > 0 and (block := next(blocks, b"")):
        lines = block.count(b"\n")
        rest = block.split(b"\n", count)[-1] if lines > count else b""
        yield block[: len(block) - len(rest)], rest
        count -= lines


def row_blocks(blocks: Iterable[bytes], sep: str) -> Iterator[bytes]:
    """Yield the same bytes, cut so that no block ends inside a quoted cell."""
    # A quote after a plain character, as in 5", opens no cell.
    plain = rb"[^\n %b]" % re.escape(sep.encode())
    rows = re.compile(rb'(?:(?:[^"\n]++|(?<=%b)"|(?:"[^"]*+")++)*+\n)*+' % plain)
    closing = re.compile(rb'(?<=%b)(?<!")"' % plain)
    rest = b""
    for block in blocks:
        block, rest = rest + block, b""
        if b'"' in block and not closing.match(block, block.rfind(b'"')):
            whole = rows.match(block)
            if whole and len(block) - whole.end() < _MOST_BYTES_A_LINE:  # else it never closes
                block, rest = block[: whole.end()], block[whole.end() :]
        if block:
            yield block
    if rest:
        yield rest
