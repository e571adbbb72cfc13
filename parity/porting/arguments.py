"""Run a port on its own copies of the arguments, and see what it did to them."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from parity.compare.inputs import is_same
from parity.values import Record, argument_names, to_plain


class Run(NamedTuple):
    result: Any
    changed: dict[str, Any]  # the arguments that it changed, by name


def by_name(inputs: Mapping[str, Any]) -> dict[str, Any]:
    args, kwargs = inputs["args"], inputs["kwargs"]
    return dict(zip(argument_names(args, kwargs), (*args, *kwargs.values()), strict=True))


def plain_inputs(given: Mapping[str, Any]) -> Record:
    return Record((name, to_plain(value, name)) for name, value in given.items())


def run(port: Callable[..., Any], given: Mapping[str, Any], inputs: Mapping[str, Any]) -> Run:
    """`inputs` is the plain form of `given`."""
    __tracebackhide__ = True
    # Copied one by one, as Julia gets them, even where one object was passed twice.
    args = tuple(map(copy.deepcopy, given["args"]))
    kwargs = Record((name, copy.deepcopy(value)) for name, value in given["kwargs"].items())
    result = to_plain(port(*args, **kwargs), "the port's result")
    before, after = by_name(inputs), by_name(plain_inputs({"args": args, "kwargs": kwargs}))
    return Run(result, {name: now for name, now in after.items() if not is_same(before[name], now)})


def changed_by_either(
    inputs: Mapping[str, Any], left: Mapping[str, Any], right: Mapping[str, Any]
) -> dict[str, tuple[Any, Any]]:
    """Each argument that a side changed, as both sides left it."""
    return {
        name: _without_untouched(before, left.get(name, before), right.get(name, before))
        for name, before in by_name(inputs).items()
        if name in left or name in right
    }


def _without_untouched(before: Any, left: Any, right: Any) -> tuple[Any, Any]:
    """A column that neither side touched agrees, but shows nothing about the port."""
    if not all(isinstance(each, dict) for each in (before, left, right)):
        return left, right
    untouched = {
        key
        for key in before.keys() & left.keys() & right.keys()
        if is_same(before[key], left[key]) and is_same(before[key], right[key])
    }
    left, right = (
        {key: each[key] for key in each if key not in untouched} for each in (left, right)
    )
    return left, right
