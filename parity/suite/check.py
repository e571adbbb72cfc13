"""Run every subject and GLM.jl on every case, and build the report."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from multiprocessing.pool import ThreadPool
from typing import Any

from parity.compare.numbers import shared_digits
from parity.errors import RecordingError
from parity.julia.answers import Answer
from parity.julia.session import Julia
from parity.paths import command_line
from parity.report.results import Report, Row, Verdict
from parity.report.text import printable
from parity.suite import explain, glm, goldens
from parity.suite.cases import Case, CaseOrigin
from parity.suite.coverage import Coverage
from parity.suite.families import family_of
from parity.suite.releases import Release, release_of
from parity.suite.subjects import OurSubject, Subject

_TOLERANCES = (
    "Each value may lie where a backward-stable algorithm could put it on that data.",
    "It is right only with 6 correct digits, and fails if it is off by over 1e-3.",
)
_NOT_ASKED = "not asked on long cases, or with precision weights"
_TO_THE_BIT = "must be correctly rounded, with 11 digits in p-values and intervals."
_VARIANT_TOLERANCES = (
    f"precise {_TO_THE_BIT}",
    *(f"describe, {name}: 9 digits or {rule}" for name, rule in goldens.DESCRIPTION_RULES.items()),
)


@dataclass
class _GlmResults:
    """GLM.jl's results on the cases of one check."""

    source: str  # where they came from, in the report's words
    by_case: dict[Case, Any] = field(default_factory=dict)
    releases: dict[Case, Release] = field(default_factory=dict)  # which gave each result
    versions: str = ""  # of Julia and its packages
    problems: list[str] = field(default_factory=list)  # with the recordings
    also_checked: list[str] = field(default_factory=list)


def check(
    cases: Sequence[Case], subjects: Sequence[Subject], julia: Julia | None, command: str
) -> Report:
    """Return a report with a row for each case, in their order.

    The cases are of one family, and either all stored or all the user's. Without `julia`, GLM.jl's
    answers come from the recordings, which only stored cases have. `command` repeats the run.
    """
    is_stored = cases[0].origin == CaseOrigin.STORED
    if julia:
        # Julia answers while the subjects run. Unlike an executor's, this thread holds up no exit.
        with ThreadPool(1) as pool:
            asking = pool.apply_async(glm.ask_all, (julia, cases))
            rows = _run_subjects(cases, subjects)
            results = _live_results(asking.get(), is_stored=is_stored)
    else:
        rows = _run_subjects(cases, subjects)
        results = _recorded_results(cases, is_stored=is_stored)
    for case, result in results.by_case.items():
        _add_glm_outcomes(rows[case], case, result, results.releases[case])
    for row in rows.values():
        _explain_failures(row, command, is_stored=is_stored)

    report = Report(
        command,
        list(rows.values()),
        julia_subject=glm.NAME,
        tolerances=list(_TOLERANCES),
        known_faults=_known_faults(rows, results.releases),
        problems=list(results.problems),
        json_keys={"glm": results.source},
    )
    if not is_stored:
        report.facts.append(printable(cases[0].about))
    report.facts.append(f"{glm.NAME}: {results.source}")
    _add_coverage(report, cases, subjects)

    also_checked = list(results.also_checked)
    is_ours = isinstance(subjects[0], OurSubject)
    if is_ours and cases[0].is_model:
        report.tolerances.append(f"{subjects[0].name} {_TO_THE_BIT}")
    elif is_ours:
        report.tolerances += _VARIANT_TOLERANCES
        if is_stored:
            passed, differences = goldens.compare_all(cases, results.by_case)
            also_checked += passed
            report.problems += differences
    report.summary = _summary(report, also_checked)
    return report


def require_evidence(report: Report, cases: Sequence[Case], subjects: Sequence[Subject]) -> None:
    """Raise ParityError if the report holds merely because nothing could fail."""
    coverages = [_coverage(report, cases, subject) for subject in subjects]
    if report.holds and not any(coverage.deciding_cases for coverage in coverages):
        coverages[0].require_evidence(subjects[0].name)


def _run_subjects(cases: Sequence[Case], subjects: Sequence[Subject]) -> dict[Case, Row]:
    """Return each case's row, with the outcomes of the subjects."""
    outcomes = {subject.name: subject.run_all(cases) for subject in subjects}
    return {
        case: case.report_row({name: by_case[index] for name, by_case in outcomes.items()})
        for index, case in enumerate(cases)
    }


def _recorded_results(cases: Sequence[Case], *, is_stored: bool) -> _GlmResults:
    """Return GLM.jl's results on those of the cases that have a recording."""
    on_record = list(filter(glm.is_recorded, cases))
    if not on_record:
        return _GlmResults(_NOT_ASKED)
    return _read_recordings(on_record) if is_stored else _GlmResults("not compared; add --live")


def _live_results(answers: Mapping[Case, Answer], *, is_stored: bool) -> _GlmResults:
    """Return live GLM.jl's results, with what is found of any recordings of the same cases."""
    if not answers:
        return _GlmResults(_NOT_ASKED)
    *_, versions = (answer.origin.versions for answer in answers.values())
    by_case = {case: answer.value for case, answer in answers.items()}
    releases = dict.fromkeys(answers, release_of(versions))
    live = _GlmResults(f"live, {versions}", by_case, releases, str(versions))
    on_record = list(filter(glm.is_recorded, answers))
    if is_stored and on_record:  # the report shows the live results, so these are judged here
        recorded = _read_recordings(on_record, must_be_right=True)
        if recorded.problems:
            live.problems = recorded.problems
        elif recorded.versions == live.versions:
            live.also_checked = ["the recordings"]
        else:
            live.also_checked = [f"the recordings (from {recorded.versions})"]
    return live


def _read_recordings(cases: Sequence[Case], *, must_be_right: bool = False) -> _GlmResults:
    """Return the recorded results, with a problem for each recording that is unusable.

    With `must_be_right`, an undeclared fault in a recording is a problem too.
    """
    by_case, releases, problems, all_versions = {}, {}, [], set()
    for case in cases:
        try:
            recording = glm.recorded(case)
        except RecordingError as error:
            problems.append(str(error))
            continue
        by_case[case] = recording.result
        releases[case] = release_of(recording.versions)
        all_versions.add(str(recording.versions))
        if must_be_right and (problem := glm.recording_problem(case, recording)):
            problems.append(problem)
    versions = "; ".join(sorted(all_versions))
    source = f"recorded, {versions}" if versions else "no usable recording"
    return _GlmResults(source, by_case, releases, versions, problems)


def _add_glm_outcomes(row: Row, case: Case, result: Any, release: Release) -> None:
    """Add to a case's row GLM.jl's outcomes, its declared faults and its agreement."""
    for name in family_of(case).glm_subjects:
        row.outcomes[name] = glm.outcome(case, result, release, name)
    reasons = [fault.rule.reason for fault in case.glm_faults.get(release, ())]
    row.json_keys = {**row.json_keys, "glm_fault": " ".join(reasons) or None}
    row.agreement = _agreement(row)


def _agreement(row: Row) -> float | None:
    """Return the fewest digits that a subject shares with GLM.jl, where digits can be counted."""
    theirs = row.outcomes[glm.NAME].given
    pairs = [
        (finding.value, theirs[name].value)
        for subject, outcome in row.outcomes.items()
        if subject not in glm.SUBJECTS
        for name, finding in outcome.given.items()
        if name in theirs and finding.digits is not None and theirs[name].digits is not None
    ]
    return shared_digits(*zip(*pairs, strict=True)) if pairs else None


def _explain_failures(row: Row, command: str, *, is_stored: bool) -> None:
    """Give each failing outcome its rulings, and a message that says how to repeat it."""
    if is_stored:
        command += f" --case {command_line([row.name])}"
    failing = [name for name, outcome in row.outcomes.items() if outcome.failures]
    for name in failing:
        row.outcomes[name] = explain.with_rulings(row, name)
        lines = [f"{name} on {printable(row.name)}: {explain.evidence(row, name)}"]
        if name in glm.SUBJECTS and not is_stored:
            lines.append(glm.CURE)
        lines.append(f"repeat: {command}")
        row.outcomes[name] = replace(row.outcomes[name], message="\n  ".join(lines))


def _known_faults(rows: Mapping[Case, Row], releases: Mapping[Case, Release]) -> list[str]:
    """Return a line for each declared fault of GLM.jl, naming the cases that declare it."""
    cases = defaultdict(list)
    for case, release in releases.items():
        theirs = [outcome for name, outcome in rows[case].outcomes.items() if name in glm.SUBJECTS]
        for fault in case.glm_faults.get(release, ()):
            shows = any(fault.rule in outcome.excused.values() for outcome in theirs)
            cases[fault.rule].append(case.name if shows else f"{case.name} (not this time)")
    return [
        f"Known fault of {glm.NAME} on {', '.join(names)}: {rule.reason}"
        for rule, names in cases.items()
    ]


def _coverage(report: Report, cases: Sequence[Case], subject: Subject) -> Coverage:
    outcomes = (row.outcomes[subject.name] for row in report.rows)
    return Coverage.of(dict(zip(cases, outcomes, strict=True)))


def _add_coverage(report: Report, cases: Sequence[Case], subjects: Sequence[Subject]) -> None:
    """List in the report what no subject gave, and what was never decided for each."""
    coverages = {subject.name: _coverage(report, cases, subject) for subject in subjects}
    report.not_compared = [
        kind
        for kind in cases[0].truth.kinds
        if all(kind in coverage.not_compared for coverage in coverages.values())
    ]
    report.not_decided = {
        name: coverage.not_decided for name, coverage in coverages.items() if coverage.not_decided
    }


def _summary(report: Report, also_checked: Sequence[str]) -> str:
    """Count the values that were judged, and name the further checks that passed."""
    verdicts = [
        finding.verdict for *_, outcome in report.outcomes() for finding in outcome.given.values()
    ]
    summary = f"{len(verdicts)} values judged, {verdicts.count(Verdict.UNDECIDABLE)} undecidable."
    if also_checked:
        summary += f" Also checked: {'; '.join(also_checked)}."
    return summary
