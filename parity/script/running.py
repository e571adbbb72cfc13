"""Run a script and collect what it prints."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

from parity.errors import ParityError
from parity.julia import hosts, installation, processes, wire
from parity.julia.answers import Answer, origin_of
from parity.julia.installation import Setup

MOST_PRINTED_BYTES = 2**25


class Printed(NamedTuple):
    text: str
    logs_numbers: bool  # to stderr, which also holds Julia's own notices and so isn't compared


def run_julia(script: Path, setup: Setup, inherited: Sequence[int] = ()) -> Answer:
    """Its value is a `Printed`."""
    host = hosts.julia_program(setup.installation())
    command = [*host.command, f"--load={hosts.BRIDGE_FOLDER / 'script_prelude.jl'}"]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "provenance")
        variables = host.variables | {"PARITY_PROVENANCE": str(report)}
        printed = _output(command, script, variables, inherited)
        if not report.exists():
            raise ParityError(f"{script} ended without saying which files it had loaded")
        return Answer(printed, origin_of(wire.unpack(report.read_bytes()), host.options, {}))


def run_python(script: Path, inherited: Sequence[int] = ()) -> Printed:
    return _output([sys.executable], script, {"PYTHONIOENCODING": "utf-8"}, inherited)


def _output(
    command: Sequence[str], script: Path, variables: dict[str, str], inherited: Sequence[int]
) -> Printed:
    """Run the script, with the file descriptors in `inherited` left open in it."""
    seconds = processes.timeout()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        child = processes.Child(
            [*command, str(script.resolve())],
            stdin=subprocess.DEVNULL, stdout=output, stderr=errors, env=os.environ | variables,
            pass_fds=inherited,
        )  # fmt: skip
        process, deadline = child.process, time.monotonic() + seconds
        try:
            while (
                process.poll() is None and max(map(_size, (output, errors))) <= MOST_PRINTED_BYTES
            ):
                if time.monotonic() > deadline:
                    raise ParityError(processes.out_of_time(str(script), seconds))
                time.sleep(0.005)
        finally:
            child.stop()
        if max(map(_size, (output, errors))) > MOST_PRINTED_BYTES:
            raise ParityError(
                f"{script} printed more than the limit of {MOST_PRINTED_BYTES >> 20} MiB"
            )
        printed, complaint = _text(output), _text(errors)
    if process.returncode:
        if "Traceback (most recent call last)" in complaint:
            complaint = complaint.strip().splitlines()[-1]
        reason = installation.explained(complaint[max(0, complaint.find("ERROR")) :])
        raise ParityError(f"{script} {processes.ending(process.returncode)}\n{reason}".strip())
    return Printed(printed, any(map(str.isdecimal, complaint)))


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="backslashreplace")
