"""Guess the cause of a difference from the numbers. A hint never changes a verdict."""

from collections.abc import Callable
from typing import Any

import numpy as np

from parity.explain import arrangements, conventions
from parity.explain.difference import Difference

# Each returns its sentence, or None if it doesn't apply. The first that applies is shown.
HINTS: list[Callable[[Difference], str | None]] = [
    conventions.integer_wrap_around,
    arrangements.text_in_another_order,
    arrangements.axis_of_length_one,
    arrangements.transposed,
    arrangements.column_order,
    arrangements.up_to_sign_or_order,
    arrangements.any_other_arrangement,
    conventions.one_sided_nan,
    conventions.nan_for_missing,
    conventions.sign_of_remainder,
    conventions.signs_flipped,
    conventions.offset_of_one,
    conventions.excess_kurtosis,
    conventions.sample_adjusted_moment,
    conventions.histogram_edge,
    conventions.single_precision,
    conventions.scaled_mad,
    conventions.constant_ratio,
    conventions.quantile_method,
    conventions.ratio_where_they_differ,
    conventions.noise_around_zero,
    conventions.random_streams,
]


def hint(julia: Any, python: Any, inputs: Any) -> str | None:
    """Return a guess at why two arrays differ, or None. `inputs` is a plain value."""
    if not isinstance(julia, np.ndarray) or not isinstance(python, np.ndarray):
        return None
    difference = Difference(julia, python, inputs)
    with np.errstate(all="ignore"):
        for guess in HINTS:
            if sentence := guess(difference):
                return sentence
    return None
