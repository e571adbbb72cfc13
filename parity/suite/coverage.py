"""Work out how much of a subject a run has really put to the test."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from parity.errors import ParityError
from parity.referee.regression.truth import COUNTS, kind_of
from parity.report.results import Outcome
from parity.suite.cases import Case
from parity.suite.conventions import shown_right


class Coverage(NamedTuple):
    """What a run left untested in one subject, by kind of quantity."""

    not_compared: list[str]  # never given
    not_decided: list[str]  # given, but never shown to be right or wrong
    deciding_cases: int  # how many had something right besides the counts of rows
    refusal: str | None  # the first exception that the subject raised

    @classmethod
    def of(cls, outcomes: Mapping[Case, Outcome]) -> Self:
        """Return the coverage of one subject's outcomes."""
        kinds = next(iter(outcomes)).truth.kinds
        right = [shown_right(case, outcome) for case, outcome in outcomes.items()]
        given = {kind_of(name) for outcome in outcomes.values() for name in outcome.given}
        failing = [outcome.failures for outcome in outcomes.values()]
        decided = {kind_of(name) for names in (*right, *failing) for name in names}
        refusals = (outcome.raised for outcome in outcomes.values() if outcome.raised)
        return cls(
            not_compared=[kind for kind in kinds if kind not in given],
            not_decided=[kind for kind in kinds if kind in given and kind not in decided],
            deciding_cases=sum(1 for names in right if names - COUNTS),
            refusal=next(refusals, None),
        )

    def require_evidence(self, subject: str) -> None:
        """Raise ParityError, saying why, unless some case showed the subject to be right."""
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
