"""Run an audit, from its recording or with live Julia, as the checker's mode asks."""

import contextlib
import importlib
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from parity.engine.calls import Call, CheckOptions
from parity.engine.checks import Checker
from parity.errors import ParityError, RecordingError
from parity.julia.digests import digest
from parity.julia.installation import project_of_environment
from parity.library.audit import stored
from parity.library.audit.asking import LiveAudit
from parity.library.audit.cases import Audit, AuditOptions
from parity.library.audit.examining import Examiner
from parity.library.audit.findings import OriginFinder
from parity.library.audit.objects import UnfitError
from parity.library.audit.pairing import PythonLibrary
from parity.library.audit.reporting import Audited
from parity.library.audit.scout import Scout
from parity.paths import relative
from parity.recordings import store
from parity.recordings.store import ANSWER_PARTS, Question
from parity.recordings.updates import News
from parity.values.kinds import Record
from parity.values.names import spellings


def audit_of(julia: str, python: ModuleType, options: AuditOptions) -> Audit:
    """Return the audit with these options, or raise ParityError for one that can't be right."""
    if unknown := options.keys() - AuditOptions.__optional_keys__:
        raise ParityError(f"audit has no option {min(unknown)}; a function's own go in functions=")
    if not isinstance(python, ModuleType):
        raise ParityError(f"audit takes Python's module itself, not {python!r:.60}")
    drivers = options.get("drivers", ())
    drivers = [drivers] if isinstance(drivers, str | Path) else drivers
    audit = replace(Audit(julia, python, **options), drivers=drivers)
    if not isinstance(audit.seconds, int | float) or not audit.seconds >= 0:
        raise ParityError(f"seconds must be a number from 0, not {audit.seconds!r:.60}")
    reasons = audit.skip.values() if isinstance(audit.skip, dict) else [None]
    if not all(isinstance(reason, str) and reason.strip() for reason in reasons):
        raise ParityError('skip takes a reason for each function, as in {"plot": "it only draws"}')
    if not isinstance(audit.functions, dict) or not all(
        isinstance(own, dict) for own in audit.functions.values()
    ):
        raise ParityError('functions takes options by name, as in {"solve": dict(digits=6)}')
    shared: Any = {"setup": audit.setup, "rename": audit.rename, "random": audit.random}
    for own in (CheckOptions(), *audit.functions.values()):
        Call.of(f"{julia}:audit", audit_of, (), **shared | own)  # which checks the options
    return audit


def import_library(name: str) -> ModuleType:
    """Import a module by its name, or from a .py file."""
    file = Path(name)
    if file.suffix == ".py" and not file.is_file():
        raise ParityError(f"there is no Python file {name}")
    is_file = file.suffix == ".py"
    sys.path.insert(0, str(file.resolve().parent if is_file else Path.cwd()))
    try:
        module = importlib.import_module(file.stem if is_file else name)
    except Exception as error:
        raise ParityError(f"Python can't import {name}: {error!r:.200}") from None
    if is_file and Path(module.__file__ or "").resolve() != file.resolve():
        raise ParityError(f"Python has another module called {file.stem}; rename {name}")
    return module


def run_audit(
    audit: Audit, checker: Checker, path: Path, show: Callable[[str], object] = len
) -> Audited:
    """Return what the audit finds. `path` is its recording's, and `show` gets the progress."""
    __tracebackhide__ = True
    checker = replace(checker, folder=checker.folder.resolve())
    question, path = _question_of(audit, checker), path.absolute()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if checker.mode == "replay":
            return _replay(audit, checker, question, path, Path(scratch))
        if checker.mode == "update":
            with contextlib.suppress(RecordingError):
                audited = _replay(audit, checker, question, path, Path(scratch))
                if not audited.needs_julia:
                    return audited
        setup = audit.setup.julia if audit.setup else ""
        if isinstance(question.source, Path) and not question.source.is_file():
            raise ParityError(f"there is no Julia file {audit.julia}")
        show("starting Julia")
        scout = Scout(checker.julia.host(), question.source, setup, Path(scratch))
        with contextlib.closing(scout):
            examiner = _examiner_of(audit, scout.survey(), Path(scratch))
            live = LiveAudit(checker, scout, examiner, show)
            audited = _run_live(live, examiner, scout, question)
        if checker.mode != "live":
            live.answers.compared = audited.compared_paths
            _save(live, question, path)
            checker.on_recorded(News(f"{len(live.answers.entries)} calls", False))
        return audited


def _question_of(audit: Audit, checker: Checker) -> Question:
    """Return what a recording must answer. Its inputs are all that decides what Julia is asked."""
    for driver in audit.drivers:
        if not (checker.folder / driver).is_file() or Path(driver).suffix not in (".jl", ".py"):
            raise ParityError(f"a driver must be a .jl or a .py file, and {driver} is none")
    asked = {}
    for name, options in audit.functions.items():
        call = Call.of(f"{audit.julia}:{name}", _question_of, (), **options)
        own = call.question(None, checker.folder, None).options
        own |= {"arbiter": call.arbiter, "rounding": call.frees_rounding}
        if any(own.values()):
            asked[name] = repr(own)
    inputs = Record(
        seconds=float(audit.seconds),
        setup=audit.setup and audit.setup.julia,
        random=audit.random,
        rename=Record(sorted(spellings(audit.rename).items())),
        functions=Record(sorted(asked.items())),
    )
    depends = [checker.folder / driver for driver in audit.drivers]
    for options in audit.functions.values():
        depends += [checker.folder / name for name in Call.of("", len, (), **options).depends]
    default = project_of_environment()
    return Question(checker.folder, audit.julia, "audit", inputs, depends, checker.project, default)


def _examiner_of(audit: Audit, survey: Any, scratch: Path) -> Examiner:
    known = {*survey.methods, *map(survey.name_of, survey.methods)}
    for option, names in (("functions", audit.functions), ("skip", audit.skip)):
        if unknown := names.keys() - known:
            raise ParityError(f"{option} names {min(unknown)}, which {audit.julia} doesn't define")
    return Examiner(audit, PythonLibrary(audit.python, survey, audit.rename), scratch)


def _sought(examiner: Examiner) -> Iterator[str]:
    """Yield the paths of the Julia functions that have a namesake, and are not skipped."""
    for path in examiner.library.survey.methods:
        with contextlib.suppress(UnfitError):
            if examiner.library.namesakes(path) and not examiner.reason_to_skip(path):
                yield path


def _replay(
    audit: Audit, checker: Checker, question: Question, path: Path, scratch: Path
) -> Audited:
    recording = store.load(path, question, checker.fix)
    answers = stored.unpacked(recording)
    examiner = _examiner_of(audit, answers.survey, scratch)
    sought = set(_sought(examiner))
    for changed in sorted(sought ^ set(answers.sought)):
        if not examiner.reason_to_skip(changed):
            how = "is now to be checked" if changed in sought else "no longer pairs with Python"
            problem = f"is stale: {answers.survey.name_of(changed)} {how}"
            raise RecordingError(store.complaint(path, problem, checker.fix))
    answers.notes += store.left_unchecked(recording, checker.folder)
    examiner.specials = answers.specials
    with examiner.running():
        examiner.examine([entry for entry in answers.entries.values() if entry.case.path in sought])
        audited = Audited(examiner, answers, OriginFinder(examiner).findings(), "recorded")
    lost = sought.intersection(answers.compared).difference(audited.compared_paths)
    if lost and audited.holds:
        name = answers.survey.name_of(min(lost))
        problem = f"is stale: {name} was compared, and is now unchecked: {audited.unchecked[name]}"
        raise RecordingError(store.complaint(path, problem, checker.fix))
    return audited


def _run_live(live: LiveAudit, examiner: Examiner, scout: Scout, question: Question) -> Audited:
    audit, is_package = examiner.audit, isinstance(question.source, str)
    home = scout.entry_file.parent.parent if is_package else question.folder
    drivers = [question.folder / driver for driver in audit.drivers]
    if not drivers:
        drivers = [home / "test" / "runtests.jl"]
        if not (is_package and drivers[0].is_file()):
            raise ParityError(
                f"{audit.julia} has no tests of its own, so name a driver that uses it"
            )
    live.answers.sought = list(_sought(examiner))
    cases, finder = live.find_cases(drivers, question.folder), OriginFinder(examiner)
    with examiner.running():
        live.settle_rounding(live.check(cases))
        live.cover(home)
        live.follow_inwards(finder)
        if audit.seconds:
            live.shrink(finder)
            live.follow_inwards(finder)
        outward = sorted((scout.outward | examiner.outward) & set(live.answers.sought))
        for path in outward:
            name = live.answers.survey.name_of(path)
            live.answers.notes.append(f"{name} writes a file or starts a process, so is not varied")
        return Audited(examiner, live.answers, finder.findings(), "live")


def _save(live: LiveAudit, question: Question, path: Path) -> None:
    """Write the recording, which watches the library, the drivers and what those read."""
    first = live.whole_recording()
    assert first, "an audit that compared nothing has raised"
    folder = question.folder
    read = {relative(file, folder): digest(file) for file in live.files_read if file.is_file()}
    depends = {relative(file.resolve(), folder): digest(file) for file in question.depends}
    sources = dict(sorted((read | first.sources.sources).items()))
    parts: dict[str, Any] = dict.fromkeys(ANSWER_PARTS) | {"result": stored.packed(live.answers)}
    recording = replace(
        first,
        reference=question.reference,
        inputs=question.inputs,
        options={},
        sources=replace(first.sources, sources=sources, depends=depends),
        **parts,
    )
    store.save(path, recording)
