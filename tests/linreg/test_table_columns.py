"""What a table offers beside a fit: every usable column, typed values, and notes."""

import re
from fractions import Fraction

import numpy as np
import pytest

import linreg
from linreg.tables import open_table

from commands import run

COLUMNS = "n;big;day;rate;comma\n1;1;13/01/2024;10%;1,5\n2;2;14/01/2024;20%;2,5\n"


@pytest.mark.usefixtures("small_blocks")
def test_a_fault_in_one_column_leaves_the_others(write):
    rows = [f"{n},a,{'?' if n == 15 else n},1,1,,{'2024-01-01' * (n > 20)}\n" for n in range(25)]
    with open_table(write("good,name,bad,twin,twin,void,late\n" + "".join(rows)), (), {}) as table:
        (good, late), reasons = table.read_usable()
    assert good.values.tolist() == list(range(25))
    assert (late.is_dates, late.values[-1]) == (True, 19723)
    assert re.fullmatch(r"line 17, column 'bad': '\?' .* pass --na '\?'", reasons.pop("bad"))
    assert reasons == {"name": "holds text", "twin": "2 columns have this name", "void": "is empty"}


@pytest.fixture
def table(write):
    with open_table(write(COLUMNS), (), {}) as opened:
        opened.read_usable()
    return opened


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("n", " -1.5e1 ", -15),
        ("big", "1700000000000000001", 1700000000000000001),
        ("rate", "15%", 15),
        ("rate (%)", "15", 15),
        ("comma", "1,25", 1.25),
        ("comma", "1.25", 1.25),
        ("day", "02/01/1970", 1),
        ("day", "1970-01-02T00:00:00.000000001", 1 + Fraction(1, 86_400 * 10**9)),
    ],
)
def test_a_typed_x_is_exact(table, name, text, expected):
    assert table.typed_x(text, name).at(0) == expected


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
        ("rate", "$5", r"not in \$"),
        ("day", "2024-02-30", "no such date"),
        ("day", "2024", "it is a number"),
        ("day", "NA", "not a date"),
    ],
)
def test_a_typed_x_is_refused_with_the_cause(table, name, text, cause):
    with pytest.raises(linreg.DataError, match=cause):
        table.typed_x(text, name)


def test_a_typed_comma_needs_a_file_with_decimal_commas(write):
    assert "ambiguous" in run("linreg", "fit", write("x,y\n1,2\n2,5\n"), "--predict", "1,100").err


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("variant", ["precise", "manual"])
def test_a_repeated_far_off_value_is_mentioned(write, variant):
    y = np.where(np.arange(30) % 9 == 8, -99.99, 315.5 + np.arange(30))
    path = write("x,y\n" + "".join(f"{row},{value}\n" for row, value in enumerate(y)))
    (note,) = run("linreg", "fit", path, "--variant", variant, "--json").json["notes"]
    assert re.fullmatch("y is -99.99 in 3 rows, far from .* pass --na=-99.99", note)
    assert note in run("linreg", "fit", path, "--variant", variant).out
    fit = linreg.fit_file(path, na="-99.99")
    assert (fit.slope, fit.source.notes) == (1, ())


@pytest.mark.parametrize("x", [[0, 0, 1, 1], [0, 0, 1, 10, 100, 100], [-99, 1, 2, 3]])
def test_levels_and_single_outliers_are_not_mentioned(write, x):
    path = write("x,y\n" + "".join(f"{value},{row}\n" for row, value in enumerate(x)))
    assert linreg.fit_file(path).source.notes == ()


@pytest.mark.usefixtures("small_blocks")
def test_describe_takes_late_numbers_and_leaves_late_text(write):
    content = "a,late,note\n" + "1,,\n" * 20 + "2,5,hello\n"
    described = run("linreg", "describe", write(content), "--json").json
    assert {name: each["count"] for name, each in described.items()} == {"a": 21, "late": 1}
    assert "line 23, column 'a'" in run("linreg", "describe", write(content + "?,1,\n")).err
