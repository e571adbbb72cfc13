"""Bring back the inputs on which a hunt has failed before.

A find is its stored values. Its choices only lead to them, and another version of Hypothesis may
draw other values from the same choices, or none.
"""

import base64
from collections.abc import Mapping
from typing import Any, NamedTuple

import hypothesis

from parity.engine.search import examples
from parity.engine.search.examples import Example, Strategies
from parity.engine.search.rebuilding import NotRebuiltError, builder_like
from parity.errors import ParityError
from parity.recordings.array_digests import digest_of
from parity.recordings.input_changes import changes
from parity.values.kinds import Record
from parity.values.plain import to_plain
from parity.values.source import brief

# A rebuilt find has this and a digest in place of choices. None of Hypothesis's start so.
_REBUILT = b"\xffrebuilt "
_SAMPLES = 100


class Recovered(NamedTuple):
    """The finds of a recording, as today's strategies stand."""

    examples: dict[bytes, Example]  # by the choices that the recording has for them
    set_aside: list[Record]  # those that edited strategies no longer draw; they stay recorded


def recover(search: Mapping[str, Any], strategies: Strategies, name: str) -> Recovered:
    """Return the finds in `search`, the result in the recording called `name`, or raise."""
    recovered = Recovered({}, [])
    for entry in search.get("trials", ()):
        if not entry.get("is_find"):
            continue
        choices, args = base64.b64decode(entry["choices"]), entry["inputs"]["args"]
        if example := _redrawn(strategies, choices, args):
            recovered.examples[choices] = example
        elif is_rebuilt(choices) or search["hypothesis"] != hypothesis.__version__:
            recovered.examples[choices] = _rebuilt(strategies, args, name)
        else:
            # The user may have narrowed the strategies so as to leave it out.
            recovered.set_aside.append(Record(choices=entry["choices"], args=args))
    for entry in search.get("set_aside", ()):
        choices = base64.b64decode(entry["choices"])
        example = _redrawn(strategies, choices, entry["args"])
        if example and choices not in recovered.examples:
            recovered.examples[choices] = example
        else:
            recovered.set_aside.append(entry)
    return recovered


def is_rebuilt(choices: bytes) -> bool:
    """Return whether these choices stand for a find that is known only by its values."""
    return choices.startswith(_REBUILT)


def set_aside_lines(set_aside: list[Record]) -> list[str]:
    """Return a line for the report on each find that was not tried."""
    return [
        f"an earlier find, which the edited strategies no longer draw: {_shown(entry['args'])}"
        for entry in set_aside
    ]


def _redrawn(strategies: Strategies, choices: bytes, args: tuple[Any, ...]) -> Example | None:
    """Return the example that `choices` make, if it has the values `args` but for last bits."""
    if is_rebuilt(choices):
        return None
    for example in examples.redrawn(strategies, [choices]).values():
        if all(change.could_be_drift for change in changes(args, to_plain(example.args))):
            return example
    return None


def _rebuilt(strategies: Strategies, args: tuple[Any, ...], name: str) -> Example:
    samples = [example.args for example in examples.generated(strategies, _SAMPLES)]
    try:
        if len(args) != len(strategies):
            raise NotRebuiltError
        objects = builder_like(samples)(args)
    except NotRebuiltError:
        raise ParityError(
            f"the recording {name} holds a find that another version of Hypothesis drew. This one "
            "doesn't draw it again, and its stored values alone don't make objects like those of "
            f"these strategies.\ninputs: {_shown(args)}\n"
            "Keep it as a julia_parity.check if it still matters. Then delete the recording, and "
            "record the hunt again."
        ) from None
    return Example(_REBUILT + digest_of(args).sha256.encode(), objects, bounds="")


def _shown(args: tuple[Any, ...]) -> str:
    return ", ".join(map(brief, args))
