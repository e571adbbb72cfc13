"""Write an audit's calls for a reader, and as tests to paste."""

from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from parity.compare.forms import TAG_KEY, TAGGED_VALUE_KEY
from parity.engine.pasting import check_source
from parity.library.audit.cases import DEFAULT_SECONDS, Audit, Case, Survey, last_name
from parity.library.audit.examining import Examiner
from parity.library.audit.objects import is_struct, type_of
from parity.library.audit.pairing import Port, PythonLibrary, Target
from parity.library.audit.verdicts import Verdict
from parity.values.both import Both
from parity.values.names import Rename, spellings
from parity.values.text import as_source, brief

_LONGEST_CHECK = 2000


def by_fields(
    module: ModuleType, function: Callable[..., Any], rename: Rename | None = None
) -> Callable[..., Any]:
    """Do the work of `parity.by_fields`."""

    def port(*args: Any, **kwargs: Any) -> Any:
        tagged = list(_tagged_in([args, kwargs]))
        structs = {str(type_of(value)): list(value)[1:] for value in tagged if is_struct(value)}
        enums: dict[str, list[str]] = {
            str(type_of(value)): [] for value in tagged if TAGGED_VALUE_KEY in value
        }
        library = PythonLibrary(module, Survey({}, structs, enums, []), rename or {})
        return Port(library, Target("", function))(*args, **kwargs)

    return port


def _tagged_in(value: Any) -> Iterator[dict[str, Any]]:
    if type_of(value):
        yield value
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tagged_in(item)


def in_brief(case: Case) -> str:
    """Return a call as one line, after the calls that set its state."""
    keywords = (f"{name}={_value_in_brief(value)}" for name, value in case.kwargs.items())
    arguments = ", ".join([*map(_value_in_brief, case.args), *keywords])
    return "; ".join([*map(in_brief, case.state), f"{last_name(case.path)}({arguments:.300})"])


def _value_in_brief(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value_in_brief, value))}]"
    if type(value) is dict and not type_of(value):
        return f"{{{', '.join(f'{key!r}: {_value_in_brief(value[key])}' for key in value)}}}"
    if not type_of(value):
        return brief(value)
    if TAGGED_VALUE_KEY in value:
        inner = value[TAGGED_VALUE_KEY]
        mark = ":" if value[TAG_KEY] == "Symbol" else ""
        return f"{mark}{inner}" if isinstance(inner, str) else _value_in_brief(inner)
    fields = (f"{name}={_value_in_brief(item)}" for name, item in value.items() if name != TAG_KEY)
    text = ", ".join(fields)
    return f"{last_name(value[TAG_KEY])}({text if len(text) <= 90 else text[:89] + '…'})"


def check_of(examiner: Examiner, verdict: Verdict) -> list[str]:
    """Return a `check` that makes this call as one line, or no line if that would be too long."""
    case, setup = verdict.case, None
    call = verdict.trial.call if verdict.trial else examiner.call_for(case)
    is_declared = examiner.options_for(case.path).get("setup") or examiner.audit.setup
    steps = ["setup()"] if is_declared else []
    steps += [_python_call(examiner, setting) for setting in case.state]
    if steps and call.setup:
        setup = Both(call.setup.julia, f"lambda: [{', '.join(steps)}]")
    check = check_source(call, *_python_source(examiner, case), setup)
    return [check] if len(check) <= _LONGEST_CHECK else []


def _python_call(examiner: Examiner, case: Case) -> str:
    """Return the source of a call in Python."""
    function, args, kwargs = _python_source(examiner, case)
    keywords = (f"{name}={as_source(value)}" for name, value in kwargs.items())
    return f"{function}({', '.join([*map(as_source, args), *keywords])})"


def _python_source(examiner: Examiner, case: Case) -> tuple[str, list[Any], dict[str, Any]]:
    """Return the source of the Python function, and the arguments and keywords that it takes."""
    library, module = examiner.library, examiner.audit.python.__name__
    port = library.port_of(case)
    args, kwargs = port.arguments(case.args, case.kwargs)
    if kwargs.keys() == case.kwargs.keys() and not any(_tagged_in([case.args, dict(case.kwargs)])):
        return port.target.name, args, kwargs
    rename = f", {spellings(library.rename)}" if spellings(library.rename) else ""
    function = f"parity.by_fields({module}, {port.target.name}{rename})"
    return function, *port.in_own_containers(case.args, case.kwargs)


def test_of(audit: Audit) -> str:
    """Return the test that keeps an audit, and how to record it."""
    name = audit.python.__name__
    parts = [f'"{Path(audit.julia).as_posix()}"', name]
    if audit.drivers:
        names = ", ".join(f'"{Path(driver).as_posix()}"' for driver in audit.drivers)
        parts.append(f"drivers=[{names}]")
    if audit.seconds != DEFAULT_SECONDS:
        parts.append(f"seconds={audit.seconds:g}")
    return (
        "To keep it, put this in a test file here, and run pytest --julia=update:\n\n"
        f"import {name}\n\n"
        f"def test_audit(julia_parity):\n    julia_parity.audit({', '.join(parts)})"
    )
