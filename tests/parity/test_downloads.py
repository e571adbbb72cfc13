"""A first run on a machine with no Julia, against a mirror that serves stubs."""

import io
import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from juliapkg.install_julia import get_short_arch

from parity.errors import JuliaUnavailableError
from parity.julia import installation
from parity.julia.installation import Setup

from mirror import STUB, Mirror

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


def test_one_download_serves_all_requirements_and_all_pythons(
    mirror, julia_for, monkeypatch, tmp_path
):
    found = {Path(Setup().installation().executable), julia_for("1.10"), julia_for("1", "b.json")}
    mirror.versions.append("1.13.0")  # a later release is no reason for another
    monkeypatch.setenv("PYTHON_JULIAPKG_PROJECT", str(tmp_path / "another_venv"))
    found.add(julia_for("1.11"))
    assert len(found) == 1
    assert mirror.downloads == ["1.12.5"]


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
