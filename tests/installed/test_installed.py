"""An installed copy with no extras, used from another folder."""

import importlib.util
import subprocess
from pathlib import Path

import parity
from parity.regression.cases import FIXTURES

PACKAGE = Path(parity.__file__).parent


def run(*command):
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def test_the_fixtures_ship_inside_the_package():
    assert FIXTURES.parent == PACKAGE
    assert importlib.util.find_spec("fixtures") is None


def test_the_commands_run():
    assert "HOLDS" in run("parity", "check", "--html", "page.html").stdout
    assert "y = -61 + 40 * x" in run("linreg", "fit", FIXTURES / "cases/article.csv").stdout
    assert "pip install flask" in run("linreg", "serve", FIXTURES / "cases/article.csv").stderr


def test_the_plugin_loads_by_itself(pytester):
    pytester.makepyfile("def test_a(julia_parity): julia_parity.check('a.jl:f', abs, 1)")
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*is missing", "*--julia=record*"])


def test_juliapkg_finds_and_accepts_our_requirements():
    from juliapkg import deps

    assert str(PACKAGE / "juliapkg.json") in deps.deps_files()
    versions = {package.name: str(package.version) for package in deps.find_requirements()[1]}
    assert versions.keys() >= {"CategoricalArrays", "GLM", "PythonCall", "StatsBase"}
    assert versions["GLM"] == "~1.9"
