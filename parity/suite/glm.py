"""GLM.jl's answers, from live Julia or from the recordings, and its verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from parity.errors import ParityError, RecordingError
from parity.julia import movement, recordings
from parity.julia.answers import Answer
from parity.julia.recordings import Question, Recording
from parity.julia.session import Julia
from parity.report.results import Outcome, Verdict
from parity.suite.cases import FIXTURES, RAISED, Case, Fault
from parity.values.kinds import with_missing

NAME = "GLM.jl"
SOURCE = Path(__file__).resolve().with_name("glm.jl")
RECORDINGS = FIXTURES / "recordings"
CURE = "Centring x and scaling it by a power of two cures most faults of `lm`."
_FUNCTION = "summarise"
_FIX = "parity record"


def takes_part(case: Case) -> bool:
    """The long cases are there for candidates, and would make every live run compile GLM.jl."""
    return case.recipe is None


def ask(julia: Julia, case: Case) -> Answer:
    return julia.call(SOURCE, _FUNCTION, _question(case).inputs)


def recorded(case: Case) -> Recording:
    recording = recordings.load(_path(case), _question(case), _FIX)
    if recording.drift:  # our cases are stored numbers, so no processor moved them
        raise RecordingError(
            f"the recording of {case.name} is stale: its data has changed\nFix it with: {_FIX}"
        )
    return recording


def orphan_problems(cases: Sequence[Case]) -> list[str]:
    return [recordings.complaint(path, "belongs to no case", _FIX) for path in _orphans(cases)]


def record(julia: Julia, cases: Sequence[Case]) -> Iterator[str]:
    """Write the recordings, and say what changed. Nothing is written unless Julia answers all."""
    cases = list(filter(takes_part, cases))
    answers = [ask(julia, case) for case in cases]
    for case, answer in zip(cases, answers, strict=True):
        recording = recordings.of_answer(_question(case), answer)
        change = movement.since(recordings.read_if_possible(_path(case)), recording)
        recordings.save(_path(case), recording)
        if change:
            yield f"{case.name}: {change}"
    for path in _orphans(cases):
        path.unlink()
        yield f"{path.stem}: removed, since it belongs to no case"
    yield f"Recorded {len(cases)} cases from {answers[0].origin.versions}"


def outcome(case: Case, result: Mapping[str, Any]) -> Outcome:
    values = dict(result["fit"])
    raised = values.pop(RAISED, None)
    if unknown := values.keys() - case.truth.exact.keys():
        raise ParityError(f"{SOURCE.name} returns the unknown quantity {min(unknown)}")
    given = {name: case.judge(name, float(value)) for name, value in values.items()}
    unexcused, fault = case.outcome(given, case.truth.exact.keys(), raised), case.glm_fault
    if not fault:
        return unexcused
    return unexcused.excusing(
        lambda name: fault.rule if _explains(fault, unexcused, name) else None
    )


def _explains(fault: Fault, outcome: Outcome, name: str) -> bool:
    if name == RAISED:
        return outcome.raised == fault.raises
    if name in outcome.absent:
        patterns = fault.withholds if outcome.raised and outcome.raised == fault.raises else ()
    elif outcome.given[name].verdict == Verdict.LOSES_DIGITS:
        patterns = (*fault.spoils, *fault.blurs)
    else:
        patterns = fault.spoils
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _question(case: Case) -> Question:
    inputs = tuple(with_missing(values, np.isnan(values)) for values in (case.x, case.y))
    return Question(SOURCE.parent, SOURCE.name, _FUNCTION, inputs)


def _path(case: Case) -> Path:
    return RECORDINGS / f"{case.name}.json"


def _orphans(cases: Sequence[Case]) -> list[Path]:
    return sorted(set(RECORDINGS.glob("*.json")) - set(map(_path, cases)))
