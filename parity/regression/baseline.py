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
from parity.regression.cases import Case
from parity.regression.check import Report
from parity.regression.glm import NAME as GLM
from parity.regression.student import mp
from parity.regression.subjects import Outcome
from parity.regression.verdicts import Verdict

FORMAT = 1
LARGEST_BYTES = 2**26
_VERDICTS = {str(verdict): verdict for verdict in Verdict}


class OldCase(NamedTuple):
    data: str
    subjects: dict[str, dict[str, tuple[float, Verdict]]]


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
        for name in (name for name in row.outcomes if name in earlier):
            compared += len(earlier[name])
            for move, is_worse in _moves(row.case, earlier[name], row.outcomes[name]):
                moves.append(f"  {name} on {row.case.name}: {move}")
                if is_worse:
                    report.problems.append(f"worse than the baseline:{moves[-1][1:]}")
    if not compared:
        raise ParityError("nothing was compared: the baseline has other data or other subjects")
    report.notes += [f"Since the baseline, {len(moves)} of {compared} values moved", *moves]
    if skipped:
        report.notes.append(f"Not in the baseline, or with other data there: {', '.join(skipped)}")


def _moves(
    case: Case, earlier: dict[str, tuple[float, Verdict]], now: Outcome
) -> Iterator[tuple[str, bool]]:
    for name, (value, verdict) in earlier.items():
        counts = name not in now.excused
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
            yield move, counts and new.verdict > verdict


def _outcome_as_json(outcome: Outcome) -> dict[str, Any]:
    quantities = {
        name: {**each._asdict(), "verdict": str(each.verdict)}
        for name, each in outcome.judgements.items()
    }
    return {
        "verdict": str(outcome.verdict),
        "digits": outcome.digits,
        "raised": outcome.raised,
        "failures": outcome.failures,
        "quantities": quantities,
    }


def _old_values(outcome: Any) -> dict[str, tuple[float, Verdict]]:
    return {
        name: (float(each["value"]), _VERDICTS[each["verdict"]])
        for name, each in outcome["quantities"].items()
    }


def _fingerprint(case: Case) -> str:
    return hashlib.sha256(np.concatenate([case.x, case.y]).astype("<f8").tobytes()).hexdigest()[:16]
