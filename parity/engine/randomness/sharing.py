"""Have Python's generators read the shared stream, and notice a draw that escapes it."""

import contextlib
import importlib
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from parity.engine.randomness.generators import (
    KINDS,
    NUMPYS_GLOBAL,
    PYTHONS_GLOBAL,
    Port,
    Replacing,
    default_states,
    entropy_from,
    is_generator,
    putting_back,
    state_of,
)
from parity.engine.randomness.streams import Order, Samplers
from parity.julia.answers import Draws

# The sampler for each method. The libraries build others on these, such as `choice` and `randn`.
_OF_NUMPY = {name: name for name in ("random", "uniform", "standard_normal", "normal", "integers")}
_OF_NUMPY |= {"random_sample": "random", "randint": "integers"}
_OF_PYTHON = {"random": "random", "_randbelow": "below", "gauss": "gauss", "normalvariate": "gauss"}
_NO_DRAWS = ("seed", "get_state", "set_state", "getstate", "setstate")
_DEFAULT_RNG = np.random.default_rng
_Generator, _RandomState, _Random = KINDS


def _stand_in_class(kind: Any, samplers: dict[str, str]) -> Any:
    """Return a subclass of a generator whose methods read the stream, or report an escape."""

    def routed(name: str) -> Callable[..., Any]:
        def method(self: Any, *args: Any, **kwargs: Any) -> Any:
            if self.sharing is None or not self.sharing.is_running:
                return getattr(kind, name)(self, *args, **kwargs)
            if name in samplers and self.samplers:
                self.has_drawn = True
                return getattr(self.samplers, samplers[name])(*args, **kwargs)
            with self.sharing.noting_escape(self, f"{kind.__name__}.{name}"):
                return getattr(kind, name)(self, *args, **kwargs)

        return method

    def seed(self: Any, *args: Any, **kwargs: Any) -> None:
        if self.sharing is not None and self.sharing.is_running:
            self.samplers = self.sharing.samplers_for(*args, **kwargs)
        else:
            kind.seed(self, *args, **kwargs)

    names = [name for name in dir(kind) if not name.startswith("_") or name in samplers]
    methods = {
        name: routed(name)
        for name in names
        if callable(getattr(kind, name)) and name not in _NO_DRAWS
    }
    if hasattr(kind, "seed"):
        methods["seed"] = seed
    fields = {"sharing": None, "samplers": None, "has_drawn": False}
    return type(kind.__name__, (kind,), methods | fields)


_STAND_INS = {
    kind: _stand_in_class(kind, _OF_PYTHON if kind is _Random else _OF_NUMPY) for kind in KINDS
}


def _scipys_holders() -> list[dict[str, Any]]:
    """Return the attributes of scipy's distributions, which hold NumPy's global generator."""
    members = getattr(sys.modules.get("scipy.stats"), "__dict__", {}).values()
    attributes = (getattr(member, "__dict__", {}) for member in members)
    return [found for found in attributes if "_random_state" in found]


class Sharing(Replacing):
    """The generators of one run under random="shared"."""

    def __init__(self, port: Port, seed: int, order: Order) -> None:
        super().__init__(port)
        self.is_running = False
        self._seed, self._order = seed, order
        self._samplers = [Samplers(seed << 32, order)]  # then one for each seed that the port sets
        self._escape: str | None = None
        self._made: list[tuple[Any, Any]] = []  # each stand-in, with its first state
        self._given: list[Any] = []  # the stand-ins that are arguments

    def copy(self, argument: Any) -> Any:
        """Return the port's own copy of an argument, and note it if it is a generator."""
        copied = super().copy(argument)
        if is_generator(copied):
            self._given.append(copied)
        return copied

    def samplers_for(self, seed: Any = None, a: Any = None) -> Samplers | None:
        """Return what a generator with this seed reads, or None if Julia has no such seed.

        Python's `random` calls the seed `a`.
        """
        seed = a if seed is None else seed
        if seed is None:
            return self._samplers[0]
        if not isinstance(seed, int | np.integer):
            return None
        self._samplers.append(Samplers((self._seed << 32) + int(seed) + 1, self._order))
        return self._samplers[-1]

    def stand_in_for(self, generator: Any) -> Any:
        """Return a generator of the same kind that reads the stream."""
        return self._new(next(kind for kind in KINDS if isinstance(generator, kind)))

    @contextlib.contextmanager
    def noting_escape(self, generator: Any, name: str) -> Iterator[None]:
        """Note the name if the real generator moves in the block, and no other has before."""
        earlier, before = self._escape, state_of(generator)
        yield
        if state_of(generator) != before:
            self._escape = earlier or name

    @contextlib.contextmanager
    def running(self, port: Port) -> Iterator[Port]:
        """Yield the function to call, have the block read the stream, and set `draws`."""
        if "numba" in sys.modules:  # it must learn of NumPy's functions before they are replaced
            importlib.import_module("numba.cpython.randomimpl")
        libraries = [vars(np.random), vars(np.random.mtrand), vars(random), *_scipys_holders()]
        stand_ins = self._stand_ins()
        with putting_back(), self.replacing(stand_ins, libraries):
            before = default_states()
            self.is_running = True
            try:
                with entropy_from(_Random(self._seed)):
                    yield stand_ins.get(id(port), port)  # it may be NumPy's own function
            except Exception as error:
                if type(error).__module__.startswith("numba."):
                    self._escape = "a function that numba can't compile with shared draws"
                raise
            finally:
                self.is_running = False
                after = default_states()
                self._count([name for name in before if after[name] != before[name]])

    def _count(self, moved: list[str]) -> None:
        """Set `draws`. `moved` names the default generators whose real states have changed."""
        uniform = sum(samplers.uniforms.taken for samplers in self._samplers)
        normal = sum(samplers.normals.taken for samplers in self._samplers)
        moved += [f"a {type(one).__name__}" for one, old in self._made if state_of(one) != old]
        escape = self._escape or next((f"{name} itself" for name in moved), None)
        has_filled_matrix = any(samplers.has_filled_matrix for samplers in self._samplers)
        has_moved = bool(uniform or normal or escape)
        uses_given = (
            any(one.has_drawn for one in self._given) if self._given and has_moved else None
        )
        self.draws = Draws(has_moved, uniform, normal, escape, has_filled_matrix, uses_given)

    def _new(self, kind: Any, seed: Any = None, bits: Any = None) -> Any:
        """Return a stand-in with this seed. `bits` is the real source of what it can't share."""
        if kind is _Random:
            generator = _STAND_INS[kind](self._seed)
        else:
            generator = _STAND_INS[kind](bits or np.random.PCG64(self._seed))
        generator.sharing, generator.samplers = self, self.samplers_for(seed)
        if bits is None:
            self._made.append((generator, state_of(generator)))
        return generator

    def _stand_ins(self) -> dict[int, Any]:
        """Return a stand-in for each function and class that leads to a generator, by its id."""

        def default_rng(seed: Any = None) -> Any:
            return seed if isinstance(seed, _Generator) else self._new(_Generator, seed)

        stand_ins: dict[int, Any] = {id(kind): self._maker_of(kind) for kind in KINDS}
        stand_ins[id(_DEFAULT_RNG)] = default_rng
        # It has the real one's bits, so it still works where a library holds on to it.
        numpys = self._new(_RandomState, bits=NUMPYS_GLOBAL._bit_generator)
        defaults = [
            (np.random, NUMPYS_GLOBAL, numpys),
            (random, PYTHONS_GLOBAL, self._new(_Random)),
        ]
        for module, real, stand_in in defaults:
            stand_ins[id(real)] = stand_in
            for name, function in vars(module).items():
                if getattr(function, "__self__", None) is real:
                    stand_ins[id(function)] = getattr(stand_in, name)
        stand_ins[id(np.random.seed)] = numpys.seed
        return stand_ins

    def _maker_of(self, kind: Any) -> type:
        """Return a class that passes for `kind`, and makes stand-ins."""
        new = self._new

        class Maker(type):
            def __call__(cls, *args: Any, **kwargs: Any) -> Any:
                if cls is not maker:  # a subclass
                    return super().__call__(*args, **kwargs)
                return new(kind, next(iter([*args, *kwargs.values()]), None))

            def __instancecheck__(cls, value: object) -> bool:
                return isinstance(value, kind)

        maker = Maker(kind.__name__, (kind,), {})
        return maker
