"""Say in a few lines how a comparison failed."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from parity.compare.fields import SIDES, Comparison, Field
from parity.compare.hints import hint
from parity.compare.numbers import shared_digits
from parity.compare.structure import is_text, pairs
from parity.values import MISSING

_MOST_FIELDS = 3


def explain(comparison: Comparison, sizes: Sequence[int] = (), truth: Any = None) -> list[str]:
    """At most 12 lines. `truth` is the result in higher precision, if there is one."""
    failures, lines = comparison.failures, []
    exact = {
        pair.place: pair.left
        for pair in pairs(truth, comparison.python, SIDES)
        if not pair.mismatch
    }
    if agreeing := [each.name for each in comparison.fields if each.agrees]:
        lines.append(f"agree: {_some(agreeing)}")
    for field in failures[:_MOST_FIELDS]:
        lines.append(describe(field))
        if cause := hint(field.pair.left, field.pair.right, sizes):
            lines.append(f"  hint: {cause}")
        if truth is not None and not field.pair.mismatch and not field.is_argument:
            lines.append(f"  {_who_is_right(field, exact.get(field.pair.place))}")
    if more := [each.name for each in failures[_MOST_FIELDS:]]:
        lines.append(f"also differ: {_some(more)}")
    if comparison.gone:
        lines.append(
            f"declared to differ, but now agree; remove the declaration: {_some(comparison.gone)}"
        )
    return lines


def describe(field: Field, sides: tuple[str, str] = SIDES) -> str:
    if field.pair.mismatch:
        return f"{_one_line(field.name)}: {_one_line(field.pair.mismatch)}"
    julia, python = (_cell(side, field.worst) for side in (field.pair.left, field.pair.right))
    index = f"[{', '.join(map(str, field.worst))}]" if field.worst else ""
    count = f"; {field.differing} of {field.pair.left.size} differ" if field.worst else ""
    digits = "" if isinstance(julia, str) else f"{field.digits:.1f} digits agree"
    note = f" ({(digits + count).removeprefix('; ')})" if digits or count else ""
    return (
        f"{_one_line(field.name)}{index}: {sides[0]} {julia!r:.60}, {sides[1]} {python!r:.60}{note}"
    )


def _who_is_right(field: Field, exact: Any) -> str:
    sides = (exact, field.pair.left, field.pair.right)
    if np.shape(exact) != field.pair.left.shape or any(
        each is None or is_text(each) or _cell(each, field.worst) is MISSING for each in sides
    ):
        return "no arbiter: Julia did not compute this in BigFloat"
    right, julia, python = (_cell(each, field.worst) for each in sides)
    return (
        f"BigFloat says {right!r}: Julia has {shared_digits(right, julia):.1f} correct digits, "
        f"Python {shared_digits(right, python):.1f}"
    )


def _cell(cells: Any, index: tuple[int, ...]) -> Any:
    cell = MISSING if np.ma.getmaskarray(cells)[index] else np.ma.getdata(cells).item(index)
    return f"{Decimal(cell):.20e}" if type(cell) is int and abs(cell) > 10**60 else cell


def _some(names: Sequence[str], most: int = 10) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(_one_line, names[:most])) + more


def _one_line(text: str) -> str:
    return text if text.isprintable() else repr(text)
