"""Carry out `parity check`, `parity record` and `parity hunt`, given their parsed arguments."""

import argparse
import contextlib
from collections.abc import Iterator, Sequence

from linreg.cli.shared import read_options
from parity.errors import ParityError
from parity.julia.session import Julia
from parity.paths import command_line
from parity.report.results import Report
from parity.report.text import left_out
from parity.suite import baseline, glm
from parity.suite.candidate import Candidate
from parity.suite.cases import Case, stored_lines, stored_models
from parity.suite.check import check, require_evidence
from parity.suite.coverage import Coverage
from parity.suite.families import LINES, MODELS, CaseFamily
from parity.suite.hunt import fixed_cases, hunt
from parity.suite.shrink import FailingCase, reproduction, shrink
from parity.suite.subjects import Subject, our_model, our_variants


def run_check(args: argparse.Namespace, julia: Julia | None) -> Report:
    """Return the report of `parity check`. `julia` is None without `--live`."""
    if not args.data and (args.x or args.y or read_options(args)):
        raise ParityError("-x, -y and the options for reading a file need --data")
    family = MODELS if args.models else LINES
    with _open_subjects(args) as subjects:
        old = baseline.read(args.baseline) if args.baseline else None
        if args.data:
            every_case = [family.from_file(args.data, args.x or (), args.y, read_options(args))]
        else:
            every_case = family.stored(args.case)
        cases = list(filter(subjects[0].takes, every_case))
        unasked = _note_on_unasked(subjects[0], every_case)
        if not cases:
            raise ParityError(f"nothing was compared. {unasked}")

        report = check(cases, subjects, julia, _command_to_repeat(args))
        if unasked:
            report.notes.append(unasked)
        if args.data:
            _add_shrunk_failures(report, cases[0], [*subjects, *_live_subjects(family, julia)])
        elif not args.case:
            report.problems += glm.orphan_problems(every_case)
        if old is not None:
            baseline.compare_with(old, report, cases, subjects)
        require_evidence(report, cases, subjects)
        return report


def run_record(julia: Julia) -> int:
    """Record GLM.jl on the stored lines and models, print what changed, and return 0."""
    for line in glm.record(julia, [*stored_lines(), *stored_models()]):
        print(line)
    return 0


def run_hunt(args: argparse.Namespace, julia: Julia | None) -> int:
    """Hunt in GLM.jl if there is a `julia`, or else in the subjects, and return the exit code."""
    family = MODELS if args.models else LINES
    if julia:  # what GLM.jl does on the fixed cases is on record
        groups = [family.generated(args.seed, args.examples)]
        return _hunt_in_each(_live_subjects(family, julia), groups, args.seed)
    with _open_subjects(args) as subjects:
        groups = [family.generated(args.seed, args.examples), fixed_cases(family)]
        return _hunt_in_each(subjects, groups, args.seed)


def _hunt_in_each(
    subjects: Sequence[Subject | glm.LiveGlm], groups: Sequence[Sequence[Case]], seed: int
) -> int:
    """Print what a hunt finds in each subject, and return 1 if any has a fault, or else 0."""
    code = 0
    for subject in subjects:
        result = hunt(subject, groups)
        if isinstance(result, FailingCase):
            print(reproduction(subject, result))
            code = 1
            continue
        if not result:
            raise ParityError(f"nothing was compared: {subject.name} takes none of the datasets")
        coverage = Coverage.of(result)
        coverage.require_evidence(subject.name)
        print(f"{subject.name}: no fault in {coverage.deciding_cases} datasets (seed {seed})")
        for line in left_out(coverage.not_compared, {subject.name: coverage.not_decided}):
            print(line)
        if unasked := _note_on_unasked(subject, [case for cases in groups for case in cases]):
            print(unasked)
    return code


@contextlib.contextmanager
def _open_subjects(args: argparse.Namespace) -> Iterator[list[Subject]]:
    """Yield the `--candidate`, whose process lasts for the block, or else linreg's regressions."""
    if args.candidate:
        with Candidate(args.candidate) as candidate:
            yield [Subject(args.candidate, candidate)]
    else:
        yield [our_model()] if args.models else our_variants()


def _live_subjects(family: CaseFamily, julia: Julia | None) -> list[glm.LiveGlm]:
    """Return each way of calling GLM.jl on this family, or none if there is no Julia."""
    return [glm.LiveGlm(name, julia) for name in family.glm_subjects] if julia else []


def _note_on_unasked(subject: Subject | glm.LiveGlm, cases: Sequence[Case]) -> str | None:
    """Say how many cases have weights that the subject doesn't take, or return None for none."""
    skipped = [case for case in cases if not subject.takes(case)]
    if not skipped:
        return None
    needs = " or ".join(sorted({name for case in skipped for name in case.row_weights}))
    return f"Not asked on {len(skipped)} of {len(cases)} datasets: {subject.name} takes no {needs}"


def _add_shrunk_failures(
    report: Report, case: Case, subjects: Sequence[Subject | glm.LiveGlm]
) -> None:
    """Note in a report of one case the smallest part of its data on which each subject fails."""
    (row,) = report.rows
    for subject in subjects:
        outcome = row.outcomes[subject.name]
        if outcome.failures:
            smallest = shrink(subject, FailingCase(case, outcome))
            report.notes.append(f"Shrunk: {reproduction(subject, smallest)}\n")


def _command_to_repeat(args: argparse.Namespace) -> str:
    """Return the command that judges the same subjects on the same data, less any `--case`."""
    words = ["parity", "check"]
    if args.models:
        words.append("--models")
    if args.live:
        words.append("--live")
    given = {"--candidate": args.candidate, "--data": args.data, "-x": args.x, "-y": args.y}
    given |= {"--" + name.replace("_", "-"): value for name, value in read_options(args).items()}
    for option, value in given.items():
        words += _option_words(option, value)
    return command_line(words)


def _option_words(option: str, value: object) -> list[str]:
    """Return the words that give an option this value, or each value of a list."""
    if value is None:
        return []
    if isinstance(value, list):
        return [word for item in value for word in _option_words(option, item)]
    if str(value).startswith("-"):  # alone, it would be taken for an option
        return [f"{option}={value}"]
    return [option, str(value)]
