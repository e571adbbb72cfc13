"""The marks that stand for a missing value."""

import re
from collections import Counter
from collections.abc import Sequence

from linreg.io.cells import CellFault
from linreg.io.cells.shapes import count_shapes
from linreg.io.options import ReadOptions, marks_of, marks_option

MISSING = (
    *("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "-nan", "+nan", "NaT"),
    *("NULL", "null", "None", "missing"),
)
_COULD_MEAN_MISSING = re.compile(
    r"[-–—−_.*?/:…×]+|(?:[a-z][./ ]*){1,2}|#\D*0?[!?]|(?:no|not)[ _]\D+"
    r"|nil|void|blank|empty|tb[acd]|\W*(?:unk|undef|miss|err|invalid|n/?a\b|null)\D*",
    re.I,
)


class Missing:
    """The usual marks for a missing value, and the user's. `cell in missing` ignores case."""

    def __init__(self, options: ReadOptions) -> None:
        self.marks = marks_of(options, "na")
        self.words = [*MISSING, *self.marks]
        self._folded = {word.casefold() for word in self.words}

    def __contains__(self, cell: str) -> bool:
        return cell.casefold() in self._folded

    def other_shapes(self, cells: Sequence[str]) -> Counter[str]:
        """Return how many of the cells that are not missing have each shape."""
        if self.marks:  # such as -99, whose shape other cells have too
            return count_shapes([cell for cell in cells if cell not in self])
        shapes = count_shapes(cells)
        for word in [shape for shape in shapes if shape in self]:
            del shapes[word]
        return shapes


def stray_text_fault(cell: str, cause: str) -> CellFault:
    """Return the fault of a cell that is no value. It advises `--na` if that seems to be meant."""
    if len(cell) <= 40 and cell.isprintable() and _COULD_MEAN_MISSING.fullmatch(cell):
        advice = f"If it means missing, pass {marks_option('--na', [cell])}"
        return CellFault(cause, advice, may_mean_missing=True)
    return CellFault(cause, "Correct the cell")
