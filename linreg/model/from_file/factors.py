"""Columns of text as terms. They are named as a formula's, but no name or cell is parsed."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from linreg.data.columns import Column
from linreg.data.names import listed
from linreg.errors import DataError
from linreg.io.labels import Texts
from linreg.model.terms import require_few_terms

Cells = Mapping[str, Column | Texts]
Levels = Mapping[str, Sequence[str]]

_NUMBER = re.compile(r"[-+−$€£]*[.,]?\d[\d.,]*([eE][-+]?\d+)? ?%?")


def levels_of(name: str, texts: Texts, *, is_declared: bool) -> list[str]:
    """`texts` are those of the complete rows. A factor is declared by C() in a formula."""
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
    keep = (
        f"To keep these levels, write C({name if name.isidentifier() else f'`{name}`'}) in "
        "--formula"
    )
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
    """A factor's first level is its base, unless its levels stand in for the intercept."""
    require_few_terms(sum(len(each) - 1 for each in levels.values()))
    terms, has_base = [], intercept
    for name, each in cells.items():
        if isinstance(each, Column):
            terms.append(each._replace(name=name))
            continue
        index = {level: float(number) for number, level in enumerate(levels[name])}
        codes = np.array([index.get(text, np.nan) for text in each], np.float64)
        for level in levels[name][has_base:]:
            values = np.where(np.isnan(codes), np.nan, codes == index[level])
            terms.append(Column(f"{name}[{'T.' * has_base}{level}]", values))
        has_base = True
    if len(by_name := {term.name: term for term in terms}) < len(terms):
        raise DataError("a column has the name of a factor's term; rename it")
    return by_name
