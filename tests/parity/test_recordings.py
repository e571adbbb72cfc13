"""A recording that is damaged, or that answers another question, is refused."""

import shutil

import numpy as np
import pytest

from project import failure_of
from samples import ROOT

RECORDING = "julia_recordings/test_port/test_depends.json"
CHECK = "'reference.jl:scaled', lambda x: 2.5 * x, 3.0, depends='factor.txt'"


@pytest.fixture
def recording(porter):
    """Copy a project with one recorded check, and return the recording's path."""
    shutil.copytree(ROOT / "tests/support/format-2", porter.path, dirs_exist_ok=True)
    shutil.rmtree(porter.path / "models")
    porter.checks(CHECK)
    return (porter.path / RECORDING).rename((porter.path / RECORDING).with_stem("test_0"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("7.5", "7.6", "changed after Julia wrote it"),
        ('"format": 2', '"format": 99', "needs a newer"),
        ("{", "[" * 9999, "corrupt"),
    ],
    ids=["value", "format", "nesting"],
)
def test_an_edited_recording_is_refused(porter, recording, old, new, words):
    porter.run(passed=1)
    recording.write_text(recording.read_text().replace(old, new))
    assert words in porter.run(failed=1)


def test_any_damage_is_refused_or_harmless(porter, recording):
    whole, rng = recording.read_bytes(), np.random.default_rng(0)
    for number, place in enumerate(rng.integers(len(whole), size=400)):
        rest = whole[place + rng.choice([1, 9, 999]) :]
        damaged = whole[:place] + rng.bytes(rng.integers(2)) + rest
        recording.with_stem(f"test_{number}").write_bytes(damaged)
    tests = "".join(f"test_{number} = replays_or_refuses\n" for number in range(400))
    check = f"""
import pytest

def replays_or_refuses(julia_parity):
    try:
        julia_parity.check({CHECK})
    except pytest.fail.Exception as failure:
        assert " is corrupt: " in str(failure) or "needs a newer" in str(failure)
"""
    porter.write("test_port.py", check + tests)
    porter.run(passed=400)


@pytest.mark.usefixtures("recording")
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("scaled", "half", "not reference.jl:half"),
        (", depends='factor.txt'", "", "factor.txt was added to or taken"),
        ("3.0", "4.0", "the input args[0] has changed"),
    ],
)
def test_another_question_is_stale(porter, old, new, words):
    porter.checks(CHECK.replace(old, new))
    assert words in porter.run(failed=1)


@pytest.mark.parametrize("value", [{1}, len, object(), {(1,): 2}])
def test_an_unsupported_value_is_named_with_its_place(julia_parity, value):
    assert "args[1]" in failure_of(julia_parity.check, "Base:max", max, 0, value)


def test_a_value_that_contains_itself_is_refused(julia_parity):
    loop = []
    loop.append(loop)
    assert "nested more than 50" in failure_of(julia_parity.check, "Base:length", len, loop)
