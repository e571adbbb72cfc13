"""Search for data on which a regression is not right."""

import contextlib
import random
import tempfile
from collections.abc import Iterable, Sequence
from decimal import Decimal

import hypothesis
import numpy as np
from hypothesis import configuration
from hypothesis import strategies as st

from parity.errors import ParityError
from parity.report.results import Outcome
from parity.suite.cases import BaseCase, Case, Origin, stored_cases
from parity.suite.model_cases import ModelCase, stored_models
from parity.suite.recipe import ModelRecipe, Recipe
from parity.suite.shrink import Failure, Judge, shrink

_ENOUGH_FAILURES = 25
_LONGEST = Recipe(rows=200_003)
_LONGEST_MODEL = ModelRecipe(rows=70_001)
_SMALL = st.integers(-9, 9)
_SIGNS = st.sampled_from([1, -1])
_OFFSETS = [0, 0, 0, *(10**power for power in (2, 3, 4, 6, 8, 9, 12))]
_SCALES = [0, 0, 0, -1, 1, -3, 3, -9, 9, -30, 30]


@st.composite
def _datasets(draw: st.DrawFn) -> Case:
    """A line with noise, in short decimals: offsets, scales and tight fits are what break code."""
    rows = draw(st.lists(st.tuples(_SMALL, _SMALL), min_size=3, max_size=30))
    slope, noise = draw(_SMALL), Decimal(10) ** -draw(st.integers(0, 12))
    x_offset, y_offset = (draw(_SIGNS) * draw(st.sampled_from(_OFFSETS)) for _ in "xy")
    x_scale, y_scale = (draw(st.sampled_from(_SCALES)) for _ in "xy")
    x = [Decimal(x_offset + step).scaleb(x_scale) for step, _ in rows]
    y = [(y_offset + slope * step + noise * error).scaleb(y_scale) for step, error in rows]
    return Case("generated", np.array(x, np.float64), np.array(y, np.float64))


def generated_cases(seed: int, examples: int) -> list[BaseCase]:
    """The same seed gives the same data."""
    cases: list[BaseCase] = []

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
    def collect(case: BaseCase) -> None:
        hypothesis.assume(np.ptp(case.x) > 0 and np.ptp(case.y) > 0)
        cases.append(case)

    with tempfile.TemporaryDirectory() as folder:  # or Hypothesis leaves a cache in the user's
        configuration.set_hypothesis_home_dir(folder)
        try:
            collect()
        finally:
            configuration.set_hypothesis_home_dir(None)
    return cases


def fixed_cases() -> list[BaseCase]:
    """What short random data never is: long, incomplete, constant or out of range."""
    longest = Case("longest", *_LONGEST.columns(), origin=Origin.STORED, recipe=_LONGEST)
    return [*stored_cases(), longest]


def generated_models(seed: int, examples: int) -> list[BaseCase]:
    """Not by Hypothesis, whose liking for zeros and repeats would make most of them singular."""
    chance = random.Random(seed)
    cases: list[BaseCase] = []
    while len(cases) < examples:
        case = _model(chance)
        with contextlib.suppress(ParityError):  # it is singular
            if case.truth.model.total_squares and case.truth.model.df_resid:
                cases.append(case)
    return cases


def _model(chance: random.Random) -> ModelCase:
    """Columns with offsets and scales, factors, powers and near copies, in short decimals."""
    predictors = chance.randint(1, 6)
    rows = predictors + chance.randint(2, 30)

    def small(power: int = 0) -> list[Decimal]:
        return [Decimal(chance.randint(-9, 9)).scaleb(power) for _ in range(rows)]

    columns = [small()]
    for _ in range(predictors - 1):
        last, offset, gaps = columns[-1], chance.choice(_OFFSETS[:7]), small(-chance.randint(1, 7))
        shapes = [
            [offset + value for value in small()],
            [Decimal(value > 2) for value in small()],
            [a * b for a, b in zip(last, columns[0], strict=True)],
            [a + b for a, b in zip(last, gaps, strict=True)],
        ]
        columns.append(chance.choice(shapes))
    y, y_offset = small(-chance.randint(0, 9)), chance.choice(_OFFSETS[:7])
    for column in columns:
        slope = chance.randint(-9, 9)
        y = [total + slope * value for total, value in zip(y, column, strict=True)]

    def scaled(column: list[Decimal]) -> list[float]:
        power = chance.choice(_SCALES)
        return [float(value.scaleb(power)) for value in column]

    intercept = [[1.0] * rows] if chance.random() < 0.8 else []
    x = np.column_stack([*intercept, *map(scaled, columns)])
    weights = {
        "weights": np.array([chance.randint(1, 99) / 10 for _ in y]),
        "counts": np.array([float(chance.randint(1, 9)) for _ in y]),
    }
    kind = chance.choice([*weights, None, None, None, None])
    response = np.array(scaled([y_offset + value for value in y]))
    return ModelCase("generated", x, response, row_weights={kind: weights[kind]} if kind else {})


def fixed_models() -> list[BaseCase]:
    x, y = _LONGEST_MODEL.columns()
    return [
        *stored_models(),
        ModelCase("longest", x, y, origin=Origin.STORED, recipe=_LONGEST_MODEL),
    ]


def hunt(judge: Judge, groups: Iterable[Sequence[BaseCase]]) -> Failure | dict[BaseCase, Outcome]:
    """A shrunk failure from the first group that has one, or else every outcome."""
    outcomes: dict[BaseCase, Outcome] = {}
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
    return -outcome.verdict, len(case.x), len(str([*case.x[:30].ravel().data, *case.y[:30].data]))
