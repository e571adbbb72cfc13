"""Totals, means and other summary rows are refused, and rows of data are not."""

import re
import shlex

import numpy as np
import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

import linreg

from commands import run

ROWS = "n,x,y\na,1,2\nb,2,5\nc,4,6\n"


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (ROWS + "Total sales,7,13\n", 5),
        (ROWS + "Mean,2.3,4.3\n", 5),
        ("n,x,y\na,0,0.2\nb,1,0.1\nc,1,0.2\nd,1,0.4\nMean,0.8,0.2\n", 6),
        (ROWS + "All,2.3,13\n", 5),
        (ROWS + "World,7,13\n", 5),
        (ROWS + "Total sales,9,19\n", 5),
        (ROWS + ",2.333,4.333\n", 5),
        (ROWS + "TOTAL_ALL,7,13\n", 5),
        (ROWS + "Subtotal,7,4.1\n" + "d,1,3\n" * 9, 5),
        (ROWS + "d,1,3\n\n# a\n" * 70 + "North total,77,223\n" + "e,2,1\n" * 70, 215),
        ("n,x,y\na,1,1\nb,2,3\nc,3,2\n,6,6\n", 5),
        (ROWS + ",7,13\n", 5),
        (ROWS + "Total,7,13\n" + ",,\n" * 200, 5),
        (ROWS + "Total,7,13\n" + "a footnote\n" * 200, 5),
        (ROWS + "World,7,13\nSources: a, b, c, d\n", 5),
        (ROWS + "Summer,5,5\nTotal,12,18\n", 6),
        (ROWS + "TotalEnergies,5,5\nTotal,12,18\n", 6),
        ("x,y,n\n1,2,\n2,5,\n3,7,Total\n", 4),
        ("n,x,y\nWorld,7,13\na,1,2\nb,2,5\nc,4,6\n", 2),
        (ROWS + "Total,7,13\nd,1,1\ne,2,3\nTotal,3,4\n", 5),
    ],
    ids=lambda value: str(value)[20:50],
)
@pytest.mark.usefixtures("either_way")
def test_a_total_is_known_by_its_sums_or_its_label(write, content, line):
    with pytest.raises(linreg.DataError, match=f"line {line} (is a|holds the sums).* --lines"):
        linreg.fit_file(write(content))


@pytest.mark.parametrize(
    "content",
    [
        ROWS + "Total Recall,5,1\n",
        ROWS + "TotalEnergies,5,5\n",
        ROWS + "Max,5,9\n",
        "setting,x,y\nmin,600,12\nlow,900,21\nmedium,1300,38\nhigh,1700,61\nmax,2100,95\n",
        ROWS + "Max,3,6\nMin,2,5\n",
        ROWS + "Min,5,1\nMax,4,9\n",
        "n,x,y\na,1,2\nb,2,3\nc,3,5\n",
        "x,y\n0,0\n1,1\n2,2\n3,3\n",
        "n,x,y\na,1,5\nb,2,3\nTotal Recall,3,4\n" + "c,5,6\n" * 7,
        "x,y\n1,2.1\n2,4.2\n5,10.1\n8,16.4\n",
        "x,y\n250,0.11\n500,0.2\n750,0.33\n1500,0.61\n",
        "n,x,y\ntotal,1,5\ntotal,2,3\ntotal,3,4\ntotal,6,20\n" + "total,5,6\n" * 7,
        "x,y\n" + "".join(f"{2**power},{3 * 2**power}\n" for power in range(20)),
        "x,y\n" + "".join(f"{0.5**power},{3 * 0.5**power}\n" for power in range(20)),
    ],
    ids=range(14),
)
def test_data_is_not_taken_for_a_total(write, content):
    assert linreg.fit_file(write(content)).n == content.count("\n") - 1


@pytest.mark.parametrize("closing", ["Min,1,2\nMax,4,7\n", "MAX:,4,7\nmin.,1,2\n"])
def test_closing_extremes_are_refused(write, closing):
    with pytest.raises(linreg.DataError, match=r"line 5 is a '(Min|MAX:)' row.* --lines :4"):
        linreg.fit_file(write(ROWS + closing))


def test_the_advice_on_a_total_works_both_ways(write):
    path = write(ROWS + "World,7,13\n")
    assert [linreg.fit_file(path, lines=lines).n for lines in (":4", ":5")] == [3, 4]


@pytest.mark.usefixtures("either_way")
def test_seeded_tables_are_read_and_their_totals_refused(write):
    rng = np.random.default_rng(3)
    for _ in range(40):
        values = rng.lognormal(3, 1, (rng.integers(3, 30), 2)).round(2)
        rows = "u,v\n" + "".join(f"{u},{v}\n" for u, v in values)
        assert linreg.fit_file(write(rows)) == linreg.fit(*values.T)
        with pytest.raises(linreg.DataError, match=f"line {len(values) + 2} holds the sums"):
            linreg.fit_file(write(rows + "{:.2f},{:.2f}\n".format(*values.sum(axis=0))))


def test_a_nameless_subtotal_is_refused_in_the_middle(write):
    with pytest.raises(linreg.DataError, match="line 75 is a nameless summary row"):
        linreg.fit_file(write(ROWS + "d,1,3\n" * 70 + ",77,223\n" + "e,2,1\n" * 70))


def fits_by_advice(path, *options):
    """Return the fit that each `--lines` in the refusal leads to."""
    refusal = run("linreg", "fit", path, *options)
    assert refusal.code == 2
    advice = re.findall(r"--lines \d*:\d*(?: --header \d+)?", refusal.err)
    return [run("linreg", "fit", path, *shlex.split(words), "--json").json for words in advice]


@pytest.mark.parametrize(
    "content",
    [
        "health,x,y\npoor,1,2\ngood,2,5\ngood,3,6\naverage,4,9\n",
        "health,x,y\naverage,5,6\npoor,1,2\ngood,2,5\ngood,3,6\npoor,13,9\n",
        "zoning,x,y\nLow,1,2\nLow,2,5\nHigh,4,6\nC_all,2.33,9\nLow,5,3\n",
        "utilities,x,y\nNone,1,2\nSome,2,5\nGas,4,6\nAll public,7,4\n",
        ROWS + "Mean,9,1\n",
        ROWS + "Count Basie,3,8\n",
        "x,y\n0.5,1.5\n0,1\n0,1423989\n0,1423656\n",
    ],
    ids=range(7),
)
@pytest.mark.usefixtures("either_way")
def test_a_word_or_a_near_miss_does_not_make_a_summary(write, content):
    assert linreg.fit_file(write(content)).n == content.count("\n") - 1


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "Grand total", "Gesamt"])
def test_a_plain_total_needs_no_arithmetic_and_lines_overrules_it(write, label):
    path = write(ROWS + f"{label},3,1\n")
    assert [fit["n"] for fit in fits_by_advice(path)] == [3, 4]
    assert linreg.fit_file(path, lines=":5").n == 4


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(("order", "line"), [(1, 2), (-1, 4)])
def test_a_total_in_every_group_is_refused(write, order, line):
    groups = (
        [f"Total,{year},{year - 1980}\n", f"Men,{year},{year - 1987}\n", f"Women,{year},7\n"]
        for year in range(2000, 2020)
    )
    path = write("sex,x,y\n" + "".join(row for group in groups for row in group[::order]))
    with pytest.raises(linreg.DataError, match=f"line {line} is a 'Total' row, not data. Delete"):
        linreg.fit_file(path)


def test_a_total_at_both_ends_is_no_category(write):
    path = write("n,x,y\nTotal,3,1\n" + "d,1,3\ne,5,2\n" * 10 + "Total,3,1\n")
    assert [fit["n"] for fit in fits_by_advice(path)] == [20, 22]


def test_no_advice_cuts_off_only_the_last_of_many_totals(write):
    path = write("n,x,y\n" + ("d,1,3\ne,5,2\n" * 10 + "Total,3,1\n") * 3)
    assert "line 64 is a 'Total' row, not data. Delete it" in run("linreg", "fit", path).err


def test_total_may_be_one_category_among_others(write):
    rows = "Total,2,7\nAnnular,3,4\nPartial,5,1\nTotal,4,6\nAnnular,1,2\nTotal,6,5\n"
    assert linreg.fit_file(write("eclipse,x,y\n" + rows)).n == 6


def test_the_advice_on_a_first_row_keeps_the_header(write):
    path = write("n,u,v\nTotal,7,13\na,1,2\nb,2,5\nc,4,6\n")
    assert [(fit["x"], fit["n"]) for fit in fits_by_advice(path)] == [("u", 3), ("u", 4)]
    assert linreg.fit_file(path, lines="2:", header=1).n == 4


def test_skipping_a_row_of_units_does_not_make_the_total_below_it_data(write):
    path = write("n,u,v\nname,kg,cm\nTotal,7,13\na,1,2\nb,2,5\nc,4,6\n")
    with pytest.raises(linreg.DataError, match="line 3 is a 'Total' row"):
        linreg.fit_file(path, lines="3:", header=1)


@pytest.mark.usefixtures("either_way")
def test_no_advice_cuts_off_the_data_below_a_subtotal(write):
    path = write(ROWS + "Subtotal,7,13\n" + "d,1,3\n" * 20)
    assert [fit["n"] for fit in fits_by_advice(path)] == [24]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("summary", ["Total,7,13", "Mean,2.33,4.33"])
def test_the_advice_on_a_second_table_does_not_end_on_the_summary_of_the_first(write, summary):
    path = write(f"{ROWS}{summary}\nn,x,y\n" + "d,1,3\ne,5,2\n" * 20)
    assert fits_by_advice(path)[0]["n"] == 3


SUMMARIES = {
    "Total": np.sum,
    "Mean": np.mean,
    "Median": np.median,
    "Std dev": lambda values, axis: np.std(values, axis, ddof=1),
}


@pytest.mark.usefixtures("either_way")
@seed(17)
@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    data_seed=st.integers(0, 999),
    height=st.integers(4, 30),
    names=st.lists(st.sampled_from([*SUMMARIES, "Min and Max"]), min_size=1, unique=True),
    is_at_top=st.booleans(),
)
def test_following_the_advice_leaves_exactly_the_data(write, data_seed, height, names, is_at_top):
    values = np.random.default_rng(data_seed).lognormal(3, 1, (height, 2)).round(2)
    data = [f"row {index},{u},{v}\n" for index, (u, v) in enumerate(values)]
    statistics = SUMMARIES | {"Min": np.min, "Max": np.max}
    summaries = [
        "{},{:.2f},{:.2f}\n".format(label, *statistics[label](values, axis=0))
        for name in names
        for label in name.split(" and ")
    ]
    rows = summaries + data if is_at_top else data + summaries
    without, with_all = fits_by_advice(write("name,u,v\n" + "".join(rows)))
    assert (without["n"], without["slope"]) == (height, linreg.fit(*values.T).slope)
    assert with_all["n"] == len(rows)


STATES = [(18, 71.0), (36, 105.4), (69, 177.5), (89, 217.7), (17, 56.9), (68, 158.9), (78, 197.4)]
GROUPS = [
    [(81, 193.2), (61, 142.5), (74, 186.0), (40, 97.3)],
    [(25, 73.8), (85, 199.7), (66, 158.3), (15, 64.2)],
    [(40, 118.3), (38, 103.4), (25, 75.1), (71, 167.3)],
]


def named_rows(points):
    return "".join(f"place {x},{x},{y}\n" for x, y in points)


def row_of_means(label, points):
    return "{},{:.2f},{:.2f}\n".format(label, *np.mean(points, axis=0))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(("order", "line"), [(1, 9), (-1, 2)])
def test_an_end_row_with_the_means_is_refused_whatever_its_label(write, order, line):
    parts = [named_rows(STATES), row_of_means("United States", STATES)]
    path = write("name,x,y\n" + "".join(parts[::order]))
    assert f"line {line} holds the means of other rows" in run("linreg", "fit", path).err
    assert [fit["n"] for fit in fits_by_advice(path)] == [7, 8]


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("label", "finding"),
    [("East avg", "is a 'East avg' row, not data"), ("East", "holds the means of other rows")],
)
def test_the_means_of_groups_are_refused(write, label, finding):
    rows = (named_rows(group) + row_of_means(label, group) for group in GROUPS)
    path = write("name,x,y\n" + "".join(rows))
    assert f"line 6 {finding}. Delete it and any like it" in run("linreg", "fit", path).err
    assert [fit["n"] for fit in fits_by_advice(path)] == [15]


def test_the_labelled_means_of_groups_are_refused_at_evenly_spaced_x(write):
    groups = [[(dose, y) for dose, (_, y) in enumerate(group)] for group in GROUPS]
    path = write("name,x,y\n" + "".join(named_rows(g) + row_of_means("Mean", g) for g in groups))
    assert "line 6 is a 'Mean' row" in run("linreg", "fit", path).err


FACTORIAL = [(1.125, 20.31), (3.375, 41.77), (1.125, 22.93), (3.375, 47.19)]
ON_A_LINE = [(x, 3 * x + 0.125) for x in (1.375, 20.5, 47.25, 310.125)]


@pytest.mark.parametrize(
    "points",
    [
        pytest.param([*FACTORIAL, (2.25, 33.05)], id="a centre point"),
        pytest.param([*ON_A_LINE, (94.8125, 284.5625)], id="a perfect line"),
        pytest.param([*ON_A_LINE, (94.8125, 284.5625)] * 3, id="a perfect line in groups"),
        pytest.param([(x / 8, x**3 / 64) for x in (-99, -33, 33, 99, 0)] * 3, id="symmetry"),
        pytest.param([(10, 21), (20, 39), (30, 62), (40, 80), (50, 98), (30, 60)], id="even x"),
        pytest.param([(53.57, 140.69), *STATES, (53.57, 140.69)], id="gaps filled with means"),
        pytest.param([*STATES, (53.57, 140.69), *GROUPS[0]], id="one row in the middle"),
        pytest.param([*STATES, (53.57, 140.71)], id="a near miss"),
    ],
)
def test_a_row_at_the_means_is_data_if_a_design_or_chance_explains_it(write, points):
    path = write("name,x,y\n" + named_rows(points))
    assert run("linreg", "fit", path, "--json").json["n"] == len(points)
