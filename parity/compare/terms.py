"""Tell which of a port's terms is which of Julia's."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from parity.values.kinds import Fitted, Floats

_INTERCEPTS = ("(Intercept)", "Intercept", "const")
_LAST_BITS = 1e-14  # two languages' `log` or `^` may differ by this much


def partners(julia: Fitted, python: Fitted) -> dict[int, int]:
    """The index of Python's term for each of Julia's that has one."""
    if not (julia.is_named or python.is_named) and len(julia.terms) == len(python.terms):
        return {index: index for index in range(len(julia.terms))}
    matched = {}
    if julia.is_named and (python.is_named or not python.problem):
        theirs = _unique([_key(name) for name in julia.terms])
        ours = _unique([_key(in_julias_style(name)) for name in python.terms])
        matched = {index: ours[key] for key, index in theirs.items() if key in ours}
    if julia.problem and python.problem:  # one column may go by two names
        for index, column in enumerate(julia.problem.matrix.T):
            for other, candidate in enumerate(() if index in matched else python.problem.matrix.T):
                if other not in matched.values() and are_alike(column, candidate):
                    matched[index] = other
                    break
    return matched


def are_alike(left: Floats, right: Floats) -> bool:
    return left.shape == right.shape and np.allclose(left, right, _LAST_BITS, 0, equal_nan=True)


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


def _key(name: str) -> Hashable:
    factors = []
    for factor in name.split(" & "):
        variable, _, level = factor.partition(": ")
        # Julia takes a Bool as a number, and pandas makes floats of integers beside a gap.
        level = "" if level in ("true", "True") else re.sub(r"^(-?\d+)\.0$", r"\1", level)
        factors.append(("1" if variable in _INTERCEPTS else variable.replace(" ", ""), level))
    return tuple(sorted(factors))


def _unique(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if counts[key] == 1}
