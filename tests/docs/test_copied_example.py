"""A user starts from a copy of docs/example, in a folder that holds nothing else of ours."""

import shutil

import pytest

from commands import python
from samples import CASES, ROOT

EXAMPLE = ROOT / "docs/example"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "mine", ignore=shutil.ignore_patterns("__pycache__"))


def test_its_checks_replay(copy):
    done = python("-m", "pytest", cwd=copy, PYTHON_JULIACALL_EXE="none")
    assert "4 passed" in done.out, done.out


def test_its_script_replays(copy):
    command = ("-m", "parity", "script", "summary.jl", "summary.py")
    done = python(*command, cwd=copy, PYTHON_JULIACALL_EXE="none")
    assert done.out.startswith("HOLDS: the text and 26 numbers agree (recorded"), done


@pytest.mark.parametrize("name", ["article.csv", "iris.csv"])
def test_its_data_is_the_fixture_of_that_name(name):
    assert (EXAMPLE / name).read_text() == (CASES / name).read_text()
