"""A report as one self-contained page, which needs no script."""

import math
from pathlib import Path

from parity.files import write_atomically
from parity.report.results import Finding, Outcome, Report, Row, Value, Verdict
from parity.report.text import in_brief

_DIGITS_OF_A_SLIP = 6  # with fewer, a fault is gross


def write_page(report: Report, path: Path) -> None:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= dict(
        look=_look,
        worst_look=_worst_look,
        in_brief=in_brief,
        short=_short,
        is_finite=math.isfinite,
        fields=_fields,
    )
    template = environment.from_string(Path(__file__).with_name("page.html").read_text("utf-8"))
    page = template.render(report=report, headlines=_headlines(report), Verdict=Verdict)
    write_atomically(path, page.encode(errors="backslashreplace"))


def _headlines(report: Report) -> list[tuple[Row, str, Outcome, str | None]]:
    """Each outcome that has a fault, with its worst field. Failures lead, and then gross faults."""

    def rank(entry: tuple[Row, str, Outcome]) -> tuple[bool, ...]:
        row, _, outcome = entry
        has_value = _worst(outcome) in outcome.given
        return outcome.holds or bool(row.excuse), not has_value, "gross" not in _worst_look(outcome)

    faulty = (entry for entry in report.outcomes() if entry[2].faults or entry[2].message)
    return [(row, who, outcome, _worst(outcome)) for row, who, outcome in sorted(faulty, key=rank)]


def _worst(outcome: Outcome) -> str | None:
    return next(iter(outcome.faults if outcome.holds else outcome.failures), None)


def _look(finding: Finding) -> str:
    """How far off it is sets the colour. An excuse only pales that."""
    if not finding.verdict.fails:
        return "open" if finding.verdict == Verdict.UNDECIDABLE else "ok"
    is_slip = finding.verdict == Verdict.LOSES_DIGITS or (finding.digits or 0) >= _DIGITS_OF_A_SLIP
    look = "slip" if is_slip else "gross"
    return f"{look} excused" if finding.excuse else look


def _worst_look(outcome: Outcome) -> str:
    if (name := _worst(outcome)) is not None:
        return _look(outcome.findings[name])
    if not outcome.holds:
        return "gross"
    return "open" if outcome.findings and outcome.verdict == Verdict.UNDECIDABLE else "ok"


def _fields(row: Row) -> list[str]:
    """Those at fault come first."""
    outcomes = row.outcomes.values()
    names = [name for outcome in outcomes for name in outcome.failures]
    names += [name for outcome in outcomes for name in outcome.faults]
    return list(
        dict.fromkeys([*names, *(name for outcome in outcomes for name in outcome.findings)])
    )


def _short(value: Value, finding: Finding) -> str:
    """With just enough digits to show the fault."""
    digits = int(finding.digits or 0) + 3
    return f"{value:.{digits}g}" if isinstance(value, float) and digits < 16 else str(value)
