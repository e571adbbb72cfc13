"""Find the cell that labels a row as a summary, and the statistics that it suggests."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from linreg.io.layout.rows import FileRow, column_of
from linreg.io.summary_rows.figures import Statistic

_TOTAL = r"(?:grand |sub-?)?totals?|totale|totaal|(?:ins)?gesamt"
_PLAIN_TOTAL = re.compile(rf"\W*(?:{_TOTAL})\W*", re.I)
_SUM_OR_MEAN: tuple[Statistic, ...] = ("sum", "mean")
_WORDS: dict[str, tuple[Statistic, ...]] = {
    f"{_TOTAL}|summe|sum|overall|all": _SUM_OR_MEAN,
    "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio|gemiddelde": ("mean",),
    "min|minimum": ("min",),
    "max|maximum": ("max",),
    "count": ("count",),
    "median": ("median",),
    r"sd|std|std?\.? ?dev|standard deviation": ("sd",),
}
_ANY_WORD = re.compile(rf"(?<![^\W_])(?:{'|'.join(_WORDS)})(?![^\W_])", re.I)
_BARE_WORD = re.compile(rf"\W*(?:{'|'.join(_WORDS)})\W*", re.I)


class Label(NamedTuple):
    """A cell that sets its row apart and suggests a summary. It may be blank."""

    text: str
    statistics: tuple[Statistic, ...]

    @property
    def is_plain_total(self) -> bool:
        """Return whether it is Total, Grand total or the like, with no other word."""
        return _PLAIN_TOTAL.fullmatch(self.text) is not None

    @property
    def starts_with_total(self) -> bool:
        """Return whether its first word is Total, as in Total sales."""
        return re.match(r"totals?\b", self.text, re.I) is not None

    @property
    def is_bare(self) -> bool:
        """Return whether it is blank or a statistic's name, and no phrase such as Total Recall."""
        return not self.text or _names_a_statistic(self.text)


def label_of(row: FileRow, others: Sequence[FileRow]) -> Label | None:
    """Return the row's clearest label. A cell that `others` have too is a category, not a label."""
    labels = []
    for position, cell in enumerate(row.cells):
        word = _ANY_WORD.search(cell)
        if not word:
            continue
        other_cells = column_of(others, position)
        if cell in other_cells:
            continue
        statistics = next(_WORDS[key] for key in _WORDS if re.fullmatch(key, word[0], re.I))
        # Alone, MIN may be Minnesota, and many a row ties with a column's least value.
        is_extreme = statistics in (("min",), ("max",))
        if not is_extreme or any(map(_names_a_statistic, other_cells)):
            labels.append(Label(cell, statistics))
    if not row.cells[0] and all(other.cells[0][:1].isalpha() for other in others):
        labels.append(Label("", _SUM_OR_MEAN))
    return max(labels, key=lambda label: (label.is_plain_total, label.is_bare), default=None)


def _names_a_statistic(cell: str) -> bool:
    return _BARE_WORD.fullmatch(cell) is not None
