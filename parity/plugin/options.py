"""The plugin's command-line options."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pytest

from parity.errors import ParityError
from parity.files import clear_report
from parity.plugin.reports import RunLog, reports_wanted, write_reports


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the plugin's options."""
    group = parser.getgroup("julia-parity")
    group.addoption(
        "--julia",
        choices=("replay", "update", "record", "live"),
        default="replay",
        help="replay the recordings (default), update those that are missing or stale, "
        "record them all, or ask Julia and leave them alone",
    )
    group.addoption("--julia-project", metavar="DIR", help="the Julia project with your packages")
    group.addoption("--parity-html", metavar="OUT", help="write a page for a reviewer")
    group.addoption("--parity-json", metavar="OUT", help="write the same report as JSON")
    group.addoption(
        "--parity-cov",
        action="store_true",
        help="list the Julia lines that the checks ran and missed; it needs --julia=live",
    )
    group.addoption("--parity-lcov", metavar="OUT", help="also write those lines in lcov's format")
    group.addoption(
        "--parity-time", action="store_true", help="time Julia and Python in each live check"
    )
    parser.addini("julia_project", "the default for --julia-project, relative to this file")


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    """Clear an earlier run's reports, and write failing ones if a conftest.py can't be loaded."""
    reports = reports_wanted(early_config.known_args_namespace, early_config.invocation_params.dir)
    try:
        for kind, path in reports.items():
            clear_report(path, kind, f"--parity-{kind}")
    except ParityError as error:
        raise pytest.UsageError(str(error)) from None
    outcome = yield
    if reports and outcome.excinfo:
        _, exception, _ = outcome.excinfo
        write_reports(reports, RunLog(failures=[str(exception)]), passed=False)
