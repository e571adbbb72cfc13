"""A check's report for the terminal and for the HTML page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from linreg.display.summary import aligned, printable
from parity.paths import command_line
from parity.referee.truth import Judgement, Verdict
from parity.report import page
from parity.suite import glm, goldens
from parity.suite.check import Report, Row
from parity.suite.outcomes import RAISED, Outcome

_MOST_FAILURES = 4
_CONDITIONING = (
    "The data's conditioning can cause this: rounding may put a stable algorithm as far off. "
    "Centre x and y, or use exact sums."
)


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
    lines += [f"Known fault of GLM.jl on {finding}" for finding in _findings(report)]
    lines += left_out(report.not_compared, report.not_decided)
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
                if quantity in (*outcome.judgements, *outcome.absent) or outcome.raised
            }
            for case, outcome in outcomes.items()
        }
        grids.append(page.Grid(f"{name}: correct digits", cells))
    tolerances = [
        "Each value may lie where a backward-stable algorithm could put it on that data.",
        "It is right only with 6 correct digits, and fails if it is off by over 1e-3.",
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
        "Not decided": [f"{who}: {', '.join(names)}" for who, names in report.not_decided.items()],
        "Notes": report.notes,
    }
    return page.Page(
        report.command, report.holds, [*_facts(report), _conclusion(report)], grids, sections
    )


def left_out(not_compared: Sequence[str], not_decided: Mapping[str, Sequence[str]]) -> list[str]:
    lists = {"Not compared": not_compared}
    lists |= {f"Not decided for {subject}": names for subject, names in not_decided.items()}
    return [f"{title}: {', '.join(names)}" for title, names in lists.items() if names]


def evidence(row: Row, subject: str) -> str:
    """The worst quantity of a subject, with its three values."""
    outcome = row.outcomes[subject]
    name, *others = outcome.failures
    if name == RAISED:
        return f"{subject} raised {outcome.raised}"
    also = f"; also {', '.join(others[:4])}{' …' * (len(others) > 4)}" if others else ""
    if name in outcome.absent:
        return f"{name} is not given (it is on other data{also})"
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
    shown = ", ".join(f"{who} {value!r}" for who, value in values.items())
    cause = f"\n  {_CONDITIONING}" if judgement.ill_conditioned else ""
    return f"{name} {verdict} ({accuracy}{also})\n  {shown}{cause}"


def _column_names(report: Report) -> list[str]:
    return list(dict.fromkeys(name for row in report.rows for name in row.outcomes))


def _facts(report: Report) -> list[str]:
    data = [] if report.is_stored else [printable(report.rows[0].case.about)]
    return [*data, f"GLM.jl: {report.glm_source}"]


def _digits(digits: float | None) -> str:
    return "-" if digits is None else str(int(digits))


def _cell(outcome: Outcome | None) -> str:
    if outcome is None or not (outcome.judgements or outcome.faults):
        return "-"
    if outcome.faults and outcome.faults[0] not in outcome.judgements:
        text = "raises" if outcome.raised else "omits"
    else:
        text = f"{_digits(outcome.digits)} {str(outcome.verdict).split()[0]}"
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
    failures = list(report.problems)
    for row, name in failing:
        only = f" --case {command_line([row.case.name])}" if report.is_stored else ""
        cure = f"\n  {glm.CURE}" if name == glm.NAME and not report.is_stored else ""
        failures.append(
            f"{name} on {printable(row.case.name)}: {evidence(row, name)}{cure}\n"
            f"  repeat: {report.command}{only}"
        )
    return failures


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
        fault = quantity if quantity in outcome.absent else RAISED
        detail = f"raised {outcome.raised}" if outcome.raised else "not given"
        return page.Cell("×", "declared" if fault in outcome.excused else "wrong", detail)
    text = f"{judgement.error:.0e}" if judgement.digits is None else _digits(judgement.digits)
    kind = (
        "declared"
        if judgement.verdict.fails and quantity in outcome.excused
        else str(judgement.verdict).split()[0]
    )
    return page.Cell(text, kind, f"{judgement.value!r}: {judgement.verdict}")
