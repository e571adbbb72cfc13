"""Trees of None, bool, int, float, str, bytes, list and dict as bytes. wire.jl is the other end.

Each node is a letter and eight bytes: the number itself, or the length of what follows.
"""

import struct
from typing import Any

_WHOLE, _FLOAT = struct.Struct("<cq"), struct.Struct("<cd")


def pack(tree: Any) -> bytes:
    """Return a tree as bytes."""
    parts: list[bytes | memoryview] = []
    _write(tree, parts)
    return b"".join(parts)


def unpack(data: bytes) -> Any:
    """Return the tree that these bytes hold."""
    return _read(data, 0)[0]


def _write(tree: Any, parts: list[bytes | memoryview]) -> None:
    """Append the bytes of a tree to `parts`."""
    match tree:
        case None:
            parts.append(_WHOLE.pack(b"n", 0))
        case bool():
            parts.append(_WHOLE.pack(b"b", tree))
        case int():
            parts += _integer(tree)
        case float():
            parts.append(_FLOAT.pack(b"f", tree))
        case str():
            text = tree.encode(errors="surrogateescape")
            parts += (_WHOLE.pack(b"s", len(text)), text)
        case bytes() | memoryview():
            parts += (_WHOLE.pack(b"r", len(tree)), tree)
        case list():
            parts.append(_WHOLE.pack(b"l", len(tree)))
            for item in tree:
                _write(item, parts)
        case _:
            parts.append(_WHOLE.pack(b"d", len(tree)))
            for key, item in tree.items():
                _write(key, parts)
                _write(item, parts)


def _integer(number: int) -> list[bytes]:
    if -(2**63) <= number < 2**63:
        return [_WHOLE.pack(b"i", number)]
    digits = f"{number:x}".encode()  # in hexadecimal, since Python limits a decimal's length
    return [_WHOLE.pack(b"I", len(digits)), digits]


def _read(data: bytes, start: int) -> tuple[Any, int]:
    """Return the tree that begins at `start`, and where it ends."""
    letter, count = _WHOLE.unpack_from(data, start)
    end = start + _WHOLE.size
    match letter:
        case b"n":
            return None, end
        case b"b":
            return bool(count), end
        case b"i":
            return count, end
        case b"f":
            return _FLOAT.unpack_from(data, start)[1], end
        case b"I":
            return int(data[end : end + count], 16), end + count
        case b"s":
            return data[end : end + count].decode(errors="surrogateescape"), end + count
        case b"r":
            return data[end : end + count], end + count
    items = []
    for _ in range(count if letter == b"l" else 2 * count):
        item, end = _read(data, end)
        items.append(item)
    if letter == b"l":
        return items, end
    return dict(zip(items[::2], items[1::2], strict=True)), end
