"""Say in a few lines how a comparison failed."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from parity.compare.fields import SIDES, Comparison, Field
from parity.explain.hints import hint
from parity.values.kinds import MISSING

MOST_FIELDS = 3


def explain(
    comparison: Comparison,
    inputs: Any = None,
    notes: Mapping[str, Sequence[str]] | None = None,
    causes: Mapping[str, str] | None = None,
) -> list[str]:
    """`notes` has further lines by field. A field that has some fails, even if the sides agree.

    `causes` has the known cause by field. Those fields get no guess at one.
    """
    notes, causes, lines = notes or {}, causes or {}, []
    failures = comparison.failures
    differing = {each.name for each in failures}
    failures += [each for each in comparison.fields if each.name in notes.keys() - differing]
    if agreeing := [
        each.name for each in comparison.fields if each.agrees and each.name not in notes
    ]:
        lines.append(f"agree: {_some(agreeing)}")
    shown = _one_of_each_kind(failures, causes)[:MOST_FIELDS]
    for field in shown:
        lines.append(describe(field))
        needs_hint = field.name in differing and field.name not in causes
        if needs_hint and (cause := hint(field.pair.left, field.pair.right, inputs)):
            lines.append(f"  hint: {cause}")
        lines += [f"  {note}" for note in notes.get(field.name, ())]
    if more := [each.name for each in failures if not any(each is other for other in shown)]:
        lines.append(f"also fail: {_some(more)}")
    if comparison.gone:
        lines.append(
            f"declared to differ, but now agree; remove the declaration: {_some(comparison.gone)}"
        )
    return lines


def _one_of_each_kind(failures: list[Field], causes: Mapping[str, str]) -> list[Field]:
    """A model's terms fail together, so the worst stands for its cause or its quantity."""
    first: dict[object, Field] = {}
    for field in failures:
        place, models = field.pair.place, field.pair.models
        first.setdefault(
            causes.get(field.name, place[: models.depth + 1]) if models else place, field
        )
    return list(first.values())


def describe(field: Field, sides: tuple[str, str] = SIDES) -> str:
    if field.pair.mismatch:
        return f"{_one_line(field.name)}: {_one_line(field.pair.mismatch)}"
    if not field.pair.left.size:
        return f"{_one_line(field.name)}: both are empty"
    julia, python = (cell(side, field.worst) for side in (field.pair.left, field.pair.right))
    count = (
        f"; {field.differing} of {field.pair.left.size} differ"
        if field.worst and field.differing
        else ""
    )
    digits = "" if isinstance(julia, str) else f"{field.digits:.1f} digits agree"
    note = f" ({(digits + count).removeprefix('; ')})" if digits or count else ""
    return f"{element_name(field)}: {sides[0]} {julia!r:.60}, {sides[1]} {python!r:.60}{note}"


def element_name(field: Field) -> str:
    index = (
        field.worst if field.pair.positions is None else field.pair.positions[field.worst].tolist()
    )
    return _one_line(field.name) + (f"[{', '.join(map(str, index))}]" if index else "")


def cell(cells: Any, index: tuple[int, ...]) -> Any:
    value = MISSING if np.ma.getmaskarray(cells)[index] else np.ma.getdata(cells).item(index)
    return f"{Decimal(value):.20e}" if type(value) is int and abs(value) > 10**60 else value


def _some(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(_one_line, names[:most])) + more


def _one_line(text: str) -> str:
    return text if text.isprintable() else repr(text)
