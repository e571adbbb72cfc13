"""Name each number in a regression's result as a report does, such as `slope` or `se[x]`."""

from collections.abc import Iterator, Sequence
from typing import Any

from parity.referee.regression.least_squares import by_term
from parity.suite.replies import Fields

RAISED = "raised"  # stands among the quantities' names for an exception
DIED = "died"  # and this for a process that ended with no answer


def by_quantity(fields: Fields, terms: Sequence[str]) -> dict[str, list[float]]:
    """Return every number that the fields give for each quantity, splitting arrays by term."""
    numbers: dict[str, list[float]] = {}
    for name, values in fields.items():
        for value in values:
            for quantity, number in _split(name, value, terms):
                numbers.setdefault(quantity, []).append(number)
    return numbers


def _split(name: str, value: Any, terms: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Yield each number in one field's value, with the name of its quantity."""
    if name == "confint":
        lower, upper = zip(*value, strict=True)
        yield from by_term(terms, lower=lower, upper=upper).items()
    elif name == "vcov":  # both triangles are judged
        yield from by_term(terms, vcov=value).items()
        yield from by_term(terms, vcov=list(zip(*value, strict=True))).items()
    elif isinstance(value, list):
        yield from by_term(terms, **{name: value}).items()
    else:
        yield name, value
