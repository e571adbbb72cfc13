"""Cut a failing dataset down to a few short rows, and write it as a test."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from linreg.inputs import Floats
from parity.errors import ParityError
from parity.regression.cases import Case
from parity.regression.check import Row
from parity.regression.report import evidence
from parity.regression.subjects import RAISED, Outcome

Judge = Callable[[Case], Outcome]

MOST_TRIES = 400
MOST_SECONDS = 20.0
MOST_ROWS_SHOWN = 40


def failing_outcome(judge: Judge, case: Case) -> Outcome | None:
    """None if the subject holds, or the rows have no line."""
    try:
        _ = case.truth
    except ParityError:
        return None
    outcome = judge(case)
    return outcome if outcome.failures else None


def shrink(judge: Judge, case: Case) -> Case:
    """Keeps the same quantity failing, and as badly."""
    outcome = judge(case)
    quantity, tries, deadline = outcome.failures[0], 0, time.monotonic() + MOST_SECONDS

    def adopt(x: Floats, y: Floats) -> bool:
        nonlocal case, tries
        tries += 1
        smaller = Case(case.name, x, y)
        found = failing_outcome(judge, smaller) if has_time() and len(x) >= 3 else None
        if not found or quantity not in found.failures or found.verdict < outcome.verdict:
            return False
        case = smaller
        return True

    def has_time() -> bool:
        return tries <= MOST_TRIES and time.monotonic() < deadline

    size = len(case.x) // 2
    while size and has_time():
        start = 0
        while start < len(case.x) and has_time():
            cut = slice(start, start + size)
            start += 0 if adopt(np.delete(case.x, cut), np.delete(case.y, cut)) else size
        size = min(size, len(case.x)) // 2
    if len(case.x) <= MOST_ROWS_SHOWN:
        any(adopt(_rounded(case.x, digits), case.y) for digits in range(1, 16))
        any(adopt(case.x, _rounded(case.y, digits)) for digits in range(1, 16))
    return case


def reproduction(subject: str, judge: Judge, case: Case) -> str:
    outcome = judge(case)
    heading = f"{subject} on {len(case.x)} rows: {evidence(Row(case, {subject: outcome}), subject)}"
    if len(case.x) > MOST_ROWS_SHOWN:
        return f"{heading}\n  No smaller failing part of the data was found."
    name, x, y = outcome.failures[0], case.x.tolist(), case.y.tolist()
    module, _, function = subject.rpartition(":")
    if not module:  # a variant of ours, or GLM.jl
        return f"{heading}\n\nx = {x}\ny = {y}"
    module = Path(module).stem if module.endswith(".py") else module
    return (
        f"{heading}\n\n"
        f"def test_{'runs' if name == RAISED else name}():\n"
        f"    import {module}\n"
        "    from parity import assert_right\n\n"
        f"    x = {x}\n"
        f"    y = {y}\n"
        f"    assert_right({module}.{function}, x, y)"
    )


def _rounded(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values])
