"""Draw examples from Hypothesis strategies, draw the same ones again, and shrink one.

An example is kept as the choices that made it, in the form of Hypothesis's own database. So a port
gets the user's own objects again, whatever their types.
"""

import contextlib
import hashlib
import inspect
import re
import unittest
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st
from hypothesis.control import current_build_context
from hypothesis.database import InMemoryExampleDatabase, choices_to_bytes

from parity.errors import ParityError

Strategies = Sequence[st.SearchStrategy[Any]]


class Example(NamedTuple):
    choices: bytes
    args: tuple[Any, ...]
    bounds: str  # of each choice: what else it might have been


class _FoundError(Exception):
    pass


class _Stored(InMemoryExampleDatabase):
    def __init__(self, choices: Sequence[bytes], *, are_shrunk: bool = True) -> None:
        super().__init__()
        self._choices, self._are_shrunk = choices, are_shrunk

    def fetch(self, key: bytes) -> Iterator[bytes]:
        # Hypothesis runs all of its primary examples, but shrinks only a secondary one.
        is_wanted = key.endswith(b".secondary") != self._are_shrunk and not key.endswith(b".pareto")
        return iter(self._choices if is_wanted else ())


def generated(strategies: Strategies, count: int) -> list[Example]:
    examples: list[Example] = []
    _run(strategies, examples.append, max_examples=count, phases=[Phase.generate], database=None)
    return examples


def redrawn(strategies: Strategies, choices: Sequence[bytes]) -> dict[bytes, Example]:
    """By their choices. One that the strategies no longer make is absent, or has other choices."""
    examples: list[Example] = []
    with contextlib.suppress(hypothesis.errors.Unsatisfiable, unittest.SkipTest):
        if choices:
            options = {"max_examples": len(choices), "database": _Stored(choices)}
            _run(strategies, examples.append, phases=[Phase.reuse], **options)
    return {example.choices: example for example in examples}


def shrunk(strategies: Strategies, start: Example, fails: Callable[[Example], bool]) -> Example:
    smallest = start

    def test(example: Example) -> None:
        nonlocal smallest
        if fails(example):
            smallest = example
            raise _FoundError

    with contextlib.suppress(_FoundError, hypothesis.errors.Flaky):
        options = {"database": _Stored([start.choices], are_shrunk=False), "max_examples": 10}
        _run(strategies, test, phases=[Phase.reuse, Phase.shrink], **options)
    return smallest


def fingerprint(
    strategies: Strategies, scope: Mapping[str, Any], examples: Iterable[Example]
) -> str:
    """Of their text, the test's functions that they name, and the bounds that they draw within."""
    text = re.sub(r" at 0x\w+", "", repr(list(strategies)))
    for name in sorted(set(re.findall(r"\w+", text)) & scope.keys()):
        if inspect.isfunction(function := scope[name]) and function.__module__ == scope["__name__"]:
            with contextlib.suppress(OSError):
                text += "".join(inspect.getsource(function).split())
    text += "".join(sorted({example.bounds for example in examples}))
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def function_source(function: Any, scope: Mapping[str, Any]) -> str | None:
    """How the test's file can name it, or a lambda's own text."""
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


def _run(strategies: Strategies, test: Callable[[Example], object], **settings: Any) -> None:
    for strategy in strategies:
        if not isinstance(strategy, st.SearchStrategy):
            raise ParityError(
                f"hunt takes Hypothesis strategies, but got {strategy!r:.60}; use st.just for a "
                "fixed value"
            )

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
        data = current_build_context().data
        # Hypothesis has renamed them.
        bounds = [
            getattr(node, "constraints", None) or getattr(node, "kwargs", None)
            for node in data.nodes
        ]
        test(Example(choices_to_bytes(data.choices), args, repr(bounds)))

    search()
