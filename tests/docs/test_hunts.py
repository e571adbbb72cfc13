from commands import python
from samples import ROOT


def test_the_recorded_hunts_show_julias_faults():
    done = python("-m", "pytest", "docs/hunts", "--runxfail", "-k", "quantile or rice", cwd=ROOT)
    assert "2 failed, 1 passed" in done.out
    assert done.out.count("verdict: Python is right") >= 2
    assert "Julia -inf, Python -318309886.18" in done.out
