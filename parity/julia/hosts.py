"""The two ways to start the bridge: the plain julia program, and juliacall in a worker."""

import os
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from parity.errors import JuliaError
from parity.julia import installation, projects
from parity.julia.installation import Installation, Setup

_COMPILE = "PYTHON_JULIACALL_COMPILE"
_HERE = Path(__file__).parent
BRIDGE_FOLDER = _HERE / "bridge"
LOAD_BRIDGE = f"--load={BRIDGE_FOLDER / 'start.jl'}"


class Host(NamedTuple):
    """A command that starts Julia, and its environment."""

    command: list[str]
    variables: dict[str, str]
    options: dict[str, str]  # those that can move a result, for the recording
    inherits: bool = True  # our own environment, beside `variables`


def julia_program(julia: Installation) -> Host:
    """Return the command that any Julia code of the user's runs under, less that code."""
    project = [f"--project={julia.project}"] if julia.project else []
    is_hiding = julia.is_alone and "JULIA_LOAD_PATH" not in os.environ
    return Host(
        [julia.executable, *project, "--startup-file=no", "--color=no", "--threads=1"],
        {"JULIA_LOAD_PATH": os.pathsep.join(["@", "@stdlib"])} if is_hiding else {},
        {},
    )


def plain(setup: Setup) -> Host:
    """Return the bridge under the julia program, which is how users' functions run."""
    program, mode = julia_program(setup.installation()), os.environ.get(_COMPILE) or "yes"
    bridge = [f"--compile={mode}", LOAD_BRIDGE, "--eval=ParityBridge.serve(true)"]
    return Host([*program.command, *bridge], program.variables, {"compile": mode})


def juliacall(compile_mode: str = "yes") -> Host:
    """Return the bridge under juliacall and with GLM.jl, which is how our suite runs."""
    julia, mode = installation.for_suite(), os.environ.get(_COMPILE) or compile_mode
    assert julia.project
    needed = metadata.version("juliacall")
    versions = projects.versions_of("PythonCall", julia.project)
    if versions and needed not in versions:
        present = max(versions)
        raise JuliaError(
            f"juliacall {needed} needs PythonCall.jl {needed}, but {julia.project} has {present}. "
            f"Update it there, or: python -m pip install juliacall=={present}"
        )
    variables = {
        installation.EXE: julia.executable,
        installation.PROJECT: str(julia.project),
        _COMPILE: mode,
        "PYTHON_JULIACALL_THREADS": "1",
        "PYTHON_JULIACALL_STARTUP_FILE": "no",
        "PYTHON_JULIACALL_HANDLE_SIGNALS": "yes",  # a stack overflow is then an error
    }
    return Host([sys.executable, "-P", str(_HERE / "worker.py")], variables, {"compile": mode})
