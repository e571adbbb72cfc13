"""A report for the terminal."""

from collections.abc import Mapping, Sequence

from parity.report.results import Outcome, Report, Row, Verdict

_MOST_FAILURES = 4
_WITHOUT_A_VALUE = {Verdict.RAISED: "raises", Verdict.DIED: "dies", Verdict.ABSENT: "omits"}


def as_text(report: Report) -> str:
    if report.julia_subject is None:
        left = [f"Not compared: {printable(part)}" for part in report.not_compared]
        lines = [*report.facts, *left, *report.notes, *report.failures, report.ruling]
        return "\n".join([*filter(None, lines), report.conclusion])
    failures = report.failures
    lines = [
        *report.facts,
        *_table(report, report.julia_subject),
        *report.known_faults,
        *left_out(report.not_compared, report.not_decided),
        *report.notes,
        *(f"FAIL {failure}" for failure in failures[:_MOST_FAILURES]),
    ]
    if more := len(failures[_MOST_FAILURES:]):
        lines.append(f"and {more} more failures; --json and --html list all")
    return "\n".join([*lines, report.conclusion])


def left_out(not_compared: Sequence[str], not_decided: Mapping[str, Sequence[str]]) -> list[str]:
    lists = {"Not compared": not_compared}
    lists |= {f"Not decided for {subject}": names for subject, names in not_decided.items()}
    return [f"{title}: {', '.join(names)}" for title, names in lists.items() if names]


def in_brief(outcome: Outcome | None) -> str:
    """Give the worst verdict and the fewest digits that have it, in brackets if excused."""
    if outcome is None or not outcome.findings:
        return "-"
    if outcome.faults and outcome.faults[0] not in outcome.given:
        text = _WITHOUT_A_VALUE[outcome.findings[outcome.faults[0]].verdict]
    else:
        text = f"{_whole(outcome.digits_of_verdict)} {str(outcome.verdict).split()[0]}"
    return f"({text})" if outcome.faults and outcome.holds else text


def printable(text: str) -> str:
    """Users' text must not send control characters to the terminal."""
    return "".join(char if char.isprintable() else ascii(char).strip("'") for char in text)


def _table(report: Report, julia: str) -> list[str]:
    subjects = report.subjects
    columns = [["case", *(printable(row.name) for row in report.rows)]]
    columns += [
        [name, *(in_brief(row.outcomes.get(name)) for row in report.rows)] for name in subjects
    ]
    if julia in subjects:
        columns.append(["agree", *(_whole(row.agreement) for row in report.rows)])
        columns.append(["who is wrong", *(_who_is_wrong(row, julia) for row in report.rows)])
    padded = [
        [(cell.rjust if index else cell.ljust)(max(map(len, column))) for cell in column]
        for index, column in enumerate(columns)
    ]
    return [
        *("  ".join(cells).rstrip() for cells in zip(*padded, strict=True)),
        "Cells: worst verdict, and its fewest correct digits; in brackets if reported only. "
        f"agree: digits shared with {julia}.",
    ]


def _whole(digits: float | None) -> str:
    return "-" if digits is None else str(int(digits))


def _who_is_wrong(row: Row, julia: str) -> str:
    wrong = [
        name
        for name, outcome in row.outcomes.items()
        if outcome.failures or (name.partition(" ")[0] == julia and outcome.faults)
    ]
    return "all" if len(wrong) == len(row.outcomes) > 2 else ", ".join(wrong)
