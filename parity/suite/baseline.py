"""A check's report as JSON, and what has moved since an earlier one."""

import hashlib
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from parity.compare.numbers import ulps_between
from parity.errors import ParityError
from parity.referee.student import mp
from parity.suite.cases import Case
from parity.suite.check import Report
from parity.suite.conventions import without_a_value
from parity.suite.glm import NAME as GLM
from parity.suite.outcomes import Outcome
from parity.suite.subjects import Subject

FORMAT = 1
LARGEST_BYTES = 2**26


class OldCase(NamedTuple):
    data: str
    subjects: dict[str, dict[str, float]]


def as_json(report: Report) -> dict[str, Any]:
    cases = {
        row.case.name: {
            "data": _fingerprint(row.case),
            "glm_fault": row.case.glm_fault and row.case.glm_fault.reason,
            "agreement": row.agreement,
            "exact": {name: each.nearest for name, each in row.case.truth.exact.items()},
            "subjects": {name: _outcome_as_json(each) for name, each in row.outcomes.items()},
        }
        for row in report.rows
    }
    return {
        "format": FORMAT,
        "holds": report.holds,
        "glm": report.glm_source,
        "not_compared": report.not_compared,
        "not_decided": report.not_decided,
        "problems": report.problems,
        "notes": report.notes,
        "cases": cases,
    }


def read(path: Path) -> dict[str, OldCase]:
    if path.stat().st_size > LARGEST_BYTES:
        raise ParityError(
            f"{path} is larger than the limit of {LARGEST_BYTES >> 20} MiB for a baseline"
        )
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise ParityError(
                f"{path} has format {content['format']}, which needs a newer julia-parity"
            )
        return {
            name: OldCase(
                case["data"], {who: _old_values(each) for who, each in case["subjects"].items()}
            )
            for name, case in content["cases"].items()
        }
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise ParityError(f"{path} is not a report from `parity check --json`") from None


def compare_with(old: dict[str, OldCase], report: Report) -> None:
    """Note each value that moved in the report, and fail it for each worse verdict."""
    compared, moves, skipped = 0, [], []
    for row in report.rows:
        before = old.get(row.case.name)
        if before is None or before.data != _fingerprint(row.case):
            skipped.append(row.case.name)
            continue
        earlier = {name: values for name, values in before.subjects.items() if name != GLM}
        if len(earlier) == len(report.subjects) == 1:  # a candidate may have been renamed
            earlier = dict(zip([report.subjects[0].name], earlier.values(), strict=True))
        for subject in (each for each in report.subjects if each.name in earlier):
            values, now = earlier[subject.name], row.outcomes[subject.name]
            compared += len(values)
            for move, is_worse in _moves(row.case, subject, values, now):
                moves.append(f"  {subject.name} on {row.case.name}: {move}")
                if is_worse:
                    report.problems.append(f"worse than the baseline:{moves[-1][1:]}")
    if not compared:
        raise ParityError("nothing was compared: the baseline has other data or other subjects")
    report.notes += [f"Since the baseline, {len(moves)} of {compared} values moved", *moves]
    if skipped:
        report.notes.append(f"Not in the baseline, or with other data there: {', '.join(skipped)}")


def _moves(
    case: Case, subject: Subject, earlier: dict[str, float], now: Outcome
) -> Iterator[tuple[str, bool]]:
    for name, value in earlier.items():
        if name not in case.truth.exact:
            raise ParityError(f"the baseline holds the unknown quantity {name!r}")
        verdict = subject.judge(case, name, value).verdict  # by today's rules, as the new value is
        counts = subject.is_ours or name not in without_a_value(case.truth)
        if name not in now.judgements:
            yield f"{name} is no longer given", counts and not verdict.fails
        elif ulps := ulps_between(value, (new := now.judgements[name]).value):
            exact = case.truth.exact[name].value
            was, has = (
                abs(each - exact) if not math.isnan(each) else mp.inf for each in (value, new.value)
            )
            direction = "towards" if has < was or new.error == 0 else "away from"
            change = f"; {verdict} -> {new.verdict}" if new.verdict != verdict else ""
            move = f"{name} {value!r} -> {new.value!r}, {ulps:.6g} ulps {direction} exact{change}"
            # A value that was already spoilt by a convention has nothing left to lose.
            yield (
                move,
                counts and new.verdict > verdict and not (verdict.fails and name in now.excused),
            )


def _outcome_as_json(outcome: Outcome) -> dict[str, Any]:
    quantities = {
        name: {**each._asdict(), "verdict": str(each.verdict)}
        for name, each in outcome.judgements.items()
    }
    return {
        "verdict": str(outcome.verdict),
        "digits": outcome.digits,
        "raised": outcome.raised,
        "absent": list(outcome.absent),
        "failures": outcome.failures,
        "quantities": quantities,
    }


def _old_values(outcome: dict[str, Any]) -> dict[str, float]:
    return {name: float(each["value"]) for name, each in outcome["quantities"].items()}


def _fingerprint(case: Case) -> str:
    return hashlib.sha256(np.concatenate([case.x, case.y]).astype("<f8").tobytes()).hexdigest()[:16]
