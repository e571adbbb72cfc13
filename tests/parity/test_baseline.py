"""`parity check --baseline`."""

import json

import pytest

from commands import run
from samples import ROOT


@pytest.mark.parametrize(
    ("before", "after", "code", "words"),
    [
        ("40.0", "40.0", 0, "0 of 1 values moved"),
        ("40.0", "40 + 2**-46", 0, "2 ulps away from exact"),
        ("40 + 2**-46", "40.0", 0, "2 ulps towards exact"),
        ("40.0", "40 + 1e-9", 1, "right -> loses digits"),
        ("40.0", "None", 1, "slope is no longer given"),
    ],
)
def test_a_baseline_shows_what_moved(candidate, write, before, after, code, words):
    command = ("parity", "check", "--case", "article")
    old = write(run(*command, *candidate(f"return dict(slope={before})"), "--json").out, "old.json")
    done = run(*command, *candidate(f"return dict(n=13, slope={after})"), "--baseline", old)
    assert done.code == code
    assert words in done.out


def test_a_baseline_of_format_1_opens_whole(write):
    path = ROOT / "tests/support/baseline-format-1.json"
    cases = ("--case", "article", "--case", "perfect")
    assert "of 296 values moved" in run("parity", "check", *cases, "--baseline", path).out
    assert run("parity", "check", "--case", "iris", "--baseline", path).code == 2
    newer = write(json.dumps(json.loads(path.read_text()) | {"format": 99}))
    assert "needs a newer" in run("parity", "check", "--baseline", newer).err


def test_old_verdicts_are_judged_again_by_todays_rules(candidate, write):
    def check(share, *options):
        body = f"fit = two_pass(x, y); return dict(y_mean=y.mean(), ssr=fit['ssr'] * {share})"
        return run("parity", "check", "--case", "unix-millis", *candidate(body), *options)

    report = check(1.00001, "--json").out
    assert '"undecidable"' in report
    old = write(report.replace('"undecidable"', '"right"'), "old.json")
    for share, moved in ((1.00001, 0), (1.00002, 1)):
        done = check(share, "--baseline", old)
        assert done.code == 0
        assert f"{moved} of 2 values moved" in done.out


def test_a_convention_does_not_excuse_losing_what_the_baseline_had_right(candidate, write):
    command = ("parity", "check", "--case", "article", "--case", "missing")
    old = write(run(*command, *candidate("return two_pass(*complete(x, y))"), "--json").out)
    done = run(*command, *candidate("return two_pass(x, y)"), "--baseline", old)
    assert done.code == 1
    assert "worse than the baseline: mine:fit on missing" in done.out
