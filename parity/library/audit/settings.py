"""Write a call that sets a library's globals as Julia source."""

import math
from typing import Any

from parity.compare.forms import TAG_KEY
from parity.library.audit.cases import Case
from parity.library.audit.objects import UnfitError


def julia_source(setting: Case) -> str:
    """Return a call as Julia source, or raise UnfitError if an argument is no single value."""

    def source_of(value: Any) -> str:
        match value:
            case None:
                return "nothing"
            case bool() | int() | float() if math.isfinite(value):
                return repr(value).lower()
            case str() if value.isprintable() and not set(value) & set('"\\$'):
                return f'"{value}"'
            case {"<type>": "Symbol", "<value>": name}:
                return f"Symbol({source_of(name)})"
            case {"<value>": str(member)}:
                return ".".join([*value[TAG_KEY].split(".")[:-1], member])
        raise UnfitError("it can't be written as source")

    keywords = (f"{name}={source_of(value)}" for name, value in setting.kwargs.items())
    return f"{setting.path}({', '.join([*map(source_of, setting.args), *keywords])})"
