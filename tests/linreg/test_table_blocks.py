"""Large files: what later rows settle, and polars against the cell-by-cell reader."""

import datetime
import random
from collections import Counter

import numpy as np
import pytest

import linreg
from linreg.io import open_table
from linreg.io.cells import missing
from linreg.io.cells.numbers import Numbers
from linreg.io.formats import blocks, source, text

from commands import python
from samples import ARTICLE


def minutes(days, spelling):
    start = datetime.datetime(2024, 1, 1)
    moments = (start + datetime.timedelta(minutes=row) for row in range(days * 1440))
    return "t,y\n" + "".join(f"{moment:{spelling}},{row}\n" for row, moment in enumerate(moments))


def test_day_and_month_stay_open_past_the_first_rows(write):
    path = write(minutes(2, "%m/%d/%Y %H:%M"))
    with pytest.raises(linreg.DataError, match=r"line 1442.* can't be told apart"):
        linreg.fit_file(path)
    assert linreg.fit_file(path, date_format="%m/%d/%Y %H:%M").slope == 1440


@pytest.mark.parametrize("spelling", ["%m/%d/%Y %H:%M", "%d/%m/%Y %H:%M"])
def test_the_thirteenth_settles_day_and_month(write, monkeypatch, spelling):
    path = write(minutes(13, spelling))
    assert linreg.fit_file(path).slope == 1440
    monkeypatch.setattr(text, "LOOK_AHEAD_BYTES", 1)
    with pytest.raises(linreg.DataError, match="--date-format"):
        linreg.fit_file(path)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("sep", "late", "expected"),
    [
        (";", ["1,234", "2,5"], [1.234, 2.5]),
        (";", ["1.234", "2.5"], [1.234, 2.5]),
        ("\t", ["1,234", "2,5"], [1.234, 2.5]),
        (";", ["1,234", "1,234.5"], [1234, 1234.5]),
        (",", ["2.5", '"1,234.5"'], [2.5, 1234.5]),
        (";", ["1,234", "7"], None),
    ],
)
def test_later_rows_settle_the_decimal_mark(write, sep, late, expected):
    cells = ["7"] * 20 + late
    path = write(f"x{sep}y\n" + "".join(f"{row}{sep}{cell}\n" for row, cell in enumerate(cells)))
    if expected:
        assert linreg.fit_file(path) == linreg.fit(range(22), [7] * 20 + expected)
    else:
        with pytest.raises(linreg.DataError, match=r"line 22.* decimal mark or a thousands mark"):
            linreg.fit_file(path)


SPELLINGS = [
    lambda rng: repr(rng.gauss(0, 1) * 10.0 ** rng.randint(-30, 30)),
    lambda rng: f"{rng.uniform(-5, 5):.25f}",
    lambda rng: str(rng.randint(-99, 99)),
    lambda rng: str(rng.randint(-(2**63), 2**63)),
    lambda rng: f"{rng.uniform(0, 99):.2f}".replace(".", ","),
    lambda rng: f"${rng.uniform(0, 9999):,.2f}",
    lambda rng: f"{rng.uniform(0, 99):.1f}%",
    lambda rng: str(np.datetime64(rng.randint(-(2**62), 2**62), "ns")),
    lambda rng: rng.choice(["a", "b c", '5"', "d,;e", "two\nlines", "#1"]),
]
ODD_CELLS = [
    *("", "NA", "nan", "NULL", " 1 ", "+1", "-0", "1.", ".5", "1e", "1E5", "inf", "1_0", "0x1"),
    *("1,234", "1.234", "1 234", "−1", "1e999", "9" * 25, "٣", "\0", '"', '""', ' "1"', '"1"2'),
]
ODD_LINES = ["", " ", "# words", "# 1", "#1", "1", "NA"]


def seeded_file(rng):
    sep, spellings = rng.choice(",;\t "), rng.choices(SPELLINGS, k=3)
    rate, end = rng.choice([0, 0.01, 0.03]), rng.choice(["\n", "\n", "\r\n", sep + "\n"])

    def cell(spelling):
        if rng.random() < rate:
            return rng.choice(ODD_CELLS)
        written = spelling(rng)
        return '"' + written.replace('"', '""') + '"' if {sep, "\n"} & {*written} else written

    def line():
        if rng.random() < rate:
            return sep.join([rng.choice(ODD_LINES)] * rng.randint(1, 4))
        return sep.join(map(cell, spellings))

    return end.join([sep.join("abc"), *(line() for _ in range(40))]), sep


def outcome(path, sep):
    try:
        with open_table(path, (), {"sep": sep, "header": 1}) as table:
            columns, reasons = table.read_usable()
    except linreg.DataError as error:
        return str(error)
    return reasons, [
        [
            (value.hex(), value == value and column.at(row))
            for row, value in enumerate(column.values)
        ]
        for column in columns
    ]


def test_polars_and_the_cell_reader_give_the_same_bits(write, monkeypatch):
    parse, parsed = blocks.BlockParser.parse, []

    def counted(*arguments):
        parsed.append(result := parse(*arguments))
        return result

    monkeypatch.setattr(blocks.BlockParser, "parse", counted)
    monkeypatch.setattr(text, "SAMPLE_LINES", 8)
    monkeypatch.setattr(source, "FIRST_BYTES", 400)
    monkeypatch.setattr(source, "BLOCK_BYTES", 400)
    for seed in range(100):
        content, sep = seeded_file(random.Random(seed))
        outcomes = []
        for threshold in (0, 2**30):
            monkeypatch.setattr(text, "POLARS_FROM_BYTES", threshold)
            outcomes.append(outcome(write(content), sep))
        assert outcomes[0] == outcomes[1], seed
    assert sum(map(bool, parsed)) > len(parsed) / 2


def test_shapes_settle_what_the_cells_themselves_would(write, monkeypatch):
    files = [seeded_file(random.Random(seed)) for seed in range(100, 200)]
    by_shape = [outcome(write(content), sep) for content, sep in files]
    monkeypatch.setattr(missing, "count_shapes", Counter)
    monkeypatch.setattr(Numbers, "_read_at_once", lambda self, cells: None)
    assert by_shape == [outcome(write(content), sep) for content, sep in files]


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["0,100", "0,250", "0,375"], {}, [0.1, 0.25, 0.375]),
        (["1,100", "1,250", "1,375"], {}, None),
        (["12", "-45", "-77"], {"na": "-45"}, [12, None, -77]),
    ],
)
def test_cells_that_differ_only_in_digits_are_told_apart(write, cells, options, expected):
    path = write("x;y\n" + "".join(f"{row};{cell}\n" for row, cell in enumerate(cells)))
    if expected:
        assert linreg.fit_file(path, **options) == linreg.fit(range(3), expected)
    else:
        with pytest.raises(linreg.DataError, match="decimal mark or a thousands mark"):
            linreg.fit_file(path, **options)


def test_a_small_file_loads_no_data_frame_library():
    code = f"import linreg, sys; linreg.fit_file({str(ARTICLE)!r}); print(*sys.modules)"
    loaded = set(python("-c", code).out.split())
    assert "linreg.io" in loaded
    assert not loaded & {"pandas", "polars", "pyarrow"}
