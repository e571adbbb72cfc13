"""Compare many runs of each side, under random="distribution".

A recording holds a few of Julia's values of each quantity, at fixed ranks. Python runs from fixed
seeds, so every replay has the same verdict.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from parity.compare.fields import Comparison, Field
from parity.compare.structure import Pair, Step
from parity.engine.calls import Call
from parity.engine.port_runs import PortRun
from parity.engine.randomness import quantities, ranks
from parity.engine.randomness.generators import Seeded
from parity.engine.randomness.quantities import Path, is_number, simplified
from parity.errors import ParityError
from parity.recordings.store import Recording
from parity.values.kinds import Floats, Record

PILOT_RUNS = 20  # they choose the elements, and so can't be among the runs that are compared
_LARGEST_OUTPUT = 10_000  # elements
_MOST_SHOWN = 3


class Plan(NamedTuple):
    """How much of one example is run, compared and recorded."""

    runs: int
    elements: int
    stored: int  # values
    chance: float  # of a false alarm


def plan_of(call: Call) -> Plan:
    """Return the plan of a check, or the smaller one of a hunt's example."""
    if call.is_hunt:  # it has at most 100,000 examples, and its finds
        return Plan(runs=500, elements=8, stored=256, chance=1e-6 / 200_000)
    return Plan(runs=4000, elements=128, stored=4096, chance=1e-6)


def choose_paths(pilot: Sequence[Any], plan: Plan) -> tuple[list[Path], int]:
    """Return the elements to compare, and how many there are. `pilot` has simplified outputs."""
    if (size := max(map(quantities.size_of, pilot))) > _LARGEST_OUTPUT:
        raise ParityError(
            f'random="distribution" takes at most {_LARGEST_OUTPUT:,} elements from a run, and '
            f"Julia gives {size:,}. Ask for fewer, or compare a summary of them"
        )
    paths = list(dict.fromkeys(path for outputs in pilot for path in quantities.paths_in(outputs)))
    fields: dict[Path, list[Path]] = {}
    for path in paths:  # so that a long array can't crowd out a single number beside it
        is_indexed = len(path) > 2 and type(path[-1]) is int
        fields.setdefault(path[:2] if is_indexed else path, []).append(path)
    turns = {path: turn for field in fields.values() for turn, path in enumerate(_spread(field))}
    chosen = set(sorted(paths, key=turns.__getitem__)[: plan.elements])
    return [path for path in paths if path in chosen], len(paths)


def _spread(paths: list[Path]) -> list[Path]:
    """Return the paths with both ends first, and then so that any first few are spread evenly."""
    inner = sorted(range(1, len(paths) - 1), key=lambda at: f"{at:020b}"[::-1])
    return [paths[at] for at in dict.fromkeys([0, len(paths) - 1, *inner])]


def outputs_of(result: Any, changed: Mapping[str, Any], like: Any = None) -> Any:
    """Return one run's result and changed arguments as one simplified value."""
    return simplified({"result": result, **changed}, like)


def summarise(runs: Sequence[Any], paths: Sequence[Path], plan: Plan) -> Record:
    """Return what a recording holds of the simplified outputs of Julia's runs."""
    table = quantities.table_of([quantities.row_of(outputs, paths) for outputs in runs])
    count = min(plan.stored // table.shape[1], 128)
    ranked = np.sort(table, axis=0)[ranks.ranks_of(len(runs), count) - 1]
    return Record(runs=len(runs), paths=json.dumps(paths), ranked=ranked)


class Series(NamedTuple):
    """What comes of comparing the runs."""

    comparison: Comparison  # with a field for each quantity
    lines: list[str]  # on how they differ
    left_out: list[str]


def compare_series(call: Call, given: Record, answer: Recording) -> tuple[PortRun, Series | None]:
    """Return Python's first run and the comparison, or else a run that raised and None."""
    summary = answer.draws
    paths = [tuple(path) for path in json.loads(summary.get("paths", "[]"))]
    _run_series(call, given, answer, paths, 1)  # a module that it first imports may draw too
    run, rows = _run_series(call, given, answer, paths, summary.get("runs", plan_of(call).runs))
    if run.has_raised or "ranked" not in summary:
        return run, None
    _, again = _run_series(call, given, answer, paths, PILOT_RUNS)
    if len(again) < PILOT_RUNS or not np.allclose(rows[:PILOT_RUNS], again, 1e-9, 1e-13):
        raise ParityError(
            "Python gives other results from the same seeds, so no verdict could be repeated. "
            "It keeps state between calls, or draws from a generator that can't be seeded"
        )
    return run, _compare(call, summary, quantities.names_of(paths), quantities.table_of(rows))


def _run_series(
    call: Call, given: Record, answer: Recording, paths: Sequence[Path], count: int
) -> tuple[PortRun, list[list[float]]]:
    """Return the first run, or the first that raises, and a row for each run before that."""
    call.set_up_python()
    call, generators = replace(call, setup=None), Seeded(call.port, answer.draws["seed"])
    like, first = outputs_of(answer.result, answer.effects or {}), None
    rows: list[list[float]] = []
    with generators.series():
        for _ in range(count):
            run = call.run_python(given, answer, catches_errors=True, generators=generators)
            if run.has_raised:
                return run, rows
            first = first or run
            rows.append(quantities.row_of(outputs_of(run.result, run.changed, like), paths))
    assert first
    return first, rows


def _compare(call: Call, summary: Record, names: list[str], table: Floats) -> Series:
    julia = summary["ranked"]
    limits = ranks.limits_for(len(table), len(julia), plan_of(call).chance / len(names))
    tolerances = quantities.tolerances_of(julia, call.digits)
    fields, alarms = [], []
    for name, theirs, ours, tolerance in zip(names, julia.T, table.T, tolerances.T, strict=True):
        alarm = ranks.find_alarm(theirs, ours, tolerance, limits)
        pair = Pair((Step(name),), _range_of(theirs), _range_of(ours))
        digits = -math.log10(alarm.gap) if alarm else call.digits
        fields.append(Field(pair, None, digits, differing=int(alarm is not None)))
        if alarm:
            alarms.append(f"{_describe(name, alarm)} (Julia: {pair.left}; Python: {pair.right})")
    lines = alarms[:_MOST_SHOWN]
    lines.append(f"{len(alarms)} of {len(names)} quantities differ, in {len(table):,} runs of each")
    compared = len(names) // 2
    comparison = Comparison(fields if compared or alarms else [], [], [], [])
    return Series(comparison, lines, _left_out(call, limits, compared, summary["elements"]))


def _left_out(call: Call, limits: ranks.RankLimits, compared: int, count: int) -> list[str]:
    """Return what a pass doesn't show, when it has compared so many of `count` elements."""
    plan, lines = plan_of(call), []
    if call.is_hunt:  # one example speaks for all, so it gives the worst case
        compared, columns = plan.elements, 2 * plan.elements
        limits = ranks.limits_for(limits.runs, plan.stored // columns, plan.chance / columns)
        lines.append(f"all but {compared} elements of any example that has more")
    elif count > compared:
        lines.append(f"{count - compared} of {count} elements")
    if compared > 1:
        lines.append("dependence between elements, beyond the step from each to the next")
    unseen = math.ceil(limits.resolution * 100) / 100
    return [
        f"in {limits.runs:,} runs of each side, a difference under {unseen} in the chance of lying "
        "below any one value",
        *lines,
    ]


def _range_of(values: Floats) -> Any:
    """Return a few words on the values, as the one cell of an array."""
    numbers = values[is_number(values)]
    parts = []
    if numbers.size:
        low, high = numbers.min(), numbers.max()
        parts.append(f"always {low:.9g}" if low == high else f"{low:.4g} to {high:.4g}")
    if numbers.size < values.size:
        parts.append("no finite number")
    text = ", or ".join(parts)
    return np.array(text.removeprefix("always ") if len(parts) > 1 else text, object)


def _describe(name: str, alarm: ranks.Alarm) -> str:
    if not is_number(alarm.bound):
        return f"{name} has another distribution"
    relation, limit = ("<=", "at least") if alarm.includes_bound else ("<", "at most")
    return (
        f"{name} {relation} {alarm.bound:.9g} in {limit} {100 * alarm.julia_share:g}% of Julia's "
        f"runs, and in {100 * alarm.python_share:g}% of Python's"
    )
