"""How long each side takes on one check's arguments."""

import contextlib
import io
import time
from collections.abc import Callable
from typing import Any

from parity.porting import arguments
from parity.porting.calls import Call
from parity.porting.functions import Checker

_SECONDS_A_SIDE = 1.0
_MOST_RUNS = 30


def timed(checker: Checker, call: Call) -> str:
    """The best of several runs after a first, each on fresh copies. Conversion doesn't count."""
    inputs = arguments.plain_inputs(call.given)
    question = call.question(inputs, checker.folder, checker.project)

    def in_julia() -> float:
        return checker.julia.call(
            question.source, str(question.function), inputs["args"], inputs["kwargs"],
            depends=question.depends, is_quiet=True, is_timed=True,
        ).seconds  # fmt: skip

    def in_python() -> float:
        seconds = []

        def port(*args: Any, **kwargs: Any) -> None:
            started = time.perf_counter()
            call.port(*args, **kwargs)
            seconds.append(time.perf_counter() - started)

        with contextlib.redirect_stdout(io.StringIO()):
            arguments.run(port, call.given)
        return seconds[0]

    julia, python = _best(in_julia), _best(in_python)
    faster = "Julia" if julia < python else "the port"
    ratio = max(julia, python) / max(min(julia, python), 1e-9)
    return f"Julia {_shown(julia)}, the port {_shown(python)}; {faster} is {ratio:.3g}× as fast"


def _best(run: Callable[[], float]) -> float:
    run()
    deadline, times = time.monotonic() + _SECONDS_A_SIDE, [run()]
    while len(times) < _MOST_RUNS and time.monotonic() < deadline:
        times.append(run())
    return min(times)


def _shown(seconds: float) -> str:
    unit, name = next(
        (each for each in ((1, "s"), (1e-3, "ms")) if seconds >= each[0]), (1e-6, "µs")
    )
    return f"{seconds / unit:.3g} {name}"
