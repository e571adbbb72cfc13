"""Whole runs of `pair`: its recording, its summary, and the steps that Julia can't take."""

import shutil
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
STEPS = ["tank.fill(1.0)", "tank.fill(2.0)", "tank.report()", "tank.title"]


@pytest.fixture
def write_steps(porter):
    shutil.copy(TESTS / "parity" / "tanks.jl", porter.path)
    shutil.copy(TESTS / "support" / "tanks.py", porter.path)

    def write(*lines):
        start = [
            "lib = julia_parity.pair('tanks.jl', tanks, rename={'lim': 'limit'})",
            "tank = lib.Tank(2.0, [1.0])",
        ]
        body = "".join(f"    {line}\n" for line in (*start, *lines))
        porter.write("test_port.py", f"import pytest, tanks\ndef test_0(julia_parity):\n{body}")

    return write


def test_a_replay_must_take_the_recorded_steps(porter, write_steps):
    write_steps(*STEPS)
    output = porter.record_and_replay(passed=1)
    assert "Tank.fills: only Julia has them" in output
    assert "Tank.label, Tank.owner, Tank.title: only Python has them" in output
    assert "Tank.report: some calls give and change nothing that both sides have" in output

    first, second, *rest = STEPS
    edits = {
        "it has 5 steps, and the test takes 4": STEPS[:-1],
        "it ends before step 6 (test_port.py:9)": [*STEPS, first],
        "1.0 is now 2.0, in step 2 (test_port.py:5)": [second, first, *rest],
        "in step 4 (test_port.py:7)": [first, second, *rest[::-1]],
    }
    for complaint, steps in edits.items():
        write_steps(*steps)
        assert complaint in porter.run(failed=1)

    write_steps(*STEPS)
    porter.write("tanks.jl", (porter.path / "tanks.jl").read_text() + "\n# an edit\n")
    assert "tanks.jl has changed" in porter.run(failed=1)


def test_a_step_that_julia_cant_take_is_an_error(porter, write_steps):
    write_steps("tank.paint()")
    output = porter.run("--julia=live", failed=1)
    assert "step 2 (test_port.py:5): Tank.paint()" in output
    assert "no function that pairs with Python's paint" in output
    write_steps("lib.setup(1.0)")
    assert "could pair with Julia's set_up or setup!" in porter.run("--julia=live", failed=1)


def test_a_skip_hides_no_step_that_differs(porter, pytester, write_steps):
    write_steps("tanks.GRAVITY = 10.0", "tank.pressure", "pytest.skip('enough')")
    result = pytester.runpytest_inprocess("--julia=live")
    assert result.ret == pytest.ExitCode.TESTS_FAILED
    assert "Tank.pressure: Julia 19.62, Python 20.0" in result.stdout.str()


def test_a_result_that_is_passed_on_may_move_in_its_last_bits(porter, write_steps):
    def edit(gravity, typed):
        steps = ("tank.fill(tank.pressure)", f"lib.halve(np.array([tank.pressure, {typed}]))")
        write_steps(f"import numpy as np; tanks.GRAVITY = {gravity}", *steps)

    edit("9.81", "0.3")
    porter.record_and_replay(passed=1)
    edit("9.81 + 1e-12", "0.3")
    assert "last bits, in step 3 (test_port.py:6)" in porter.run(passed=1)
    edit("9.81 + 5e-9", "0.3")
    assert "is stale: the input args[1] has changed" in porter.run(failed=1)
    edit("9.81", "0.1 + 0.2")
    assert "0.3 is now 0.30000000000000004, in step 5" in porter.run(failed=1)


def test_a_positional_argument_may_be_passed_by_name(porter):
    porter.write(
        "lines.jl",
        """
        struct Line
            slope::Float64
            offset::Float64
        end
        at(line::Line, x, shift=0.0, power=1; scale=1.0) = scale * line.slope * (x + shift)^power
        """,
    )
    porter.write(
        "lines.py",
        """
        class Line:
            def __init__(self, slope, offset):
                self.slope, self.offset = slope, offset

            def at(self, x, shift=0.0, power=1, scale=1.0):
                return scale * self.slope * (x + shift) ** power
        """,
    )
    porter.write(
        "test_port.py",
        """
        import lines

        def test_by_name(julia_parity):
            line = julia_parity.pair("lines.jl", lines).Line(offset=1.0, slope=2.0)
            line.at(x=3.0)
            line.at(3.0, scale=2.0, power=2, shift=0.5)

        def test_a_default_in_between_is_not_guessed(julia_parity):
            julia_parity.pair("lines.jl", lines).Line(2.0, 1.0).at(3.0, power=2)
        """,
    )
    assert "MethodError" in porter.run("--julia=live", passed=1, failed=1)
