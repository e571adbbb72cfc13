"""Compare a port's result with Julia's, field by field, under the rules that the user declared."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.alignment import aligned
from parity.compare.elements import Limits, failing
from parity.compare.leeway import leeway_of
from parity.compare.numbers import digits_of
from parity.compare.structure import Pair, Place, Step, name_of, pairs
from parity.errors import ParityError
from parity.rules import DEFAULT_DIGITS, Differs, Rule, Tolerance, UpTo

SIDES = ("Julia", "Python")
Rules = Mapping[str, Rule]
_DEFAULT_LIMITS = Limits(DEFAULT_DIGITS)
_ARGUMENT = object()  # the key of the step to a changed argument, which lies outside the result


class Outputs(NamedTuple):
    """What one call gave: its result, and its changed arguments by name."""

    result: Any
    arguments: Mapping[str, Any]


@dataclass(frozen=True)
class Field:
    """One named part of the two results, with the rule that covers it and how far it agrees."""

    pair: Pair
    rule: Rule | None
    digits: float = 0.0  # in common, at the worst element
    differing: int = 0  # elements
    worst: tuple[int, ...] = ()  # the index of the element that is furthest off
    limits: Limits = _DEFAULT_LIMITS
    first: tuple[int, ...] = ()  # the index of the first element that differs, row by row

    @property
    def name(self) -> str:
        """Return the name by which rules and messages know the field, such as "fit.coef"."""
        return name_of(self.pair.place)

    @property
    def agrees(self) -> bool:
        """Return whether both sides have one form, and every element is within the limits."""
        return not self.pair.mismatch and not self.differing

    @property
    def is_argument(self) -> bool:
        """Return whether the field is part of a changed argument, and not of the result."""
        return _is_argument(self.pair.place)


@dataclass(frozen=True)
class Comparison:
    """All the fields of two results, and what became of each of the user's rules."""

    fields: list[Field]
    gone: list[str]  # declared to differ, but they agree
    freedoms: list[str]  # each UpTo, with the field that it was applied to
    unused: list[str]  # the rules that name no field

    @property
    def failures(self) -> list[Field]:
        """Return the fields that differ and are not declared to, worst first."""
        differing = (field for field in self.fields if not field.agrees)
        undeclared = (field for field in differing if not isinstance(field.rule, Differs))
        return sorted(undeclared, key=lambda field: field.digits)

    @property
    def holds(self) -> bool:
        """Return whether the fields differ exactly where they are declared to."""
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
    beside: Sequence[Outputs] = (),
) -> Comparison:
    """Compare two plain values, field by field.

    Args:
        julia: The reference's result.
        python: The port's result.
        digits: The significant digits that elements must share, unless a rule says otherwise.
        rules: The user's rules, by field name. The innermost one covers a field.
        sides: What to call the two values in a mismatch.
        arguments: Both sides of each argument that was changed, by name. They are compared too.
        needs_every_rule: Whether it is an error if a rule names no field, or leaves it no value.
        beside: What Julia gave just beside the inputs, for `UpTo("rounding")`.

    Raises:
        ParityError: If a rule is no rule, can't be applied, or names no field or two.
    """
    rules = rules or {}
    up_tos = _UpTos(rules, needs_a_value=needs_every_rule)
    arguments = arguments or {}
    leaves = up_tos.leaves(julia, python, arguments, sides)
    first = Outputs(julia, {name: left for name, (left, _) in arguments.items()})
    rounding = _Rounding(up_tos.rounded_places, [LinedUp(first, run, rules) for run in beside])
    other_rules = {name: rule for name, rule in rules.items() if name not in up_tos.rules}
    fields, covered = _compare_leaves(leaves, digits, other_rules, rounding)
    unused = [name for name in rules if name not in covered and name not in up_tos.applied]
    if unused and needs_every_rule:
        names = ", ".join(field.name for field in fields)
        raise ParityError(f"fields names {unused[0]!r}, but the result has {names:.300}")
    declared = [name for name in rules if isinstance(rules[name], Differs) and name in covered]
    gone = [name for name in declared if all(field.agrees for field in covered[name])]
    freedoms = [f"{name}: {rules[name]}" for name in up_tos.applied]
    return Comparison(fields, gone, freedoms, unused)


class LinedUp:
    """Another call's outputs, arranged like those of a first call as the user's rules ask."""

    def __init__(self, first: Outputs, other: Outputs, rules: Rules) -> None:
        changed = {
            name: (value, other.arguments[name])
            for name, value in first.arguments.items()
            if name in other.arguments
        }
        try:
            leaves = _UpTos(rules, needs_a_value=False).leaves(first.result, other.result, changed)
        except ParityError:
            leaves = []
        self._pairs = {pair.place: pair for pair in leaves if not pair.mismatch}

    def numbers_for(self, pair: Pair) -> NDArray[Any] | None:
        """Return its numbers in the same cells as `pair` has, or None if it has none there."""
        own = self._pairs.get(pair.place)
        if own is None or own.right.shape != pair.left.shape or own.right.dtype.kind not in "biufc":
            return None
        if pair.positions is not None and np.any(own.positions != pair.positions):
            return None
        numbers: NDArray[Any] = own.right
        return numbers


class _Rounding(NamedTuple):
    """The places under `UpTo("rounding")`, and Julia's runs beside the inputs."""

    places: set[Place]
    runs: list[LinedUp]

    def leeway(self, leaf: Pair, owner: Place | None) -> NDArray[Any] | float:
        """Return what the rule allows a leaf, unless another rule's `owner` lies further in."""
        inner = (place for place in _outwards(leaf.place) if place in self.places or place == owner)
        if leaf.mismatch or next(inner, None) not in self.places:
            return 0.0
        return leeway_of(leaf.left, [run.numbers_for(leaf) for run in self.runs])


class _UpTos:
    """The `UpTo` rules of one comparison. Unlike the others, they act while it walks the values."""

    def __init__(self, rules: Rules, *, needs_a_value: bool) -> None:
        self._needs_a_value = needs_a_value
        self.rules = {name: rule for name, rule in rules.items() if isinstance(rule, UpTo)}
        self.applied: dict[str, Place] = {}

    @property
    def rounded_places(self) -> set[Place]:
        """The places at which `UpTo("rounding")` has been met."""
        return {place for name, place in self.applied.items() if self.rules[name].frees_rounding}

    def leaves(
        self,
        julia: Any,
        python: Any,
        arguments: Mapping[str, tuple[Any, Any]],
        sides: tuple[str, str] = SIDES,
    ) -> list[Pair]:
        """Return the pairs in two results and in the changed arguments, with the rules applied."""
        adjust = self._apply if self.rules else None
        found = pairs(julia, python, sides, (), adjust)
        for name, (left, right) in arguments.items():
            found += pairs(left, right, sides, (Step(name, _ARGUMENT),), adjust)
        return found

    def _apply(self, place: Place, left: Any, right: Any) -> tuple[Any, Any]:
        """Return the two values as the rule for this place arranges them, if it has one."""
        name = name_of(place)
        # "result" means a field of that name, where there is one.
        is_shadowed = not place and isinstance(left, dict) and "result" in left
        if is_shadowed or name not in self.rules:
            return left, right
        if self.applied.setdefault(name, place) != place:
            raise _ambiguous(name)
        new_left, new_right = aligned(self.rules[name], left, right)
        if self._needs_a_value and left is not None and new_left is None and new_right is None:
            raise ParityError(f"nothing was compared in {name}: UpTo's function returns None")
        return new_left, new_right


def _compare_leaves(
    leaves: list[Pair], digits: float, rules: Rules, rounding: _Rounding
) -> tuple[list[Field], dict[str, list[Field]]]:
    """Return a field for each leaf, and the fields that each rule covers if it covers any."""
    rule_names = _places_named(rules, (leaf.place for leaf in leaves))
    fields: list[Field] = []
    covered: dict[str, list[Field]] = {}
    for leaf in leaves:
        owner = next((place for place in _outwards(leaf.place) if place in rule_names), None)
        leeway = rounding.leeway(leaf, owner) if rounding.places else 0.0
        if owner is None:
            field = compare_pair(leaf, Limits(digits, leeway=leeway), None)
        else:
            name = rule_names[owner]
            limits = _limits(rules[name], digits, owner, leaf.place)._replace(leeway=leeway)
            field = compare_pair(leaf, limits, rules[name])
            covered.setdefault(name, []).append(field)
        fields.append(field)
    return fields, covered


def _is_argument(place: Place) -> bool:
    return bool(place) and place[0].key is _ARGUMENT


def _outwards(place: Place) -> list[Place]:
    """Return the place and each that it lies in, innermost first."""
    outermost = 1 if _is_argument(place) else 0  # an argument doesn't lie in the result
    return [place[:depth] for depth in range(len(place), outermost - 1, -1)]


def _places_named(rules: Rules, leaves: Iterable[Place]) -> dict[Place, str]:
    """Return the places that rules name, with those names. Raise ParityError for a bad rule."""
    if not rules:
        return {}
    for name, rule in rules.items():
        if not isinstance(rule, Tolerance | Differs):
            raise ParityError(f"fields[{name!r}] must be a parity.Tolerance, Differs or UpTo")
    named: dict[str, set[Place]] = defaultdict(set)
    for place in {outer for leaf in leaves for outer in _outwards(leaf)}:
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
    """Return the limits for the field at `leaf`, under the rule that names the place `owner`."""
    if not isinstance(rule, Tolerance):
        return Limits(digits)
    # Only a rule on that very field may let its counts differ.
    is_own = owner == leaf
    return Limits(
        rule.digits or digits,
        rule.absolute,
        digits_cover_counts=is_own and bool(leaf) and rule.digits is not None,
        absolute_covers_counts=is_own,
    )


def compare_pair(pair: Pair, limits: Limits, rule: Rule | None) -> Field:
    """Compare the elements of one pair under `limits`, and find the worst of them."""
    if pair.mismatch:
        return Field(pair, rule)
    if not pair.left.size:
        return Field(pair, rule, digits_of(0))
    fails, relative = failing(pair.left, pair.right, limits)
    differing = int(np.count_nonzero(fails))
    if differing and pair.models and pair.models.derive_alike(pair.place, limits):
        differing = 0
    if differing:
        relative[~fails] = -1
    worst = index_at(relative.argmax(), fails.shape)
    first = index_at(fails.argmax(), fails.shape) if differing else worst
    return Field(pair, rule, digits_of(float(relative[worst])), differing, worst, limits, first)


def index_at(position: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return the index of the element that comes at `position` when read row by row."""
    return tuple(map(int, np.unravel_index(position, shape)))
