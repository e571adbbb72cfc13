import json
import shlex
import sys

import pytest

import parity
from linreg.variants import precise

from algorithms import one_pass, two_pass
from commands import python, run
from samples import ARTICLE, CASES, ROOT, X, Y


@pytest.fixture
def candidate(tmp_path, monkeypatch):
    """Write a function's body to a module in the current folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(body):
        sys.modules.pop("mine", None)
        (tmp_path / "mine.py").write_text(f"from algorithms import *\ndef fit(x, y):\n    {body}\n")
        return "--candidate", "mine:fit"

    return write


def test_holds_on_one_screen_without_julia():
    done = python("-m", "parity", "check", PYTHON_JULIACALL_EXE="none")
    assert done.code == 0, done.out + done.err
    assert len(done.out.splitlines()) <= 40
    for words in (
        "recorded, Julia 1.",
        "GLM 1.9",
        "Centring x",
        "4 printed summaries",
        "StatsBase",
    ):
        assert words in done.out
    assert "Not compared" not in done.out


def test_glm_is_right_on_the_classics_and_wrong_where_declared():
    report = run("parity", "check", "--json").json
    glm = {name: case["subjects"]["GLM.jl"] for name, case in report["cases"].items()}
    assert report["format"] == 1
    assert {glm[name]["verdict"] for name in ("article", "iris", "anscombe-4", "norris")} == {
        "right"
    }
    assert glm["years"]["verdict"] == "loses digits"
    for name in ("offset-1e4", "unix-seconds", "unix-millis", "tiny"):
        assert glm[name]["quantities"]["slope"]["verdict"] == "wrong"
    assert glm["offset-1e4"]["quantities"]["slope"]["value"] == pytest.approx(0.0003, rel=1e-3)
    assert glm["iris"]["quantities"]["prediction_upper"]["verdict"] == "right"
    assert all(
        len(case["subjects"]["precise"]["quantities"]) == 37 for case in report["cases"].values()
    )


def test_an_undeclared_fault_of_glm_fails(fixtures_copy):
    index = fixtures_copy / "cases.toml"
    index.write_text(
        index.read_text("utf-8").replace(', glm_fault = "normal_equations"', ""), "utf-8"
    )
    done = run("parity", "check", "--case", "years")
    assert done.code == 1
    assert "FAIL GLM.jl on years: slope loses digits" in done.out


def test_precise_is_held_to_the_bit(monkeypatch):
    monkeypatch.setattr(
        precise, "_root", lambda top, bottom, sign=1: (top / bottom) ** 0.5 * (1 + 3e-16)
    )
    assert "FAIL precise on iris" in run("parity", "check", "--case", "iris").out


def test_a_changed_printed_summary_fails(fixtures_copy):
    golden = fixtures_copy / "article/unicode.txt"
    golden.write_bytes(golden.read_bytes().replace(b"13.33", b"13.34"))
    done = run("parity", "check", "--case", "article")
    assert done.code == 1
    assert "13.34 is not 13.33" in done.out


def test_scipy_fails_for_its_standard_error_and_the_command_repeats_it():
    done = run("parity", "check", "--candidate", "scipy.stats:linregress")
    assert done.code == 1
    assert "Not compared: n, " in done.out
    again = run(*shlex.split(done.out.split("repeat: ")[1].splitlines()[0]))
    assert again.code == 1
    assert "on tight: slope_se is wrong" in again.out
    assert "exact 1.2" in again.out


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        ("return two_pass(x, y)", 0, "HOLDS"),
        ("found = two_pass(x, y); x[:] = y[:] = 0; print('hi'); return found", 0, "HOLDS"),
        ("return two_pass(x, y) if len(x) != 2 else 1 / 0", 0, "(raises)"),
        (
            "return two_pass(x, y) if len(x) != 13 else exit(0)",
            1,
            "on article: mine:fit raised SystemExit",
        ),
        ("return {'slope': 'steep'}", 1, "its slope is 'steep'"),
        ("return 1.0, 2.0", 2, "nothing was compared"),
        ("return (", 2, "SyntaxError"),
    ],
)
def test_judges_a_candidate_in_the_current_folder(candidate, body, code, words):
    done = run("parity", "check", *candidate(body))
    assert done.code == code
    assert words in done.out + done.err
    assert not done.out.startswith("hi")


def test_judges_and_shrinks_on_the_users_data(write):
    rows = "".join(f"{1e9 + n / 7};{n % 5}.5\n" for n in range(200)).replace(".", ",")
    path = write("time;level\n" + rows + "1;\n")
    assert "200 complete rows of 201" in run("parity", "check", "--data", path).out
    done = run("parity", "check", "--data", path, "--candidate", "algorithms:one_pass")
    assert done.code == 1
    assert "Shrunk: algorithms:one_pass on 3 rows" in done.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--case", "irs"], "try iris"),
        (["-x", "a"], "need --data"),
        (["--data", "absent.csv"], "No such file"),
        (["--candidate", "scipy.stats"], "MODULE:FUNCTION"),
        (["--baseline", ARTICLE], "not a report"),
        (
            ["--data", CASES / "two-rows.csv", "--candidate", "algorithms:two_pass"],
            "nothing was compared",
        ),
    ],
)
def test_exits_with_2_when_it_cannot_run(arguments, cause):
    done = run("parity", "check", *arguments)
    assert done.code == 2
    assert cause in done.err


def test_live_exits_with_2_without_julia():
    offline = {"PYTHON_JULIAPKG_OFFLINE": "yes", "PYTHON_JULIAPKG_EXE": "no-such-julia"}
    done = python(
        "-m",
        "parity",
        "check",
        "--live",
        PYTHON_JULIACALL_EXE="",
        PYTHON_JULIACALL_PROJECT="",
        **offline,
    )
    assert (done.code, done.out) == (2, "")
    assert "Julia is absent" in done.err


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda folder: (folder / "recordings/iris.json").unlink(), "iris.json is missing"),
        (lambda folder: (folder / "recordings/old.json").write_text("{}"), "belongs to no case"),
        (lambda folder: (folder / "recordings/iris.json").write_text("{"), "is corrupt"),
        (lambda folder: (folder / "glm.jl").write_text("# new"), "glm.jl has changed"),
        (lambda folder: (folder / "cases/ties.csv").write_text("x,y\n1,2\n2,4\n3,5"), "is stale"),
    ],
)
def test_a_bad_recording_fails_and_names_the_fix(fixtures_copy, damage, words):
    damage(fixtures_copy)
    done = run("parity", "check")
    assert done.code == 1
    assert words in done.out
    assert "Fix it with: parity record" in done.out


def test_a_crlf_checkout_holds(fixtures_copy):
    for path in fixtures_copy.rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert run("parity", "check").code == 0


@pytest.mark.parametrize(
    ("before", "after", "code", "words"),
    [
        ("40.0", "40.0", 0, "0 of 1 values moved"),
        ("40.0", "40 + 2**-46", 0, "2 ulps away from exact"),
        ("40 + 2**-46", "40.0", 0, "2 ulps towards exact"),
        ("40.0", "40 + 1e-9", 1, "right -> loses digits"),
        ("40.0", "None", 1, "slope is no longer given"),
    ],
)
def test_a_baseline_shows_what_moved(candidate, write, before, after, code, words):
    command = ("parity", "check", "--case", "article")
    old = write(run(*command, *candidate(f"return dict(slope={before})"), "--json").out, "old.json")
    done = run(*command, *candidate(f"return dict(n=13, slope={after})"), "--baseline", old)
    assert done.code == code
    assert words in done.out


def test_a_baseline_of_format_1_opens_whole(write):
    path = ROOT / "tests/support/baseline-format-1.json"
    cases = ("--case", "article", "--case", "perfect")
    assert "of 296 values moved" in run("parity", "check", *cases, "--baseline", path).out
    assert run("parity", "check", "--case", "iris", "--baseline", path).code == 2
    newer = write(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    assert "needs a newer" in run("parity", "check", "--baseline", newer).err


def test_the_page_is_self_contained_and_keeps_names_as_text(write, tmp_path, browser_page):
    name = "<script>alert(1)</script>"
    path, page = write(ARTICLE.read_text().replace("x", name)), tmp_path / "page.html"
    assert run("parity", "check", "--data", path, "--html", page).code == 0
    browser_page.goto(page.as_uri())
    assert name in browser_page.inner_text("body")
    assert browser_page.locator("script, link, img").count() == 0
    assert browser_page.locator("td.right").count() == 4 * 37


@pytest.mark.parametrize("name", ["scipy.stats:linregress", "algorithms:one_pass"])
def test_hunt_finds_a_fault_in_a_few_rows_and_writes_a_failing_test(name):
    done = run("parity", "hunt", "--candidate", name, "--examples", 100)
    assert done.code == 1
    assert int(done.out.split()[2]) <= 5
    assert run("parity", "hunt", "--candidate", name, "--examples", 100) == done
    scope = {}
    exec(done.out[done.out.index("def test_") :], scope)
    with pytest.raises(AssertionError, match="exact"):
        list(scope.values())[-1]()


def test_hunt_finds_nothing_in_our_variants():
    done = run("parity", "hunt", "--examples", 60)
    assert (done.code, done.out.count("no fault")) == (0, 4)


def test_assert_right():
    parity.assert_right(two_pass, X + 1e9, Y)
    with pytest.raises(AssertionError, match="slope is wrong"):
        parity.assert_right(one_pass, X + 1e9, Y)
