"""Compare what a Julia script and its Python port print and write."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from parity.compare.numbers import shared_digits
from parity.compare.printed import Sample, TextComparison, compare_text
from parity.errors import ParityError, RecordingError
from parity.julia.installation import Setup, nearest_requirements, project_of_environment
from parity.paths import RECORDINGS_FOLDER, command_line, relative
from parity.recordings import store
from parity.recordings.store import Question, Recording
from parity.referee.rulings import Blame, Ruling
from parity.report.results import Finding, Outcome, Report, Row, Verdict
from parity.report.text import printable
from parity.script.outputs import written_by
from parity.script.running import run_julia, run_python

_PRINTED = "what is printed"
_LOG = "<stderr>"  # stands among a recording's files, with no lines, if Julia logged numbers
_UNKNOWN = Ruling(
    Blame.UNKNOWN,
    "printed numbers don't show who is right; check the function that computes them with "
    "pytest's julia_parity fixture",
)


@dataclass(frozen=True)
class Scripts:
    reference: Path
    port: Path
    depends: Sequence[Path]
    outputs: Sequence[Path]
    project: Path | None

    @property
    def recording(self) -> Path:
        return self.reference.parent / RECORDINGS_FOLDER / f"{self.reference.name}.json"

    @property
    def question(self) -> Question:
        folder, name = self.reference.parent, self.reference.name
        return Question(
            folder, name, None, None, self.depends, self.project, project_of_environment()
        )

    @property
    def fix(self) -> str:
        words = ["parity", "script", str(self.reference), str(self.port)]
        words += [f"--depends={file}" for file in self.depends]
        words += [f"--output={file}" for file in self.outputs]
        if self.project:
            words.append(f"--julia-project={self.project}")
        return command_line([*words, "--record"])


def compare_scripts(scripts: Scripts, mode: str, digits: int | None) -> Report:
    report = Report(f"{scripts.port} against {scripts.reference}")
    old = store.read_if_possible(scripts.recording)
    scripts = _completed(scripts, old)
    try:
        recording = _replay(scripts) if mode == "replay" else _ask(scripts)
    except RecordingError as error:
        return replace(report, summary=str(error), passed=False)
    if mode == "record":
        store.save(scripts.recording, recording)
        report.facts = [printable(f"Wrote {scripts.recording}: {_movement(old, recording)}")]
    with written_by(scripts.port, scripts.outputs) as written:
        printed = run_python(scripts.port, written.descriptors)
    ours, theirs = {_PRINTED: printed.text} | _by_name(written.texts), _texts(recording)
    if printed.logs_numbers or _LOG in theirs:
        report.not_compared.append("what is written to stderr, as by @info")
    report.not_compared += store.left_unchecked(recording, scripts.reference.parent)
    report.source = f"{'recorded' if mode == 'replay' else 'live'}, {recording.versions}"
    report.tolerances = [
        f"Numbers must be equal as printed, or share {digits or 9} digits"
        + ("." if digits else ", or one must be the other rounded to 4 digits or more.")
    ]
    compared = _compared(scripts, theirs, ours, digits)
    report.rows = [_row(scripts, name, comparison) for name, comparison in compared.items()]
    if report.holds:
        report.summary = _summary(compared)
    elif any(comparison.differing_numbers for comparison in compared.values()):
        report.ruling = str(_UNKNOWN)
    return report


def _completed(scripts: Scripts, old: Recording | None) -> Scripts:
    """With the files that the recording remembers."""
    if old:
        read = (scripts.reference.parent / name for name in old.sources.depends)
        written = (Path(name) for name in old.effects or {} if name != _LOG)
        scripts = replace(
            scripts,
            depends=list(dict.fromkeys([*filter(Path.is_file, read), *scripts.depends])),
            outputs=[*written, *scripts.outputs],
        )
    outputs = {file.resolve(): file for file in scripts.outputs}
    for file in (scripts.reference, scripts.port, *scripts.depends):
        if not file.is_file():
            raise ParityError(f"there is no file {file}")
        if file.resolve() in outputs:
            raise ParityError(f"--output names {file}, which is a script or one of its inputs")
    return replace(scripts, outputs=list(outputs.values()))


def _ask(scripts: Scripts) -> Recording:
    requirements = nearest_requirements(scripts.reference.parent.resolve(), [Path.cwd()])
    with written_by(scripts.reference, scripts.outputs) as written:
        setup = Setup(scripts.project, requirements)
        answer = run_julia(scripts.reference, setup, written.descriptors)
    # Line by line, so that a change to the recording diffs well.
    files = {name: text.splitlines() for name, text in _by_name(written.texts).items()}
    files |= {_LOG: []} if answer.value.logs_numbers else {}
    answer = replace(answer, value=answer.value.text.splitlines(), effects=files)
    recording = store.of_answer(scripts.question, answer)
    if not recording.sources.data:
        return recording
    here = relative(Path.cwd(), scripts.reference.parent.resolve())
    return replace(recording, sources=replace(recording.sources, current_folder=here))


def _replay(scripts: Scripts) -> Recording:
    recording = store.load(scripts.recording, scripts.question, scripts.fix)
    for name in _by_name(dict.fromkeys(scripts.outputs, "")):
        if name not in (recording.effects or {}):
            problem = f"is stale: it lacks {name}"
            raise RecordingError(store.complaint(scripts.recording, problem, scripts.fix))
    return recording


def _by_name(written: dict[Path, str]) -> dict[str, str]:
    return {relative(file, Path.cwd()): text for file, text in written.items()}


def _texts(recording: Recording) -> dict[str, str]:
    texts = {_PRINTED: recording.result} | (recording.effects or {})
    return {name: "".join(f"{line}\n" for line in lines) for name, lines in texts.items()}


def _compared(
    scripts: Scripts, theirs: dict[str, str], ours: dict[str, str], digits: int | None
) -> dict[str, TextComparison]:
    for script, texts in ((scripts.reference, theirs), (scripts.port, ours)):
        if not scripts.outputs and not texts[_PRINTED].strip():
            raise ParityError(
                f"{script} printed nothing, so there is nothing to compare; see --output"
            )
    return {
        name: compare_text(theirs[name], text, digits, is_table=name != _PRINTED)
        for name, text in ours.items()
    }


def _row(scripts: Scripts, name: str, compared: TextComparison) -> Row:
    samples = compared.samples
    lines = compared.differences
    if scripts.outputs and lines:
        lines = [f"In {name}:", *lines]
    outcome = Outcome(
        {sample.name: _finding(sample) for sample in samples},
        "\n".join(map(printable, lines)),
        unlisted=compared.numbers - sum(sample.numbers is not None for sample in samples),
    )
    about = "standard output" if name == _PRINTED else "a file that both scripts write"
    julia = {sample.name: sample.julia for sample in samples}
    return Row(name, about, {"Python": outcome}, julia=julia, agreement=outcome.digits)


def _finding(sample: Sample) -> Finding:
    verdict = Verdict.AGREES if sample.agrees else Verdict.DIFFERS
    finding = Finding(math.nan, verdict, text=sample.python, note=sample.note)
    # Equal numbers share only the digits that are printed, however few.
    if sample.numbers is None or sample.julia == sample.python:
        return finding
    julia, python = sample.numbers
    return finding._replace(
        digits=shared_digits(julia, python),
        error=abs(julia - python) if math.isfinite(julia) and math.isfinite(python) else None,
        ruling="" if sample.agrees else str(_UNKNOWN),
    )


def _summary(compared: dict[str, TextComparison]) -> str:
    for name in list(compared)[1:] or compared:
        if not compared[name].numbers:
            raise ParityError(f"no number was compared in {name}")
    numbers = sum(comparison.numbers for comparison in compared.values())
    coarser = sum(comparison.coarser for comparison in compared.values())
    note = f", {coarser} of them at the fewer digits of one side" if coarser else ""
    return f"the text and {numbers} numbers agree{note}"


def _movement(old: Recording | None, new: Recording) -> str:
    if old is None:
        return "new"
    before, after = _texts(old), _texts(new)
    moved = [
        (name, number, was, now)
        for name in after
        for number, (was, now) in enumerate(
            zip_longest(before.get(name, "").splitlines(), after[name].splitlines(), fillvalue=""),
            1,
        )
        if was != now
    ]
    if not moved:
        return "the same output"
    name, number, was, now = moved[0]
    return f"{len(moved)} lines moved; in {name}, line {number} was {was!r:.80} and is {now!r:.80}"
