"""The process in which a candidate runs. It reads pickled requests, and replies in JSON."""

import json
import os
import pickle
from typing import IO

from parity.errors import ParityError
from parity.julia.processes import read_message, write_message
from parity.suite.loading import load
from parity.suite.replies import InProcess, Raised, RegressionCall

READY = b"parity candidate ready\n"


def serve() -> None:
    """Load the candidate that the first request names, and answer until the requests end."""
    requests, replies = _take_standard_streams()

    def send(**reply: object) -> None:
        write_message(replies, json.dumps(reply).encode())

    replies.write(b"\n" + READY)  # Python's own start may have printed part of a line
    replies.flush()
    if not (request := read_message(requests)):
        return
    try:
        function, address = load(pickle.loads(request))
    except ParityError as error:
        send(error=str(error))
        return
    candidate, own_id = InProcess(function), os.getpid()
    send(address=address, parameters=candidate.parameters)
    while request := read_message(requests):
        # A plain tuple, since the candidate's folder may have a module called parity.
        reply = candidate.ask(RegressionCall(*pickle.loads(request)))
        if os.getpid() != own_id:  # a fork of the candidate has returned, and must not answer too
            return
        if isinstance(reply, Raised):
            send(raised=reply.text, may_be_refusal=reply.may_be_refusal)
        else:
            send(fields=reply)


def _take_standard_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Return private copies of the pipes, leaving the candidate only standard error to print to."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return requests, replies
