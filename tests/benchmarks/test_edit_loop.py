"""From saving a file to its verdict, beside a plain juliacall script. Whole processes."""

import itertools
import os
import subprocess
import sys

import pytest

from parity.julia import installation

pytestmark = pytest.mark.skipif(
    installation.PROJECT not in os.environ, reason=f"{installation.PROJECT} must have GLM.jl"
)

TRIVIAL = "f(x) = 2 .* x"
WITH_GLM = "using GLM\nf(x) = coef(lm(@formula(y ~ x), (x=x, y=2 .* x .+ 1)))"
SCRIPT = """
import numpy as np
from juliacall import Main
print(Main.include("ref.jl")(Main.Array(np.arange(13.0))))
"""
TEST = """
import numpy as np
def test_f(julia_parity):
    julia_parity.check("ref.jl:f", lambda x: {}, np.arange(13.0))
"""


@pytest.mark.parametrize("name", ["a plain juliacall script", "pytest", "pytest, with parity warm"])
@pytest.mark.parametrize(
    ("what", "code", "port"),
    [("a trivial function", TRIVIAL, "2 * x"), ("a fit by GLM.jl", WITH_GLM, "[1.0, 2.0]")],
    ids=["trivial", "glm"],
)
def test_after_an_edit(benchmark, tmp_path, request, what, code, port, name):
    (tmp_path / "test_port.py").write_text(TEST.format(port))
    arguments = ["-m", "pytest", "--julia=live"] if "pytest" in name else ["-c", SCRIPT]
    if "warm" in name:
        warm = [sys.executable, "-m", "parity", "warm"]
        server = subprocess.Popen(warm, cwd=tmp_path, stdout=subprocess.PIPE)
        request.addfinalizer(lambda: (server.terminate(), server.communicate()))
        server.stdout.readline()
    edits = itertools.count()

    def edit_and_run():
        (tmp_path / "ref.jl").write_text(f"const EDIT = {next(edits)}\n{code}")
        subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True, capture_output=True)

    benchmark.group, benchmark.extra_info["name"] = f"after an edit to {what}", name
    benchmark.pedantic(edit_and_run, rounds=3, warmup_rounds=1)
