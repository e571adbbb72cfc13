"""Group the differences by the function in which they start."""

import contextlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from parity.errors import ParityError
from parity.library.audit.cases import Case
from parity.library.audit.examining import Examiner
from parity.library.audit.python_calls import Catcher
from parity.library.audit.verdicts import (
    Kind,
    Verdict,
    agrees_on_a_value,
    counts_from_zero,
    has_other_form,
)

_MOST_ALIKE, _MOST_TELLING = 3, 9  # of one function's failing calls, that are followed inwards
COUNTS_FROM_ZERO = "Python counts from 0 where Julia counts from 1"
BY_ACCIDENT = "the two share only a name, or give their results in other forms"


class InnerCalls(NamedTuple):
    """The calls that Python made of paired functions, directly from one call."""

    cases: list[Case]
    paths: set[str]  # also of those that Julia can't make


@dataclass
class Finding:
    """One kind of difference that starts in one function."""

    verdict: Verdict  # the simplest call that shows it
    look: str  # what it looks like, if that is no fault
    followers: set[str] = field(default_factory=set)  # the paths of the functions that it reaches


def by_function(verdicts: Iterable[Verdict]) -> dict[str, list[Verdict]]:
    """Return the verdicts under the path of their function."""
    grouped: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        grouped.setdefault(verdict.case.path, []).append(verdict)
    return grouped


def simplest_first(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Return the verdicts with the shortest calls first."""
    return sorted(verdicts, key=lambda verdict: len(verdict.case.key))


def telling(verdicts: list[Verdict]) -> list[Verdict]:
    """Return a few of one function's failing calls: the simplest that fail in each way."""
    failing = simplest_first(verdict for verdict in verdicts if verdict.fails)
    if any(verdict.kind == Kind.NUMBERS and not verdict.may_be_rounding for verdict in failing):
        failing = [verdict for verdict in failing if not verdict.may_be_rounding]
    counts: Counter[str] = Counter()
    ranked: list[tuple[int, int, Verdict]] = []
    for verdict in failing:
        counts[verdict.symptom] += 1
        if counts[verdict.symptom] <= _MOST_ALIKE:
            ranked.append((counts[verdict.symptom], len(ranked), verdict))
    return [verdict for *_, verdict in sorted(ranked)[:_MOST_TELLING]]


class OriginFinder:
    """Follows failing calls inwards, to the one that differs while all that it calls agree."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._catcher = examiner, Catcher(examiner.library)
        self._inner: dict[str, InnerCalls] = {}
        self._grouped: dict[str, list[Verdict]] = {}
        self._looks: dict[str, str] = {}

    def inner_calls(self, verdict: Verdict) -> InnerCalls:
        """Run Python again, and return the calls that it makes of other paired functions."""
        case, trial, catcher = verdict.case, verdict.trial, self._catcher
        if trial is None:  # it would hang or crash
            return InnerCalls([], set())
        if case.key not in self._inner:
            trial.call.set_up_python()
            with contextlib.suppress(ParityError), catcher.catching(case.state, depth=1):
                trial.call.run_python(trial.given, trial.recording, catches_errors=True)
            self._inner[case.key] = InnerCalls(list(catcher.cases.values()), catcher.paths)
        return self._inner[case.key]

    def findings(self) -> list[Finding]:
        """Return each finding. Numbers come before refusals, and the widest reach first."""
        self._grouped = by_function(self._examiner.verdicts.values())
        self._looks = {path: _look_of(verdicts) for path, verdicts in self._grouped.items()}
        found: dict[tuple[str, Kind], Finding] = {}
        for path, verdicts in self._grouped.items():
            for verdict in telling(verdicts):
                origin = self._origin_of(verdict, {path})
                look = self._looks[origin.case.path]
                key = (origin.case.path, Kind.NUMBERS if look else origin.kind)
                finding = found.setdefault(key, Finding(origin, look))
                finding.verdict = simplest_first([finding.verdict, origin])[0]
                if path != origin.case.path:
                    finding.followers.add(path)
                    finding.look = ""  # its callers don't allow for it, so it is no design

        def rank(finding: Finding) -> tuple[bool, bool, int]:
            is_refusal = finding.verdict.kind == Kind.REFUSAL
            return bool(finding.look), is_refusal, -len(finding.followers)

        return sorted(found.values(), key=rank)

    def _origin_of(self, verdict: Verdict, outer: set[str]) -> Verdict:
        """Return the failing call in which this one's difference starts."""
        inner, known = self.inner_calls(verdict), self._examiner.verdicts
        agrees_elsewhere = any(own.kind == Kind.AGREES for own in self._grouped[verdict.case.path])
        for path in sorted(inner.paths - outer):
            # A helper that differs by design explains nothing, since its callers allow for that.
            look = self._looks.get(path)
            if look and (agrees_elsewhere or look == COUNTS_FROM_ZERO):
                continue
            calls = [known.get(case.key) for case in inner.cases if case.path == path]
            suspects = [call for call in calls if call and call.fails]
            if not suspects and not (calls and all(calls)):
                # Julia has not answered these very calls, so the function's other calls must tell.
                others = telling(self._grouped.get(path, []))
                is_passed_on = verdict.kind != Kind.NUMBERS
                suspects = [other for other in others if is_passed_on or other.kind == Kind.NUMBERS]
            if suspects:
                return self._origin_of(suspects[0], outer | {path})
        return verdict


def _look_of(verdicts: list[Verdict]) -> str:
    """Return what a function looks like if no call of it agrees, and the cause may be no fault."""
    failing = [verdict for verdict in verdicts if verdict.fails]
    if not failing or any(map(agrees_on_a_value, verdicts)):
        return ""
    if counts_from_zero(failing):
        return COUNTS_FROM_ZERO
    return BY_ACCIDENT if all(map(has_other_form, failing)) else ""
