"""Run every subject and GLM.jl on every case."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from parity.compare.numbers import shared_digits
from parity.errors import RecordingError
from parity.julia.session import Julia
from parity.paths import command_line
from parity.report.results import Report, Row, Verdict
from parity.report.text import printable
from parity.suite import explain, glm, goldens
from parity.suite.cases import BaseCase, Case
from parity.suite.coverage import Coverage
from parity.suite.subjects import Subject

_TOLERANCES = (
    "Each value may lie where a backward-stable algorithm could put it on that data.",
    "It is right only with 6 correct digits, and fails if it is off by over 1e-3.",
)
_TO_THE_BIT = "must be correctly rounded, with 11 digits in p-values and intervals."
_OUR_TOLERANCES = (
    f"precise {_TO_THE_BIT}",
    *(f"describe, {name}: 9 digits or {rule}" for name, rule in goldens.DESCRIPTION_RULES.items()),
)


def check(
    cases: Sequence[BaseCase],
    subjects: Sequence[Subject],
    julia: Julia | None,
    command: str,
    *,
    is_stored: bool,
) -> Report:
    """Without `julia`, GLM.jl's answers come from the recordings, which only stored cases have.

    `command` repeats the run. The report has a row for each case, in their order.
    """
    outcomes = {subject.name: subject.run_all(cases) for subject in subjects}
    rows = {
        case: case.row({name: by_case[index] for name, by_case in outcomes.items()})
        for index, case in enumerate(cases)
    }
    report = Report(command, list(rows.values()), julia_subject=glm.NAME)
    held: list[str] = []  # further checks that passed
    results, source = _add_glm(report, rows, julia, held, is_stored=is_stored)
    lines = [case for case in cases if isinstance(case, Case)]
    if is_stored and subjects[0].is_ours:
        _add_goldens(report, lines, results, held)
    for row in report.rows:
        _explain_failures(row, command, is_stored=is_stored)
    _add_coverage(report, [_coverage(report, cases, subject) for subject in subjects])
    if not is_stored:
        report.facts.append(printable(cases[0].about))
    report.facts.append(f"{glm.NAME}: {source}")
    report.json_keys = {"glm": source}
    ours = _OUR_TOLERANCES if lines else (f"{subjects[0].name} {_TO_THE_BIT}",)
    report.tolerances = [*_TOLERANCES, *ours] if subjects[0].is_ours else list(_TOLERANCES)
    report.known_faults = _known_faults(rows)
    report.summary = _summary(report, held)
    return report


def require_evidence(
    report: Report, cases: Sequence[BaseCase], subjects: Sequence[Subject]
) -> None:
    """Refuse to hold merely because nothing could fail."""
    coverages = [_coverage(report, cases, subject) for subject in subjects]
    if report.holds and not any(coverage.deciding_cases for coverage in coverages):
        coverages[0].require_evidence(subjects[0].name)


def _coverage(report: Report, cases: Sequence[BaseCase], subject: Subject) -> Coverage:
    outcomes = (row.outcomes[subject.name] for row in report.rows)
    return Coverage.of(dict(zip(cases, outcomes, strict=True)))


def _add_coverage(report: Report, coverages: Sequence[Coverage]) -> None:
    names = coverages[0].not_compared
    report.not_compared = [
        name for name in names if all(name in coverage.not_compared for coverage in coverages)
    ]
    by_subject = zip(report.subjects, coverages, strict=False)  # GLM.jl comes last, and has none
    report.not_decided = {
        name: coverage.not_decided for name, coverage in by_subject if coverage.not_decided
    }


def _add_glm(
    report: Report,
    rows: Mapping[BaseCase, Row],
    julia: Julia | None,
    held: list[str],
    *,
    is_stored: bool,
) -> tuple[dict[BaseCase, Any], str]:
    """Its answers, and where they came from."""
    results, recorded_from, source = {}, set(), "not compared; add --live"
    cases = list(filter(glm.takes_part, rows))
    if not cases:
        return {}, "not asked on long cases, or with precision weights"
    for case in cases:
        if julia:
            answer = glm.ask(julia, case)
            results[case], source = answer.value, f"live, {answer.origin.versions}"
        if is_stored:
            try:
                recording = glm.recorded(case)
            except RecordingError as error:
                report.problems.append(str(error))
            else:
                recorded_from.add(str(recording.versions))
                results.setdefault(case, recording.result)
                stored = (
                    glm.outcome(case, recording.result, subject) for subject in glm.subjects(case)
                )
                if julia and (
                    failures := [name for outcome in stored for name in outcome.failures]
                ):
                    report.problems.append(
                        f"the recording of {case.name} is not right in {failures[0]}\n"
                        "Fix it with: parity record"
                    )
        if case in results:
            for name in glm.subjects(case):
                rows[case].outcomes[name] = glm.outcome(case, results[case], name)
            rows[case].agreement = _agreement(rows[case])
    versions = "; ".join(sorted(recorded_from))
    if not julia and is_stored:
        source = f"recorded, {versions}" if versions else "no usable recording"
    elif is_stored and not report.problems:
        is_same_julia = source == f"live, {versions}"
        held.append("the recordings" if is_same_julia else f"the recordings (from {versions})")
    return results, source


def _agreement(row: Row) -> float | None:
    """Only where digits can be counted."""
    theirs = row.outcomes[glm.NAME].given
    pairs = [
        (finding.value, theirs[name].value)
        for subject, outcome in row.outcomes.items()
        for name, finding in outcome.given.items()
        if subject not in glm.SUBJECTS
        and name in theirs
        and None not in (finding.digits, theirs[name].digits)
    ]
    return shared_digits(*zip(*pairs, strict=True)) if pairs else None


def _explain_failures(row: Row, command: str, *, is_stored: bool) -> None:
    only = f" --case {command_line([row.name])}" if is_stored else ""
    for name in [name for name, outcome in row.outcomes.items() if outcome.failures]:
        row.outcomes[name] = explain.with_rulings(row, name)
        cure = f"\n  {glm.CURE}" if name in glm.SUBJECTS and not is_stored else ""
        message = (
            f"{name} on {printable(row.name)}: {explain.evidence(row, name)}{cure}\n"
            f"  repeat: {command}{only}"
        )
        row.outcomes[name] = replace(row.outcomes[name], message=message)


def _known_faults(rows: Mapping[BaseCase, Row]) -> list[str]:
    cases = defaultdict(list)
    for case, row in rows.items():
        theirs = [outcome for name, outcome in row.outcomes.items() if name in glm.SUBJECTS]
        for fault in case.glm_faults if theirs else ():
            shows = any(fault.rule in outcome.excused.values() for outcome in theirs)
            cases[fault.rule].append(case.name if shows else f"{case.name} (not this time)")
    return [
        f"Known fault of {glm.NAME} on {', '.join(names)}: {rule.reason}"
        for rule, names in cases.items()
    ]


def _summary(report: Report, held: Sequence[str]) -> str:
    verdicts = [
        finding.verdict for *_, outcome in report.outcomes() for finding in outcome.given.values()
    ]
    also = f" Also checked: {'; '.join(held)}." if held else ""
    return (
        f"{len(verdicts)} values judged, {verdicts.count(Verdict.UNDECIDABLE)} undecidable.{also}"
    )


def _add_goldens(
    report: Report, cases: Sequence[Case], results: dict[BaseCase, Any], held: list[str]
) -> None:
    checks = {
        "the article's 4 printed summaries": [
            goldens.printed_differences(case) for case in cases if case.name == "article"
        ],
        "describe against StatsBase.jl": [
            goldens.description_differences(case, results[case])
            for case in cases
            if case in results and goldens.describes_alike(case)
        ],
    }
    for name, by_case in checks.items():
        report.problems += [difference for differences in by_case for difference in differences]
        if by_case and not any(by_case):
            held.append(name)
