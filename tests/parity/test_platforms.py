"""What can be shown on Linux about Intel Macs and Windows."""

import tomllib

import pytest
from packaging.requirements import Requirement

from commands import python
from samples import ROOT

# Other libraries choose their code by sys.platform, so they load before the names go.
COLLECT_AS_ON_WINDOWS = """
import os, signal, socket, sys
import multiprocessing.connection, numba, pandas, polars, psutil, pytest, statsmodels.api

ON_WINDOWS = {"SIGABRT", "SIGFPE", "SIGILL", "SIGINT", "SIGSEGV", "SIGTERM", "SIG_DFL", "SIG_IGN"}
for name in dir(signal):
    if name.startswith("SIG") and name not in ON_WINDOWS:
        delattr(signal, name)
for name in ("fork", "geteuid", "getuid", "killpg", "mkfifo", "setsid"):
    vars(os).pop(name, None)
vars(socket).pop("AF_UNIX", None)
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pty", "pwd", "resource", "termios"]))
sys.exit(pytest.main(["--collect-only", "-qq", "-p", "parity.plugin.fixture", "tests/live"]))
"""


@pytest.mark.parametrize(
    ("system", "machine", "allowed"),
    [
        ("darwin", "x86_64", ["0.62.1"]),
        ("darwin", "arm64", ["0.62.1", "0.63.0"]),
        ("linux", "x86_64", ["0.62.1", "0.63.0"]),
    ],
)
def test_only_intel_macs_are_held_to_the_last_numba_with_wheels_for_them(system, machine, allowed):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    platform, versions = {"sys_platform": system, "platform_machine": machine}, ["0.62.1", "0.63.0"]
    for requirement in map(Requirement, project["dependencies"]):
        applies = requirement.marker is None or requirement.marker.evaluate(platform)
        if requirement.name == "numba" and applies:
            versions = list(requirement.specifier.filter(versions))
    assert versions == allowed


def test_the_live_tests_import_without_the_names_that_windows_lacks():
    done = python("-c", COLLECT_AS_ON_WINDOWS, cwd=ROOT, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert done.code == 0, done.out + done.err
