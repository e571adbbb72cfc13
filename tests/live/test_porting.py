import json

import pytest

from commands import python
from samples import ROOT

pytestmark = pytest.mark.usefixtures("quick_start")


def test_the_worked_example_holds_live():
    done = python("-m", "pytest", "docs/example", "--julia=live", cwd=ROOT)
    assert "4 passed" in done.out, done.out


@pytest.mark.parametrize(("options", "starts"), [((), 1), (("-n", "2"), 2)])
def test_records_whole_distinct_files_then_replays_until_an_include_changes(
    pytester, options, starts
):
    pytester.makefile(
        ".jl",
        reference='include(joinpath(@__DIR__, "help" * "er.jl"))\ntouch("start-$(getpid())")',
        helper="scale(x; by=2) = by * x",
    )
    pytester.makepyfile(
        test_a="""
        import pytest

        @pytest.mark.parametrize("name", ["a", "A", "a/b", "<script>"])
        def test_scale(julia_parity, name):
            julia_parity.check("reference.jl:scale", lambda x: 2 * x, len(name))
            julia_parity.check("reference.jl:scale", lambda x, by: by * x, 1.5, kwargs={"by": 3})
        """
    )
    pytester.runpytest_subprocess("--julia=record", *options).assert_outcomes(passed=4)
    files = list(pytester.path.glob("julia_recordings/test_a/*"))
    assert sorted(json.loads(file.read_text())["result"] for file in files) == [
        2,
        2,
        *[4.5] * 4,
        6,
        16,
    ]
    assert str(pytester.path) not in files[0].read_text()
    assert len(list(pytester.path.glob("start-*"))) == starts
    pytester.runpytest_subprocess().assert_outcomes(passed=4)
    pytester.makefile(".jl", helper="scale(x; by=4) = by * x")
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*is stale: helper.jl has changed"])


def test_a_buggy_port_is_never_recorded_and_the_arbiter_says_who_is_right(pytester):
    pytester.makefile(
        ".jl",
        reference="""
        using GLM, Statistics
        one_pass(x) = mean(x .^ 2) - mean(x)^2
        slope(x, y) = coef(lm(@formula(y ~ x), (; x, y)))[2]
        """,
    )
    pytester.makepyfile(
        """
        import numpy as np

        def test_julia_is_wrong(julia_parity):
            x = [1e8 + 0.1, 1e8 + 0.5]
            julia_parity.check("reference.jl:one_pass", np.var, x, arbiter=True)

        def test_no_arbiter(julia_parity):
            julia_parity.check("reference.jl:slope", np.dot, [1, 2, 4], [1, 3, 2], arbiter=True)

        def test_ddof(julia_parity):
            julia_parity.check("reference.jl:std", np.std, [1, 2, 4])
        """
    )
    for options in (["--julia=record"], []):
        result = pytester.runpytest_subprocess(*options)
        result.assert_outcomes(failed=3)
        result.stdout.fnmatch_lines(
            ["*Julia has 0.0 correct digits, Python 1[56].*", "no arbiter: *", "*ddof differs*"]
        )


def test_uses_and_watches_the_users_own_project(pytester):
    source = pytester.mkdir("Mine") / "src/Mine.jl"
    source.parent.mkdir()
    source.write_text("module Mine\ntwice(x) = 2x\nend")
    (pytester.path / "Mine/Project.toml").write_text(
        'name = "Mine"\nuuid = "0b1c6f52-6a1f-4d63-9d0e-3f2f4f6f7a11"\nversion = "0.2.0"'
    )
    pytester.makefile(".jl", reference="using Mine")
    pytester.makepyfile(
        "def test_f(julia_parity): julia_parity.check('reference.jl:Mine.twice', lambda x: 8, 4)"
    )
    pytester.runpytest_subprocess("--julia=record", "--julia-project=Mine").assert_outcomes(
        passed=1
    )
    source.write_text("module Mine\ntwice(x) = 3x\nend")
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*Mine/src/Mine.jl has changed"])
