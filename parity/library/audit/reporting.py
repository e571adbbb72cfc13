"""Put what an audit found into words, and into the usual report."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from parity.engine.messages import describe_source
from parity.engine.rows import row_of
from parity.errors import ParityError
from parity.explain import uncompared
from parity.explain.failures import list_names
from parity.library.audit import pasting
from parity.library.audit.examining import Examiner
from parity.library.audit.findings import COUNTS_FROM_ZERO, Finding, by_function, telling
from parity.library.audit.objects import UnfitError
from parity.library.audit.python_calls import code_of
from parity.library.audit.stored import Answers
from parity.library.audit.verdicts import Kind, Verdict, compare_anything
from parity.report.results import PORT, Outcome, Report, Row
from parity.report.text import printable
from parity.rules import DEFAULT_DIGITS

_MOST_IN_FULL = 8  # findings of one kind; each further one gets a line
_HEADINGS = {
    Kind.NUMBERS: "Numbers that differ",
    Kind.STOPS: "Python hangs or crashes",
    Kind.REFUSAL: "Only one side refuses an input",
}


class Audited:
    """The result of one audit."""

    def __init__(
        self, examiner: Examiner, answers: Answers, findings: list[Finding], source: str
    ) -> None:
        """Sort the functions. Raise ParityError if none was compared."""
        self._examiner, self._answers, self._findings = examiner, answers, findings
        self._source, self._name = source, answers.survey.name_of
        grouped = by_function(examiner.verdicts.values())
        self.unchecked: dict[str, str] = {}  # the reason, by the function's name
        self._compared: dict[str, list[Verdict]] = {}  # by its path
        for path in answers.survey.methods:
            if reason := self._why_unchecked(path, grouped.get(path, [])):
                self.unchecked[self._name(path)] = reason
            else:
                self._compared[path] = grouped[path]
        if not self._compared:
            lines = [*answers.notes, *self._unchecked_lines()] or ["Julia defines no function"]
            raise ParityError("\n".join(["nothing was compared", *lines]))

    def _why_unchecked(self, path: str, verdicts: list[Verdict]) -> str | None:
        if compare_anything(verdicts):
            return None
        kinds = {verdict.kind for verdict in verdicts}
        if left_out := [verdict for verdict in verdicts if verdict.is_left_out]:
            reasons = (verdict.reason for verdict in left_out if verdict.reason)
            return next(reasons, f"on every call, {left_out[0].kind.value}")
        if Kind.DOES_NOTHING in kinds:
            return "it gives no value to compare, and changes no argument"
        return "both sides throw on every call" if kinds else self._why_no_calls(path)

    def _why_no_calls(self, path: str) -> str:
        if reason := self._examiner.reason_to_skip(path):
            return f"skipped: {reason}"
        try:
            self._examiner.library.namesakes(path)
        except UnfitError as error:
            return str(error)
        return self._answers.obstacles.get(path, "no driver calls it")

    @property
    def holds(self) -> bool:
        """Whether no call differs."""
        return not self._findings

    @property
    def compared_paths(self) -> list[str]:
        """The paths of the functions that agree or differ."""
        return list(self._compared)

    @property
    def origins(self) -> list[str]:
        """The names of the functions in which a difference starts."""
        return list(dict.fromkeys(self._name(one.verdict.case.path) for one in self._findings))

    @property
    def needs_julia(self) -> bool:
        """Whether live Julia could show a difference to be rounding."""
        shown = (verdict for own in self._compared.values() for verdict in telling(own))
        return any(verdict.may_be_rounding for verdict in shown)

    @property
    def summary(self) -> str:
        """One line that counts the functions, the calls and the lines."""
        differing = sum(any(call.fails for call in own) for own in self._compared.values())
        counts = f"{len(self._compared) - differing} agree, {differing} differ"
        calls = sum(not call.is_left_out for own in self._compared.values() for call in own)
        return (
            f"of {len(self._answers.survey.methods)} Julia functions, {counts} and "
            f"{len(self.unchecked)} are unchecked; {calls:,} calls. {self._answers.coverage.total}"
        )

    def left_out(self) -> list[str]:
        """Return a line on all that was not compared: whole functions, and calls or fields."""
        return [*self._unchecked_lines(), *self._partly_left_out()]

    def _unchecked_lines(self) -> list[str]:
        names: dict[str, list[str]] = {}
        for name, reason in self.unchecked.items():
            names.setdefault(reason, []).append(name)
        return [f"{', '.join(alike)}: {printable(reason)}" for reason, alike in names.items()]

    def _partly_left_out(self) -> Iterator[str]:
        remarks: dict[str, list[str]] = {}
        for path, verdicts in self._compared.items():
            reasons = Counter(
                call.reason or call.kind.value for call in verdicts if call.is_left_out
            )
            for reason, count in reasons.items():
                remarks.setdefault(reason, []).append(f"{self._name(path)} ({_calls(count)})")
            trial = self._shown(verdicts).trial
            if trial and not trial.series:
                # What a type leaves out is said once, however many objects have that type.
                notes = ((field.name, field.pair.left_out) for field in trial.comparison.fields)
                shorter = {f"{name}: {note}": note for name, note in notes if note}
                for line in uncompared.left_out(trial.comparison):
                    remarks.setdefault(shorter.get(line, line), []).append(self._name(path))
            elif trial:
                for line in row_of(trial, self._source, None, lists_fields=False).left_out:
                    remarks.setdefault(line, []).append(self._name(path))
        for reason, names in remarks.items():
            yield f"in {', '.join(dict.fromkeys(names))}: {printable(reason)}"

    def _shown(self, verdicts: list[Verdict]) -> Verdict:
        """Return the call that stands for a function: its finding's, or else the furthest off."""
        path = verdicts[0].case.path
        own = [found.verdict for found in self._findings if found.verdict.case.path == path]
        agreeing = [verdict for verdict in verdicts if verdict.kind == Kind.AGREES]
        agreeing.sort(key=_fewest_digits)
        return next(iter(own or telling(verdicts) or agreeing or verdicts))

    def failure(self) -> str:
        """Return the findings as text, or nothing if there are none."""
        lines = []
        for kind, heading in _HEADINGS.items():
            found = [one for one in self._findings if one.verdict.kind == kind and not one.look]
            lines += [f"{heading}:"] if found else []
            lines += [f"{self._in_full(one)}\n" for one in found[:_MOST_IN_FULL]]
            lines += [self._in_brief(one) for one in found[_MOST_IN_FULL:]]
        for look in dict.fromkeys(one.look for one in self._findings if one.look):
            alike = [one for one in self._findings if one.look == look]
            name = self._name(alike[0].verdict.case.path)
            how = (
                "calls it with indices from 0" if look == COUNTS_FROM_ZERO else "gives Julia's form"
            )
            lines.append(f"No call of these agrees, and it looks as if {look}:")
            lines += [self._in_brief(one) for one in alike]
            lines.append(
                f'  Declare it in the test with skip={{"{name}": "why"}}, '
                f'or with rename={{"{name}": f}} and an f that {how}'
            )
        return "\n".join(lines).strip()

    def _in_brief(self, finding: Finding) -> str:
        verdict = finding.verdict
        return f"  {pasting.in_brief(verdict.case)}: {verdict.lines()[0]:.200}"

    def _in_full(self, finding: Finding) -> str:
        verdict, case = finding.verdict, finding.verdict.case
        own = [call for call in self._compared[case.path] if not call.is_left_out]
        failing = sum(call.kind == verdict.kind for call in own)
        places = f"{self._julia_place(case.path)}{self._python_place(verdict)}"
        lines = [f"call: {pasting.in_brief(case)}", *verdict.lines()]
        if verdict.kind == Kind.REFUSAL and case.key in self._answers.unthrown:
            lines.append(
                f"cause: Julia builds {self._answers.unthrown[case.key]}, and never throws it"
            )
        if finding.followers:
            lines.append(f"it reaches: {list_names(sorted(map(self._name, finding.followers)))}")
        lines += pasting.check_of(self._examiner, verdict)
        heading = f"where: {self._name(case.path)} ({places}), on {failing} of {_calls(len(own))}"
        return "\n  ".join([heading, *lines])

    def _julia_place(self, path: str) -> str:
        method = self._answers.survey.methods[path][0]
        return f"{method.file}:{method.line}"

    def _python_place(self, verdict: Verdict) -> str:
        code = code_of(self._examiner.library.port_of(verdict.case).target)
        is_written = code and not code.co_filename.startswith("<")
        return (
            f", {Path(code.co_filename).name}:{code.co_firstlineno}" if code and is_written else ""
        )

    def _lines_of(self, path: str) -> tuple[int, int]:
        """Return how many of a function's lines were reached, and how many it has."""
        methods, reached, count = self._answers.survey.methods, 0, 0
        for file in self._answers.coverage.files:
            name = Path(file.name).name
            starts = [one.line for found in methods.values() for one in found if one.file == name]
            for start in {method.line for method in methods[path] if method.file == name}:
                end = min((line for line in starts if line > start), default=math.inf)
                own = [line for line in file.lines if start <= line < end]
                reached, count = reached + len(file.reached.intersection(own)), count + len(own)
        return reached, count

    def rows(self) -> list[Row]:
        """Return a row for each function that was compared."""
        return [self._row_of(path, verdicts) for path, verdicts in self._compared.items()]

    def _row_of(self, path: str, verdicts: list[Verdict]) -> Row:
        shown, (reached, lines) = self._shown(verdicts), self._lines_of(path)
        own = [found for found in self._findings if found.verdict.case.path == path]
        origins = [self._name(f.verdict.case.path) for f in self._findings if path in f.followers]
        message = "\n".join(map(self._in_full, own))
        if shown.fails and not own:
            message = f"it differs through {list_names(list(dict.fromkeys(origins)))}"
        calls = sum(not verdict.is_left_out for verdict in verdicts)
        row = Row.uncompared("", "", "fails", message)
        if shown.trial:
            row = row_of(shown.trial, self._source, message or None, lists_fields=True)
        return replace(
            row,
            name=self._name(path),
            about=f"{_calls(calls)}, {reached} of {lines} lines",
            json_keys={"calls": calls, "lines": lines, "reached": reached},
            is_secondary=shown.fails and not own,
        )

    def as_row(self) -> Row:
        """Return one row for the whole audit, as a test's report has it."""
        failure = "" if self.holds else f"{self.summary}\n{self.failure()}"
        return Row(
            name="",
            about=self.summary,
            outcomes={PORT: Outcome({}, failure)},
            status="agrees" if self.holds else "fails",
            is_live=self._source == "live",
            left_out=[*self.left_out(), *self._answers.notes],
            is_secondary=True,
        )

    def report(self) -> Report:
        """Return the report for JSON and for the page."""
        audit, rows = self._examiner.audit, self.rows()
        trials = (call.trial for own in self._compared.values() for call in own if call.trial)
        return Report(
            f"{audit.python.__name__} against {Path(audit.julia).name}",
            rows,
            summary=self.summary,
            facts=[describe_source(trial, self._source) for trial in [next(trials, None)] if trial],
            tolerances=[
                f"{DEFAULT_DIGITS} significant digits, unless listed here",
                *(f"{row.name}: {tolerance}" for row in rows for tolerance in row.tolerances),
            ],
            not_compared=self.left_out(),
            notes=self._answers.notes,
            coverage=self._answers.coverage,
            passed=self.holds,
            json_keys={"origins": self.origins, "unchecked": self.unchecked},
        )

    def as_text(self) -> str:
        """Return a line for each compared function, the findings, and what was left out."""
        report = self.report()
        width = max(len(row.name) for row in report.rows)
        table = [
            f"{row.name:{width}}  {'differs' if row.failure else 'agrees '}  {row.about}"
            for row in report.rows
        ]
        unchecked = [f"Unchecked: {line}" for line in self._unchecked_lines()]
        left_out = [f"Left out {line}" for line in self._partly_left_out()]
        missed = [
            f"Lines missed in {file.name}: {file.missed_ranges}"
            for file in self._answers.coverage.files
            if file.missed
        ]
        parts = [table, [self.failure()], [*unchecked, *left_out, *missed, *report.notes]]
        return "\n\n".join(filter(None, [*map("\n".join, parts), report.conclusion]))


def _fewest_digits(verdict: Verdict) -> float:
    fields = verdict.trial.comparison.fields if verdict.trial else []
    return min((field.digits for field in fields if field.agrees), default=math.inf)


def _calls(count: int) -> str:
    return "1 call" if count == 1 else f"{count:,} calls"
