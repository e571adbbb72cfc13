"""Store what live Julia answered, and refuse it once its sources or inputs have changed."""

import io
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from parity.errors import ParityError, RecordingError
from parity.files import write_atomically
from parity.julia.answers import Answer, Versions
from parity.julia.lines import LinesRun
from parity.paths import real_folder, relative
from parity.recordings import input_changes, staleness
from parity.recordings.sources import Sources
from parity.values import codec
from parity.values.input_columns import InputColumns
from parity.values.kinds import Record

FORMAT = 3
LARGEST_BYTES = 2**29
ANSWER_PARTS = (
    "result",
    "effects",
    "arbiter",
    "probes",
    "beside",
    "clues",
    "is_nothing_an_answer",
    "draws",
)


@dataclass(frozen=True)
class Question:
    """What is asked of Julia. The paths in a recording are relative to `folder`."""

    folder: Path
    file: str
    function: str | None = None  # None for a script
    inputs: Any = None
    depends: Sequence[Path] = ()
    project: Path | None = None  # if the user names one
    default_project: Path | None = None  # for a recording that names none either
    options: dict[str, Any] = field(default_factory=dict)  # of `Julia.call_each`, such as setup
    read: Callable[[Answer], Answer] | None = None  # takes from each answer what is compared

    @cached_property
    def source(self) -> Path | str:
        """The file, or the name of a package."""
        path = real_folder(self.folder) / self.file
        is_name = self.function and re.fullmatch(r"[^\W\d]\w*(\.(?!jl$)\w+)*", self.file)
        return self.file if is_name and not path.is_file() else path

    @property
    def reference(self) -> str:
        """The file or package and the function, as the user wrote them."""
        return f"{self.file}:{self.function}" if self.function else self.file


@dataclass(frozen=True)
class Recording:
    """Julia's answer to one question, and all that is needed to tell when it is stale."""

    reference: str
    versions: Versions
    sources: Sources
    inputs: Any
    result: Any
    effects: dict[str, Any] | None  # as in Answer; format 1 didn't note them
    arbiter: Any  # Julia's run in BigFloat, if it was asked for
    arithmetic: str | None  # the fingerprint of the machine that computed the inputs
    probes: Any = None  # what Julia gave beside the inputs, if the check failed as it was recorded
    clues: str | None = None  # to the place and the repair of that failure; see engine/clues.py
    beside: Any = None  # Julia's whole outputs beside the inputs, for UpTo("rounding")
    is_nothing_an_answer: bool | None = None  # as in Answer; before format 3, it wasn't asked
    lines: LinesRun | None = None  # as in Answer; they are never stored
    is_outward: bool = False  # as in Answer; it is never stored
    options: dict[str, Any] = field(default_factory=dict)  # as in Question
    draws: Any = None  # if Julia drew random numbers; see engine/randomness/asking.py
    format: int = FORMAT
    drift: input_changes.Change | None = None  # if today's inputs are a few ulps from these


def of_answer(question: Question, answer: Answer) -> Recording:
    """Return the recording of what live Julia has just answered."""
    return Recording(
        reference=question.reference,
        versions=answer.origin.versions,
        sources=Sources.of(question.folder, question.source, answer.origin, question.depends),
        inputs=question.inputs,
        result=answer.value,
        effects=answer.effects,
        arbiter=None,
        arithmetic=None if question.inputs is None else input_changes.arithmetic(),
        is_nothing_an_answer=answer.is_nothing_an_answer,
        options=question.options,
    )


def save(path: Path, recording: Recording) -> None:
    """Write a recording in the present format, whole or not at all."""
    columns = InputColumns(recording.inputs if input_changes.is_large(recording.inputs) else None)
    content = {
        "format": FORMAT,
        "reference": recording.reference,
        "julia": vars(recording.versions),
        **{key: part for key, part in vars(recording.sources).items() if key != "listings"},
        "arithmetic": recording.arithmetic,
        "inputs": codec.encode(input_changes.abridged(portable(recording.inputs, path))),
    }
    for key in ANSWER_PARTS:
        content[key] = codec.encode(getattr(recording, key), is_lazy=True, inputs=columns)
    if recording.options:
        content["options"] = recording.options
    content["checksum"] = _checksum(content)
    text = io.BytesIO()
    text.writelines(codec.json_pieces(content, indent=1, allow_nan=False))
    text.write(b"\n")
    data = text.getvalue()
    if len(data) > LARGEST_BYTES:
        raise ParityError(f"the recording would pass the limit of {LARGEST_BYTES >> 20} MiB")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)


def load(path: Path, question: Question, fix: str) -> Recording:
    """Return the recorded answer to `question`, or raise a `RecordingError` that says why not.

    `fix` is the command that records it again.
    """
    try:
        recording = read(path, question.inputs)
        if change := next(_changes_since(recording, question), None):
            raise RecordingError(f"is stale: {change}")
        return replace(recording, drift=drift_of(recording, question.inputs, path))
    except RecordingError as error:
        raise RecordingError(complaint(path, str(error), fix)) from None


def read(path: Path, today: Any = None) -> Recording:
    """Return a recording of any format, even a stale one.

    A recorded model may name columns of the inputs, so pass `today`'s to get it whole.
    """
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise RecordingError(f"is larger than the limit of {LARGEST_BYTES >> 20} MiB")
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise RecordingError(
                f"has format {content['format']}, which needs a newer julia-parity"
            )
        if content.pop("checksum") != _checksum(content):
            raise RecordingError("is corrupt: it was changed after Julia wrote it")
        stored = [part.name for part in fields(Sources) if part.name in content]
        columns = InputColumns(today)
        return Recording(
            reference=content["reference"],
            versions=Versions(**content["julia"]),
            sources=Sources(**{key: content[key] for key in stored}),
            arithmetic=content.get("arithmetic"),
            options=content.get("options", {}),
            format=content["format"],
            **{
                key: codec.decode(content.get(key), inputs=columns)
                for key in ("inputs", *ANSWER_PARTS)
            },
        )
    except FileNotFoundError:
        raise RecordingError("is missing") from None
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise RecordingError(f"is corrupt: {error!s:.100}") from None


def read_if_possible(path: Path) -> Recording | None:
    """Return the recording, or None if it is missing or unreadable."""
    try:
        return read(path)
    except RecordingError:
        return None


def left_unchecked(recording: Recording, folder: Path) -> list[str]:
    """Return a line for the summary if this machine lacks files that the recording watches."""
    absent = staleness.on_another_machine(recording.sources, real_folder(folder))
    if not absent:
        return []
    more = f" and {len(absent) - 1} more files" if len(absent) > 1 else ""
    return [f"edits to {absent[0]}{more}: outside the repository, and not here"]


def complaint(path: Path, problem: str, fix: str) -> str:
    """Return the message for a recording that can't be used, with the command that fixes it."""
    return f"the recording {relative(path, Path.cwd())} {problem}\nFix it with: {fix}"


def _changes_since(recording: Recording, question: Question) -> Iterator[str]:
    """Yield each way, apart from the inputs, in which the recording answers another question."""
    if recording.reference != question.reference:
        yield f"it is of {recording.reference}, not {question.reference}"
    for name in sorted(recording.options.keys() | question.options.keys()):
        if recording.options.get(name) != question.options.get(name):
            yield f"{name}= has changed"
    folder, sources = real_folder(question.folder), recording.sources
    yield from staleness.changed_sources(sources, folder, question.source, question.depends)
    recorded_project = folder / sources.project if sources.project else None
    if project := question.project or recorded_project or question.default_project:
        yield from staleness.changed_packages(sources, folder, project, recording.versions)


def portable(value: Any, path: Path) -> Any:
    """Return inputs with each argument that is a file's absolute path named from the recording."""
    if isinstance(value, str) and _is_absolute_file(value):
        return f"<this folder>/{relative(Path(value), path.absolute().parent)}"
    if isinstance(value, Record) and not value.is_table:
        return Record((name, portable(item, path)) for name, item in value.items())
    if isinstance(value, tuple):
        return tuple(portable(item, path) for item in value)
    return value


def _is_absolute_file(text: str) -> bool:
    try:
        return Path(text).is_absolute() and Path(text).is_file()
    except OSError:  # it is too long for a file's name
        return False


def drift_of(recording: Recording, today: Any, path: Path) -> input_changes.Change | None:
    """Return how today's inputs have drifted from the recorded ones, or None if they are equal.

    Raise a `RecordingError` for an edit. Last bits may differ only on a machine whose arithmetic
    differs from the recorded one.
    """
    drift = None
    if recording.format >= 3:
        today = portable(today, path)
    for change in input_changes.changes(recording.inputs, today):
        if not change.could_be_drift or input_changes.is_this_arithmetic(recording.arithmetic):
            raise RecordingError(f"is stale: {change}")
        drift = drift if drift and change.is_stored else change
    return drift


def _checksum(content: dict[str, Any]) -> str:
    """Hash the content and not its layout, so that a JSON formatter does no harm."""
    return codec.sha256_of(content, sort_keys=True)
