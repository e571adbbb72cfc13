"""Large suites of checks, as whole pytest processes. Recording needs `julia` on PATH."""

import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("julia"), reason="julia is not on PATH")

PLAIN = """
import numpy as np, pytest

@pytest.mark.parametrize("start", range(2000))
def test_f(start):
    x = np.arange(5.0) + start
    np.testing.assert_allclose(2 * x + 1, x + x + 1)
"""
CHECKS = """
import numpy as np, pytest

@pytest.mark.parametrize("start", range(2000))
def test_f(julia_parity, start):
    julia_parity.check("ref.jl:f", lambda x: 2 * x + 1, np.arange(5.0) + start)
"""
HUNT = """
import numpy as np
from hypothesis import strategies as st

def test_f(julia_parity):
    lists = st.lists(st.floats(-1e3, 1e3), min_size=1, max_size=5)
    julia_parity.hunt("ref.jl:f", lambda x: 2 * np.array(x) + 1, lists, examples=10_000)
"""
AUDIT = """
import port

def test_all(julia_parity):
    julia_parity.audit("ref.jl", port, drivers=["driver.jl"], seconds=0)
"""


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "-q", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def time_pytest(benchmark, folder, *, records):
    def forget():
        shutil.rmtree(folder / "julia_recordings", ignore_errors=True)

    if records:
        benchmark.pedantic(lambda: run_pytest(folder, "--julia=record"), setup=forget, rounds=3)
    else:
        run_pytest(folder, "--julia=record")
        benchmark.pedantic(run_pytest, [folder], rounds=5)


@pytest.mark.parametrize(
    ("group", "name", "source"),
    [
        ("2,000 small tests", "assert_allclose", PLAIN),
        ("2,000 small tests", "recording", CHECKS),
        ("2,000 small tests", "replaying", CHECKS),
        ("a hunt of 10,000 examples", "recording", HUNT),
        ("a hunt of 10,000 examples", "replaying", HUNT),
    ],
    ids=["plain", "record", "replay", "record-hunt", "replay-hunt"],
)
def test_many_checks(benchmark, tmp_path, group, name, source):
    (tmp_path / "ref.jl").write_text("f(x) = 2 .* x .+ 1")
    (tmp_path / "test_port.py").write_text(source)
    benchmark.group, benchmark.extra_info["name"] = group, name
    time_pytest(benchmark, tmp_path, records=name == "recording")


@pytest.mark.parametrize("count", [50, 500])
def test_replaying_an_audit(benchmark, tmp_path, count):
    numbers = range(count)
    files = {
        "ref.jl": [f"f{n}(x) = x * {n} + 1" for n in numbers],
        "port.py": [f"def f{n}(x): return x * {n} + 1" for n in numbers],
        "driver.jl": ['include("ref.jl")', *(f"foreach(f{n}, 0.5:20)" for n in numbers)],
        "test_port.py": [AUDIT],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines))
    benchmark.group = "replaying an audit, with 20 calls of each function"
    benchmark.extra_info["name"] = f"{count} functions"
    time_pytest(benchmark, tmp_path, records=False)
