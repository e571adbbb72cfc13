"""Move a user's files out of a script's way, and put them back however the run ends.

Run as a program, this is the keeper: a process apart from `parity`, which puts the files back once
`parity` and the script are done or dead. It runs with nothing but the standard library.
"""

import contextlib
import filecmp
import json
import os
import shutil
import signal
import sys
from pathlib import Path
from typing import NamedTuple

DONE = b"put back"  # the keeper's reply, once it has undone the plan


class Original(NamedTuple):
    """What one path held before the script ran: a file, a symbolic link or nothing."""

    path: str
    spare_copy: str | None = None  # of a file, for a script that empties the folder
    link_target: str | None = None


class Plan(NamedTuple):
    """All that has to be undone after a script."""

    originals: list[Original]
    spare_folder: str
    lock_files: list[str]


def aside_path(file: Path) -> Path:
    """Return the name under which the user's file waits while a script runs."""
    return file.with_name(f"{file.name}.parity-original")


def note_original(path: Path, spare_copy: Path) -> Original:
    """Note what `path` holds now, and copy it to `spare_copy` if it is a file."""
    if path.is_symlink():
        return Original(str(path), link_target=str(path.readlink()))
    if path.exists():
        shutil.copy2(path, spare_copy)
        return Original(str(path), spare_copy=str(spare_copy))
    return Original(str(path))


def set_aside(plan: Plan) -> None:
    """Move each file away. A link stays, so that the script can write through it."""
    for original in plan.originals:
        if original.spare_copy:
            Path(original.path).replace(aside_path(Path(original.path)))


def undo(plan: Plan) -> None:
    """Make each path hold what it held before. It is safe to repeat after an interruption."""
    errors = []
    for original in plan.originals:
        try:
            _put_back(original)
        except OSError as error:  # the other files must still go back
            errors.append(error)
    if errors:
        raise errors[0]
    shutil.rmtree(plan.spare_folder, ignore_errors=True)


def _put_back(original: Original) -> None:
    """Make one path hold its link, its file or nothing again."""
    path = Path(original.path)
    if original.link_target:
        if not (path.is_symlink() and path.readlink() == Path(original.link_target)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            path.symlink_to(original.link_target)
    elif not original.spare_copy:
        if not path.is_dir():
            path.unlink(missing_ok=True)
    elif aside_path(path).exists():
        aside_path(path).replace(path)
    elif Path(original.spare_copy).exists():
        _restore_from_copy(path, Path(original.spare_copy))


def _restore_from_copy(path: Path, copy: Path) -> None:
    """Replace the path with the spare copy in one step, unless they are already equal."""
    if path.is_file() and filecmp.cmp(path, copy, shallow=False):
        return  # it was never moved, or is already back
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.parity-draft")
    shutil.copy2(copy, draft)
    draft.replace(path)


def _keep(plan: Plan) -> None:
    """Wait for a byte on standard input, or for all its writers to end, and then undo the plan."""
    assert sys.platform != "win32"
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if os.fork():  # as an orphan, it survives those who kill a whole tree of processes
        return
    os.read(0, 1)
    undo(plan)
    for lock_file in plan.lock_files:
        with contextlib.suppress(OSError):
            Path(lock_file).unlink()
    os.write(1, DONE)


if __name__ == "__main__":
    originals, spare_folder, lock_files = json.loads(sys.argv[1])
    _keep(Plan([Original(*fields) for fields in originals], spare_folder, lock_files))
