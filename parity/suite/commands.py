"""What `parity check`, `parity record` and `parity hunt` do."""

import argparse
from collections.abc import Iterator
from functools import partial

from linreg.commands import read_options
from linreg.display import strict_json
from parity.errors import ParityError
from parity.julia.session import Julia
from parity.paths import command_line
from parity.suite import baseline, glm, report, shrink
from parity.suite.cases import Case, case_from_file, stored_cases
from parity.suite.check import Report, check
from parity.suite.coverage import Coverage
from parity.suite.outcomes import Outcome
from parity.suite.subjects import Subject, load_candidate, our_variants


def run_check(args: argparse.Namespace, julia: Julia | None) -> int:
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
    checked = check(cases, subjects, julia, _command(args), is_stored=not args.data)
    if args.data:
        _add_shrunk_failures(checked, julia)
    elif not args.case:
        checked.problems += glm.orphan_problems(cases)
    if old is not None:
        baseline.compare_with(old, checked)
    checked.require_evidence()
    print(strict_json.dumps(baseline.as_json(checked)) if args.json else report.as_text(checked))
    if args.html:
        report.as_page(checked).write(args.html)
    return 0 if checked.holds else 1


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
        for line in report.left_out(coverage.not_compared, {name: coverage.not_decided}):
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


def _add_shrunk_failures(checked: Report, julia: Julia | None) -> None:
    (row,) = checked.rows
    for name, address, judge in _judges(checked.subjects, julia):
        if row.outcomes[name].failures:
            smaller = shrink.shrink(judge, shrink.Failure(row.case, row.outcomes[name]))
            checked.notes.append(f"Shrunk: {shrink.reproduction(name, address, smaller)}\n")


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
