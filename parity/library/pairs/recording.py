"""Note each step that a test takes with a paired library, while Python carries it out."""

import contextlib
import copy
import pickle
import sys
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from parity.engine.port_runs import plain_inputs
from parity.engine.randomness.generators import Generators, Replacing, is_generator
from parity.errors import ParityError
from parity.library.pairs.playing import LIBRARY, MARK, Player, Step, StepOutcome, with_members
from parity.library.pairs.proxies import PairedName, PairedObject, parts_of_proxy
from parity.values.both import Both, for_python
from parity.values.kinds import Record

_OUR_FOLDER = str(Path(__file__).parent)


class TakenStep(NamedTuple):
    """One step, and what Python did in it."""

    step: Step
    outcome: StepOutcome
    line: str  # of the test


@dataclass
class _Shared:
    """An array, a list or a dict that both the test and the library have held."""

    get: Callable[[], Any]  # gives None once nothing can change it any more
    handles: list[str]
    contents: bytes | None = None


class Recorder:
    """The steps of one pair so far."""

    def __init__(self, player: Player, generators: Generators) -> None:
        self.player, self.generators = player, generators
        # Each with its handle, and the value that Python gets for it.
        self._boths: dict[int, tuple[Both, str, Any]] = {}
        self.taken: list[TakenStep] = []
        self.is_closed = False
        self.problem: str | None = None  # why Julia can't follow; the test may have caught that
        self._shared: dict[int, _Shared] = {}
        self._copies: list[tuple[Any, Any]] = []  # containers of objects, as the test got them

    def take(self, kind: str, name: str, args: Any = (), kwargs: Any = None) -> Any:
        """Run a step in Python and note it. Return its result, with each object in it paired."""
        __tracebackhide__ = True
        if self.is_closed:
            self.refuse(f"{name} comes after its pair was compared with Julia")
        line = _line_of_test()
        self._follow_changes(f"before {line}")
        number = len(self.taken) + 1
        given = {"args": tuple(args), "kwargs": Record(kwargs or {})}
        marked = {part: self._marked(value, f"{number}/{part}") for part, value in given.items()}
        own = {part: for_python(self._unwrapped(value)) for part, value in given.items()}
        step = {"kind": kind, "name": name}
        try:
            result, outcome = self.player.run(number, step | own)
        except BaseException as error:  # such as SystemExit, which no step can be compared on
            self.problem = f"{name} ({line}) was cut short by {error!r}"
            raise
        self.taken.append(TakenStep(step | marked, outcome, line))
        if result is outcome.result and isinstance(result, Exception):
            self._note_contents()
            raise result
        paired = self._paired(result, f"{number}/result")
        self._note_contents()
        return paired

    def refuse(self, problem: str) -> None:
        """Raise ParityError, and have the pair fail even if the test catches that."""
        __tracebackhide__ = True
        self.problem = self.problem or problem
        raise ParityError(problem)

    def close(self) -> None:
        """Note the test's last changes, and take no more steps."""
        self.is_closed = True
        self._follow_changes("after the last step")
        if any(_ids_in(given) != ids for given, ids in self._copies):
            self.problem = (
                "the test changes a list or a dict of the library's objects, of which it has only "
                "a copy; assign a new one to the attribute instead"
            )

    def steps(self, count: int | None = None) -> dict[int, Step]:
        """Return the first steps, or all of them, by their numbers."""
        return {number: taken.step for number, taken in enumerate(self.taken[:count], 1)}

    def plain_steps(self) -> list[Record]:
        """Return the steps as plain values, or raise ParityError at one that has no such form."""
        steps = []
        for number, step in self.steps().items():
            try:
                steps.append(plain_inputs(step))
            except ParityError as error:
                raise ParityError(f"{self.place_of(number)}: {error}") from None
        return steps

    def place_of(self, number: int) -> str:
        """Return a step's number and its line in the test, as messages give them."""
        return f"step {number} ({self.taken[number - 1].line})"

    def _follow_changes(self, line: str) -> None:
        """Add a step for whatever the test itself has changed since the last one."""
        changes = [
            (tuple(shared.handles), copy.deepcopy(value))
            for shared in self._shared.values()
            if (value := shared.get()) is not None and _contents_of(value) != shared.contents
        ]
        if changes or self.player.changed_objects():
            step = {"kind": "write", "name": "", "args": (), "kwargs": Record()}
            _, outcome = self.player.run(len(self.taken) + 1, step)
            self.taken.append(TakenStep(step | {"args": tuple(changes)}, outcome, line))

    def _note_contents(self) -> None:
        for key, shared in list(self._shared.items()):
            if (value := shared.get()) is None:
                del self._shared[key]
            else:
                shared.contents = _contents_of(value)

    def _known(self, value: Any) -> _Shared | None:
        shared = self._shared.get(id(value))
        return shared if shared and shared.get() is value else None

    def _share(self, value: Any, handle: str) -> None:
        """Begin to watch a value that the test could change in place."""
        if shared := self._known(value):
            shared.handles.append(handle)
        elif isinstance(value, np.ndarray) and value.base is None:
            self._shared[id(value)] = _Shared(weakref.ref(value), [handle])
        elif isinstance(value, np.ndarray) or type(value) in (list, dict):
            self._shared[id(value)] = _Shared(lambda: value, [handle])

    def _is_data(self, value: Any) -> bool:
        """Return whether the value holds nothing that each side has in a form of its own."""
        kinds = PairedObject | PairedName | Both
        parts = (part for _, part in self.player.parts(value, ""))
        return not any(isinstance(part, kinds) or self.player.is_kept(part) for part in parts)

    def _marked(self, value: Any, handle: str) -> Any:
        """Return a copy of an argument, with a mark for each part that Julia has seen before."""
        if isinstance(value, PairedObject | PairedName):
            recorder, kept, _ = parts_of_proxy(value)
            if recorder is not self:
                self.refuse("an object of one pair can't be passed to another")
            return Record({MARK: kept if isinstance(value, PairedObject) else LIBRARY + kept})
        if isinstance(value, Both):
            if id(value) in self._boths:  # Julia's source runs once, as Python has one object
                return Record({MARK: self._boths[id(value)][1]})
            own = value.python
            if is_generator(own) and isinstance(self.generators, Replacing):
                own = self.generators.stand_in_for(own)
            self._boths[id(value)] = (value, handle, own)
        if shared := self._known(value):
            return Record({MARK: shared.handles[-1], "value": copy.deepcopy(value)})
        if self._is_data(value):
            self._share(value, handle)
        if type(value) in (list, tuple, dict, Record):
            inner = with_members(value, lambda key, item: self._marked(item, f"{handle}/{key}"))
            return copy.copy(inner)
        with contextlib.suppress(TypeError):  # converting it for Julia will name it
            return copy.deepcopy(value)
        return value

    def _paired(self, value: Any, handle: str) -> Any:
        """Return a result with a proxy for each object in it, and begin to watch its arrays."""
        if self.player.is_kept(value):
            return PairedObject(self, handle, value)
        paired = with_members(value, lambda key, item: self._paired(item, f"{handle}/{key}"))
        if paired is value:
            self._share(value, handle)
        elif not isinstance(paired, tuple):
            self._copies.append((paired, _ids_in(paired)))
        return paired

    def _unwrapped(self, value: Any) -> Any:
        """Return an argument as the Python library is to get it."""
        if isinstance(value, PairedObject | PairedName):
            return parts_of_proxy(value)[2]
        if isinstance(value, Both):
            return self._boths[id(value)][2]
        return with_members(value, lambda _, item: self._unwrapped(item))


def _ids_in(container: Any) -> list[int]:
    return list(map(id, container.values() if isinstance(container, Mapping) else container))


def _contents_of(value: Any) -> bytes:
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value.tobytes()
    try:
        return pickle.dumps(value)
    except Exception:  # the library has put something of its own into it
        return repr(value).encode()


def _line_of_test() -> str:
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_OUR_FOLDER):
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno}"
