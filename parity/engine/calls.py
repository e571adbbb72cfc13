"""What a user asks of a check, and what comes of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict, Unpack

from parity.compare.elements import DEFAULT_DIGITS
from parity.compare.fields import Comparison, Rules
from parity.errors import ParityError
from parity.julia.installation import project_of_environment
from parity.recordings.store import Question
from parity.referee.rulings import Ruling
from parity.rules import require_digits
from parity.values.kinds import Record

Refusal = type[BaseException] | str


class Options(TypedDict, total=False):
    """Of `check` and `hunt`. Paths are relative to the test file."""

    kwargs: Mapping[str, Any] | None
    digits: float
    fields: Rules | None  # a Tolerance, Differs or UpTo by field name
    arbiter: bool  # also check a pass against Julia's run in BigFloat
    depends: Sequence[str | Path] | str | Path  # further files that make the recording stale
    oracle: Callable[..., Any] | None  # a third opinion, which judges both sides
    raises: Refusal | tuple[Refusal, ...] | None  # both sides must refuse the input


@dataclass(frozen=True)
class Call:
    reference: str
    port: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    digits: float
    rules: Rules
    arbiter: bool
    depends: Sequence[str | Path]
    oracle: Callable[..., Any] | None = None
    raises: Sequence[Refusal] = ()  # Python's exceptions, and the names of Julia's
    is_hunt: bool = False  # then an example need not throw, nor have every field

    @classmethod
    def of(
        cls,
        reference: str,
        port: Callable[..., Any],
        args: tuple[Any, ...],
        **options: Unpack[Options],
    ) -> Self:
        if unknown := options.keys() - Options.__optional_keys__:
            raise ParityError(f"there is no option {min(unknown)}; a function's own go in kwargs=")
        depends, raises = options.get("depends", ()), options.get("raises") or ()
        return cls(
            reference,
            port,
            args,
            options.get("kwargs") or {},
            options.get("digits", DEFAULT_DIGITS),
            options.get("fields") or {},
            options.get("arbiter", False),
            [depends] if isinstance(depends, str | Path) else depends,
            options.get("oracle"),
            raises if isinstance(raises, tuple) else (raises,),
        )

    def __post_init__(self) -> None:
        require_digits(self.digits)
        for role, function in (("port", self.port), ("oracle", self.oracle or self.port)):
            if not callable(function):
                kind = type(function).__name__
                raise ParityError(f"the {role} must be a function, but it is a {kind}")
        for each in self.raises:
            if not isinstance(each, str) and not (
                isinstance(each, type) and issubclass(each, Exception)
            ):
                raise ParityError(
                    "raises takes a Python exception, the name of a Julia one, or a tuple of "
                    f"them, not {each!r}"
                )

    @property
    def given(self) -> Record:
        return Record(args=self.args, kwargs=Record(self.kwargs))

    @property
    def is_broadcast(self) -> bool:
        return re.search(r"(?::\S+|\))\.$", self.reference) is not None

    def question(self, inputs: Any, folder: Path, project: Path | None) -> Question:
        # An expression may hold colons, and so may a path on Windows.
        match = re.fullmatch(r"(.+?\.jl|\w[\w.]+|.+):(.+)", self.reference, re.S)
        if not match:
            raise ParityError(
                "the reference must be 'file.jl:function' or 'Package:function', "
                f"but it is {self.reference!r}"
            )
        depends = [folder / each for each in self.depends]
        return Question(
            folder, match[1], match[2], inputs, depends, project, project_of_environment()
        )


class Checked(NamedTuple):
    comparison: Comparison
    source: str
    failure: str | None
    left_out: list[str]
    inputs: str  # as a line of text
    rulings: Mapping[str, Ruling]  # by the name of a field that fails
