"""Decide who is at fault in each field of one trial, by the best evidence that there is."""

import contextlib
import dataclasses
from collections.abc import Mapping, Sequence

from parity.compare.fields import Comparison, Field
from parity.compare.structure import Place
from parity.engine.calls import Call
from parity.engine.evidence import NO_BIGFLOAT, probe_port
from parity.engine.oracles import OracleOpinion, consult_oracle
from parity.engine.port_runs import PortRun
from parity.explain.failures import cell, element_name
from parity.recordings.store import Recording
from parity.referee import rounding, third_opinion
from parity.referee.models import fitted
from parity.referee.rulings import Ruling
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
    oracle = consult_oracle(call, given, recording, run, comparison)

    # 2. So is our own referee of fitted models.
    models = fitted.judge(comparison)
    judgement = Judgement(oracle, models, refereed=models.rulings | oracle.rulings)

    # 3. Julia's run in BigFloat can fault two sides that agree, if the user asked for that.
    needs_bigfloat = call.arbiter or comparison.failures
    in_bigfloat = _compare_with_bigfloat(call, recording) if needs_bigfloat else {}
    if call.arbiter:
        for name, ruling in third_opinion.shared_faults(comparison, in_bigfloat).items():
            if name not in oracle.judged_fields:
                judgement.refereed.setdefault(name, ruling)
        if not in_bigfloat:
            arbiter = recording.arbiter or {}
            judgement.why_no_arbiter = str(arbiter.get("unavailable", NO_BIGFLOAT))

    # 4. With no referee, nobody is called right. Running both sides just beside the inputs
    # still shows whether rounding explains the gap, and on which side.
    judgement.unexplained = [
        field
        for field in comparison.failures
        if field.name not in judgement.refereed and _is_numeric(field)
    ]
    probes = recording.probes or {}
    julia_runs = _recorded_runs(recording, judgement.unexplained)
    probed = [field for field in judgement.unexplained if field.name in julia_runs]
    port_runs = probe_port(call, given, recording, probed)
    for field in judgement.unexplained:
        julia, python = cell(field.pair.left, field.worst), cell(field.pair.right, field.worst)
        judgement.on_rounding[field.name] = rounding.rule_on_rounding(
            rounding.ProbedSide("Julia", julia, julia_runs.get(field.name)),
            rounding.ProbedSide("Python", python, port_runs.get(field.name)),
            in_bigfloat=_bigfloat_value(field, in_bigfloat, recording),
            why_unprobed=probes.get("unavailable"),
        )
    return judgement


def _compare_with_bigfloat(call: Call, recording: Recording) -> dict[Place, Field]:
    """Compare Julia's result with its run in BigFloat. Return no fields if there is none."""
    result = (recording.arbiter or {}).get("result")
    if result is not None:
        with contextlib.suppress(Exception):  # an UpTo's function may not take gaps
            return third_opinion.compare_with_third(
                result, recording.result, call.digits, call.rules, "Julia"
            )
    return {}


def _bigfloat_value(
    field: Field, in_bigfloat: Mapping[Place, Field], recording: Recording
) -> complex | None:
    """Return what Julia gives in BigFloat for the field's worst element, if that can be trusted."""
    wide = in_bigfloat.get(field.pair.place)
    # A run with no "bits" is from format 1, which didn't confirm it at a second precision.
    if wide is None or wide.pair.mismatch or "bits" not in recording.arbiter:
        return None
    if wide.pair.left.shape != field.pair.left.shape:
        return None
    value = cell(wide.pair.left, field.worst)
    return value if isinstance(value, float | complex) else None


def _recorded_runs(recording: Recording, fields: Sequence[Field]) -> dict[str, list[complex]]:
    """Return what Julia gave beside the inputs, by field name, for those that it was probed on."""
    runs = (recording.probes or {}).get("runs", {})
    return {
        field.name: runs[element_name(field)].tolist()
        for field in fields
        if element_name(field) in runs
    }


def _is_numeric(field: Field) -> bool:
    """Return whether both sides have a number at the field's worst element."""
    if field.pair.mismatch:
        return False
    values = (cell(side, field.worst) for side in (field.pair.left, field.pair.right))
    return all(isinstance(value, int | float | complex) for value in values)
