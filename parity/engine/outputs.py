"""All that a call of Julia leaves, for setting one run beside another."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from parity.compare.fields import Outputs
from parity.recordings.store import Recording
from parity.values.kinds import Record
from parity.values.plain import argument_names


def outputs_of(inputs: Record, result: Any, effects: Mapping[str, Any]) -> Outputs:
    """Return a result and the changed arguments, with the arrays that only Python may change."""
    args, kwargs = inputs["args"], inputs["kwargs"]
    named = zip(argument_names(args, kwargs), (*args, *kwargs.values()), strict=True)
    arrays = {name: value for name, value in named if isinstance(value, np.ndarray)}
    return Outputs(result, {**arrays, **effects})


def recorded_outputs(recording: Recording) -> Outputs:
    """Return the outputs of the call that a recording holds."""
    return outputs_of(recording.inputs, recording.result, recording.effects or {})
