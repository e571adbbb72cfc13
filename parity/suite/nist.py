"""NIST's Statistical Reference Datasets for linear regression, in NIST's own layout."""

import re
from typing import NamedTuple

from parity.suite.cases import FIXTURES

_HEADER_LINE = 60


class NistSet(NamedTuple):
    """Numbers are kept as NIST prints them."""

    columns: dict[str, list[str]]
    coef: list[str]  # certified to 15 digits
    se: list[str]


def read(name: str) -> NistSet:
    lines = (FIXTURES / "nist" / f"{name}.dat").read_text("ascii").splitlines()
    rows = filter(None, map(str.split, lines[_HEADER_LINE:]))
    names = lines[_HEADER_LINE - 1].split()[1:]
    columns = {name: cells for name, *cells in zip(names, *rows, strict=True)}
    certified = [line.split()[1:] for line in lines if re.match(r" +B\d+ ", line)]
    return NistSet(columns, *map(list, zip(*certified, strict=True)))
