"""Run every subject and GLM.jl on every case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from parity.compare.numbers import shared_digits
from parity.errors import ParityError, RecordingError
from parity.julia.session import Julia
from parity.regression import glm, goldens
from parity.regression.cases import Case
from parity.regression.subjects import Outcome, Subject


@dataclass
class Row:
    case: Case
    outcomes: dict[str, Outcome]  # by subject, with GLM.jl last if it took part

    @property
    def agreement(self) -> float | None:
        """The fewest digits that any subject shares with GLM.jl, in what can be decided."""
        theirs = self.outcomes[glm.NAME].decidable if glm.NAME in self.outcomes else {}
        return min(
            (
                shared_digits(each.value, theirs[name].value)
                for subject, outcome in self.outcomes.items()
                for name, each in outcome.decidable.items()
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
        compared = {
            name
            for row in self.rows
            for each in self.subjects
            for name in row.outcomes[each.name].judgements
        }
        return [name for name in self.rows[0].case.truth.exact if name not in compared]


def check(
    cases: Sequence[Case],
    subjects: list[Subject],
    julia: Julia | None,
    command: str,
    *,
    is_stored: bool,
) -> Report:
    """Without `julia`, GLM.jl's answers come from the recordings, which only stored cases have."""
    rows = [Row(case, {subject.name: subject.run(case) for subject in subjects}) for case in cases]
    report = Report(rows, subjects, command, is_stored)
    _require_a_comparison(report)
    results = _add_glm(report, julia)
    if is_stored and subjects[0].is_ours:
        _add_goldens(report, results)
    return report


def _require_a_comparison(report: Report) -> None:
    for subject in report.subjects:
        outcomes = [row.outcomes[subject.name] for row in report.rows]
        if not any(each.judgements or each.raised for each in outcomes):
            raise ParityError(
                f"nothing was compared: {subject.name} must return a mapping or an object with "
                f"some of {', '.join(report.not_compared)}"
            )
        if not subject.is_ours and not any(
            each.failures or each.judgements.keys() - each.excused for each in outcomes
        ):
            raise ParityError(
                "nothing was compared: conventions differ on two rows, constant y, missing values, "
                "the t of a perfect fit and squares that overflow, and this data has only those"
            )


def _add_glm(report: Report, julia: Julia | None) -> dict[Case, Any]:
    results, recorded_from = {}, set()
    for row in report.rows:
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
            if not case.truth.is_odd
        ],
    }
    for name, found in checks.items():
        report.problems += [difference for differences in found for difference in differences]
        if found and not any(found):
            report.held.append(name)
