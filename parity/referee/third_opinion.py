"""Judge both sides by a third value: the user's oracle, or Julia's own run in BigFloat."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from parity.compare.fields import Comparison, Field, Rules, compare, compare_pair
from parity.compare.numbers import shared_digits
from parity.compare.structure import ABSENT, Place, is_text
from parity.errors import ParityError
from parity.explain.failures import cell, describe, element_name
from parity.referee.rulings import Blame, Ruling
from parity.rules import Differs
from parity.values.kinds import MISSING


def against(
    third: Any, side: Any, digits: float, rules: Rules, name: str,
    arguments: Mapping[str, tuple[Any, Any]] | None = None,
) -> dict[Place, Field]:  # fmt: skip
    """The fields that `third` has an opinion on. A declared difference excuses none of them."""
    kept = {key: rule for key, rule in rules.items() if not isinstance(rule, Differs)}
    sides = ("the oracle", name)
    fields = compare(third, side, digits, kept, sides, arguments, needs_every_rule=False).fields
    return {
        each.pair.place: _where_known(each) for each in fields if not _is_silent(each.pair.left)
    }


def _where_known(field: Field) -> Field:
    """A cell of the third value that is missing or NaN is no opinion."""
    third, own = field.pair.left, field.pair.right
    if field.agrees or field.pair.mismatch or third.dtype.kind not in "fc" or is_text(own):
        return field
    unknown = np.ma.getmaskarray(third) | np.isnan(np.ma.getdata(third))
    if not unknown.any():
        return field
    known = field.pair._replace(left=np.ma.where(unknown, own, third))
    return replace(compare_pair(known, field.limits, None), pair=field.pair)


def oracle_rulings(
    comparison: Comparison, julia: Mapping[Place, Field], python: Mapping[Place, Field]
) -> tuple[dict[str, Ruling], set[str]]:
    """A ruling on each field that fails, and the names of all that the oracle judged."""
    homes = {each.pair.place: each for each in comparison.fields}
    judged: dict[Place, list[list[Field]]] = defaultdict(lambda: [[], []])
    for side, fields in enumerate((julia, python)):
        for place, field in fields.items():
            related = list(_related(place, homes))
            if not related and field.is_argument:  # which only the oracle changes
                raise ParityError(f"the oracle changes {field.name}, and neither side does")
            if not related:
                raise ParityError(f"the oracle gives {field.name}, which neither side has")
            for home in related:
                judged[home][side].append(field)
    rulings = {}
    for home, sides in judged.items():
        field = homes[home]
        if ruling := _ruling(field, *(_worst(each) for each in sides)):
            rulings[field.name] = ruling
    return rulings, {homes[home].name for home in judged}


def _is_silent(third: Any) -> bool:
    if isinstance(third, np.ndarray) and third.size:
        cells = np.ma.getdata(third)
        return bool((np.ma.getmaskarray(third) | (cells != cells)).all())
    return third is ABSENT or third is None


def _related(place: Place, homes: Mapping[Place, Field]) -> Iterator[Place]:
    """The oracle may give as a list what the sides give as one array, or the reverse."""
    around = [place[:depth] for depth in range(len(place) + 1) if place[:depth] in homes]
    yield from around or (home for home in homes if home[: len(place)] == place)


def _worst(fields: list[Field]) -> Field | None:
    return min(fields, key=lambda each: (each.agrees, each.digits), default=None)


def _ruling(field: Field, julia: Field | None, python: Field | None) -> Ruling | None:
    julia_is_right, python_is_right = (bool(each and each.agrees) for each in (julia, python))
    if python_is_right and (julia_is_right or field.agrees or isinstance(field.rule, Differs)):
        return None
    wrong = [
        (each, side)
        for each, side in ((julia, "Julia"), (python, "Python"))
        if each and not each.agrees
    ]
    if not wrong:
        return None
    if julia_is_right or python_is_right:
        verdict = Blame.JULIA_IS_RIGHT if julia_is_right else Blame.PYTHON_IS_RIGHT
    else:
        verdict = Blame.BOTH_ARE_WRONG
    shown = wrong[0][0]
    if len(wrong) == 2 and all(each.pair.mismatch for each, _ in wrong) and not field.pair.mismatch:
        raise ParityError(f"the oracle's form is not the two sides': {describe(shown)}")
    if not (julia and python) or julia.pair.mismatch or python.pair.mismatch:
        return Ruling(
            verdict, "; ".join(describe(each, ("the oracle", side)) for each, side in wrong)
        )
    return Ruling(
        verdict,
        _evidence(wrong, (julia, python), field),
        _number(cell(shown.pair.left, shown.worst)),
    )


def _evidence(wrong: list[tuple[Field, str]], sides: tuple[Field, Field], field: Field) -> str:
    """At each element where a side is at its worst."""
    parts = []
    for shown in {each.worst: each for each, _ in wrong}.values():
        exact = cell(shown.pair.left, shown.worst)
        where = "" if element_name(shown) == element_name(field) else f" for {element_name(shown)}"
        parts.append(f"the oracle gives {exact!r}{where}")
        if _number(exact) is not None and sides[0].pair.left.shape == sides[1].pair.left.shape:
            julia, python = (_digits(exact, cell(each.pair.right, shown.worst)) for each in sides)
            parts[-1] += f": Julia has {julia:.1f} correct digits, Python {python:.1f}"
    return "; ".join(parts)


def shared_faults(comparison: Comparison, wide: Mapping[Place, Field]) -> dict[str, Ruling]:
    """Where the two agree, but Julia's own code gives something else in BigFloat."""
    rulings = {}
    for field in comparison.fields:
        off = wide.get(field.pair.place)
        if field.agrees and off and not (off.agrees or off.pair.mismatch):
            exact = cell(off.pair.left, off.worst)
            digits = _digits(exact, cell(off.pair.right, off.worst))
            evidence = (
                f"Julia's own code in BigFloat gives {exact!r} for {element_name(off)}, "
                f"of which both have {digits:.1f} digits"
            )
            rulings[field.name] = Ruling(Blame.BOTH_ARE_WRONG, evidence, exact)
    return rulings


def _number(value: Any) -> Any:
    return None if value is MISSING or not isinstance(value, int | float | complex) else value


def _digits(exact: Any, value: Any) -> float:
    return 0.0 if _number(value) is None else shared_digits(exact, value)
