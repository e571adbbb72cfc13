"""The file formats. Each is a subclass of `Table`, and a file's suffix picks one.

    text.py      CSV and its kin; source.py decodes the bytes, and blocks.py parses large files
    workbook.py  Excel
    parquet.py   Parquet
    grid.py      `Grid`, the base class of the first two

To add a format:

1. Write a module in this folder, with one class.
   - If the format stores named, typed columns, subclass `Table` as parquet.py does. Pass a
     `Heading` for each column to `Table.__init__`. In `pieces`, put each chosen column's
     `Numbers` or `Dates` in `_readers`, which reads `--predict` values, and yield the rows.
     Apply `--na` with `Numbers.without_marked`, and honour or refuse `--lines`: nothing else will.
   - If it stores rows of cells as people type them, subclass `Grid` as workbook.py does. That
     brings the search for the header, the spellings of numbers and the check for summary rows.
2. Add its suffixes to `open_by_suffix` below. Import the module there, so that other formats
   don't wait for its library, and call `errors.require` if that library is optional.
3. Name it in the help for FILE in `linreg/cli/__init__.py`, in `fit_file`'s docstring and in the
   docs, and test it in tests/linreg/test_table_formats.py.

The commands, `fit_file` and the web page then read it with no further change.
"""

import gzip
import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from linreg.errors import DataError
from linreg.io.formats.source import line_blocks, read_to_line_end
from linreg.io.formats.text import TextTable
from linreg.io.options import ReadOptions
from linreg.io.table import Table

_UNREADABLE_SUFFIXES = (".xls", ".ods", ".numbers")


def open_by_suffix(path: str, wanted: list[str], options: ReadOptions, stack: ExitStack) -> Table:
    """Return the table for a file's suffix, or else read it as text. `stack` closes the file."""
    suffix = Path(path).suffix.lower()
    if suffix in _UNREADABLE_SUFFIXES:
        raise DataError(f"{suffix} files can't be read; save {path} as .xlsx or CSV")
    file: BinaryIO = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))  # noqa: SIM115
    if suffix in (".parquet", ".pq"):
        from linreg.io.formats.parquet import ParquetTable

        return ParquetTable(Path(path), options)
    if suffix in (".xlsx", ".xlsm"):
        from linreg.io.formats.workbook import SheetTable

        return SheetTable(file, wanted, options)
    if sys.stderr and sys.stderr.isatty():
        file = _with_progress_bar(file, stack)
    read = gzip.GzipFile(fileobj=file).read if suffix == ".gz" else partial(read_to_line_end, file)
    return TextTable(line_blocks(read, options.get("encoding")), wanted, options)


def _with_progress_bar(file: BinaryIO, stack: ExitStack) -> BinaryIO:
    from tqdm import tqdm

    total = os.fstat(file.fileno()).st_size if file.seekable() else None
    bar = tqdm.wrapattr(file, "read", total, delay=0.5, leave=False)
    return cast(BinaryIO, stack.enter_context(bar))
