"""GLM.jl's answers, from live Julia or from the recordings, and its verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from parity.errors import ParityError, RecordingError
from parity.julia.answers import Answer
from parity.julia.session import Julia
from parity.recordings import store, updates
from parity.recordings.store import Question, Recording
from parity.referee.regression.truth import kind_of
from parity.report.results import Outcome, Verdict
from parity.rules import Differs
from parity.suite.cases import FIXTURES, RAISED, BaseCase, Fault
from parity.suite.model_cases import ModelCase
from parity.suite.model_subjects import model_values
from parity.values.kinds import with_missing

NAME = "GLM.jl"
# With the key of its answer. Only models are also fitted with `dropcollinear=false`.
SUBJECTS = {NAME: "fit", f"{NAME} dropcollinear=false": "undropped"}
SOURCE = Path(__file__).resolve().with_name("glm.jl")
RECORDINGS = FIXTURES / "recordings"
CURE = "Centring x and scaling it by a power of two cures most faults of `lm`."
_MODELS_SOURCE = "glm_models.jl"
_NOT_OFFERED = {"f", "f_p"}
_LARGE_T = 1e4
_FUNCTION = "summarise"
_FIX = "parity record"


def takes_part(case: BaseCase) -> bool:
    """GLM.jl 1.9 has no precision weights. The long cases would make a live run compile it."""
    return case.recipe is None and "weights" not in case.keywords


def subjects(case: BaseCase) -> list[str]:
    return list(SUBJECTS) if isinstance(case, ModelCase) else [NAME]


def ask(julia: Julia, case: BaseCase) -> Answer:
    question = _question(case)
    return julia.call(question.folder / question.file, _FUNCTION, question.inputs)


def recorded(case: BaseCase) -> Recording:
    recording = store.load(_path(case), _question(case), _FIX)
    if recording.drift:  # our cases are stored numbers, so no processor moved them
        raise RecordingError(
            f"the recording of {case.name} is stale: its data has changed\nFix it with: {_FIX}"
        )
    return recording


def orphan_problems(cases: Sequence[BaseCase]) -> list[str]:
    return [store.complaint(path, "belongs to no case", _FIX) for path in _orphans(cases)]


def record(julia: Julia, cases: Sequence[BaseCase]) -> Iterator[str]:
    """Write the recordings, and say what changed. Nothing is written unless Julia answers all."""
    cases = list(filter(takes_part, cases))
    answers = [ask(julia, case) for case in cases]
    for case, answer in zip(cases, answers, strict=True):
        recording = store.of_answer(_question(case), answer)
        change = updates.since(store.read_if_possible(_path(case)), recording)
        store.save(_path(case), recording)
        if change:
            yield f"{case.name}: {change}"
    for path in _orphans(cases):
        path.unlink()
        yield f"{path.stem}: removed, since it belongs to no case"
    yield f"Recorded {len(cases)} cases from {answers[0].origin.versions}"


def outcome(case: BaseCase, result: Mapping[str, Any], subject: str = NAME) -> Outcome:
    values = dict(result[SUBJECTS[subject]])
    raised = values.pop(RAISED, None)
    if isinstance(case, ModelCase):
        values = {name: cells[0] for name, cells in model_values(values, case.terms).items()}
    if unknown := values.keys() - case.truth.exact.keys():
        raise ParityError(f"{SOURCE.name} returns the unknown quantity {min(unknown)}")
    given = {name: case.judge(name, float(value)) for name, value in values.items()}
    unexcused = case.outcome(given, set(case.truth.kinds) - _NOT_OFFERED, raised)

    def excuse(name: str) -> Differs | None:
        shown = (fault for fault in case.glm_faults if _shows(fault, case, unexcused, name))
        return next((fault.rule for fault in shown if _explains(fault, unexcused, name)), None)

    return unexcused.excusing(excuse)


def _shows(fault: Fault, case: BaseCase, outcome: Outcome, name: str) -> bool:
    """A model's faults can spoil nearly everything, so each needs its own evidence."""
    if not (fault.only_if and isinstance(case, ModelCase)):
        return True
    if fault.only_if == "rounding":
        return case.truth.suits_normal_equations(name, outcome.findings[name].value)
    if fault.only_if == "large t":
        test = case.truth.tests.get(name)
        return test is not None and abs(case.truth.exact[test.statistic].nearest) > _LARGE_T
    df = outcome.given.get("df_resid")
    return df is not None and case.truth.model.df_resid < df.value < case.truth.model.n


def _explains(fault: Fault, outcome: Outcome, name: str) -> bool:
    if name == RAISED:
        return outcome.raised == fault.raises
    if name in outcome.absent:
        patterns = fault.withholds if outcome.raised and outcome.raised == fault.raises else ()
    elif outcome.given[name].verdict == Verdict.LOSES_DIGITS:
        patterns = (*fault.spoils, *fault.blurs)
    else:
        patterns = fault.spoils
    return any(fnmatchcase(kind_of(name), pattern) for pattern in patterns)


def _question(case: BaseCase) -> Question:
    if isinstance(case, ModelCase):
        columns = (case.x, case.y, *case.keywords.values())
        return Question(SOURCE.parent, _MODELS_SOURCE, _FUNCTION, columns)
    inputs = tuple(with_missing(values, np.isnan(values)) for values in (case.x, case.y))
    return Question(SOURCE.parent, SOURCE.name, _FUNCTION, inputs)


def _path(case: BaseCase) -> Path:
    folder = RECORDINGS / "models" if isinstance(case, ModelCase) else RECORDINGS
    return folder / f"{case.name}.json"


def _orphans(cases: Sequence[BaseCase]) -> list[Path]:
    paths = set(map(_path, cases))
    folders = {path.parent for path in paths}
    return sorted({path for folder in folders for path in folder.glob("*.json")} - paths)
