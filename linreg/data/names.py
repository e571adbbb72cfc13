"""Find a column by the name that a user typed."""

import difflib
import unicodedata
from collections.abc import Sequence

from linreg.errors import DataError


def loosely(name: str) -> str:
    """Return a name without its letter case, spacing, Unicode form and mark of a comment."""
    folded = unicodedata.normalize("NFKC", name).casefold().replace("_", " ")
    return " ".join((folded.lstrip("#% ") or folded).split())


def find_name(wanted: str, names: Sequence[str]) -> int:
    """Return the index of the one name that is `wanted`, exactly or else loosely.

    Raise `DataError` if there are several, or none; then the message suggests a close one.
    """
    if names.count(wanted) == 1:
        return names.index(wanted)
    loose_names = [loosely(name) for name in names]
    for target, spellings in ((wanted, names), (loosely(wanted), loose_names)):
        matches = [index for index, name in enumerate(spellings) if name == target]
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise DataError(f"{len(matches)} columns are named {wanted!r}; rename one")
    close = difflib.get_close_matches(loosely(wanted), loose_names, n=1)
    suggestion = f" Did you mean {names[loose_names.index(close[0])]!r}?" if close else ""
    raise DataError(f"no column is named {wanted!r}.{suggestion} The columns: {listed(names)}")


def position_named(wanted: str, names: Sequence[str]) -> int | None:
    """Return the index of the column whose number, from 1, is `wanted` and is no column's name."""
    number = loosely(wanted)
    if not number.isdecimal() or number in map(loosely, names):
        return None
    numbers = [str(index + 1) for index in range(len(names))]
    return numbers.index(number) if number in numbers else None


def listed(names: Sequence[str], most: int = 30) -> str:
    """Return the first `most` names in quotes, with a count of any others."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more
