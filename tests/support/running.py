"""Start `parity` in the background, and watch the processes that it starts."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil


def heed_signals():
    """Undo what a child inherits from tests that run under nohup, or in a shell's background."""
    for number in (signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)


def start_parity(*args, **variables):
    return subprocess.Popen(
        [sys.executable, "-m", "parity", *map(str, args)],
        stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8",
        env=os.environ | variables, preexec_fn=heed_signals,
    )  # fmt: skip


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def processes_in(folder):
    """Return the live processes that were started in a test's own folder."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cwd() == str(folder) and process.pid != os.getpid():
                found.append(process)
    return found
