"""What `parity check`, `parity record` and `parity hunt` do."""

import argparse
import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from linreg.cli.shared import read_options
from parity.errors import ParityError
from parity.julia.session import Julia
from parity.paths import command_line
from parity.report.results import Outcome, Report
from parity.report.text import left_out
from parity.suite import baseline, glm, shrink
from parity.suite.candidate import Candidate
from parity.suite.cases import BaseCase, case_from_file, stored_cases
from parity.suite.check import check, require_evidence
from parity.suite.coverage import Coverage
from parity.suite.model_cases import model_from_file, stored_models
from parity.suite.model_subjects import ModelSubject, OurModel
from parity.suite.subjects import Subject, our_variants


class _Judge(NamedTuple):
    name: str
    address: str | None
    run: shrink.Judge
    takes: Callable[[BaseCase], bool]


def run_check(args: argparse.Namespace, julia: Julia | None) -> Report:
    if not args.data and (args.x or args.y or read_options(args)):
        raise ParityError("-x, -y and the options for reading a file need --data")
    with _subjects(args) as subjects:
        return _check(args, subjects, julia)


def _check(args: argparse.Namespace, subjects: list[Subject], julia: Julia | None) -> Report:
    old = baseline.read(args.baseline) if args.baseline else None
    every_case = _cases(args)
    cases = list(filter(subjects[0].takes, every_case))
    unasked = _unasked(subjects[0].name, subjects[0].takes, every_case)
    if not cases:
        raise ParityError(f"nothing was compared. {unasked[0]}")
    report = check(cases, subjects, julia, _command(args), is_stored=not args.data)
    report.notes += unasked
    if args.data:
        _add_shrunk_failures(report, cases[0], subjects, julia)
    elif not args.case:
        report.problems += glm.orphan_problems(every_case)
    if old is not None:
        baseline.compare_with(old, report, cases, subjects)
    require_evidence(report, cases, subjects)
    return report


def run_record(julia: Julia) -> int:
    for line in glm.record(julia, [*stored_cases(), *stored_models()]):
        print(line)
    return 0


def run_hunt(args: argparse.Namespace, julia: Julia | None) -> int:
    if julia:
        return _hunt(args, [], julia)
    with _subjects(args) as subjects:
        return _hunt(args, subjects, None)


def _hunt(args: argparse.Namespace, subjects: list[Subject], julia: Julia | None) -> int:
    from parity.suite import hunt

    generate = hunt.generated_models if args.models else hunt.generated_cases
    groups = [generate(args.seed, args.examples)]
    if subjects:  # what GLM.jl does on the fixed cases is on record
        groups.append(hunt.fixed_models() if args.models else hunt.fixed_cases())
    code = 0
    for name, address, judge, takes in _judges(subjects, julia, groups[0][0]):
        result = hunt.hunt(judge, [list(filter(takes, cases)) for cases in groups])
        if not result:
            raise ParityError(f"nothing was compared: {name} takes none of the datasets")
        if isinstance(result, shrink.Failure):
            print(shrink.reproduction(name, address, result))
            code = 1
            continue
        coverage = Coverage.of(result)
        coverage.require_evidence(name)
        print(f"{name}: no fault in {coverage.deciding_cases} datasets (seed {args.seed})")
        for line in left_out(coverage.not_compared, {name: coverage.not_decided}):
            print(line)
        for line in _unasked(name, takes, [case for cases in groups for case in cases]):
            print(line)
    return code


@contextlib.contextmanager
def _subjects(args: argparse.Namespace) -> Iterator[list[Subject]]:
    if args.candidate:
        kind = ModelSubject if args.models else Subject
        with Candidate(args.candidate) as candidate:
            yield [kind(args.candidate, candidate)]
    else:
        yield [OurModel()] if args.models else our_variants()


def _cases(args: argparse.Namespace) -> Sequence[BaseCase]:
    if not args.data:
        return stored_models(args.case) if args.models else stored_cases(args.case)
    if args.models:
        return [model_from_file(args.data, args.x, args.y, read_options(args))]
    x, *others = args.x or [None]
    if others:
        raise ParityError(
            f"-x takes one value, but got {x!r} and {others[0]!r}; add --models for several"
        )
    return [case_from_file(args.data, x, args.y, read_options(args))]


def _unasked(
    subject: str, takes: Callable[[BaseCase], bool], cases: Sequence[BaseCase]
) -> list[str]:
    skipped = [case for case in cases if not takes(case)]
    needs = " or ".join(sorted({name for case in skipped for name in case.keywords}))
    note = f"Not asked on {len(skipped)} of {len(cases)} datasets: {subject} takes no {needs}"
    return [note] if skipped else []


def _ask_glm(julia: Julia, subject: str, case: BaseCase) -> Outcome:
    return glm.outcome(case, glm.ask(julia, case).value, subject)


def _judges(subjects: list[Subject], julia: Julia | None, like: BaseCase) -> Iterator[_Judge]:
    for subject in subjects:
        yield _Judge(subject.name, subject.address, subject.run, subject.takes)
    if julia:
        for name in glm.subjects(like):
            yield _Judge(name, None, partial(_ask_glm, julia, name), glm.takes_part)


def _add_shrunk_failures(
    report: Report, case: BaseCase, subjects: list[Subject], julia: Julia | None
) -> None:
    (row,) = report.rows
    for name, address, judge, _ in _judges(subjects, julia, case):
        if row.outcomes[name].failures:
            smaller = shrink.shrink(judge, shrink.Failure(case, row.outcomes[name]))
            report.notes.append(f"Shrunk: {shrink.reproduction(name, address, smaller)}\n")


def _command(args: argparse.Namespace) -> str:
    words = ["parity", "check"]
    if args.models:
        words.append("--models")
    if args.live:
        words.append("--live")
    given = {"--candidate": args.candidate, "--data": args.data, "-x": args.x, "-y": args.y}
    given |= {"--" + name.replace("_", "-"): value for name, value in read_options(args).items()}
    for option, values in given.items():
        for value in values if isinstance(values, list) else [values]:
            if value is not None:
                words += (
                    [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]
                )
    return command_line(words)
