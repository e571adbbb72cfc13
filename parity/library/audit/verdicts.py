"""Read what one trial shows: agreement, a difference of some kind, or nothing."""

import enum
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from parity.compare.fields import Field, compare
from parity.compare.structure import ABSENT
from parity.compare.walking import arrays_in
from parity.engine.trials import Trial, run_trial
from parity.explain.failures import describe
from parity.library.audit.cases import Case
from parity.library.audit.objects import is_struct
from parity.recordings.input_changes import is_same
from parity.referee.rulings import Blame
from parity.rules import MOST_DIGITS
from parity.values.kinds import Thrown

_ROUNDING = (Blame.ROUNDING_IN_JULIA, Blame.ROUNDING_IN_PYTHON, Blame.ILL_CONDITIONED)


class Kind(enum.Enum):
    """What came of one call. The values of those that are left out say why."""

    AGREES = "agrees"
    BOTH_REFUSE = "both refuse"
    DOES_NOTHING = "does nothing"
    NUMBERS = "numbers differ"
    REFUSAL = "only one side refuses"
    STOPS = "Python hangs or crashes"
    ROUNDING = "rounding explains the gap"
    OVERFLOW = "Julia goes on with Inf or NaN where Python raises an ArithmeticError"
    UNFIT = "unfit"


@dataclass(frozen=True, eq=False)
class Verdict:
    """One call, and what came of it."""

    case: Case
    kind: Kind
    trial: Trial | None = None
    reason: str = ""  # where there is no trial to say it

    @property
    def fails(self) -> bool:
        """Whether the two sides differ on this call."""
        return self.kind in (Kind.NUMBERS, Kind.REFUSAL, Kind.STOPS)

    @property
    def is_left_out(self) -> bool:
        """Whether the call counts neither for nor against the function."""
        return self.kind in (Kind.ROUNDING, Kind.OVERFLOW, Kind.UNFIT)

    @property
    def may_be_rounding(self) -> bool:
        """Whether numbers differ, and Julia has not been run beside these inputs."""
        if self.kind != Kind.NUMBERS or not self.trial:
            return False
        return self.trial.recording.probes is None and bool(self.trial.judgement.to_probe)

    @property
    def julia_throws(self) -> bool:
        """Whether Julia's answer is an exception."""
        return self.trial is not None and isinstance(self.trial.recording.result, Thrown)

    @property
    def is_undecided(self) -> bool:
        """Whether numbers differ, and the experiments can't say if that is rounding."""
        rulings = self.trial.judgement.on_rounding.values() if self.trial and self.fails else ()
        return any(ruling.verdict == Blame.UNKNOWN for ruling in rulings)

    @property
    def symptom(self) -> str:
        """Text that calls share if they fail in the same way."""
        if self.trial and self.trial.run.has_raised:
            return re.sub(r"[-+.\d]+", "", repr(self.trial.run.result))
        return self.kind.value

    def lines(self) -> list[str]:
        """Return the lines that say how the sides differ."""
        if not self.trial:
            return [self.reason]
        if self.trial.refusal_problem:
            return [self.trial.refusal_problem]
        failures, rulings = failures_of(self.trial), self.trial.judgement.rulings
        lines = [describe(field) for field in failures[:3]]
        names = [*(field.name for field in failures), *self.trial.judgement.refereed]
        if not self.may_be_rounding:
            lines += [str(rulings[name]) for name in names if name in rulings][:1]
        return lines


def verdict_on(case: Case, trial: Trial, *, gives_special: bool) -> Verdict:
    """Return what the trial shows. `gives_special` is as in a Sighting."""
    if _returns_its_argument(case, trial):
        answer = replace(trial.recording, result=None, is_nothing_an_answer=False)
        trial = replace(trial, recording=answer)
    kind = _kind_of(trial, is_driven=case.is_driven)
    if kind == Kind.OVERFLOW and gives_special:  # Julia has a guard for this, and Python lacks it
        kind = Kind.REFUSAL
    return Verdict(case, kind, trial)


def compare_anything(verdicts: list[Verdict]) -> bool:
    """Return whether one function's calls show it to agree or to differ."""
    kinds = {verdict.kind for verdict in verdicts}
    is_guard = {Kind.BOTH_REFUSE, Kind.DOES_NOTHING} <= kinds  # it refuses some inputs only
    if any(verdict.fails for verdict in verdicts):
        return True
    # Its other calls can't stand for one that Python can't take, as with a keyword that it lacks.
    return (is_guard or Kind.AGREES in kinds) and Kind.UNFIT not in kinds


def agrees_on_a_value(verdict: Verdict) -> bool:
    """Return whether a call agrees, and on more than that its result is empty."""
    result = verdict.trial.recording.result if verdict.trial else None
    is_empty = isinstance(result, np.ndarray | list) and not len(result)
    return verdict.kind == Kind.AGREES and not is_empty


def failures_of(trial: Trial) -> list[Field]:
    """Return the fields that differ, but for any that Julia has as `nothing` and Python lacks."""
    return [
        field
        for field in trial.comparison.failures
        if not (field.pair.left is None and field.pair.right is ABSENT)
    ]


def _kind_of(trial: Trial, *, is_driven: bool) -> Kind:
    if trial.either_throws:
        if not trial.refusal_problem:
            return Kind.BOTH_REFUSE
        return Kind.OVERFLOW if not is_driven and _overflows(trial) else Kind.REFUSAL
    failures = failures_of(trial)
    if trial.judgement.refereed:
        return Kind.NUMBERS
    if not failures:
        return Kind.DOES_NOTHING if trial.compares_nothing else Kind.AGREES
    rulings = trial.judgement.on_rounding
    # If one side alone loses digits on a call that a driver really makes, that is its fault.
    excuses = (Blame.ILL_CONDITIONED,) if is_driven else _ROUNDING
    is_rounding = all(
        field.name in rulings and rulings[field.name].verdict in excuses for field in failures
    )
    return Kind.ROUNDING if is_rounding else Kind.NUMBERS


def _overflows(trial: Trial) -> bool:
    """Return whether Python raises only because its floats don't go on with Inf or NaN."""
    if not isinstance(trial.run.result, ArithmeticError):
        return False
    outputs = arrays_in((trial.recording.result, trial.recording.effects))
    if any(cells.dtype.kind in "fc" and not np.isfinite(cells).all() for cells in outputs):
        return True
    # Julia may have come back from Inf, as in min(1 / 0, 5). NumPy's floats then do so too.
    return not run_trial(trial.call, _with_numpy_floats(trial.given), trial.recording).differs


def _with_numpy_floats(value: Any) -> Any:
    if isinstance(value, dict):
        return type(value)((key, _with_numpy_floats(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return type(value)(map(_with_numpy_floats, value))
    return np.float64(value) if type(value) is float else value


def _returns_its_argument(case: Case, trial: Trial) -> bool:
    """Return whether Julia hands back an argument that it fills in, where Python returns None."""
    result, effects = trial.recording.result, trial.recording.effects or {}
    if trial.run.result is not None or result is None:
        return False
    if any(is_same(result, changed) for changed in effects.values()):
        return True
    # This call may have left it as it was.
    given = [value for value in case.args if is_struct(value) or isinstance(value, np.ndarray)]
    return any(compare(result, value, MOST_DIGITS).holds for value in given)


def counts_from_zero(verdicts: list[Verdict]) -> bool:
    """Return whether Python's results, or one of its arguments, are Julia's integers less one."""
    trials = [verdict.trial for verdict in verdicts[:8] if verdict.trial]
    if not trials:
        return False
    positions = range(min(len(trial.given["args"]) for trial in trials))
    if any(all(_agrees_from_zero(trial, position) for trial in trials) for position in positions):
        return True
    fields = [field for trial in trials for field in failures_of(trial)]
    return bool(fields) and all(map(_is_one_less, fields))


def _agrees_from_zero(trial: Trial, position: int) -> bool:
    args = list(trial.given["args"])
    if type(args[position]) is not int:
        return False
    args[position] -= 1
    given = type(trial.given)(trial.given, args=tuple(args))
    return not run_trial(trial.call, given, trial.recording).differs


def _is_one_less(field: Field) -> bool:
    julia, python = field.pair.left, field.pair.right
    if field.pair.mismatch or julia.dtype.kind != "i" or python.dtype.kind != "i":
        return False
    return bool(np.all(julia - python == 1))


def has_other_form(verdict: Verdict) -> bool:
    """Return whether the results have different forms, or Python takes other kinds of argument."""
    if not verdict.trial:
        return False
    if verdict.trial.run.has_raised:
        return isinstance(verdict.trial.run.result, TypeError | AttributeError)
    return any(field.pair.mismatch for field in failures_of(verdict.trial))
