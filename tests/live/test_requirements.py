"""The project follows each edit of juliapkg.json. Pkg is real, and its packages are local."""

import json
import os
import subprocess

import pytest

from parity.errors import JuliaError, JuliaUnavailableError
from parity.julia import hosts, installation
from parity.julia.installation import Setup

from mirror import Mirror

UUIDS = {
    "Apples": "5c1f7a52-0d0b-4b6e-8a55-3f6f0e1d9a01",
    "Pears": "5c1f7a52-0d0b-4b6e-8a55-3f6f0e1d9a02",
}
APPLES, PEARS = ({name: {"uuid": UUIDS[name], "path": name, "dev": True}} for name in UUIDS)
MISSPELT = {"Paers": {"uuid": UUIDS["Pears"]}}


@pytest.fixture
def loadable(program, tmp_path, monkeypatch, write):
    """Return a function that lists packages in juliapkg.json, and says which ones Julia finds."""

    def edit_and_run(packages, *, is_backdated=False):
        requirements = write(json.dumps({"packages": packages}), "juliapkg.json")
        if is_backdated:
            os.utime(requirements, (1e9, 1e9))
        host = hosts.julia_program(Setup(requirements=requirements).installation())
        code = "foreach(name -> isnothing(Base.find_package(name)) || println(name), ARGS)"
        return subprocess.check_output([*host.command, "-e", code, *UUIDS], text=True).split()

    for name, uuid in UUIDS.items():
        (tmp_path / name / "src").mkdir(parents=True)
        write(f'name = "{name}"\nuuid = "{uuid}"\nversion = "1.0.0"', f"{name}/Project.toml")
        write(f"module {name} end", f"{name}/src/{name}.jl")
    with Mirror() as mirror:
        mirror.take_over(tmp_path, monkeypatch)
        monkeypatch.setenv(installation.EXE, program)
        yield edit_and_run


def go_offline(tmp_path):
    (tmp_path / "hook/sitecustomize.py").unlink()


def test_a_misspelt_package_works_once_it_is_corrected(loadable):
    with pytest.raises(JuliaError, match="Paers"):
        loadable(MISSPELT)
    assert loadable(PEARS) == ["Pears"]


def test_a_failed_install_is_a_fault_only_if_the_package_server_answers(loadable, monkeypatch):
    with Mirror() as server:
        monkeypatch.setenv("JULIA_PKG_SERVER", server.url)
        with pytest.raises(JuliaError, match=r"juliapkg\.json: expected package `Paers") as raised:
            loadable(MISSPELT)
    assert raised.type is JuliaError
    with pytest.raises(JuliaUnavailableError, match=f"can't reach {server.url}"):
        loadable(MISSPELT)


def test_a_removed_package_is_gone_whatever_the_files_date(loadable):
    assert loadable(APPLES | PEARS) == ["Apples", "Pears"]
    assert loadable(APPLES, is_backdated=True) == ["Apples"]


def test_undoing_a_bad_edit_needs_no_install(loadable, capsys):
    assert loadable(APPLES) == ["Apples"]
    with pytest.raises(JuliaError, match="Paers"):
        loadable(APPLES | MISSPELT)
    capsys.readouterr()
    assert loadable(APPLES) == ["Apples"]
    assert "[juliapkg]" not in capsys.readouterr().err


def test_offline_the_installed_packages_follow_the_list(loadable, tmp_path):
    assert loadable(APPLES | PEARS) == ["Apples", "Pears"]
    go_offline(tmp_path)
    assert loadable(APPLES) == ["Apples"]
    assert loadable(PEARS) == ["Pears"]
