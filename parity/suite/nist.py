"""Read NIST's Statistical Reference Datasets for linear regression, in NIST's own layout."""

import re
from typing import NamedTuple

from parity.suite import FIXTURES

_HEADER_LINE = 60


class NistSet(NamedTuple):
    """A dataset and its certified results, with each number as NIST prints it."""

    columns: dict[str, list[str]]
    coef: list[str]  # certified to 15 digits
    se: list[str]


def read(name: str) -> NistSet:
    """Return the dataset that NIST calls `name`, such as "Longley"."""
    lines = (FIXTURES / "nist" / f"{name}.dat").read_text("ascii").splitlines()
    _, *titles = lines[_HEADER_LINE - 1].split()
    rows = [line.split() for line in lines[_HEADER_LINE:] if line.strip()]
    columns = {title: cells for title, *cells in zip(titles, *rows, strict=True)}
    certified = [line.split() for line in lines if re.match(r" +B\d+ ", line)]
    return NistSet(
        columns, coef=[coef for _, coef, _ in certified], se=[se for _, _, se in certified]
    )
