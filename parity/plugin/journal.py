"""What a pytest run has to report. It is plain data, which pytest-xdist can pass on."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

# A check that failed is "caught" if its test did not, as under pytest.raises.
Status = Literal["agrees", "fails", "expected to fail", "caught", "skipped", "unfinished"]


class Note(TypedDict):
    """One check, as plain data from which its row in the report is made."""

    label: str
    about: str
    status: Status
    is_compared: bool  # false if it stopped first, as on a stale recording or an exception
    source: str
    failure: str  # empty if it agrees
    excuse: str  # why that doesn't fail the run
    rules: list[str]
    findings: dict[str, dict[str, Any]]
    unlisted: int
    julia: dict[str, float | str]
    exact: dict[str, float | str]


def begun_note(label: str, about: str) -> Note:
    """Return the note of a check that has begun. It stands if nothing more is heard of that."""
    return Note(
        label=label,
        about=about,
        status="unfinished",
        is_compared=False,
        source="",
        failure="the run was stopped during this check",
        excuse="",
        rules=[],
        findings={},
        unlisted=0,
        julia={},
        exact={},
    )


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
