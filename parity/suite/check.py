"""Run every subject and GLM.jl on every case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from parity.compare.numbers import shared_digits
from parity.errors import RecordingError
from parity.julia.session import Julia
from parity.suite import glm, goldens
from parity.suite.cases import Case
from parity.suite.coverage import Coverage
from parity.suite.outcomes import Outcome
from parity.suite.subjects import Subject


@dataclass
class Row:
    case: Case
    outcomes: dict[str, Outcome]  # by subject, with GLM.jl last if it took part

    @property
    def agreement(self) -> float | None:
        """The fewest digits that any subject shares with GLM.jl, where digits can be counted."""
        theirs = self.outcomes[glm.NAME].judgements if glm.NAME in self.outcomes else {}
        return min(
            (
                shared_digits(each.value, theirs[name].value)
                for subject, outcome in self.outcomes.items()
                for name, each in outcome.judgements.items()
                if subject != glm.NAME
                and name in theirs
                and None not in (each.digits, theirs[name].digits)
            ),
            default=None,
        )


@dataclass
class Report:
    rows: list[Row]
    subjects: list[Subject]
    command: str  # repeats the run; a stored case adds --case to it
    is_stored: bool
    glm_source: str = "not compared; add --live"
    held: list[str] = field(default_factory=list)  # further checks that passed
    problems: list[str] = field(default_factory=list)  # and those that failed
    notes: list[str] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        outcomes = (outcome for row in self.rows for outcome in row.outcomes.values())
        return not self.problems and not any(outcome.failures for outcome in outcomes)

    @property
    def not_compared(self) -> list[str]:
        coverages = [self._coverage(subject) for subject in self.subjects]
        names = coverages[0].not_compared
        return [name for name in names if all(name in each.not_compared for each in coverages)]

    @property
    def not_decided(self) -> dict[str, list[str]]:
        undecided = {each.name: self._coverage(each).not_decided for each in self.subjects}
        return {subject: names for subject, names in undecided.items() if names}

    def require_evidence(self) -> None:
        """Refuse to hold merely because nothing could fail."""
        for subject in self.subjects:
            if self.holds and not subject.is_ours:
                self._coverage(subject).require_evidence(subject.name)

    def _coverage(self, subject: Subject) -> Coverage:
        return Coverage.of({row.case: row.outcomes[subject.name] for row in self.rows})


def check(
    cases: Sequence[Case],
    subjects: list[Subject],
    julia: Julia | None,
    command: str,
    *,
    is_stored: bool,
) -> Report:
    """Without `julia`, GLM.jl's answers come from the recordings, which only stored cases have."""
    outcomes = {subject.name: subject.run_all(cases) for subject in subjects}
    rows = [
        Row(case, {name: each[index] for name, each in outcomes.items()})
        for index, case in enumerate(cases)
    ]
    report = Report(rows, subjects, command, is_stored)
    results = _add_glm(report, julia)
    if is_stored and subjects[0].is_ours:
        _add_goldens(report, results)
    return report


def _add_glm(report: Report, julia: Julia | None) -> dict[Case, Any]:
    results, recorded_from = {}, set()
    rows = [row for row in report.rows if glm.takes_part(row.case)]
    if not rows:
        report.glm_source = "not asked on the long cases"
        return {}
    for row in rows:
        if julia:
            answer = glm.ask(julia, row.case)
            results[row.case], report.glm_source = answer.value, f"live, {answer.origin.versions}"
        if report.is_stored:
            try:
                recording = glm.recorded(row.case)
            except RecordingError as error:
                report.problems.append(str(error))
            else:
                recorded_from.add(str(recording.versions))
                results.setdefault(row.case, recording.result)
                if julia and (failures := glm.outcome(row.case, recording.result).failures):
                    report.problems.append(
                        f"the recording of {row.case.name} is not right in {failures[0]}\n"
                        "Fix it with: parity record"
                    )
        if row.case in results:
            row.outcomes[glm.NAME] = glm.outcome(row.case, results[row.case])
    versions = "; ".join(sorted(recorded_from))
    if not julia and report.is_stored:
        report.glm_source = f"recorded, {versions}" if versions else "no usable recording"
    elif report.is_stored and not report.problems:
        other = "" if report.glm_source == f"live, {versions}" else f" (from {versions})"
        report.held.append(f"the recordings{other}")
    return results


def _add_goldens(report: Report, results: dict[Case, Any]) -> None:
    checks = {
        "the article's 4 printed summaries": [
            goldens.printed_differences(row.case)
            for row in report.rows
            if row.case.name == "article"
        ],
        "describe against StatsBase.jl": [
            goldens.description_differences(case, result)
            for case, result in results.items()
            if goldens.describes_alike(case)
        ],
    }
    for name, by_case in checks.items():
        report.problems += [difference for differences in by_case for difference in differences]
        if by_case and not any(by_case):
            report.held.append(name)
