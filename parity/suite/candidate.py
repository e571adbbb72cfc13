"""Run someone's function in a process of its own, and require its answer.

Whatever it prints, and however it ends, it can't change our report or our exit status.
"""

import json
import pickle
import sys
from types import TracebackType
from typing import Self

from parity.errors import ParityError, TimedOutError
from parity.julia import processes
from parity.suite.candidate_worker import READY
from parity.suite.replies import Died, Raised, RegressionCall, Reply

# It gets our search path, which pytest or the caller may have extended.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from parity.suite.candidate_worker import serve; serve()"
)
_LEAST_SECONDS_TO_LOAD = 60.0  # imports are slow on a busy machine, however quick the fits are


class Candidate:
    """The function at an address, whose process lasts for a `with` block.

    If the process dies, the next call starts another.
    """

    def __init__(self, address: str) -> None:
        self.name = address
        self.address = address  # once it is loaded, this names its file where it can
        self.parameters: list[str] = []
        self._seconds = processes.timeout()
        self._worker: processes.Worker | None = None

    def __enter__(self) -> Self:
        self._start()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            if self._worker and error is None:
                self._worker.let_exit()
        finally:
            self._stop()

    def ask(self, call: RegressionCall) -> Reply:
        """Call the function on the data, and read its result."""
        worker = self._worker or self._start()
        try:
            message = worker.exchange(pickle.dumps(tuple(call)), self.name, self._seconds)
        except TimedOutError:
            self._stop()  # or a late reply would pass for that to the next request
            raise
        if message is None:
            self._stop()
            return Died(f"{worker.ending} before it answered")
        reply = json.loads(message)
        if "raised" in reply:
            return Raised(reply["raised"], reply["may_be_refusal"])
        return dict(reply["fields"])

    def _start(self) -> processes.Worker:
        """Start a process and load the function in it, or raise ParityError."""
        command = [sys.executable, "-u", "-c", _START, *map(str, sys.path)]
        what, seconds = f"loading {self.name}", max(self._seconds, _LEAST_SECONDS_TO_LOAD)
        self._worker = worker = processes.Worker(command)
        try:
            is_ready = worker.await_line(READY, what, seconds)
            message = worker.exchange(pickle.dumps(self.name), what, seconds) if is_ready else None
            if message is None:
                raise ParityError(f"can't load {self.name}: it {worker.ending}")
            loaded = json.loads(message)
            if "error" in loaded:
                raise ParityError(loaded["error"])
        except BaseException:
            self._stop()
            raise
        self.address, self.parameters = loaded["address"], loaded["parameters"]
        return worker

    def _stop(self) -> None:
        if self._worker:
            self._worker.stop()
            self._worker = None
