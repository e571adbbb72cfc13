"""These tests need Julia. They skip only if it is absent and can't be installed."""

import os

import pytest

from parity.errors import JuliaUnavailableError
from parity.julia import installation
from parity.julia.session import Julia
from parity.regression import glm
from parity.regression.cases import stored_cases

SKIPPED = {}


def skip_or_fail(what, error):
    if os.environ.get("PARITY_REQUIRE_JULIA") == "1":
        pytest.fail(f"PARITY_REQUIRE_JULIA=1, but {error}", pytrace=False)
    SKIPPED[what] = str(error)
    pytest.skip(f"no {what}")


@pytest.fixture(scope="session")
def julia():
    with Julia() as session:
        try:
            glm.ask(session, *stored_cases(["article"]))
        except JuliaUnavailableError as error:
            skip_or_fail("GLM.jl through juliacall", error)
        yield session


@pytest.fixture(scope="session")
def julia_program():
    try:
        return installation.for_scripts()
    except JuliaUnavailableError as error:
        skip_or_fail("julia program", error)


@pytest.fixture
def quick_start(julia, monkeypatch):
    monkeypatch.setenv("PYTHON_JULIACALL_COMPILE", "min")


def pytest_terminal_summary(terminalreporter):
    for what, reason in SKIPPED.items():
        terminalreporter.section(f"SKIPPED: every live test that needs {what}", red=True, bold=True)
        terminalreporter.line(reason)
