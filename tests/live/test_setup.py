"""Which Julia and project run the user's code. juliapkg stays offline."""

import json
import os
import sys
from pathlib import Path

import pytest

from parity.errors import JuliaError, JuliaUnavailableError
from parity.julia import hosts, installation

from commands import python
from samples import ROOT

GLM = "38e38edf-8417-5370-95a0-9cbb8c7f171a"


@pytest.fixture(autouse=True)
def offline(program, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHON_JULIAPKG_OFFLINE", "yes")
    monkeypatch.setenv("PYTHON_JULIAPKG_PROJECT", str(tmp_path / "juliapkg"))
    monkeypatch.setenv(installation.EXE, program)
    monkeypatch.delenv(installation.PROJECT, raising=False)


def requiring(version):
    return json.dumps({"packages": {"GLM": {"uuid": GLM, "version": version}}})


def test_a_project_is_used_alone_and_left_as_it_was(porter, tmp_path):
    porter.write("env/Project.toml", "")
    porter.write("f.jl", "f() = (LOAD_PATH, basename(dirname(Base.active_project())))")
    porter.write("juliapkg.json", requiring("1"))
    porter.checks("'f.jl:f', lambda: (['@', '@stdlib'], 'env')")
    porter.run("--julia=live", "--julia-project=env", passed=1)
    assert [(each.name, each.read_text()) for each in (porter.path / "env").iterdir()] == [
        ("Project.toml", "")
    ]
    assert not list(tmp_path.glob("juliapkg*"))
    assert "has no Project.toml" in porter.run("--julia=live", "--julia-project=.", failed=1)


def test_the_users_requirements_are_found_from_any_folder(porter, monkeypatch, tmp_path):
    porter.write("f.jl", "f() = 1")
    porter.write("juliapkg.json", requiring("=1.8.3"))
    porter.checks("'f.jl:f', lambda: 1")
    monkeypatch.chdir(tmp_path)
    porter.run("--julia=live", str(porter.path), passed=1)
    (meta,) = tmp_path.glob("juliapkg_parity_*/pyjuliapkg/meta.json")
    assert [each["version"] for each in json.loads(meta.read_text())["pkgs"]] == ["=1.8.3"]


def test_our_suite_ignores_the_users_requirements(monkeypatch, write, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(write(requiring("=1.8.3"), "juliapkg.json").parent))
    with pytest.raises(JuliaUnavailableError, match=r"GLM\.jl is not installed"):
        installation.for_suite()
    (meta,) = tmp_path.glob("juliapkg_parity_*/pyjuliapkg/meta.json")
    versions = {each["name"]: each["version"] for each in json.loads(meta.read_text())["pkgs"]}
    assert versions["GLM"] == "~1.9"
    assert "PythonCall" in versions


@pytest.mark.parametrize(
    ("requirements", "cause"),
    [
        ('{"packages": {"PythonCall": {"version": "=0.1.0"}}}', "empty intersection"),
        ('{"packages": ', "Expecting value"),
    ],
)
def test_wrong_requirements_are_a_fault_and_no_reason_to_skip(
    monkeypatch, write, requirements, cause
):
    monkeypatch.setattr(installation, "SUITE_REQUIREMENTS", write(requirements, "juliapkg.json"))
    with pytest.raises(JuliaError, match=cause) as raised:
        installation.for_suite()
    assert raised.type is JuliaError


def test_a_pythoncall_of_another_version_is_named(monkeypatch, write):
    write("", "Project.toml")
    manifest = write('[[deps.PythonCall]]\nversion = "0.9.1"', "Manifest.toml")
    monkeypatch.setenv(installation.PROJECT, str(manifest.parent))
    with pytest.raises(JuliaError, match=r"needs PythonCall.jl .* has 0\.9\.1"):
        hosts.juliacall()


@pytest.mark.skipif(sys.platform == "win32", reason="the launcher is a shell script")
def test_under_juliaup_the_live_tests_download_no_julia(program, monkeypatch, write, tmp_path):
    """juliaup's `julia` downloads one whenever its depot has no juliaup.json."""
    home, downloads = tmp_path / "home", tmp_path / "downloads"
    (home / ".julia/juliaup").mkdir(parents=True)
    (home / ".julia/juliaup/juliaup.json").write_text("{}")
    launcher = write(
        f"""#!/bin/sh
        depot="${{JULIAUP_DEPOT_PATH:-$HOME/.julia}}"
        [ -f "$depot/juliaup/juliaup.json" ] || echo "$depot" >> "{downloads}"
        export JULIAUP_DEPOT_PATH="{os.environ.get("JULIAUP_DEPOT_PATH", "")}" HOME="{Path.home()}"
        exec "{program}" "$@"
        """,
        "julia",
    )
    launcher.chmod(0o755)
    monkeypatch.setenv(installation.EXE, str(launcher))
    monkeypatch.delenv("JULIAUP_DEPOT_PATH", raising=False)
    test = "tests/live/test_hunt.py::test_a_wider_bound_inside_a_composite_is_stale"
    done = python("-m", "pytest", test, cwd=ROOT, HOME=str(home))
    assert "1 passed" in done.out, done.out
    assert not downloads.exists()
