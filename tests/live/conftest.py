"""These tests need Julia. They skip only if it, or a package, is absent and can't be installed."""

import contextlib
import os
import shutil
from collections import Counter
from pathlib import Path

import pytest

from parity.errors import JuliaUnavailableError
from parity.julia import hosts, installation
from parity.julia.installation import Setup
from parity.julia.session import Julia
from parity.plugin.run import uncaptured


def installed(find, what, config):
    """Return what `find` finds or installs, and show the progress of an install."""
    try:
        with uncaptured(config):
            return find()
    except JuliaUnavailableError as error:
        if os.environ.get("PARITY_REQUIRE_JULIA") == "1":
            pytest.fail(f"PARITY_REQUIRE_JULIA=1, but {error}", pytrace=False)
        pytest.skip(f"they need {what}: {error}")


@pytest.fixture(scope="session", autouse=True)
def program(pytestconfig):
    if not (os.environ.get(installation.EXE) or shutil.which("julia")):
        # The suite allows the fewest versions, so a Julia downloaded for it serves every test.
        with contextlib.suppress(JuliaUnavailableError), uncaptured(pytestconfig):
            installation.for_suite()
    return installed(Setup().installation, "Julia", pytestconfig).executable


@pytest.fixture(scope="session")
def suite(pytestconfig):
    return installed(installation.for_suite, "Julia packages", pytestconfig)


@pytest.fixture(scope="session")
def bridge():
    """Under the plain program."""
    with Julia(lambda: hosts.plain(Setup())) as session:
        yield session


@pytest.fixture(scope="session")
def julia(suite):
    """Under juliacall, with GLM.jl."""
    with Julia(hosts.juliacall) as session:
        yield session


@pytest.fixture(scope="session")
def with_packages(suite, pytestconfig):
    setup = Setup(requirements=Path(__file__).with_name(installation.REQUIREMENTS))
    return installed(setup.installation, "Julia packages", pytestconfig)


@pytest.fixture
def packages(with_packages, monkeypatch):
    """Lends GLM.jl and the rest to users' functions."""
    monkeypatch.setenv(installation.EXE, with_packages.executable)
    monkeypatch.setenv(installation.PROJECT, str(with_packages.project))


@pytest.fixture(scope="session", autouse=True)
def _same_depots():
    """Name the depots of Julia and juliaup, since pytester moves the home folder that holds them.

    juliaup downloads a Julia whenever it finds its depot empty.
    """
    depot = str(Path.home() / ".julia")
    defaults = {"JULIA_DEPOT_PATH": depot + os.pathsep, "JULIAUP_DEPOT_PATH": depot}
    with pytest.MonkeyPatch.context() as patch:
        for name, default in defaults.items():
            patch.setenv(name, os.environ.get(name) or default)
        yield


def pytest_terminal_summary(terminalreporter):
    skipped = Counter(report.longrepr[-1] for report in terminalreporter.stats.get("skipped", ()))
    for reason, count in skipped.items():
        terminalreporter.section(f"SKIPPED: {count} live tests", red=True, bold=True)
        terminalreporter.line(reason.removeprefix("Skipped: "))
