"""Large inputs travel without copies and are probed in part, and no verdict may suffer from it."""

import pytest

SOURCE = """
double(x) = 2 .* x
cancel(x) = (x .+ 1e9) .- 1e9
centre(x) = x .- sum(x) / length(x)
columns(m) = (twice=2 .* m, total=sum(m))
swap!(x, i) = (x[i], x[i-1]) = (x[i-1], x[i])
sorted!(names) = length(sort!(names))
"""


@pytest.fixture
def run(porter):
    def run_check(call, **outcomes):
        porter.write("ref.jl", SOURCE)
        porter.checks(call, prelude="x = np.random.default_rng(0).random(300_001)")
        return porter.record_and_replay(**outcomes)

    return run_check


def test_one_wrong_element_is_probed_in_its_row(run):
    output = run("'ref.jl:double', lambda x: 2 * x + (x == x.max()), x", failed=1)
    assert "1 of 300001 differ" in output
    assert "verdict: not rounding" in output


def test_bigfloat_on_an_excerpt_shows_julias_rounding(run):
    output = run("'ref.jl:cancel', lambda x: x, x", failed=1)
    assert "verdict: rounding in Julia; in BigFloat" in output


def test_a_result_that_depends_on_other_rows_is_probed_whole(run, porter):
    output = run("'ref.jl:centre', lambda x: x - np.median(x), x", failed=1)
    assert "verdict: not rounding" in output
    (recording,) = porter.path.rglob("test_0.json")
    assert "excerpt" not in recording.read_text()


def test_an_excerpt_follows_the_long_axis_of_a_matrix(run, porter):
    port = "lambda m: dict(twice=np.float32(2 * m).astype(float), total=m.sum())"
    output = run(f"'ref.jl:columns', {port}, x[1:].reshape(3, -1)", failed=1)
    assert "verdict: rounding in Python" in output
    (recording,) = porter.path.rglob("test_0.json")
    assert "excerpt" in recording.read_text()


@pytest.mark.parametrize(("array", "last"), [("x", 9), ("x.argsort().astype('i4')", 300_001)])
def test_a_swap_in_a_large_argument_is_seen(run, array, last):
    output = run(f"'ref.jl:swap!', lambda x, i: (x[i - 2], x[i - 1]), {array}, {last}", failed=1)
    assert f"args[0][{last - 2}]" in output
    assert "2 of 300001 differ" in output


def test_a_change_to_an_array_of_strings_is_seen(run):
    assert "args[0][0]" in run("'ref.jl:sorted!', len, ['b', 'a']", failed=1)


@pytest.mark.parametrize("array", ["x", "x[:5]"])
def test_an_argument_that_only_python_changes_gets_a_verdict(run, array):
    output = run(f"'ref.jl:double', lambda x: np.multiply(x, 2, out=x), {array}", failed=1)
    assert "agree: result" in output
    assert "verdict: not rounding" in output
