"""Get GLM.jl's answers, from live Julia or from the recordings, and judge them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

from parity.errors import ParityError, RecordingError
from parity.julia.answers import Answer
from parity.julia.session import Julia
from parity.recordings import store, updates
from parity.recordings.store import Question, Recording
from parity.referee.regression.truth import kind_of
from parity.report.results import Outcome, Verdict
from parity.rules import Differs
from parity.suite import FIXTURES
from parity.suite.cases import Case, Fault
from parity.suite.families import family_of
from parity.suite.quantities import RAISED
from parity.suite.releases import Release, release_of

NAME = "GLM.jl"
# Each way of calling GLM.jl is a subject. This gives the key of its fit in Julia's result.
SUBJECTS = {NAME: "fit", f"{NAME} dropcollinear=false": "undropped"}
SOURCE_FOLDER = Path(__file__).resolve().parent
RECORDINGS = FIXTURES / "recordings"
CURE = "Centring x and scaling it by a power of two cures most faults of `lm`."
_NOT_OFFERED = {"f", "f_p"}
_LARGE_T = 1e4
_NEGLIGIBLE_WEIGHT = 2.0**-200
_FUNCTION = "summarise"
_FIX = "parity record"


class LiveGlm:
    """One of `SUBJECTS` in a running Julia, which is hunted and shrunk as a `Subject` is."""

    address = None  # there is no Python function for a test to name

    def __init__(self, name: str, julia: Julia) -> None:
        self.name = name
        self._julia = julia

    def takes(self, case: Case) -> bool:
        """Tell whether GLM.jl is asked on this case."""
        return takes_part(case, live_release(self._julia))

    def run(self, case: Case) -> Outcome:
        """Return GLM.jl's outcome on one case."""
        return outcome(case, ask(self._julia, case).value, live_release(self._julia), self.name)


def takes_part(case: Case, release: Release) -> bool:
    """Tell whether this release of GLM.jl is asked on this case."""
    if case.recipe is not None:  # a long case would make a live run compile it
        return False
    return release == Release.TWO or "weights" not in case.row_weights  # 1.9 has no precisions


def is_recorded(case: Case) -> bool:
    """Tell whether a stored case has a recording, as those do that every release takes."""
    return all(takes_part(case, release) for release in Release)


@lru_cache(maxsize=1)
def live_release(julia: Julia) -> Release:
    """Return the release of GLM.jl that this Julia loads."""
    return release_of(julia.call(SOURCE_FOLDER / "glm_version.jl", "version").origin.versions)


def ask(julia: Julia, case: Case) -> Answer:
    """Return live GLM.jl's answer on a case."""
    question = _question(case, live_release(julia))
    return julia.call(question.folder / question.file, _FUNCTION, question.inputs)


def ask_all(julia: Julia, cases: Sequence[Case]) -> dict[Case, Answer]:
    """Return live GLM.jl's answer on each of the cases that it is asked on."""
    return {case: ask(julia, case) for case in cases if takes_part(case, live_release(julia))}


def recorded(case: Case) -> Recording:
    """Return the recording of a stored case, or raise RecordingError if it is unusable."""
    path = _recording_path(case)
    stored = store.read_if_possible(path)
    release = release_of(stored.versions) if stored else Release.ONE  # `load` says what is amiss
    recording = store.load(path, _question(case, release), _FIX)
    if recording.drift:  # our cases are stored numbers, so no processor moved them
        raise RecordingError(
            f"the recording of {case.name} is stale: its data has changed\nFix it with: {_FIX}"
        )
    return recording


def recording_problem(case: Case, recording: Recording) -> str | None:
    """Return a complaint if a recording has a fault that is not declared, or else None."""
    release = release_of(recording.versions)
    for subject in family_of(case).glm_subjects:
        if failures := outcome(case, recording.result, release, subject).failures:
            return (
                f"the recording of {case.name} is not right in {failures[0]}\nFix it with: {_FIX}"
            )
    return None


def orphan_problems(cases: Sequence[Case]) -> list[str]:
    """Return a complaint about each recording that belongs to none of the cases."""
    return [store.complaint(path, "belongs to no case", _FIX) for path in _orphans(cases)]


def record(julia: Julia, cases: Sequence[Case]) -> Iterator[str]:
    """Write the recordings, and yield a line on each change.

    Nothing is written unless Julia answers on every case.
    """
    cases = list(filter(is_recorded, cases))
    answers = ask_all(julia, cases)
    for case, answer in answers.items():
        recording = store.of_answer(_question(case, live_release(julia)), answer)
        change = updates.since(store.read_if_possible(_recording_path(case)), recording)
        store.save(_recording_path(case), recording)
        if change:
            yield f"{case.name}: {change.text}"
    for path in _orphans(cases):
        path.unlink()
        yield f"{path.stem}: removed, since it belongs to no case"
    yield f"Recorded {len(cases)} cases from {answers[cases[0]].origin.versions}"


def outcome(
    case: Case, result: Mapping[str, Any], release: Release, subject: str = NAME
) -> Outcome:
    """Judge one subject's fit in Julia's result, excusing that release's declared faults."""
    fit = dict(result[SUBJECTS[subject]])
    raised = fit.pop(RAISED, None)
    family = family_of(case)
    values = family.glm_values(case, fit)
    if unknown := values.keys() - case.truth.exact.keys():
        raise ParityError(
            f"{family.glm_files[release]} returns the unknown quantity {min(unknown)}"
        )
    given = {name: case.judge(name, float(value)) for name, value in values.items()}
    unexcused = case.outcome(given, set(case.truth.kinds) - _NOT_OFFERED, raised)

    def excuse(name: str) -> Differs | None:
        for fault in case.glm_faults.get(release, ()):
            if _has_evidence(fault, case, unexcused, name) and _covers(fault, unexcused, name):
                return fault.rule
        return None

    return unexcused.excusing(excuse)


def _has_evidence(fault: Fault, case: Case, outcome: Outcome, name: str) -> bool:
    """Tell whether the outcome meets the fault's `only_if` for this quantity."""
    # A model's faults can spoil nearly everything, so each asks for evidence of its own.
    if not fault.only_if:
        return True
    truth = case.model_truth
    if fault.only_if == "rounding":
        return truth.suits_normal_equations(name, outcome.findings[name].value)
    if fault.only_if == "large t":
        test = truth.tests.get(name)
        return test is not None and abs(truth.exact[test.statistic].nearest) > _LARGE_T
    if fault.only_if == "zero weights":
        weights = case.row_weights["weights"].clip(min=_NEGLIGIBLE_WEIGHT)
        with_all_rows = replace(case, row_weights={"weights": weights})
        given = outcome.given.get(name)
        return given is not None and not with_all_rows.judge(name, given.value).verdict.fails
    df = outcome.given.get("df_resid")
    return df is not None and truth.model.df_resid < df.value < truth.model.n


def _covers(fault: Fault, outcome: Outcome, name: str) -> bool:
    """Tell whether the fault lists what happened to this quantity."""
    raised_as_declared = fault.raises is not None and outcome.raised == fault.raises
    if name == RAISED:
        return raised_as_declared
    if name in outcome.absent:
        patterns = fault.may_be_absent if raised_as_declared else ()
    elif outcome.given[name].verdict == Verdict.LOSES_DIGITS:
        patterns = (*fault.may_be_wrong, *fault.may_lose_digits)
    else:
        patterns = fault.may_be_wrong
    return any(fnmatchcase(kind_of(name), pattern) for pattern in patterns)


def _question(case: Case, release: Release) -> Question:
    """Return the Julia call that fits a case."""
    family = family_of(case)
    return Question(SOURCE_FOLDER, family.glm_files[release], _FUNCTION, family.glm_inputs(case))


def _recording_path(case: Case) -> Path:
    return RECORDINGS / family_of(case).recordings_folder / f"{case.name}.json"


def _orphans(cases: Sequence[Case]) -> list[Path]:
    """Return the recordings in the cases' folders that belong to none of them."""
    paths = set(map(_recording_path, cases))
    folders = {path.parent for path in paths}
    return sorted({path for folder in folders for path in folder.glob("*.json")} - paths)
