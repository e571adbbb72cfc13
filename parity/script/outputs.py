"""Collect the files that a script writes, and never one that was there before.

A script may write by any path, so it runs where it is and the user's file steps aside. Three things
keep that file safe. A lock admits one run at a time. The keeper, a process of its own, puts the
file back even if we are killed. If the keeper is killed too, the next run does.
"""

import contextlib
import filecmp
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from parity.errors import ParityError
from parity.script import keeper
from parity.script.locks import Lock, lock_output
from parity.script.running import MOST_PRINTED_BYTES


class Written(NamedTuple):
    """The files that a script writes, and what it must hold while it does."""

    texts: dict[Path, str]  # filled once the block has ended
    # The script must inherit these. Then nothing is put back, or unlocked, while it lives.
    descriptors: Sequence[int]


@contextlib.contextmanager
def written_by(script: Path, files: Sequence[Path]) -> Iterator[Written]:
    """Read the files after the block has run the script, and then leave each as it was before."""
    if not files:
        yield Written({}, ())
        return
    with contextlib.ExitStack() as stack:
        plan, locks = _claim(files, stack)
        with _kept_safe(plan, locks) as descriptors:
            keeper.set_aside(plan)
            written = Written({}, descriptors)
            yield written
            written.texts.update((file, _read_output(file, script)) for file in files)


def _claim(files: Sequence[Path], stack: contextlib.ExitStack) -> tuple[keeper.Plan, list[Lock]]:
    """Lock the files, and return the plan that restores what they hold now, with the locks."""
    paths = _paths_of(files)
    locks = []
    for path in paths:
        if path.exists() and not path.is_file():
            raise ParityError(f"--output names {path}, which is not a file")
    with contextlib.ExitStack() as on_failure:
        for path in paths:
            for lock in lock_output(path, stack):
                on_failure.callback(lock.release)
                locks.append(lock)
        if _paths_of(files) != paths:
            raise ParityError("a link that --output names has just changed; run this again")
        for path in paths:
            _recover(path)
        folder = Path(tempfile.mkdtemp(prefix="parity-"))
        on_failure.callback(shutil.rmtree, folder)
        originals = [
            keeper.note_original(path, folder / str(number)) for number, path in enumerate(paths)
        ]
        on_failure.pop_all()
    return keeper.Plan(originals, str(folder), [str(lock.path) for lock in locks]), locks


def _paths_of(files: Sequence[Path]) -> list[Path]:
    """List each file and any link to it, in one order for all runs so that none can deadlock."""
    targets = {file.resolve() for file in files}
    links = {file.parent.resolve() / file.name for file in files if file.is_symlink()}
    return sorted(targets | links)


def _recover(file: Path) -> None:
    """Put back a file that an earlier run left aside, as after a power cut."""
    original = keeper.aside_path(file)
    if not original.exists():
        return
    if file.exists() and not filecmp.cmp(file, original, shallow=False):
        raise ParityError(
            f"an earlier run did not finish, and your {file.name} from before it is now "
            f"{original}. Its script, or you, have written {file} since. "
            f"Keep the one that you want as {file.name}, and move or delete the other."
        )
    original.replace(file)


@contextlib.contextmanager
def _kept_safe(plan: keeper.Plan, locks: Sequence[Lock]) -> Iterator[Sequence[int]]:
    """Undo the plan after the block, or after our death. Yield what the script must inherit."""
    if sys.platform == "win32":  # its processes can't inherit descriptors
        try:
            yield ()
        finally:
            _undo_here(plan, locks)
        return
    held = [lock.descriptor for lock in locks]
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", keeper.__file__, json.dumps(plan)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        pass_fds=held,
        start_new_session=True,
    )
    assert process.stdin
    go_ahead = b"."
    try:
        if process.wait():  # it ends as soon as the keeper is on its own
            raise ParityError("can't start the process that puts --output's files back")
        yield [*held, process.stdin.fileno()]
    except KeyboardInterrupt:
        go_ahead = b""  # we may not have stopped the script, so the keeper waits for its end
        raise
    finally:
        reply, _ = process.communicate(go_ahead)
        if reply != keeper.DONE:
            _undo_here(plan, locks)


def _undo_here(plan: keeper.Plan, locks: Sequence[Lock]) -> None:
    """Put the files back and release the locks in this process, in place of the keeper."""
    try:
        keeper.undo(plan)
    except OSError as error:
        raise ParityError(f"can't put back what --output names: {error}") from None
    finally:
        for lock in locks:
            lock.release()


def _read_output(file: Path, script: Path) -> str:
    """Return the text of a file that the script wrote, or raise ParityError if there is none."""
    if not file.is_file():
        raise ParityError(f"{script} did not write {file}")
    if file.stat().st_size > MOST_PRINTED_BYTES:
        raise ParityError(f"{file} is larger than the limit of {MOST_PRINTED_BYTES >> 20} MiB")
    data = file.read_bytes()
    if b"\0" in data:
        raise ParityError(f"{script} wrote {file}, but not as UTF-8 text, which --output compares")
    return data.decode("utf-8-sig", errors="backslashreplace")
