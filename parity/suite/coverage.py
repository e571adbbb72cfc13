"""How much of a subject a run has really put to the test."""

from collections.abc import Mapping
from typing import NamedTuple

from parity.errors import ParityError
from parity.referee.regression.truth import COUNTS, kind_of
from parity.report.results import Outcome
from parity.suite.cases import BaseCase
from parity.suite.conventions import shown_right


class Coverage(NamedTuple):
    not_compared: list[str]  # never given
    not_decided: list[str]  # given, but never shown to be right or wrong
    deciding_cases: int  # those where more than the number of rows was right
    refusal: str | None  # an exception that was excused

    @classmethod
    def of(cls, outcomes: Mapping[BaseCase, Outcome]) -> "Coverage":
        names = next(iter(outcomes)).truth.kinds
        right = [shown_right(case, outcome) for case, outcome in outcomes.items()]
        given = {kind_of(name) for outcome in outcomes.values() for name in outcome.given}
        decided = set().union(*right, *(outcome.failures for outcome in outcomes.values()))
        decided = set(map(kind_of, decided))
        return cls(
            [name for name in names if name not in given],
            [name for name in names if name in given - decided],
            sum(bool(names - COUNTS) for names in right),
            next((outcome.raised for outcome in outcomes.values() if outcome.raised), None),
        )

    def require_evidence(self, subject: str) -> None:
        if self.deciding_cases:
            return
        if self.not_decided:
            raise ParityError(
                f"nothing was decided: on this data, {', '.join(self.not_decided)} of {subject} "
                "can be called neither right nor wrong; the data is ill-conditioned, or "
                "conventions differ on it"
            )
        if self.refusal:
            raise ParityError(f"nothing was compared: {subject} refused the data ({self.refusal})")
        wanted = [name for name in self.not_compared if name not in COUNTS]
        raise ParityError(
            f"nothing was compared: {subject} must return a mapping or an object with "
            f"some of {', '.join(wanted)}"
        )
