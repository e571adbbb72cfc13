"""Compare a port's result with Julia's, field by field, under the rules that the user declared."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.compare.alignment import aligned
from parity.compare.elements import DEFAULT_DIGITS, Limits, failing
from parity.compare.numbers import digits_of
from parity.compare.structure import Pair, Place, Step, name_of, pairs
from parity.errors import ParityError
from parity.rules import Differs, Rule, Tolerance, UpTo

SIDES = ("Julia", "Python")
Rules = Mapping[str, Rule]
_DEFAULT_LIMITS = Limits(DEFAULT_DIGITS)
_ARGUMENT = object()  # the key of the step to a changed argument, which lies outside the result


@dataclass(frozen=True)
class Field:
    pair: Pair
    rule: Rule | None
    digits: float = 0.0  # in common, at the worst element
    differing: int = 0  # elements
    worst: tuple[int, ...] = ()
    limits: Limits = _DEFAULT_LIMITS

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
    freedoms: list[str]  # each UpTo, with the field that it was applied to
    unused: list[str]  # the rules that name no field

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
    every_rule = rules or {}
    freed: dict[str, Place] = {}
    rules = {name: rule for name, rule in every_rule.items() if not isinstance(rule, UpTo)}

    def adjust(place: Place, left: Any, right: Any) -> tuple[Any, Any]:
        is_shadowed = not place and isinstance(left, dict) and "result" in left
        if is_shadowed or not isinstance(rule := every_rule.get(name_of(place)), UpTo):
            return left, right
        if freed.setdefault(name_of(place), place) != place:
            raise _ambiguous(name_of(place))
        return aligned(rule, left, right)

    adjusting = adjust if len(rules) < len(every_rule) else None
    leaves = list(pairs(julia, python, sides, (), adjusting))
    for name, (left, right) in (arguments or {}).items():
        leaves += pairs(left, right, sides, (Step(name, _ARGUMENT),), adjusting)
    ruled = _places_named(rules, (leaf.place for leaf in leaves))
    fields: list[Field] = []
    covered: dict[str, list[Field]] = {name: [] for name in rules}
    for leaf in leaves:
        owner = next((each for each in _outwards(leaf.place) if each in ruled), None)
        if owner is None:
            fields.append(compare_pair(leaf, Limits(digits), None))
        else:
            rule = rules[ruled[owner]]
            fields.append(compare_pair(leaf, _limits(rule, digits, owner, leaf.place), rule))
            covered[ruled[owner]].append(fields[-1])
    unused = [name for name in every_rule if not covered.get(name) and name not in freed]
    if unused and needs_every_rule:
        names = ", ".join(each.name for each in fields)
        raise ParityError(f"fields names {unused[0]!r}, but the result has {names:.300}")
    gone = [
        name
        for name, inside in covered.items()
        if isinstance(rules[name], Differs) and inside and all(each.agrees for each in inside)
    ]
    return Comparison(
        fields, gone, python, [f"{name}: {every_rule[name]}" for name in freed], unused
    )


def _is_argument(place: Place) -> bool:
    return bool(place) and place[0].key is _ARGUMENT


def _outwards(place: Place) -> list[Place]:
    """The place, and each that it lies in."""
    return [place[:depth] for depth in range(len(place), 0 if _is_argument(place) else -1, -1)]


def _places_named(rules: Rules, leaves: Iterable[Place]) -> dict[Place, str]:
    for name, rule in rules.items():
        if not isinstance(rule, Tolerance | Differs):
            raise ParityError(f"fields[{name!r}] must be a parity.Tolerance, Differs or UpTo")
    named: dict[str, set[Place]] = defaultdict(set)
    for place in {each for leaf in leaves for each in _outwards(leaf)} if rules else ():
        if (name := name_of(place)) in rules:
            named[name].add(place)
    for name, places in named.items():
        if len(places) > 1:
            places.discard(())  # "result" means a field of that name, where there is one
        if len(places) > 1:
            raise _ambiguous(name)
    return {place: name for name, (place,) in named.items()}


def _ambiguous(name: str) -> ParityError:
    return ParityError(f"fields names {name!r}, and so do two fields; rename one of them")


def _limits(rule: Rule, digits: float, owner: Place, leaf: Place) -> Limits:
    if not isinstance(rule, Tolerance):
        return Limits(digits)
    is_own = owner == leaf
    names_it = is_own and bool(leaf) and rule.digits is not None
    return Limits(rule.digits or digits, rule.absolute, names_it, is_own)


def compare_pair(pair: Pair, limits: Limits, rule: Rule | None) -> Field:
    if pair.mismatch:
        return Field(pair, rule)
    if not pair.left.size:
        return Field(pair, rule, digits_of(0))
    fails, relative = failing(pair.left, pair.right, limits)
    differing = int(fails.sum())
    candidates = np.where(fails, relative, -1) if differing else relative
    worst = tuple(map(int, np.unravel_index(candidates.argmax(), fails.shape)))
    return Field(pair, rule, digits_of(float(relative[worst])), differing, worst, limits)
