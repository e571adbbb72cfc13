"""Keep Julia running between pytest runs: `parity warm`, and the client that finds it."""

import contextlib
import hashlib
import os
import re
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any, Unpack

from parity.errors import ParityError
from parity.julia import processes
from parity.julia.answers import Answer
from parity.julia.hosts import BRIDGE_FOLDER, Host
from parity.julia.pool import KeptJulia, Pool
from parity.julia.session import Arguments, CallOptions, Julia

# They differ from test to test or from shell to shell, and would start Julia again for nothing.
_PASSING_VARIABLE = re.compile(rf"PYTEST_\w+|_|OLDPWD|SHLVL|{processes.TIMEOUT_VARIABLE}")


def serve(folder: Path) -> None:
    """Answer the pytest runs in `folder` until Ctrl-C, on a socket that only this user can open."""
    if sys.platform == "win32":
        raise ParityError("parity warm needs Unix sockets, which Windows lacks")
    address = _address(folder)
    address.parent.mkdir(0o700, exist_ok=True)
    if not _is_private(address.parent):
        raise ParityError(f"{address.parent} must belong to you alone; remove it")
    if running := _connect(folder):
        running.close()
        raise ParityError(f"parity warm is running for {folder} already")
    address.unlink(missing_ok=True)
    with Listener(str(address), backlog=64) as listener, Pool() as pool:
        print(f"Keeping Julia warm for pytest in {folder} (Ctrl-C stops it)", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                threading.Thread(
                    target=_attend, args=(listener.accept(), pool), daemon=True
                ).start()


class WarmJulia(Julia):
    """Asks `parity warm` if it runs in `folder` or above, and else a Julia of its own."""

    def __init__(self, find_host: Callable[[], Host], folder: Path) -> None:
        super().__init__(find_host)
        self._folders = [folder, *folder.parents]
        self._connection: Connection | None = None

    def call_each(
        self,
        source: Path | str,
        function: str,
        calls: Sequence[Arguments],
        **options: Unpack[CallOptions],
    ) -> list[Answer]:
        """Make a batch of calls, as `Julia.call_each` does."""
        given = CallOptions(seconds=processes.timeout(), folder=Path.cwd()) | options
        try:
            if connection := self._connected():
                outcome, printed = self._exchange(connection, (source, function, calls, given))
                sys.stderr.write(printed)
                if isinstance(outcome, Exception):
                    raise outcome
                return list(outcome)
        except (EOFError, ConnectionError):  # it was stopped
            self._connection = None
        return super().call_each(source, function, calls, **options)

    def close(self) -> None:
        """Give the warm Julia back for the next run, and stop any of our own."""
        if self._connection:
            with contextlib.suppress(OSError), self._connection:
                self._connection.send(None)
                self._connection.poll(5)  # it hangs up once its Julia is free for the next run
        self._connection = None
        super().close()

    def _exchange(self, connection: Connection, request: object) -> Any:
        """Return the reply to a request. If the wait is cut short, hang up for good."""
        try:
            connection.send(request)
            return connection.recv()
        except BaseException:
            # A test's time limit may end the wait, and the late reply would pass for the next one.
            connection.close()
            self._connection = None
            raise

    def _connected(self) -> Connection | None:
        """Return the connection to the nearest `parity warm`. Each folder is tried only once."""
        while self._folders and not self._connection:
            if connection := _connect(self._folders.pop(0)):
                host, self._folders, self._connection = self.host(), [], connection
                variables = {
                    name: value
                    for name, value in (os.environ | host.variables).items()
                    if not _PASSING_VARIABLE.fullmatch(name)
                }
                connection.send((host._replace(variables=variables, inherits=False), Path.cwd()))
        return self._connection


def _attend(connection: Connection, pool: Pool) -> None:
    """Answer the requests of one pytest process until it hangs up."""
    with contextlib.suppress(EOFError, OSError), connection, pool.lent(*connection.recv()) as lent:
        while request := connection.recv():
            reply = _answer_unless_stopped(connection, lent, request)
            if reply is None:
                return
            connection.send(reply)


def _answer_unless_stopped(connection: Connection, lent: KeptJulia, request: Any) -> Any:
    """Return Julia's reply. If the pytest run ends first, stop that Julia and return None."""
    replies = []
    worker = threading.Thread(target=lambda: replies.append(lent.answer(*request)), daemon=True)
    worker.start()
    worker.join(0.1)
    while worker.is_alive():
        if connection.poll():  # only its end can come now
            lent.abandon()
            worker.join()
            return None
        worker.join(0.1)
    return replies[0]


def _connect(folder: Path) -> Connection | None:
    """Return a connection to the `parity warm` of this very folder, if one runs."""
    if sys.platform == "win32" or not _is_private((address := _address(folder)).parent):
        return None
    try:
        return Client(str(address))
    except OSError:
        return None


def _address(folder: Path) -> Path:
    """Return the socket's path. Another copy of this package, or another Python, has another."""
    files = sorted([*Path(__file__).parent.glob("*.py"), *BRIDGE_FOLDER.iterdir()])
    bridge = [(file, file.stat().st_mtime_ns) for file in files]
    name = hashlib.sha256(repr((folder.resolve(), sys.prefix, bridge)).encode()).hexdigest()[:16]
    home = os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir()
    return Path(home, f"julia-parity-{os.getuid()}", name)


def _is_private(folder: Path) -> bool:
    """Return whether the folder belongs to this user, and nobody else can open it."""
    try:
        status = folder.lstat()
    except OSError:
        return False
    is_own = stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid()
    return is_own and not status.st_mode & 0o077
