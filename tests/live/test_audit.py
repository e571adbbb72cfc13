"""`parity audit` and `julia_parity.audit`, on small libraries with live Julia."""

import itertools
import re
import sys

import planting
import pytest

from commands import python

ROOMS_JL = """
    module Rooms
    export use!, area, cost, checked, nth, save, Room, widen!, stuck, never, refuse
    @enum Units METRES FEET
    units = METRES
    use!(chosen::Units) = (global units = chosen; nothing)
    mutable struct Room
        width::Float64
        depth::Float64
    end
    area(room::Room) = room.width * room.depth * (units == FEET ? 0.09 : 1.0)
    cost(room::Room; rate=2.0) = rate * area(room) + 1
    widen!(room::Room, by) = (room.width += by; room)
    function checked(x)
        if x > 50
            ArgumentError("too large")
        end
        return 2x
    end
    nth(values, i) = values[i]
    save(x) = (write("saved.txt", string(x)); x)
    stuck(x) = x < 0 ? exit(3) : x == 0 ? stuck(x) : x
    never(unheard::Dict) = unheard
    refuse(x) = error("no")
    lonely(x) = x
    end
"""
ROOMS_PY = """
    import enum, os, pathlib

    class Units(enum.Enum):
        METRES = 1
        FEET = 2

    units = Units.METRES

    def use(chosen):
        global units
        units = chosen

    class Room:
        def __init__(self, width, depth):
            self._width, self.depth = width, depth

        def area(self):
            return self._width * self.depth * (0.9 if units == Units.FEET else 1.0)

        def cost(self, rate=2.0):
            return rate * self.area() + 1

        def widen(self, by):
            self._width += by

    def checked(x):
        if x > 50:
            raise ValueError("too large")
        return 2 * x

    def nth(values, i):
        return values[i]

    def save(x):
        pathlib.Path("saved.txt").write_text(str(x))
        return x

    def stuck(x):
        return os._exit(0) if x > 1000 else x

    def never(unheard):
        return unheard

    def refuse(x):
        raise ValueError("no")
"""
DRIVER_JL = """
    include("Rooms.jl")
    using .Rooms
    use!(Rooms.METRES)
    room = Room(3.0, 4.0)
    widen!(room, 0.5)
    cost(room), checked(7.0), nth([1.5, 2.5, 4.5], 2), save(1.5), stuck(2000.0), stuck(2.0)
    try refuse(1.0) catch end
"""
DRIVER_PY = """
    import rooms

    def test_cost():
        rooms.use(rooms.Units.FEET)
        rooms.Room(3.0, 4.0).cost(rate=5.0)
"""
TEST = """
    import rooms

    def test_audit(julia_parity):
        julia_parity.audit("Rooms.jl", rooms, drivers=["test_driver.py"], seconds=0, {options})
"""


@pytest.fixture
def rooms(porter):
    files = {"Rooms.jl": ROOMS_JL, "rooms.py": ROOMS_PY, "driver.jl": DRIVER_JL}
    for name, text in (files | {"test_driver.py": DRIVER_PY}).items():
        porter.write(name, text)
    return porter


def audit(porter, *words):
    return python("-m", "parity", "audit", *words, cwd=porter.path)


def test_each_kind_of_difference_is_one_finding(rooms):
    result = audit(rooms, "Rooms.jl", "rooms.py", "--driver", "driver.jl", "--json")
    assert result.code == 1, result.err
    report = result.json
    messages = {
        name: case["subjects"]["Python"].get("message", "")
        for name, case in report["cases"].items()
    }
    assert sorted(report["origins"]) == ["area", "checked", "nth", "stuck"]
    assert "use!(FEET); area(Room(" in messages["area"]  # a state that no driver chose
    assert messages["cost"] == "it differs through area"
    assert "builds ArgumentError at Rooms.jl:16, and never throws it" in messages["checked"]
    assert "Python crashes" in messages["stuck"]
    assert not messages["widen!"]
    assert report["unchecked"] == {
        "use!": "it gives no value to compare, and changes no argument",
        "never": "no driver calls it",
        "refuse": "both sides throw on every call",
        "lonely": "Python has no function of that name",
    }
    assert report["cases"]["save"]["calls"] == 1
    assert (rooms.path / "saved.txt").read_text() == "1.5"
    assert 24 in report["coverage"]["missed"]["Rooms.jl"]


def test_an_audit_replays_goes_stale_and_gives_a_check_to_paste(rooms):
    rooms.write("test_port.py", TEST.format(options=""))
    rooms.run("test_port.py", "--julia=update", failed=1)
    output = rooms.run("test_port.py", failed=1)
    assert "where: area (Rooms.jl:11, rooms.py:18)" in output

    check = re.search(r"julia_parity\.check\(.*", output)[0]
    imports = "import parity, rooms\n"
    rooms.write("test_pasted.py", f"{imports}def test_it(julia_parity):\n    {check}\n")
    assert "Julia 1.08, Python 10.8" in rooms.run("test_pasted.py", "--julia=live", failed=1)

    rooms.write("rooms.py", ROOMS_PY.replace("0.9 if", "0.09 if"))
    assert "lonely: Python has no function" in rooms.run("test_port.py", passed=1)
    rooms.write("rooms.py", ROOMS_PY.replace("def area", "def size"))
    assert "is stale: area no longer pairs" in rooms.run("test_port.py", failed=1)
    rooms.write("rooms.py", ROOMS_PY)
    rooms.write("test_port.py", TEST.format(options="skip={'area': 'a', 'cost': 'b'}"))
    assert "nothing was compared" in rooms.run("test_port.py", failed=1)
    for name, text in (("test_driver.py", DRIVER_PY), ("Rooms.jl", ROOMS_JL)):
        rooms.write(name, text + "# edited\n")
        assert f"is stale: {name} has changed" in rooms.run("test_port.py", failed=1)
        rooms.write(name, text)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["Absent.jl", "rooms.py"], "there is no Julia file Absent.jl"),
        (["Rooms.jl", "absent"], "Python can't import absent"),
        (["Rooms.jl", "rooms.py", "--driver", "absent.jl"], "a driver must be a .jl or a .py"),
        (["Rooms.jl", "rooms.py", "--seconds", "-1"], "seconds must be a number from 0"),
    ],
)
def test_bad_input_is_named(rooms, words, message):
    result = audit(rooms, *words)
    assert result.code == 2
    assert message in result.err
    assert "Traceback" not in result.err


@pytest.mark.skipif(sys.platform == "win32", reason="a fault may loop, and only a fork stops that")
def test_planted_faults_are_found_in_the_right_function(tmp_path):
    planted = planting.count("tracking", tmp_path, 600, sample=60)
    outcomes = [outcome for _, outcome in itertools.islice(planted, 12)]
    assert outcomes.count("named") >= 11, outcomes


def test_a_call_that_a_driver_makes_is_never_excused_by_the_others(porter):
    porter.write("Rates.jl", "growth(x) = expm1(x)\nscale(x; by=2.0) = by * x")
    porter.write(
        "rates.py", "import math\ngrowth = lambda x: math.exp(x) - 1\nscale = lambda x: 2 * x"
    )
    calls = "growth(0.5), growth(1e-12), scale(1.0), scale(1.0; by=3.0)"
    porter.write("driver.jl", f'include("Rates.jl")\n{calls}')
    report = audit(porter, "Rates.jl", "rates.py", "--driver", "driver.jl", "--json").json
    assert report["origins"] == ["growth"]
    assert "unexpected keyword argument 'by'" in report["unchecked"]["scale"]


QUEUES_JL = """
    mutable struct Line
        waiting::Vector{Float64}
        limit::Float64
        function Line(limit)
            limit > 0 || throw(ArgumentError("limit must be positive"))
            return new([0.5], limit)
        end
    end
    struct Log
        times::Vector{Float64}
    end
    join!(line::Line, time) = (push!(line.waiting, min(time, line.limit)); length(line.waiting))
    doubled(log::Log) = vcat(log.times, log.times)
    padded(times) = vcat(times, 1.0)
    capped(load, servers) = min(load / servers, 1.0)
    late(times) = findall(>(2.0), times)
    is_known(time) = !isnan(time)
"""
QUEUES_PY = """
    import numpy as np

    class Line:
        def __init__(self, limit):
            if limit <= 0:
                raise ValueError("limit must be positive")
            self.waiting, self.limit = [0.5], limit

        def join(self, time):
            self.waiting.append(min(time, self.limit))
            return len(self.waiting)

    class Log:
        def __init__(self, times):
            self.times = list(times)

        def doubled(self):
            return self.times * 2

    def padded(times: list[float]):
        return times + [1.0]

    def capped(load, servers):
        return min(load / servers, 1.0)

    def late(times):
        return np.flatnonzero(times > 2.0)

    def is_known(time):
        return not np.isnan(time)
"""


def audit_of_queues(porter, source):
    porter.write("Queues.jl", QUEUES_JL)
    porter.write("queues.py", source)
    calls = "join!(Line(3.0), 1.5), doubled(Log([1.0, 2.0])), padded([1.0]), capped(2.0, 3.0)"
    porter.write("driver.jl", f'include("Queues.jl")\n{calls}, late([1.0, 3.0]), is_known(1.0)')
    return audit(porter, "Queues.jl", "queues.py", "--driver", "driver.jl")


def test_lists_a_zero_divisor_and_nan_raise_no_alarm_on_a_right_port(porter):
    output = audit_of_queues(porter, QUEUES_PY).out
    assert "6 agree, 1 differ and 0 are unchecked" in output
    assert "looks as if Python counts from 0 where Julia counts from 1:\n  late(" in output
    assert "Left out in capped" in output


def test_a_class_that_keeps_an_array_gets_no_list_and_a_lost_nan_is_found(porter):
    wrong = QUEUES_PY.replace("= [0.5], limit", "= np.array([0.5]), limit")
    output = audit_of_queues(porter, wrong.replace("not np.isnan(time)", "True")).out
    assert "has no attribute 'append'" in output
    assert "call: is_known(nan)" in output


def test_the_search_reaches_what_the_driver_leaves_out(porter):
    porter.write(
        "Edges.jl",
        """
        steps(x) = round(Int, 8x)
        halved(xs) = xs ./ 2
        limited(x; most=nothing) = most === nothing ? x : min(x, most)
        uncalled(rate, years) = (1 + rate)^years
        function first_above(limit; most=50)
            for n in 1:most
                n^2 > limit && return n
            end
            return 0
        end
        function spells(xs, limit)
            count, was_above = 0, false
            for x in xs
                is_above = x > limit
                count, was_above = count + (is_above && !was_above), is_above
            end
            return count
        end
        is_stable(A) = maximum(sum(abs, A; dims=2)) < 1
        """,
    )
    porter.write(
        "edges.py",
        """
        import math
        import numpy as np

        def steps(x):
            return math.floor(8 * x + 0.5)

        def halved(xs):
            return (xs / 2).astype(xs.dtype)

        def limited(x, most=None):
            return x if most is None else max(x, most)

        def uncalled(rate, years):
            return 1 + rate**years

        def first_above(limit, most=50):
            return next((n for n in range(1, most) if n**2 > limit), 0)

        def spells(xs, limit):
            return np.count_nonzero(np.diff((xs >= limit).astype(int), prepend=0) == 1)

        def is_stable(A):
            return bool(np.abs(A).sum(axis=0).max() < 1)
        """,
    )
    porter.write(
        "driver.jl",
        """
        include("Edges.jl")
        steps(0.33), halved([1.5, 2.5]), limited(1.5), first_above(70.0)
        spells([1.5, 4.5, 6.5, 5.5], 4.0), is_stable([0.1 0.5; 0.05 0.2])
        """,
    )
    report = audit(porter, "Edges.jl", "edges.py", "--driver", "driver.jl", "--json").json
    faulty = {"first_above", "halved", "is_stable", "limited", "spells", "steps", "uncalled"}
    assert set(report["origins"]) == faulty
