"""Judge a call in which a side throws."""

from typing import Any

from parity.engine.calls import Call
from parity.values.kinds import Thrown
from parity.values.source import brief

# As with Julia's MethodError, these show that the code is broken, unless the user names them.
_NO_REFUSALS = (
    NameError,
    TypeError,
    AttributeError,
    ImportError,
    SyntaxError,
    RecursionError,
    MemoryError,
    NotImplementedError,
    OSError,
)


def either_throws(julia: Any, python: Any) -> bool:
    return isinstance(julia, Thrown) or isinstance(python, Exception)


def problem(call: Call, julia: Any, python: Any) -> str | None:
    """None if both refuse the input, and with the exceptions that `raises` names."""
    names = [each for each in call.raises if isinstance(each, str)]
    classes = tuple(each for each in call.raises if not isinstance(each, str))
    julia_refuses = isinstance(julia, Thrown) and (julia.kind in names or not names)
    if classes and Exception not in classes:
        python_refuses = isinstance(python, classes)
    else:
        python_refuses = isinstance(python, Exception) and not isinstance(python, _NO_REFUSALS)
    if julia_refuses and python_refuses:
        is_expected = call.raises or call.is_hunt
        return None if is_expected else f"both throw ({julia.kind}); if that is meant, use raises="
    theirs = f"throws {julia.kind}" if isinstance(julia, Thrown) else f"returns {brief(julia)}"
    ours = (
        f"raises {python!r:.200}" if isinstance(python, Exception) else f"returns {brief(python)}"
    )
    return f"Julia {theirs}, and the port {ours}"
