"""Who is right about one field, and the evidence."""

import enum
from dataclasses import dataclass, field
from typing import NamedTuple


class Blame(enum.StrEnum):
    """The cause of a failure. Only a referee or the BigFloat run gives any of the first three."""

    JULIA_IS_RIGHT = "Julia is right"
    PYTHON_IS_RIGHT = "Python is right"
    BOTH_ARE_WRONG = "both are wrong"
    ROUNDING_IN_JULIA = "rounding in Julia"
    ROUNDING_IN_PYTHON = "rounding in Python"
    ILL_CONDITIONED = "ill-conditioned"
    NOT_ROUNDING = "not rounding"
    UNKNOWN = "unknown"


class Ruling(NamedTuple):
    """The blame for one field, with the evidence for it."""

    verdict: Blame
    evidence: str
    exact: complex | None = None  # the referee's value for the element that was judged

    def __str__(self) -> str:
        return f"verdict: {self.verdict}; {self.evidence}"


@dataclass
class OracleOpinion:
    """What the oracle says of one trial. It is empty if there is no oracle."""

    rulings: dict[str, Ruling] = field(default_factory=dict)  # on each field that fails
    judged_fields: set[str] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)
