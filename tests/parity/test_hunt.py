"""`parity hunt` on lines."""

import pytest

from commands import run


def pasted_test(out):
    scope = {}
    exec(out[out.index("def test_") :], scope)
    return list(scope.values())[-1]


@pytest.mark.parametrize("name", ["scipy.stats:linregress", "algorithms:one_pass"])
def test_hunt_finds_a_fault_in_a_few_rows_and_writes_a_failing_test(name):
    done = run("parity", "hunt", "--candidate", name, "--examples", 100)
    assert done.code == 1
    assert int(done.out.split()[2]) <= 5
    assert run("parity", "hunt", "--candidate", name, "--examples", 100) == done
    with pytest.raises(AssertionError, match="exact"):
        pasted_test(done.out)()


def test_hunt_finds_nothing_in_our_variants():
    done = run("parity", "hunt", "--examples", 60)
    assert (done.code, done.out.count("no fault")) == (0, 4)


@pytest.mark.parametrize(
    ("body", "rows"),
    [
        ("return two_pass(x[:1000], y[:1000])", 1001),
        ("return two_pass(x[~(x < 0)], y[~(x < 0)])", 3),
        ("return two_pass(x, y) if np.abs(x).max() < 1e6 else None", 3),
        ("return two_pass(x, y) | ({} if np.ptp(y) else dict(slope=1))", 3),
        ("return dict(slope=two_pass(*map(np.nan_to_num, (x, y)))['slope'])", 3),
    ],
)
def test_the_test_that_hunt_writes_fails_until_the_fault_is_mended(candidate, body, rows):
    done = run("parity", "hunt", *candidate(body), "--examples", 5)
    assert done.code == 1
    assert done.out.startswith(f"mine:fit on {rows} rows")
    with pytest.raises(AssertionError, match=r"exact|not given|raised"):
        pasted_test(done.out)()
    candidate("return dict(slope=two_pass(x, y)['slope'])")
    pasted_test(done.out)()


def test_hunt_counts_only_the_datasets_that_decided_something(candidate):
    done = run("parity", "hunt", *candidate("return two_pass(x, y)"), "--examples", 1)
    assert done.code == 0
    assert "no fault in 29 datasets" in done.out  # 1 + 31, less missing, overflow and underflow
    assert "Not compared: n_dropped" in done.out


@pytest.mark.parametrize("result", ["None", "dict(n=len(x), Slope=5)"])
def test_hunt_claims_nothing_when_nothing_was_decided(candidate, result):
    done = run("parity", "hunt", *candidate(f"return {result}"), "--examples", 5)
    assert (done.code, done.out) == (2, "")
    assert "nothing was compared" in done.err


def test_hunt_reports_a_fault_that_shows_only_once(candidate):
    body = "fit.calls = getattr(fit, 'calls', 0) + 1; return two_pass(x, y * (fit.calls != 4))"
    done = run("parity", "hunt", *candidate(body), "--examples", 5)
    assert done.code == 1
    assert "is wrong" in done.out
