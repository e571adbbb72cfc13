"""What has moved since an earlier `parity check --json`."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from parity.compare.numbers import ulps_between
from parity.errors import ParityError
from parity.referee.regression.student import mp
from parity.report.json_form import FORMAT
from parity.report.results import Outcome, Report
from parity.suite.cases import BaseCase
from parity.suite.conventions import without_a_value
from parity.suite.glm import SUBJECTS as GLM
from parity.suite.subjects import Subject

LARGEST_BYTES = 2**26


class OldCase(NamedTuple):
    data: str
    subjects: dict[str, dict[str, float]]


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
                case["data"],
                {who: _old_values(outcome) for who, outcome in case["subjects"].items()},
            )
            for name, case in content["cases"].items()
        }
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise ParityError(f"{path} is not a report from `parity check --json`") from None


def compare_with(
    old: dict[str, OldCase], report: Report, cases: Sequence[BaseCase], subjects: Sequence[Subject]
) -> None:
    """Note each value that moved in the report, and fail it for each worse verdict."""
    compared, moves, skipped = 0, [], []
    for case, row in zip(cases, report.rows, strict=True):
        before = old.get(case.name)
        if before is None or before.data != case.fingerprint:
            skipped.append(case.name)
            continue
        earlier = {name: values for name, values in before.subjects.items() if name not in GLM}
        if len(earlier) == len(subjects) == 1:  # a candidate may have been renamed
            earlier = dict(zip([subjects[0].name], earlier.values(), strict=True))
        for subject in (subject for subject in subjects if subject.name in earlier):
            values, now = earlier[subject.name], row.outcomes[subject.name]
            compared += len(values)
            for move, is_worse in _moves(case, subject, values, now):
                moves.append(f"  {subject.name} on {case.name}: {move}")
                if is_worse:
                    report.problems.append(f"worse than the baseline:{moves[-1][1:]}")
    if not compared:
        raise ParityError("nothing was compared: the baseline has other data or other subjects")
    report.notes += [f"Since the baseline, {len(moves)} of {compared} values moved", *moves]
    if skipped:
        report.notes.append(f"Not in the baseline, or with other data there: {', '.join(skipped)}")


def _moves(
    case: BaseCase, subject: Subject, earlier: dict[str, float], now: Outcome
) -> Iterator[tuple[str, bool]]:
    for name, value in earlier.items():
        if name not in case.truth.exact:
            raise ParityError(f"the baseline holds the unknown quantity {name!r}")
        verdict = subject.judge(case, name, value).verdict  # by today's rules, as the new value is
        counts = subject.is_ours or name not in without_a_value(case.truth)
        if name not in now.given:
            yield f"{name} is no longer given", counts and not verdict.fails
        elif ulps := ulps_between(value, (new := now.given[name]).value):
            exact = case.truth.exact[name].value
            was, has = (
                abs(number - exact) if not math.isnan(number) else mp.inf
                for number in (value, new.value)
            )
            direction = "towards" if has < was or new.error == 0 else "away from"
            change = f"; {verdict} -> {new.verdict}" if new.verdict != verdict else ""
            move = f"{name} {value!r} -> {new.value!r}, {ulps:.6g} ulps {direction} exact{change}"
            # A value that was already spoilt by a convention has nothing left to lose.
            yield (
                move,
                counts and new.verdict > verdict and not (verdict.fails and name in now.excused),
            )


def _old_values(outcome: dict[str, Any]) -> dict[str, float]:
    return {name: float(quantity["value"]) for name, quantity in outcome["quantities"].items()}
