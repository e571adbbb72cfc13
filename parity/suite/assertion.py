"""Judge one function on the user's arrays, for `parity.assert_right`."""

from collections.abc import Sequence

from parity.early_exit import failing_on_exit
from parity.errors import ParityError
from parity.suite.candidate import Candidate
from parity.suite.cases import Case
from parity.suite.check import check, require_evidence
from parity.suite.explain import evidence
from parity.suite.families import LINES, MODELS
from parity.suite.replies import Regression
from parity.suite.subjects import Subject


def fault_of(
    function: Regression | str, x: object, y: object, *, model: bool, **row_weights: object
) -> str | None:
    """Return the function's fault on this data, or None if it is right."""
    if not (isinstance(function, str) or callable(function)):
        raise ParityError(f"assert_right takes a function, not a {type(function).__name__}")
    family = MODELS if model else LINES
    given = {name: column for name, column in row_weights.items() if column is not None}
    cases = family.from_arrays(x, y, given)
    if isinstance(function, str):
        with Candidate(function) as candidate:
            return _first_fault(cases, Subject(function, candidate))
    name = getattr(function, "__name__", "the function")
    with failing_on_exit(f"assert_right on {name}"):
        return _first_fault(cases, Subject(name, function))


def _first_fault(cases: Sequence[Case], subject: Subject) -> str | None:
    """Describe the subject's failure on the first case that has one, or return None."""
    if not subject.takes(cases[0]):
        raise ParityError(f"{subject.name} has no parameter {' or '.join(cases[0].row_weights)}")
    report = check(cases, [subject], julia=None, command="")
    require_evidence(report, cases, [subject])
    for row in report.rows:
        if row.outcomes[subject.name].failures:
            return evidence(row, subject.name)
    return None
