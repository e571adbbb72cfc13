"""An installed copy with no extras, used from another folder."""

import importlib.util
import subprocess
from pathlib import Path

import parity
from parity.julia import installation
from parity.suite.cases import FIXTURES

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
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*is missing", "*--julia=update*"])


def test_our_requirements_ship_but_stay_out_of_the_users_own_juliacall():
    from juliapkg import deps

    assert installation.SUITE_REQUIREMENTS.is_file()
    assert not [file for file in deps.deps_files() if Path(file).is_relative_to(PACKAGE)]
