"""Compare what a Julia script and its Python port print and write."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from parity.compare.numbers import shared_digits
from parity.compare.printed import TextComparison, TextSample, compare_text
from parity.compare.printed_numbers import FEWEST_ROUNDED_DIGITS
from parity.errors import ParityError, RecordingError
from parity.julia.installation import Setup, nearest_requirements, project_of_environment
from parity.paths import RECORDINGS_FOLDER, command_line, relative
from parity.recordings import store
from parity.recordings.store import Question, Recording
from parity.referee.rulings import Blame, Ruling
from parity.report.results import Finding, Outcome, Report, Row, Verdict
from parity.report.text import printable
from parity.rules import DEFAULT_DIGITS
from parity.script.outputs import written_by
from parity.script.running import Printed, run_julia, run_python

_PRINTED = "what is printed"
_LOG = "<stderr>"  # stands among a recording's files, with no lines, if Julia logged numbers
_UNKNOWN = Ruling(
    Blame.UNKNOWN,
    "printed numbers don't show who is right; check the function that computes them with "
    "pytest's julia_parity fixture",
)


@dataclass(frozen=True)
class Scripts:
    """A Julia script and its Python port, with the files that they read and write."""

    reference: Path
    port: Path
    depends: Sequence[Path]  # data files, whose changes make the recording stale
    outputs: Sequence[Path]  # files that both scripts write
    project: Path | None  # the Julia project, if the user names one

    @property
    def recording(self) -> Path:
        """The file that holds the recording of Julia's output."""
        return self.reference.parent / RECORDINGS_FOLDER / f"{self.reference.name}.json"

    @property
    def question(self) -> Question:
        """What a recording must be the answer to."""
        folder, name = self.reference.parent, self.reference.name
        return Question(
            folder, name, None, None, self.depends, self.project, project_of_environment()
        )

    @property
    def record_command(self) -> str:
        """The command line that records Julia's output again."""
        words = ["parity", "script", str(self.reference), str(self.port)]
        words += [f"--depends={file}" for file in self.depends]
        words += [f"--output={file}" for file in self.outputs]
        if self.project:
            words.append(f"--julia-project={self.project}")
        return command_line([*words, "--record"])


def compare_scripts(scripts: Scripts, mode: str, digits: int | None) -> Report:
    """Run the port, and report how its output compares with Julia's.

    `mode` is "replay" to take Julia's output from the recording, "live" to run Julia, or "record"
    to run it and store its output. With `digits`, numbers must share that many.
    """
    report = Report(f"{scripts.port} against {scripts.reference}")
    old = store.read_if_possible(scripts.recording)
    scripts = _checked(_with_recorded_files(scripts, old))
    try:
        recording = _load_recording(scripts) if mode == "replay" else _run_reference(scripts)
    except RecordingError as error:
        return replace(report, summary=str(error), passed=False)
    if mode == "record":
        store.save(scripts.recording, recording)
        report.facts = [printable(f"Wrote {scripts.recording}: {_describe_change(old, recording)}")]

    with written_by(scripts.port, scripts.outputs) as written:
        printed = run_python(scripts.port, written.descriptors)
    julia_texts = _recorded_texts(recording)
    python_texts = {_PRINTED: printed.text}
    python_texts |= {_name_of(file): text for file, text in written.texts.items()}
    compared = _compare_texts(scripts, julia_texts, python_texts, digits)

    if printed.logs_numbers or _LOG in julia_texts:
        report.not_compared.append("what is written to stderr, as by @info")
    report.not_compared += store.left_unchecked(recording, scripts.reference.parent)
    report.source = f"{'recorded' if mode == 'replay' else 'live'}, {recording.versions}"
    report.tolerances = [_describe_tolerance(digits)]
    report.rows = [_row(scripts, name, comparison) for name, comparison in compared.items()]
    if report.holds:
        report.summary = _summarise_agreement(compared)
    elif any(comparison.differing_numbers for comparison in compared.values()):
        report.ruling = str(_UNKNOWN)
    return report


def _with_recorded_files(scripts: Scripts, recording: Recording | None) -> Scripts:
    """Add the files that were named when recording, so that the user needn't name them again."""
    if recording is None:
        return scripts
    read = (scripts.reference.parent / name for name in recording.sources.depends)
    written = (Path(name) for name in recording.effects or {} if name != _LOG)
    return replace(
        scripts,
        depends=list(dict.fromkeys([*filter(Path.is_file, read), *scripts.depends])),
        outputs=[*written, *scripts.outputs],
    )


def _checked(scripts: Scripts) -> Scripts:
    """Drop repeated outputs, and raise ParityError if an input is absent or is also an output."""
    outputs = {file.resolve(): file for file in scripts.outputs}
    for file in (scripts.reference, scripts.port, *scripts.depends):
        if not file.is_file():
            raise ParityError(f"there is no file {file}")
        if file.resolve() in outputs:
            raise ParityError(f"--output names {file}, which is a script or one of its inputs")
    return replace(scripts, outputs=list(outputs.values()))


def _run_reference(scripts: Scripts) -> Recording:
    """Run the Julia script, and return a recording of what it printed and wrote."""
    folder = scripts.reference.parent.resolve()
    setup = Setup(scripts.project, nearest_requirements(folder, [Path.cwd()]))
    with written_by(scripts.reference, scripts.outputs) as written:
        answer = run_julia(scripts.reference, setup, written.descriptors)
    printed: Printed = answer.value
    # Line by line, so that a change to the recording diffs well.
    files = {_name_of(file): text.splitlines() for file, text in written.texts.items()}
    if printed.logs_numbers:
        files[_LOG] = []
    answer = replace(answer, value=printed.text.splitlines(), effects=files)
    recording = store.of_answer(scripts.question, answer)
    if not recording.sources.data:
        return recording
    # From another folder, the script's relative paths would lead to other data.
    sources = replace(recording.sources, current_folder=relative(Path.cwd(), folder))
    return replace(recording, sources=sources)


def _load_recording(scripts: Scripts) -> Recording:
    """Return the recording, or raise RecordingError if it is absent, stale or lacks an output."""
    recording = store.load(scripts.recording, scripts.question, scripts.record_command)
    for name in map(_name_of, scripts.outputs):
        if name not in (recording.effects or {}):
            problem = f"is stale: it lacks {name}"
            raise RecordingError(
                store.complaint(scripts.recording, problem, scripts.record_command)
            )
    return recording


def _name_of(output: Path) -> str:
    """Return the name of an output file in recordings and reports."""
    return relative(output, Path.cwd())


def _recorded_texts(recording: Recording) -> dict[str, str]:
    """Return what Julia printed and each file that it wrote, by name."""
    texts = {_PRINTED: recording.result} | (recording.effects or {})
    return {name: "".join(f"{line}\n" for line in lines) for name, lines in texts.items()}


def _compare_texts(
    scripts: Scripts, julia: dict[str, str], python: dict[str, str], digits: int | None
) -> dict[str, TextComparison]:
    """Compare the texts of the same name, or raise ParityError if a script gave none."""
    for script, texts in ((scripts.reference, julia), (scripts.port, python)):
        if not scripts.outputs and not texts[_PRINTED].strip():
            raise ParityError(
                f"{script} printed nothing, so there is nothing to compare; see --output"
            )
    return {
        name: compare_text(julia[name], text, digits, is_table=name != _PRINTED)
        for name, text in python.items()
    }


def _row(scripts: Scripts, name: str, compared: TextComparison) -> Row:
    """Return the report's row for what is printed, or for one file."""
    samples, lines = compared.samples, compared.differences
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


def _finding(sample: TextSample) -> Finding:
    """Return the report's entry for one pair of numbers or lines."""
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


def _describe_tolerance(digits: int | None) -> str:
    rule = f"Numbers must be equal as printed, or share {digits or DEFAULT_DIGITS} digits"
    if digits:
        return f"{rule}."
    return f"{rule}, or one must be the other rounded to {FEWEST_ROUNDED_DIGITS} digits or more."


def _summarise_agreement(compared: dict[str, TextComparison]) -> str:
    """Say how many numbers agree, or raise ParityError if a text that needs some has none."""
    # A script that writes files need print no numbers.
    files = [name for name in compared if name != _PRINTED]
    for name in files or [_PRINTED]:
        if not compared[name].numbers:
            raise ParityError(f"no number was compared in {name}")
    numbers = sum(comparison.numbers for comparison in compared.values())
    coarser = sum(comparison.coarser for comparison in compared.values())
    note = f", {coarser} of them at the fewer digits of one side" if coarser else ""
    return f"the text and {numbers} numbers agree{note}"


def _describe_change(old: Recording | None, new: Recording) -> str:
    """Say how many lines of Julia's output have changed, and quote the first."""
    if old is None:
        return "new"
    before, moved = _recorded_texts(old), []
    for name, text in _recorded_texts(new).items():
        pairs = zip_longest(before.get(name, "").splitlines(), text.splitlines(), fillvalue="")
        for number, (was, now) in enumerate(pairs, 1):
            if was != now:
                moved.append((name, number, was, now))
    if not moved:
        return "the same output"
    name, number, was, now = moved[0]
    return f"{len(moved)} lines moved; in {name}, line {number} was {was!r:.80} and is {now!r:.80}"
