"""The process that Julia lives in, run as a script. Nothing else imports juliacall.

Requests and replies are pickles on the standard input and output that it started with.
"""

import os
import pickle
import queue
import signal
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO


def main() -> None:
    # Take the channel away from Julia, which prints to stdout and makes stdin non-blocking.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()

    import juliacall

    bridge = juliacall.Main.include(str(Path(__file__).with_name("bridge.jl")))
    reply = "ready"
    while True:
        pickle.dump(reply, outgoing)
        outgoing.flush()
        reply = bridge.answer(requests.get())


def _listen(incoming: BinaryIO, requests: "queue.SimpleQueue[Any]") -> None:
    try:
        while True:
            requests.put(pickle.load(incoming))
    finally:
        # The parent is gone, however it ended. Don't leave Julia running.
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


if __name__ == "__main__":
    main()
