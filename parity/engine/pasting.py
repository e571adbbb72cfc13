"""Write one example of a hunt or an audit as a `check` that the user can paste into a test."""

from collections.abc import Mapping, Sequence
from typing import Any

from parity.engine.calls import Call
from parity.engine.search.drawing import function_source
from parity.engine.trials import Trial
from parity.rules import DEFAULT_DIGITS
from parity.values.both import Both
from parity.values.names import spellings
from parity.values.text import as_source


def check_to_paste(trial: Trial, scope: Mapping[str, Any]) -> str:
    """Return the source of a `check` of this one example, for a file with the globals `scope`."""
    call, setup = trial.call, None
    if call.setup:
        setup = Both(call.setup.julia, function_source(call.setup.python, scope) or "setup")
    port = function_source(call.port, scope) or "port"
    oracle = call.oracle and function_source(call.oracle, scope)
    return check_source(call, port, trial.given["args"], trial.given["kwargs"], setup, oracle)


def check_source(
    call: Call,
    port: str,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    setup: Both | None,
    oracle: str | None = None,
) -> str:
    """Return a `check` with the call's options. `port`, `setup` and `oracle` are source."""
    words = [repr(call.reference), port, *map(as_source, args)]
    if kwargs:
        words.append(f"kwargs={as_source(dict(kwargs))}")
    if call.digits != DEFAULT_DIGITS:
        words.append(f"digits={call.digits}")
    if call.rules:
        words.append("fields=fields")
    if call.arbiter:
        words.append("arbiter=True")
    if call.depends:
        words.append(f"depends={list(map(str, call.depends))}")
    if setup:
        words.append(f"setup=parity.Both({setup.julia!r}, {setup.python})")
    if names := spellings(call.rename):
        words.append(f"rename={names}")
    if call.random:
        words.append(f"random={call.random!r}")
    if call.oracle:
        words.append(f"oracle={oracle or 'oracle'}")
    return f"julia_parity.check({', '.join(words)})"
