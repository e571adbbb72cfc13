"""Store what live Julia answered, and refuse it once its sources or inputs have changed."""

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from linreg.files import write_atomically
from parity.compare.inputs import input_drift
from parity.errors import ParityError, RecordingError
from parity.julia.answers import Answer, Versions
from parity.values import codec

FORMAT = 1
LARGEST_BYTES = 2**29


@dataclass(frozen=True)
class Question:
    """What is asked of Julia. The paths in a recording are relative to `folder`."""

    folder: Path
    reference: str
    inputs: Any = None
    depends: Sequence[Path] = ()


@dataclass(frozen=True)
class Recording:
    versions: Versions
    inputs: Any
    result: Any
    arbiter: Any = None  # {"result": from BigFloat} or {"unavailable": why}, if it was asked for
    inputs_drifted: bool = False  # today's inputs are a few ulps from the recorded ones


def save(path: Path, question: Question, answer: Answer, arbiter: Any = None) -> None:
    content = {
        "format": FORMAT,
        "reference": question.reference,
        "julia": asdict(answer.versions),
        "sources": _hashes(question.folder, answer.files),
        "depends": _hashes(question.folder, question.depends),
        "inputs": codec.encode(question.inputs),
        "result": codec.encode(answer.value),
        "arbiter": codec.encode(arbiter),
    }
    content["checksum"] = _checksum(content)
    data = json.dumps(content, indent=1, allow_nan=False).encode() + b"\n"
    if len(data) > LARGEST_BYTES:
        raise ParityError(f"the recording would pass the limit of {LARGEST_BYTES >> 20} MiB")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, data)


def load(path: Path, question: Question, fix: str) -> Recording:
    """The recorded answer to `question`. `fix` is the command that records it again."""
    try:
        content, recording = read(path)
        drift = input_drift(recording.inputs, question.inputs)
        if change := _changed_source(content, question) or drift.change:
            raise RecordingError(f"is stale: {change}")
    except RecordingError as error:
        raise RecordingError(complaint(path, str(error), fix)) from None
    return replace(recording, inputs_drifted=drift.is_slight)


def read(path: Path) -> tuple[dict[str, Any], Recording]:
    """A recording as stored and as values, whether or not it is stale."""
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
        content["sources"], content["depends"] = dict(content["sources"]), dict(content["depends"])
        values = (codec.decode(content[key]) for key in ("inputs", "result", "arbiter"))
        return content, Recording(Versions(**content["julia"]), *values)
    except FileNotFoundError:
        raise RecordingError("is missing") from None
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise RecordingError(f"is corrupt: {error!s:.100}") from None


def depends_of(path: Path, folder: Path) -> list[Path]:
    try:
        return [folder / name for name in read(path)[0]["depends"]]
    except RecordingError:
        return []


def complaint(path: Path, problem: str, fix: str) -> str:
    return f"the recording {_shown(path)} {problem}\nFix it with: {fix}"


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _changed_source(content: dict[str, Any], question: Question) -> str | None:
    if content.get("reference") != question.reference:
        return f"it is of {content.get('reference')}, not {question.reference}"
    depends = _by_name(question.folder, question.depends)
    if differing := depends.keys() ^ content["depends"].keys():
        return f"{min(differing)} was added to or taken from the files it depends on"
    for name, recorded in (content["sources"] | content["depends"]).items():
        file = question.folder / name
        if not file.is_file():
            return f"{name} is gone"
        if _hash(file) != recorded:
            return f"{name} has changed"
    return None


def _hashes(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    return {name: _hash(file) for name, file in _by_name(folder, files).items()}


def _by_name(folder: Path, files: Iterable[Path]) -> dict[str, Path]:
    found = {}
    for file in files:
        if not file.is_file():
            raise ParityError(f"{_shown(file)} is not a file")
        found[Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix()] = file
    return dict(sorted(found.items()))


def _hash(file: Path) -> str:
    """The same for a CRLF checkout."""
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        is_text = b"\0" not in stream.peek(8000)[:4096]
        while block := stream.read(2**20):
            block += stream.read(1) if block.endswith(b"\r") else b""
            digest.update(block.replace(b"\r\n", b"\n") if is_text else block)
    return digest.hexdigest()


def _checksum(content: dict[str, Any]) -> str:
    """Of the content and not the layout, so that a JSON formatter does no harm."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
