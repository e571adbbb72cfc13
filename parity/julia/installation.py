"""Find Julia, or have juliapkg install it."""

import contextlib
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from parity.errors import JuliaError, JuliaUnavailableError

EXE, PROJECT = "PYTHON_JULIACALL_EXE", "PYTHON_JULIACALL_PROJECT"


class Installation(NamedTuple):
    executable: str
    project: str | None


def for_functions() -> Installation:
    return _named_by_user() or _from_juliapkg()


def for_scripts() -> Installation:
    on_path = shutil.which("julia")
    return _named_by_user() or (Installation(on_path, None) if on_path else _from_juliapkg())


def _named_by_user() -> Installation | None:
    executable, project = os.environ.get(EXE), os.environ.get(PROJECT)
    if not executable and not project:
        return None
    if not executable or not project:
        raise JuliaError(f"set both {EXE} and {PROJECT}, or neither")
    if not (found := shutil.which(executable)):
        raise JuliaError(f"{EXE} names {executable}, which is not a program")
    if not Path(project).exists():
        raise JuliaError(f"{PROJECT} names {project}, which does not exist")
    return Installation(str(Path(found).absolute()), str(Path(project).absolute()))


def _from_juliapkg() -> Installation:
    try:
        with contextlib.redirect_stdout(sys.stderr):  # it reports its progress on stdout
            import juliapkg

            return Installation(juliapkg.executable(), juliapkg.project())
    except Exception as error:  # juliapkg raises plain Exception
        raise JuliaUnavailableError(
            f"Julia is absent and juliapkg could not install it: {str(error).strip():.300}\n"
            f"To use a Julia of your own, set {EXE} and {PROJECT}"
        ) from None
