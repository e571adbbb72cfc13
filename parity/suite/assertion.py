"""What `assert_right` does."""

from collections.abc import Mapping, Sequence

import numpy as np

from linreg.data.converting import as_pair, complete_rows
from parity.early_exit import failing_on_exit
from parity.errors import ParityError
from parity.suite.candidate import Candidate
from parity.suite.cases import BaseCase, Case, Origin
from parity.suite.check import check, require_evidence
from parity.suite.explain import evidence
from parity.suite.model_cases import ModelCase
from parity.suite.model_subjects import ModelSubject
from parity.suite.replies import Regression
from parity.suite.subjects import Subject


def fault_of(
    function: Regression | str, x: object, y: object, *, model: bool, **keywords: object
) -> str | None:
    """Return the function's fault on this data, or None if it is right."""
    if not (isinstance(function, str) or callable(function)):
        raise ParityError(f"assert_right takes a function, not a {type(function).__name__}")
    given = {name: column for name, column in keywords.items() if column is not None}
    if given and not model:
        raise ParityError(f"assert_right takes {min(given)} only with model=True")
    cases: Sequence[BaseCase] = [_model(x, y, given)] if model else _lines(x, y)
    kind = ModelSubject if model else Subject
    if isinstance(function, str):
        with Candidate(function) as candidate:
            return _fault_on(cases, kind(function, candidate))
    name = getattr(function, "__name__", "the function")
    with failing_on_exit(f"assert_right on {name}"):
        return _fault_on(cases, kind(name, function))


def _fault_on(cases: Sequence[BaseCase], subject: Subject) -> str | None:
    if not subject.takes(cases[0]):
        raise ParityError(f"{subject.name} has no parameter {' or '.join(cases[0].keywords)}")
    report = check(cases, [subject], None, "", is_stored=False)
    require_evidence(report, cases, [subject])
    failing = (row for row in report.rows if row.outcomes[subject.name].failures)
    return next((evidence(row, subject.name) for row in failing), None)


def _lines(x: object, y: object) -> list[Case]:
    xs, ys = (column.values for column in as_pair(x, y))
    cases = [Case("the complete rows", *complete_rows(xs, ys), origin=Origin.USER)]
    if len(cases[0].x) < len(xs):  # it may refuse missing values, but not misread them
        cases.append(cases[0].with_rows(xs, ys))
    return cases


def _model(x: object, y: object, keywords: Mapping[str, object]) -> ModelCase:
    try:
        matrix, ys, *rest = (np.array(data, np.float64) for data in (x, y, *keywords.values()))
    except (TypeError, ValueError) as error:
        raise ParityError(f"a model needs arrays of numbers: {error}") from None
    if matrix.ndim != 2 or any(column.ndim != 1 for column in (ys, *rest)):
        raise ParityError("x must be the model matrix, and y, weights and counts single columns")
    weights = dict(zip(keywords, rest, strict=True))
    return ModelCase("the rows", matrix, ys, origin=Origin.USER, row_weights=weights)
