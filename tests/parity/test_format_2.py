"""Recordings of format 2, in each of its forms, replay as they did."""

import shutil

import pytest

from commands import run
from samples import ROOT


@pytest.fixture(autouse=True)
def _format_2(pytester, monkeypatch):
    shutil.copytree(ROOT / "tests/support/format-2", pytester.path, dirs_exist_ok=True)
    monkeypatch.setenv("PYTHON_JULIACALL_EXE", "none")


def test_functions_and_hunts_replay(pytester):
    pytester.runpytest_subprocess("test_port.py").assert_outcomes(passed=18)


def test_models_replay(pytester):
    pytester.runpytest_subprocess("models").assert_outcomes(passed=4)


def test_a_script_replays(pytester):
    assert run("parity", "script", "table.jl", "table.py").code == 0
    (pytester.path / "factor.txt").write_text("3")
    assert "factor.txt has changed" in run("parity", "script", "table.jl", "table.py").out


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("parts/half.jl", "parts/half.jl has changed"),
        ("parts/new.jl", "parts/new.jl is new"),
        ("Mine/src/Mine.jl", "Mine/src/Mine.jl has changed"),
        ("factor.txt", "factor.txt has changed"),
    ],
)
def test_what_they_watched_still_makes_them_stale(pytester, name, words):
    (pytester.path / name).write_text("edited")
    result = pytester.runpytest_subprocess("test_port.py", "-k", "depends or developed")
    assert f"is stale: {words}" in result.stdout.str()
