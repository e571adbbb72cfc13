"""What an audit is asked, what it learns of the Julia library, and the calls that it makes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypedDict

from parity.engine.calls import CheckOptions
from parity.values import codec
from parity.values.both import Both
from parity.values.kinds import Record
from parity.values.names import Rename

DEFAULT_SECONDS = 60


class AuditOptions(TypedDict, total=False):
    """The options of `julia_parity.audit`, whose docstring explains them."""

    drivers: Sequence[str | Path]
    functions: Mapping[str, CheckOptions]
    skip: Mapping[str, str]
    seconds: float
    setup: Both | None
    rename: Rename
    random: str | None


@dataclass(frozen=True)
class Audit:
    """The two libraries, and all that the user has declared about them."""

    julia: str  # a file or a package
    python: ModuleType
    drivers: Sequence[str | Path] = ()
    functions: Mapping[str, CheckOptions] = field(default_factory=dict)
    skip: Mapping[str, str] = field(default_factory=dict)
    seconds: float = DEFAULT_SECONDS
    setup: Both | None = None
    rename: Rename = field(default_factory=dict)
    random: str | None = None


class Parameter(NamedTuple):
    """One parameter of a Julia method."""

    name: str
    type: str  # as it is written
    is_keyword: bool
    has_default: bool


class Method(NamedTuple):
    """One definition of a Julia function."""

    file: str
    line: int
    parameters: tuple[Parameter, ...]

    @property
    def positional(self) -> list[Parameter]:
        """The parameters that are no keywords."""
        return [parameter for parameter in self.parameters if not parameter.is_keyword]


@dataclass
class Survey:
    """What the Julia library defines. A path, such as "Bonds.price", names each thing."""

    methods: dict[str, list[Method]]
    structs: dict[str, list[str]]  # with their fields
    enums: dict[str, list[str]]  # with their members
    choices: list[Any]  # the strings, Symbols and integers that it looks for

    def name_of(self, path: str) -> str:
        """Return a function's name, or its path where another function has that name too."""
        name = last_name(path)
        return name if self._name_counts[name] < 2 else path

    @cached_property
    def _name_counts(self) -> dict[str, int]:
        names = [last_name(path) for path in self.methods]
        return {name: names.count(name) for name in names}


@dataclass(frozen=True, eq=False)
class Case:
    """One call of a Julia function, on plain values that may be tagged as in objects.py."""

    path: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    state: tuple["Case", ...] = ()  # the calls that set the library's globals first
    is_driven: bool = False  # a driver made it, and it is no variation
    # Only a search for inputs needs the rest.
    names: tuple[str, ...] = ()  # of the positional parameters
    default_args: tuple[Any, ...] = ()  # of those that were not passed
    default_kwargs: Mapping[str, Any] = field(default_factory=dict)

    @property
    def inputs(self) -> Record:
        """The arguments, as the engine takes them."""
        return Record(args=self.args, kwargs=Record(self.kwargs))

    @cached_property
    def key(self) -> str:
        """Text that only an equal call has."""
        inputs = codec.encode([list(self.args), dict(sorted(self.kwargs.items()))])
        return f"{self.state_key}{self.path}{inputs}"

    @property
    def state_key(self) -> str:
        """Text that only calls in an equal state have."""
        return "".join(setting.key for setting in self.state)


def last_name(path: str) -> str:
    """Return the name at the end of a path: "+" for "Base.:+", and "Sum" for "Lib.Sum{Float64}"."""
    return path.partition("{")[0].rpartition(".")[2].strip(":()")


def in_one_line(error: Exception) -> str:
    """Return an error's message as a reason that fits into a list."""
    return "; ".join(line.strip() for line in str(error).splitlines())
