"""Choose a Julia and a project, or have juliapkg install them."""

import contextlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from parity.errors import JuliaError, JuliaUnavailableError
from parity.julia import processes

EXE, PROJECT = "PYTHON_JULIACALL_EXE", "PYTHON_JULIACALL_PROJECT"
REQUIREMENTS = "juliapkg.json"
# Two folders deep, where the user's own `import juliacall` doesn't look.
SUITE_REQUIREMENTS = Path(__file__).with_name(REQUIREMENTS)
_QUIET_SECONDS = 15.0  # the longest that an install shows nothing


class Installation(NamedTuple):
    """A Julia program, and the project that its packages come from."""

    executable: str
    project: Path | None  # None for Julia's default
    is_alone: bool = False  # the user's default environment is hidden


class Setup(NamedTuple):
    """What the user asked for, for functions and scripts alike."""

    project: Path | None = None
    requirements: Path | None = None  # their juliapkg.json

    def installation(self) -> Installation:
        """Return the Julia and the project for this set-up, installing them if need be."""
        if self.project:
            project = _existing_project(self.project, "--julia-project")
            return Installation(_any_executable(), project, is_alone=True)
        if os.environ.get(PROJECT):
            return Installation(_any_executable(), _named_project())
        if self.requirements:
            return _from_juliapkg([self.requirements])
        return Installation(_any_executable(), None)


def nearest_requirements(folder: Path, roots: Iterable[Path]) -> Path | None:
    """Return the juliapkg.json in `folder`, or above it within one of `roots`, or in a root."""
    roots = list(roots)
    above = [parent for parent in folder.parents if any(map(parent.is_relative_to, roots))]
    files = (place / REQUIREMENTS for place in (folder, *above, *roots))
    return next((file for file in files if file.is_file()), None)


def project_of_environment() -> Path | None:
    """Return the project that PYTHON_JULIACALL_PROJECT names, even if it doesn't exist."""
    named = os.environ.get(PROJECT)
    return _project_folder(Path(named)) if named else None


def for_suite() -> Installation:
    """Return a Julia with GLM.jl, and with PythonCall for juliacall."""
    if os.environ.get(PROJECT):
        return Installation(_any_executable(), _named_project())
    juliacall = importlib.util.find_spec("juliacall")
    assert juliacall
    installation = _from_juliapkg(
        [Path(str(juliacall.origin)).with_name(REQUIREMENTS), SUITE_REQUIREMENTS]
    )
    if is_offline() and not Path(str(installation.project), "Manifest.toml").exists():
        raise JuliaUnavailableError(
            "GLM.jl is not installed, and PYTHON_JULIAPKG_OFFLINE keeps juliapkg from installing "
            f"it. To use a project of your own, set {PROJECT}"
        )
    return installation


def is_offline() -> bool:
    """Return whether the user has told juliapkg to install nothing."""
    return os.environ.get("PYTHON_JULIAPKG_OFFLINE") == "yes"


def explained(output: str) -> str:
    """Return the start of Julia's error, with our own advice for a missing package."""
    message = processes.excerpt(output)
    if not (absent := re.search(r".*Package \w+ not found.*", message)):
        return message
    offline = " PYTHON_JULIAPKG_OFFLINE keeps juliapkg from installing any." if is_offline() else ""
    return (
        f"{message[: absent.end()]}\nIf its name is spelt right, add it to the project that "
        f"--julia-project names, or list it in a {REQUIREMENTS}.{offline}"
    )


def _any_executable() -> str:
    """Return the Julia that the user named, or the one on PATH, or one that juliapkg installs."""
    return _named_executable() or shutil.which("julia") or _from_juliapkg([]).executable


def _named_executable() -> str | None:
    if not (name := os.environ.get(EXE)):
        return None
    if not (program := shutil.which(name)):
        raise JuliaError(f"{EXE} names {name}, which is not a program")
    return str(Path(program).absolute())


def _named_project() -> Path:
    return _existing_project(Path(os.environ[PROJECT]), PROJECT)


def _project_folder(path: Path) -> Path:
    return path.parent if path.is_file() and path.suffix == ".toml" else path


def _existing_project(path: Path, setting: str) -> Path:
    """Return the folder of the project that `setting` names, which must exist."""
    folder = _project_folder(path)
    if not any((folder / name).is_file() for name in ("Project.toml", "JuliaProject.toml")):
        raise JuliaError(f"{setting} names {path}, which has no Project.toml")
    return folder.absolute()


def _from_juliapkg(files: Sequence[Path]) -> Installation:
    """Have juliapkg install what `files` list, and show its progress."""
    script, executable = Path(__file__).with_name("provision.py"), _named_executable()
    environment = os.environ | ({"PYTHON_JULIAPKG_EXE": executable} if executable else {})
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        with subprocess.Popen(
            # Without -u, Python would hold back what it prints to a pipe.
            [sys.executable, "-P", "-u", "-X", "utf8", script, report, *files],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            encoding="utf-8",
            errors="replace",
        ) as process:
            output = _relayed(process.stdout or ())
        outcome = {} if process.returncode else json.loads(report.read_text("utf-8"))
    if "executable" in outcome:
        return Installation(outcome["executable"], Path(outcome["project"]))
    wanted = files[-1] if files else "Julia"
    message = f"juliapkg could not install {wanted}: {outcome.get('cause') or _last_error(output)}"
    if outcome.get("is_unavailable"):
        advice = f"To use a Julia of your own, set {EXE} and {PROJECT}"
        raise JuliaUnavailableError(f"{message}\n{advice}")
    raise JuliaError(message)


def _relayed(lines: Iterable[str]) -> str:
    """Show an install's output as it comes, and return all of it."""
    seen = []
    with _showing_time():
        for line in lines:
            seen.append(line)
            _show(line)
    return "".join(seen)


def _last_error(output: str) -> str:
    """Return Julia's last error in `output`, or else the last lines."""
    _, marker, error = output.rpartition("\nERROR: ")
    return processes.excerpt(error) if marker else "\n".join(output.splitlines()[-6:])


@contextlib.contextmanager
def _showing_time() -> Iterator[None]:
    """Show how long the block has taken, now and then."""
    # juliapkg hides the progress of juliaup's download, and a package precompiles in silence.
    start, has_ended = time.monotonic(), threading.Event()

    def tick() -> None:
        while not has_ended.wait(_QUIET_SECONDS):
            _show(f"Still setting up Julia, after {time.monotonic() - start:.0f} s\n")

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        has_ended.set()


def _show(progress: str) -> None:
    print(progress, end="", file=sys.stderr, flush=True)
