"""A porter's whole runs with live Julia: recording, updating, and what the summary says."""

import json
import os

import pytest

from commands import python
from samples import ROOT


@pytest.mark.usefixtures("packages")
def test_the_worked_example_holds_live():
    done = python("-m", "pytest", "docs/example", "--julia=live", cwd=ROOT)
    if "GLM 2." in done.out:  # it has mended the fault that the example declares for 1.9
        assert "2 failed, 2 passed" in done.out, done.out
        assert done.out.count("\ndeclared to differ, but now agree; remove the declaration") == 2
        assert "verdict" not in done.out
    else:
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
    results = [json.loads(file.read_text())["result"] for file in files]
    assert sorted(results) == [2, 2, 4.5, 4.5, 4.5, 4.5, 6, 16]
    assert str(pytester.path) not in files[0].read_text()
    assert len(list(pytester.path.glob("start-*"))) == starts
    pytester.runpytest_subprocess().assert_outcomes(passed=4)
    pytester.makefile(".jl", helper="scale(x; by=4) = by * x")
    pytester.runpytest_subprocess().stdout.fnmatch_lines(["*is stale: helper.jl has changed"])


def test_a_buggy_port_is_never_recorded_and_the_arbiter_says_who_is_right(pytester):
    pytester.makefile(
        ".jl",
        reference="""
        using Statistics
        one_pass(x) = mean(x .^ 2) - mean(x)^2
        slope(x::Vector{Int}, y::Vector{Float64}) = x \\ y
        """,
    )
    pytester.makepyfile(
        """
        import numpy as np

        def test_julia_is_wrong(julia_parity):
            x = [1e8 + 0.1, 1e8 + 0.5]
            julia_parity.check("reference.jl:one_pass", np.var, x, arbiter=True)

        def test_no_arbiter(julia_parity):
            julia_parity.check("reference.jl:slope", np.dot, [1, 2, 4], [1.0, 3, 2], arbiter=True)

        def test_ddof(julia_parity):
            julia_parity.check("reference.jl:std", np.std, [1, 2, 4])
        """
    )
    for options in (["--julia=record"], []):
        result = pytester.runpytest_subprocess(*options)
        result.assert_outcomes(failed=3)
        result.stdout.fnmatch_lines(
            ["*verdict: rounding in Julia*", "no arbiter: *", "hint: *ddof=1*"]
        )


CENTER = """
    center!(x) = (level = sum(x) / length(x); x .-= level; level)
    level(x) = sum(x) / length(x)
    double!(table; log) = (table.a .*= 2; push!(log, 1.0); nothing)
    idle!(x) = nothing
"""
PORTS = """
    import pandas as pd

    X, TABLE = np.array([1.0, 2.0, 6.0]), pd.DataFrame({"a": [1.0, None], "b": ["u", "v"]})

    def center(x):
        level = x.mean()
        x -= level
        return level

    def double(table, log, by=2):
        table["a"] *= by
        log.append(1.0)
"""


def test_changed_arguments_are_compared(porter):
    porter.write("f.jl", CENTER)
    porter.checks(
        "'f.jl:center!', center, X",
        "'f.jl:double!', double, TABLE, kwargs={'log': []}",
        "'f.jl:center!', np.mean, X",
        "'f.jl:level', center, X",
        "'f.jl:level', center, X, fields={'result': Tolerance(absolute=99, reason='why')}",
        "'f.jl:double!', lambda table, log: double(table, log, 3), TABLE, kwargs={'log': []}",
        "'f.jl:double!', lambda table, log: double(table, []), TABLE, kwargs={'log': []}",
        "'f.jl:double!', lambda table, log: None, TABLE, kwargs={'log': []}, "
        "fields={'args[0].a': Differs('why'), 'kwargs.log': Differs('why')}",
        "'f.jl:idle!', lambda x: None, X",
        prelude=PORTS,
    )
    failures = porter.record_and_replay(passed=2, failed=7).split(" test_")
    expected = [
        "args[0][0]: Julia -2.0, Python 1.0",
        "args[0][0]: Julia 1.0, Python -2.0",
        "args[0][0]: Julia 1.0, Python -2.0",
        "args[0].a[0]: Julia 2.0, Python 3.0",
        "kwargs.log: Julia has shape (1,), Python shape (0,)",
        "every value is declared to differ",
        "return nothing and change nothing",
    ]
    for words, failure in zip(expected, failures[1:], strict=True):
        assert words in failure


def test_a_struct_is_known_by_its_name_where_that_tells_alternatives_apart(porter):
    porter.write(
        "f.jl",
        """
        struct Failed end
        struct Stalled; steps; end
        struct Done; steps; end
        struct Fit; slope; end
        @enum Status good bad
        make(name, args...) = getfield(@__MODULE__, Symbol(name))(args...)
        """,
    )
    porter.checks(
        "'f.jl:make', lambda name: new(name)(), 'Failed'",
        "'f.jl:make', lambda name, n: new(name, ['steps'])(n), 'Done', 3",
        "'f.jl:make', lambda name, n: new('Result', ['slope'])(n), 'Fit', 3",
        "'f.jl:make', lambda name, n: Enum(name, 'good bad').bad, 'Status', 1",
        "'f.jl:make', lambda name: new('Converged')(), 'Failed'",
        "'f.jl:make', lambda name: {}, 'Failed'",
        "'f.jl:make', lambda name, n: new('Done', ['steps'])(n), 'Stalled', 3",
        "'f.jl:make', lambda name, n: Enum(name, 'good bad').good, 'Status', 1",
        prelude="""
        from dataclasses import make_dataclass
        from enum import Enum
        new = lambda name, fields=(): make_dataclass(name, fields)
        """,
    )
    output = porter.record_and_replay(passed=4, failed=4)
    assert "test_port.py ....FFFF" in output
    assert "Julia 'Failed', Python 'Converged'" in output
    assert "typeof: Julia 'Stalled', Python 'Done'" in output


def test_the_summary_lists_what_was_left_out(porter):
    porter.write("f.jl", "f() = (a=1.5, b=2.5, tiny=1e-20)")
    porter.checks(
        "'f.jl:f', lambda: dict(a=1.5, b=9.0, tiny=0.0), "
        "fields={'b': Differs('why'), 'tiny': Tolerance(absolute=1e-9, reason='noise')}",
        "'f.jl:f', lambda: 0, fields={'result': Differs('why')}",
    )
    output = porter.record_and_replay(passed=1, failed=1)
    assert "test_0: b: Julia 2.5, Python 9.0 (0.1 digits agree); declared to differ: why" in output
    assert "test_0: tiny: no digit was compared" in output
    assert "nothing was compared: every value is declared to differ" in output


def test_update_asks_only_for_what_is_missing_or_stale_and_says_what_moved(porter, monkeypatch):
    porter.write("a.jl", "f(x) = (half=x / 2, same=x)")
    porter.write("b.jl", 'f(x) = (println("b was asked"); x)')
    calls = ("'a.jl:f', lambda x: dict(half=x / 2, same=x), 3.0", "'b.jl:f', float, 1.5")
    porter.checks(*calls)
    assert "Fix it with: pytest --julia=update test_port.py" in porter.run(failed=2)
    assert "b was asked" in porter.run("--julia=update", "-rP", passed=2)
    porter.write("a.jl", "f(x) = (half=x / 2.001, same=x)")
    porter.checks(*calls, "'a.jl:f', lambda x: dict(half=0, same=0), 0.0")
    output = porter.run("--julia=update", "-rP", passed=2, failed=1)
    assert "b was asked" not in output
    assert "test_0: 1 of 2 fields moved, most of all half: the old one 1.5, the new" in output
    assert "(3.3 digits agree)" in output
    assert "test_2: new" in output
    monkeypatch.setenv("PYTHON_JULIACALL_EXE", "none")
    assert "Recorded" not in porter.run("--julia=update", passed=2, failed=1)


def test_what_a_function_of_up_to_changes_is_not_recorded_as_julias_answer(porter):
    prelude = """
        def doubled(result):
            result["a"] *= 2
            return result
    """
    call = "'Base:() -> (a=1.5,)', lambda: dict(a={})"
    rule = ", fields={'result': UpTo(doubled, reason='why')}"
    porter.checks(call.format(1.5) + rule, prelude=prelude)
    porter.run("--julia=record", passed=1)
    porter.checks(call.format(3.0))
    assert "Julia 1.5, Python 3.0" in porter.run(failed=1)


def test_what_has_moved_is_listed_first(porter):
    porter.write("ref.jl", "same(x) = x\nedited(x) = x")
    porter.checks('"ref.jl:same", abs, 1.0', '"ref.jl:edited", abs, 1.0')
    porter.run("--julia=record", passed=2)
    porter.write("ref.jl", "same(x) = x\nedited(x) = x + 1e-12")
    printed = porter.run("--julia=record", passed=2)
    assert printed.index("test_1: 1 of 1 fields moved") < printed.index("test_0: the same values")


def test_a_depot_that_cannot_be_written_still_serves(porter, monkeypatch):
    porter.write("f.jl", "f(x) = 2x")
    monkeypatch.setenv("JULIA_DEPOT_PATH", str(porter.path / "f.jl" / "depot") + os.pathsep)
    porter.checks("'f.jl:f', lambda x: 2 * x, 1.5")
    porter.run("--julia=live", passed=1)
