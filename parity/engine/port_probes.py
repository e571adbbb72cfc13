"""Run the port again, to see its rounding: just beside the inputs, and on wider dtypes."""

import contextlib
import io
import time
import warnings
from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np

from parity.compare.fields import Outputs
from parity.compare.walking import arrays_in
from parity.engine.calls import Call
from parity.engine.evidence import BUDGET_SECONDS, values_in
from parity.engine.excerpts import ProbedCall
from parity.engine.port_runs import PortRun
from parity.engine.time_limits import time_limit
from parity.errors import TimedOutError
from parity.recordings.store import Recording
from parity.referee.probes import STEPS, Moving, perturb_inputs
from parity.values.kinds import Record
from parity.values.replace import with_numbers
from parity.values.widening import with_dtypes

_TO_DOUBLES = {"float16": np.float64, "float32": np.float64, "complex64": np.complex128}
_TO_LONG_DOUBLES = {"float64": np.longdouble, "complex128": np.clongdouble}
_MOST_LONG_DOUBLES = 100_000  # they have no BLAS, and are slow


class PortExperiments:
    """Further runs of the port, which share one budget of time, and are read at some elements."""

    def __init__(self, call: Call, subject: ProbedCall) -> None:
        self._call, self._deadline = call, time.monotonic() + BUDGET_SECONDS
        self._given, self._recording, self._elements = self._least_of(subject)
        self._arrays = list(arrays_in(self._recording.inputs))

    def _least_of(self, whole: ProbedCall) -> ProbedCall:
        """Return an excerpt if both sides repeat their values on it, and else the whole."""
        if "excerpt_in_bigfloat" in whole.recording.probes and (excerpt := whole.excerpt()):
            with contextlib.suppress(TimedOutError):
                run = self._run_port(excerpt.given, excerpt.recording)
                outputs = Outputs(run.result, run.after)
                if excerpt.is_repeated_by(outputs, self._call.rules, is_julias=False):
                    return excerpt
        return whole

    def probe(self) -> dict[str, list[complex]]:
        """Return each element by name, on each input that Julia was probed with, if time allows."""
        inputs, moving = self._recording.inputs, Moving(self._recording.probes["moving"])
        try:
            runs = [
                self._run(with_numbers(self._given, perturb_inputs(inputs, moving, step)))
                for step in STEPS
            ]
        except TimedOutError:
            return {}
        return {name: [run[name] for run in runs] for name in runs[0]}

    def run_on_integers(self) -> dict[str, complex]:
        """Return the elements of a run on the very inputs, if the probes made floats of some."""
        has_integers = any(array.ndim and array.dtype.kind in "iu" for array in self._arrays)
        if has_integers and self._recording.probes["moving"] == Moving.NUMBERS:
            with contextlib.suppress(TimedOutError):
                return self._run(self._given)
        return {}

    def run_on_wider_dtypes(self) -> dict[str, complex]:
        """Return the elements of a run with the narrowest floats widened, if it is evidence."""
        if any(array.dtype.name in _TO_DOUBLES for array in self._arrays):
            wider = with_dtypes(self._given, _TO_DOUBLES)
        elif sum(array.size for array in self._arrays) <= _MOST_LONG_DOUBLES:
            wider = with_dtypes(self._given, _TO_LONG_DOUBLES)
        else:
            return {}
        limits_asked: list[object] = []
        try:
            with _noting_finfo(limits_asked):
                values = self._run(wider)
        except TimedOutError:
            return {}
        # A cut-off at the dtype's own eps has shrunk too, so that run took another path.
        if limits_asked:
            return {}
        return {name: value for name, value in values.items() if not np.isnan(value)}

    def _run(self, given: Record) -> dict[str, complex]:
        """Return the elements of one run, or raise TimedOutError once the budget is spent."""
        run = self._run_port(given, self._recording)
        outputs = Outputs(run.result, run.after)
        return values_in(self._call, self._recording, self._elements, outputs)

    def _run_port(self, given: Record, recording: Recording) -> PortRun:
        with time_limit("Python", self._deadline - time.monotonic()), _silenced():
            return self._call.run_python(given, recording, catches_errors=True)


@contextlib.contextmanager
def _noting_finfo(dtypes: list[object]) -> Iterator[None]:
    """Add to `dtypes` each one whose limits the block asks of `np.finfo`."""
    usual = np.finfo.__new__

    def noting(cls: Any, dtype: Any) -> Any:
        dtypes.append(dtype)
        return usual(cls, dtype)

    with mock.patch.object(np.finfo, "__new__", staticmethod(noting)):
        yield


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Discard what the block prints or warns of."""
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
