"""Try each proposed repair, and keep one only if it closes the gap here and on other inputs."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from parity.compare.fields import Comparison, Field, compare
from parity.compare.structure import ABSENT
from parity.compare.walking import arrays_in
from parity.explain.hints.editing import Edit
from parity.explain.hints.repairs import Repair, Sides, repairs_of
from parity.explain.source import PythonFunction

_FEWEST_ANSWERS = 3
_MOST_FIELDS, _MOST_MENDED = 3, 100
_SECONDS_FOR_EDITS = 3.0


class Attempt(NamedTuple):
    """One set of inputs that Julia has answered."""

    inputs: Any  # as plain values
    answer: Any  # Julia's
    run: Callable[[], Comparison | None]  # runs the port as it now is; None if that raises


class Hint(NamedTuple):
    """A repair that works."""

    text: str
    fields: list[str]  # that it mends


class Trier:
    """Tries repairs on the inputs of a failing check, which come first, and on others."""

    def __init__(self, attempts: Sequence[Attempt], digits: float) -> None:
        self._digits = digits
        outcomes = [(attempt, attempt.run()) for attempt in attempts]
        self._first = outcomes[0][1]
        # Where only the others make Python raise, they are outside what it was written for.
        self._outcomes = [
            (attempt, comparison)
            for attempt, comparison in outcomes
            if comparison is not None or self._first is None
        ]
        self._closes = f"closes the gap, here and on {len(self._outcomes) - 1} other inputs"

    def try_edits(
        self,
        edits: Iterable[Edit],
        functions: Sequence[PythonFunction],
        follows_julia: Callable[[], bool],
    ) -> Hint | None:
        """Return the first edit with which the port agrees on every input, in Julia's own way."""
        failing = [attempt for attempt, comparison in self._outcomes if not _agrees(comparison)]
        passing = [attempt for attempt, comparison in self._outcomes if _agrees(comparison)]
        if not _are_telling([attempt.answer for attempt in failing]):
            return None
        # Another input comes first, since the given one may be far larger.
        in_order = [*failing[::-1], *passing]
        deadline = time.process_time() + _SECONDS_FOR_EDITS
        for edit in itertools.takewhile(lambda _: time.process_time() < deadline, edits):
            with contextlib.suppress(SyntaxError, ValueError):  # the edit makes no valid code
                with edit.applied(functions):
                    works = all(_agrees(attempt.run()) for attempt in in_order) and follows_julia()
                if works:
                    fields = [field.name for field in self._first.failures] if self._first else []
                    return Hint(f"{edit} {self._closes}", fields)
        return None

    def try_repairs(self) -> Iterator[Hint]:
        """Yield, for each of the worst fields, the first repair of its value that works."""
        failures = self._first.failures if self._first else []
        mended: set[str] = set()
        for field in failures[:_MOST_FIELDS]:
            if field.name in mended:
                continue
            if hint := self._try_other_names(field, failures) or self._try_on(field, failures):
                mended.update(hint.fields)
                yield hint

    def _try_on(self, field: Field, failures: Sequence[Field]) -> Hint | None:
        all_sides = self._sides_of(field)
        repairs = list(repairs_of(all_sides[0]))
        for repair in repairs:
            if self._mends(repair, all_sides):
                names = [
                    other.name
                    for other in failures[:_MOST_MENDED]
                    if self._mends(repair, self._sides_of(other))
                ]
                advice = f"; {repair.advice}" if repair.advice else ""
                return Hint(f"{repair.action} {self._closes}{advice}", names)
        alike = [sides for sides in all_sides if _shapes_of(sides) == _shapes_of(all_sides[0])]
        for repair in repairs:
            if repair.may_follow_sizes and self._mends(repair, alike):
                others = f"{len(alike) - 1} other inputs of the same sizes, but not on all sizes"
                return Hint(f"{repair.action} closes the gap, here and on {others}", [field.name])
        return None

    def _try_other_names(self, field: Field, failures: Sequence[Field]) -> Hint | None:
        """Return a hint if a field that only Julia has is one that only Python has."""
        if field.pair.right is not ABSENT:
            return None
        for other in failures:
            if other.pair.left is ABSENT:
                all_sides = self._sides_of(field, other)
                answers = [sides.julia for sides in all_sides]
                if _are_telling(answers) and all(map(self._are_equal, all_sides)):
                    action = f"naming Python's field {other.name} as Julia's {field.name}"
                    return Hint(f"{action} {self._closes}", [field.name, other.name])
        return None

    def _mends(self, repair: Repair, all_sides: Sequence[Sides]) -> bool:
        try:
            # The given input comes last, since it may be far larger.
            if not all(self._are_equal(repair.mend(sides)) for sides in reversed(all_sides)):
                return False
        except Exception:  # it doesn't apply to such values
            return False
        return _are_telling([sides.julia for sides in all_sides if not self._are_equal(sides)])

    def _sides_of(self, field: Field, in_python: Field | None = None) -> list[Sides]:
        """Return both sides of a field on each input, with None where there is no such field."""
        julia_place, python_place = field.pair.place, (in_python or field).pair.place
        found = []
        for attempt, comparison in self._outcomes:
            fields = comparison.fields if comparison else []
            pairs = {field.pair.place: field.pair for field in fields}
            julia, python = pairs.get(julia_place), pairs.get(python_place)
            found.append(Sides(julia and julia.left, python and python.right, attempt.inputs))
        return found

    def _are_equal(self, sides: Sides) -> bool:
        return sides.julia is not None and compare(sides.julia, sides.python, self._digits).holds


def _shapes_of(sides: Sides) -> list[tuple[int, ...]]:
    return [array.shape for array in arrays_in(sides.inputs)]


def _are_telling(answers: Sequence[Any]) -> bool:
    """Return whether the answers that the port misses are too varied to fit by chance."""
    distinct: list[Any] = []
    for answer in answers:
        if not any(compare(answer, earlier).holds for earlier in distinct):
            distinct.append(answer)
        if len(distinct) == _FEWEST_ANSWERS:
            return True
    return False


def _agrees(comparison: Comparison | None) -> bool:
    return comparison is not None and not comparison.failures
