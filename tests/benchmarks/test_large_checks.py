"""One check on 1e7 floats, 80 MB in and 80 MB out: its time, and each process's peak memory."""

import contextlib
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="peaks are read from /proc")

REFERENCE = """
function f(x)
    y = 2 .* x
    y .+= 1
    return y
end
"""
TEST = """
import numpy as np

def f(x):
    y = {}
    y += 1
    return y

def test_f(julia_parity):
    x = np.random.default_rng(0).random(10**7)
    x[5_000_000] = 1.5
    julia_parity.check("ref.jl:f", f, x)
"""
PORTS = {"passing": "2 * x", "one wrong": "2 * x.clip(0, 1)", "all wrong": "3 * x"}


def note_peaks(process, peaks, role="pytest", parents=None):
    """Raise each role's peak, in MB, to that of this process and of those that it started."""
    folder = Path(f"/proc/{process}")
    with contextlib.suppress(OSError):  # it has ended
        if found := re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text()):
            peak = round(int(found[1]) * 1024 / 1e6)
            if peak != parents:  # a program that is being started shows its parent's memory
                peaks[role] = max(peaks.get(role, 0), peak)
        for child in (folder / f"task/{process}/children").read_text().split():
            is_julia = Path(f"/proc/{child}/comm").read_text().startswith("julia")
            note_peaks(child, peaks, "Julia" if is_julia else "a fork", peaks.get(role))


def run_pytest(folder, mode):
    """Return the run's exit status, and the peak of each of its processes."""
    peaks = {}
    command = [sys.executable, "-m", "pytest", f"--julia={mode}"]
    with (folder / "output.txt").open("w") as output:
        run = subprocess.Popen(command, cwd=folder, stdout=output)
        while run.poll() is None:
            note_peaks(run.pid, peaks)
            time.sleep(0.01)
    return run.returncode, peaks


@pytest.mark.parametrize("name", PORTS)
@pytest.mark.parametrize("mode", ["live", "record", "replay"])
def test_large_check(benchmark, tmp_path, mode, name):
    (tmp_path / "ref.jl").write_text(REFERENCE)
    (tmp_path / "test_port.py").write_text(TEST.format(PORTS[name]))
    if mode == "replay":
        run_pytest(tmp_path, "record")
    benchmark.group = f"a check on 1e7 floats, {mode}"
    status, peaks = benchmark.pedantic(run_pytest, (tmp_path, mode))
    benchmark.extra_info.update(name=name, peak_megabytes=peaks)
    assert status == (name != "passing")
    assert ("result[" in (tmp_path / "output.txt").read_text()) == (name != "passing")
