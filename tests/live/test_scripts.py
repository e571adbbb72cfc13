"""`parity script` with the plain julia program and its standard library."""

import pytest

from parity.julia.scripts import run_julia

from commands import run
from samples import ROOT

pytestmark = pytest.mark.usefixtures("julia_program")
EXAMPLE = ROOT / "docs/example"


def test_the_articles_summary_holds_live():
    assert run_julia(EXAMPLE / "summary.jl").value == (
        ROOT / "fixtures/article/manual.txt"
    ).read_text("utf-8")
    assert (
        run("parity", "script", EXAMPLE / "summary.jl", EXAMPLE / "summary.py", "--live").code == 0
    )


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
