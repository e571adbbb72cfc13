"""The function that is judged is the one that was named."""

import os
import py_compile
import sys

import pytest

import linreg
import parity

from commands import run
from samples import X, Y

RIGHT, WRONG = (f"def fit(x, y): return dict(slope={slope})\n" for slope in (40, 41))


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_all(contents):
        for name, text in contents.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)

    return write_all


def check(address):
    return run("parity", "check", "--case", "article", "--candidate", address)


@pytest.mark.parametrize(
    ("address", "contents"),
    [
        ("linreg.py:fit", {"linreg.py": WRONG}),
        ("linreg:fit", {"linreg.py": WRONG}),
        ("linreg:fit", {"linreg/__init__.py": "from .core import fit", "linreg/core.py": WRONG}),
        ("src/linreg.py:fit", {"src/linreg.py": WRONG}),
        ("time.py:fit", {"time.py": WRONG}),
        ("my-fit.v2.py:fit", {"my-fit.v2.py": WRONG}),
        ("mine.py:fit", {"mine.py": WRONG, "mine/__init__.py": RIGHT}),
        ("src/mine.py:fit", {"src/mine.py": "from linreg import fit", "src/linreg.py": WRONG}),
        (
            "mine:fit",
            {
                "mine.py": "def fit(x, y): import linreg; return linreg.fit(x, y)",
                "linreg.py": WRONG,
            },
        ),
    ],
)
def test_a_module_of_the_same_name_does_not_stand_in(files, address, contents):
    files(contents)
    search_path = sys.path.copy()
    done = check(address)
    assert done.code == 1
    assert f"{address} 41.0" in done.out
    assert (sys.modules["linreg"], sys.path) == (linreg, search_path)


def test_a_missing_file_is_an_error(files):
    done = check("linreg.py:fit")
    assert done.code == 2
    assert "there is no file linreg.py" in done.err


@pytest.mark.parametrize("edited", ["mine.py", "helper.py", "package/core.py", "folder/core.py"])
@pytest.mark.parametrize("address", ["mine.py:fit", "mine:fit"])
def test_bytecode_from_before_an_edit_is_not_run(files, tmp_path, edited, address):
    module = edited.removesuffix(".py").replace("/", ".")
    files({"package/__init__.py": "", "mine.py": f"from {module} import fit"} | {edited: RIGHT})
    py_compile.compile(edited, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert check(address).code == 0
    written = (tmp_path / edited).stat().st_mtime_ns
    files({edited: WRONG})
    os.utime(edited, ns=(written, written))
    assert check(address).code == 1


def test_a_candidate_may_use_our_linreg_and_dataclasses(files):
    files(
        {
            "mine.py": "from __future__ import annotations\nimport dataclasses, linreg\n"
            "@dataclasses.dataclass\nclass Line: slope: float\n"
            "def fit(x, y): return Line(linreg.fit(x, y).slope)"
        }
    )
    assert check("mine.py:fit").code == 0


def test_the_test_that_hunt_writes_names_the_file(files, monkeypatch):
    files({"linreg.py": WRONG, "elsewhere/empty.txt": ""})
    out = run("parity", "hunt", "--candidate", "linreg:fit", "--examples", 3).out
    assert "assert_right('linreg.py:fit', x, y)" in out
    with pytest.raises(AssertionError, match="slope is wrong"):
        parity.assert_right("linreg.py:fit", X, Y)
    monkeypatch.chdir("elsewhere")
    with pytest.raises(parity.ParityError, match="there is no file"):
        parity.assert_right("linreg.py:fit", X, Y)
