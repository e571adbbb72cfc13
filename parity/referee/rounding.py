"""With no referee, tell rounding from other causes by how each side moves beside the inputs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parity.compare.numbers import digits_of
from parity.referee.probes import FINE_STEPS, MOST_ULPS_A_STEP
from parity.referee.rulings import Blame, Ruling

_AS_LARGE = 1 / 8  # of the gap
_FAR_SMALLER = 1 / 100
NO_FLOATS = "no float input could be moved"
SETTLE = "oracle= would settle it"


class Side(NamedTuple):
    name: str
    value: complex
    runs: Sequence[complex] | None  # at each of the probes' steps; NaN where it gave no number

    @property
    def fine(self) -> np.ndarray[tuple[int], np.dtype[np.complex128]]:
        assert self.runs is not None
        return np.array(self.runs[1 : 1 + len(FINE_STEPS)], complex)

    @property
    def noise(self) -> float:
        """One jump, as of `floor`, makes two large second differences. Rounding makes many."""
        return float(np.sort(np.abs(np.diff(self.fine, 2)))[-3])

    @property
    def movement(self) -> float:
        """What one last bit of the inputs does."""
        slope = np.median(np.abs(np.diff(self.fine))) / (MOST_ULPS_A_STEP / 2)
        return max(self.noise, float(slope))


def ruling(julia: Side, python: Side, wide: complex | None, obstacle: str) -> Ruling:
    """`wide` is Julia's value in BigFloat. It shows Julia's rounding, and none of its mistakes.

    `obstacle` says why, if Julia has no runs.
    """
    gap = abs(julia.value - python.value)
    size = (
        max(
            (abs(each.value) for each in (julia, python) if math.isfinite(abs(each.value))),
            default=1,
        )
        or 1
    )
    distance = None if wide is None else 0.0 if wide == julia.value else abs(julia.value - wide)
    are_integers = all(isinstance(each.value, int) for each in (julia, python))
    if isinstance(julia.value, int) and wide is not None and distance and distance >= 256:
        # That may be meant, as in a hash.
        return Ruling(
            Blame.NOT_ROUNDING, f"Julia's integers overflow: in BigFloat it gives {wide!r}"
        )
    if wide is not None and distance != 0 and _is_near(python.value, wide, gap):
        evidence = (
            f"in BigFloat it gives {wide!r}, which shares {_digits(wide, julia.value)} with its "
            f"own result and {_digits(wide, python.value)} with Python's"
        )
        return Ruling(Blame.ROUNDING_IN_JULIA, evidence)
    if julia.runs is None and are_integers and obstacle == NO_FLOATS:
        return Ruling(Blame.NOT_ROUNDING, "the inputs and both results are whole numbers")
    if julia.runs is not None:
        obstacle = _obstacle(julia, gap) or _obstacle(python, gap) or ""
    elif "--julia" not in obstacle:
        obstacle += f"; {SETTLE}"
    if obstacle:
        steady = "Julia gives the same in BigFloat, but " * (
            distance is not None and distance <= gap * _FAR_SMALLER
        )
        return Ruling(Blame.UNKNOWN, f"{steady}{obstacle}")
    noises = [julia.noise if distance is None else distance, python.noise]
    figures = (
        f"the gap is {gap / size:.0e} of the value, and "
        + (
            f"Julia's noise {noises[0] / size:.0e}"
            if distance is None
            else f"Julia's distance from its BigFloat run {distance / size:.0e}"
        )
        + f", Python's noise {noises[1] / size:.0e}"
    )
    for verdict, own, other in (
        (Blame.ROUNDING_IN_JULIA, noises[0], noises[1]),
        (Blame.ROUNDING_IN_PYTHON, noises[1], noises[0]),
    ):
        if own >= gap * _AS_LARGE and other <= min(own, gap) * _FAR_SMALLER:
            return Ruling(verdict, figures)
    if min(julia.movement, python.movement) >= gap * _AS_LARGE:
        digits = digits_of(min(julia.movement, python.movement) / size)
        evidence = f"the inputs' last bits determine about {digits:.0f} digits; {figures}"
        return Ruling(Blame.ILL_CONDITIONED, evidence)
    if not max(noises) <= gap * _FAR_SMALLER:
        return Ruling(Blame.UNKNOWN, f"{figures}; {SETTLE}")
    return _of_steady_sides(julia, python, gap, figures, julia_is_exact=distance is not None)


def _of_steady_sides(
    julia: Side, python: Side, gap: float, figures: str, *, julia_is_exact: bool
) -> Ruling:
    if (np.abs(julia.fine - python.fine) <= gap * _FAR_SMALLER).all():
        return Ruling(
            Blame.NOT_ROUNDING, "they agree just beside these inputs, so it is an edge or a tie"
        )
    suspects = [(python, julia, Blame.ROUNDING_IN_PYTHON)]
    suspects += [] if julia_is_exact else [(julia, python, Blame.ROUNDING_IN_JULIA)]
    for side, other, verdict in suspects:
        if not _stays_flat(side, other, gap):
            continue
        if _catches_up(side, other, gap):
            return Ruling(
                verdict,
                f"{side.name} moves in steps as large as the gap, and {other.name} smoothly",
            )
        if side.value == 0 or not _is_short(side.value):
            return Ruling(
                Blame.UNKNOWN, f"{side.name} stays flat while {other.name} moves; {SETTLE}"
            )
    return Ruling(Blame.NOT_ROUNDING, f"{figures}: a bug, a convention or a stopping rule")


def _obstacle(side: Side, gap: float) -> str | None:
    if not math.isfinite(gap):
        return f"one value is not finite; {SETTLE}"
    if side.runs is None or np.isnan(side.runs[0]):
        return f"{side.name} could not be run beside these inputs; {SETTLE}"
    # Threads may move the last bits. A random draw must not come this close by chance.
    wobble = min(gap * _FAR_SMALLER, max(gap * 1e-6, abs(side.value) * 1e-12))
    if not abs(side.runs[0] - side.value) <= wobble:
        return f"{side.name} gives another result when it is run again; pass in any random draws"
    if not np.isfinite(side.fine).all():
        return f"{side.name} gives no number just beside these inputs; {SETTLE}"
    return None


def _stays_flat(side: Side, other: Side, gap: float) -> bool:
    """Whether, at some step, it has not moved at all although the other has."""
    assert side.runs is not None
    assert other.runs is not None
    return any(
        own == side.value
        and abs(theirs - other.value) > max(1e3 * other.noise, abs(other.value) * 1e-13)
        for own, theirs in zip(side.runs, other.runs, strict=True)
    )


def _catches_up(side: Side, other: Side, gap: float) -> bool:
    """Whether it is the other, rounded: it moves later, and stays about the gap away."""
    assert side.runs is not None
    assert other.runs is not None
    moved = [
        (own, theirs)
        for own, theirs in zip(side.runs, other.runs, strict=True)
        if own == own != side.value
    ]
    held = max(
        abs(theirs - other.value)
        for own, theirs in zip(side.runs, other.runs, strict=True)
        if own == side.value
    )
    # A short decimal was rounded on purpose, as by `floor`, which either side may be right to do.
    if not moved or _is_short(side.value) or gap > abs(side.value) / 10:
        return False
    return held >= gap / 64 and abs(moved[0][0] - moved[0][1]) <= 64 * gap


def _is_short(value: complex) -> bool:
    return (not value.imag and float(f"{value.real:.6g}") == value) or value.real.is_integer()


def _is_near(value: complex, wide: complex, gap: float) -> bool:
    scale = gap if math.isfinite(gap) else abs(wide) * 1e-6
    return value == wide or abs(value - wide) <= scale * _FAR_SMALLER


def _digits(wide: complex, value: complex) -> str:
    error = abs(wide - value) / (max(abs(wide), abs(value)) or 1)
    return f"{digits_of(error if error == error else 1):.1f} digits"
