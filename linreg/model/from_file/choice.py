"""Choose which of a file's columns a model uses."""

from collections.abc import Sequence
from typing import NamedTuple

from linreg.errors import DataError
from linreg.io.table import Heading, Table
from linreg.model.formulas.syntax import Term, factors_in, names_in, parse


class Request(NamedTuple):
    """The model that a user asks for, with the columns named as they were typed."""

    x: Sequence[str] = ()
    y: str | None = None
    formula: str | None = None
    degree: int = 1
    intercept: bool = True
    weights: str | None = None
    counts: str | None = None


class Choice(NamedTuple):
    """A request with the columns that it uses, each under the name that the model knows it by."""

    request: Request
    predictors: dict[str, Heading]
    response: dict[str, Heading]  # a formula may make it of several
    weights: Heading | None
    offered: Sequence[str] = ()  # the names that a formula may use


def choose(table: Table, request: Request) -> Choice:
    """Return the columns that the request names or implies."""
    weighted_by = request.counts if request.weights is None else request.weights
    weights = None if weighted_by is None else table.find(weighted_by)
    if request.formula is not None:
        return _for_formula(table, request, request.formula, weights)
    first = request.x[0] if request.x else None
    rest = [table.find(name) for name in request.x[1:]]
    x, y = table.choose_pair(first, request.y, [*rest, weights] if weights else rest)
    used = [x, *rest, y]
    for heading in used:
        if used.count(heading) > 1:
            raise DataError(f"{heading.name!r} is chosen twice as x or y")
        table.find(heading.name)  # which refuses a name that two columns have
    return Choice(request, {heading.name: heading for heading in (x, *rest)}, {y.name: y}, weights)


def _for_formula(table: Table, request: Request, formula: str, weights: Heading | None) -> Choice:
    """Return the columns that a formula uses."""
    written = names_in(formula)
    # A column goes by one name, with or without its unit, so that a dot can't add it again.
    offered = []
    for heading in table.headings:
        if heading.title in written and heading.name not in written:
            offered.append(heading.title)
        elif heading.name in written or heading != weights:
            offered.append(heading.name)
    parsed = parse(formula, tuple(offered))
    predictors = {name: table.find(name) for name in _columns_in(parsed.rhs, offered)}
    response = {name: table.find(name) for name in _columns_in(parsed.lhs, offered)}
    if not response:
        table.find(next(iter(written), ""))  # which suggests a name
        raise DataError(f"write a column's exact name before the ~, such as {offered[0]!r}")
    return Choice(request, predictors, response, weights, offered)


def _columns_in(side: Sequence[Term], offered: Sequence[str]) -> list[str]:
    """Return the offered names that one side of a parsed formula uses."""
    return [name for factor in factors_in(side) for name in factor.columns if name in offered]
