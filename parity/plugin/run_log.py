"""What a pytest run has to report, in a form that pytest-xdist can pass between processes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from parity.report.results import Row


@dataclass
class RunLog:
    """The checks of a run or of a part of it, and the lines of its summary."""

    rows: list[Row] = field(default_factory=list)  # kept only if a report is to be written
    failures: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # of the checks that were made
    not_run: list[str] = field(default_factory=list)
    recorded: list[str] = field(default_factory=list)
    times: list[str] = field(default_factory=list)
    unused_recordings: list[str] = field(default_factory=list)

    def extend(self, other: "RunLog") -> None:
        """Add all of another log's entries."""
        for name, entries in vars(other).items():
            getattr(self, name).extend(entries)

    def to_plain(self) -> dict[str, Any]:
        """Return the log as built-in types."""
        return vars(self) | {"rows": [row.to_plain() for row in self.rows]}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> Self:
        """Return the log that `to_plain` gave this for, or an empty one for an empty mapping."""
        rows = [Row.from_plain(row) for row in plain.get("rows", ())]
        return cls(**{**plain, "rows": rows})
