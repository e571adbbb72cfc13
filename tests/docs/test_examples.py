"""Run the examples on every page. tests/support/pages.py says which blocks run, and how."""

import doctest
import re
import shutil

import pytest

from commands import python, run
from pages import TUTORIAL, blocks_of, follow, is_shown_by, shell
from samples import ROOT

README = ROOT / "README.md"
# The tutorial starts in an empty folder and asks Julia, so it has tests of its own.
PAGES = [README, *sorted(set(ROOT.glob("docs/**/*.md")) - {TUTORIAL})]


def texts(page, language):
    return [block.text for block in blocks_of(page) if block.language == language]


def for_pages(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def pages_with(language):
    return for_pages([page for page in PAGES if texts(page, language)])


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for folder in ("docs", "fixtures"):
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.setenv("PYTHON_JULIACALL_EXE", "none")
    return tmp_path


@pages_with("console")
def test_commands_print_what_the_page_shows(page, clone):
    follow(page, clone)


@pages_with("pycon")
@pytest.mark.usefixtures("clone")
def test_sessions_give_what_the_page_shows(page):
    session = "\n".join(texts(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(session, {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pages_with("python")
@pytest.mark.usefixtures("clone")
def test_code_runs(page):
    for code in texts(page, "python"):
        done = python("-c", code)
        assert (done.code, done.err) == (0, "")


@for_pages([page for page in PAGES if any("from" in block.options for block in blocks_of(page))])
def test_excerpts_are_in_their_files(page):
    for block in blocks_of(page):
        if "from" in block.options:
            assert block.text in (page.parent / block.options["from"]).read_text("utf-8")


@for_pages(sorted(ROOT.glob("docs/guides/*.md")))
def test_each_guide_has_an_example_that_runs(page):
    assert {block.language for block in blocks_of(page)} & {"console", "pycon", "python"}


def test_the_readmes_fit_runs(clone):
    line, model = re.findall(r"^linreg fit .*", "".join(texts(README, "sh")), re.M)
    assert "0.890524 to 1.70937" in shell(line, clone).stdout
    assert "petal_length:species[T.virginica]" in shell(model, clone).stdout
    assert (clone / "iris.png").exists()


def test_each_fault_shows_with_its_command():
    rows = re.findall(
        r"^\| (GLM.jl|scipy) .*`(parity check .*)` \|$",
        (ROOT / "docs/reference/faults.md").read_text("utf-8"),
        re.M,
    )
    assert len(rows) >= 5
    for culprit, command in rows:
        assert culprit in run(*command.split()).out.splitlines()[2]


@pytest.mark.parametrize(
    ("shown", "output", "is_match"),
    [
        ("a  b\n", "a      b\n", True),
        ("a\n...\nd\n", "a\nb\nc\nd\n", True),
        ("a ... d\n", "a b\nc d\n", False),
        ("a\n", "a\nb\n", False),
        ("x  14 right\n", "x  13 right\n", True),
        ("x  (only 8 right)\n", "x  (only 9 right)\n", False),
        ("x  2 right\n", "x  wrong: 2 right\n", False),
    ],
)
def test_an_example_may_leave_out_only_what_it_marks(shown, output, is_match):
    assert is_shown_by(shown, output) is is_match
