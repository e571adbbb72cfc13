"""Cut a failing dataset down to a few short rows, and write it as a test."""

import textwrap
import time
from typing import NamedTuple

import numpy as np

from linreg.data.columns import Floats
from parity.errors import ParityError, TimedOutError
from parity.referee.regression.truth import kind_of
from parity.report.results import Outcome
from parity.suite.cases import Case
from parity.suite.explain import evidence
from parity.suite.glm import LiveGlm
from parity.suite.quantities import DIED, RAISED
from parity.suite.recipes import RowRecipe
from parity.suite.subjects import Subject

MOST_TRIES = 400
MOST_SECONDS = 20.0
MOST_ROWS_SHOWN = 40
_ROUNDED_DIGITS = range(1, 16)


class FailingCase(NamedTuple):
    """A case, and the outcome with which a subject failed on it."""

    case: Case
    outcome: Outcome  # kept, since a function with state or chance may not fail a second time


def shrink(subject: Subject | LiveGlm, failing: FailingCase) -> FailingCase:
    """Return the smallest data found on which the same quantity fails in the same way."""
    shrinker = _Shrinker(subject, failing)
    if failing.case.recipe:
        shrinker.shorten_recipe(failing.case.recipe)
        if shrinker.rows > MOST_ROWS_SHOWN:  # a test can hold the recipe, but not so many rows
            return shrinker.smallest
    shrinker.drop_rows()
    if shrinker.rows <= MOST_ROWS_SHOWN:
        shrinker.round_values()
    return shrinker.smallest


def reproduction(subject: Subject | LiveGlm, failing: FailingCase) -> str:
    """Describe a failure, with a test for a candidate, or the bare data for any other subject."""
    case, outcome = failing
    row = case.report_row({subject.name: outcome})
    heading = f"{subject.name} on {len(case.x)} rows: {evidence(row, subject.name)}"
    if len(case.x) <= MOST_ROWS_SHOWN:
        data = "\n".join(f"{name} = {array.tolist()}" for name, array in case.arguments.items())
        data = data.replace("nan", "None")
    elif case.recipe:
        data = case.recipe.as_code()
    else:
        return f"{heading}\n  No smaller failing part of the data was found."
    code = _as_test(subject.address, failing, data) if subject.address else data
    return f"{heading}\n\n{code}"


class _Shrinker:
    """A search for smaller data with the same failure, within a budget of tries and time."""

    def __init__(self, subject: Subject | LiveGlm, failing: FailingCase) -> None:
        self.smallest = failing
        self._subject = subject
        self._quantity = failing.outcome.failures[0]
        self._symptom = _symptom(failing.outcome, self._quantity)
        self._tries = 0
        self._deadline = time.monotonic() + MOST_SECONDS

    @property
    def rows(self) -> int:
        """The number of rows in the smallest case so far."""
        return len(self.smallest.case.x)

    def shorten_recipe(self, recipe: RowRecipe) -> None:
        """Bisect for the fewest rows of the recipe that fail."""
        holding, failing = self.smallest.case.fewest_rows - 1, recipe.rows
        while failing - holding > 1:
            rows = min((holding + failing) // 2, 2 * holding)  # short data is quick to judge
            if self._adopt(self.smallest.case.with_recipe(recipe._replace(rows=rows))):
                failing = rows
            else:
                holding = rows

    def drop_rows(self) -> None:
        """Drop each block of rows that the failure doesn't need, in ever smaller blocks."""
        size = self.rows // 2
        while size and self._has_budget():
            start = 0
            while start < self.rows and self._has_budget():
                if not self._adopt(self.smallest.case.without_rows(slice(start, start + size))):
                    start += size
            size = min(size, self.rows) // 2

    def round_values(self) -> None:
        """Round x, and then y, to the fewest digits that still fail."""
        case = self.smallest.case
        for digits in _ROUNDED_DIGITS:
            if self._adopt(case.with_rows(_rounded(case.x, digits), case.y)):
                break
        case = self.smallest.case
        for digits in _ROUNDED_DIGITS:
            if self._adopt(case.with_rows(case.x, _rounded(case.y, digits))):
                break

    def _adopt(self, case: Case) -> bool:
        """Make this case the smallest if it fails in the same way, and tell whether it does."""
        self._tries += 1
        if not (self._has_budget() and len(case.x) >= case.fewest_rows and _has_an_answer(case)):
            return False
        try:
            outcome = self._subject.run(case)
        except TimedOutError:  # that is another fault, and must not hide the one in hand
            return False
        if self._quantity not in outcome.failures:
            return False
        if _symptom(outcome, self._quantity) != self._symptom:
            return False
        self.smallest = FailingCase(case, outcome)
        return True

    def _has_budget(self) -> bool:
        return self._tries <= MOST_TRIES and time.monotonic() < self._deadline


def _as_test(address: str, failing: FailingCase, data: str) -> str:
    """Return the source of a test that runs the code `data`, and then `assert_right`."""
    arguments = [repr(address), "x", "y"]
    if failing.case.is_model:
        arguments.append("model=True")
    arguments += [f"{name}={name}" for name in failing.case.row_weights]
    body = f"from parity import assert_right\n\n{data}\nassert_right({', '.join(arguments)})"
    kind = kind_of(failing.outcome.failures[0])
    name = "runs" if kind in (RAISED, DIED) else kind
    return f"def test_{name}():\n{textwrap.indent(body, '    ')}"


def _symptom(outcome: Outcome, quantity: str) -> object:
    """Return a value that is equal for two outcomes if the quantity fails alike in both."""
    if finding := outcome.given.get(quantity):
        return finding.verdict, finding.ill_conditioned
    if quantity == DIED:
        return outcome.findings[DIED].text
    exception_name, _, _ = (outcome.raised or "").partition(":")
    return exception_name


def _has_an_answer(case: Case) -> bool:
    try:
        _ = case.truth
    except ParityError:
        return False
    return True


def _rounded(values: Floats, digits: int) -> Floats:
    return np.array([float(f"{value:.{digits}g}") for value in values.flat]).reshape(values.shape)
