"""Say how a subject fails on a case, and who is right."""

from dataclasses import replace

from parity.referee.regression.truth import COEFFICIENTS, kind_of
from parity.referee.rulings import Blame, Ruling
from parity.report.results import Finding, Outcome, Row, Verdict
from parity.suite import glm
from parity.suite.quantities import DIED, RAISED

_MOST_OTHERS_NAMED = 4
_CONDITIONING = (
    "The data's conditioning can cause this: rounding may put a stable algorithm as far off. "
    "Centre x and y, or use exact sums."
)


def evidence(row: Row, subject: str) -> str:
    """Describe a subject's worst failure, with its own value, GLM.jl's and the exact one."""
    outcome = row.outcomes[subject]
    name, *others = outcome.failures
    finding = outcome.findings[name]
    also = f"; also {', '.join(others[:_MOST_OTHERS_NAMED])}" if others else ""
    if len(others) > _MOST_OTHERS_NAMED:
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
    """Return a subject's outcome, with a ruling on each failure if GLM.jl took part."""
    outcome = row.outcomes[subject]
    if glm.NAME not in row.outcomes:
        return outcome
    ruled = {
        name: outcome.findings[name]._replace(ruling=str(_ruling(row, subject, name)))
        for name in outcome.failures
    }
    return replace(outcome, findings={**outcome.findings, **ruled})


def _ruling(row: Row, subject: str, name: str) -> Ruling:
    """Say who is right in one quantity: the failing subject's language, or the other."""
    is_julia = subject in glm.SUBJECTS
    own = row.outcomes[subject].findings[name]
    if name in (RAISED, DIED):  # it withheld the fit, so the other side is judged by its own
        name = next(quantity for quantity in row.exact if kind_of(quantity) in COEFFICIENTS)
    opponents = [who for who in row.outcomes if who not in glm.SUBJECTS] if is_julia else [glm.NAME]
    opposite = {
        who: row.outcomes[who].given[name] for who in opponents if name in row.outcomes[who].given
    }
    if not opposite:
        side = "Python" if is_julia else "Julia"
        return Ruling(Blame.UNKNOWN, f"{subject} is at fault, but {side} gives no {name} to judge")
    best = min(opposite, key=lambda who: opposite[who].verdict)
    other = opposite[best]
    figures = f"against the exact {name}, {subject}: {_accuracy(own)}; {best}: {_accuracy(other)}"
    # `precise` fails by one bit, and may still be the closer of the two.
    is_closer = own.error is None or (other.error or 0) < own.error
    if other.verdict == Verdict.RIGHT and is_closer:
        return Ruling(Blame.PYTHON_IS_RIGHT if is_julia else Blame.JULIA_IS_RIGHT, figures)
    is_convention = is_julia and other.excuse
    if other.verdict.fails and not is_convention:
        return Ruling(Blame.BOTH_ARE_WRONG, figures)
    return Ruling(Blame.UNKNOWN, f"{figures}, which is neither wrong nor shown to be better")


def _accuracy(finding: Finding) -> str:
    """Say how close a value is: in digits, or by its error where they can't be counted."""
    if finding.error is None:
        return "no value"
    if finding.digits is None:
        return f"off by {finding.error:.2g}"
    return f"{finding.digits:.1f} digits"
