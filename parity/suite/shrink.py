"""Cut a failing dataset down to a few short rows, and write it as a test."""

import textwrap
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from linreg.data.columns import Floats
from parity.errors import ParityError
from parity.referee.regression.truth import kind_of
from parity.report.results import Outcome
from parity.suite.candidate import TimedOutError
from parity.suite.cases import DIED, RAISED, BaseCase
from parity.suite.explain import evidence
from parity.suite.model_cases import ModelCase

Judge = Callable[[BaseCase], Outcome]

MOST_TRIES = 400
MOST_SECONDS = 20.0
MOST_ROWS_SHOWN = 40


class Failure(NamedTuple):
    """The outcome is kept, since a function with state or chance may not fail a second time."""

    case: BaseCase
    outcome: Outcome


def shrink(judge: Judge, failure: Failure) -> Failure:
    """Keeps the same quantity failing, as badly and for the same cause."""
    quantity = failure.outcome.failures[0]
    symptom = _symptom(failure.outcome, quantity)
    tries, deadline = 0, time.monotonic() + MOST_SECONDS

    def adopt(case: BaseCase) -> bool:
        nonlocal failure, tries
        tries += 1
        if not (has_time() and len(case.x) >= case.fewest_rows and _has_an_answer(case)):
            return False
        try:
            outcome = judge(case)
        except TimedOutError:  # that is another fault, and must not hide the one in hand
            return False
        if quantity not in outcome.failures or _symptom(outcome, quantity) != symptom:
            return False
        failure = Failure(case, outcome)
        return True

    def has_time() -> bool:
        return tries <= MOST_TRIES and time.monotonic() < deadline

    def adopt_rows(x: Floats, y: Floats) -> bool:
        return adopt(failure.case.with_rows(x, y))

    if recipe := failure.case.recipe:  # its first rows are a recipe too, which a test can hold
        holding, failing = failure.case.fewest_rows - 1, recipe.rows
        while failing - holding > 1:
            rows = min((holding + failing) // 2, 2 * holding)  # short data is quick to judge
            if adopt(failure.case.with_recipe(recipe._replace(rows=rows))):
                failing = rows
            else:
                holding = rows
        if failing > MOST_ROWS_SHOWN:
            return failure
    size = len(failure.case.x) // 2
    while size and has_time():
        start = 0
        while start < len(failure.case.x) and has_time():
            start += 0 if adopt(failure.case.without_rows(slice(start, start + size))) else size
        size = min(size, len(failure.case.x)) // 2
    if len(failure.case.x) <= MOST_ROWS_SHOWN:
        lengths = range(1, 16)
        any(adopt_rows(_rounded(failure.case.x, digits), failure.case.y) for digits in lengths)
        any(adopt_rows(failure.case.x, _rounded(failure.case.y, digits)) for digits in lengths)
    return failure


def reproduction(subject: str, address: str | None, failure: Failure) -> str:
    """A test for a candidate, which has an address, and the bare data for any other subject."""
    case, outcome = failure
    heading = f"{subject} on {len(case.x)} rows: {evidence(case.row({subject: outcome}), subject)}"
    if len(case.x) <= MOST_ROWS_SHOWN:
        columns = {"x": case.x, "y": case.y} | case.keywords
        data = "\n".join(f"{name} = {column.tolist()}" for name, column in columns.items())
        data = data.replace("nan", "None")
    elif case.recipe:
        data = case.recipe.as_code()
    else:
        return f"{heading}\n  No smaller failing part of the data was found."
    if not address:
        return f"{heading}\n\n{data}"
    name = kind_of(outcome.failures[0])
    options = ", model=True" if isinstance(case, ModelCase) else ""
    options += "".join(f", {keyword}={keyword}" for keyword in case.keywords)
    body = f"from parity import assert_right\n\n{data}\nassert_right({address!r}, x, y{options})"
    return (
        f"{heading}\n\n"
        f"def test_{'runs' if name in (RAISED, DIED) else name}():\n{textwrap.indent(body, '    ')}"
    )


def _symptom(outcome: Outcome, quantity: str) -> object:
    if finding := outcome.given.get(quantity):
        return finding.verdict, finding.ill_conditioned
    if quantity == DIED:
        return outcome.findings[DIED].text
    return outcome.raised and outcome.raised.partition(":")[0]


def _has_an_answer(case: BaseCase) -> bool:
    try:
        _ = case.truth
    except ParityError:
        return False
    return True


def _rounded(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values.flat]).reshape(values.shape)
