"""What a table offers beside a fit: every usable column, and typed values."""

import re

import numpy as np
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import linreg
from linreg.io import open_table

from commands import run

COLUMNS = """\
n;big;day;rate;comma;y
1;1700000000000000000;17/12/1969;10%;1,5;-1
2;1700000000000000002;18/01/1970;20%;2,5;1
"""


@pytest.mark.usefixtures("small_blocks")
def test_a_fault_in_one_column_leaves_the_others(write):
    rows = [f"{n},a,{'?' if n == 15 else n},1,1,,{'2024-01-01' * (n > 20)}\n" for n in range(25)]
    with open_table(write("good,name,bad,twin,twin,void,late\n" + "".join(rows)), (), {}) as table:
        (good, late), reasons = table.read_usable()
    assert good.values.tolist() == list(range(25))
    assert (late.is_dates, late.values[-1]) == (True, 19723)
    assert re.fullmatch(r"line 17, column 'bad': '\?' .* pass --na '\?'", reasons.pop("bad"))
    assert reasons == {"name": "holds text", "twin": "2 columns have this name", "void": "is empty"}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("n", " -1.5e1 ", -33),
        ("big", "1700000000000000001", 0),
        ("rate", "15%", 0),
        ("rate (%)", "15", 0),
        ("comma", "1,25", -1.5),
        ("comma", "1.25", -1.5),
        ("day", "02/01/1970", 0),
        ("day", "1970-01-02T00:00:00.000000001", 1 / (16 * 86_400 * 10**9)),
    ],
)
def test_a_typed_x_is_exact(write, name, text, expected):
    done = run("linreg", "fit", write(COLUMNS), "-x", name, "-y", "y", "--predict", text, "--json")
    assert done.json["predictions"][0]["predicted"] == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("n", "1 100", "ambiguous"),
        ("comma", "1.100", "ambiguous"),
        ("n", "1 2", "several values"),
        ("n", "soon", "not a number"),
        ("n", "1e999", "not a finite"),
        ("n", "nan", "not a finite"),
        ("n", "2024-01-01", "is a date"),
        ("rate", "$5", "not in $"),
        ("day", "2024-02-30", "no such date"),
        ("day", "2024", "it is a number"),
        ("day", "NA", "not a date"),
    ],
)
def test_a_typed_x_is_refused_with_the_cause(write, name, text, cause):
    done = run("linreg", "fit", write(COLUMNS), "-x", name, "-y", "y", "--predict", text)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err


def test_a_typed_comma_needs_a_file_with_decimal_commas(write):
    assert "ambiguous" in run("linreg", "fit", write("x,y\n1,2\n2,5\n"), "--predict", "1,100").err


@pytest.mark.usefixtures("small_blocks")
def test_describe_takes_late_numbers_and_leaves_late_text(write):
    content = "a,late,note\n" + "1,,\n" * 20 + "2,5,hello\n"
    described = run("linreg", "describe", write(content), "--json").json
    assert {name: measures["count"] for name, measures in described.items()} == {"a": 21, "late": 1}
    assert "line 23, column 'a'" in run("linreg", "describe", write(content + "?,1,\n")).err


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("name", ["inf", "Inf", "infinity", "INF"])
@pytest.mark.parametrize("header", ["year,{}", "{},rate", "year {}", "# year {}"])
def test_a_column_may_be_called_inf(write, header, name):
    rows = "1,2\n2,5\n4,6\n" if "," in header else "1 2\n2 5\n4 6\n"
    fit = linreg.fit_file(write(f"{header.format(name)}\n{rows}"))
    assert fit == linreg.fit([1, 2, 4], [2, 5, 6])
    assert name in (fit.source.x_name, fit.source.y_name)


def test_inf_is_a_name_in_a_formula_but_never_data(write):
    path = write("year,inf,unem\n1,2,4\n2,5,3\n4,6,9\n5,1,1\n")
    assert run("linreg", "fit", path, "--formula", "unem ~ inf", "--json").json["x"] == ["inf"]
    for content in ("1,inf\n2,5\n3,4\n", "inf,inf\n2,5\n3,4\n", "x,y\n1,inf\n2,5\n3,4\n"):
        with pytest.raises(linreg.DataError, match=r"line [12]"):
            linreg.fit_file(write(content))


@seed(17)
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    titles=st.lists(st.sampled_from(["a", "b", "inf", "x", "y", ""]), min_size=3, max_size=3),
    order=st.permutations([0, 1, 2]),
)
def test_a_number_chooses_a_column_whatever_the_names(write, titles, order):
    values = np.array([[1, 2, 8], [2, 5, 3], [4, 6, 1], [7, 1, 2]])
    rows = "".join(f"{a},{b},{c},1\n" for a, b, c in values)
    path = write(",".join(titles) + ",last\n" + rows)
    x, y, _ = order
    assert linreg.fit_file(path, str(x + 1), str(y + 1)) == linreg.fit(values[:, x], values[:, y])


def test_a_name_comes_before_a_number(write):
    path = write("a,b,1\n1,2,8\n2,5,3\n4,6,1\n")
    assert linreg.fit_file(path, "1", "2", header=1) == linreg.fit([8, 3, 1], [2, 5, 6])
    with pytest.raises(linreg.DataError, match="no column is named '4'"):
        linreg.fit_file(path, "4", "2", header=1)


def test_numbers_choose_the_columns_of_a_model(write):
    path = write("a,b,w,y\n1,2,1,8\n2,5,2,3\n4,6,1,1\n7,1,3,2\n5,5,1,5\n")
    by_name = ["-x", "a", "b", "-y", "y", "--weights", "w", "--predict", "a=1,b=2"]
    by_number = ["-x", "1", "2", "-y", "4", "--weights", "3", "--predict", "1=1,2=2"]
    expected = run("linreg", "fit", path, *by_name, "--json").json
    assert run("linreg", "fit", path, *by_number, "--json").json == expected


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("rows", ["x,y\n1,2\n2,5\n4,6\n", "n,x,y\na,1,2\nb,2,5\nc,4,6\n"])
def test_markdowns_fences_are_no_rows(write, rows):
    assert linreg.fit_file(write(f"```csv\n{rows}```\n")) == linreg.fit([1, 2, 4], [2, 5, 6])
