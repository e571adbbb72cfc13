"""Search for data on which a regression is not right."""

import tempfile
from collections.abc import Iterable, Sequence
from decimal import Decimal

import hypothesis
import numpy as np
from hypothesis import configuration
from hypothesis import strategies as st

from parity.report.results import Outcome
from parity.suite.cases import Case, Origin, stored_cases
from parity.suite.recipe import Recipe
from parity.suite.shrink import Failure, Judge, shrink

_ENOUGH_FAILURES = 25
_LONGEST = Recipe(rows=200_003)
_SMALL = st.integers(-9, 9)
_SIGNS = st.sampled_from([1, -1])
_OFFSETS = st.sampled_from([0, 0, 0, *(10**power for power in (2, 3, 4, 6, 8, 9, 12))])
_SCALES = st.sampled_from([0, 0, 0, -1, 1, -3, 3, -9, 9, -30, 30])


@st.composite
def _datasets(draw: st.DrawFn) -> Case:
    """A line with noise, in short decimals: offsets, scales and tight fits are what break code."""
    rows = draw(st.lists(st.tuples(_SMALL, _SMALL), min_size=3, max_size=30))
    slope, noise = draw(_SMALL), Decimal(10) ** -draw(st.integers(0, 12))
    x_offset, y_offset = (draw(_SIGNS) * draw(_OFFSETS) for _ in "xy")
    x_scale, y_scale = draw(_SCALES), draw(_SCALES)
    x = [Decimal(x_offset + step).scaleb(x_scale) for step, _ in rows]
    y = [(y_offset + slope * step + noise * error).scaleb(y_scale) for step, error in rows]
    return Case("generated", np.array(x, np.float64), np.array(y, np.float64))


def generated_cases(seed: int, examples: int) -> list[Case]:
    """The same seed gives the same data."""
    cases: list[Case] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        parent=hypothesis.settings.get_profile("default"),
        max_examples=examples,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(_datasets())
    def collect(case: Case) -> None:
        hypothesis.assume(np.ptp(case.x) > 0 and np.ptp(case.y) > 0)
        cases.append(case)

    with tempfile.TemporaryDirectory() as folder:  # or Hypothesis leaves a cache in the user's
        configuration.set_hypothesis_home_dir(folder)
        try:
            collect()
        finally:
            configuration.set_hypothesis_home_dir(None)
    return cases


def fixed_cases() -> list[Case]:
    """What short random data never is: long, incomplete, constant or out of range."""
    longest = Case("longest", *_LONGEST.columns(), origin=Origin.STORED, recipe=_LONGEST)
    return [*stored_cases(), longest]


def hunt(judge: Judge, groups: Iterable[Sequence[Case]]) -> Failure | dict[Case, Outcome]:
    """A shrunk failure from the first group that has one, or else every outcome."""
    outcomes: dict[Case, Outcome] = {}
    for cases in groups:
        failures = []
        for case in cases:
            outcomes[case] = outcome = judge(case)
            if outcome.failures:
                failures.append(Failure(case, outcome))
            if len(failures) == _ENOUGH_FAILURES:  # a few give the shrinker a choice of starts
                break
        if failures:
            return shrink(judge, min(failures, key=_worst_then_shortest))
    return outcomes


def _worst_then_shortest(failure: Failure) -> tuple[int, int, int]:
    case, outcome = failure
    return -outcome.verdict, len(case.x), len(str([*case.x[:30].data, *case.y[:30].data]))
