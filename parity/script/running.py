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
    """What a script wrote to its standard output."""

    text: str
    logs_numbers: bool  # to stderr, which also holds Julia's own notices and so isn't compared


def run_julia(script: Path, setup: Setup, inherited: Sequence[int] = ()) -> Answer:
    """Run a Julia script, and return its `Printed` as an answer that knows what Julia loaded."""
    host = hosts.julia_program(setup.installation())
    prelude = hosts.BRIDGE_FOLDER / "script_prelude.jl"
    command = [*host.command, hosts.LOAD_BRIDGE, f"--load={prelude}"]
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "provenance")
        variables = host.variables | {"PARITY_PROVENANCE": str(report)}
        printed = _run(command, script, variables, inherited)
        if not report.exists():
            raise ParityError(f"{script} ended without saying which files it had loaded")
        return Answer(printed, origin_of(wire.unpack(report.read_bytes()), host.options, {}))


def run_python(script: Path, inherited: Sequence[int] = ()) -> Printed:
    """Run a Python script with this interpreter, and return what it printed."""
    return _run([sys.executable], script, {"PYTHONIOENCODING": "utf-8"}, inherited)


def _run(
    command: Sequence[str], script: Path, variables: dict[str, str], inherited: Sequence[int]
) -> Printed:
    """Run the script with the file descriptors in `inherited` left open in it.

    Raise ParityError if it fails, takes too long or prints too much.
    """
    seconds = processes.timeout()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:

        def has_printed_too_much() -> bool:
            return max(_size(output), _size(errors)) > MOST_PRINTED_BYTES

        child = processes.Child(
            [*command, str(script.resolve())],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=os.environ | variables,
            pass_fds=inherited,
        )
        process, deadline = child.process, time.monotonic() + seconds
        try:
            while process.poll() is None and not has_printed_too_much():
                if time.monotonic() > deadline:
                    raise ParityError(processes.out_of_time(str(script), seconds))
                time.sleep(0.005)
        finally:
            child.stop()
        if has_printed_too_much():
            raise ParityError(
                f"{script} printed more than the limit of {MOST_PRINTED_BYTES >> 20} MiB"
            )
        printed, logged = _read_text(output), _read_text(errors)
    if process.returncode:
        ending = processes.ending(process.returncode)
        raise ParityError(f"{script} {ending}\n{_reason_for_failure(logged)}".strip())
    return Printed(printed, logs_numbers=any(map(str.isdecimal, logged)))


def _reason_for_failure(logged: str) -> str:
    """Return the error in a script's stderr: a traceback's last line, or from Julia's ERROR on."""
    if "Traceback (most recent call last)" in logged:
        logged = logged.strip().splitlines()[-1]
    return installation.explained(logged[max(0, logged.find("ERROR")) :])


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _read_text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="backslashreplace")
