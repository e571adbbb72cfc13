"""What a comparison that holds has not shown."""

from collections.abc import Iterator

import numpy as np

from parity.compare.explain import describe
from parity.compare.fields import Comparison, Field
from parity.compare.numbers import as_inexact
from parity.compare.structure import is_text
from parity.tolerances import Differs, Tolerance


def compares_nothing(comparison: Comparison) -> bool:
    """Empty and missing values can agree, but are no evidence beside fields that were excused."""
    counted = [each for each in comparison.fields if not isinstance(each.rule, Differs)]
    if len(counted) < len(comparison.fields):
        return not any(each.pair.mismatch or np.ma.count(each.pair.left) for each in counted)
    return not counted


def left_out(comparison: Comparison) -> Iterator[str]:
    for field in comparison.fields:
        if isinstance(field.rule, Differs):
            seen = f"{field.name}: agrees today" if field.agrees else describe(field)
            yield f"{seen}; {field.rule}"
        elif isinstance(field.rule, Tolerance) and _is_swamped(field, field.rule.absolute):
            yield f"{field.name}: no digit was compared, since its values are all {field.rule}"


def _is_swamped(field: Field, absolute: float) -> bool:
    """Whether a result of zeros would have passed too."""
    if not field.agrees or is_text(field.pair.left):
        return False
    sizes = np.abs(as_inexact(field.pair.left))
    return bool(0 < sizes[np.isfinite(sizes)].max(initial=0) <= absolute)
