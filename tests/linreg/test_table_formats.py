"""Workbooks and Parquet, and exact values from every kind of file."""

import datetime
from decimal import Decimal
from fractions import Fraction

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import linreg
from linreg.io import open_table
from linreg.io.formats import parquet

Y = [0, 1, 3, 2, 4]  # its slope on 0, 1, 2, 3, 4 is 9/10


def values(path, **options):
    """Return the value of every cell, which no fit shows."""
    with open_table(path, (), options) as table:
        return [column.values.tolist() for column in table.read_pair(None, None)]


@pytest.fixture
def workbook(tmp_path):
    def save(*rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.active["B9"].number_format = "0.00"  # a blank cell that is in the file
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def as_parquet(tmp_path, monkeypatch):
    def save(x, y, **options):
        pq.write_table(pa.table({"x": x, "y": y}), tmp_path / "data.parquet", **options)
        return tmp_path / "data.parquet"

    monkeypatch.setattr(parquet, "CELLS_A_CHUNK", 4)
    monkeypatch.setattr(parquet, "LEAST_ROWS_A_CHUNK", 1)
    return save


def test_reads_a_workbook(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    days = ([datetime.date(1970, 1, 2 + n), n + 0.125] for n in range(3))
    for row in (["Title"], [], ["day", "mass"], *days):
        sheet.append(row)
    book.save(path)
    assert values(path) == [[1, 2, 3], [0.125, 1.125, 2.125]]
    assert values(path, lines=":5")[0] == [1, 2]
    book.copy_worksheet(sheet)["B5"] = "#DIV/0!"
    book.save(path)
    with pytest.raises(linreg.DataError, match="choose a sheet with --sheet"):
        linreg.fit_file(path)
    with pytest.raises(linreg.DataError, match="line 5, column 'mass': '#DIV/0!'"):
        linreg.fit_file(path, sheet="data copy")


@pytest.mark.parametrize("options", [{}, {"decimal": ","}, {"thousands": "."}])
def test_no_spelling_applies_to_a_typed_number(workbook, options):
    path = workbook(["x", "y"], [1, 1.234], [2, "2,5"], [3, "1.000,5"])
    assert values(path, **options)[1] == [1.234, 2.5, 1000.5]


def test_no_date_format_applies_to_a_typed_date(workbook):
    path = workbook(["x", "y"], [datetime.date(1970, 1, 2), 1], ["1970-03-01", 2])
    assert values(path, date_format="%Y-%d-%m")[0] == [1, 2]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[1, 2], [2, "=A3*2"], [3, 5]], "line 3, column 'y': a formula has no stored value"),
        ([[1, "=A2"], [2, "=A3"]], "line 2, column 'y': a formula has no stored value"),
        ([[1, 2], [2, 5], [4, 6], [7, 13, "Total"]], "line 5 .*(Total|3 fields|sums)"),
        ([[1, "10%"], [2, 0.2], [3, "30%"]], "'0.2' has no unit"),
        ([[1, True], [2, 1], [3, 0]], "'True'"),
    ],
)
def test_refuses_a_workbook_with_the_cause(workbook, rows, cause):
    with pytest.raises(linreg.DataError, match=cause):
        linreg.fit_file(workbook(["x", "y"], *rows))


def test_int96_dates_keep_their_years(as_parquet):
    days = [datetime.datetime(year, 12, 31, 0, 0, 0, 5) for year in (9999, 2000, 1500)]
    path = as_parquet(days, Y[:3], use_deprecated_int96_timestamps=True, store_schema=False)
    assert linreg.fit_file(path) == linreg.fit(days, Y[:3])


def test_parquet_names_are_no_patterns_and_far_dates_never_wrap(tmp_path):
    far = pa.array([0, 2**62], pa.timestamp("ms"))
    pq.write_table(pa.table({"^a$": [1, 2], "*": [2, 5], "far": far}), tmp_path / "[1].parquet")
    assert linreg.fit_file(tmp_path / "[1].parquet", "^a$", "*").slope == 3
    with pytest.raises(linreg.DataError, match="15,000 years"):
        linreg.fit_file(tmp_path / "[1].parquet", "far", "*")


def test_parquet_decimals_are_their_nearest_doubles(as_parquet):
    cells = [Decimal(int(n)).scaleb(-18) for n in np.random.default_rng(4).integers(2**62, size=40)]
    assert values(as_parquet(cells, range(40)))[0] == list(map(float, cells))


@pytest.mark.parametrize("kind", ["csv", "blocks", "parquet", "decimal"])
def test_long_integers_are_exact(write, as_parquet, request, kind):
    x = [1_700_000_000_000_000_000 + 100 * step for step in range(5)]
    path = write("x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, Y, strict=True)) + "NA,9\n")
    if kind == "blocks":
        request.getfixturevalue("small_blocks")
    elif kind != "csv":
        dtype = pa.int64() if kind == "parquet" else pa.decimal128(30, 0)
        path = as_parquet(pa.array([*x, None], dtype), [*Y, 9])
    fit = linreg.fit_file(path)
    assert (fit.slope, fit.n_dropped) == (0.009, 1)


@pytest.mark.parametrize("kind", ["csv", "blocks", "parquet"])
@pytest.mark.parametrize("start", ["2024-03-01T12:00:00", "1969-12-31T23:59:59.999999998"])
def test_timestamps_are_exact_to_the_nanosecond(write, as_parquet, request, kind, start):
    x = np.datetime64(start, "ns") + np.arange(5)
    path = write("x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, Y, strict=True)))
    if kind == "blocks":
        request.getfixturevalue("small_blocks")
    fit = linreg.fit_file(as_parquet(x, Y) if kind == "parquet" else path)
    assert fit.slope == float(Fraction(9, 10) * 86_400 * 10**9)
    assert fit == linreg.fit(x, Y)


def test_a_workbook_keeps_milliseconds_and_long_integers(workbook):
    moments = [datetime.datetime(2024, 3, 1, 12, 0, 0, 1_000 * step) for step in range(5)]
    assert linreg.fit_file(workbook(*zip(moments, Y, strict=True))).slope == 0.9 * 86_400_000
    digits = [str(10**18 + 100 * step) for step in range(5)]
    assert linreg.fit_file(workbook(*zip(digits, Y, strict=True))).slope == 0.009


@pytest.mark.parametrize(
    ("spelling", "is_given"),
    [
        *((form, False) for form in ("%Y-%m-%dT%H:%M:%S.%f%z", "%d.%m.%Y %H:%M", "%B %d, %Y")),
        *((form, False) for form in ("%m/%d/%Y %I:%M:%S %p", "%d-%b-%Y", "%Y-%m")),
        *((form, True) for form in ("%d/%m/%y", "%Y%m%d%H", "%Y-%j", "%Y", "%a %d %b %Y")),
        ("%Y-%m-%d %H:%M:%S,%f", True),
    ],
)
def test_seeded_dates_read_as_strptime_reads_them(write, spelling, is_given):
    rng = np.random.default_rng(5)
    start = datetime.datetime(1500, 1, 1, tzinfo=datetime.timezone(datetime.timedelta(hours=-5)))
    cells = [f"{start + datetime.timedelta(days):{spelling}}" for days in rng.uniform(0, 5e5, 400)]
    path = write("x;y\n" + "".join(f"{cell};{row}\n" for row, cell in enumerate(cells)))
    moments = [datetime.datetime.strptime(cell, spelling) for cell in cells]
    options = {"date_format": spelling} if is_given else {}
    assert linreg.fit_file(path, **options) == linreg.fit(moments, range(400))
