"""Find the values that have moved since an earlier `parity check --json`."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from parity.compare.numbers import ulps_between
from parity.errors import ParityError
from parity.referee.regression.distributions import Real, mp
from parity.report.json_form import FORMAT
from parity.report.results import Outcome, Report
from parity.suite import glm
from parity.suite.cases import Case
from parity.suite.conventions import without_a_value
from parity.suite.subjects import OurSubject, Subject

_LARGEST_BYTES = 2**26


class OldCase(NamedTuple):
    """What a baseline holds of one case."""

    fingerprint: str
    values: dict[str, dict[str, float]]  # by subject, and then by quantity


class _Move(NamedTuple):
    """How one value has changed since the baseline."""

    text: str
    is_worse: bool


def read(path: Path) -> dict[str, OldCase]:
    """Return the cases of a JSON report by name, or raise ParityError if it is no such report."""
    if path.stat().st_size > _LARGEST_BYTES:
        raise ParityError(
            f"{path} is larger than the limit of {_LARGEST_BYTES >> 20} MiB for a baseline"
        )
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise ParityError(
                f"{path} has format {content['format']}, which needs a newer julia-parity"
            )
        return {name: _old_case(case) for name, case in content["cases"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise ParityError(f"{path} is not a report from `parity check --json`") from None


def compare_with(
    old: dict[str, OldCase], report: Report, cases: Sequence[Case], subjects: Sequence[Subject]
) -> None:
    """Note each value that moved in the report, and fail it for each worse verdict."""
    compared = 0
    moves, skipped = [], []
    for case, row in zip(cases, report.rows, strict=True):
        before = old.get(case.name)
        if before is None or before.fingerprint != case.fingerprint:
            skipped.append(case.name)
            continue
        for subject, values in _match_subjects(before, subjects).items():
            compared += len(values)
            for name, value in values.items():
                if move := _move(case, subject, name, value, row.outcomes[subject.name]):
                    text = f"{subject.name} on {case.name}: {move.text}"
                    moves.append(f"  {text}")
                    if move.is_worse:
                        report.problems.append(f"worse than the baseline: {text}")
    if not compared:
        raise ParityError("nothing was compared: the baseline has other data or other subjects")
    report.notes += [f"Since the baseline, {len(moves)} of {compared} values moved", *moves]
    if skipped:
        report.notes.append(f"Not in the baseline, or with other data there: {', '.join(skipped)}")


def _old_case(case: dict[str, Any]) -> OldCase:
    values = {
        subject: {name: float(found["value"]) for name, found in outcome["quantities"].items()}
        for subject, outcome in case["subjects"].items()
    }
    return OldCase(case["data"], values)


def _match_subjects(old: OldCase, subjects: Sequence[Subject]) -> dict[Subject, dict[str, float]]:
    """Return the old values of each subject that the baseline has."""
    earlier = {name: values for name, values in old.values.items() if name not in glm.SUBJECTS}
    if len(earlier) == len(subjects) == 1:  # a candidate may have been renamed
        return dict(zip(subjects, earlier.values(), strict=True))
    return {subject: earlier[subject.name] for subject in subjects if subject.name in earlier}


def _move(case: Case, subject: Subject, name: str, old_value: float, now: Outcome) -> _Move | None:
    """Return how one quantity has moved from its old value, or None if it has not."""
    if name not in case.truth.exact:
        raise ParityError(f"the baseline holds the unknown quantity {name!r}")
    old_verdict = subject.judge(case, name, old_value).verdict  # by today's rules, as the new is
    matters = isinstance(subject, OurSubject) or name not in without_a_value(case.truth)
    if name not in now.given:
        return _Move(f"{name} is no longer given", is_worse=matters and not old_verdict.fails)
    new = now.given[name]
    ulps = ulps_between(old_value, new.value)
    if not ulps:
        return None
    exact = case.truth.exact[name].value
    is_closer = _distance(new.value, exact) < _distance(old_value, exact) or new.error == 0
    direction = "towards" if is_closer else "away from"
    text = f"{name} {old_value!r} -> {new.value!r}, {ulps:.6g} ulps {direction} exact"
    if new.verdict != old_verdict:
        text += f"; {old_verdict} -> {new.verdict}"
    # A value that was already spoilt by a convention has nothing left to lose.
    was_spoilt = old_verdict.fails and name in now.excused
    return _Move(text, is_worse=matters and new.verdict > old_verdict and not was_spoilt)


def _distance(value: float, exact: Real) -> Real:
    return mp.inf if math.isnan(value) else abs(value - exact)
