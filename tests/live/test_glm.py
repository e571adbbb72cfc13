import math

import pytest

from parity.suite import glm
from parity.suite.cases import Case, stored_lines

from commands import run
from samples import ARTICLE, CASES

pytestmark = pytest.mark.usefixtures("julia")


def test_the_variants_and_the_recordings_hold_against_live_glm():
    done = run("parity", "check", "--live")
    assert done.code == 0, done.out + done.err
    assert "GLM.jl: live, Julia" in done.out
    assert "Also checked: the recordings" in done.out


def test_a_fault_planted_in_the_reference_fails_even_when_recorded(fixtures_copy):
    source = fixtures_copy / "glm.jl"
    source.write_text(source.read_text().replace("slope_se=errors[2]", "slope_se=errors[1]"))
    (fixtures_copy / "recordings/old.json").write_text("{}")
    recorded = run("parity", "record").out
    assert "article: " in recorded
    assert "fit.slope_se" in recorded
    assert "old: removed" in recorded
    done = run("parity", "check", "--live")
    assert done.code == 1
    assert "stale" not in done.out
    assert "FAIL GLM.jl on article: slope_se is wrong" in run("parity", "check").out


def test_glm_joins_on_the_users_data():
    assert run("parity", "check", "--live", "--data", ARTICLE).code == 0
    done = run("parity", "check", "--live", "--data", CASES / "unix-seconds.csv")
    assert done.code == 1
    assert "Centring x" in done.out
    assert "Shrunk: GLM.jl on 3 rows" in done.out


@pytest.mark.parametrize(
    "name", ["years", "offset-1e4", "offset-1e8", "unix-seconds", "unix-millis", "tiny", "huge"]
)
def test_centring_and_scaling_cure_the_fit(julia, name):
    (case,) = stored_lines([name])
    centred = case.x - case.x.mean()
    cured = Case(name, centred / 2.0 ** math.frexp(centred.max())[1], case.y)
    assert not glm.outcome(cured, glm.ask(julia, cured).value).faults


def test_hunt_finds_a_fault_in_glm():
    done = run("parity", "hunt", "--live", "--examples", 40)
    assert done.code == 1
    assert done.out.startswith("GLM.jl on 3 rows")


def test_the_models_and_their_recordings_hold_against_live_glm():
    done = run("parity", "check", "--models", "--live")
    assert done.code == 0, done.out + done.err
    assert "Also checked: the recordings" in done.out


def test_both_of_glms_solvers_join_on_the_users_model():
    data = CASES.with_name("models") / "mixed-scales.csv"
    done = run(
        "parity", "check", "--models", "--live", "--data", data, "-x", "nano", "giga", "-y", "y"
    )
    assert done.code == 1
    assert "Shrunk: GLM.jl on 4 rows" in done.out
    assert "FAIL GLM.jl dropcollinear=false" not in done.out
