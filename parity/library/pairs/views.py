"""Turn what both sides did in a step into two values that the engine can compare."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from parity.compare.fields import Rules
from parity.library.pairs.playing import MARK, Step, StepOutcome
from parity.library.pairs.states import Alignment, State, has_no_form
from parity.values.kinds import Attributes, Record, Thrown
from parity.values.plain import to_plain
from parity.values.text import brief


def julias_outcome(answer: Mapping[str, Any]) -> StepOutcome:
    """Return what bridge/objects.jl says of one step."""
    thrown = Thrown(answer["thrown"], "broken" not in answer) if "thrown" in answer else None
    return StepOutcome(
        result=thrown or answer.get("result"),
        has_result="result" in answer or thrown is not None,
        is_argument=answer.get("is_argument", False),
        **{key: answer.get(key, {}) for key in ("arguments", "objects", "aliases")},
    )


@dataclass
class Side:
    """One side's last step, and the state of all its objects after it."""

    last: StepOutcome = field(default_factory=StepOutcome)
    states: dict[str, Any] = field(default_factory=dict)  # by each object's first handle
    firsts: dict[str, str] = field(default_factory=dict)  # the first handle, by any handle

    @classmethod
    def after(cls, outcomes: Iterable[StepOutcome]) -> "Side":
        """Return the side after these steps."""
        side = cls()
        for outcome in outcomes:
            side.advance(outcome)
        return side

    def advance(self, outcome: StepOutcome) -> None:
        """Take in the next step."""
        self.last = outcome
        self.states |= outcome.objects
        self.firsts |= {handle: handle for handle in outcome.objects} | outcome.aliases

    def state_of(self, handle: str) -> Any:
        """Return the present state of an object, or None if this side has no such object."""
        return self.states.get(self.firsts.get(handle, ""))

    @property
    def has_thrown(self) -> bool:
        """Whether the last step ended in an exception."""
        return isinstance(self.last.result, Thrown | Exception)


class View(NamedTuple):
    """Which parts of a step are compared, by the names that messages and rules give them."""

    result: str | None  # None if there is none to compare
    arguments: dict[str, str]  # those that a side changed
    objects: dict[str, str]  # the handles of those that a side changed

    def lined_up(self, julia: Side, python: Side, alignment: Alignment) -> tuple[Record, Record]:
        """Return both sides of each part."""
        parts = {
            name: (julia.state_of(handle), python.state_of(handle))
            for name, handle in self.objects.items()
        }
        for name, key in self.arguments.items():
            before = python.last.before.get(key)
            parts[name] = (
                julia.last.arguments.get(key, before),
                python.last.arguments.get(key, before),
            )
        if self.result:
            parts = {self.result: (julia.last.result, python.last.result)} | parts
        theirs, ours = Record(), Record()
        for name, sides in parts.items():
            theirs[name], ours[name] = alignment.line_up(*sides, name)
        # A property may change its object, of which it is then a field too.
        owner, _, member = (self.result or "").partition(".")
        for record in (theirs, ours):
            if isinstance(record.get(owner), dict):
                record[owner].pop(member, None)
        return theirs, ours


class Viewer:
    """Follows both sides through a sequence."""

    def __init__(self) -> None:
        self.julia, self.python = Side(), Side()
        # By both sides' first handles: one side may have one object where the other has two.
        self._objects: dict[tuple[str, str], str] = {}

    def advance(self, step: Step, julias: StepOutcome, pythons: StepOutcome) -> View:
        """Take in the next step, and return what there is to compare in it."""
        julia, python = self.julia, self.python
        julia.advance(julias)
        python.advance(pythons)
        receiver = (
            _handle_of(step["args"][0])
            if step["kind"] not in ("function", "write") and step["args"]
            else None
        )
        own = julia.firsts.get(receiver or ""), python.firsts.get(receiver or "")
        objects = {
            self._label(handle, is_receiver=firsts == own): handle
            for firsts, handle in self._objects.items()
            if firsts[0] in julias.objects or firsts[1] in pythons.objects
        }
        for handle in (*pythons.objects, *pythons.aliases):
            if handle in julia.firsts:
                self._objects.setdefault((julia.firsts[handle], python.firsts[handle]), handle)
        changed = [key for key in pythons.before if key in julias.arguments | pythons.arguments]
        arguments = {_argument_name(key, step): key for key in changed}
        return View(self.name_of(step) if self._has_results() else None, arguments, objects)

    def paired_objects(self) -> dict[str, str]:
        """Return the handle of every object that both sides have, by its name in messages."""
        return {self._label(handle, is_receiver=False): handle for handle in self._objects.values()}

    def name_of(self, step: Step) -> str:
        """Return what a step's result is called, such as "npv" or "Kalman.update"."""
        if step["kind"] in ("function", "constant", "write"):
            return str(step["name"])
        states = (self.python.state_of(_handle_of(value) or "") for value in step["args"])
        owner = next((state.type_name for state in states if state is not None), None)
        return f"{owner}.{step['name']}" if owner else str(step["name"])

    def describe(self, step: Step) -> str:
        """Return a step as the test might have written it."""
        if step["kind"] == "write":
            places = dict.fromkeys(_place_of(handles[0]) for handles, _ in step["args"])
            return f"the test changes {', '.join(places) or 'an object, but not through the pair'}"
        words = [self._brief(value) for value in step["args"]]
        words += [f"{key}={self._brief(value)}" for key, value in step["kwargs"].items()]
        name, kind = self.name_of(step), step["kind"]
        if kind in ("get", "constant", "set"):
            return f"{name} = {words[1]}" if kind == "set" else name
        return f"{name}({', '.join(words[1:] if kind == 'method' else words)})"

    def _brief(self, value: Any) -> str:
        if (handle := _handle_of(value)) is None:
            return brief(to_plain(value))
        if "value" in value:
            return brief(to_plain(value["value"]))
        is_object = isinstance(self.python.state_of(handle), State)
        return self._label(handle, is_receiver=False) if is_object else _place_of(handle)

    def _label(self, handle: str, *, is_receiver: bool) -> str:
        name = str(self.python.state_of(handle).type_name)
        number, _, *path = handle.split("/")
        indices = "".join(f"[{key}]" for key in path)
        return name if is_receiver else f"{name}(step {number}){indices}"

    def _has_results(self) -> bool:
        """Return whether the last step's results are to be compared."""
        julia, python = self.julia.last, self.python.last
        if not julia.has_result or self.julia.has_thrown or self.python.has_thrown:
            return False
        if isinstance(python.result, Attributes) and has_no_form(julia.result, python.result):
            return False
        # Whether a function hands back the object that it changed is a matter of style.
        if julia.result is None:
            return not python.is_argument and (python.result is not None)
        return not (julia.is_argument and python.result is None)


def rules_for(rules: Rules, classes: Mapping[str, str]) -> dict[str, str]:
    """Return the user's name of the rule for each place. One on a class covers all its objects."""
    names = {name: name for name in rules}
    for place, owner in classes.items():
        for name in rules:
            if name.startswith(f"{owner}."):
                names.setdefault(place + name.removeprefix(owner), name)
    return names


def _handle_of(value: Any) -> str | None:
    return str(value[MARK]) if isinstance(value, Record) and MARK in value else None


def _place_of(handle: str) -> str:
    number, part, *_ = handle.split("/")
    if not number.isdecimal():
        return part
    return f"{'the result' if part == 'result' else 'an argument'} of step {number}"


def _argument_name(key: str, step: Step) -> str:
    """Return an argument's name as in `check`. A method's own object is not counted."""
    part, _, place = key.partition("/")
    if part == "kwargs":
        return f"kwargs.{place}"
    return f"args[{int(place) - 1 if step['kind'] in ('method', 'set') else place}]"
