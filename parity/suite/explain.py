"""Say how a subject fails on a case, and who is right."""

from dataclasses import replace

from parity.referee.regression.truth import COEFFICIENTS, kind_of
from parity.referee.rulings import Blame, Ruling
from parity.report.results import Finding, Outcome, Row, Verdict
from parity.suite import glm
from parity.suite.cases import DIED, RAISED

_CONDITIONING = (
    "The data's conditioning can cause this: rounding may put a stable algorithm as far off. "
    "Centre x and y, or use exact sums."
)


def evidence(row: Row, subject: str) -> str:
    """The worst quantity of a subject, with its three values."""
    outcome = row.outcomes[subject]
    name, *others = outcome.failures
    finding = outcome.findings[name]
    also = f"; also {', '.join(others[:4])}" if others else ""
    if len(others) > 4:
        also += " …"
    if name == RAISED:
        lines = [f"{subject} raised {outcome.raised}"]
    elif name == DIED:
        lines = [f"{subject} {finding.text}"]
    elif name in outcome.absent:
        lines = [f"{name} is not given (it is on other data{also})"]
    else:
        values = {
            who: row.outcomes[who].given[name].shown
            for who in (subject, glm.NAME)
            if who in row.outcomes and name in row.outcomes[who].given
        }
        values["exact"] = row.exact[name]
        verdict = "is wrong" if finding.verdict == Verdict.WRONG else "loses digits"
        lines = [
            f"{name} {verdict} ({_accuracy(finding)}{also})",
            ", ".join(f"{who} {value!r}" for who, value in values.items()),
        ]
    if finding.ruling:
        lines.append(finding.ruling)
    if finding.ill_conditioned:
        lines.append(_CONDITIONING)
    return "\n  ".join(lines)


def with_rulings(row: Row, subject: str) -> Outcome:
    """Each failure says who is right, if GLM.jl took part."""
    outcome = row.outcomes[subject]
    if glm.NAME not in row.outcomes:
        return outcome
    ruled = {
        name: outcome.findings[name]._replace(ruling=str(_ruling(row, subject, name)))
        for name in outcome.failures
    }
    return replace(outcome, findings={**outcome.findings, **ruled})


def _ruling(row: Row, subject: str, name: str) -> Ruling:
    is_julia, own = subject in glm.SUBJECTS, row.outcomes[subject].findings[name]
    if name in (RAISED, DIED):  # it withheld the fit, so the other side is judged by its own
        name = next(quantity for quantity in row.exact if kind_of(quantity) in COEFFICIENTS)
    opposite = [
        (who, outcome.given[name])
        for who, outcome in row.outcomes.items()
        if (who not in glm.SUBJECTS if is_julia else who == glm.NAME) and name in outcome.given
    ]
    if not opposite:
        side = "Python" if is_julia else "Julia"
        return Ruling(Blame.UNKNOWN, f"{subject} is at fault, but {side} gives no {name} to judge")
    who, other = min(opposite, key=lambda pair: pair[1].verdict)
    figures = f"against the exact {name}, {subject}: {_accuracy(own)}; {who}: {_accuracy(other)}"
    # `precise` fails by one bit, and may still be the closer of the two.
    is_closer = own.error is None or (other.error or 0) < own.error
    if other.verdict == Verdict.RIGHT and is_closer:
        return Ruling(Blame.PYTHON_IS_RIGHT if is_julia else Blame.JULIA_IS_RIGHT, figures)
    is_convention = is_julia and other.excuse
    if other.verdict.fails and not is_convention:
        return Ruling(Blame.BOTH_ARE_WRONG, figures)
    return Ruling(Blame.UNKNOWN, f"{figures}, which is neither wrong nor shown to be better")


def _accuracy(finding: Finding) -> str:
    if finding.error is None:
        return "no value"
    if finding.digits is None:
        return f"off by {finding.error:.2g}"
    return f"{finding.digits:.1f} digits"
