"""Run a port on its own copies of the arguments, and see what it did to them."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from parity.recordings.input_changes import is_same
from parity.values.both import for_python
from parity.values.kinds import Attributes, Record
from parity.values.plain import argument_names, result_to_plain, to_plain


class Run(NamedTuple):
    result: Any  # or the exception that it raised
    before: dict[str, Any]  # each argument, by name
    after: dict[str, Any]

    @property
    def changed(self) -> dict[str, Any]:
        return {
            name: now
            for name, now in self.after.items()
            if not is_same(_state(self.before[name]), _state(now))
        }


def by_name(inputs: Mapping[str, Any]) -> dict[str, Any]:
    args, kwargs = inputs["args"], inputs["kwargs"]
    return dict(zip(argument_names(args, kwargs), (*args, *kwargs.values()), strict=True))


def plain_inputs(given: Mapping[str, Any]) -> Record:
    return Record((name, to_plain(value, name)) for name, value in given.items())


def run(
    port: Callable[..., Any], given: Mapping[str, Any], catching: tuple[type[Exception], ...] = ()
) -> Run:
    __tracebackhide__ = True
    originals = {name: for_python(value) for name, value in by_name(given).items()}
    # Copied one by one, as Julia gets them, even where one object was passed twice.
    own = {name: copy.deepcopy(value) for name, value in originals.items()}
    values, count = list(own.values()), len(given["args"])
    try:
        result = port(*values[:count], **dict(zip(given["kwargs"], values[count:], strict=True)))
    except catching as error:
        return Run(error, {}, {})
    before, after = (
        {name: result_to_plain(each[name], name) for name in each} for each in (originals, own)
    )
    return Run(result_to_plain(result), before, after)


def changed_by_either(theirs: Mapping[str, Any], ours: Run) -> dict[str, tuple[Any, Any]]:
    """Each argument that a side changed, as both sides left it."""
    changed = ours.changed
    return {
        name: _without_untouched(before, theirs[name], ours.after[name])
        if name in theirs
        else _without_untouched(_state(before), _state(before), _state(changed[name]))
        for name, before in ours.before.items()
        if name in theirs or name in changed
    }


def _state(value: Any, depth: int = 3) -> Any:
    """With each of the port's own objects as its public attributes."""
    if not isinstance(value, Attributes) or not depth:
        return value
    attributes = getattr(value.holder, "__dict__", {}).items()
    return {
        name: _state(result_to_plain(each), depth - 1)
        for name, each in attributes
        if not name.startswith("_")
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
