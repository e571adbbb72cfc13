"""Draw examples from Hypothesis strategies, draw the same ones again, and shrink one.

An example is kept as the choices that made it, in the form of Hypothesis's own database. So a port
gets the user's own objects again, whatever their types.
"""

import contextlib
import hashlib
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st
from hypothesis.control import current_build_context
from hypothesis.database import InMemoryExampleDatabase, choices_from_bytes, choices_to_bytes
from hypothesis.errors import StopTest, UnsatisfiedAssumption
from hypothesis.internal.conjecture.data import ConjectureData

from parity.errors import ParityError

Strategies = Sequence[st.SearchStrategy[Any]]


class Example(NamedTuple):
    """One set of arguments, and how Hypothesis drew it."""

    choices: bytes
    args: tuple[Any, ...]
    bounds: str  # of each choice: what else it might have been


class _FoundError(Exception):
    """Tells Hypothesis that an example fails."""


class _OneFailure(InMemoryExampleDatabase):
    """A database that hands Hypothesis these choices to shrink."""

    def __init__(self, choices: bytes) -> None:
        super().__init__()
        self._choices = choices

    def fetch(self, key: bytes) -> Iterator[bytes]:
        """Return the choices as a secondary example, since only those are shrunk."""
        return iter([self._choices] if key.endswith(b".secondary") else [])


def is_strategy(value: object) -> bool:
    """Return whether the value is one of Hypothesis's strategies."""
    return isinstance(value, st.SearchStrategy)


def draw(strategies: Strategies, count: int) -> list[Example]:
    """Return up to `count` examples, chosen by a fixed seed."""
    examples: list[Example] = []
    _run_hypothesis(
        strategies, examples.append, max_examples=count, phases=[Phase.generate], database=None
    )
    return examples


def redraw(strategies: Strategies, choices: Sequence[bytes]) -> dict[bytes, Example]:
    """Return the examples that these choices make, by their choices.

    One that the strategies no longer make is absent, or has other choices.
    """
    _require_strategies(strategies)
    together, examples = st.tuples(*strategies), {}

    # All within one of Hypothesis's test cases, since setting one up costs more than a draw.
    def draw_all(_: Example) -> None:
        context = current_build_context()
        outer = context.data
        try:
            for recorded in choices:
                data = context.data = ConjectureData.for_choices(choices_from_bytes(recorded) or ())
                with contextlib.suppress(StopTest, UnsatisfiedAssumption):
                    example = _example_of(data.draw(together), data)
                    examples[example.choices] = example
        finally:
            context.data = outer

    _run_hypothesis([st.none()], draw_all, max_examples=1, phases=[Phase.generate], database=None)
    return examples


def shrink(strategies: Strategies, start: Example, fails: Callable[[Example], bool]) -> Example:
    """Return the simplest example that `fails` which Hypothesis can reach from `start`."""
    smallest = start

    def test(example: Example) -> None:
        nonlocal smallest
        if fails(example):
            smallest = example
            raise _FoundError

    with contextlib.suppress(_FoundError, hypothesis.errors.Flaky):
        options = {"database": _OneFailure(start.choices), "max_examples": 10}
        _run_hypothesis(strategies, test, phases=[Phase.reuse, Phase.shrink], **options)
    return smallest


def fingerprint(
    strategies: Strategies, scope: Mapping[str, Any], examples: Iterable[Example]
) -> str:
    """Return a hash that changes when the strategies are edited.

    It covers their text, the functions in `scope` that they name, and the examples' bounds.
    """
    text = re.sub(r" at 0x\w+", "", repr(list(strategies)))
    for name in sorted(set(re.findall(r"\w+", text)) & scope.keys()):
        function = scope[name]
        if inspect.isfunction(function) and function.__module__ == scope["__name__"]:
            with contextlib.suppress(OSError):
                text += "".join(inspect.getsource(function).split())
    text += "".join(sorted({example.bounds for example in examples}))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def function_source(function: Any, scope: Mapping[str, Any]) -> str | None:
    """Return the function's name in `scope`, or a lambda's own text, or else None."""
    name = getattr(function, "__name__", "")
    for key, value in scope.items():
        if value is function:
            return key
        if inspect.ismodule(value) and vars(value).get(name) is function:
            return f"{key}.{name}"
    if name != "<lambda>":
        return None
    text = repr(st.none().map(function)).removeprefix("none().map(")[:-1]  # Hypothesis can find it
    return None if "<unknown>" in text else text


def _require_strategies(strategies: Strategies) -> None:
    for strategy in strategies:
        if not is_strategy(strategy):
            raise ParityError(
                f"hunt takes Hypothesis strategies, but got {strategy!r:.60}; use st.just for a "
                "fixed value"
            )


def _example_of(args: tuple[Any, ...], data: ConjectureData) -> Example:
    # Hypothesis has renamed them.
    bounds = [
        getattr(node, "constraints", None) or getattr(node, "kwargs", None) for node in data.nodes
    ]
    return Example(choices_to_bytes(data.choices), args, repr(bounds))


def _run_hypothesis(
    strategies: Strategies, test: Callable[[Example], object], **settings: Any
) -> None:
    """Have Hypothesis call `test` on examples, under these settings and none of the user's."""
    _require_strategies(strategies)

    # Hypothesis takes its seed from this function's source, so an edit changes the examples.
    @hypothesis.settings(
        parent=hypothesis.settings.get_profile("default"),
        derandomize=settings["database"] is None,
        deadline=None,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
        **settings,
    )
    @hypothesis.given(st.tuples(*strategies))
    def search(args: tuple[Any, ...]) -> None:
        test(_example_of(args, current_build_context().data))

    search()
