"""Judge both sides by a third value: the user's oracle, or Julia's own run in BigFloat."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from parity.compare.fields import Comparison, Field, Outputs, Rules, compare, compare_pair
from parity.compare.numbers import shared_digits
from parity.compare.structure import ABSENT, Place, is_text
from parity.errors import ParityError
from parity.explain.failures import cell, describe, element_name
from parity.referee.rulings import Blame, Ruling
from parity.rules import Differs

# One side set beside the third value, which is on the left of each pair.
Fields = Mapping[Place, Field]


def compare_with_third(
    third: Any,
    side: Any,
    digits: float,
    rules: Rules,
    name: str,
    arguments: Mapping[str, tuple[Any, Any]] | None = None,
    beside: Sequence[Outputs] = (),
) -> dict[Place, Field]:
    """Compare the side called `name` with `third`, in the fields that `third` has an opinion on.

    A declared difference excuses none of them.
    """
    kept = {key: rule for key, rule in rules.items() if not isinstance(rule, Differs)}
    names = ("the oracle", name)
    comparison = compare(
        third, side, digits, kept, names, arguments, needs_every_rule=False, beside=beside
    )
    return {
        field.pair.place: _ignore_unknown_cells(field)
        for field in comparison.fields
        if not _has_no_opinion(field.pair.left)
    }


def oracle_rulings(
    comparison: Comparison, julia: Fields, python: Fields
) -> tuple[dict[str, Ruling], set[str]]:
    """Return a ruling on each field that fails, and the names of all that the oracle judged.

    `comparison` is of the two sides, and `julia` and `python` are of each with the oracle.
    """
    fields = {field.pair.place: field for field in comparison.fields}
    worst_of_julia = _worst_by_place(julia, fields)
    worst_of_python = _worst_by_place(python, fields)
    judged = list(worst_of_julia | worst_of_python)
    rulings = {}
    for place in judged:
        field = fields[place]
        if ruling := _rule_on_field(field, worst_of_julia.get(place), worst_of_python.get(place)):
            rulings[field.name] = ruling
    return rulings, {fields[place].name for place in judged}


def shared_faults(comparison: Comparison, in_bigfloat: Fields) -> dict[str, Ruling]:
    """Return a ruling on each field where the sides agree, but Julia in BigFloat does not."""
    rulings = {}
    for field in comparison.fields:
        wide = in_bigfloat.get(field.pair.place)
        if field.agrees and wide and not (wide.agrees or wide.pair.mismatch):
            exact = cell(wide.pair.left, wide.worst)
            digits = _correct_digits(exact, cell(wide.pair.right, wide.worst))
            evidence = (
                f"Julia's own code in BigFloat gives {exact!r} for {element_name(wide)}, "
                f"of which both have {digits:.1f} digits"
            )
            rulings[field.name] = Ruling(Blame.BOTH_ARE_WRONG, evidence, exact)
    return rulings


def _has_no_opinion(third: Any) -> bool:
    """Return whether a field of the third value is absent, or all missing and NaN."""
    if isinstance(third, np.ndarray) and third.size:
        cells = np.ma.getdata(third)
        return bool((np.ma.getmaskarray(third) | (cells != cells)).all())
    return third is ABSENT or third is None


def _ignore_unknown_cells(field: Field) -> Field:
    """Return the field, compared only where the third value is neither missing nor NaN."""
    third, own = field.pair.left, field.pair.right
    if field.agrees or field.pair.mismatch or third.dtype.kind not in "fc" or is_text(own):
        return field
    unknown = np.ma.getmaskarray(third) | np.isnan(np.ma.getdata(third))
    if not unknown.any():
        return field
    known = field.pair._replace(left=np.ma.where(unknown, own, third))
    return replace(compare_pair(known, field.limits, None), pair=field.pair)


def _worst_by_place(side: Fields, compared: Fields) -> dict[Place, Field]:
    """Return, for each place in `compared`, the side's worst field in it or around it."""
    # The oracle may give as a list what the sides give as one array, or the reverse.
    groups = defaultdict(list)
    for place, field in side.items():
        around = [place[:depth] for depth in range(len(place) + 1) if place[:depth] in compared]
        related = around or [inner for inner in compared if inner[: len(place)] == place]
        if not related and field.is_argument:
            raise ParityError(f"the oracle changes {field.name}, and neither side does")
        if not related:
            raise ParityError(f"the oracle gives {field.name}, which neither side has")
        for related_place in related:
            groups[related_place].append(field)
    return {
        place: min(fields, key=lambda field: (field.agrees, field.digits))
        for place, fields in groups.items()
    }


def _rule_on_field(field: Field, julia: Field | None, python: Field | None) -> Ruling | None:
    """Return who is right about one field, given each side beside the oracle; None if it passes."""
    julia_is_right = julia is not None and julia.agrees
    python_is_right = python is not None and python.agrees
    if python_is_right and (julia_is_right or field.agrees or isinstance(field.rule, Differs)):
        return None
    sides = {"Julia": julia, "Python": python}
    wrong = {name: side for name, side in sides.items() if side and not side.agrees}
    if not wrong:
        return None
    if julia_is_right:
        blame = Blame.JULIA_IS_RIGHT
    elif python_is_right:
        blame = Blame.PYTHON_IS_RIGHT
    else:
        blame = Blame.BOTH_ARE_WRONG

    first_wrong = next(iter(wrong.values()))
    if julia and python:
        if not (julia.pair.mismatch or python.pair.mismatch):
            exact = cell(first_wrong.pair.left, first_wrong.worst)
            evidence = _evidence(field, julia, python)
            return Ruling(blame, evidence, exact if _is_number(exact) else None)
        if julia.pair.mismatch and python.pair.mismatch and not field.pair.mismatch:
            raise ParityError(f"the oracle's form is not the two sides': {describe(first_wrong)}")
    differences = (describe(side, ("the oracle", name)) for name, side in wrong.items())
    return Ruling(blame, "; ".join(differences))


def _evidence(field: Field, julia: Field, python: Field) -> str:
    """Return the oracle's value and each side's digits, wherever a wrong side is at its worst."""
    wrong_by_index = {side.worst: side for side in (julia, python) if not side.agrees}
    parts = []
    for index, wrong in wrong_by_index.items():
        exact = cell(wrong.pair.left, index)
        part = f"the oracle gives {exact!r}"
        if element_name(wrong) != element_name(field):
            part += f" for {element_name(wrong)}"
        if _is_number(exact) and julia.pair.left.shape == python.pair.left.shape:
            julia_digits = _correct_digits(exact, cell(julia.pair.right, index))
            python_digits = _correct_digits(exact, cell(python.pair.right, index))
            part += f": Julia has {julia_digits:.1f} correct digits, Python {python_digits:.1f}"
        parts.append(part)
    return "; ".join(parts)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | complex)


def _correct_digits(exact: Any, value: Any) -> float:
    return shared_digits(exact, value) if _is_number(value) else 0.0
