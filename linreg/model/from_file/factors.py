"""Columns of text as terms. They are named as a formula's, but no name or cell is parsed."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from linreg.data.columns import Column
from linreg.data.names import listed
from linreg.errors import DataError
from linreg.io.cells.labels import Texts
from linreg.model.terms import require_few_terms

Cells = Mapping[str, Column | Texts]
Levels = Mapping[str, Sequence[str]]

_NUMBER = re.compile(r"[-+−$€£]*[.,]?\d[\d.,]*([eE][-+]?\d+)? ?%?")


def levels_of(name: str, texts: Texts, *, is_declared: bool) -> list[str]:
    """Return a factor's sorted levels, from its texts in the complete rows.

    Levels that look like slips are refused, unless a formula has declared the factor with C().
    """
    levels = sorted(set(texts))
    if not levels:
        raise DataError("no row is complete, so there is nothing to fit")
    if len(levels) == 1:
        raise DataError(f"{name!r} is {levels[0]!r:.60} in every complete row; leave it out")
    try:
        require_few_terms(len(levels))
    except DataError as error:
        raise DataError(f"{name!r} holds text such as {listed(levels, 3)}: {error}") from None
    if not is_declared:
        _refuse_doubtful(name, levels)
    return levels


def _refuse_doubtful(name: str, levels: Sequence[str]) -> None:
    """Refuse levels that differ only in case or spacing, and a mix of numbers and words."""
    quoted = name if name.isidentifier() else f"`{name}`"
    keep = f"To keep these levels, write C({quoted}) in --formula"
    spellings: dict[str, str] = {}
    for level in levels:
        if (other := spellings.setdefault(" ".join(level.casefold().split()), level)) != level:
            raise DataError(
                f"{name!r} has both {other!r:.40} and {level!r:.40}. Spell them alike. {keep}"
            )
    numbers = [level for level in levels if _NUMBER.fullmatch(level)]
    if numbers and (words := [level for level in levels if level not in numbers]):
        raise DataError(
            f"{name!r} holds both numbers, such as {numbers[0]:.40}, and text, such as "
            f"{words[0]!r:.40}. "
            f"If that means missing, name it with --na. {keep}"
        )


def with_indicators(cells: Cells, levels: Levels, *, intercept: bool) -> dict[str, Column]:
    """Return the columns by name, with each factor replaced by an indicator for each level.

    A factor's first level is its base and gets none, unless its levels stand in for the intercept.
    """
    require_few_terms(sum(len(known) - 1 for known in levels.values()))
    terms, has_base = [], intercept
    for name, column in cells.items():
        if isinstance(column, Column):
            terms.append(column._replace(name=name))
        else:
            terms += _indicators(name, column, levels[name], has_base=has_base)
            has_base = True
    by_name = {term.name: term for term in terms}
    if len(by_name) < len(terms):
        raise DataError("a column has the name of a factor's term; rename it")
    return by_name


def _indicators(name: str, texts: Texts, levels: Sequence[str], *, has_base: bool) -> list[Column]:
    """Return a column of 0 and 1 for each level but the base. Any other text gives NaN."""
    code_of = {level: float(number) for number, level in enumerate(levels)}
    codes = np.array([code_of.get(text, np.nan) for text in texts], np.float64)
    prefix, shown = ("T.", levels[1:]) if has_base else ("", levels)
    return [
        Column(
            f"{name}[{prefix}{level}]", np.where(np.isnan(codes), np.nan, codes == code_of[level])
        )
        for level in shown
    ]
