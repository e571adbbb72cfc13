"""The one reader of users' files: CSV and its kin, Excel and Parquet.

`open_table` returns a `Table`, which offers the same methods whatever the file's format.

    table.py       `Table`: choose columns, and read them whole or in chunks
    options.py     `ReadOptions`: what a user may say about a file
    formats/       one subclass of `Table` for each format
    layout/        find the separator, the header and each column's kind
    cells/         turn the text of a cell into a number, a date or a label
    summary_rows/  refuse totals, means and other rows that summarise the data
    nines.py       refuse far-off values such as -99.99, which usually stand for missing

To add a file format, follow the steps at the top of `formats/__init__.py`.
"""

import gzip
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from linreg.errors import DataError
from linreg.io.formats import open_by_suffix
from linreg.io.options import ReadOptions
from linreg.io.table import Table

__all__ = ["ReadOptions", "Table", "open_table"]


@contextmanager
def open_table(
    path: str | os.PathLike[str], wanted: Sequence[str | None], options: ReadOptions
) -> Iterator[Table]:
    """Open a file as a table, or standard input for "-".

    `wanted` has the names of the columns that will be asked for, which help to find the header.
    A file that can't be read raises `DataError`, and an unknown option raises `TypeError`.
    """
    if unknown := options.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"unknown option {min(unknown)!r}")
    with ExitStack() as stack:
        try:
            yield open_by_suffix(os.fspath(path), [name for name in wanted if name], options, stack)
        except UnicodeError as error:
            raise DataError(f"{path} is not in that --encoding: {error}") from None
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise DataError(f"{path} is not a whole gzip file: {error}") from None
