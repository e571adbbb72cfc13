"""A hunt finds, shrinks, stores and replays the inputs on which a port fails."""

import re

import pytest

from commands import python
from samples import ROOT

PRELUDE = """
    import math
    import mpmath
    from hypothesis import strategies as st

    def root(x):
        return math.sqrt(x) if x < 1000 else 0.0
"""


def hunts(porter, *calls, prelude=PRELUDE):
    porter.checks(*calls, prelude=prelude)
    test = porter.path / "test_port.py"
    test.write_text(test.read_text().replace(".check(", ".hunt("))


def test_finds_shrinks_replays_and_prints_a_check_to_paste(porter, monkeypatch):
    hunts(porter, "'Base:sqrt', root, st.floats(-1e6, 1e6)")
    live = porter.run("--julia=record", failed=1)
    (pasted,) = re.findall(r"julia_parity.check\((.*)\)", live)
    assert pasted == "'Base:sqrt', root, 1000.0"
    assert "verdict: " in live
    with monkeypatch.context() as patch:
        patch.setenv("PYTHON_JULIACALL_EXE", "none")
        assert pasted in porter.run(failed=1)
        hunts(porter, "'Base:sqrt', math.sqrt, st.floats(-1e6, 1e6)")
        # The find may be one of the 200 that were drawn.
    assert re.search(r"\d+ of 20[01] examples, on which both throw", porter.run(passed=1))
    porter.checks(pasted, prelude=PRELUDE)
    assert "Python 0.0" in porter.run("--julia=live", failed=1)


def test_a_find_is_tried_from_then_on(porter):
    hunts(porter, "'Base:sqrt', root, st.floats(0, 1e6)")
    porter.run("--julia=record", failed=1)
    hunts(porter, "'Base:sqrt', math.sqrt, st.floats(0, 1e6), examples=3")
    porter.run("--julia=record", passed=1)
    hunts(porter, "'Base:sqrt', lambda x: (x != 1000) * x**0.5, st.floats(0, 1e6), examples=3")
    for mode in ("replay", "live"):
        assert "inputs: 1000.0" in porter.run(f"--julia={mode}", failed=1)


@pytest.mark.parametrize(
    "edited",
    [
        "st.floats(0, 2000)",
        "st.floats(0, 1), examples=50",
        "st.floats(0, 1).map(shifted)",
        "st.integers(0, 1)",
    ],
)
def test_an_edited_hunt_is_stale(porter, edited):
    prelude = PRELUDE + "\n    shifted = lambda x: x + 1000"
    hunts(porter, "'Base:sqrt', root, st.floats(0, 1)", prelude=prelude)
    porter.record_and_replay(passed=1)
    hunts(porter, f"'Base:sqrt', root, {edited}", prelude=prelude)
    assert "is stale" in porter.run(failed=1)


def test_a_wider_bound_inside_a_composite_is_stale(porter):
    prelude = (
        PRELUDE + "    up_to = st.composite(lambda draw: draw(st.floats(0, MOST)))\n    MOST = "
    )
    hunts(porter, "'Base:sqrt', root, up_to()", prelude=prelude + "100")
    porter.record_and_replay(passed=1)
    hunts(porter, "'Base:sqrt', root, up_to()", prelude=prelude + "5000")
    assert "the strategies have changed" in porter.run(failed=1)


def test_what_cannot_show_agreement_fails(porter):
    hunts(
        porter,
        "'Base:sqrt', math.sqrt, st.floats(-9, -1)",
        "'Base:x -> NaN', lambda x: math.nan, st.floats()",
        "'Base:sqrt', lambda x: math.sqrt(x) if x >= 0 else misspelt, st.floats(-9, 9)",
        "'Base:sqrt', float, st.text()",
        "'Base:sqrt', math.sqrt, st.floats(0, 9), fields={'result': Differs('why')}",
        "'Base:sqrt', math.sqrt, st.floats(0, 9), fields={'a': Tolerance(digits=3, reason='why')}",
        "'Base:sqrt', math.sqrt, st.floats(0, 9), oracle=lambda x: misspelt",
        "'Base:sqrt', math.sqrt, 2.0",
    )
    failures = porter.run("--julia=live", failed=8).split("_ test_")[1:]
    expected = [
        "nothing was compared",
        "nothing was compared",
        "Python raises NameError",
        "MethodError",
        "nothing was compared",
        "fields names 'a'",
        "NameError",
        "takes Hypothesis strategies",
    ]
    for words, failure in zip(expected, failures, strict=True):
        assert words in failure


def test_takes_any_objects_and_an_oracle(porter):
    hunts(
        porter,
        "'Base:map', lambda f, x: list(map(f, x)), F, st.lists(st.floats(-9, 9))",
        "'Base:x -> exp(x) - 1', lambda x: math.exp(x) - 1, st.floats(1e-15, 1), "
        "oracle=mpmath.expm1",
        prelude=PRELUDE + "    F = st.sampled_from([Both('abs', abs), Both('exp', math.exp)])",
    )
    output = porter.record_and_replay(passed=1, failed=1)
    assert "verdict: both are wrong" in output
    assert "lambda x: math.exp(x) - 1, 1e-15, oracle=mpmath.expm1)" in output


@pytest.mark.usefixtures("packages")
def test_the_worked_hunts_find_the_faults_of_both_libraries():
    options = ("--julia=live", "--runxfail", "-rN")
    output = python("-m", "pytest", "docs/hunts", *options, cwd=ROOT).out
    assert re.findall("verdict: (.*?);", output) == ["Python is right"] * 2 + ["Julia is right"] * 2
    assert "Julia -inf, Python -318309886.18" in output
    assert "the oracle gives -864.22699977" in output


def test_keyword_arguments_are_stored_once_and_watched(porter):
    porter.write("f.jl", "f(k; x) = k + length(x)")
    call = "'f.jl:f', lambda k, x: k + len(x), st.integers(0, 999), kwargs={'x': X}, examples=50"
    hunts(porter, call, prelude=PRELUDE + "    X = np.random.default_rng(0).normal(size=20_000)")
    porter.record_and_replay(passed=1)
    assert sum(file.stat().st_size for file in porter.path.rglob("*.json")) < 20_000
    hunts(porter, call, prelude=PRELUDE + "    X = np.random.default_rng(1).normal(size=20_000)")
    assert "the input kwargs.x has changed" in porter.run(failed=1)


# Between 6.130 and 6.179, Hypothesis changed the order in which it draws such a dict.
PAIRS = """
    from hypothesis import strategies as st

    @st.composite
    def pairs(draw):
        values = {name: draw(st.integers(0, 10**6)) for name in ORDER}
        return HOLDER({"a": values["a"], "b": values["b"]})
"""
SUBTRACT = """'Base:d -> d["a"] - d["b"]'"""
WRONG_AT_1234 = "lambda d: d['a'] - d['b'] + (d == {'a': 1234, 'b': 0})"
RIGHT = "lambda d: d['a'] - d['b']"


@pytest.fixture
def upgraded(porter, monkeypatch):
    """Record the find a=1234, b=0 as an old Hypothesis; return a way to hunt as today's."""

    def hunt_pairs(port, order="ba", holder="dict"):
        prelude = f"{PAIRS}\n    ORDER, HOLDER = {order!r}, {holder}"
        hunts(porter, f"{SUBTRACT}, {port}, pairs(), examples=20", prelude=prelude)

    with monkeypatch.context() as patch:
        patch.setattr("hypothesis.__version__", "6.0.0")
        hunt_pairs("lambda d: d['a'] - d['b'] if d['a'] < 1234 else None", order="ab")
        assert "inputs: {a: 1234, b: 0}" in porter.run("--julia=record", failed=1)
    return hunt_pairs


def test_a_find_outlives_an_upgrade_of_hypothesis(porter, upgraded):
    upgraded(WRONG_AT_1234)
    assert "(Hypothesis 6.0.0 drew them, and this is " in porter.run(failed=1)
    for mode in ("live", "update", "replay", "record", "replay"):
        assert "inputs: {a: 1234, b: 0}" in porter.run(f"--julia={mode}", failed=1)
    upgraded(RIGHT)
    assert "Not compared" not in porter.run(passed=1)


def test_a_find_that_cannot_be_rebuilt_fails_and_stays_recorded(porter, upgraded):
    (recording,) = porter.path.rglob("*.json")
    before = recording.read_bytes()
    upgraded(RIGHT, holder="lambda d: list(d.values())")
    for mode in ("replay", "update", "record"):
        output = porter.run(f"--julia={mode}", failed=1)
        assert "holds a find that another version of Hypothesis drew" in output
        assert "inputs: {a: 1234, b: 0}" in output
    assert recording.read_bytes() == before


def test_a_find_outside_narrowed_strategies_is_listed_until_they_widen(porter):
    hunts(porter, "'Base:sqrt', root, st.floats(0, 1e6)")
    porter.run("--julia=record", failed=1)
    hunts(porter, "'Base:sqrt', root, st.floats(0, 999)")
    for mode in ("update", "replay", "record"):
        assert "no longer draw: 1000.0" in porter.run(f"--julia={mode}", passed=1)
    hunts(porter, "'Base:sqrt', lambda x: (x != 1000) * x**0.5, st.floats(0, 1e6), examples=3")
    assert "inputs: 1000.0" in porter.run("--julia=update", failed=1)


def test_moved_last_bits_are_listed_beside_what_else_is_left_out(porter, monkeypatch):
    call = "'Base:sqrt', math.sqrt, st.just({}), examples=1"
    with monkeypatch.context() as patch:
        patch.setattr("hypothesis.__version__", "6.0.0")
        patch.setattr("parity.recordings.input_changes.arithmetic", lambda: "another processor's")
        hunts(porter, call.format("math.e"))
        porter.run("--julia=record", passed=1)
    hunts(porter, call.format("math.nextafter(math.e, 9)"))
    output = porter.run(passed=1)
    assert "edits to the strategies" in output
    assert "last bits, as on another processor" in output


def test_replacing_an_unreadable_recording_says_that_finds_are_lost(porter):
    hunts(porter, "'Base:sqrt', math.sqrt, st.floats(0, 1), examples=3")
    assert "are lost" not in porter.run("--julia=update", passed=1)
    (recording,) = porter.path.rglob("*.json")
    recording.write_text("<<<<<<< a merge conflict")
    assert "any finds in it are lost" in porter.run("--julia=update", passed=1)


def test_a_port_may_return_the_same_buffer_from_every_call(porter):
    prelude = f"""{PRELUDE}
    buffer = np.empty(2)

    def twice(x):
        buffer[:] = x
        return buffer
    """
    hunts(porter, "'Base:x -> [x, x]', twice, st.floats(1, 2), examples=5", prelude=prelude)
    porter.record_and_replay(passed=1)


def test_a_file_that_only_the_shrunk_example_reads_is_watched(porter):
    porter.write("ref.jl", 'f(n) = n == 1000 ? parse(Int, read("edge.txt", String)) : n')
    porter.write("edge.txt", "1000")
    search = "st.integers(0, 10**6), examples=20"
    hunts(porter, f"'ref.jl:f', lambda n: n if n < 1000 else -n, {search}")
    assert "inputs: 1000\n" in porter.run("--julia=record", failed=1)
    hunts(porter, f"'ref.jl:f', lambda n: n, {search}")
    porter.run(passed=1)
    porter.write("edge.txt", "7")
    assert "edge.txt has changed" in porter.run(failed=1)


@pytest.mark.parametrize(
    ("reference", "port", "words"),
    [
        ("n -> (while n == 3; sleep(1); end; n)", "abs", "Julia was stopped after 5 s"),
        ("n -> n == 3 ? exit(7) : n", "abs", "Julia exited with status 7"),
        ("abs", "stuck_at_three", "Python was stopped after 5 s"),
    ],
)
def test_the_example_that_never_ends_is_named(porter, monkeypatch, reference, port, words):
    monkeypatch.setenv("PARITY_TIMEOUT", "5")
    porter.write(
        "test_port.py",
        f"""
        import contextlib, time
        from hypothesis import strategies as st

        def stuck_at_three(n):
            while n == 3:
                with contextlib.suppress(Exception):
                    time.sleep(1)
            return n

        def test_hunt(julia_parity):
            julia_parity.hunt("Base:{reference}", {port}, st.integers(0, 5))
        """,
    )
    output = porter.run("--julia=record", failed=1)
    assert words in output
    assert "inputs: (3)" in output


def test_up_to_rounding_is_recorded_on_update_and_lists_what_it_leaves_out(porter):
    porter.write("map.jl", "logistic(x) = [x = 3.9x * (1 - x) for _ in 1:200]")
    source = """
        from hypothesis import strategies as st
        from parity import UpTo

        def logistic(x):
            return [x := 3.9 * (x - x * x) for _ in range(200)]

        def test_check(julia_parity):
            julia_parity.check("map.jl:logistic", logistic, 0.2, fields=FIELDS)

        def test_hunt(julia_parity):
            xs = st.sampled_from([n / 100 for n in range(10, 40)])
            julia_parity.hunt("map.jl:logistic", logistic, xs, examples=20, fields=FIELDS)
        """
    porter.write("test_port.py", source.replace("FIELDS", "{}"))
    porter.run("--julia=record", failed=2)
    rule = '{"result": UpTo("rounding", reason="chaos")}'
    porter.write("test_port.py", source.replace("FIELDS", rule))
    assert 'is stale: it lacks the runs that UpTo("rounding") needs' in porter.run(failed=2)
    porter.run("--julia=update", passed=2)
    output = porter.run(passed=2)
    assert "test_check: result: up to rounding: chaos" in output
    assert "of 200 elements, to which the inputs' last bits leave no digits; the first" in output
    assert " examples, values to which the inputs' last bits leave no digits" in output
