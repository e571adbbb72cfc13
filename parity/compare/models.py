"""Two fitted models as records of the same fields."""

from dataclasses import dataclass, replace
from typing import Any

from parity.compare.terms import namesakes, partners
from parity.values.fits import fitted_of
from parity.values.kinds import Attributes, Fitted, Record

_OPTIONAL = ("deviance", "r2")


@dataclass(frozen=True, eq=False)
class Models:
    """A term that both have goes by Julia's name."""

    julia: Fitted
    python: Fitted
    depth: int  # of their place in the result
    aliases: dict[str, str]  # the port's name for each term that only its column matched

    @property
    def one_sided(self) -> dict[str, str]:
        """The totals that are not compared, and the side that has each."""
        return {
            name: "Julia" if name in self.julia.totals else "Python"
            for name in _OPTIONAL
            if (name in self.julia.totals) != (name in self.python.totals)
        }

    def records(self) -> tuple[Record, Record]:
        julia, python = self.julia.as_record(), self.python.as_record()
        for name in self.one_sided:
            (julia if name in julia else python).pop(name)
        return julia, python


def models_of(left: Any, right: Any, depth: int) -> Models | None:
    """None unless both are fitted models."""
    are_two_runs = isinstance(left, Attributes) and isinstance(right, Attributes)  # of the port
    if not (isinstance(left, Fitted) or are_two_runs):
        return None
    if not (julia := fitted_of(left)) or not (python := fitted_of(right)):
        return None
    names: list[str] = []
    for name in julia.terms:
        names.append(_distinct(name, names))
    matched, by_name = partners(julia, python), namesakes(julia, python)
    shared = {ours: names[theirs] for theirs, ours in matched.items()}
    aliases = {
        names[theirs]: python.terms[ours]
        for theirs, ours in matched.items()
        if theirs not in by_name
    }
    own: list[str] = []
    for index, name in enumerate(python.terms):
        own.append(shared[index] if index in shared else _distinct(name, names + own))
    return Models(replace(julia, terms=names), replace(python, terms=own), depth, aliases)


def _distinct(name: str, taken: list[str]) -> str:
    """So that one term never hides another."""
    return _distinct(f"{name}'", taken) if name in taken else name
