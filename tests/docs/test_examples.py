"""Run the examples in the docs.

`python` and `pycon` blocks run, and so do `console` blocks, in which ... stands for any text.
`sh` blocks install or serve. `py` and `text` blocks are excerpts.
"""

import doctest
import re
import shutil
import subprocess

import pytest

from commands import python, run
from samples import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def in_a_clone(tmp_path, monkeypatch):
    for folder in ("docs", "fixtures"):
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


def shell(command):
    return subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", check=False)


def as_pattern(text):
    # Digits of agreement move by one with the processor's BLAS kernel.
    text = re.sub(r" +\d+ (?=right)| +\d+$", "...", text, flags=re.M)
    return ".*?".join(map(re.escape, text.split("...")))


@pages_with("console")
def test_commands_print_what_the_page_shows(page):
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, expected = step.partition("\n")
            done = shell(command)
            assert done.returncode == 0, done.stderr
            assert re.fullmatch(as_pattern(expected), done.stdout, re.S), done.stdout


@pages_with("pycon")
def test_sessions_give_what_the_page_shows(page):
    test = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pages_with("python")
def test_code_runs(page):
    for block in blocks(page, "python"):
        assert python("-c", block)[::2] == (0, "")


def test_the_readmes_fit_runs(tmp_path):
    line, model = re.findall(r"^linreg fit .*", "".join(blocks(PAGES[0], "sh")), re.M)
    assert "0.890524 to 1.70937" in shell(line).stdout
    assert "petal_length:species[T.virginica]" in shell(model).stdout
    assert (tmp_path / "iris.png").exists()


def test_each_fault_shows_with_its_command():
    rows = re.findall(
        r"^\| (GLM.jl|scipy) .*`(parity check .*)` \|$",
        (ROOT / "docs/verdicts.md").read_text("utf-8"),
        re.M,
    )
    assert len(rows) >= 5
    for culprit, command in rows:
        assert culprit in run(*command.split()).out.splitlines()[2]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
