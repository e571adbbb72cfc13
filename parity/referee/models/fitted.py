"""Judge the fitted models in a result, and say what was left out of their comparison."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from parity.compare.fields import Comparison, Field
from parity.compare.inference import Quantity, sources_of
from parity.compare.models import Models
from parity.compare.structure import name_of
from parity.referee.models.faults import Cause
from parity.referee.models.referee import ModelReferee
from parity.referee.rulings import Ruling
from parity.rules import Differs

_THE_REST = "the rest of the fitted model, such as its predictions and covariances"


@dataclass
class Findings:
    """What the referee has to say about the fitted models in a result."""

    rulings: dict[str, Ruling] = field(default_factory=dict)  # these fields fail
    causes: list[str] = field(default_factory=list)
    explained: dict[str, str] = field(default_factory=dict)  # a cause by field
    left_out: list[str] = field(default_factory=list)


def judge(comparison: Comparison) -> Findings:
    """Return the rulings on every fitted model in a result, with their causes."""
    fields_by_models = defaultdict(list)
    for compared in comparison.fields:
        if compared.pair.models:
            fields_by_models[compared.pair.models].append(compared)
    findings = Findings()
    for models, model_fields in fields_by_models.items():
        _add_findings(findings, models, model_fields)
    return findings


def _add_findings(findings: Findings, models: Models, model_fields: list[Field]) -> None:
    """Judge the fields of one pair of models, and add the result to `findings`."""
    referee = ModelReferee(models, model_fields)
    place = model_fields[0].pair.place[: models.depth]
    prefix = f"{name_of(place)}: " if place else ""
    to_declare: dict[Cause, list[str]] = {}  # the fields that fail in their own right, by cause
    for compared in model_fields:
        decision = referee.decide(models.quantity_at(compared.pair.place), compared)
        if decision is None:
            continue
        findings.rulings[compared.name] = decision.ruling
        if decision.causes:
            findings.explained[compared.name] = prefix + decision.causes[0].text
        for cause in decision.causes:
            names = to_declare.setdefault(cause, [])
            if not compared.agrees:
                names.append(name_of(compared.pair.place[: models.depth + 1]))
    findings.causes += [prefix + _in_words(cause, names) for cause, names in to_declare.items()]
    named = {cause.text for cause in to_declare}
    unnamed = (text for text in _differences(referee) if text not in named)
    notes = [*_uncompared(models, referee.fields), *_unrefereed(referee), *unnamed]
    findings.left_out += [prefix + note for note in notes]


def _in_words(cause: Cause, fields: list[str]) -> str:
    """Return the cause with what the user can do about it."""
    text = f"{cause.text}; {cause.cure}" if cause.cure else cause.text
    if cause.is_convention and fields:
        names = ", ".join(dict.fromkeys(fields))
        text += f". It is a matter of convention: to keep it, declare {names} with Differs"
    return text


def _uncompared(models: Models, by_quantity: dict[Quantity, Field]) -> Iterator[str]:
    """Yield a note on each thing that was not compared between the sides."""
    for side in ("Julia", "Python", None):
        if names := [name for name, owner in models.uncompared.items() if owner == side]:
            whose = f"only {side} has" if side else "neither side has"
            yield f"{', '.join(names)}: {whose} {'it' if len(names) == 1 else 'them'}"
    if not models.julia.inference and models.python.inference:
        yield "older recordings lack t, p, intervals and loglik: run `pytest --julia=record`"
    if models.aliases:
        aliases = ", ".join(f"{ours} is {theirs}" for theirs, ours in models.aliases.items())
        how = "their equal columns" if models.python.problem else "position"
        yield f"terms' names: by {how}, Python's {aliases:.200}"
    declared = {key for key, compared in by_quantity.items() if isinstance(compared.rule, Differs)}
    freed = [
        quantity.name
        for quantity in by_quantity
        if quantity not in declared and declared.intersection(sources_of(quantity))
    ]
    if freed:
        listed = ", ".join(dict.fromkeys(freed))
        yield f"{listed}: they may differ as far as follows from what is declared to differ"
    yield _THE_REST


def _unrefereed(referee: ModelReferee) -> Iterator[str]:
    """Yield a note on each thing that the referee could not judge."""
    obstacles = {side.solution.obstacle for side in (referee.julia, referee.python)}
    yield from (f"no referee: {obstacle}" for obstacle in sorted(filter(None, obstacles)))
    if option := referee.python.unknown_option:
        yield f"no referee for Python's standard errors: it asks for {option}"


def _differences(referee: ModelReferee) -> Iterator[str]:
    """Yield what the sides were asked differently, even if no field fails for it."""
    names = {quantity.name for quantity in referee.fields}
    for difference in referee.differences:
        if not difference.is_convention or any(
            difference in referee.shown_to_move(name) for name in names
        ):
            yield difference.text
