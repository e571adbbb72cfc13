"""Decide who is at fault in each field of one trial, by the best evidence that there is."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence

from parity.compare.fields import Comparison, Field
from parity.compare.numbers import shared_digits
from parity.compare.structure import Place
from parity.engine import evidence
from parity.engine.calls import Call
from parity.engine.excerpts import ProbedCall
from parity.engine.port_runs import PortRun
from parity.explain.failures import cell
from parity.recordings.input_changes import is_same
from parity.recordings.store import Recording
from parity.referee import rounding, third_opinion
from parity.referee.models import fitted
from parity.referee.probed import ProbedElement, ProbedSide
from parity.referee.probes import Element, Moving, perturb_inputs, telling_elements
from parity.referee.rulings import OracleOpinion, Ruling
from parity.values.kinds import Record


@dataclasses.dataclass
class Judgement:
    """What the referees and the experiments on rounding say of one trial."""

    oracle: OracleOpinion = dataclasses.field(default_factory=OracleOpinion)
    models: fitted.Findings = dataclasses.field(default_factory=fitted.Findings)
    # By field name. These fields fail even if the two sides agree.
    refereed: dict[str, Ruling] = dataclasses.field(default_factory=dict)
    # The failing numbers that no referee ruled on, and whether rounding explains each.
    unexplained: list[Field] = dataclasses.field(default_factory=list)
    on_rounding: dict[str, Ruling] = dataclasses.field(default_factory=dict)
    to_probe: list[Element] = dataclasses.field(default_factory=list)  # in the first of those
    is_faulted_by_bigfloat: bool = False
    why_no_arbiter: str | None = None  # set if the user asked for one in vain

    @property
    def rulings(self) -> dict[str, Ruling]:
        """Every ruling, by the name of its field."""
        return self.refereed | self.on_rounding


def assign_blame(
    call: Call, given: Record, recording: Recording, run: PortRun, comparison: Comparison
) -> Judgement:
    """Rule on each failing field. The first of four steps that has a ruling on it decides."""
    # 1. The user's oracle is independent of both sides, so it may call either right or wrong.
    oracle = OracleOpinion()
    if call.oracle:
        from parity.engine.oracles import consult_oracle  # mpmath is slow to import

        oracle = consult_oracle(call, given, recording, run, comparison)

    # 2. So is our own referee of fitted models.
    models = fitted.judge(comparison)
    judgement = Judgement(oracle, models, refereed=models.rulings | oracle.rulings)

    # 3. Julia's run in BigFloat can fault two sides that agree, if the user asked for that.
    needs_bigfloat = call.arbiter or comparison.failures
    in_bigfloat = _compare_with_bigfloat(call, recording) if needs_bigfloat else {}
    if call.arbiter:
        for name, ruling in third_opinion.shared_faults(comparison, in_bigfloat).items():
            if name not in oracle.judged_fields and name not in judgement.refereed:
                judgement.refereed[name], judgement.is_faulted_by_bigfloat = ruling, True
        if not in_bigfloat:
            arbiter = recording.arbiter or {}
            judgement.why_no_arbiter = str(arbiter.get("unavailable", evidence.NO_BIGFLOAT))

    # 4. With no referee, nobody is called right. Running both sides just beside the inputs
    # still shows whether rounding explains the gap, and on which side.
    judgement.unexplained = [
        field
        for field in comparison.failures
        if field.name not in judgement.refereed and _is_numeric(field)
    ]
    for field in judgement.unexplained[: evidence.MOST_PROBED_FIELDS]:
        judgement.to_probe += telling_elements(field)
    unprobed = judgement.unexplained[evidence.MOST_PROBED_FIELDS :]
    elements = judgement.to_probe + [Element(field, field.worst) for field in unprobed]
    judgement.on_rounding = _rule_on_rounding(call, given, recording, elements, in_bigfloat)
    return judgement


def _rule_on_rounding(
    call: Call,
    given: Record,
    recording: Recording,
    elements: Sequence[Element],
    in_bigfloat: Mapping[Place, Field],
) -> dict[str, Ruling]:
    """Run the port as Julia was run, and return a ruling on each field that has such elements."""
    julia_runs = (recording.probes or {}).get("runs", {})
    port_runs, wider, on_integers = {}, {}, {}
    if probed := [element for element in elements if element.name in julia_runs]:
        from parity.engine.port_probes import PortExperiments  # only a failure needs it

        port = PortExperiments(call, ProbedCall(given, recording, probed))
        port_runs = port.probe()
        wider, on_integers = port.run_on_wider_dtypes(), port.run_on_integers()
    by_field: dict[str, list[ProbedElement]] = {}
    for element in elements:
        name, field, (julia, python) = element.name, element.field, element.values
        runs = julia_runs[name].tolist() if name in julia_runs else None
        # On another machine, others may differ than were recorded. These two are needed.
        if runs or element.at in (field.worst, field.first):
            wide = _bigfloat_value(element, in_bigfloat, recording)
            sides = (
                ProbedSide("Julia", julia, runs, wide),
                ProbedSide(
                    "Python", python, port_runs.get(name), wider.get(name), on_integers.get(name)
                ),
            )
            by_field.setdefault(field.name, []).append(ProbedElement(name, *sides))
    unprobed = _why_unprobed(recording) if elements else None
    return {name: rounding.rule_on_field(own, unprobed) for name, own in by_field.items()}


def _why_unprobed(recording: Recording) -> rounding.Unprobed | None:
    """Return why Julia has no runs beside the inputs, or None if it has some or wasn't asked."""
    reason, inputs = (recording.probes or {}).get("unavailable"), recording.inputs
    if reason is None:
        return None
    return rounding.Unprobed(reason, is_same(perturb_inputs(inputs, Moving.FRACTIONS, 1), inputs))


def _compare_with_bigfloat(call: Call, recording: Recording) -> dict[Place, Field]:
    """Compare Julia's result with its run in BigFloat. Return no fields if there is none."""
    result = (recording.arbiter or {}).get("result")
    if result is not None:
        with contextlib.suppress(Exception):  # an UpTo's function may not take gaps
            beside = evidence.outputs_beside(recording)
            return third_opinion.compare_with_third(
                result, recording.result, call.digits, call.rules, "Julia", beside=beside
            )
    return {}


def _bigfloat_value(
    element: Element, in_bigfloat: Mapping[Place, Field], recording: Recording
) -> complex | None:
    """Return what Julia gives in BigFloat for an element, if that can be trusted."""
    pair = element.field.pair
    wide = in_bigfloat.get(pair.place)
    if wide is None:
        on_excerpt: Mapping[str, complex] = (recording.probes or {}).get("excerpt_in_bigfloat", {})
        return on_excerpt.get(element.name)
    if wide.pair.mismatch or wide.pair.left.shape != pair.left.shape:
        return None
    value = cell(wide.pair.left, element.at)
    if not isinstance(value, float | complex):
        return None
    # Where `eps` shrank, the run shows only that Julia is steady, and no rounding.
    if evidence.has_outdated_bigfloat(recording) and shared_digits(value, element.values[0]) < 12:
        return None
    return value


def _is_numeric(field: Field) -> bool:
    """Return whether both sides have a number at the field's worst element."""
    return not field.pair.mismatch and Element(field, field.worst).is_numeric
