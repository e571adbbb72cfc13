"""What `parity check`, `parity record` and `parity hunt` do."""

import argparse
import shlex
from functools import partial

from linreg.commands import read_options
from linreg.display import strict_json
from parity.errors import ParityError
from parity.julia.session import Julia
from parity.regression import baseline, glm, report, shrink
from parity.regression.cases import Case, case_from_file, stored_cases
from parity.regression.check import Report, check
from parity.regression.subjects import Outcome, Subject, load_candidate, our_variants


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
    found = check(cases, subjects, julia, _command(args), is_stored=not args.data)
    if args.data:
        _add_shrunk_failures(found, julia)
    elif not args.case:
        found.problems += glm.orphan_problems(cases)
    if old is not None:
        baseline.compare_with(old, found)
    print(strict_json.dumps(baseline.as_json(found)) if args.json else report.as_text(found))
    if args.html:
        report.as_page(found).write(args.html)
    return 0 if found.holds else 1


def run_record(julia: Julia) -> int:
    for line in glm.record(julia, stored_cases()):
        print(line)
    return 0


def run_hunt(args: argparse.Namespace, julia: Julia | None) -> int:
    from parity.regression.hunt import hunt

    judges: dict[str, shrink.Judge]
    if julia:
        judges = {glm.NAME: partial(_ask_glm, julia)}
    else:
        subjects = _subjects(args)
        # Refuses a candidate that gives nothing to judge.
        check(stored_cases(["article"]), subjects, None, "", is_stored=False)
        judges = {subject.name: subject.run for subject in subjects}
    code = 0
    for name, judge in judges.items():
        if case := hunt(judge, args.seed, args.examples):
            print(shrink.reproduction(name, judge, case))
            code = 1
        else:
            print(f"{name}: no fault in {args.examples} datasets (seed {args.seed})")
    return code


def _subjects(args: argparse.Namespace) -> list[Subject]:
    return [load_candidate(args.candidate)] if args.candidate else our_variants()


def _ask_glm(julia: Julia, case: Case) -> Outcome:
    return glm.outcome(case, glm.ask(julia, case).value)


def _add_shrunk_failures(found: Report, julia: Julia | None) -> None:
    (row,) = found.rows
    judges: dict[str, shrink.Judge] = {subject.name: subject.run for subject in found.subjects}
    if julia:
        judges[glm.NAME] = partial(_ask_glm, julia)
    for name, judge in judges.items():
        if row.outcomes[name].failures:
            smaller = shrink.shrink(judge, row.case)
            found.notes.append(f"Shrunk: {shrink.reproduction(name, judge, smaller)}\n")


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
    return shlex.join(words)
