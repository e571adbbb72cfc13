"""What `parity check`, `parity record` and `parity hunt` do."""

import argparse
from collections.abc import Iterator
from functools import partial

from linreg.commands import read_options
from parity.errors import ParityError
from parity.julia.session import Julia
from parity.paths import command_line
from parity.report.results import Outcome, Report
from parity.report.text import left_out
from parity.suite import baseline, glm, shrink
from parity.suite.cases import Case, case_from_file, stored_cases
from parity.suite.check import check, require_evidence
from parity.suite.coverage import Coverage
from parity.suite.subjects import Subject, load_candidate, our_variants


def run_check(args: argparse.Namespace, julia: Julia | None) -> Report:
    old = baseline.read(args.baseline) if args.baseline else None
    options = read_options(args)
    if not args.data and (args.x or args.y or options):
        raise ParityError("-x, -y and the options for reading a file need --data")
    subjects = _subjects(args)
    cases = (
        [case_from_file(args.data, args.x, args.y, options)]
        if args.data
        else stored_cases(args.case)
    )
    report = check(cases, subjects, julia, _command(args), is_stored=not args.data)
    if args.data:
        _add_shrunk_failures(report, cases[0], subjects, julia)
    elif not args.case:
        report.problems += glm.orphan_problems(cases)
    if old is not None:
        baseline.compare_with(old, report, cases, subjects)
    require_evidence(report, cases, subjects)
    return report


def run_record(julia: Julia) -> int:
    for line in glm.record(julia, stored_cases()):
        print(line)
    return 0


def run_hunt(args: argparse.Namespace, julia: Julia | None) -> int:
    from parity.suite.hunt import fixed_cases, generated_cases, hunt

    subjects = [] if julia else _subjects(args)
    groups = [generated_cases(args.seed, args.examples)]
    if subjects:  # what GLM.jl does on the fixed cases is on record
        groups.append(fixed_cases())
    code = 0
    for name, address, judge in _judges(subjects, julia):
        result = hunt(judge, groups)
        if isinstance(result, shrink.Failure):
            print(shrink.reproduction(name, address, result))
            code = 1
            continue
        coverage = Coverage.of(result)
        coverage.require_evidence(name)
        print(f"{name}: no fault in {coverage.deciding_cases} datasets (seed {args.seed})")
        for line in left_out(coverage.not_compared, {name: coverage.not_decided}):
            print(line)
    return code


def _subjects(args: argparse.Namespace) -> list[Subject]:
    return [load_candidate(args.candidate)] if args.candidate else our_variants()


def _ask_glm(julia: Julia, case: Case) -> Outcome:
    return glm.outcome(case, glm.ask(julia, case).value)


def _judges(
    subjects: list[Subject], julia: Julia | None
) -> Iterator[tuple[str, str | None, shrink.Judge]]:
    for subject in subjects:
        yield subject.name, subject.address, subject.run
    if julia:
        yield glm.NAME, None, partial(_ask_glm, julia)


def _add_shrunk_failures(
    report: Report, case: Case, subjects: list[Subject], julia: Julia | None
) -> None:
    (row,) = report.rows
    for name, address, judge in _judges(subjects, julia):
        if row.outcomes[name].failures:
            smaller = shrink.shrink(judge, shrink.Failure(case, row.outcomes[name]))
            report.notes.append(f"Shrunk: {shrink.reproduction(name, address, smaller)}\n")


def _command(args: argparse.Namespace) -> str:
    words = ["parity", "check", *["--live"] * args.live]
    given = {"--candidate": args.candidate, "--data": args.data, "-x": args.x, "-y": args.y}
    given |= {"--" + name.replace("_", "-"): value for name, value in read_options(args).items()}
    for option, values in given.items():
        for value in values if isinstance(values, list) else [values]:
            if value is not None:
                words += (
                    [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]
                )
    return command_line(words)
