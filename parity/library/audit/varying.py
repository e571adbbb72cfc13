"""Make other calls out of one: with one value changed, with all moved a little, or simpler."""

import itertools
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.forms import TAG_KEY, TAGGED_VALUE_KEY
from parity.library.audit.cases import Case, Method, Survey, last_name
from parity.library.audit.objects import is_struct, type_of
from parity.referee.probes import map_floats

Step = Any  # a position, a key or an array's index
_MOST_SLOTS, _MOST_CHOICES, _MOST_OBJECTS, _MOST_MIXED = 16, 10, 1000, 40
_MOST_GUESSES = 300
_SOME_VECTOR = np.round(np.sqrt(np.arange(2.0, 42.0)), 2)
STEP = 1e-7  # from the root of a comparison to the values beside it, as a part of that root
_LARGEST_COUNT, _LARGEST_FLOAT, _SMALLEST_FLOAT = 10**5, 1e16, 1e-13


class Slot(NamedTuple):
    """One value in a call that may be varied, and the steps that lead to it."""

    steps: tuple[Step, ...]  # the first is a position, or the name of a keyword
    value: Any
    maker: "Case | None" = None  # then the other steps lead into this call of a constructor


def with_value(case: Case, slot: Slot, value: Any) -> Case:
    """Return the call with another value in one slot. A default there becomes an argument."""
    first, *steps = slot.steps
    if isinstance(first, str):
        others = {name: item for name, item in case.default_kwargs.items() if name != first}
        new = _with_part({**case.default_kwargs, **case.kwargs}[first], steps, value)
        kwargs = {**case.kwargs, first: new}
        return replace(case, kwargs=kwargs, default_kwargs=others, is_driven=False)
    every, count = [*case.args, *case.default_args], max(len(case.args), first + 1)
    every[first] = _with_part(every[first], steps, value)
    args, defaults = tuple(every[:count]), tuple(every[count:])
    return replace(case, args=args, default_args=defaults, is_driven=False)


def _arguments_of(case: Case) -> list[tuple[Step, Any]]:
    """Return each argument after its position or its keyword, with the defaults among them."""
    keywords = {**case.default_kwargs, **case.kwargs}
    return [*enumerate((*case.args, *case.default_args)), *keywords.items()]


def _with_part(whole: Any, steps: Sequence[Step], value: Any) -> Any:
    if not steps:
        return value
    changed = list(whole) if isinstance(whole, tuple) else whole.copy()
    changed[steps[0]] = _with_part(whole[steps[0]], steps[1:], value)
    return tuple(changed) if isinstance(whole, tuple) else changed


class Variations:
    """Varies the calls of one library, the same way on every run."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._random = random.Random(0)
        # Made by the library itself, since arbitrary fields would break what a constructor checks.
        self.objects: dict[str, dict[str, Any]] = {}
        self._makers: dict[str, Case] = {}  # by an object's text, and the first by its type too
        self._ranges: dict[tuple[str, str], tuple[float, float]] = {}  # by type and field

    def note_object(self, value: Any, call: Case | None = None) -> None:
        """Offer a struct, which a call has made or changed, to later calls that take its type."""
        if not is_struct(value):
            return
        known = self.objects.setdefault(value[TAG_KEY], {})
        if self._widens_a_range(value) or len(known) < _MOST_OBJECTS:
            text = repr(value)
            known.setdefault(text, value)
            if call and call.path == type_of(value):
                self._makers.setdefault(text, call)
                self._makers.setdefault(value[TAG_KEY], call)

    def _widens_a_range(self, value: Mapping[str, Any]) -> bool:
        """Note a struct's floats, and return whether one is the least or the most in its field."""
        is_wider = False
        for name, number in value.items():
            if type(number) is float and is_plausible(number):
                low, high = self._ranges.get((value[TAG_KEY], name), (number, number))
                self._ranges[value[TAG_KEY], name] = (min(low, number), max(high, number))
                is_wider |= not low <= number <= high
        return is_wider

    def guesses_for(self, method: Method, passed: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """Return arguments to try on a method, the best first. `passed` has others', by name."""
        objects = {last_name(kind): list(known.values()) for kind, known in self.objects.items()}
        choices = []
        for name, declared, _, has_default in method.positional:
            if has_default:
                break
            # Julia takes a number for a vector, and 1.5 for a count, where Python takes neither.
            plain = [_SOME_VECTOR, 3, 0.5] if declared == "Any" else [_SOME_VECTOR, 0.5, 2.5, 3]
            namesake = [passed[name]] if name in passed else []
            choices.append(objects.get(last_name(declared), [])[:1] or [*namesake, *plain])
        return list(itertools.islice(itertools.product(*choices), _MOST_GUESSES))

    def maker_slots(self, case: Case) -> list[Slot]:
        """Return the numbers that each struct argument's constructor takes."""
        slots = []
        for position, value in enumerate(case.args):
            if is_struct(value):
                maker = self._makers.get(repr(value)) or self._makers.get(value[TAG_KEY])
                own = self.slots(maker) if maker else []
                numbers = [slot for slot in own if type(slot.value) in (int, float)]
                slots += [Slot((position, *slot.steps), slot.value, maker) for slot in numbers]
        return slots[:_MOST_SLOTS]

    def mixed(self, case: Case, changes: Sequence[tuple[Slot, Any]]) -> Iterator[Case]:
        """Yield calls with a few of the changes at once, since a branch may need them together."""
        plain = [(slot, value) for slot, value in changes if len(slot.steps) == 1]
        for _ in range(_MOST_MIXED if len({slot.steps for slot, _ in plain}) > 1 else 0):
            mixture = case
            for slot, value in self._random.choices(plain, k=3):
                mixture = with_value(mixture, slot, value)
            yield mixture

    def spliced(self, case: Case, others: Sequence[Case]) -> Iterator[Case]:
        """Yield calls that take each argument from one of the others, such as each at its limit."""
        values: dict[Step, list[Any]] = {}
        for other in others:
            for name, value in _arguments_of(other):
                if type(value) in (int, float, bool) and math.isfinite(value):
                    values.setdefault(name, []).append(value)
        slots = [Slot((name,), value) for name, value in _arguments_of(case) if name in values]
        choices = {name: sorted(set(known)) for name, known in values.items()}
        for _ in range(_MOST_MIXED if len(slots) > 1 else 0):
            mixture = case
            for slot in slots:
                mixture = with_value(mixture, slot, self._random.choice(choices[slot.steps[0]]))
            yield mixture

    def slots(self, case: Case) -> list[Slot]:
        """Return the arguments and keywords, and then some of the values inside them."""
        named = _arguments_of(case)
        slots = [Slot((name,), value) for name, value in named]
        for slot in slots:  # it grows as it is read, so the outer ones come first
            if len(slots) < _MOST_SLOTS:
                slots += [Slot((*slot.steps, step), part) for step, part in self._parts(slot.value)]
        return slots[: max(_MOST_SLOTS, len(named))]

    def _parts(self, value: Any) -> list[tuple[Step, Any]]:
        if isinstance(value, np.ndarray):
            if not (value.size and value.ndim) or np.ma.is_masked(value) or _has_a_pattern(value):
                return []
            corners = {(0,) * value.ndim, tuple(length - 1 for length in value.shape)}
            return [(at, value.item(at)) for at in sorted(corners)]
        if isinstance(value, list | tuple):
            return list(enumerate(value))[:3]
        if is_struct(value) and type_of(value) not in self._survey.methods:
            return [(name, part) for name, part in value.items() if name != TAG_KEY]
        is_mapping = isinstance(value, dict) and not type_of(value)
        return list(value.items())[:3] if is_mapping else []

    def usual_values(self, value: Any) -> list[Any]:
        """Return a few values that a user might well pass in place of this one."""
        if isinstance(value, bool):
            return [not value]
        if isinstance(value, int):
            return [0, 1, value + 1, -value]
        if isinstance(value, float):
            return [-value, 0.0, value * 3, value / 3] if 0 < abs(value) < math.inf else [0.7, -1.3]
        if isinstance(value, np.ndarray) and value.dtype.kind in "fi":
            return _usual_arrays(value)
        return self._alternatives(value)[:_MOST_CHOICES]

    def rare_values(self, slot: Slot, slots: Sequence[Slot]) -> list[Any]:
        """Return values that are worth keeping only if they lead somewhere new."""
        value = slot.value
        alike = [other.value for other in slots if type(other.value) is type(value)]
        if type(value) is int:
            wanted = [choice for choice in self._survey.choices if type(choice) is int]
            values = [2, 3, -1, value - 1, value * 2, value * 10, *wanted[:_MOST_CHOICES], *alike]
            return [number for number in values if abs(number) <= _LARGEST_COUNT]
        if type(value) is float:
            scaled = [value * factor for factor in (10, 0.1, 100, 0.01, -10, 1e4, 1e-4)]
            values = [*scaled, 1.0, -1.0, 0.5, 40.0, -40.0, *alike]
            return [*filter(is_plausible, values), math.inf, -math.inf, math.nan]
        if isinstance(value, np.ndarray) and value.ndim == 1:
            return [value[:0], value[:-1], np.repeat(value[:1], len(value))]
        if isinstance(value, str):
            return ["other"]
        return self._alternatives(value)[_MOST_CHOICES:] + self._other_objects(value, _MOST_MIXED)

    def _alternatives(self, value: Any) -> list[Any]:
        """Return the other members of an enum, or the strings or Symbols that the library knows."""
        path = type_of(value)
        if path in self._survey.enums:
            return [value | {TAGGED_VALUE_KEY: member} for member in self._survey.enums[path]]
        if path == "Symbol":
            return [choice for choice in self._survey.choices if type_of(choice)]
        if isinstance(value, str):
            return [choice for choice in self._survey.choices if isinstance(choice, str)]
        return []

    def _other_objects(self, value: Any, count: int) -> list[Any]:
        known = list(self.objects.get(value[TAG_KEY], {}).values()) if is_struct(value) else []
        return self._random.sample(known, min(count, len(known)))

    def with_each_object(self, case: Case) -> Iterator[Case]:
        """Yield the call with each known object in the place of each struct."""
        for position, value in enumerate(case.args):
            for other in self._other_objects(value, 2 * _MOST_OBJECTS):
                yield with_value(case, Slot((position,), value), other)

    def other_states(self, case: Case) -> Iterator[Case]:
        """Yield the call after each other choice in the calls that set its state."""
        for position, setting in enumerate(case.state):
            for slot in self.slots(setting):
                is_flag = isinstance(slot.value, bool)
                for value in [not slot.value] if is_flag else self._alternatives(slot.value):
                    state = list(case.state)
                    state[position] = with_value(setting, slot, value)
                    yield replace(case, state=tuple(state), is_driven=False)

    def shaken(self, case: Case) -> Case:
        """Return the call with every float moved, so that no 0, 1 or tie hides a wrong formula."""
        for slot in self.slots(case):
            value = slot.value
            if type(value) is float and math.isfinite(value):
                moved = value * self._random.uniform(0.7, 1.3) or self._random.uniform(0.1, 0.4)
                case = with_value(case, slot, rounded(moved, 3))
            elif type_of(value) in self._survey.methods:  # or else its own fields move
                for other in self._other_objects(value, 1):
                    case = with_value(case, slot, other)
        return case


def _usual_arrays(cells: NDArray[Any]) -> list[NDArray[Any]]:
    """Return other vectors, or other matrices of this shape and with any pattern that it has."""
    if cells.ndim == 1:
        return [cells[:1], cells[:2], cells[::-1].copy(), -cells]
    if not cells.ndim or _holds_chances(cells):
        return []
    scaled = [cells * 3, cells / 3] if cells.dtype.kind == "f" else [cells * 3]
    return scaled if _has_a_pattern(cells) else [*scaled, -cells]


def _has_a_pattern(cells: NDArray[Any]) -> bool:
    """Return whether it is a matrix of a kind that a function may rely on, and one cell spoil."""
    if cells.ndim < 2 or cells.dtype.kind not in "fic":
        return False
    is_square = cells.shape == cells.T.shape
    return _holds_chances(cells) or (is_square and np.allclose(cells, cells.conj().T, atol=0))


def _holds_chances(cells: NDArray[Any]) -> bool:
    """Return whether the cells sum to one, all together or along an axis."""
    return any(np.allclose(cells.sum(axis), 1) for axis in (None, *range(cells.ndim)))


def with_whole_cells(case: Case) -> Iterator[Case]:
    """Yield the call with integers in place of each array of floats, as a user might type it."""
    for position, value in enumerate(case.args):
        if _is_float_array(value) and np.all(np.abs(value) < 1e4):
            yield with_value(case, Slot((position,), value), np.ceil(value).astype(int))


def with_a_value(case: Case, slot: Slot) -> Iterator[Case]:
    """Yield the call with guesses for an argument that is `nothing`: first the other arrays."""
    arrays = [np.abs(value) for value in case.args if _is_float_array(value)]
    for value in (*arrays, 3, 0.5):
        yield with_value(case, slot, value)


def _is_float_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == float


def is_plausible(number: float) -> bool:
    """Return whether a number is of a size that a user might pass."""
    if isinstance(number, int):
        return abs(number) <= _LARGEST_COUNT
    return number == 0 or _SMALLEST_FLOAT <= abs(number) <= _LARGEST_FLOAT


def rounded(number: float, digits: int) -> float:
    """Return a number with so many significant digits."""
    return float(f"{number:.{digits}g}")


def beside_roots(points: Mapping[float, Mapping[int, float]], *, is_whole: bool) -> list[float]:
    """Return values at and beside those where a comparison's operands should meet.

    `points` has the gap of each comparison, at each value that was tried. The estimate is the
    secant's, between the nearest two that enclose a root, or else the two nearest to one.
    """
    values: list[float] = []
    for place in sorted({place for gaps in points.values() for place in gaps}):
        tried = sorted((value, gaps[place]) for value, gaps in points.items() if place in gaps)
        pairs = [pair for pair in itertools.pairwise(tried) if pair[0][1] != pair[1][1]]
        if not pairs:
            continue
        (low, at_low), (high, at_high) = min(
            pairs, key=lambda pair: (pair[0][1] * pair[1][1] > 0, min(abs(gap) for _, gap in pair))
        )
        root = low - at_low * (high - low) / (at_high - at_low)
        if not math.isfinite(root):
            continue
        if is_whole:
            values += [round(root) + step for step in (0, -1, 1)]
        else:
            # Never nearer than this, or the last bit of either side would decide the branch.
            root = rounded(root, 9) if abs(root) > 1e-9 * abs(high - low) else 0.0
            steps = (0, -(abs(root) or 1) * STEP, (abs(root) or 1) * STEP)
            values += [rounded(root + step, 9) for step in steps]
    return [value for value in dict.fromkeys(values) if value not in points and is_plausible(value)]


def simpler(case: Case) -> Iterator[Case]:
    """Yield the call without a keyword, with a shorter array, or with a rounder argument."""
    for name in case.kwargs:
        kwargs = {key: value for key, value in case.kwargs.items() if key != name}
        yield replace(case, kwargs=kwargs, is_driven=False)
    for step, value in (*enumerate(case.args), *case.kwargs.items()):
        slot = Slot((step,), value)
        if isinstance(value, np.ndarray) and value.ndim == 1 and len(value) > 1:
            yield with_value(case, slot, value[: len(value) // 2])
            yield with_value(case, slot, value[len(value) // 2 :])
        for digits in () if is_struct(value) else (1, 2, 4):
            move = np.vectorize(lambda cell, digits=digits: rounded(cell, digits), otypes="d")
            yield with_value(case, slot, map_floats(value, move))
