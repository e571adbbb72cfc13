"""Search for data on which a regression is not right."""

import tempfile
from decimal import Decimal

import hypothesis
import numpy as np
from hypothesis import configuration
from hypothesis import strategies as st

from parity.regression.cases import Case
from parity.regression.shrink import Judge, failing_outcome, shrink
from parity.regression.subjects import Outcome

_ENOUGH_FINDS = 25
_SMALL = st.integers(-9, 9)
_OFFSETS = st.sampled_from([0, 0, 0, *(10**power for power in (2, 3, 4, 6, 8, 9, 12))])
_SCALES = st.sampled_from([0, 0, 0, -1, 1, -3, 3, -9, 9, -30, 30])


@st.composite
def _datasets(draw: st.DrawFn) -> Case:
    """A line with noise, in short decimals: offsets, scales and tight fits are what break code."""
    rows = draw(st.lists(st.tuples(_SMALL, _SMALL), min_size=3, max_size=30))
    slope, noise = draw(_SMALL), Decimal(10) ** -draw(st.integers(0, 12))
    x_offset, y_offset, x_scale, y_scale = map(draw, (_OFFSETS, _OFFSETS, _SCALES, _SCALES))
    x = [Decimal(x_offset + step).scaleb(x_scale) for step, _ in rows]
    y = [(y_offset + slope * step + noise * error).scaleb(y_scale) for step, error in rows]
    return Case("found", np.array(x, np.float64), np.array(y, np.float64))


def hunt(judge: Judge, seed: int, examples: int) -> Case | None:
    """The same seed finds the same data."""
    found: list[tuple[Case, Outcome]] = []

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
    def search(case: Case) -> None:
        # Once a fault has shown, a few more finds give the shrinker a choice of starts.
        is_wanted = len(found) < _ENOUGH_FINDS and not _is_odd(case)
        if is_wanted and (outcome := failing_outcome(judge, case)):
            found.append((case, outcome))

    with tempfile.TemporaryDirectory() as folder:  # or Hypothesis leaves a cache in the user's
        configuration.set_hypothesis_home_dir(folder)
        try:
            search()
        finally:
            configuration.set_hypothesis_home_dir(None)
    if not found:
        return None
    return shrink(judge, min(found, key=_worst_then_shortest)[0])


def _worst_then_shortest(find: tuple[Case, Outcome]) -> tuple[int, int]:
    case, outcome = find
    return -outcome.verdict, len(str([*case.x.data, *case.y.data]))


def _is_odd(case: Case) -> bool:
    return bool(np.ptp(case.x) == 0 or np.ptp(case.y) == 0)
