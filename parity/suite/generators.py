"""Make up the datasets that `parity hunt` tries.

Their values are short decimals. Offsets, scales and tight fits are what break regressions.
"""

import contextlib
import random
import tempfile
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from parity.errors import ParityError
from parity.suite.cases import Case

if TYPE_CHECKING:
    from hypothesis.strategies import DrawFn

_MODEL_OFFSETS = [0, 0, 0, 10**2, 10**3, 10**4, 10**6]
_LINE_OFFSETS = [*_MODEL_OFFSETS, 10**8, 10**9, 10**12]
_SCALES = [0, 0, 0, -1, 1, -3, 3, -9, 9, -30, 30]  # powers of ten


def generated_lines(seed: int, examples: int) -> list[Case]:
    """Return noisy lines in which x and y both vary. The same seed gives the same data."""
    # Not at the top: it is slow to import, and only a hunt needs it.
    import hypothesis
    from hypothesis import configuration, strategies

    cases = []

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
    @hypothesis.given(strategies.composite(_draw_line)())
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


def generated_models(seed: int, examples: int) -> list[Case]:
    """Return models with one answer, a varying y and residual df. The same seed gives the same."""
    # Not by Hypothesis, whose liking for zeros and repeats would make most of them singular.
    rng = random.Random(seed)
    cases: list[Case] = []
    while len(cases) < examples:
        case = _draw_model(rng)
        with contextlib.suppress(ParityError):  # it is singular
            model = case.model_truth.model
            if model.total_squares and model.df_resid:
                cases.append(case)
    return cases


def _draw_line(draw: "DrawFn") -> Case:
    from hypothesis import strategies as st

    small, signs = st.integers(-9, 9), st.sampled_from([1, -1])
    rows = draw(st.lists(st.tuples(small, small), min_size=3, max_size=30))
    slope = draw(small)
    noise = Decimal(10) ** -draw(st.integers(0, 12))
    x_offset = draw(signs) * draw(st.sampled_from(_LINE_OFFSETS))
    y_offset = draw(signs) * draw(st.sampled_from(_LINE_OFFSETS))
    x_scale = draw(st.sampled_from(_SCALES))
    y_scale = draw(st.sampled_from(_SCALES))
    x = [Decimal(x_offset + step).scaleb(x_scale) for step, _ in rows]
    y = [(y_offset + slope * step + noise * error).scaleb(y_scale) for step, error in rows]
    return Case("generated", np.array(x, np.float64), np.array(y, np.float64))


def _draw_model(rng: random.Random) -> Case:
    """Return a model of up to six predictors, most often with an intercept and no weights."""
    predictors = rng.randint(1, 6)
    rows = predictors + rng.randint(2, 30)
    columns = [_draw_digits(rng, rows)]
    while len(columns) < predictors:
        columns.append(_draw_next_column(rng, columns))

    y = _draw_digits(rng, rows, power=-rng.randint(0, 9))  # the noise
    y_offset = rng.choice(_MODEL_OFFSETS)
    for column in columns:
        slope = rng.randint(-9, 9)
        y = [total + slope * value for total, value in zip(y, column, strict=True)]

    intercept = [[1.0] * rows] if rng.random() < 0.8 else []
    x = np.column_stack([*intercept, *(_rescale(rng, column) for column in columns)])
    weights = np.array([rng.randint(1, 99) / 10 for _ in range(rows)])
    counts = np.array([float(rng.randint(1, 9)) for _ in range(rows)])
    row_weights = rng.choice([{"weights": weights}, {"counts": counts}, {}, {}, {}, {}])
    response = np.array(_rescale(rng, [y_offset + value for value in y]))
    return Case("generated", x, response, row_weights=row_weights)


def _draw_next_column(rng: random.Random, columns: list[list[Decimal]]) -> list[Decimal]:
    """Return a column with an offset, a dummy, a product of columns, or a near copy of the last."""
    first, last = columns[0], columns[-1]
    offset = rng.choice(_MODEL_OFFSETS)
    gaps = _draw_digits(rng, len(last), power=-rng.randint(1, 7))
    shifted = [offset + value for value in _draw_digits(rng, len(last))]
    dummy = [Decimal(value > 2) for value in _draw_digits(rng, len(last))]
    product = [a * b for a, b in zip(last, first, strict=True)]
    near_copy = [value + gap for value, gap in zip(last, gaps, strict=True)]
    return rng.choice([shifted, dummy, product, near_copy])


def _draw_digits(rng: random.Random, rows: int, power: int = 0) -> list[Decimal]:
    """Return whole numbers from -9 to 9, times ten to the power."""
    return [Decimal(rng.randint(-9, 9)).scaleb(power) for _ in range(rows)]


def _rescale(rng: random.Random, column: list[Decimal]) -> list[float]:
    """Return the column times a random power of ten."""
    power = rng.choice(_SCALES)
    return [float(value.scaleb(power)) for value in column]
