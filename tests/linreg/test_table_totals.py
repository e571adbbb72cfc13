import numpy as np
import pytest

import linreg

ROWS = "n,x,y\na,1,2\nb,2,5\nc,4,6\n"


@pytest.fixture(params=["by cell", "in blocks"])
def either_way(request):
    if request.param == "in blocks":
        request.getfixturevalue("small_blocks")


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (ROWS + "Total sales,7,13\n", 5),
        (ROWS + "Mean,2.3,4.3\n", 5),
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
