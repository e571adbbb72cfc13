"""The HTML page of a pytest run, from notes plain enough for pytest-xdist to pass on."""

from collections import defaultdict

from parity.compare.elements import DEFAULT_DIGITS
from parity.compare.explain import describe
from parity.compare.fields import Field
from parity.porting.functions import Call, Checked
from parity.porting.journal import Journal, Note
from parity.report.page import Cell, Grid, Page
from parity.rules import Differs

_MOST_COLUMNS = 100


def note_of(label: str, call: Call, checked: Checked) -> Note:
    fields = checked.comparison.fields
    if len(fields) > _MOST_COLUMNS:
        fields = sorted(fields, key=lambda each: each.agrees)[:_MOST_COLUMNS]
    rules = [f"{call.digits:g} digits"] * (call.digits != DEFAULT_DIGITS)
    return Note(
        label=label,
        reference=call.reference,
        source=checked.source,
        failure=checked.failure or "",
        rules=[*rules, *(f"{name}: {rule}" for name, rule in call.rules.items())],
        cells={each.name: list(_cell(each)) for each in fields},
    )


def page_of(journal: Journal, *, passed: bool) -> Page:
    """`passed` is pytest's own verdict."""
    notes = sorted(journal.notes, key=lambda note: note["label"])
    grids: dict[str, dict[str, dict[str, Cell]]] = defaultdict(dict)
    for note in notes:
        grids[note["reference"]][note["label"]] = {
            name: Cell(*cell) for name, cell in note["cells"].items()
        }
    failing = [note for note in notes if note["failure"]]
    outcome = "passed" if passed else "did not pass"
    return Page(
        "Python against Julia",
        passed and len(failing) < len(notes),
        [
            f"pytest {outcome}; {len(notes)} checks, {len(failing)} failing",
            *sorted({note["source"] for note in notes}),
        ],
        [Grid(f"{reference}: digits in common", rows) for reference, rows in grids.items()],
        {
            "Failures": sorted(set(journal.failures)),
            "Checks that differ, in tests that did not fail": [
                f"{note['label']}: {note['failure']}"
                for note in failing
                if not any(note["failure"] in each for each in journal.failures)
            ],
            "Tolerances and declared differences": [
                f"{DEFAULT_DIGITS} significant digits, unless listed here",
                *(f"{note['label']}: {rule}" for note in notes for rule in note["rules"]),
            ],
            "Not compared": sorted({*journal.left_out, *journal.not_run}),
            "Recordings that no test uses": sorted(set(journal.unused)),
        },
    )


def _cell(field: Field) -> Cell:
    text = "×" if field.pair.mismatch else str(int(field.digits))
    if field.agrees:
        return Cell(text, "right", str(field.rule or "agrees"))
    return Cell(text, "declared" if isinstance(field.rule, Differs) else "wrong", describe(field))
