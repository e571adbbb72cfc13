import contextlib
import datetime
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import linreg
from linreg.io import open_table

from commands import run

LENGTH, MASS = [1.5, 2.25, -3.0, 4.0], [1200.5, 3.0, 0.125, 7.0]
ROWS = "1.5,1200.5\n2.25,3\n-3,.125\n4,7\n"
CLEAN = "length,mass\n" + ROWS
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(path, x=None, y=None, **options):
    """Return the value of every cell, which no fit shows."""
    with open_table(path, (x, y), options) as table:
        return [column.values.tolist() for column in table.read_pair(x, y)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n,\n  \n"),
        CLEAN.replace("-", "−"),
        CLEAN.replace("1200.5", '"1,200.5"'),
        '"' + CLEAN.replace(",", '","').replace("\n", '"\n"') + '",""\n',
        EUROPEAN,
        EUROPEAN.replace("1200", "1.200"),
        EUROPEAN.replace("1200", "1\u00a0200"),
        "sep=;\n" + EUROPEAN,
        '# a comment, with "a quote\n#\n' + CLEAN,
        "A title\n" + CLEAN,
        "A title, with a comma\n\nRows:,4\n\n" + CLEAN,
        "Title,\n,\n" + CLEAN,
        "# length,mass\n" + ROWS,
        ROWS,
        CLEAN.replace(",", "   "),
        "% made by a program\n% " + CLEAN.replace(",", " "),
        "# " + CLEAN.replace(",", " ", 1).replace(",", "\t"),
        "Some words above\nand more of them\n-------\n" + ROWS.replace(",", "  "),
        "Station 12 of 30\n=====\nlength mass\n------ ----\n" + ROWS.replace(",", " "),
        "Length (cm)   Mass (kg)\n" + ROWS.replace(",", " "),
        EUROPEAN.replace(";", " "),
        "A title\n\n" + ROWS,
        CLEAN.replace("\n4", "\n# 9,9\n# words\n4"),
        '"length" "mass"\n"1" 1.5 1200.5\n"2" 2.25 3\n"3" -3 .125\n"4" 4 7\n',
        "c,u,v\n" + "".join(f"#ff000{n},{row}\n" for n, row in enumerate(ROWS.split())),
        CLEAN.replace("length", "größe €").encode("cp1252"),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        "# no header\n" + ROWS,
        'note,length,mass\n"a\nb",1.5,1200.5\n5" nail,2.25,3\n"c, d",-3,.125\n,4,7\n',
    ],
)
def test_reads_a_file_as_people_save_it(write, content):
    assert linreg.fit_file(write(content)) == linreg.fit(LENGTH, MASS)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('x,y\n1,"1,234"\n2,5\n', {"thousands": ","}, [1234, 5]),
        ('x,y\n1,"1,234"\n2,5\n', {"decimal": ","}, [1.234, 5]),
        ("x;y\n1,5;1.336\n2;5,5\n", {"thousands": "."}, [1336, 5.5]),
        ("x   y\n1   2\n2   5\n", {"sep": " "}, [2, 5]),
        ("x,y\n1,***\n2,-9.990\n3,4\n", {"na": ["***", "-9.99"]}, [np.nan, np.nan, 4]),
        ("x,y\nNA,NA\n,\n2,\n3,nULL\n4,1\n", {}, [np.nan, np.nan, np.nan, 1]),
        ("größe,y\n1,2\n2,5\n".encode("cp1252"), {"encoding": "cp1252"}, [2, 5]),
        ("x,y\n1,2\n2,5\n".encode("utf-16"), {"encoding": "utf-16"}, [2, 5]),
        ("land,2019,2020\na,1,2\nb,2,5\n", {"header": 1}, [2, 5]),
        ("land,2019,2020\na,1,2\nb,2,5\n", {"x": "2019", "y": "2020"}, [2, 5]),
        ("1,2,3\n4,5,6\n", {"x": "1", "y": "3"}, [3, 6]),
        (" Y ,id, X\n2,1,1\n5,2,2\n", {}, [2, 5]),
        ("Petal  Length,b,c\n2,1,1\n5,2,2\n", {"x": "b", "y": "petal_length"}, [2, 5]),
        ("order,a,b\n#1001,1,2\n#1002,2,5\n", {}, [2, 5]),
        ("level,day\n2,20240131\n5,20240201\n", {"date_format": "%Y%m%d"}, [2, 5]),
        ("x,y\ns,m\n1,2\n2,5\nSource: us\n", {"header": 1, "lines": "3:4"}, [2, 5]),
        ("Data: y x\n1 2\n2 5\n", {"lines": "2:"}, [2, 5]),
        ("# t a b\n1 10 7\n2 30 5\n3 20 1\n", {"x": "t", "y": "a"}, [10, 30, 20]),
        ("# t a b\n1 10 7\n2 30 5\n3 20 1\n", {"x": "t", "y": "a", "sep": " "}, [10, 30, 20]),
        ("# year month mean\n#  CO2 in ppm, dry air\n1 7 2\n2 7 5\n", {"x": "1", "y": "3"}, [2, 5]),
        ("% change,b\n2,1\n5,2\n", {"x": "b", "y": "% change"}, [2, 5]),
        ("# y x\n# m s\n2 1\n5 2\n", {}, [2, 5]),
        ('"a\nb",c\n1,2\n2,5\n', {"header": 1}, [2, 5]),
        ("0,1\n1,3\n2,5\n", {}, [1, 3, 5]),
        ("0,1\n1,1\n0,1\n1,0\n", {}, [1, 1, 1, 0]),
        ("0,100\n0.1,60.6\n0.2,36.8\n0.3,22.3\n", {}, [100, 60.6, 36.8, 22.3]),
        (
            "n     x    y\na     1    2\nb 10000    5\nc 3 4\nd     4    9\ne     5    1\n",
            {},
            [2, 5, 4, 9, 1],
        ),
        ("kind,a,b\ntotal,1,2\ntotal,2,5\n", {}, [2, 5]),
    ],
)
def test_options_and_names_settle_the_rest(write, content, options, expected):
    np.testing.assert_array_equal(read(write(content), **options)[1], expected)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("x,y\n", "no rows below"),
        ("a,b,c\n1,2,3\n", "choose the columns with -x and -y from 'a', 'b', 'c'"),
        ("x,x,y\n1,2,3\n", "2 columns are named 'x'"),
        ("x,y\n1,2\n2,***\n3,4\n", r"line 3, column 'y': '\*\*\*' .* --na '\*\*\*'"),
        ("x,y\n1,True\n2,False\n", "line 2, column 'y': 'True'"),
        ("x,y\n1,2\n2,inf\n", "line 3, column 'y': 'inf'"),
        ("x,y\n1,2\n2,1e999\n", "too large"),
        ("x,y\n1,2\n2,1_0\n", "'1_0'"),
        ("x,y\n1,2\n2,1\x002\n", "line 3"),
        ("x;y\n1,5;2,5\n2,5;1.336\n", "line 3, column 'y': '1.336' .* --thousands '.'"),
        ("x;y\n1;1.336\n2;2.500\n", "line 2, column 'y': '1.336' could have"),
        ('x,y\n1,"1,234"\n2,5\n', "'1,234' could have a decimal mark or a thousands mark"),
        ("x,y\n1,1,234\n2,5\n3,6\n", "line 2 has 3 fields"),
        ("x,y,\n1,2,\n2,1,234\n3,6,\n", "line 3 has 3 fields"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "2 names, but most rows have 4 fields"),
        ('n,x,y\n"a,1,2\nb,2,3\n"c",3,4\nd,4,5\n', "line 2 has an unclosed quote"),
        ("1,2x\n2,3\n3,4\n", "could be the header or data"),
        ("land,2019,2020\na,1,2\nb,2,5\n", "could be the header or data"),
        ("country,2010,2020\nA,1,1\nB,2,3\nC,3,2\n", "line 1 .* header or data"),
        ("Source,Bank,\n\ncountry,2010,2020\nA,1,1\nB,2,3\n", "line 3 .* header or data"),
        ("Title\ncountry,2010,2020\nA,1,1\nB,2,3\n", "line 2 .* header or data"),
        ("dose,0.1,0.5\nA,10,11\nB,12,13\nC,13,12\n", "header or data"),
        ("0,1\n0.5,1.5\n2.5,3.5\n", "header or data"),
        ("0,1\n5,12\n7,15\n9,22\n", "header or data"),
        ("0,1\n1,30\n2,35\n3,47\n", "header or data"),
        ("x y\n1 2 # ok\n2 5\n3 4\n", "line 2 .* Move its comment"),
        (",0,1\n0,5,2\n1,7,3\n", "header or data"),
        ("x  y  z\n1  2  3\n2     4\n3  4  5\n", "line 3 has 2 fields.* blank cell"),
        ("Data: y x\n1 2\n2 5\n", "pass --lines 2:"),
        ("x t y\n2024-01-01 10:00 1\n2024-01-02 11:00 2\n", "times in the next column"),
        ("x,y\n1,2\n2,5\nSource: us\n", "line 4.* pass --lines :3$"),
        ("x,y\n1,2\n2,5\nNotes: a, b, c\n", "line 4.* pass --lines :3$"),
        ("x,y\ns,m\n1,2\n2,5\n", "line 2.* pass --lines 3:"),
        ("x,y\n1,2\n2,about 5\n3,4\n", "'about 5' is not a finite number. Correct the cell$"),
        ("x,y\n1,2\n2,n.d.\n3,4\n", "pass --na n.d.$"),
        ("n,x,y\na,1,2\n# bad,100,-50\nb,2,5\n", "line 3 .* a comment or a row"),
        ("#ff0000,1,1\nred,2,3\nblue,3,2\n", "line 1 .* a comment or a row"),
        ("x,y\n1,$5\n2,€6\n3,$7\n", "'€6' has '€', but the column has '\\$'"),
        ('x,y\n1,"1,2$34.5"\n2,$5\n3,$6\n', "line 2, column"),
        ("x,y\n1,10%\n2,0.2\n3,30%\n", "'0.2' has no unit"),
        ("size,mass\ncm,kg\n1,2\n2,3\n3,5\n", "lines 1 and 2 both look like the header"),
        ("n,x,y\na,1,2\nb,2,3\nTotal,3,5\n\n", "line 4 is a 'Total' row"),
        ("x,y\n01/02/2024,1\n03/02/2024,2\n", "day and month can't be told apart"),
        ("x,y\n01/22/24,1\n03/02/24,2\n", "--date-format"),
        ("x,y\n2024-01-01,1\n2024-02-30,2\n2024-03-01,2\n", "line 3, column 'x': '2024-02-30'"),
        ("x,y\n2024-01-01,1\ntoday,2\n2024-03-01,2\n", "line 3, column 'x': 'today'"),
        (b"\x81\x8d,y\n1,2\n3", "--encoding"),
        pytest.param("x,y\n" + "1" * 2**21, "longer than the limit", id="a huge line"),
    ],
)
def test_refuses_with_the_cause(write, content, cause):
    with pytest.raises(linreg.DataError, match=cause):
        linreg.fit_file(write(content))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("row", ["Route 66     4", "Route 66  4", "A  1 200     "])
def test_a_space_in_a_cell_does_not_hide_a_blank_one(write, row):
    for place in range(12):
        rows = ["Aa        1  2"] * 11
        rows.insert(place, row)
        with pytest.raises(linreg.DataError, match=f"line {place + 2} doesn't line up"):
            linreg.fit_file(write("name      x  y\n" + "\n".join(rows)))


@pytest.mark.filterwarnings("error")
def test_huge_values_in_a_file_with_no_header_give_no_warning(write):
    path = write("1,1e308\n2,-1e308\n3,4\n4,6\n")
    assert run("linreg", "describe", path, "-x", "1", "--json").json["column 1"]["count"] == 4


def test_a_thousands_mark_stands_only_between_groups(write):
    with pytest.raises(linreg.DataError, match="line 3"):
        linreg.fit_file(write("x;y\n1;1.336\n2;1.5\n"), thousands=".")


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%SZ"],
)
def test_dates_in_any_clear_spelling_are_days(write, spelling):
    rows = "".join(f"{day},{datetime.date(2024, 1, day):{spelling}}\n" for day in (2, 3, 25))
    assert linreg.fit_file(write("level,when\n" + rows)) == linreg.fit(
        [19724, 19725, 19747], [2, 3, 25]
    )


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ",")])
def test_cells_parse_as_float_does(write, sep, decimal):
    rng = np.random.default_rng(1)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-320, 300, 20_000)
    cells = [(repr(value), f"{value % 1e6:.25f}") for value in values.tolist()]
    content = f"x{sep}y\n" + "".join(f"{a}{sep}{b}\n" for a, b in cells).replace(".", decimal)
    assert read(write(content)) == [list(map(float, column)) for column in zip(*cells, strict=True)]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("bad", "cause"), [("1,2,a,3", " has 4 fields"), ("1,?,a", ", column 'y'")]
)
def test_a_fault_is_found_on_any_line_of_any_block(write, bad, cause):
    for place in range(25):
        rows = ['10,20,"two\nlines"', "", *["10,20,a"] * 25]
        rows.insert(2 + place, bad)
        with pytest.raises(linreg.DataError, match=f"line {place + 5}{cause}"):
            linreg.fit_file(write("x,y,note\n" + "\n".join(rows)))


@pytest.mark.usefixtures("small_blocks")
def test_a_total_row_is_refused_wherever_the_blocks_end(write):
    for rows in range(2, 25):
        with pytest.raises(linreg.DataError, match=f"line {rows + 2} is a 'Total' row"):
            linreg.fit_file(write("n,x,y\n" + "a,10,20\n" * rows + "Total,3,5\n"))


NUMBERS = st.one_of(st.integers(-999, 999).map(float), st.floats(-1e9, 1e9), st.just(np.nan))


@pytest.mark.usefixtures("small_blocks")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(
        st.tuples(NUMBERS, NUMBERS, st.sampled_from(["a", '"b,;\t"', '"c\nd"', ""]), st.booleans()),
        max_size=15,
    ),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "Title\n", "# one, two; three\n\n", "\ufeff"]),
)
@example(rows=[(0.0, np.nan, "a", False)], marks=",.", line_end="\n", title="Title\n")
def test_any_layout_reads_back(write, rows, marks, line_end, title):
    sep, decimal = marks
    rows = [(0.5, 1.5, "a", False), *rows]
    lines = [
        sep.join([repr(x).replace(".", decimal), repr(y).replace(".", decimal), note]) + "\n" * gap
        for x, y, note, gap in rows
    ]
    content = title + "\n".join([sep.join(["u", "v", "note"]), *lines])
    every_value = [repr(value) for row in rows for value in row[:2]]  # one may be all nines
    found = read(write(content.replace("\n", line_end)), not_na=every_value)
    np.testing.assert_array_equal(found, [[row[0] for row in rows], [row[1] for row in rows]])


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from(
            [*'xy12,,;\t\n\n\n". #-e\0é', "NA", "sep=", "2024-01-02", "1,2\n", "x,y\n"]
        ),
        max_size=25,
    )
)
def test_any_text_gives_a_fit_or_a_data_error(write, pieces):
    with contextlib.suppress(linreg.DataError):
        assert linreg.fit_file(write("".join(pieces))).n >= 2


@pytest.mark.usefixtures("small_blocks")
def test_streaming_gzip_and_parquet_give_the_bits_of_one_fit(write, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(60, 2)), columns=["a", "b"])
    frame.loc[7, "b"] = None
    frame.to_parquet(tmp_path / "data.parquet")
    packed = write(gzip.compress(frame.to_csv(index=False).encode()), "data.CSV.GZ")
    assert (
        linreg.fit_file(packed)
        == linreg.fit_file(tmp_path / "data.parquet")
        == linreg.fit(frame.a, frame.b)
    )
    for name in ("cut.csv.gz", "cut.parquet", "cut.xlsx"):
        with pytest.raises(linreg.DataError, match="is not"):
            linreg.fit_file(write(packed.read_bytes()[:-30], name))


@pytest.mark.parametrize(
    ("cells", "name", "expected"),
    [
        (["10%", "-2.5 %"], "v (%)", [10, -2.5]),
        (["$1,030.00", "-$5", "$-6"], "v ($)", [1030, -5, -6]),
        (["1.030,00 €", "5,50\u00a0€"], "v (€)", [1030, 5.5]),
    ],
)
def test_a_unit_goes_into_the_name(write, cells, name, expected):
    path = write("u;v\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells)))
    for asked in ("v", name, None):
        fit = linreg.fit_file(path, "u", asked)
        assert (fit.source.y_name, fit) == (name, linreg.fit(range(len(cells)), expected))


@pytest.mark.parametrize("name", ["t °C", "−Δ €", "µ±", "温度"])
def test_utf8_is_never_taken_for_windows_1252(write, name):
    assert linreg.fit_file(write(f"{name};£\n1;2\n2;5\n")).source.x_name == name


@pytest.mark.parametrize("lines", ["5", "0:", "4:2", "a:b", "-1:"])
def test_lines_must_be_a_range(write, lines):
    with pytest.raises(linreg.DataError, match="--lines must be FIRST:LAST"):
        linreg.fit_file(write(CLEAN), lines=lines)


@pytest.mark.usefixtures("small_blocks")
def test_lines_are_counted_across_blocks(write):
    path = write("u,v\r\n" + "".join(f"{line},7\r\n" for line in range(2, 30)))
    for first in range(2, 28):
        kept = read(path, "u", "v", header=1, lines=f"{first}:{first + 2}")[0]
        assert kept == [first, first + 1, first + 2]


@pytest.mark.usefixtures("small_blocks")
def test_a_stray_quote_is_read_wherever_the_blocks_end(write):
    for place in range(20):
        notes = ["a"] * place + ['5" pipe', "b", '"two\nlines"', '"x"', '6" pipe', "c"]
        content = "x,y,n\n" + "".join(f"{row},7,{note}\n" for row, note in enumerate(notes))
        assert read(write(content))[0] == list(range(len(notes)))


@pytest.mark.usefixtures("either_way")
def test_a_units_letter_is_kept_in_an_exponent(write):
    path = write("x,y\n1,EC$2E1\n2,EC$4\n3,-EC$7\n")
    assert linreg.fit_file(path) == linreg.fit([1, 2, 3], [20, 4, -7])
