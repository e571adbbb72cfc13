"""Run a port on its own copies of the arguments, and see what it did to them."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from parity.engine.randomness.generators import Generators, is_generator
from parity.julia.answers import Draws
from parity.recordings.input_changes import is_same
from parity.values.blocks import have_same_bits
from parity.values.both import for_python
from parity.values.kinds import Attributes, Record
from parity.values.plain import argument_names, result_to_plain, to_plain


class PortRun(NamedTuple):
    """What one call of a Python function gave, as plain values."""

    result: Any  # or the exception that it raised
    before: dict[str, Any]  # each argument, by name
    after: dict[str, Any]
    draws: Draws = Draws()

    @property
    def has_raised(self) -> bool:
        """Whether the result is an exception."""
        return isinstance(self.result, Exception)

    @property
    def changed(self) -> dict[str, Any]:
        """The arguments that the function changed, as it left them."""
        return {
            name: value
            for name, value in self.after.items()
            if not is_same(_public_state(self.before[name]), _public_state(value))
        }


def plain_inputs(given: Mapping[str, Any]) -> Record:
    """Return the user's "args" and "kwargs" as the plain values that Julia gets."""
    return Record((name, to_plain(value, name)) for name, value in given.items())


def run_port(
    port: Callable[..., Any],
    given: Mapping[str, Any],
    *,
    catches_errors: bool,
    generators: Generators | None = None,
) -> PortRun:
    """Call `port` on copies of the "args" and "kwargs" in `given`.

    With `catches_errors`, an exception becomes the result. Otherwise it is passed on.
    `generators` are those that it draws from, if not the usual ones.
    """
    __tracebackhide__ = True
    generators = generators or Generators()
    args, kwargs = given["args"], given["kwargs"]
    named = zip(argument_names(args, kwargs), (*args, *kwargs.values()), strict=True)
    originals = {name: for_python(value) for name, value in named}
    # Copied one by one, as Julia gets them, even where one object was passed twice.
    copies = {name: generators.copy(value) for name, value in originals.items()}
    values = list(copies.values())
    try:
        with generators.running(port) as function:
            result = function(
                *values[: len(args)], **dict(zip(kwargs, values[len(args) :], strict=True))
            )
    except Exception as error:
        if not catches_errors:
            raise
        return PortRun(error, {}, {}, generators.draws)
    before = {name: result_to_plain(value, name) for name, value in originals.items()}
    after = {name: result_to_plain(value, name) for name, value in copies.items()}
    # An array that is as it was need not be kept twice.
    after |= {name: value for name, value in before.items() if have_same_bits(value, after[name])}
    del copies, values
    # A copy, since the port may write its next result to the same array before this is compared.
    return PortRun(copy.deepcopy(result_to_plain(result)), before, after, generators.draws)


def changed_by_either(effects: Mapping[str, Any], run: PortRun) -> dict[str, tuple[Any, Any]]:
    """Return each argument that either side changed, as the other side and as `run` left it.

    `effects` has the arguments that the other side changed.
    """
    changed_by_run, pairs = run.changed, {}
    for name, before in run.before.items():
        if name in effects:
            pairs[name] = _drop_untouched(before, effects[name], run.after[name])
        elif name in changed_by_run:
            state = _public_state(before)
            pairs[name] = _drop_untouched(state, state, _public_state(changed_by_run[name]))
    return pairs


def _public_state(value: Any, depth: int = 3) -> Any:
    """Return the value with each of the port's own objects replaced by its public attributes."""
    if not isinstance(value, Attributes) or not depth:
        return value
    if is_generator(value.holder):  # to draw from it is no change to compare
        return {}
    return {
        name: _public_state(result_to_plain(attribute), depth - 1)
        for name, attribute in getattr(value.holder, "__dict__", {}).items()
        if not name.startswith("_")
    }


def _drop_untouched(before: Any, left: Any, right: Any) -> tuple[Any, Any]:
    """Return both sides of an argument without the fields that neither side touched."""
    # Such a field agrees, but shows nothing about the port.
    if not all(isinstance(value, dict) for value in (before, left, right)):
        return left, right
    untouched = {
        key
        for key in before.keys() & left.keys() & right.keys()
        if is_same(before[key], left[key]) and is_same(before[key], right[key])
    }
    return (
        {key: value for key, value in left.items() if key not in untouched},
        {key: value for key, value in right.items() if key not in untouched},
    )
