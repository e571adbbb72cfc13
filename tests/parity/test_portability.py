"""What must work on Windows, and without a network."""

import json
import ntpath
import re
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest
from juliapkg.compat import Compat, Version

from parity import paths
from parity.julia.installation import SUITE_REQUIREMENTS
from parity.suite import glm
from parity.suite.cases import stored_lines


def test_a_path_on_another_drive_stays_absolute(monkeypatch):
    class WindowsPath(PureWindowsPath):
        def absolute(self):
            return self

    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, sep=ntpath.sep))
    monkeypatch.setattr(paths, "Path", WindowsPath)
    assert paths.relative(WindowsPath("D:/data/a.jl"), WindowsPath("C:/tests")) == "D:/data/a.jl"


@pytest.mark.parametrize(
    ("word", "quoted"),
    [("--julia=update", "--julia=update"), ("a b&c.py", '"a b&c.py"'), ("a b\\", '"a b\\\\"')],
)
def test_commands_are_quoted_for_cmd_on_windows(monkeypatch, word, quoted):
    monkeypatch.setattr(paths, "sys", SimpleNamespace(platform="win32"))
    assert paths.command_line(["pytest", word]) == f"pytest {quoted}"


def test_our_requirements_admit_what_the_suite_uses_and_was_recorded_with():
    """With no network, this is what shows that they can be satisfied."""
    wanted = json.loads(SUITE_REQUIREMENTS.read_text())
    recorded = glm.recorded(*stored_lines(["article"])).versions
    source = (glm.SOURCE_FOLDER / "glm.jl").read_text("utf-8")
    used = re.search(r"^using (.*)", source, re.M)[1].split(", ")
    assert Version.parse(recorded.version) in Compat.parse(wanted["julia"])
    assert wanted["packages"].keys() == {*used, "CategoricalArrays"}
    for name in used:
        versions = Compat.parse(wanted["packages"][name]["version"])
        assert Version.parse(recorded.packages[name]) in versions
