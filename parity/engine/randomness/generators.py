"""Put other generators in the place of Python's during a run, and put its own back after it."""

import contextlib
import copy
import functools
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from types import FunctionType
from typing import Any

import numpy as np

from parity.explain.source import is_users_file
from parity.julia.answers import Draws

Namespace = dict[str, Any]
Port = Callable[..., Any]
KINDS = (np.random.Generator, np.random.RandomState, random.Random)
NUMPYS_GLOBAL: Any = np.random.mtrand._rand
PYTHONS_GLOBAL: Any = random._inst


def state_of(generator: Any) -> Any:
    """Return a value that changes whenever the generator draws."""
    if isinstance(generator, random.Random):
        return random.Random.getstate(generator)
    is_legacy = isinstance(generator, np.random.RandomState)
    state = (generator._bit_generator if is_legacy else generator.bit_generator).state
    parts = [*state.pop("state").values(), *state.values()]
    return [part.tobytes() if isinstance(part, np.ndarray) else part for part in parts]


def is_generator(value: object) -> bool:
    """Return whether the value is a generator that has a state."""
    return issubclass(type(value), KINDS) and not isinstance(value, random.SystemRandom)


class Generators:
    """The generators of a run with no `random` option, which are left as they are."""

    def __init__(self) -> None:
        self.draws = Draws()  # of the last run; only a shared stream counts them

    def copy(self, argument: Any) -> Any:
        """Return the port's own copy of an argument."""
        return copy.deepcopy(argument)

    def running(self, port: Port) -> contextlib.AbstractContextManager[Port]:
        """Return the block in which one run draws. It yields the function to call."""
        return contextlib.nullcontext(port)


class Replacing(Generators):
    """Generators that stand in for those in the port's arguments and in its modules."""

    def __init__(self, port: Port) -> None:
        super().__init__()
        self._port = port

    def stand_in_for(self, generator: Any) -> Any:
        """Return the generator that the port gets in place of this one."""
        raise NotImplementedError

    def copy(self, argument: Any) -> Any:
        """Return a copy of an argument, with a stand-in for each generator anywhere in it."""
        if is_generator(argument):
            return self.stand_in_for(argument)
        copies: dict[int, Any] = {}
        plain = copy.deepcopy(argument, copies)
        found = {key: self.stand_in_for(one) for key, one in copies.items() if is_generator(one)}
        return copy.deepcopy(argument, found) if found else plain

    @contextlib.contextmanager
    def replacing(self, stand_ins: dict[int, Any], libraries: list[Namespace]) -> Iterator[None]:
        """Swap objects, by their ids, in the port's modules and in `libraries`, and swap them back.

        The generators that the port's modules hold get stand-ins too.
        """
        originals: dict[int, Any] = {}

        def replaced(value: Any) -> Any:
            if id(value) not in stand_ins and id(value) not in originals and is_generator(value):
                is_default = value is NUMPYS_GLOBAL or value is PYTHONS_GLOBAL
                stand_ins[id(value)] = value if is_default else self.stand_in_for(value)
            if id(value) in stand_ins:
                originals[id(stand_ins[id(value)])] = value
            return stand_ins.get(id(value), value)

        def restored(value: Any) -> Any:
            return originals.get(id(value), value)

        namespaces, loaded = [*libraries, *_namespaces_of(self._port)], set(sys.modules)
        _swap(namespaces, replaced)
        _swap_in_function(self._port, replaced)
        try:
            yield
        finally:
            # A module that the port has just imported may have taken a stand-in.
            new = [sys.modules[name] for name in sys.modules.keys() - loaded]
            namespaces += [getattr(module, "__dict__", {}) for module in new]
            _swap(namespaces, restored)
            _swap_in_function(self._port, restored)


class Seeded(Replacing):
    """Real generators, all seeded from one number, for a series of runs."""

    def __init__(self, port: Port, seed: int) -> None:
        super().__init__(port)
        self._seeds = random.Random(seed)

    def stand_in_for(self, generator: Any) -> Any:
        """Return a generator of the same kind, with the next seed."""
        seed = self._seeds.getrandbits(64)
        if isinstance(generator, random.Random):
            return random.Random(seed)
        is_legacy = isinstance(generator, np.random.RandomState)
        return (np.random.RandomState if is_legacy else np.random.Generator)(np.random.PCG64(seed))

    @contextlib.contextmanager
    def series(self) -> Iterator[None]:
        """Seed every generator for the block, and put them back after it."""
        with putting_back(), entropy_from(self._seeds), self.replacing({}, []):
            NUMPYS_GLOBAL.seed(self._seeds.getrandbits(32))
            PYTHONS_GLOBAL.seed(self._seeds.getrandbits(64))
            for helpers, address in _numbas_generators():
                helpers.rnd_seed(address, self._seeds.getrandbits(32))
            yield


def default_states() -> dict[str, Any]:
    """Return the state of each default generator, by what a message calls it."""
    states = {
        "NumPy's global generator": state_of(NUMPYS_GLOBAL),
        "the generator of Python's random": state_of(PYTHONS_GLOBAL),
    }
    if numbas := [helpers.rnd_get_state(address) for helpers, address in _numbas_generators()]:
        states["numba's generator"] = numbas
    return states


@contextlib.contextmanager
def putting_back() -> Iterator[None]:
    """Return the default generators to their present states after the block."""
    numpys, pythons = NUMPYS_GLOBAL.get_state(legacy=False), PYTHONS_GLOBAL.getstate()
    numbas = [(lib, address, lib.rnd_get_state(address)) for lib, address in _numbas_generators()]
    try:
        yield
    finally:
        NUMPYS_GLOBAL.set_state(numpys)
        PYTHONS_GLOBAL.setstate(pythons)
        for helpers, address, state in numbas:
            helpers.rnd_set_state(address, state)


@contextlib.contextmanager
def entropy_from(source: random.Random) -> Iterator[None]:
    """Have NumPy's new generators take their seeds from `source`."""
    namespace = vars(np.random.bit_generator)
    usual, namespace["randbits"] = namespace["randbits"], source.getrandbits
    try:
        yield
    finally:
        namespace["randbits"] = usual


def _numbas_generators() -> list[tuple[Any, int]]:
    """Return numba's C helpers with the address of each of its generators, if it is loaded."""
    helpers = sys.modules.get("numba._helperlib")
    if helpers is None:
        return []
    return [(helpers, helpers.rnd_get_np_state_ptr()), (helpers, helpers.rnd_get_py_state_ptr())]


def _namespaces_of(port: Port) -> Iterator[Namespace]:
    """Yield the globals of the port's own package, and of every module that is not installed."""
    package = (getattr(port, "__module__", None) or "").partition(".")[0]
    for name, module in list(sys.modules.items()):
        namespace = getattr(module, "__dict__", {})
        if _is_ports_module(name, namespace.get("__file__"), package):
            yield namespace
    if package != "parity":
        yield getattr(port, "__globals__", {})


@functools.cache
def _is_ports_module(name: str, file: str | None, package: str) -> bool:
    root = name.partition(".")[0]
    if not file or root in ("parity", "numpy", "random"):
        return False
    return root == package or is_users_file(file)


def _swap(namespaces: Iterable[Namespace], replaced: Callable[[Any], Any]) -> None:
    """Replace each global, and what each global function holds."""
    for namespace in namespaces:
        for name, value in list(namespace.items()):
            if (other := replaced(value)) is not value:
                namespace[name] = other
            elif type(value) is FunctionType and value.__globals__ is namespace:
                _swap_in_function(value, replaced)


def _swap_in_function(function: Port, replaced: Callable[[Any], Any]) -> None:
    """Replace a function's default arguments, and the variables that it closes over."""
    if type(function) is not FunctionType:
        return
    if function.__defaults__:
        function.__defaults__ = tuple(map(replaced, function.__defaults__))
    _swap([function.__kwdefaults__ or {}], replaced)
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # it is empty
            cell.cell_contents = replaced(cell.cell_contents)
