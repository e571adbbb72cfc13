"""Compare a port's result with Julia's, field by field, under the rules that the user declared."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.compare.elements import DEFAULT_DIGITS, Limits, failing
from parity.compare.numbers import digits_of
from parity.compare.structure import Pair, Place, Step, name_of, pairs
from parity.errors import ParityError
from parity.rules import Differs, Tolerance

SIDES = ("Julia", "Python")
Rules = Mapping[str, Tolerance | Differs]
_ARGUMENT = object()  # the key of the step to a changed argument, which lies outside the result


@dataclass(frozen=True)
class Field:
    pair: Pair
    rule: Tolerance | Differs | None
    digits: float = 0.0  # in common, at the worst element
    differing: int = 0  # elements
    worst: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return name_of(self.pair.place)

    @property
    def agrees(self) -> bool:
        return not self.pair.mismatch and not self.differing

    @property
    def is_argument(self) -> bool:
        return _is_argument(self.pair.place)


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
    digits: float = DEFAULT_DIGITS,
    rules: Rules | None = None,
    sides: tuple[str, str] = SIDES,
    arguments: Mapping[str, tuple[Any, Any]] | None = None,
    *,
    needs_every_rule: bool = True,
) -> Comparison:
    """`arguments` holds both sides of each changed argument. The innermost rule covers a field."""
    rules = rules or {}
    leaves = list(pairs(julia, python, sides))
    for name, (left, right) in (arguments or {}).items():
        leaves += pairs(left, right, sides, (Step(name, _ARGUMENT),))
    ruled = _places_named(rules, (leaf.place for leaf in leaves))
    fields: list[Field] = []
    covered: dict[str, list[Field]] = {name: [] for name in rules}
    for leaf in leaves:
        owner = next((each for each in _outwards(leaf.place) if each in ruled), None)
        if owner is None:
            fields.append(_compare_pair(leaf, Limits(digits), None))
        else:
            rule = rules[ruled[owner]]
            fields.append(_compare_pair(leaf, _limits(rule, digits, owner, leaf.place), rule))
            covered[ruled[owner]].append(fields[-1])
    if needs_every_rule and (unused := [name for name in covered if not covered[name]]):
        names = ", ".join(each.name for each in fields)
        raise ParityError(f"fields names {unused[0]!r}, but the result has {names:.300}")
    gone = [
        name
        for name, inside in covered.items()
        if isinstance(rules[name], Differs) and all(each.agrees for each in inside)
    ]
    return Comparison(fields, gone, python)


def _is_argument(place: Place) -> bool:
    return bool(place) and place[0].key is _ARGUMENT


def _outwards(place: Place) -> list[Place]:
    """The place, and each that it lies in."""
    return [place[:depth] for depth in range(len(place), 0 if _is_argument(place) else -1, -1)]


def _places_named(rules: Rules, leaves: Iterable[Place]) -> dict[Place, str]:
    for name, rule in rules.items():
        if not isinstance(rule, Tolerance | Differs):
            raise ParityError(f"fields[{name!r}] must be a parity.Tolerance or a parity.Differs")
    named: dict[str, set[Place]] = defaultdict(set)
    for place in {each for leaf in leaves for each in _outwards(leaf)} if rules else ():
        if (name := name_of(place)) in rules:
            named[name].add(place)
    for name, places in named.items():
        if len(places) > 1:
            places.discard(())  # "result" means a field of that name, where there is one
        if len(places) > 1:
            raise ParityError(f"fields names {name!r}, and so do two fields; rename one of them")
    return {place: name for name, (place,) in named.items()}


def _limits(rule: Tolerance | Differs, digits: float, owner: Place, leaf: Place) -> Limits:
    if isinstance(rule, Differs):
        return Limits(digits)
    is_own = owner == leaf
    names_it = is_own and bool(leaf) and rule.digits is not None
    return Limits(rule.digits or digits, rule.absolute, names_it, is_own)


def _compare_pair(pair: Pair, limits: Limits, rule: Tolerance | Differs | None) -> Field:
    if pair.mismatch:
        return Field(pair, rule)
    fails, relative = failing(pair.left, pair.right, limits)
    if not fails.any():
        return Field(pair, rule, digits_of(float(relative.max(initial=0))))
    worst = tuple(map(int, np.unravel_index(np.where(fails, relative, -1).argmax(), fails.shape)))
    return Field(pair, rule, digits_of(float(relative[worst])), int(fails.sum()), worst)
