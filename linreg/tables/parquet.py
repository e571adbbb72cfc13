"""Stream the columns of a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np

from linreg.columns import Column
from linreg.errors import DataError, require
from linreg.inputs import as_column
from linreg.tables.cells import Spelling
from linreg.tables.table import Heading, Kind, ReadOptions, Table, missing_marks


class ParquetTable(Table):
    def __init__(self, file: BinaryIO, options: ReadOptions) -> None:
        require("pyarrow", "reading Parquet")
        import pyarrow.parquet

        with _explained():
            self._file = pyarrow.parquet.ParquetFile(file)
        self._spelling = Spelling(".", missing=missing_marks(options))
        self.headings = [
            Heading(position, field.name, _kind(field))
            for position, field in enumerate(self._file.schema_arrow)
        ]

    def pieces(self, chosen: Sequence[Heading]) -> Iterator[list[Column | DataError]]:
        names = [heading.name for heading in chosen]
        with _explained():
            for batch in self._file.iter_batches(2**19, columns=list(dict.fromkeys(names))):
                columns = [as_column(batch[name], name) for name in names]
                yield [
                    c.without(np.isnan(self._spelling.without_marked(c.values))) for c in columns
                ]


@contextmanager
def _explained() -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError) as error:
        raise DataError(f"the file is not readable Parquet: {error}") from None


def _kind(field: Any) -> Kind:
    from pyarrow import types

    if field.name.startswith("__index_level_"):  # a pandas index, not a column
        return "text"
    if types.is_timestamp(field.type) or types.is_date(field.type):
        return "dates"
    numeric = (types.is_integer, types.is_floating, types.is_decimal)
    return "numbers" if any(test(field.type) for test in numeric) else "text"
