"""What a pytest run has to report. It is plain data, which pytest-xdist can pass on."""

from dataclasses import dataclass, field
from typing import Any, TypedDict


class Note(TypedDict):
    """One check, as plain data from which its row in the report is made."""

    label: str
    about: str
    source: str
    failure: str  # empty if it holds
    rules: list[str]
    findings: dict[str, dict[str, Any]]
    unlisted: int
    julia: dict[str, float | str]
    exact: dict[str, float | str]


@dataclass
class Journal:
    notes: list[Note] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # of the checks that were made
    not_run: list[str] = field(default_factory=list)
    recorded: list[str] = field(default_factory=list)
    times: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)

    def extend(self, other: dict[str, list[Any]]) -> None:
        """With the `vars` of another."""
        for name, entries in other.items():
            getattr(self, name).extend(entries)
