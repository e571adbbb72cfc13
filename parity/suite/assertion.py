"""What `assert_right` does."""

from linreg.inputs import as_pair, complete_rows
from parity.errors import ParityError
from parity.suite.cases import Case, Origin
from parity.suite.check import check, require_evidence
from parity.suite.explain import evidence
from parity.suite.loading import Regression
from parity.suite.subjects import Subject, load_candidate


def fault_of(function: Regression | str, x: object, y: object) -> str | None:
    if isinstance(function, str):
        subject = load_candidate(function)
    elif callable(function):
        subject = Subject(getattr(function, "__name__", "the function"), function)
    else:
        raise ParityError(f"assert_right takes a function, not a {type(function).__name__}")
    xs, ys = (column.values for column in as_pair(x, y))
    cases = [Case("the complete rows", *complete_rows(xs, ys), origin=Origin.USER)]
    if len(cases[0].x) < len(xs):  # it may refuse missing values, but not misread them
        cases.append(cases[0].with_rows(xs, ys))
    report = check(cases, [subject], None, "", is_stored=False)
    require_evidence(report, cases, [subject])
    failing = (row for row in report.rows if row.outcomes[subject.name].failures)
    return next((evidence(row, subject.name) for row in failing), None)
