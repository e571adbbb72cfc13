import numpy as np
import pandas as pd
import pytest

import linreg

from commands import python, run
from samples import ARTICLE, IRIS

ROWS = """\
g,a,b,w,y
u,1,5,1,3
v,2,3,2,1
 u ,3,8,1,4
NA,4,1,3,1
v,5,9,0,5
"t, or s",6,2,2,9
"t, or s",7,7,1,2
u,8,,1,6
only,9,4,1,
v,10,4,,7
v,11,6,2,5
u,12,1,4,8
"""


@pytest.fixture
def frame(write):
    read = pd.read_csv(write(ROWS, "frame.csv"))
    return read.assign(g=read.g.str.strip())


def fitted(*arguments):
    done = run("linreg", "fit", *arguments, "--json")
    assert done.code == 0, done.err
    return done.json


@pytest.mark.parametrize("source", ["text", "blocks", "xlsx", "parquet"])
@pytest.mark.parametrize(
    ("options", "formula", "keywords"),
    [
        ("-x a b", "y ~ a + b", {}),
        ("-x a -x b --weights w", "y ~ a + b", {"weights": "w"}),
        ("-x a --counts w --no-intercept", "y ~ 0 + a", {"counts": "w"}),
        ("-x g", "y ~ g", {}),
        ("-x a g --no-intercept", "y ~ 0 + a + g", {}),
        ("--formula y~.-b --weights w", "y ~ g + a", {"weights": "w"}),
        ("--formula log(y)~g*a", "log(y) ~ g * a", {}),
    ],
)
def test_a_file_gives_the_bits_of_lm(request, write, frame, source, options, formula, keywords):
    path = write(ROWS)
    if source == "blocks":
        request.getfixturevalue("small_blocks")
    elif source != "text":
        path = path.with_suffix(f".{source}")
        (frame.to_excel if source == "xlsx" else frame.to_parquet)(path, index=False)
    figures = fitted(path, *options.split(), *([] if "~" in options else ["-y", "y"]))
    assert figures.items() >= linreg.lm(formula, frame, **keywords).as_dict().items()


def test_the_file_may_follow_the_predictors():
    assert fitted("-x", "x", ARTICLE) == fitted(ARTICLE)
    assert fitted("-x", "x", ARTICLE, "--degree", 2)["coef"] == {"Intercept": 5, "x": 4, "x^2": 3}
    assert "FILE" in run("linreg", "fit", "-x", "x").err


def test_a_line_loads_neither_flint_nor_formulaic():
    script = (
        "import sys, linreg.cli; linreg.cli.main(sys.argv[1:]);"
        "print({'flint', 'formulaic'} & set(sys.modules))"
    )
    assert python("-c", script, "fit", ARTICLE, "-x", "x").out.endswith("set()\n")


def test_a_comment_is_no_level_and_a_given_mark_is_missing(write, small_blocks):
    rows = "".join(f"{'ab?'[n % 3]},{n % 5}\n# a remark\n" for n in range(30))
    figures = fitted(write("g,y\n" + rows), "-x", "g", "--na", "?")
    assert (list(figures["coef"]), figures["n_dropped"]) == (["Intercept", "g[T.b]"], 10)


def test_a_parquet_boolean_is_still_a_number(tmp_path):
    pd.DataFrame({"x": [True, False, True], "y": [3, 1, 5]}).to_parquet(tmp_path / "a.parquet")
    assert fitted(tmp_path / "a.parquet", "-x", "x")["slope"] == 3


def test_predicts_by_name_and_warns_of_each_extrapolation(write, frame):
    model = linreg.lm("y ~ a + g", frame)
    expected = model.predict({"a": 20, "g": "t, or s"}, "prediction")
    path = write(ROWS)
    for options in (["-x", "a", "g", "-y", "y"], ["--formula", "y ~ a + g"]):
        options += ["--predict", "g=t, or s, A=20", "a=2,g=u"]
        far, near = fitted(path, *options)["predictions"]
        assert far["x"] == {"a": 20, "g": "t, or s"}
        assert (far["predicted"], far["prediction_upper"]) == (expected.value, expected.upper)
        assert (far["extrapolated"], near["extrapolated"]) == (True, False)
        assert (
            "20 is an extrapolation: a runs from 1 to 12"
            in run("linreg", "fit", path, *options).out
        )


def test_refuses_a_code_of_nines_in_any_predictor(write, small_blocks):
    rows = "".join(f"{n},{-99 if n % 9 == 4 else n % 7},{n % 5}\n" for n in range(30))
    path = write("a,b,y\n" + rows)
    assert "'b' has -99 in 3 rows" in run("linreg", "fit", path, "-x", "a", "b").err
    assert fitted(path, "-x", "a", "b", "--na=-99")["n"] == 27


@pytest.mark.parametrize(
    "formula",
    [
        "`price ($)` ~ log(`floor area`)",
        "price ~ log(Q('floor area'))",
        "price ~ . - `floor area` + log(`floor area`)",
    ],
)
def test_a_formula_takes_names_with_units_and_spaces(write, formula):
    figures = fitted(write("floor area,price\n1,$3\n2,$5\n4,$9\n7,$8\n"), "--formula", formula)
    line = linreg.fit(np.log([1, 2, 4, 7]), [3, 5, 9, 8])
    assert list(figures["coef"].values()) == [line.intercept, line.slope]


def test_a_formula_keeps_timestamps_exact(write):
    path = write("t,y\n" + "".join(f"2024-01-01T00:00:00.00000{n},{n * n}\n" for n in range(9)))
    assert fitted(path, "--formula", "y ~ t")["coef"]["t"] == fitted(path)["slope"]


@pytest.mark.parametrize("form", ["{}", "`+{}+`", "{{{}}}"])
def test_no_name_or_cell_is_run(write, form):
    code = form.format("print('ran')")  # which would spoil the JSON
    path = write(f"{code},y\n{code},1\nb,2\n{code},4\nb,7\n")
    for options in (["-x", code], ["--formula", "y ~ ."]):
        assert [abs(value) for value in fitted(path, *options)["coef"].values()][1:] == [2]


@pytest.mark.parametrize(
    "options", ["-x a -y y --degree 2", "--formula y~1", "-x a g -y y", "--formula y~g+a"]
)
def test_plots_only_the_rows_that_it_used(write, tmp_path, options):
    fitted(write(ROWS), *options.split(), "--weights", "w", "--plot", tmp_path / "out.svg")
    assert ("fitted model" if "degree" in options else "fitted y") in (
        tmp_path / "out.svg"
    ).read_text()


def test_a_bad_weight_is_placed_in_the_file_and_not_in_its_chunk(write, small_blocks):
    path = write("x,y,w\n" + "".join(f"{n},{n % 5},{-1 if n == 25 else 1}\n" for n in range(40)))
    assert "'w' is -1 in row 26 " in run("linreg", "fit", path, "--weights", "w").err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--degree 2 --article", "--article is for a plain line"),
        ("-x sepal_width petal_width --variant scipy", "can't go with several -x"),
        ("-x species -y petal_width --variant scipy", "line 2, column 'species'"),
        ("--formula a~b -x a", "can't go with -x"),
        ("--formula a~b -y a", "can't go with -y"),
        ("--formula a~b --degree 2", "can't go with --degree"),
        ("--formula a~b --no-intercept", "can't go with --no-intercept"),
        ("--weights a --counts b", "not allowed with"),
        ("-x sepal_width -y petal_width --degree 0", "from 1 to 30"),
        ("-x species -y petal_width --degree 2", "--degree needs numbers"),
        ("-x sepal_width SEPAL_WIDTH -y petal_width", "chosen twice"),
        ("-x sepal_width -y petal_width --counts sepal_length", "a count is whole"),
        ("-x sepal_width -y petal_width --weights species", "holds text"),
        ("--formula petal_width~specis", "Did you mean 'species'?"),
        ("--formula petal_widht~species", "Did you mean 'petal_width'?"),
        ("--formula petal_width~(", "doesn't work"),
        ("--formula petal_width", "must have the form"),
        ("--formula species~petal_width", "line 2, column 'species'"),
        ("--formula petal_width~species --predict rose", "only the levels"),
        ("--formula petal_width~species+sepal_width --predict 3", "name=value"),
        ("--formula petal_width~species+sepal_width --predict species=setosa", "'sepal_width'"),
        ("--formula petal_width~sepal_width --predict sepal_width=1,sepal_width=2", "twice"),
        ("--formula petal_width~sepal_width --predict petal_length=1", "not among"),
    ],
)
def test_an_error_names_its_cause_and_exits_with_2(options, cause):
    done = run("linreg", "fit", IRIS, *options.split())
    assert (done.code, done.out) == (2, "")
    assert cause in done.err


@pytest.mark.parametrize("source", ["text", "blocks", "xlsx", "parquet"])
@pytest.mark.parametrize("options", [["-x", "pain"], ["--formula", "y ~ pain"]])
@pytest.mark.parametrize("level", ["None", "none", "NONE"])
def test_the_level_none_keeps_its_rows(request, tmp_path, source, options, level):
    pain = [level] * 8 + ["Mild", "Severe", None, "Mild", "Severe"]
    data = pd.DataFrame({"pain": pain, "y": [1, 2] * 4 + [3, 7, 5, 4, 8]})
    suffix = source if source in ("xlsx", "parquet") else "csv"
    path = tmp_path / f"pain.{suffix}"
    getattr(data, {"xlsx": "to_excel"}.get(suffix, f"to_{suffix}"))(path, index=False)
    if source == "blocks":
        request.getfixturevalue("small_blocks")
    model = fitted(path, *options, "--predict", level)
    assert (model["n"], model["n_dropped"]) == (12, 1)
    assert model["r_squared"] == linreg.lm("y ~ pain", data).r_squared


def test_options_say_whether_a_level_is_missing(write):
    path = write("g,y\nNone,1\nNone,2\nNA,3\nNA,5\nEU,4\nEU,9\nAS,2\nAS,None\n")
    counts = [
        fitted(path, "-x", "g", *options)["n"]
        for options in ([], ["--na", "None"], ["--not-na", "NA"], ["--not-na", "g=NA"])
    ]
    assert counts == [5, 3, 7, 7]
