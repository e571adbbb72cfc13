"""Stream the columns of a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import polars as pl

from linreg.data.columns import TICKS_A_DAY
from linreg.data.converting import as_column
from linreg.errors import DataError, MissingExtraError
from linreg.io.cells.dates import Dates, of_ticks
from linreg.io.cells.numbers import Numbers
from linreg.io.options import ReadOptions
from linreg.io.table import Heading, Kind, Piece, Table

CELLS_A_CHUNK = 2**21
LEAST_ROWS_A_CHUNK = 2**12
_MOST_DAYS = 5_500_000  # up to which a midnight in nanoseconds is exact in float64


class ParquetTable(Table):
    """A Parquet file. Its columns have names and types, so it has no layout to be found."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        if pl.__version__.startswith("1."):  # it misreads INT96 dates, and gives no sign
            raise MissingExtraError("Parquet needs polars 2: python -m pip install -U polars")
        if "lines" in options:
            raise DataError("--lines is for text and workbooks; a Parquet file has no lines")
        self._path = path.resolve()
        with _as_data_error():
            self._schema = dict(self._scan().collect_schema())
        headings = [
            Heading(position, name, _kind(name, dtype))
            for position, (name, dtype) in enumerate(self._schema.items())
        ]
        super().__init__(headings, options)

    def holds_text(self, heading: Heading) -> bool:
        """Return whether the column's type is one of text."""
        # Booleans and a pandas index have the kind "text", so that they are never chosen unasked.
        # But they read as numbers.
        return self._schema[heading.name] in (pl.String, pl.Categorical, pl.Enum)

    def pieces(self, chosen: Sequence[Heading]) -> Iterator[list[Piece]]:
        """Yield the chosen columns, some rows at a time."""
        for heading in chosen:
            self._readers[heading.position] = (
                Dates({}) if heading.kind == "dates" else self._numbers(heading)
            )
        # By position, since polars would take a name such as ^a$ for a pattern.
        wanted = self._scan().select(pl.nth(sorted({heading.position for heading in chosen})))
        size = max(LEAST_ROWS_A_CHUNK, CELLS_A_CHUNK // len(chosen))
        with _as_data_error():
            rows = self._scan().select(pl.len()).collect().item()
            for start in range(0, max(1, rows), size):
                frame = wanted.slice(start, size).collect()
                yield [
                    self._piece(frame.get_column(heading.name), heading, start)
                    for heading in chosen
                ]

    def _numbers(self, heading: Heading) -> Numbers:
        """Return a reader that knows only the marks of `--na`, since no spelling applies."""
        return Numbers({"na": self._options_for(heading)["na"]})

    def _scan(self, schema: dict[str, pl.DataType] | None = None) -> pl.LazyFrame:
        return pl.scan_parquet(self._path, glob=False, hive_partitioning=False, schema=schema)

    def _piece(self, cells: pl.Series, heading: Heading, start: int) -> Piece:
        """Convert the cells of one column, which start at the row of index `start`."""
        cells = cells.alias("")  # or polars might take its name for a pattern
        if labels := self._labels.get(heading.position):
            return labels.read(heading.name, cells.cast(pl.String).fill_null("").to_list())
        if heading.kind == "dates":
            return self._dates(cells, heading, start)
        if isinstance(cells.dtype, pl.Decimal):  # polars' own cast to float rounds twice
            cells = cells.cast(pl.String).cast(pl.Float64 if cells.dtype.scale else pl.Int128)
        try:
            if cells.dtype.is_integer():  # beside a null, they would become floats
                column = as_column(cells.fill_null(0), heading.name)
                column = column.without(cells.is_null().to_numpy())
            else:
                column = as_column(cells, heading.name)
        except DataError as error:
            return error
        if (infinite := np.isinf(column.values)).any():
            row = start + infinite.argmax() + 1
            return DataError(f"row {row}, column {heading.name!r} holds an infinity")
        return self._numbers(heading).without_marked(column)

    def _dates(self, cells: pl.Series, heading: Heading, start: int) -> Piece:
        """Convert dates or times of any unit, without losing a nanosecond or wrapping around."""
        ticks = cells.to_physical().cast(pl.Int64)
        if not (isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_unit == "ns"):
            unit = cells.dtype.time_unit if isinstance(cells.dtype, pl.Datetime) else "D"
            if (ticks.abs() > _MOST_DAYS * TICKS_A_DAY[unit]).any():
                return DataError(f"column {heading.name!r} has a date over 15,000 years from 1970")
            return of_ticks(heading.name, ticks * (TICKS_A_DAY["us"] // TICKS_A_DAY[unit]))
        micros, nanos = ticks // 1_000, (ticks % 1_000).fill_null(0).to_numpy()
        # An INT96 date outside 1677 to 2262 stops at the end of the range of nanoseconds.
        is_far = ((ticks >= 2**63 - 1) | (ticks <= 1 - 2**63)).fill_null(False)
        if is_far.any():
            coarse = pl.Datetime("us", cells.dtype.time_zone)
            again = self._scan(self._schema | {heading.name: coarse}).select(
                pl.nth(heading.position)
            )
            far = again.slice(start, len(cells)).collect().to_series().to_physical()
            micros, nanos = far.zip_with(is_far, micros), np.where(is_far.to_numpy(), 0, nanos)
        return of_ticks(heading.name, micros, nanos)


@contextmanager
def _as_data_error() -> Iterator[None]:
    """Turn the errors of polars and of the system into a `DataError`."""
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise DataError(f"the file is not readable Parquet: {error}") from None


def _kind(name: str, dtype: pl.DataType) -> Kind:
    if name.startswith("__index_level_"):  # a pandas index, not a column
        return "text"
    if dtype in (pl.Date, pl.Datetime):
        return "dates"
    return "numbers" if dtype.is_numeric() else "text"
