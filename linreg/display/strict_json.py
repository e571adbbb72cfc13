"""Write JSON that any parser accepts: non-finite numbers become strings."""

import json
import math
from collections.abc import Sequence
from typing import Any

from linreg.display import predictions
from linreg.display.protocol import View


def of_fit(view: View, points: Sequence[predictions.Point], level: float) -> str:
    """Return a fit as JSON, with its predictions at any `points`."""
    record = view.as_json(level)
    if points:
        record["predictions"] = [predictions.as_json(view, point, level) for point in points]
    return dumps(record)


def dumps(value: Any) -> str:
    """Return the value as JSON, with "NaN", "Infinity" and "-Infinity" as strings."""
    return json.dumps(_quote_non_finite(value), indent=1, allow_nan=False)


def _quote_non_finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _quote_non_finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_quote_non_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value
