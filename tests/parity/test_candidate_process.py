"""Nothing that a candidate prints, and no way in which it ends, can pass for a verdict."""

import signal
import sys
from pathlib import Path

import pytest

from parity import ParityError, assert_right

from commands import python, run
from running import processes_in, start_parity, wait_until
from samples import ARTICLE, ROOT, X, Y

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it calls Linux's C library")

C_EXIT = "import ctypes; ctypes.CDLL(None).exit(0)"
HANG = (
    "import pathlib, subprocess, time; subprocess.Popen(['sleep', '600']); "
    "pathlib.Path('begun').touch(); time.sleep(600)"
)
IRIS = ROOT / "fixtures/cases/iris.csv"


@pytest.fixture(autouse=True)
def leaves_no_process(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{ROOT}:{ROOT / 'tests/support'}")
    yield
    wait_until(lambda: not processes_in(tmp_path), seconds=10)


def parity(*args, **variables):
    return python("-m", "parity", *args, **variables)


@pytest.mark.parametrize(
    "command",
    [
        ("check", "--case", "article"),
        ("check", "--models", "--case", "plain"),
        ("check", "--data", ARTICLE),
        ("check", "--models", "--data", IRIS, "-x", "petal_length", "-y", "petal_width"),
        ("hunt", "--examples", 2),
        ("hunt", "--models", "--examples", 2),
    ],
)
def test_c_exit_with_status_0_fails(candidate, command):
    done = parity(*command, *candidate(C_EXIT))
    assert (done.code, done.err) == (1, "")
    assert "mine:fit exited with status 0 before it answered" in done.out


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (C_EXIT, "exited with status 0"),
        ("import ctypes; ctypes.string_at(0)", "crashed (Segmentation fault)"),
        ("import os, time; os.fork() or time.sleep(600); os._exit(3)", "exited with status 3"),
    ],
)
def test_no_convention_excuses_a_death_and_later_cases_are_judged(candidate, ending, words):
    body = f"if len(x) == 2: {ending}\n    return two_pass(x, y)"
    done = run("parity", "check", *candidate(body), "--json", "--html", "page.html")
    outcomes = {name: case["subjects"]["mine:fit"] for name, case in done.json["cases"].items()}
    assert done.code == 1
    assert [name for name in outcomes if not outcomes[name]["holds"]] == ["two-rows"]
    assert f"{words} before it answered" in outcomes["two-rows"]["message"]
    assert "mine:fit dies" in Path("page.html").read_text("utf-8")


def test_hunt_shrinks_a_death_to_a_test_that_fails(candidate):
    body = f"if len(x) > 3 and len(x) not in (13, 150): {C_EXIT}\n    return two_pass(x, y)"
    done = run("parity", "hunt", *candidate(body), "--examples", 5)
    assert done.out.startswith("mine:fit on 4 rows")
    scope = {}
    exec(done.out[done.out.index("def test_") :], scope)
    with pytest.raises(AssertionError, match="exited with status 0 before it answered"):
        scope["test_runs"]()


def test_an_exit_while_loading_is_an_error(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(C_EXIT, "mine.py")
    done = parity("check", "--candidate", "mine:fit")
    assert done == (2, "", "parity: can't load mine:fit: it exited with status 0\n")


def test_whatever_it_prints_goes_to_stderr(candidate):
    body = (
        "import ctypes, os, sys; print('python'); os.system('echo shell'); "
        "ctypes.CDLL(None).puts(b'libc'); sys.stdin.read(); return two_pass(x, y)"
    )
    done = parity("check", "--json", "--case", "article", *candidate(body))
    assert done.json["holds"]
    assert set(done.err.split()) == {"python", "shell", "libc"}


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_it_may_use_processes_of_its_own(candidate, method):
    body = (
        "import multiprocessing\n"
        f"    with multiprocessing.get_context({method!r}).Pool(1) as pool:\n"
        "        return dict(y_mean=pool.apply(np.mean, [y]))"
    )
    assert run("parity", "check", "--case", "article", *candidate(body)).code == 0


def test_its_folder_may_hold_modules_named_as_ours(candidate, write):
    for name in ("parity.py", "json.py", "pickle.py", "inspect.py"):
        write("", name)
    write("def fit(x, y): import json; return dict(y_mean=sum(y) / len(y))", "plain.py")
    assert run("parity", "check", "--case", "article", "--candidate", "plain:fit").code == 0


def test_a_hang_is_stopped_and_names_the_case(candidate):
    body = f"if len(x) == 2: {HANG}\n    return two_pass(x, y)"
    done = parity("check", *candidate(body), PARITY_TIMEOUT="5")
    assert (done.code, done.out) == (2, "")
    assert done.err.startswith("parity: on two-rows (2 rows), mine:fit was stopped after 5 s; set")


def test_hunt_gives_the_rows_on_which_it_hangs(candidate):
    body = f"if len(x) not in (13, 150): {HANG}\n    return two_pass(x, y)"
    done = parity("hunt", *candidate(body), "--examples", 1, PARITY_TIMEOUT="3")
    assert done.code == 2
    assert done.err.startswith("parity: on x = [")


def test_a_hang_while_shrinking_does_not_hide_the_fault(candidate, monkeypatch):
    monkeypatch.setenv("PARITY_TIMEOUT", "3")
    monkeypatch.setattr("parity.suite.shrink.MOST_SECONDS", 1)
    body = f"if len(x) < 13: {HANG}\n    return dict(slope=41.0)"
    done = run("parity", "check", "--data", ARTICLE, *candidate(body))
    assert done.code == 1
    assert "Shrunk: mine:fit on 13 rows: slope is wrong" in done.out


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGKILL"])
def test_a_signal_ends_the_candidate_too(candidate, name):
    process = start_parity("check", *candidate(HANG))
    wait_until(Path("begun").exists)
    process.send_signal(getattr(signal, name))
    message = "" if name == "SIGKILL" else "parity: interrupted\n"
    assert process.communicate(timeout=60) == ("", message)


def test_assert_right_stops_a_named_function_that_hangs(candidate, monkeypatch):
    monkeypatch.setenv("PARITY_TIMEOUT", "3")
    with pytest.raises(ParityError, match="was stopped after 3 s"):
        assert_right(candidate(HANG)[1], X, Y)


@pytest.mark.parametrize("ending", [C_EXIT, "import os; os._exit(0)"])
def test_assert_right_fails_the_process_that_a_callable_ends(ending):
    done = python(
        "-c",
        f"from parity import assert_right\ndef fit(x, y): {ending}\n"
        "assert_right(fit, [1, 2, 3], [1, 3, 2])",
    )
    assert done.code == 1
    assert "exit was called during assert_right on fit" in done.err


@pytest.mark.parametrize("ending", [C_EXIT, "import os; os._exit(0)", "pass"])
def test_an_exit_after_assert_right_is_left_alone(ending):
    check = "assert_right(lambda x, y: dict(slope=0.5), [1, 2, 3], [1, 3, 2])"
    assert python("-c", f"from parity import assert_right\n{check}\n{ending}") == (0, "", "")
