"""A check's report for the terminal and for the HTML page."""

import shlex
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from linreg.display.summary import aligned, printable
from linreg.inputs import as_pair, complete_rows
from parity import page
from parity.regression import glm, goldens
from parity.regression.cases import Case
from parity.regression.check import Report, Row, check
from parity.regression.subjects import RAISED, Outcome, Subject
from parity.regression.verdicts import Judgement, Verdict

_MOST_FAILURES = 4


def as_text(report: Report) -> str:
    names = _column_names(report)
    table = [["case", *names, "agree", "who is wrong"]]
    for row in report.rows:
        cells = [_cell(row.outcomes.get(name)) for name in names]
        table.append([printable(row.case.name), *cells, _digits(row.agreement), _who_is_wrong(row)])
    lines = [
        *_facts(report),
        *aligned([each[:-2] for each in table] if glm.NAME not in names else table),
        "Cells: fewest correct digits, worst verdict; in brackets if reported only. "
        "agree: digits shared with GLM.jl.",
    ]
    if findings := _findings(report):
        lines += ["Known faults of GLM.jl:", *(f"- {finding}" for finding in findings)]
    if report.not_compared:
        lines.append(f"Not compared: {', '.join(report.not_compared)}")
    lines += report.notes
    failures = _failures(report)
    lines += [f"FAIL {failure}" for failure in failures[:_MOST_FAILURES]]
    if len(failures) > _MOST_FAILURES:
        lines.append(
            f"and {len(failures) - _MOST_FAILURES} more failures; --json and --html list all"
        )
    return "\n".join([*lines, _conclusion(report)])


def as_page(report: Report) -> page.Page:
    quantities = list(report.rows[0].case.truth.exact)
    grids = []
    for name in _column_names(report):
        outcomes = {
            row.case.name: row.outcomes[name] for row in report.rows if name in row.outcomes
        }
        cells = {
            case: {
                quantity: _page_cell(outcome, quantity)
                for quantity in quantities
                if quantity in outcome.judgements or outcome.raised
            }
            for case, outcome in outcomes.items()
        }
        grids.append(page.Grid(f"{name}: correct digits", cells))
    tolerances = [
        "Each value may lie where a backward-stable algorithm could put it on that data.",
    ]
    if report.subjects[0].is_ours:
        tolerances.append(
            "precise must be correctly rounded, with 11 digits in p-values and intervals."
        )
        tolerances += [
            f"describe, {name}: 9 digits or {rule}"
            for name, rule in goldens.DESCRIPTION_RULES.items()
        ]
    sections = {
        "Failures": _failures(report),
        "Tolerances": tolerances,
        "Known faults of GLM.jl": _findings(report),
        "Not compared": [", ".join(report.not_compared)] if report.not_compared else [],
        "Notes": report.notes,
    }
    return page.Page(
        report.command, report.holds, [*_facts(report), _conclusion(report)], grids, sections
    )


def evidence(row: Row, subject: str) -> str:
    """The worst quantity of a subject, with its three values."""
    outcome = row.outcomes[subject]
    name, *others = outcome.failures
    if name == RAISED:
        return f"{subject} raised {outcome.raised}"
    values = {
        who: row.outcomes[who].judgements[name].value
        for who in (subject, glm.NAME)
        if who in row.outcomes and name in row.outcomes[who].judgements
    }
    values["exact"] = row.case.truth.exact[name].nearest
    judgement = outcome.judgements[name]
    accuracy = (
        f"off by {judgement.error:.2g}"
        if judgement.digits is None
        else f"{judgement.digits:.1f} digits"
    )
    verdict = "is wrong" if judgement.verdict == Verdict.WRONG else "loses digits"
    also = f"; also {', '.join(others[:4])}{' …' * (len(others) > 4)}" if others else ""
    shown = ", ".join(f"{who} {value!r}" for who, value in values.items())
    return f"{name} {verdict} ({accuracy}{also})\n  {shown}"


def fault_of(function: Callable[..., Any], x: Any, y: Any) -> str | None:
    case = Case("the data", *complete_rows(*(column.values for column in as_pair(x, y))))
    subject = Subject(getattr(function, "__name__", "the function"), function)
    report = check([case], [subject], None, "", is_stored=False)
    return None if report.holds else evidence(report.rows[0], subject.name)


def _column_names(report: Report) -> list[str]:
    return list(dict.fromkeys(name for row in report.rows for name in row.outcomes))


def _facts(report: Report) -> list[str]:
    data = [] if report.is_stored else [printable(report.rows[0].case.about)]
    return [*data, f"GLM.jl: {report.glm_source}"]


def _digits(digits: float | None) -> str:
    return "-" if digits is None else str(int(digits))


def _cell(outcome: Outcome | None) -> str:
    if outcome is None or not (outcome.judgements or outcome.raised):
        return "-"
    text = (
        "raises"
        if outcome.faults == [RAISED]
        else f"{_digits(outcome.digits)} {str(outcome.verdict).split()[0]}"
    )
    return f"({text})" if outcome.faults and not outcome.failures else text


def _who_is_wrong(row: Row) -> str:
    wrong = [
        name
        for name, outcome in row.outcomes.items()
        if outcome.failures or (name == glm.NAME and outcome.faults)
    ]
    return "all" if len(wrong) == len(row.outcomes) > 2 else ", ".join(wrong)


def _findings(report: Report) -> list[str]:
    cases = defaultdict(list)
    for row in report.rows:
        if row.case.glm_fault and glm.NAME in row.outcomes:
            shows = "" if row.outcomes[glm.NAME].faults else " (not this time)"
            cases[row.case.glm_fault.reason].append(row.case.name + shows)
    return [f"{', '.join(names)}: {reason}" for reason, names in cases.items()]


def _failures(report: Report) -> list[str]:
    failing = [
        (row, name) for row in report.rows for name, each in row.outcomes.items() if each.failures
    ]
    failing.sort(key=lambda each: -each[0].outcomes[each[1]].verdict)
    found = list(report.problems)
    for row, name in failing:
        only = f" --case {shlex.quote(row.case.name)}" if report.is_stored else ""
        cure = f"\n  {glm.CURE}" if name == glm.NAME and not report.is_stored else ""
        found.append(
            f"{name} on {printable(row.case.name)}: {evidence(row, name)}{cure}\n"
            f"  repeat: {report.command}{only}"
        )
    return found


def _conclusion(report: Report) -> str:
    verdicts = [
        each.verdict
        for row in report.rows
        for outcome in row.outcomes.values()
        for each in outcome.judgements.values()
    ]
    counts = f"{len(verdicts)} values judged, {verdicts.count(Verdict.UNDECIDABLE)} undecidable"
    also = f" Also checked: {'; '.join(report.held)}." if report.held else ""
    return f"{'HOLDS' if report.holds else 'FAILS'}: {counts}.{also}"


def _page_cell(outcome: Outcome, quantity: str) -> page.Cell:
    judgement: Judgement | None = outcome.judgements.get(quantity)
    if judgement is None:
        return page.Cell(
            "×", "declared" if RAISED in outcome.excused else "wrong", f"raised {outcome.raised}"
        )
    text = f"{judgement.error:.0e}" if judgement.digits is None else _digits(judgement.digits)
    kind = (
        "declared"
        if judgement.verdict.fails and quantity in outcome.excused
        else str(judgement.verdict).split()[0]
    )
    return page.Cell(text, kind, f"{judgement.value!r}: {judgement.verdict}")
