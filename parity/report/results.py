"""What the suite, the fixture and `parity script` all report: cases, subjects and findings."""

import enum
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from parity.rules import Differs

Value = float | str  # text for what is no real number, or was compared as printed


class Verdict(enum.IntEnum):
    """Only a referee calls a value right or wrong. Without one, it agrees or differs."""

    RIGHT = 0
    AGREES = enum.auto()
    UNDECIDABLE = enum.auto()
    LOSES_DIGITS = enum.auto()
    DIFFERS = enum.auto()
    WRONG = enum.auto()
    RAISED = enum.auto()
    DIED = enum.auto()  # its process ended with no answer
    ABSENT = enum.auto()
    NOT_COMPARED = enum.auto()  # of a whole check, which stopped before it had both results

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")

    @property
    def fails(self) -> bool:
        return self >= Verdict.LOSES_DIGITS


class Finding(NamedTuple):
    """One field of one subject's result."""

    value: float
    verdict: Verdict
    digits: float | None = None  # None where they can't be counted, as around a zero
    error: float | None = None  # absolute
    ill_conditioned: bool = False  # it fails, though a stable algorithm could be as far off
    priority: int = 0  # among faults that are as bad, the lowest is told first
    text: str = ""  # stands for the value, where that is no float
    note: str = ""
    ruling: str = ""  # the line that says who is right
    excuse: Differs | None = None  # with one, a fault is reported but doesn't fail

    @property
    def shown(self) -> Value:
        return self.text or self.value


@dataclass(frozen=True)
class Outcome:
    """What one subject did on one case."""

    findings: Mapping[str, Finding]
    message: str = ""  # how it fails; a check may fail with no field at fault
    unlisted: int = 0  # further fields, none of them worse than those listed
    is_compared: bool = True  # if not, the message says what stopped the check

    def excusing(self, excuse_for: Callable[[str], Differs | None]) -> "Outcome":
        faults = {name: self.findings[name] for name in self.faults}
        excused = {
            name: finding._replace(excuse=excuse_for(name)) for name, finding in faults.items()
        }
        return replace(self, findings={**self.findings, **excused})

    @cached_property
    def given(self) -> dict[str, Finding]:
        return {
            name: finding
            for name, finding in self.findings.items()
            if finding.verdict < Verdict.RAISED
        }

    @property
    def absent(self) -> list[str]:
        return [
            name for name, finding in self.findings.items() if finding.verdict == Verdict.ABSENT
        ]

    @property
    def raised(self) -> str | None:
        findings = self.findings.values()
        return next(
            (finding.text for finding in findings if finding.verdict == Verdict.RAISED), None
        )

    @cached_property
    def faults(self) -> list[str]:
        """What is not right, worst first, whether or not it is excused."""

        def rank(name: str) -> tuple[float, ...]:
            finding = self.findings[name]
            values_first = max(finding.verdict, Verdict.WRONG)
            own_faults_first = finding.ill_conditioned
            return (
                values_first,
                own_faults_first,
                -finding.verdict,
                finding.priority,
                finding.digits or 0,
            )

        return sorted(
            (name for name, finding in self.findings.items() if finding.verdict.fails), key=rank
        )

    @property
    def failures(self) -> list[str]:
        return [name for name in self.faults if not self.findings[name].excuse]

    @property
    def excused(self) -> dict[str, Differs]:
        return {name: excuse for name in self.faults if (excuse := self.findings[name].excuse)}

    @property
    def holds(self) -> bool:
        return not self.failures and not self.message

    @property
    def verdict(self) -> Verdict:
        """The worst. Noise around a zero counts only if there is nothing else."""
        if not self.is_compared:
            return Verdict.NOT_COMPARED
        verdicts = [
            min(finding.verdict, Verdict.WRONG)
            for finding in self.findings.values()
            if finding.verdict != Verdict.UNDECIDABLE or finding.digits is not None
        ]
        if self.message and not self.failures:
            verdicts.append(Verdict.DIFFERS)
        return max(verdicts, default=Verdict.UNDECIDABLE)

    @property
    def digits(self) -> float | None:
        """The fewest of any field."""
        counted = (
            finding.digits for finding in self.findings.values() if finding.digits is not None
        )
        return min(counted, default=None)

    @property
    def digits_of_verdict(self) -> float | None:
        """The fewest of any field that has the worst verdict."""
        verdict = self.verdict
        worst = {name: found for name, found in self.findings.items() if found.verdict == verdict}
        return Outcome(worst).digits


@dataclass
class Row:
    """One case. Each has fields of its own."""

    name: str
    about: str
    outcomes: dict[str, Outcome]  # by subject
    exact: Mapping[str, Value] = field(default_factory=dict)  # by field, where a referee knows
    julia: Mapping[str, Value] = field(default_factory=dict)  # by field, if Julia is no subject
    agreement: float | None = None  # the fewest digits that a subject shares with Julia
    status: str = ""  # what came of a check under pytest, such as "expected to fail"
    excuse: str = ""  # why this case's failure doesn't fail the run
    json_keys: Mapping[str, object] = field(default_factory=dict)  # that only its producer has


@dataclass
class Report:
    title: str
    rows: list[Row] = field(default_factory=list)
    # Set where Julia is itself a subject, and every value is judged against the exact one.
    julia_subject: str | None = None
    summary: str = ""
    source: str = ""  # of Julia's answers, where the conclusion names it
    facts: list[str] = field(default_factory=list)
    tolerances: list[str] = field(default_factory=list)
    known_faults: list[str] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    not_decided: dict[str, list[str]] = field(default_factory=dict)  # by subject
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # failures that belong to no outcome
    ruling: str = ""  # who is right, where one line says it for every failure
    passed: bool | None = None  # overrules the rest, as pytest does when a test expects a failure
    json_keys: Mapping[str, object] = field(default_factory=dict)  # that only its producer has

    def outcomes(self) -> Iterator[tuple[Row, str, Outcome]]:
        return ((row, name, outcome) for row in self.rows for name, outcome in row.outcomes.items())

    @property
    def subjects(self) -> list[str]:
        return list(dict.fromkeys(name for _, name, _ in self.outcomes()))

    @property
    def holds(self) -> bool:
        if self.passed is not None:
            return self.passed
        return not self.problems and all(outcome.holds for _, _, outcome in self.outcomes())

    @property
    def failures(self) -> list[str]:
        """Worst first."""
        failing = [outcome for _, _, outcome in self.outcomes() if outcome.message]
        failing.sort(key=lambda outcome: -outcome.verdict)
        return [*self.problems, *(outcome.message for outcome in failing)]

    @property
    def conclusion(self) -> str:
        summary = f": {self.summary}" if self.summary else ""
        source = f" ({self.source})" if self.source else ""
        return f"{'HOLDS' if self.holds else 'FAILS'}{summary}{source}"
