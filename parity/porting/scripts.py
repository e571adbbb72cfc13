"""Compare what a Julia script and its Python port print."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from linreg.display.summary import printable
from parity import recordings
from parity.compare.printed import compare_text
from parity.errors import ParityError, RecordingError
from parity.julia.scripts import run_julia, run_python
from parity.porting.naming import FOLDER


def compare_scripts(
    reference: Path, port: Path, mode: str, depends: Sequence[Path], digits: int | None
) -> tuple[bool, str]:
    """Whether they agree, and the report."""
    for file in (reference, port, *depends):
        if not file.is_file():
            raise ParityError(f"there is no file {file}")
    path = reference.parent / FOLDER / f"{reference.name}.json"
    if not depends:  # the recording remembers them
        depends = [file for file in recordings.depends_of(path, reference.parent) if file.is_file()]
    question = recordings.Question(reference.parent, reference.name, depends=depends)
    if mode == "replay":
        named = [word for file in depends for word in ("--depends", str(file))]
        fix = shlex.join(["parity", "script", str(reference), str(port), *named, "--record"])
        try:
            recording = recordings.load(path, question, fix)
        except RecordingError as error:
            return False, f"FAILS: {error}"
        printed, source = "\n".join(recording.result), f"recorded, {recording.versions}"
    else:
        answer = run_julia(reference)
        printed, source = answer.value, f"live, {answer.versions}"
        if mode == "record":  # line by line, so that a change to it diffs well
            recordings.save(path, question, replace(answer, value=printed.splitlines()))
            source += f"; wrote {path}"
    found = compare_text(printed, run_python(port), digits)
    if found.differences:
        return False, "\n".join([*map(printable, found.differences), f"FAILS ({source})"])
    coarser = f", {found.coarser} of them at the fewer digits of one side" if found.coarser else ""
    return True, f"HOLDS: the text and {found.numbers} numbers agree{coarser} ({source})"
