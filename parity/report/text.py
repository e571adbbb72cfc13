"""Write a report for the terminal."""

from collections.abc import Callable, Mapping, Sequence

from parity.report.results import Outcome, Report, Row, Verdict

_MOST_FAILURES = 4
_WITHOUT_A_VALUE = {Verdict.RAISED: "raises", Verdict.DIED: "dies", Verdict.ABSENT: "omits"}


def as_text(report: Report) -> str:
    """Return the report as lines, with a table if its values were judged against exact ones."""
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
    if len(failures) > _MOST_FAILURES:
        more = len(failures) - _MOST_FAILURES
        lines.append(f"and {more} more failures; --json and --html list all")
    return "\n".join([*lines, report.conclusion])


def left_out(not_compared: Sequence[str], not_decided: Mapping[str, Sequence[str]]) -> list[str]:
    """Return a line on what was not compared, and one for each subject with undecided values."""
    lists = {"Not compared": not_compared}
    lists |= {f"Not decided for {subject}": names for subject, names in not_decided.items()}
    return [f"{title}: {', '.join(names)}" for title, names in lists.items() if names]


def cell_text(outcome: Outcome | None) -> str:
    """Return the worst verdict and its fewest correct digits, in brackets if it is excused."""
    if outcome is None or not outcome.findings:
        return "-"
    if outcome.faults and outcome.faults[0] not in outcome.given:
        text = _WITHOUT_A_VALUE[outcome.findings[outcome.faults[0]].verdict]
    else:
        text = _verdict_with_digits(outcome.verdict, outcome.digits_of_verdict)
    return f"({text})" if outcome.faults and outcome.holds else text


def printable(text: str) -> str:
    """Return users' text with its control characters escaped, so that a terminal can show it."""
    return "".join(char if char.isprintable() else ascii(char).strip("'") for char in text)


def _verdict_with_digits(verdict: Verdict, digits: float | None) -> str:
    """Return words in which the number can only be read as the digits that are right."""
    if digits is not None and verdict == Verdict.LOSES_DIGITS:
        return f"only {int(digits)} right"
    if digits is not None and verdict == Verdict.WRONG:
        return f"wrong: {int(digits) or 'none'} right"
    first_word, *_ = str(verdict).split()
    return f"{_whole_digits(digits)} {first_word}"


def _table(report: Report, julia: str) -> list[str]:
    """Return a line for each case, with a column for each subject. `julia` names Julia's."""
    subjects = report.subjects
    names = ["case", *(printable(row.name) for row in report.rows)]
    columns = [
        [name, *(cell_text(row.outcomes.get(name)) for row in report.rows)] for name in subjects
    ]
    if julia in subjects:
        columns.append(["agree", *(_whole_digits(row.agreement) for row in report.rows)])
        columns.append(["who is wrong", *(_who_is_wrong(row, julia) for row in report.rows)])
    padded = [_pad(names, str.ljust), *(_pad(column, str.rjust) for column in columns)]
    return [
        *("  ".join(cells).rstrip() for cells in zip(*padded, strict=True)),
        "Cells: worst verdict, and its fewest correct digits; in brackets if reported only. "
        f"agree: digits shared with {julia}.",
    ]


def _pad(column: list[str], justify: Callable[[str, int], str]) -> list[str]:
    width = max(map(len, column))
    return [justify(cell, width) for cell in column]


def _whole_digits(digits: float | None) -> str:
    return "-" if digits is None else str(int(digits))


def _who_is_wrong(row: Row, julia: str) -> str:
    """Name the subjects that fail, and Julia's even where its fault is excused."""
    wrong = [
        name
        for name, outcome in row.outcomes.items()
        if outcome.failures or (name.partition(" ")[0] == julia and outcome.faults)
    ]
    return "all" if len(wrong) == len(row.outcomes) > 2 else ", ".join(wrong)
