"""Bring back the inputs on which a hunt has failed before.

A find is its stored values. Its choices only lead to them, and another version of Hypothesis may
draw other values from the same choices, or none.
"""

import base64
from collections.abc import Mapping
from typing import Any, NamedTuple

import hypothesis

from parity.engine.search import drawing
from parity.engine.search.drawing import Example, Strategies
from parity.engine.search.rebuilding import NotRebuiltError, builder_like
from parity.errors import ParityError
from parity.recordings.array_digests import digest_of
from parity.recordings.input_changes import changes
from parity.values.kinds import Record
from parity.values.plain import to_plain
from parity.values.text import brief

# A rebuilt find has this and a digest in place of choices. None of Hypothesis's start so.
_REBUILT = b"\xffrebuilt "
_SAMPLES = 100


class RecoveredFinds(NamedTuple):
    """The finds of a recording, as today's strategies stand."""

    examples: dict[bytes, Example]  # by the choices that the recording has for them
    set_aside: list[Record]  # those that edited strategies no longer draw; they stay recorded


def recover_finds(search: Mapping[str, Any], strategies: Strategies, name: str) -> RecoveredFinds:
    """Return the finds in `search`, the result in the recording called `name`, or raise."""
    recovered = RecoveredFinds({}, [])
    for entry in search.get("trials", ()):
        if not entry.get("is_find"):
            continue
        choices, args = base64.b64decode(entry["choices"]), entry["inputs"]["args"]
        if example := _redraw_same(strategies, choices, args):
            recovered.examples[choices] = example
        elif is_rebuilt(choices) or search["hypothesis"] != hypothesis.__version__:
            recovered.examples[choices] = _rebuild(strategies, args, name)
        else:
            # The user may have narrowed the strategies so as to leave it out.
            recovered.set_aside.append(Record(choices=entry["choices"], args=args))
    for entry in search.get("set_aside", ()):
        choices = base64.b64decode(entry["choices"])
        example = _redraw_same(strategies, choices, entry["args"])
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
    finds = [_describe_args(entry["args"]) for entry in set_aside]
    return [
        f"an earlier find, which the edited strategies no longer draw: {args}" for args in finds
    ]


def _redraw_same(strategies: Strategies, choices: bytes, args: tuple[Any, ...]) -> Example | None:
    """Return the example that `choices` make, if it has the values `args` but for last bits."""
    if is_rebuilt(choices):
        return None
    for example in drawing.redraw(strategies, [choices]).values():
        if all(change.could_be_drift for change in changes(args, to_plain(example.args))):
            return example
    return None


def _rebuild(strategies: Strategies, args: tuple[Any, ...], name: str) -> Example:
    """Return an example made from the stored values `args` alone, or raise ParityError."""
    samples = [example.args for example in drawing.draw(strategies, _SAMPLES)]
    try:
        if len(args) != len(strategies):
            raise NotRebuiltError
        objects = builder_like(samples)(args)
    except NotRebuiltError:
        raise ParityError(
            f"the recording {name} holds a find that another version of Hypothesis drew. This one "
            "doesn't draw it again, and its stored values alone don't make objects like those of "
            f"these strategies.\ninputs: {_describe_args(args)}\n"
            "Keep it as a julia_parity.check if it still matters. Then delete the recording, and "
            "record the hunt again."
        ) from None
    return Example(_REBUILT + digest_of(args).sha256.encode(), objects, bounds="")


def _describe_args(args: tuple[Any, ...]) -> str:
    return ", ".join(map(brief, args))
