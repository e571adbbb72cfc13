"""A first run on a machine with no Julia, against a mirror that serves stubs."""

import io
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from juliapkg.install_julia import get_short_arch

from parity.errors import JuliaError, JuliaUnavailableError
from parity.julia import installation
from parity.julia.installation import Setup

from commands import python
from mirror import STUB, Mirror
from samples import ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stubs are shell scripts")
PATIENCE = 60  # seconds


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Mirror() as server:
        server.take_over(tmp_path, monkeypatch)
        yield server


@pytest.fixture
def julia_for(write):
    def install(versions, name="juliapkg.json"):
        requirements = write(json.dumps({"julia": versions}), name)
        return Path(Setup(requirements=requirements).installation().executable)

    return install


@pytest.fixture
def old_openssl(mirror, tmp_path):
    """Give new Pythons an OpenSSL with which juliacall rules out Julia 1.12."""
    with (tmp_path / "hook/sitecustomize.py").open("a") as hook:
        hook.write("import ssl\nssl.OPENSSL_VERSION_INFO = (3, 0, 0, 13, 0)\n")


def add_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("words", ["Downloading Julia from", "Still setting up Julia, after"])
def test_progress_shows_before_the_download_ends(mirror, monkeypatch, words):
    class Terminal(io.StringIO):
        def flush(self):
            if mirror.downloads and words in self.getvalue():
                mirror.may_finish.set()

    monkeypatch.setattr(installation, "_QUIET_SECONDS", 0.2)
    monkeypatch.setattr(sys, "stderr", Terminal())
    mirror.may_finish.clear()
    with ThreadPoolExecutor() as pool:
        installing = pool.submit(Setup().installation)
        was_shown = mirror.may_finish.wait(PATIENCE)
        mirror.may_finish.set()
    assert was_shown
    assert Path(installing.result().executable).is_file()


@pytest.mark.parametrize("options", [[], ["--capture=sys"], ["-p", "no:capture"]], ids=" ".join)
def test_pytest_shows_progress_before_the_download_ends(mirror, write, tmp_path, options):
    write("def test_f(julia_parity): julia_parity.check('Base:abs', abs, 1)", "test_f.py")
    mirror.may_finish.clear()
    impatience = threading.Timer(PATIENCE, mirror.may_finish.set)
    impatience.start()
    with subprocess.Popen(
        [sys.executable, "-m", "pytest", "--julia=live", *options],
        cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
    ) as run:  # fmt: skip
        was_shown = any("Downloading Julia from" in line for line in run.stdout)
        was_in_time = not mirror.may_finish.is_set()
        impatience.cancel()
        mirror.may_finish.set()
        run.stdout.read()
    assert was_shown
    assert was_in_time


def test_one_download_serves_all_requirements_and_all_pythons(
    mirror, julia_for, monkeypatch, tmp_path
):
    found = {Path(Setup().installation().executable), julia_for("1.10"), julia_for("1", "b.json")}
    mirror.versions.append("1.13.0")  # a later release is no reason for another
    monkeypatch.setenv("PYTHON_JULIAPKG_PROJECT", str(tmp_path / "another_venv"))
    found.add(julia_for("1.11"))
    assert len(found) == 1
    assert mirror.downloads == ["1.12.5"]


@pytest.mark.usefixtures("old_openssl")
def test_the_live_tests_download_the_one_julia_that_suits_them_all(mirror):
    done = python("-m", "pytest", "--setup-only", "tests/live/test_glm.py", cwd=ROOT)
    assert "Downloading Julia from" in done.err
    assert mirror.downloads == ["1.11.9"]


def test_requirements_that_need_two_julias_keep_both(mirror, julia_for):
    for _ in range(2):
        assert julia_for("~1.12").parents[1].name == "julia-1.12.5"
        assert julia_for("~1.11").parents[1].name == "julia-1.11.9"
    assert mirror.downloads == ["1.12.5", "1.11.9"]


def test_runs_that_start_together_download_once(mirror, julia_for, monkeypatch):
    waiting = threading.Semaphore(0)

    def show(progress):
        if progress.startswith("Waiting for another run"):
            waiting.release()

    monkeypatch.setattr(installation, "_show", show)
    mirror.may_finish.clear()
    with ThreadPoolExecutor() as pool:
        found = pool.map(julia_for, ["1", "1"], ["a.json", "b.json"])
        did_wait = waiting.acquire(timeout=PATIENCE)
        mirror.may_finish.set()
    assert did_wait
    assert len(set(found)) == 1
    assert mirror.downloads == ["1.12.5"]


def test_an_interrupted_install_is_not_used(mirror, julia_for):
    folder = julia_for("~1.11").parents[2]
    add_program(folder / "unpacking/bin/julia", STUB.format(version="1.12.5"))
    assert julia_for("~1.12") == folder / "julia-1.12.5/bin/julia"
    assert mirror.downloads == ["1.11.9", "1.12.5"]


def test_a_download_is_found_offline(julia_for, tmp_path):
    downloaded = julia_for("1")
    (tmp_path / "hook/sitecustomize.py").unlink()
    assert julia_for("1", "b.json") == downloaded
    with pytest.raises(JuliaUnavailableError, match="juliapkg is offline"):
        julia_for("~1.11")


@pytest.mark.usefixtures("old_openssl")
def test_offline_the_error_says_why_a_new_julia_is_passed_over(julia_for, tmp_path):
    add_program(tmp_path / "bin/julia", STUB.format(version="1.12.5"))
    with (tmp_path / "hook/sitecustomize.py").open("a") as hook:
        hook.write("del sys._xoptions['juliapkg-offline']\n")
    with pytest.raises(JuliaUnavailableError, match=r"need a Python with OpenSSL 3\.5"):
        installation.for_suite()
    with pytest.raises(JuliaUnavailableError) as raised:
        julia_for("~1.11")
    assert "OpenSSL" not in str(raised.value)


def test_with_no_network_julia_is_unavailable(mirror, julia_for, capsys):
    mirror.shutdown()
    mirror.server_close()
    with pytest.raises(JuliaUnavailableError, match="Julia could not be downloaded"):
        julia_for("1")
    assert "Traceback" not in capsys.readouterr().err


def test_a_version_that_was_never_released_is_a_fault(julia_for):
    with pytest.raises(JuliaError, match="no version of Julia is compatible") as raised:
        julia_for("7")
    assert raised.type is JuliaError


def test_the_users_julia_comes_before_a_download(julia_for, tmp_path):
    julia_for("1")
    own = add_program(tmp_path / "bin/julia", STUB.format(version="1.10.4"))
    assert julia_for("1", "b.json") == own


def test_juliaup_adds_no_julia_if_one_of_its_own_suits(julia_for, monkeypatch, tmp_path):
    calls, build = tmp_path / "calls", f"0.{get_short_arch()}.linux.gnu"
    juliaup = f'#!/bin/sh\necho "$1" >> "{calls}"\necho "release 1.12.5+{build}"\n'
    add_program(tmp_path / "bin/juliaup", juliaup)
    own = add_program(tmp_path / "juliaup/old/bin/julia", STUB.format(version="1.11.9"))
    installed = {"InstalledVersions": {f"1.11.9+{build}": {"Path": "old"}}}
    (tmp_path / "juliaup/juliaup.json").write_text(json.dumps(installed))
    monkeypatch.setenv("JULIAUP_DEPOT_PATH", str(tmp_path))
    assert julia_for("1") == own
    assert not calls.exists()
