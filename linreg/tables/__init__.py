"""The one reader of users' files: CSV and its kin, Excel and Parquet."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Unpack

from linreg.columns import Column
from linreg.errors import DataError
from linreg.tables.table import ReadOptions, Table
from linreg.tables.text import TextTable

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
        except UnicodeError:
            raise DataError(
                f"{path} is not {options.get('encoding', 'UTF-8')} text; "
                "name its encoding, such as --encoding cp1252 or --encoding utf-16"
            ) from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError(f"{path} is not a whole gzip file: {error}") from None


def read_pair(
    path: str | os.PathLike[str], x: str | None, y: str | None, **options: Unpack[ReadOptions]
) -> tuple[Column, Column]:
    with open_table(path, (x, y), options) as table:
        xs, ys = table.read(table.choose_pair(x, y))
    return xs, ys


def _table(path: str, wanted: list[str], options: ReadOptions, stack: ExitStack) -> Table:
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise DataError(f"{suffix} files can't be read; save {path} as .xlsx or CSV")
    raw: Any = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    if suffix in (".parquet", ".pq"):
        from linreg.tables.parquet import ParquetTable

        return ParquetTable(raw, options)
    if suffix in (".xlsx", ".xlsm"):
        from linreg.tables.workbook import read_sheet

        return read_sheet(raw, wanted, options)
    data = gzip.GzipFile(fileobj=raw) if suffix == ".gz" else raw
    encoding = options.get("encoding", "utf-8")
    try:
        text = io.TextIOWrapper(data, encoding)
    except LookupError:
        raise DataError(f"there is no encoding named {encoding!r}") from None
    stack.callback(text.detach)  # standard input stays open
    return TextTable(text, wanted, options, _progress_bar(raw, stack))


def _progress_bar(raw: Any, stack: ExitStack) -> Callable[[int], object]:
    """A function to call with each block's size. It draws only on a terminal."""
    if not (sys.stderr and sys.stderr.isatty()):
        return lambda size: None
    from tqdm import tqdm

    total = os.fstat(raw.fileno()).st_size if raw.seekable() else None
    bar = stack.enter_context(tqdm(total=total, unit="B", unit_scale=True, delay=0.5, leave=False))
    return lambda size: bar.update(raw.tell() - bar.n if total else size)
