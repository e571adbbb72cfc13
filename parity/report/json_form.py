"""A report as JSON: cases, their subjects, and those subjects' quantities."""

import json
import math
from collections.abc import Mapping

from parity.report.results import Finding, Outcome, Report, Row, Value

FORMAT = 1


def as_json(report: Report) -> str:
    content = {
        "format": FORMAT,
        "holds": report.holds,
        **report.json_keys,
        "conclusion": report.conclusion,
        "facts": report.facts,
        "tolerances": report.tolerances,
        "not_compared": report.not_compared,
        "not_decided": report.not_decided,
        "problems": report.problems,
        "notes": report.notes,
        "cases": {row.name: _case(row) for row in report.rows},
    }
    return json.dumps(content, indent=1, allow_nan=False)


def _case(row: Row) -> dict[str, object]:
    return {
        "about": row.about,
        **_those_set({"status": row.status, "excuse": row.excuse}),
        **row.json_keys,
        "agreement": row.agreement,
        "exact": {name: _strict(value) for name, value in row.exact.items()},
        **_those_set({"julia": {name: _strict(value) for name, value in row.julia.items()}}),
        "subjects": {name: _subject(outcome) for name, outcome in row.outcomes.items()},
    }


def _subject(outcome: Outcome) -> dict[str, object]:
    excused = {name: rule.reason for name, rule in outcome.excused.items()}
    return {
        "holds": outcome.holds,
        "verdict": str(outcome.verdict),
        "digits": outcome.digits,
        "raised": outcome.raised,
        "absent": outcome.absent,
        "failures": outcome.failures,
        **_those_set(
            {"excused": excused, "message": outcome.message, "unlisted": outcome.unlisted}
        ),
        "quantities": {name: _quantity(finding) for name, finding in outcome.given.items()},
    }


def _quantity(finding: Finding) -> dict[str, object]:
    return {
        "value": _strict(finding.shown),
        "verdict": str(finding.verdict),
        "digits": finding.digits,
        "error": _strict(finding.error),
        "ill_conditioned": finding.ill_conditioned,
        **_those_set({"note": finding.note, "ruling": finding.ruling}),
    }


def _those_set(entries: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in entries.items() if value}


def _strict(value: Value | None) -> Value | None:
    """JSON has no NaN or infinity, so they become strings."""
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value
