"""Turn a trial into its row in a report."""

import math
from collections import Counter
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from parity.compare.elements import Limits, failing
from parity.compare.fields import Field, index_at
from parity.compare.numbers import shared_digits
from parity.compare.structure import is_text
from parity.engine.calls import Call
from parity.engine.messages import describe_inputs, describe_source
from parity.engine.randomness.messages import unequal_counts
from parity.engine.trials import Trial
from parity.explain import uncompared
from parity.referee.rulings import Blame, Ruling
from parity.report.results import PORT, Finding, Outcome, Row, Value, Verdict, distinct_name
from parity.rules import DEFAULT_DIGITS, Differs

_MOST_FIELDS = 100
_PYTHON_IS_WRONG = (Blame.JULIA_IS_RIGHT, Blame.BOTH_ARE_WRONG)


class _ShownElement(NamedTuple):
    """Both sides' values at the one element that stands for a field."""

    julia: Value
    python: Value
    where: str


def row_of(trial: Trial, source: str, failure: str | None, *, lists_fields: bool) -> Row:
    """Return the trial's row, which is named after its reference.

    Without `lists_fields`, it says only how the check ended and what that left out.
    """
    call = trial.call
    row = Row(
        name=call.reference,
        about=call.reference,
        outcomes={PORT: Outcome({}, failure or "")},
        status="fails" if failure else "agrees",
        source=describe_source(trial, source),
        left_out=_left_out(trial),
        tolerances=tolerances_of(call),
    )
    if lists_fields:
        if inputs := describe_inputs(trial):
            row.about += f" on {inputs}"
        _add_fields(row, trial)
    return row


def tolerances_of(call: Call) -> list[str]:
    """Return a line on each way in which the call departs from the default tolerance."""
    digits = [] if call.digits == DEFAULT_DIGITS else [f"{call.digits:g} digits"]
    return [*digits, *(f"{name}: {rule}" for name, rule in call.rules.items())]


def _left_out(trial: Trial) -> list[str]:
    """Return a line on each thing that the trial did not compare or judge."""
    judgement = trial.judgement
    lines = [
        *uncompared.left_out(trial.comparison, judgement.oracle.judged_fields),
        *judgement.oracle.left_out,
        *judgement.models.left_out,
    ]
    if trial.series:
        lines += trial.series.left_out
    lines += left_out_of_draws(trial)
    if judgement.why_no_arbiter:
        lines.append(f"no arbiter: {judgement.why_no_arbiter}")
    return lines


def left_out_of_draws(trial: Trial) -> list[str]:
    """Return a line if sides agree on one run that draws, or on unequal numbers of shared draws."""
    if trial.differs or not trial.recording.draws or trial.call.random == "distribution":
        return []
    if not trial.call.random:
        return ["other draws: Julia draws, so with no random= the two may agree by luck"]
    counts = unequal_counts(trial.recording, trial.run)
    return [f"what is drawn afterwards: {line}" for line in counts]


def _add_fields(row: Row, trial: Trial) -> None:
    """Give the row a finding on each field, or on the worst of them if there are many."""
    fields, rulings = trial.comparison.fields, trial.judgement.rulings
    failing_ids = {id(field) for field in trial.comparison.failures}

    def fails(field: Field) -> bool:
        return id(field) in failing_ids or field.name in trial.judgement.refereed

    if len(fields) > _MOST_FIELDS:
        fields = sorted(fields, key=lambda field: (not fails(field), field.agrees, field.digits))
    findings, julia, exact = {}, {}, {}
    names: Counter[str] = Counter()
    for field in fields[:_MOST_FIELDS]:
        name = distinct_name(field.name, names)
        ruling = rulings.get(field.name) if fails(field) else None  # two fields may share a name
        shown = _shown_element(field, is_ruled=ruling is not None)
        findings[name] = _finding(field, shown, ruling, fails=fails(field))
        julia[name] = shown.julia
        if ruling and ruling.exact is not None:
            exact[name] = _as_value(ruling.exact)
    row.julia, row.exact = julia, exact
    row.outcomes[PORT] = Outcome(findings, row.failure or "", unlisted=len(fields) - len(findings))


def _finding(field: Field, shown: _ShownElement, ruling: Ruling | None, *, fails: bool) -> Finding:
    """Return what is found of Python's value."""
    excuse = None
    if isinstance(field.rule, Differs) and not (fails or field.agrees):
        excuse = field.rule
    if ruling and ruling.verdict in _PYTHON_IS_WRONG:
        verdict = Verdict.WRONG
    elif fails or excuse:
        verdict = Verdict.DIFFERS
    else:
        verdict = Verdict.AGREES
    digits, error = _accuracy(field, shown, ruling)
    rule = str(field.rule) if field.rule and not excuse else ""
    return Finding(
        value=math.nan if isinstance(shown.python, str) else shown.python,
        verdict=verdict,
        digits=digits,
        error=error,
        text=shown.python if isinstance(shown.python, str) else "",
        note="; ".join(part for part in (shown.where, rule) if part),
        ruling=str(ruling or ""),
        excuse=excuse,
    )


def _accuracy(
    field: Field, shown: _ShownElement, ruling: Ruling | None
) -> tuple[float | None, float | None]:
    """Return Python's digits and error against Julia, or the exact value if that is further."""
    # Where both are wrong alike, the digits that they share would pass for correct ones.
    has_digits = not (field.pair.mismatch or is_text(field.pair.left) or (ruling and field.agrees))
    digits = field.digits if has_digits else None
    if isinstance(shown.julia, str) or isinstance(shown.python, str):
        return digits, None
    target: complex = shown.julia
    if ruling and ruling.exact is not None:
        correct = shared_digits(ruling.exact, float(shown.python))
        if digits is None or correct < digits:
            digits, target = correct, ruling.exact
    error = float(abs(shown.python - target))
    return digits, error if math.isfinite(error) else None


def _shown_element(field: Field, *, is_ruled: bool) -> _ShownElement:
    """Return both sides at the element where they are furthest apart."""
    julia, python, index = field.pair.left, field.pair.right, field.worst
    if field.pair.mismatch:
        return _ShownElement("–", "–", field.pair.mismatch)
    # Where the sides agree, only the ruling knows which element it is about.
    if not julia.size or (is_ruled and field.agrees and julia.size > 1):
        return _ShownElement(f"{julia.size} values", f"{python.size} values", "")
    if field.agrees:
        _, relative_errors = failing(julia, python, Limits(DEFAULT_DIGITS))
        index = index_at(np.argmax(relative_errors), julia.shape)
    if not index:
        where = ""
    elif field.differing:
        where = f"at {list(index)}, the furthest apart; {field.differing} of {julia.size} differ"
    else:
        where = f"at {list(index)}, the furthest apart of {julia.size}"
    return _ShownElement(_value_at(julia, index), _value_at(python, index), where)


def _value_at(cells: Any, index: tuple[int, ...]) -> Value:
    is_missing = np.ma.getmaskarray(cells)[index]
    return "missing" if is_missing else _as_value(np.ma.getdata(cells).item(index))


def _as_value(value: object) -> Value:
    """Return a real number as it is, and anything else or a huge integer as text."""
    if isinstance(value, float) or (isinstance(value, complex) and not value.imag):
        return float(value.real)
    if type(value) is int:
        return value if abs(value) < 10**60 else f"{Decimal(value):.20e}"
    return f"{value!r:.200}"
