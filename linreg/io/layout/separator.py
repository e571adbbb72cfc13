"""Find which character separates a text file's cells."""

import re
from collections import Counter
from collections.abc import Sequence

from linreg.errors import DataError
from linreg.io.cells.dates import day_part
from linreg.io.cells.numbers import reads, without_unit
from linreg.io.cells.shapes import count_shapes
from linreg.io.layout.kinds import is_value
from linreg.io.layout.rows import SPACES
from linreg.io.options import ReadOptions

SEP_LINE = re.compile(r'"?sep=(.)"?\W*', re.I)
_DELIMITERS = (",", "\t", ";", "|")  # the earlier one wins a tie
_LINES_TO_JUDGE = 100


def choose_separator(head: Sequence[str], bare: Sequence[str], options: ReadOptions) -> str:
    """Return `--sep`, or else what a first line such as sep=; declares, or else a guess.

    `bare` has the lines of `head`, with those that are no rows blanked.
    """
    sep = options.get("sep")
    if not sep:
        declared = SEP_LINE.fullmatch(head[0]) if head else None
        sep = declared[1] if declared else _guess(bare)
    if sep in ("tab", "\\t"):
        return "\t"
    if len(sep) != 1 or not sep.isascii() or sep in '"\r\n':
        raise DataError(f"--sep must be one ASCII character, or 'tab', but it is {sep!r}")
    return sep


def _guess(lines: Sequence[str]) -> str:
    """Return the separator that cuts out the most text that reads as values.

    So 1,5;2,5 has two values between semicolons, and not a 1 and a 5 between commas.
    """
    filled = [line for line in lines if line.strip()][-_LINES_TO_JUDGE:]

    def score(sep: str) -> tuple[int, int]:
        rows = [[cell.strip(' "\n') for cell in line.split(sep)] for line in filled if sep in line]
        if sep == SPACES:
            rows = list(filter(_is_spaced, rows))
        characters = _count_value_characters([cell for row in rows for cell in row])
        tie_break = 0 if sep == SPACES else len(rows)
        return characters, tie_break

    has_tight_row = any(re.fullmatch(r"[^ ]+[,;\t|][^ ]+", line) for line in filled)
    return max(_DELIMITERS if has_tight_row else (*_DELIMITERS, SPACES), key=score)


def _count_value_characters(cells: list[str]) -> int:
    """Return the total length of the cells that `_is_clear_value` accepts."""
    shapes = count_shapes(cells)
    if any(map(day_part, shapes)):  # only its digits tell 2024-01 from 3024-56
        shapes = Counter(cells)
    return sum(len(shape) * count for shape, count in shapes.items() if _is_clear_value(shape))


def _is_clear_value(cell: str) -> bool:
    """Return whether the cell is a date, or a well-formed number with either decimal mark."""
    bare = without_unit(cell)
    return reads(bare, ".", ",") or reads(bare, ",", ".") or day_part(cell) is not None


def _is_spaced(cells: list[str]) -> bool:
    """Return whether spaces separate these cells, and no other character could."""
    delimited = [cell for cell in cells if re.search("[,;\t|]", cell)]
    if not delimited:
        return sum(map(bool, cells)) > 1
    has_decimal_commas = all(reads(cell, ",") and cell.strip(",") == cell for cell in delimited)
    return has_decimal_commas and sum(map(is_value, cells)) > 1
