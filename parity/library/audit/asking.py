"""The part of an audit that needs live Julia: finding calls, their answers, and evidence."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from parity.engine.checks import Checker
from parity.engine.evidence import JuliaExperiments
from parity.engine.randomness.asking import on_same_stream
from parity.engine.references import LiveReference
from parity.errors import ParityError
from parity.library.audit import findings
from parity.library.audit.cases import Case, in_one_line, last_name
from parity.library.audit.examining import Entry, Examiner
from parity.library.audit.exploring import Explorer
from parity.library.audit.objects import UnfitError
from parity.library.audit.python_calls import calls_of_driver
from parity.library.audit.scout import Scout
from parity.library.audit.stored import Answers
from parity.library.audit.varying import simpler
from parity.library.audit.verdicts import Kind, Verdict, compare_anything
from parity.library.coverage import LineTally
from parity.recordings.sources import Sources
from parity.recordings.store import Recording

_MOST_CONFIRMED = 3  # of one function's differences, that are shown to be no rounding
_MOST_SERIES = 3  # of one function's calls, under random="distribution"
_MOST_LEVELS, _MOST_SHRUNK, _MOST_SHRINKING_STEPS = 6, 8, 6


class LiveAudit:
    """Fills in an audit's answers and verdicts."""

    def __init__(
        self, checker: Checker, scout: Scout, examiner: Examiner, show: Callable[[str], object]
    ) -> None:
        self._checker, self._scout, self._examiner, self._show = checker, scout, examiner, show
        self.answers = Answers(examiner.library.survey, specials=examiner.specials)
        self.files_read: list[Path] = []  # by the drivers

    def find_cases(self, drivers: Sequence[Path], folder: Path) -> list[Case]:
        """Run the drivers in `folder`, vary their calls, and return the calls to check."""
        scout, library, answers = self._scout, self._examiner.library, self.answers
        explorer = Explorer(scout, self._examiner, answers.sought)
        for driver in drivers:
            self._show(f"running {driver.name}")
            if driver.suffix == ".py":
                cases, problem = calls_of_driver(library, driver, folder)
                explorer.add_from_python(cases)
            else:
                # As under Pkg.test, a package's tests run in their own folder.
                is_suite = driver.name == "runtests.jl"
                read, problem = scout.drive(driver, driver.parent if is_suite else folder)
                self.files_read += read
                explorer.add(scout.take_kept(is_driven=True))
            if problem:
                answers.notes.append(f"{driver.name} did not run cleanly: {problem:.300}")
        seconds = self._examiner.audit.seconds
        if seconds and not explorer.explore(seconds, self._show):
            answers.notes.append(f"Varying stopped after {seconds:g} s; more time may reach more")
        answers.obstacles = explorer.rejections | scout.obstacles
        return [case for case in explorer.cases.values() if self._may_run(case)]

    def _may_run(self, case: Case) -> bool:
        return case.is_driven or case.path not in self._scout.outward

    def check(self, cases: Sequence[Case]) -> list[Verdict]:
        """Have both sides make the calls that are new, and return the verdicts on them."""
        new = list(
            {case.key: case for case in cases if case.key not in self.answers.entries}.values()
        )
        usable = []
        for case, outcome in zip(new, self._scout.try_each(new, "describe"), strict=True):
            if outcome.is_usable and self._may_run(case):
                usable.append(case)
                if outcome.gives_special:
                    self.answers.specials.add(case.key)
                if outcome.unthrown:
                    self.answers.unthrown[case.key] = outcome.unthrown
            else:
                reason = f"Julia can't repeat its calls: {outcome.ending}"
                self.answers.obstacles.setdefault(case.path, reason)
        entries = [entry for batch in self._batches(usable) for entry in self._ask(batch)]
        self.answers.entries |= {entry.case.key: entry for entry in entries}
        return self._examiner.examine(entries)

    def _batches(self, cases: Sequence[Case]) -> Iterator[list[Case]]:
        """Yield the cases that one request can hold. Those that Python has no function for go."""
        batches: dict[tuple[object, ...], list[Case]] = {}
        for case in cases:
            try:
                key = (id(self._examiner.call_for(case)), self._examiner.folder_for(case))
                batches.setdefault(key, []).append(case)
            except UnfitError as error:
                self.answers.obstacles[case.path] = str(error)
        yield from batches.values()

    def _reference(self, case: Case, *, draws: bool, is_covered: bool = False) -> LiveReference:
        checker, call = self._checker, self._examiner.call_for(case, draws=draws)
        question = call.question(None, checker.folder, checker.project)
        options = {name: value for name, value in question.options.items() if name != "rename"}
        options |= {"folder": self._examiner.folder_for(case)}
        question = replace(question, options=options)
        return LiveReference(checker.julia, call, question, is_covered, keeps_errors=True)

    def _ask(self, batch: list[Case]) -> list[Entry]:
        """Return Julia's answers. A function that draws is asked again, under `random`."""
        path = batch[0].path
        self._show(f"checking {last_name(path)}")
        try:
            answers = self._reference(batch[0], draws=False).ask([case.inputs for case in batch])
            if any(answer.draws for answer in answers):
                reference = self._reference(batch[0], draws=True)
                batch = batch[:_MOST_SERIES] if reference.call.random == "distribution" else batch
                answers = reference.ask([case.inputs for case in batch])
        except ParityError as error:
            self.answers.obstacles[path] = in_one_line(error)[:300]
            return []
        return list(map(Entry, batch, answers))

    def settle_rounding(self, verdicts: Sequence[Verdict]) -> None:
        """Run the experiments on rounding, until each function has a few differences that stand."""
        for path, own in findings.by_function(verdicts).items():
            confirmed = 0
            for verdict in findings.simplest_first(own):
                if verdict.may_be_rounding and confirmed < _MOST_CONFIRMED:
                    self._show(f"telling rounding from a difference in {last_name(path)}")
                    confirmed += self._with_evidence(verdict).fails

    def _with_evidence(self, verdict: Verdict) -> Verdict:
        """Run Julia beside a call's inputs, and if that doesn't excuse the gap, in BigFloat."""
        case, trial = verdict.case, verdict.trial
        assert trial
        answer = self.answers.entries[case.key].answer
        reference = self._reference(case, draws=bool(trial.call.random))
        question = on_same_stream(reference.question, answer.draws)
        experiments = JuliaExperiments(reference.julia, question)
        answer = replace(
            answer, probes=experiments.probe(trial.call, answer, trial.judgement.to_probe)
        )
        verdict = self._examiner.judge(Entry(case, answer))
        if verdict.is_undecided:
            arbiter = experiments.run_in_bigfloat(answer.inputs, is_asked_for=False)
            wider = self._examiner.judge(Entry(case, replace(answer, arbiter=arbiter)))
            if not wider.fails:  # a struct's fields stay Float64, so only an excuse counts
                verdict, answer = wider, replace(answer, arbiter=arbiter)
        self.answers.entries[case.key] = Entry(case, answer)
        self._examiner.verdicts[case.key] = verdict
        return verdict

    def follow_inwards(self, finder: findings.OriginFinder) -> None:
        """Check the calls that Python makes within the failing ones, and then those within them."""
        examiner, sought = self._examiner, set(self.answers.sought)
        grouped = findings.by_function(examiner.verdicts.values())
        failing = [verdict for own in grouped.values() for verdict in findings.telling(own)]
        for _ in range(_MOST_LEVELS):
            self._show("finding where the differences start")
            cases = [case for verdict in failing for case in finder.inner_calls(verdict).cases]
            new = self.check(
                [replace(case, is_driven=False) for case in cases if case.path in sought]
            )
            # Where Julia's own call returned, it can't have made an inner call that it refuses.
            refusable = {
                case.key
                for verdict in failing
                if verdict.julia_throws
                for case in finder.inner_calls(verdict).cases
            }
            foreign = [one for one in new if one.julia_throws and one.case.key not in refusable]
            self._forget(foreign)
            new = [verdict for verdict in new if verdict not in foreign]
            self.settle_rounding(new)
            grouped = findings.by_function(examiner.verdicts[verdict.case.key] for verdict in new)
            failing = [verdict for own in grouped.values() for verdict in findings.telling(own)]
            differing = {
                verdict.case.path for verdict in examiner.verdicts.values() if verdict.fails
            }
            self._forget([verdict for verdict in new if verdict.case.path not in differing])

    def shrink(self, finder: findings.OriginFinder) -> None:
        """Add a simpler call for each of the first findings, where one fails in the same way."""
        for finding in finder.findings()[:_MOST_SHRUNK]:
            best = finding.verdict
            self._show(f"shrinking {last_name(best.case.path)}")
            is_fixed = finding.look or self._examiner.library.is_private(best.case.path)
            for _ in range(0 if is_fixed or best.kind == Kind.STOPS else _MOST_SHRINKING_STEPS):
                shorter = [
                    case for case in simpler(best.case) if len(case.key) < len(best.case.key)
                ]
                tried = findings.simplest_first(self.check(shorter))
                alike = (self._confirmed(other) for other in tried if other.fails)
                found = next((other for other in alike if other.symptom == best.symptom), None)
                self._forget(
                    [other for other in tried if not found or other.case is not found.case]
                )
                if not found:
                    break
                best = found

    def _confirmed(self, verdict: Verdict) -> Verdict:
        return self._with_evidence(verdict) if verdict.may_be_rounding else verdict

    def _forget(self, verdicts: Sequence[Verdict]) -> None:
        for verdict in verdicts:
            del self.answers.entries[verdict.case.key], self._examiner.verdicts[verdict.case.key]

    def cover(self, start: Path) -> None:
        """Make the compared calls again on marked code, and note the lines that they run."""
        self._show("counting lines")
        tally, runs = LineTally(), []
        compared = [
            verdict.case
            for own in findings.by_function(self._examiner.verdicts.values()).values()
            if compare_anything(own)
            for verdict in own
            if not verdict.is_left_out and verdict.trial
        ]
        for batch in self._batches(compared):
            draws = "seed" in (self.answers.entries[batch[0].key].answer.draws or ())
            reference = self._reference(batch[0], draws=draws, is_covered=True)
            with contextlib.suppress(ParityError):  # its lines then count as missed
                answers = reference.ask([case.inputs for case in batch])
                runs += [tally.add(answer.lines) for answer in answers if answer.lines]
        self.answers.coverage = tally.coverage(start)
        if self._checker.on_lines:
            self._checker.on_lines(runs)

    def whole_recording(self) -> Recording | None:
        """Return one answer with the sources of them all, or None if there is no answer."""
        answers = [entry.answer for entry in self.answers.entries.values()]
        if not answers:
            return None
        sources = functools.reduce(
            Sources.joined, {id(a.sources): a.sources for a in answers}.values()
        )
        return replace(answers[0], sources=sources)
