"""Tell which of a port's terms is which of Julia's."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from parity.values.kinds import Fitted, Floats

_INTERCEPTS = ("(Intercept)", "Intercept", "const")
_LAST_BITS = 1e-14  # two languages' `log` or `^` may differ by this much
_Key = tuple[tuple[str, str], ...]  # each factor's variable and level


def partners(julia: Fitted, python: Fitted) -> dict[int, int]:
    """The index of Python's term for each of Julia's that has one."""
    matched = namesakes(julia, python)
    if julia.problem and python.problem:  # one column may go by two names
        theirs, ours = _keys(julia, python)
        for index, column in enumerate(julia.problem.matrix.T):
            for other, candidate in enumerate(() if index in matched else python.problem.matrix.T):
                if other in matched.values() or _are_other_levels(theirs[index], ours[other]):
                    continue
                if are_alike(column, candidate):
                    matched[index] = other
                    break
    return matched


def namesakes(julia: Fitted, python: Fitted) -> dict[int, int]:
    """The partners that need no look at the columns."""
    if not (julia.is_named or python.is_named) and len(julia.terms) == len(python.terms):
        return {index: index for index in range(len(julia.terms))}
    if not julia.is_named or (python.problem and not python.is_named):
        return {}
    theirs, ours = map(_unique, _keys(julia, python))
    return {index: ours[key] for key, index in theirs.items() if key in ours}


def are_alike(left: Floats, right: Floats) -> bool:
    """Centring leaves a cell near zero with the rounding of a usual one."""
    if left.shape != right.shape:
        return False
    usual = np.median(np.abs(left), axis=-1, keepdims=True)
    with np.errstate(invalid="ignore"):
        is_near = np.abs(left - right) < _LAST_BITS * usual
    return bool((is_near | np.isclose(left, right, _LAST_BITS, 0, equal_nan=True)).all())


def _keys(julia: Fitted, python: Fitted) -> tuple[list[_Key], list[_Key]]:
    factors = {name.partition(": ")[0] for name in julia.terms if ": " in name}

    def restyled(name: str) -> str:
        """pandas' `get_dummies` calls a level `g_b`."""
        owners = [each for each in factors if name.startswith(f"{each}_")]
        if name in julia.terms:
            return name
        if not owners or re.search(r"[\[:]", name):
            return in_julias_style(name)
        owner = max(owners, key=len)
        return f"{owner}: {name[len(owner) + 1 :]}"

    return list(map(_key, julia.terms)), [_key(restyled(name)) for name in python.terms]


def _are_other_levels(theirs: _Key, ours: _Key) -> bool:
    """Then equal columns show that one side has mislabelled its rows."""
    if [name for name, _ in theirs] != [name for name, _ in ours]:
        return False
    return not all(_may_be_one_level(a, b) for (_, a), (_, b) in zip(theirs, ours, strict=True))


def _may_be_one_level(theirs: str, ours: str) -> bool:
    """The two languages print numbers, ranges and times in their own ways."""
    try:
        return float(theirs) == float(ours)
    except ValueError:
        return theirs == ours or re.search(r"\d[,:]|, -?\d", theirs + " " + ours) is not None


def in_julias_style(name: str) -> str:
    """`C(g)[T.b]:np.log(x)` is `g: b & log(x)`."""
    return " & ".join(map(_factor, _split(name, ":")))


def _factor(text: str) -> str:
    name, level = text, None
    if text.endswith("]") and len(parts := _split(text, "[")) > 1:
        name = parts[0]
        level = re.sub(r"^[TS]\.", "", text[len(name) + 1 : -1])
    if wrapped := re.fullmatch(r"[CI]\((.*)\)", name):
        name = _split(wrapped[1], ",")[0]
    if quoted := re.fullmatch(r"Q\(['\"](.*)['\"]\)", name):
        name = quoted[1]
    name = re.sub(r"\b(np|numpy|math)\.", "", name).replace("**", "^")
    return name if level is None else f"{name}: {level}"


def _split(text: str, separator: str) -> list[str]:
    """Outside brackets."""
    parts, depth = [""], 0
    for letter in text:
        if letter == separator and not depth:
            parts.append("")
        else:
            parts[-1] += letter
        depth += (letter in "([") - (letter in ")]")
    return parts


def _key(name: str) -> _Key:
    factors = []
    for factor in name.split(" & "):
        variable, _, level = factor.partition(": ")
        # Julia takes a Bool as a number, and pandas makes floats of integers beside a gap.
        level = "" if level in ("true", "True") else re.sub(r"^(-?\d+)\.0$", r"\1", level)
        factors.append(("1" if variable in _INTERCEPTS else variable.replace(" ", ""), level))
    return tuple(sorted(factors))


def _unique(keys: Sequence[_Key]) -> dict[_Key, int]:
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if counts[key] == 1}
