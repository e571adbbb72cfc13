"""Turn two fitted models into records of the same fields."""

from dataclasses import dataclass, replace
from typing import Any

from parity.compare.terms import namesakes, partners
from parity.values.fits import fitted_of
from parity.values.kinds import Attributes, Fitted, Record

_OPTIONAL = ("deviance", "r2")


@dataclass(frozen=True, eq=False)
class Models:
    """Julia's fitted model and the port's. A term that both have goes by Julia's name."""

    julia: Fitted
    python: Fitted
    depth: int  # of their place in the result
    aliases: dict[str, str]  # the port's name for each term that only its column matched

    @property
    def one_sided(self) -> dict[str, str]:
        """Return the totals that only one side has, with that side. They are not compared."""
        return {
            name: "Julia" if name in self.julia.totals else "Python"
            for name in _OPTIONAL
            if (name in self.julia.totals) != (name in self.python.totals)
        }

    def records(self) -> tuple[Record, Record]:
        """Return the fields to compare, of Julia's model and of the port's."""
        julia, python = self.julia.as_record(), self.python.as_record()
        for name in self.one_sided:
            julia.pop(name, None)
            python.pop(name, None)
        return julia, python


def models_of(left: Any, right: Any, depth: int) -> Models | None:
    """Return the two values as models with matched terms, or None unless both are models."""
    are_two_runs = isinstance(left, Attributes) and isinstance(right, Attributes)  # of the port
    if not (isinstance(left, Fitted) or are_two_runs):
        return None
    if not (julia := fitted_of(left)) or not (python := fitted_of(right)):
        return None
    julia_names: list[str] = []
    for name in julia.terms:
        julia_names.append(_distinct(name, julia_names))
    matched, matched_by_name = partners(julia, python), namesakes(julia, python)
    shared_names = {}  # by the index of the port's term
    aliases = {}
    for julia_index, python_index in matched.items():
        shared_names[python_index] = julia_names[julia_index]
        if julia_index not in matched_by_name:
            aliases[julia_names[julia_index]] = python.terms[python_index]
    python_names: list[str] = []
    for index, name in enumerate(python.terms):
        if index in shared_names:
            python_names.append(shared_names[index])
        else:
            python_names.append(_distinct(name, julia_names + python_names))
    julia, python = replace(julia, terms=julia_names), replace(python, terms=python_names)
    return Models(julia, python, depth, aliases)


def _distinct(name: str, taken: list[str]) -> str:
    """Return the name with primes added until it is free, so that no term hides another."""
    return _distinct(f"{name}'", taken) if name in taken else name
