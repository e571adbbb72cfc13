"""What a hint is given, and the helpers that hints share."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import as_inexact, errors
from parity.compare.structure import is_text
from parity.compare.walking import arrays_in

CLOSE = 1e-9  # as a relative error
_MOST_SAMPLE_SIZES = 50


class Sides(NamedTuple):
    """Julia's numbers and the port's, as float64 or complex128."""

    julia: NDArray[Any]
    python: NDArray[Any]

    @property
    def is_complex(self) -> bool:
        """Return whether either side is complex."""
        return np.iscomplexobj(self.julia) or np.iscomplexobj(self.python)


@dataclass(frozen=True, eq=False)
class Difference:
    """The two sides of a field that fails, and the inputs of the call.

    The properties are views of these, each worked out once. A view is None where it makes no
    sense, so a hint begins by returning None if it lacks the one it needs. Most need `finite`.
    """

    julia: NDArray[Any]  # as it came: of any dtype and shape, and perhaps masked
    python: NDArray[Any]
    inputs: Any  # a plain value

    @cached_property
    def numbers(self) -> Sides | None:
        """Return both sides in their own shapes, with NaN for missing. None if either is text."""
        if is_text(self.julia) or is_text(self.python):
            return None
        return Sides(_with_nan_for_missing(self.julia), _with_nan_for_missing(self.python))

    @cached_property
    def rearrangeable(self) -> Sides | None:
        """Return `numbers` if the sides have equally many, but differ in shape or in some cell."""
        if not self.numbers:
            return None
        julia, python = self.numbers
        if julia.size != python.size or (julia.shape == python.shape and is_close(julia, python)):
            return None
        return self.numbers

    @cached_property
    def has_one_sided_nan(self) -> bool:
        """Return whether the sides have one shape, and only one is NaN or missing in some cell."""
        if not self.numbers or self.julia.shape != self.python.shape:
            return False
        return not np.array_equal(np.isnan(self.numbers.julia), np.isnan(self.numbers.python))

    @cached_property
    def finite(self) -> Sides | None:
        """Return the cells that are finite on both sides, as two vectors.

        None unless the sides have one shape, have their NaNs in the same cells, and differ here.
        """
        if not self.numbers or self.julia.shape != self.python.shape or self.has_one_sided_nan:
            return None
        julia, python = self.numbers
        is_finite = np.isfinite(julia) & np.isfinite(python)
        finite = Sides(julia[is_finite], python[is_finite])
        return None if is_close(*finite) else finite

    @cached_property
    def differing(self) -> NDArray[np.bool_]:
        """Return which cells of `finite` differ. It is empty if `finite` is None."""
        return errors(*self.finite).relative > CLOSE if self.finite else np.zeros(0, bool)

    @cached_property
    def ratio(self) -> float | None:
        """Return the positive factor that takes Julia's `finite` cells to the port's, or None."""
        return common_ratio(*self.finite) if self.finite else None

    @cached_property
    def input_numbers(self) -> list[NDArray[Any]]:
        """Return each real number and each array of them in the inputs, as float64."""
        return [as_inexact(array) for array in arrays_in(self.inputs) if array.dtype.kind in "iuf"]

    @cached_property
    def sample_sizes(self) -> list[int]:
        """Return what n might be: the inputs' lengths, with and without gaps and rows with gaps."""
        sizes: list[int] = []
        incomplete_rows: dict[int, Any] = {}  # of all the vectors of each length
        for array in arrays_in(self.inputs):
            cells = np.ma.getdata(array)
            absent = np.ma.getmaskarray(array) | (cells != cells)  # isnan would refuse text
            sizes += [*array.shape, array.size, array.size - int(absent.sum())]
            if array.ndim == 1:
                incomplete_rows[len(array)] = incomplete_rows.get(len(array), False) | absent
        complete = [len(absent) - int(absent.sum()) for absent in incomplete_rows.values()]
        return [n for n in dict.fromkeys([*complete, *sizes]) if n > 1][:_MOST_SAMPLE_SIZES]


def is_close(left: NDArray[Any], right: Any) -> bool:
    """Return whether every cell agrees to within `CLOSE`. NaN matches NaN."""
    return bool((errors(left, np.asarray(right)).relative <= CLOSE).all())


def common_ratio(julia: NDArray[Any], python: NDArray[Any]) -> float | None:
    """Return the positive factor that takes one vector to the other, or None if there is none."""
    largest = np.abs(julia).argmax()
    factor = float((python[largest] / julia[largest]).real)
    return factor if 0 < factor < math.inf and is_close(julia * factor, python) else None


def with_rule(cause: str, rule: str = "Differs") -> str:
    """Return the cause, followed by the rule that would declare it as meant."""
    return f"{cause}; if that is meant, {rule} declares it"


def _with_nan_for_missing(cells: NDArray[Any]) -> NDArray[Any]:
    return np.where(np.ma.getmaskarray(cells), np.nan, as_inexact(cells))
