"""Every check that was begun has a row in pytest's report, and is counted as what it was."""

import json
import shutil
import sys

import pytest

from samples import ROOT

WRONG = "return 1.0"
C_EXIT = "ctypes.CDLL(None).exit(0)"
only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it calls Linux's C library")


@pytest.fixture
def review(pytester, monkeypatch):
    """Run two recorded checks, with `spread` redefined, and return the JSON report."""
    shutil.copytree(ROOT / "tests/support/format-1", pytester.path, dirs_exist_ok=True)
    monkeypatch.setenv("PYTHON_JULIACALL_EXE", "none")

    def run(spread=None, *options, conftest=""):
        if spread:
            with (pytester.path / "port.py").open("a") as port:
                port.write(f"\nimport ctypes, os, pytest\ndef spread(*a, **k):\n    {spread}\n")
        pytester.makeconftest(f"import pytest\n{conftest}")
        reports = ("--parity-json=report.json", "--parity-html=page.html")
        run.result = pytester.runpytest_subprocess(*reports, *options)
        return json.loads((pytester.path / "report.json").read_text())

    return run


def marking_xfail(tests):
    return (
        "def pytest_itemcollected(item):\n"
        f"    if item.name in {tests}: item.add_marker(pytest.mark.xfail(reason='<b>known</b>'))"
    )


def spread_in(report):
    case = report["cases"]["test_port.py::test_spread"]
    return case | case["subjects"]["Python"]


@pytest.mark.parametrize("options", [(), ("-n", "1")])
def test_a_port_that_raises_is_a_failing_check(review, options):
    report = review("return {}['key']", *options)
    assert report["conclusion"].endswith("2 checks, 1 failing (1 with nothing compared)")
    case = spread_in(report)
    assert (case["status"], case["verdict"], case["holds"]) == ("fails", "not compared", False)
    assert case["message"].startswith("KeyError: 'key'\nraised in spread (port.py:")


@pytest.mark.parametrize("words", ["is stale", "is missing"])
def test_a_bad_recording_is_a_failing_check(review, pytester, browser_page, words):
    if words == "is stale":
        pytester.makefile(".jl", reference="# edited")
    else:
        shutil.rmtree(pytester.path / "julia_recordings")
    report = review()
    assert report["conclusion"].endswith("2 checks, 2 failing (2 with nothing compared)")
    browser_page.goto((pytester.path / "page.html").as_uri())
    assert browser_page.locator(".case > summary i").all_inner_texts() == ["not compared"] * 2
    assert words in browser_page.inner_text("article")
    assert "differs" not in browser_page.inner_text("article")


@pytest.mark.parametrize("options", [(), ("-n", "1")])
def test_an_expected_failure_is_not_counted_as_failing(review, pytester, browser_page, options):
    report = review(WRONG, *options, conftest=marking_xfail(["test_spread"]))
    assert report["conclusion"] == "HOLDS: pytest passed; 2 checks, 0 failing, 1 expected to fail"
    assert spread_in(report)["status"] == "expected to fail"
    browser_page.goto((pytester.path / "page.html").as_uri())
    assert "marked xfail: <b>known</b>" in browser_page.inner_text("article")
    assert browser_page.inner_text(".case > summary .excused") == "(expected to fail)"


def test_expected_failures_alone_do_not_hold(review, pytester):
    shutil.rmtree(pytester.path / "julia_recordings")
    assert review(conftest=marking_xfail(["test_spread", "test_center"]))["conclusion"] == (
        "FAILS: pytest passed; 2 checks, 0 failing, 2 expected to fail (2 with nothing compared); "
        "but no check agrees with Julia"
    )


def test_a_failure_that_the_test_catches_is_counted_apart(review, pytester):
    pytester.makepyfile(
        test_z="""
        import pytest
        def test_z(julia_parity):
            for option in ({"digits": 9}, {"no_such": 1}):
                with pytest.raises(pytest.fail.Exception):
                    julia_parity.check("reference.jl:spread", abs, 1, **option)
        """
    )
    report = review()
    assert "4 checks, 0 failing, 2 failed in a test that did not (2 with" in report["conclusion"]
    assert report["cases"]["test_z.py::test_z #2"]["status"] == "caught"


@pytest.mark.parametrize(
    ("spread", "status", "holds"),
    [
        ("pytest.importorskip('no_such')", "skipped", True),
        ("raise KeyboardInterrupt", "unfinished", False),
        ("pytest.exit('enough', returncode=0)", "unfinished", False),
        ("raise SystemExit(0)", "fails", False),
    ],
)
def test_a_check_that_is_cut_short_keeps_its_row(review, spread, status, holds):
    report = review(spread)
    assert (spread_in(report)["status"], report["holds"]) == (status, holds)
    assert "test_port.py::test_spread: the whole check" in report["not_compared"]


@only_on_linux
@pytest.mark.parametrize("spread", [C_EXIT, "os._exit(0)"])
def test_a_port_that_ends_the_process_fails_the_run_and_says_so(review, spread):
    report = review(spread)
    assert review.result.ret == 1
    assert "exit was called during test_port.py::test_spread" in review.result.stderr.str()
    assert report["conclusion"].startswith("FAILS: pytest did not pass; 1 check, 1 failing")
    assert "test_port.py::test_center: never ran" in report["not_compared"]


@only_on_linux
def test_a_check_whose_worker_crashes_keeps_a_row(review):
    report = review("ctypes.string_at(0)", "-n", "1")
    assert report["conclusion"].endswith("2 checks, 1 failing (1 with nothing compared)")
    assert "crashed" in spread_in(report)["message"]
