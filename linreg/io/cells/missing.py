"""The marks that stand for a missing value."""

import re

from linreg.io.cells import CellFault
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


def stray_text_fault(cell: str, cause: str) -> CellFault:
    """Return the fault of a cell that is no value. It advises `--na` if that seems to be meant."""
    if len(cell) <= 40 and cell.isprintable() and _COULD_MEAN_MISSING.fullmatch(cell):
        advice = f"If it means missing, pass {marks_option('--na', [cell])}"
        return CellFault(cause, advice, may_mean_missing=True)
    return CellFault(cause, "Correct the cell")
