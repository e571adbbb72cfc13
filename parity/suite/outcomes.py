"""What one subject did on one case."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from parity.referee.truth import Judgement, Verdict

RAISED = "raised"  # stands among the quantities' names for an exception


@dataclass(frozen=True)
class Outcome:
    judgements: dict[str, Judgement]
    raised: str | None = None
    absent: tuple[str, ...] = ()  # quantities that the subject gives on other data
    excused: frozenset[str] = frozenset()  # faults that are reported, but don't fail

    def excusing(self, is_excused: Callable[[str], bool]) -> "Outcome":
        return replace(self, excused=frozenset(filter(is_excused, self.faults)))

    @property
    def faults(self) -> list[str]:
        """What is not right, worst first, whether or not it is excused."""
        failing = [name for name, each in self.judgements.items() if each.verdict.fails]
        failing.sort(
            key=lambda name: (
                self.judgements[name].ill_conditioned,  # the subject's own faults first
                -self.judgements[name].verdict,
                name.endswith(("_t", "_p", "_lower", "_upper")),  # causes before their effects
                name != "slope",
                self.judgements[name].digits or 0,
            )
        )
        absent = sorted(self.absent, key=lambda name: name != "slope")
        return failing + [RAISED] * (self.raised is not None) + absent

    @property
    def failures(self) -> list[str]:
        return [name for name in self.faults if name not in self.excused]

    @property
    def verdict(self) -> Verdict:
        """The worst. Noise around a zero counts only if there is nothing else."""
        if self.raised is not None or self.absent:
            return Verdict.WRONG
        return max(
            (
                each.verdict
                for each in self.judgements.values()
                if each.verdict != Verdict.UNDECIDABLE or each.digits is not None
            ),
            default=Verdict.UNDECIDABLE,
        )

    @property
    def digits(self) -> float | None:
        """The fewest correct digits of any quantity."""
        return min(
            (each.digits for each in self.judgements.values() if each.digits is not None),
            default=None,
        )
