"""JSON that any parser accepts: non-finite numbers become strings."""

import json
import math
from typing import Any


def dumps(value: Any) -> str:
    return json.dumps(_spelled_out(value), indent=1, allow_nan=False)


def _spelled_out(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _spelled_out(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_spelled_out(item) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value
