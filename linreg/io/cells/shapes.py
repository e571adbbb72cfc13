"""Reduce cells to their shapes, so that a question about spelling is asked once for each shape.

A shape is a cell with its digits made 1, except for a 0 that starts a run of them, since 0.123 has
no thousands mark and 1.123 may. A column has few shapes, however long it is.
"""

from collections import Counter
from collections.abc import Sequence

SAME_DIGITS = str.maketrans("23456789", "11111111")


def count_shapes(cells: Sequence[str]) -> Counter[str]:
    """Return how many cells have each shape, in the order in which the shapes first appear."""
    # A long run of zeros keeps some, which only makes more shapes.
    text = "\n".join(cells).translate(SAME_DIGITS).replace("10", "11").replace("10", "11")
    shapes = text.split("\n")
    # The lengths differ if a cell has a line break. Then each cell is its own shape.
    return Counter(shapes if len(shapes) == len(cells) else cells)
