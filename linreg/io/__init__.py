"""The one reader of users' files: CSV and its kin, Excel and Parquet."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, Unpack, cast

from linreg.data.columns import Column
from linreg.errors import DataError
from linreg.io.options import ReadOptions
from linreg.io.source import line_blocks, read_to_line_end
from linreg.io.table import Table
from linreg.io.text import TextTable

__all__ = ["ReadOptions", "Table", "open_table", "read_pair"]


@contextmanager
def open_table(
    path: str | os.PathLike[str], wanted: Sequence[str | None], options: ReadOptions
) -> Iterator[Table]:
    """Open a file, or standard input for "-". The `wanted` names help to find the header."""
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"unknown option {min(unknown)!r}")
    with ExitStack() as stack:
        try:
            yield _table(os.fspath(path), [name for name in wanted if name], options, stack)
        except UnicodeError as error:
            raise DataError(f"{path} is not in that --encoding: {error}") from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError(f"{path} is not a whole gzip file: {error}") from None


def read_pair(
    path: str | os.PathLike[str], x: str | None, y: str | None, **options: Unpack[ReadOptions]
) -> tuple[Column, Column]:
    with open_table(path, (x, y), options) as table:
        return table.read_pair(x, y)


def _table(path: str, wanted: list[str], options: ReadOptions, stack: ExitStack) -> Table:
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise DataError(f"{suffix} files can't be read; save {path} as .xlsx or CSV")
    raw: BinaryIO = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    if suffix in (".parquet", ".pq"):
        from linreg.io.parquet import ParquetTable

        return ParquetTable(Path(path), options)
    if suffix in (".xlsx", ".xlsm"):
        from linreg.io.workbook import SheetTable

        return SheetTable(raw, wanted, options)
    if sys.stderr and sys.stderr.isatty():
        raw = _with_progress_bar(raw, stack)
    read = gzip.GzipFile(fileobj=raw).read if suffix == ".gz" else partial(read_to_line_end, raw)
    return TextTable(line_blocks(read, options.get("encoding")), wanted, options)


def _with_progress_bar(raw: BinaryIO, stack: ExitStack) -> BinaryIO:
    from tqdm import tqdm

    total = os.fstat(raw.fileno()).st_size if raw.seekable() else None
    bar = tqdm.wrapattr(raw, "read", total, delay=0.5, leave=False)
    return cast(BinaryIO, stack.enter_context(bar))
