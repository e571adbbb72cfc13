import errno
import importlib.util
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import linreg

from commands import python, run
from samples import ARTICLE, CASES, IRIS, ROOT, X, Y


def test_json_has_the_quantities_at_its_top_level():
    assert (
        run("linreg", "fit", ARTICLE, "--json").json.items() >= linreg.fit(X, Y).as_dict().items()
    )
    assert run("linreg", "fit", CASES / "perfect.csv", "--json").json["slope_t"] == "Infinity"
    assert (
        run("linreg", "describe", CASES / "constant-y.csv", "--json").json["y"]["skewness"] == "NaN"
    )


def test_a_small_slope_keeps_its_digits(write):
    assert "0.0003 * x" in run("linreg", "fit", write("x,y\n0,0\n10000,3\n20000,6\n")).out


def test_describe_says_what_it_left_out():
    printed = run("linreg", "describe", IRIS).out
    assert "petal_width" in printed
    assert "Not numeric: species" in printed


@pytest.mark.parametrize("variant", ["precise", "manual"])
def test_predict_says_when_it_extrapolates(write, variant):
    path = write(ARTICLE.read_text() + "50,\n")
    printed = run("linreg", "fit", path, "--variant", variant, "--predict", 6.5, 15, -1).out
    assert "106.5 to 291.5" in printed
    assert [line.split()[0] for line in printed.splitlines() if "extrapolation" in line] == [
        "15",
        "-1",
    ]


def test_predicts_at_a_date(write):
    path = write("day,level\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n")
    assert (
        run("linreg", "fit", path, "--predict", "2024-01-10", "--json").json["predictions"][0][
            "predicted"
        ]
        == 10
    )
    assert (
        "from 2024-01-01 to 2024-01-03" in run("linreg", "fit", path, "--predict", "2024-01-10").out
    )


def test_reads_standard_input_under_an_ascii_locale():
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = python(
        "-m", "linreg", "fit", "-", "--article", stdin=ARTICLE.read_text(), **ascii_locale
    )
    assert done.out == (ROOT / "fixtures/article/manual.txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "absent.csv: No such file"),
        ([CASES], "Is a directory"),
        ([IRIS, "-x", "petal_lenght", "-y", "petal_width"], "Did you mean 'petal_length'?"),
        ([IRIS, "-x", "petal_width", "-y", "species"], "line 2, column 'species': 'setosa'"),
        ([ARTICLE, "--article", "--variant", "precise"], "no script for the precise variant"),
        ([ARTICLE, "--predict", "soon"], "can't predict at 'soon'"),
        ([ARTICLE, "--level", "95"], "between 0 and 1"),
        ([ARTICLE, "--plot", "out.csv"], "must end in"),
        ([ARTICLE, "--encoding", "klingon"], "no encoding named"),
        ([ARTICLE, "--decimal", "x"], "--decimal must be"),
        ([ARTICLE, "--sep", "ab"], "--sep must be"),
    ],
)
def test_an_error_names_its_cause_and_exits_with_2(arguments, cause):
    done = run("linreg", "fit", *arguments)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert "pip install matplotlib" in run("linreg", "fit", ARTICLE, "--plot", "out.png").err


@pytest.mark.parametrize("mishap", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_keeps_the_earlier_file(write, monkeypatch, mishap):
    def fail(descriptor):
        raise mishap

    picture = write("earlier", "out.svg")
    monkeypatch.setattr(os, "fsync", fail)
    assert run("linreg", "fit", ARTICLE, "--plot", picture).code == 2
    assert [file.read_text() for file in picture.parent.iterdir()] == ["earlier"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe.svg"
    os.mkfifo(pipe)
    # Holding it open for writing lets the reader end even if the command never writes to it.
    with ThreadPoolExecutor(1) as pool:
        received = pool.submit(pipe.read_bytes)
        with pipe.open("wb"):
            done = run("linreg", "fit", ARTICLE, "--plot", pipe)
    assert done.code == 0
    assert received.result().rstrip().endswith(b"</svg>")
    assert pipe.is_fifo()
