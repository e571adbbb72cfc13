"""Compare a port's result with Julia's, field by field and element by element."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import as_inexact, digits_of, errors
from parity.compare.structure import Pair, is_text, pairs
from parity.errors import ParityError
from parity.tolerances import Differs, Tolerance

SIDES = ("Julia", "Python")
Rules = Mapping[str, Tolerance | Differs]


@dataclass(frozen=True)
class Field:
    pair: Pair
    rule: Tolerance | Differs | None
    digits: float = 0.0  # in common, at the worst element
    differing: int = 0  # elements
    worst: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.pair.path or "result"

    @property
    def agrees(self) -> bool:
        return not self.pair.mismatch and not self.differing


@dataclass(frozen=True)
class Comparison:
    fields: list[Field]
    gone: list[str]  # declared to differ, but they agree
    python: Any  # the port's whole result

    @property
    def failures(self) -> list[Field]:
        """Worst first."""
        failing = (
            each for each in self.fields if not each.agrees and not isinstance(each.rule, Differs)
        )
        return sorted(failing, key=lambda each: each.digits)

    @property
    def holds(self) -> bool:
        return not self.failures and not self.gone


def compare(
    julia: Any,
    python: Any,
    digits: float = 9,
    rules: Rules | None = None,
    sides: tuple[str, str] = SIDES,
) -> Comparison:
    """A rule covers the field of its name and all inside it; "result" covers the whole."""
    rules = rules or {}
    for name, rule in rules.items():
        if not isinstance(rule, Tolerance | Differs):
            raise ParityError(f"fields[{name!r}] must be a parity.Tolerance or a parity.Differs")
    fields: list[Field] = []
    covered: dict[str, list[Field]] = {name: [] for name in rules}
    for pair in pairs(julia, python, sides):
        owner = max((name for name in rules if _is_inside(pair.path, name)), key=len, default=None)
        owner = owner or ("result" if "result" in rules else None)
        fields.append(_compare_pair(pair, digits, rules[owner] if owner else None))
        if owner:
            covered[owner].append(fields[-1])
    if unused := [name for name, found in covered.items() if not found]:
        names = ", ".join(each.name for each in fields)
        raise ParityError(f"fields names {unused[0]!r}, but the result has {names:.300}")
    gone = [
        name
        for name, found in covered.items()
        if isinstance(rules[name], Differs) and all(each.agrees for each in found)
    ]
    return Comparison(fields, gone, python)


def _is_inside(path: str, name: str) -> bool:
    return path == name or path.startswith((name + ".", name + "["))


def _compare_pair(pair: Pair, digits: float, rule: Tolerance | Differs | None) -> Field:
    if pair.mismatch:
        return Field(pair, rule)
    relative, absolute = _element_errors(pair.left, pair.right)
    allowed = 0.0
    if isinstance(rule, Tolerance):
        digits, allowed = rule.digits or digits, rule.absolute
    elif pair.left.dtype.kind in "biu" and pair.right.dtype.kind in "biu":
        digits = np.inf  # counts and indices are equal or wrong
    fails = (relative > 10.0**-digits) & (absolute > allowed)
    if not fails.any():
        return Field(pair, rule, digits_of(float(relative.max(initial=0))))
    worst = tuple(map(int, np.unravel_index(np.where(fails, relative, -1).argmax(), fails.shape)))
    return Field(pair, rule, digits_of(float(relative[worst])), int(fails.sum()), worst)


def _element_errors(julia: NDArray[Any], python: NDArray[Any]) -> tuple[Any, Any]:
    a, b = np.ma.getdata(julia), np.ma.getdata(python)
    if is_text(a) or is_text(b):
        relative = absolute = np.where(a == b, 0.0, np.inf)
    else:
        relative, absolute = errors(as_inexact(a), as_inexact(b))
        if a.dtype.kind in "iu" and b.dtype.kind in "iu":  # they may differ beyond 53 bits
            relative, absolute = (
                np.maximum(relative, (a != b) * 1e-19),
                np.maximum(absolute, a != b),
            )
    if not np.ma.is_masked(julia) and not np.ma.is_masked(python):
        return relative, absolute
    julia_missing, python_missing = np.ma.getmaskarray(julia), np.ma.getmaskarray(python)
    # pandas can't tell NaN from missing, so its NaN matches either.
    matches = (julia_missing & python_missing) | ((a != a) & (b != b))
    either, error = julia_missing | python_missing, np.where(matches, 0.0, np.inf)
    return np.where(either, error, relative), np.where(either, error, absolute)
