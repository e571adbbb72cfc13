"""`parity script` with the plain julia program and its standard library."""

import json
import shutil

import pytest

from commands import run
from samples import ROOT

EXAMPLE = ROOT / "docs/example"


def test_the_articles_summary_holds_live():
    done = run("parity", "script", EXAMPLE / "summary.jl", EXAMPLE / "summary.py", "--live")
    assert done.code == 0


def test_julia_prints_the_articles_summary_to_the_letter(tmp_path, write):
    for name in ("summary.jl", "article.csv"):
        shutil.copy(EXAMPLE / name, tmp_path)
    article = (ROOT / "fixtures/article/manual.txt").read_text("utf-8")
    port = write(f"print({article!r})", "port.py")
    assert run("parity", "script", tmp_path / "summary.jl", port, "--record").code == 0
    recording = tmp_path / "julia_recordings/summary.jl.json"
    assert json.loads(recording.read_text("utf-8"))["result"] == article.splitlines()


@pytest.mark.parametrize("changed", ["main.jl", "helper.jl", "data.csv"])
def test_replays_until_a_source_or_a_data_file_changes(write, changed):
    write("half(x) = x / 2", "helper.jl")
    script = write(
        'include("helper.jl")\n'
        'println("half: ", half(parse(Int, readline(joinpath(@__DIR__, "data.csv")))))',
        "main.jl",
    )
    command = ("parity", "script", script, write("print('half:   3.50')", "port.py"))
    assert run(*command, "--record", "--depends", write("7\n")).code == 0
    assert "recorded, Julia" in run(*command).out
    write("print('half: 3.6')", "port.py")
    assert run(*command).code == 1
    assert "3.5 is not 3.6" in run(*command).out
    write("8\n", changed)
    done = run(*command)
    assert done.code == 1
    assert f"{changed} has changed" in done.out


@pytest.mark.parametrize(
    ("julia", "port", "words"),
    [
        ('println(1); error("broken")', "print(1)", "broken"),
        ('println("done")', "print('done')", "no number was compared"),
        ("1 + 1", "print(1)", "a.jl printed nothing"),
        ("while true end", "print(1)", "stopped after 5 s"),
        ("println(1)", "print(1); 1 / 0", "ZeroDivisionError"),
        ("println(1)", "while True: print('x' * 10**6)", "more than the limit"),
    ],
)
def test_a_script_that_fails_or_prints_nothing_is_an_error(write, monkeypatch, julia, port, words):
    monkeypatch.setenv("PARITY_TIMEOUT", "5" if "while true" in julia else "120")
    done = run("parity", "script", write(julia, "a.jl"), write(port, "a.py"), "--live")
    assert done.code == 2
    assert words in done.err
    assert len(done.err.splitlines()) < 9


@pytest.fixture
def writers(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write('write("out.csv", "x,y\\n1,0.25\\n")', "a.jl")

    def compare(port, *options):
        return run("parity", "script", "a.jl", write(port, "a.py"), "--output=out.csv", *options)

    return compare


def test_compares_a_file_that_both_write(writers, write):
    right, wrong = (f"open('out.csv', 'a').write('x,y\\n1,{y}\\n')" for y in ("0.250", "0.26"))
    assert "2 numbers agree" in writers(right, "--record").out
    assert writers(right).code == 0
    done = writers(wrong)
    assert done.code == 1
    assert "In out.csv:\n0.25 is not 0.26" in done.out
    assert "it lacks other.csv" in writers(right, "--output=other.csv").out
    write('write("out.csv", "x,y\\n1,0.26\\n")', "a.jl")
    assert "line 2 was '1,0.25' and is '1,0.26'" in writers(wrong, "--record").out


@pytest.mark.parametrize("idle", ["a.jl", "a.py"])
def test_a_file_left_from_before_does_not_count_and_is_kept(writers, write, tmp_path, idle):
    earlier = write("x,y\n1,0.25\n", "out.csv")
    if idle == "a.jl":
        write("1", idle)
    done = writers("pass", "--live")
    assert done.code == 2
    assert f"{idle} did not write out.csv" in done.err
    assert earlier.read_text() == "x,y\n1,0.25\n"
    assert len(list(tmp_path.iterdir())) == 3


def test_the_recording_remembers_outputs_and_an_earlier_file_is_kept(writers, write):
    earlier = write("earlier rows", "out.csv")
    assert writers("open('out.csv', 'w').write('x,y\\n1,9\\n')", "--record").code == 1
    assert run("parity", "script", "a.jl", "a.py", "--record").code == 1
    assert earlier.read_text() == "earlier rows"


def test_data_of_the_same_name_in_another_folder_is_stale(porter, monkeypatch):
    porter.write("a.jl", '@info "error 0.25"\nprintln(readline("in"))')
    porter.write("a.py", "print(1)")
    porter.write("one/in", "1")
    porter.write("two/in", "2")
    command = ("parity", "script", "../a.jl", "../a.py")
    monkeypatch.chdir("one")
    assert run(*command, "--record", "--depends=in").code == 0
    assert "Not compared: what is written to stderr" in run(*command).out
    monkeypatch.chdir("../two")
    assert "in the current folder in is another file" in run(*command).out
