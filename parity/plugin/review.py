"""The report of a pytest run, from notes plain enough for pytest-xdist to pass on."""

import math
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from parity.compare.elements import DEFAULT_DIGITS, Limits, failing
from parity.compare.fields import Field
from parity.compare.numbers import shared_digits
from parity.compare.structure import is_text
from parity.engine.calls import Call, Checked
from parity.plugin.journal import Journal, Note, Status
from parity.referee.rulings import Blame, Ruling
from parity.report.results import Finding, Outcome, Report, Row, Value, Verdict
from parity.rules import Differs

_MOST_FIELDS = 100
_PYTHON_IS_WRONG = (Blame.JULIA_IS_RIGHT, Blame.BOTH_ARE_WRONG)
_COUNTED: dict[Status, str] = {
    "fails": "failing",
    "expected to fail": "expected to fail",
    "caught": "failed in a test that did not",
    "skipped": "skipped",
    "unfinished": "unfinished",
}


def note_of(label: str, call: Call, checked: Checked) -> Note:
    every, rulings = checked.comparison.fields, checked.rulings
    failures = set(map(id, checked.comparison.failures))

    def fails(field: Field) -> bool:
        return id(field) in failures or field.name in rulings

    listed = every
    if len(every) > _MOST_FIELDS:
        listed = sorted(every, key=lambda field: (not fails(field), field.agrees, field.digits))
    rules = [f"{call.digits:g} digits"] if call.digits != DEFAULT_DIGITS else []
    note = Note(
        label=label,
        about=call.reference + (f" on {checked.inputs}" if checked.inputs else ""),
        status="fails" if checked.failure else "agrees",
        is_compared=True,
        source=checked.source,
        failure=checked.failure or "",
        excuse="",
        rules=[*rules, *(f"{name}: {rule}" for name, rule in call.rules.items())],
        findings={},
        unlisted=len(every[_MOST_FIELDS:]),
        julia={},
        exact={},
    )
    names: Counter[str] = Counter()
    for field in listed[:_MOST_FIELDS]:
        name, ruling = _distinct(field.name, names), rulings.get(field.name)
        note["julia"][name], finding = _finding(field, ruling, fails=fails(field))
        reason = finding.excuse and finding.excuse.reason
        note["findings"][name] = finding._asdict() | dict(
            verdict=int(finding.verdict), excuse=reason
        )
        if ruling and ruling.exact is not None:
            note["exact"][name] = _plain(ruling.exact)
    return note


def report_of(journal: Journal, *, passed: bool) -> Report:
    """Make the report, with a row for each check that was begun. `passed` is pytest's verdict."""
    notes = sorted(journal.notes, key=lambda note: note["label"])
    statuses = {note["status"] for note in notes}
    labels: Counter[str] = Counter()  # a test may be run again
    return Report(
        "Python against Julia",
        [_row(_distinct(note["label"], labels), note) for note in notes],
        summary=_summary(notes, passed=passed),
        facts=sorted({note["source"] for note in notes if note["source"]}),
        tolerances=[
            f"{DEFAULT_DIGITS} significant digits, unless listed here",
            *(f"{note['label']}: {rule}" for note in notes for rule in note["rules"]),
        ],
        not_compared=sorted({*journal.left_out, *journal.not_run, *_stopped_early(notes)}),
        notes=[f"No test uses the recording {path}" for path in sorted(set(journal.unused))],
        problems=sorted(set(journal.failures)),
        passed=passed and "agrees" in statuses and not statuses & {"fails", "unfinished"},
    )


def _summary(notes: Sequence[Note], *, passed: bool) -> str:
    """Count the checks, and those of each status but agreement."""
    counts = [f"{len(notes)} {'check' if len(notes) == 1 else 'checks'}"]
    for status, words in _COUNTED.items():
        alike = [note for note in notes if note["status"] == status]
        if alike or status == "fails":
            counts.append(f"{len(alike)} {words}")
        stopped = sum(not note["is_compared"] for note in alike)
        if stopped and status not in ("skipped", "unfinished"):
            counts[-1] += f" ({stopped} with nothing compared)"
    summary = f"pytest {'passed' if passed else 'did not pass'}; {', '.join(counts)}"
    if passed and not any(note["status"] == "agrees" for note in notes):
        return f"{summary}; but no check agrees with Julia"
    return summary


def _stopped_early(notes: Sequence[Note]) -> list[str]:
    return [f"{note['label']}: the whole check" for note in notes if not note["is_compared"]]


def _distinct(name: str, seen: Counter[str]) -> str:
    """So that one entry never hides another."""
    seen[name] += 1
    return name if seen[name] == 1 else _distinct(f"{name} ({seen[name]})", seen)


def _row(name: str, note: Note) -> Row:
    findings = {
        field: Finding(**finding)._replace(
            verdict=Verdict(finding["verdict"]),
            excuse=finding["excuse"] and Differs(finding["excuse"]),
        )
        for field, finding in note["findings"].items()
    }
    outcome = Outcome(findings, note["failure"], note["unlisted"], note["is_compared"])
    return Row(
        name, note["about"], {"Python": outcome}, note["exact"], note["julia"],
        status=note["status"], excuse=note["excuse"],
    )  # fmt: skip


def _finding(field: Field, ruling: Ruling | None, *, fails: bool) -> tuple[Value, Finding]:
    """Julia's value, and what is found of Python's."""
    excuse = field.rule if isinstance(field.rule, Differs) and not (fails or field.agrees) else None
    verdict = Verdict.DIFFERS if fails or excuse else Verdict.AGREES
    if ruling and ruling.verdict in _PYTHON_IS_WRONG:
        verdict = Verdict.WRONG
    julia, python, where = _shown(field, is_ruled=ruling is not None)
    digits, error = _accuracy(field, ruling, julia, python)
    rule = str(field.rule) if field.rule and not excuse else ""
    value, text = (math.nan, python) if isinstance(python, str) else (python, "")
    return julia, Finding(
        value, verdict, digits, error,
        text=text, note="; ".join(filter(None, [where, rule])),
        ruling=str(ruling or ""), excuse=excuse,
    )  # fmt: skip


def _accuracy(
    field: Field, ruling: Ruling | None, julia: Value, python: Value
) -> tuple[float | None, float | None]:
    """Python's digits and error against Julia, or against the exact value if that is further."""
    # Where both are wrong alike, the digits that they share would pass for correct ones.
    has_digits = not (field.pair.mismatch or is_text(field.pair.left) or (ruling and field.agrees))
    digits = field.digits if has_digits else None
    if isinstance(julia, str) or isinstance(python, str):
        return digits, None
    target: complex = julia
    if ruling and ruling.exact is not None:
        correct = shared_digits(ruling.exact, float(python))
        if digits is None or correct < digits:
            digits, target = correct, ruling.exact
    error = float(abs(python - target))
    return digits, error if math.isfinite(error) else None


def _shown(field: Field, *, is_ruled: bool) -> tuple[Value, Value, str]:
    """Both sides at the element where they are furthest apart, and which that is."""
    julia, python, index = field.pair.left, field.pair.right, field.worst
    if field.pair.mismatch:
        return "–", "–", field.pair.mismatch
    # Where the sides agree, only the ruling knows which element it is about.
    if not julia.size or (is_ruled and field.agrees and julia.size > 1):
        return f"{julia.size} values", f"{python.size} values", ""
    if field.agrees:
        relative = failing(julia, python, Limits(DEFAULT_DIGITS))[1]
        index = tuple(map(int, np.unravel_index(np.argmax(relative), julia.shape)))
    where = f"at {list(index)}, the furthest apart"
    if field.differing:
        where += f"; {field.differing} of {julia.size} differ"
    else:
        where += f" of {julia.size}"
    return _element(julia, index), _element(python, index), where if index else ""


def _element(cells: Any, index: tuple[int, ...]) -> Value:
    is_missing = np.ma.getmaskarray(cells)[index]
    return "missing" if is_missing else _plain(np.ma.getdata(cells).item(index))


def _plain(value: object) -> Value:
    if isinstance(value, float) or (isinstance(value, complex) and not value.imag):
        return float(value.real)
    if type(value) is int:
        return value if abs(value) < 10**60 else f"{Decimal(value):.20e}"
    return f"{value!r:.200}"
