"""The HTML page of a pytest run, from notes plain enough for pytest-xdist to pass on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from parity.compare.explain import describe
from parity.compare.fields import Field
from parity.page import Cell, Grid, Page
from parity.porting.functions import Call, Checked
from parity.tolerances import Differs

Note = dict[str, Any]
_MOST_COLUMNS = 100


def note_of(label: str, call: Call, outcome: Checked | str) -> Note:
    """`outcome` is the reason if the check could not run."""
    note: Note = {"label": label, "reference": call.reference}
    if isinstance(outcome, str):
        return note | {"not_compared": outcome}
    fields = outcome.comparison.fields
    shown = (
        sorted(fields, key=lambda each: each.agrees)[:_MOST_COLUMNS]
        if len(fields) > _MOST_COLUMNS
        else fields
    )
    return note | {
        "source": outcome.source,
        "failure": outcome.failure,
        "digits": call.digits,
        "rules": [f"{name}: {rule}" for name, rule in call.rules.items()],
        "cells": {each.name: tuple(_cell(each)) for each in shown},
    }


def page_of(notes: Sequence[Note], not_run: Sequence[str], unused: Sequence[str]) -> Page:
    notes = sorted(notes, key=lambda note: note["label"])
    compared = [note for note in notes if "cells" in note]
    grids: dict[str, dict[str, dict[str, Cell]]] = defaultdict(dict)
    for note in compared:
        grids[note["reference"]][note["label"]] = {
            name: Cell(*cell) for name, cell in note["cells"].items()
        }
    failures = [f"{note['label']}: {note['failure']}" for note in compared if note["failure"]]
    broken = [f"{note['label']}: {note['not_compared']}" for note in notes if "cells" not in note]
    tolerances = [
        f"{note['label']}: {note['digits']:g} digits" for note in compared if note["digits"] != 9
    ]
    tolerances += [f"{note['label']}: {rule}" for note in compared for rule in note["rules"]]
    return Page(
        "Python against Julia",
        bool(compared) and not failures and not broken,
        [
            f"{len(compared)} checks, {len(failures)} failing",
            *sorted({note["source"] for note in compared}),
        ],
        [Grid(f"{reference}: digits in common", rows) for reference, rows in grids.items()],
        {
            "Failures": failures,
            "Tolerances and declared differences": [
                "9 significant digits, unless listed here",
                *tolerances,
            ],
            "Not compared": [*broken, *not_run],
            "Recordings that no test uses": unused,
        },
    )


def _cell(field: Field) -> Cell:
    text = "×" if field.pair.mismatch else str(int(field.digits))
    if field.agrees:
        return Cell(text, "right", str(field.rule or "agrees"))
    return Cell(text, "declared" if isinstance(field.rule, Differs) else "wrong", describe(field))
