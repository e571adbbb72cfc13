"""Gather an audit's calls: the drivers' own, and the variations that reach something new."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from parity.library.audit.cases import Case, last_name
from parity.library.audit.examining import Examiner
from parity.library.audit.objects import UnfitError
from parity.library.audit.pasting import in_brief
from parity.library.audit.scout import Scout, Sighting
from parity.library.audit.settings import julia_source
from parity.library.audit.varying import (
    STEP,
    Slot,
    Variations,
    beside_roots,
    with_a_value,
    with_value,
    with_whole_cells,
)

_MOST_CASES = 160  # of one function in one state, so that a recording stays small
_MOST_SEEDS = 40  # of those, that are varied in turn
_MOST_IDLE_SEEDS = 20  # in a row, that lead to nothing new
_MOST_STATES = 4
_SECANT_STEPS = 4
_MOST_SHAKEN = 10


class Explorer:
    """Holds the calls that are kept, and looks for more."""

    def __init__(self, scout: Scout, examiner: Examiner, paths: Iterable[str]) -> None:
        """Keep only calls of the functions with these paths."""
        self._scout, self._examiner, self._paths = scout, examiner, set(paths)
        self._library = examiner.library
        self._variations = Variations(self._library.survey)
        self.cases: dict[str, Case] = {}
        self._by_function: dict[tuple[str, str], list[Case]] = {}  # by path and state
        self._tried: set[str] = set()
        self._seeds_used: Counter[tuple[str, str]] = Counter()
        self._idle_seeds: Counter[tuple[str, str]] = Counter()
        self.rejections: dict[str, str] = {}  # why a function has no call, by its path

    def add(self, cases: Iterable[Case]) -> None:
        """Keep these calls, as far as there is room."""
        for given in cases:
            case = replace(given, state=tuple(filter(self._can_repeat, given.state)))
            for value in case.args if case.is_driven else ():
                self._variations.note_object(value)
            if case.path in self._paths and case.key not in self.cases:
                siblings = self._by_function.setdefault((case.path, case.state_key), [])
                if len(siblings) < _MOST_CASES:
                    siblings.append(case)
                    self.cases[case.key] = case

    def _can_repeat(self, setting: Case) -> bool:
        """Return whether both sides can make a call that sets the state."""
        try:
            self._library.port_of(setting)
            julia_source(setting)
        except UnfitError:
            return False
        return True

    def add_from_python(self, cases: Sequence[Case]) -> None:
        """Keep those of a Python driver's calls that Julia takes, with floats if it needs them."""
        outcomes = self._scout.try_each(cases, "describe")
        refused = [case for case, seen in zip(cases, outcomes, strict=True) if not seen.case]
        retried = self._scout.try_each([_with_floats(case) for case in refused], "describe")
        for case, outcome in zip(refused, retried, strict=True):
            self.rejections[case.path] = f"Julia refuses its calls: {outcome.ending}"
        self.add(outcome.case for outcome in outcomes + retried if outcome.case)
        self.add(self._scout.take_kept(is_driven=True))

    def explore(self, seconds: float, show: Callable[[str], object]) -> bool:
        """Vary the kept calls, and return whether nothing new came before the time was up."""
        deadline = time.monotonic() + seconds
        self._try(list(self.cases.values()))  # for the objects that they make
        self._seed_the_uncalled()
        while seeds := self._next_seeds() or self._seeds_from_all_objects():
            for seed in seeds:
                if time.monotonic() >= deadline:
                    return False
                show(f"varying {last_name(seed.path)}: {len(self.cases)} calls kept")
                self._vary(seed)
        return True

    def _is_varied(self, path: str) -> bool:
        # A private helper is tried only on what its callers can pass it.
        return path not in self._scout.outward and not self._library.is_private(path)

    def _next_seeds(self) -> list[Case]:
        """Return the next call to vary of each function. Constructors lead, to make objects."""
        seeds = []
        for key, cases in self._by_function.items():
            used, is_idle = self._seeds_used[key], self._idle_seeds[key] >= _MOST_IDLE_SEEDS
            if used < min(len(cases), _MOST_SEEDS) and not is_idle and self._is_varied(key[0]):
                # From both ends, since the latest calls have gone furthest.
                waiting = [case for case in cases if f"seed {case.key}" not in self._tried]
                seeds.append(waiting[-1 if used % 2 else 0])
        return sorted(seeds, key=lambda seed: seed.path not in self._library.survey.structs)

    def _seeds_from_all_objects(self) -> list[Case]:
        """Give each function every object that has been made, since some came after its turn."""
        for key, (first, *_) in list(self._by_function.items()):
            if self._is_varied(first.path) and f"objects {key}" not in self._tried:
                self._tried.add(f"objects {key}")
                self._idle_seeds[key] = 0
                self._try(list(self._variations.with_each_object(first)))
        return self._next_seeds()

    def _seed_the_uncalled(self) -> None:
        """Give each function that no driver calls the first guess on which both sides return."""
        called = {path for path, _ in self._by_function}
        states = {case.state_key: case.state for case in self.cases.values()}
        for state_key, state in states.items():
            passed: dict[str, Any] = {}
            for case in self.cases.values():
                if case.state_key == state_key:
                    passed = dict(zip(case.names, case.args, strict=False)) | passed
            for path in filter(self._is_varied, sorted(self._paths - called)):
                for method in self._library.survey.methods[path]:
                    guesses = self._variations.guesses_for(method, passed)
                    self._add_guess([Case(path, args, {}, state) for args in guesses])

    def _add_guess(self, guesses: Sequence[Case]) -> None:
        """Keep the first that both sides take, since Julia also takes a number for a vector."""
        outcomes = self._scout.try_each(guesses, "guess")
        taken = [seen.case for seen in outcomes if seen.case and seen.ending == "returns"]
        if not taken:
            return
        # What the constructors make shows how to build Python's objects.
        structs = self._library.survey.structs
        makers = [own[0] for (path, _), own in self._by_function.items() if path in structs]
        endings = self._examiner.endings_of([*makers, *taken])[len(makers) :]
        for case, ending in zip(taken, endings, strict=True):
            if ending in ("returns", "writes"):
                self.add([case])
                return
        self.rejections[taken[0].path] = (
            "no driver calls it, and no guess suits both sides: "
            f"on {in_brief(taken[0])}, Python {endings[0]}"
        )

    def _vary(self, seed: Case) -> None:
        """Try the variations of one call, and keep those that do something new."""
        key, variations = (seed.path, seed.state_key), self._variations
        self._tried.add(f"seed {seed.key}")
        self._seeds_used[key] += 1
        is_first, slots = self._seeds_used[key] == 1, variations.slots(seed)
        # These are kept although they reach nothing new, since a formula may be wrong on them.
        extra = [variations.shaken(seed)] if self._seeds_used[key] <= _MOST_SHAKEN else []
        usual = [(slot, value) for slot in slots for value in variations.usual_values(slot.value)]
        rare = [(slot, value) for slot in slots for value in variations.rare_values(slot, slots)]
        if is_first:
            extra += [variations.shaken(seed), *variations.other_states(seed), *_sparer(seed)]
        self._try(extra, keeps_all=True)
        if is_first and self._is_varied(seed.path):  # it may just have written a file
            self._try_other_types(seed, slots)
        count = len(self.cases)
        points: dict[tuple[Any, ...], dict[float, dict[int, float]]] = {}
        self._try_values(seed, usual, points, keeps_all=is_first)
        made = variations.maker_slots(seed)
        through = [(slot, value) for slot in made for value in variations.usual_values(slot.value)]
        slots += made
        self._try_values(seed, [(slot, slot.value) for slot in slots] + rare + through, points)
        finite = [(slot, value) for slot, value in rare if not _is_special(value)]
        self._try(list(variations.mixed(seed, usual + finite)))
        self._try(list(variations.spliced(seed, self._by_function[key])))
        for _ in range(_SECANT_STEPS):
            steered = [
                (slot, value)
                for slot in slots
                for value in beside_roots(
                    points.get(slot.steps, {}), is_whole=type(slot.value) is int
                )
            ]
            self._try_values(seed, steered, points)
        self._idle_seeds[key] = 0 if len(self.cases) > count else self._idle_seeds[key] + 1

    def _try_other_types(self, seed: Case, slots: Sequence[Slot]) -> None:
        """Keep the call with integers for floats, and a value for `nothing`, if Julia returns."""
        options = [[case] for case in with_whole_cells(seed)]
        # In a function that draws, it may stand for a seed, which gives each side its own stream.
        if not self._scout.try_each([seed])[0].draws:
            unset = (slot for slot in slots if slot.value is None and len(slot.steps) == 1)
            options += [list(with_a_value(seed, slot)) for slot in unset]
        for cases in options:
            outcomes = zip(cases, self._scout.try_each(cases), strict=True)
            self.add([case for case, seen in outcomes if seen.ending == "returns"][:1])

    def _try_values(
        self,
        seed: Case,
        changes: Sequence[tuple[Slot, Any]],
        points: dict[tuple[Any, ...], dict[float, dict[int, float]]],
        *,
        keeps_all: bool = False,
    ) -> None:
        """Try each value in its slot, and add the gaps that a number leads to to `points`."""
        tried = self._changed(seed, changes)
        outcomes = self._try([case for *_, case in tried], keeps_all=keeps_all)
        for (slot, value, _), outcome in zip(tried, outcomes, strict=True):
            if type(value) in (int, float) and math.isfinite(value):
                points.setdefault(slot.steps, {})[value] = outcome.gaps
                if outcome.is_new and type(value) is float:  # so are the values across the limit
                    self.add(
                        case
                        for (other, beside, case), seen in zip(tried, outcomes, strict=True)
                        if other is slot and seen.is_usable
                        if abs(beside - value) <= 3 * STEP * (abs(value) if value else 1)
                    )

    def _changed(
        self, seed: Case, changes: Sequence[tuple[Slot, Any]]
    ) -> list[tuple[Slot, Any, Case]]:
        """Return each change with its call. One that a constructor refuses has none."""
        direct = [
            (slot, new, with_value(seed, slot, new)) for slot, new in changes if not slot.maker
        ]
        indirect = [
            (slot, new, with_value(slot.maker, Slot(slot.steps[1:], None), new))
            for slot, new in changes
            if slot.maker
        ]
        outcomes = self._try([case for *_, case in indirect])
        return direct + [
            (slot, new, with_value(seed, Slot(slot.steps[:1], None), outcome.objects[0]))
            for (slot, new, _), outcome in zip(indirect, outcomes, strict=True)
            if outcome.objects
        ]

    def _add_state(self, setting: Case) -> None:
        """Repeat the drivers' calls after a setting that no driver has chosen."""
        if len({state for _, state in self._by_function}) < _MOST_STATES:
            fresh = [case for case in self.cases.values() if case.is_driven and not case.state]
            self.add(replace(case, state=(setting,), is_driven=False) for case in fresh)

    def _try(self, cases: Sequence[Case], *, keeps_all: bool = False) -> list[Sighting]:
        """Make the calls, and keep the new ones, or with `keeps_all` all that are usable."""
        if not cases or (not cases[0].is_driven and cases[0].path in self._scout.outward):
            return [Sighting("not tried") for _ in cases]
        outcomes = self._scout.try_each(cases)
        for case, outcome in zip(cases, outcomes, strict=True):
            if outcome.is_new or (keeps_all and outcome.is_usable):
                self.add([case])
            if keeps_all and outcome.sets_state:
                self._add_state(case)
            is_ordinary = not any(map(_is_special, (*case.args, *case.kwargs.values())))
            if outcome.is_new or is_ordinary:
                for value in outcome.objects:
                    self._variations.note_object(value, case)
        self.add(self._scout.take_kept(is_driven=False))
        return outcomes


def _sparer(case: Case) -> Iterator[Case]:
    """Yield the call without each keyword and without its last argument, to reach the defaults."""
    for name, value in case.kwargs.items():
        kwargs = {key: item for key, item in case.kwargs.items() if key != name}
        defaults = {**case.default_kwargs, name: value}
        yield replace(case, kwargs=kwargs, default_kwargs=defaults, is_driven=False)
    for count in range(max(len(case.args) - 3, 1), len(case.args)):
        defaults_after = (*case.args[count:], *case.default_args)
        yield replace(case, args=case.args[:count], default_args=defaults_after, is_driven=False)


def _is_special(value: Any) -> bool:
    return isinstance(value, float) and not math.isfinite(value)


def _with_floats(case: Case) -> Case:
    args = tuple(float(value) if type(value) is int else value for value in case.args)
    return replace(case, args=args)
