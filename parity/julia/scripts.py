"""Run a script and collect what it prints."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from parity.errors import ParityError
from parity.julia import installation, processes
from parity.julia.answers import Answer, Versions, named_in

MOST_PRINTED_BYTES = 2**25


def run_julia(script: Path) -> Answer:
    found = installation.for_scripts()
    project = [f"--project={found.project}"] if found.project else []
    prelude = Path(__file__).with_name("script_prelude.jl")
    command = [
        found.executable,
        *project,
        "--startup-file=no",
        "--color=no",
        "--threads=1",
        f"--load={prelude}",
    ]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "provenance")
        printed = _output(command, script, {"PARITY_PROVENANCE": str(report)})
        version, packages, *included = report.read_text("utf-8").split("\0")
    files = list(dict.fromkeys(Path(file).resolve() for file in (str(script), *included)))
    loaded = dict(each.split("=") for each in packages.split())
    return Answer(printed, files, Versions(version, named_in(files, loaded), {}))


def run_python(script: Path) -> str:
    return _output([sys.executable], script, {"PYTHONIOENCODING": "utf-8"})


def _output(command: Sequence[str], script: Path, variables: dict[str, str]) -> str:
    seconds = processes.timeout()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = processes.start(
            [*command, str(script.resolve())],
            stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=os.environ | variables,
        )  # fmt: skip
        deadline = time.monotonic() + seconds
        try:
            while (
                process.poll() is None and max(map(_size, (output, errors))) <= MOST_PRINTED_BYTES
            ):
                if time.monotonic() > deadline:
                    raise ParityError(processes.out_of_time(str(script), seconds))
                time.sleep(0.005)
        finally:
            processes.stop(process)
        if max(map(_size, (output, errors))) > MOST_PRINTED_BYTES:
            raise ParityError(
                f"{script} printed more than the limit of {MOST_PRINTED_BYTES >> 20} MiB"
            )
        printed, complaint = _text(output), _text(errors)
    if process.returncode:
        if "Traceback (most recent call last)" in complaint:
            complaint = complaint.strip().splitlines()[-1]
        reason = processes.excerpt(complaint[max(0, complaint.find("ERROR")) :])
        raise ParityError(f"{script} {processes.ending(process.returncode)}\n{reason}".strip())
    if not printed.strip():
        raise ParityError(f"{script} printed nothing, so there is nothing to compare")
    return printed


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="backslashreplace")
