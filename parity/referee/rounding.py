"""With no referee, tell rounding from other causes by how each side moves beside the inputs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parity.compare.numbers import digits_of, shared_digits
from parity.referee.probes import FINE_STEPS, MOST_ULPS_A_STEP
from parity.referee.rulings import Blame, Ruling

NO_FLOATS = "no float input could be moved"  # recordings store this text
_NOT_GATHERED = "the recording holds no evidence on this value; pytest --julia=update gathers it"
_ADVICE = "oracle= would settle it"
# As fractions of the gap between the two sides:
_AS_LARGE = 1 / 8
_FAR_SMALLER = 1 / 100


class ProbedSide(NamedTuple):
    """One side's value, and what it gives on inputs just beside the real ones."""

    name: str
    value: complex
    runs: Sequence[complex] | None  # at each of the probes' steps; NaN where it gave no number

    @property
    def fine_runs(self) -> NDArray[np.complex128]:
        """The runs at the steps that move only the inputs' last bits."""
        assert self.runs is not None
        return np.array(self.runs[1 : 1 + len(FINE_STEPS)], complex)

    @property
    def noise(self) -> float:
        """How far rounding scatters the runs: their third largest second difference."""
        # One jump, as of `floor`, makes two large second differences. Rounding makes many.
        return float(np.sort(np.abs(np.diff(self.fine_runs, 2)))[-3])

    @property
    def movement(self) -> float:
        """How far one last bit of the inputs moves the value."""
        slope = np.median(np.abs(np.diff(self.fine_runs))) / (MOST_ULPS_A_STEP / 2)
        return max(self.noise, float(slope))


def rule_on_rounding(
    julia: ProbedSide, python: ProbedSide, in_bigfloat: complex | None, why_unprobed: str | None
) -> Ruling:
    """Say whether rounding explains the gap between two values, and on which side.

    `in_bigfloat` is Julia's value in BigFloat, which shows its rounding and none of its mistakes.
    `why_unprobed` says why Julia has no runs, and is None if nobody has tried to get them.
    """
    gap = abs(julia.value - python.value)
    julia_error = None
    if in_bigfloat is not None:
        # Two equal infinities have no difference.
        julia_error = 0.0 if in_bigfloat == julia.value else abs(julia.value - in_bigfloat)
        if julia_error and (ruling := _rule_by_bigfloat(julia.value, python.value, in_bigfloat)):
            return ruling

    if julia.runs is not None:
        obstacle = _flaw_in_runs(julia, gap) or _flaw_in_runs(python, gap)
    elif why_unprobed is None:
        obstacle = _NOT_GATHERED
    elif why_unprobed == NO_FLOATS and all(isinstance(side.value, int) for side in (julia, python)):
        return Ruling(Blame.NOT_ROUNDING, "the inputs and both results are whole numbers")
    else:
        obstacle = f"{why_unprobed}; {_ADVICE}"
    if not obstacle:
        return _rule_by_noise(julia, python, gap, julia_error)
    if julia_error is not None and julia_error <= gap * _FAR_SMALLER:
        obstacle = f"Julia gives the same in BigFloat, but {obstacle}"
    return Ruling(Blame.UNKNOWN, obstacle)


def _rule_by_bigfloat(julia: complex, python: complex, in_bigfloat: complex) -> Ruling | None:
    """Return a ruling if Julia overflowed, or if in BigFloat it comes round to Python's value."""
    if isinstance(julia, int) and abs(julia - in_bigfloat) >= 256:
        # That may be meant, as in a hash.
        evidence = f"Julia's integers overflow: in BigFloat it gives {in_bigfloat!r}"
        return Ruling(Blame.NOT_ROUNDING, evidence)
    gap = abs(julia - python)
    scale = gap if math.isfinite(gap) else abs(in_bigfloat) * 1e-6
    if python == in_bigfloat or abs(python - in_bigfloat) <= scale * _FAR_SMALLER:
        evidence = (
            f"in BigFloat it gives {in_bigfloat!r}, which shares "
            f"{shared_digits(in_bigfloat, julia):.1f} digits with its own result and "
            f"{shared_digits(in_bigfloat, python):.1f} digits with Python's"
        )
        return Ruling(Blame.ROUNDING_IN_JULIA, evidence)
    return None


def _flaw_in_runs(side: ProbedSide, gap: float) -> str | None:
    """Return why this side's runs can't show its rounding, or None if they can."""
    if not math.isfinite(gap):
        return f"one value is not finite; {_ADVICE}"
    if side.runs is None or np.isnan(side.runs[0]):
        return f"{side.name} could not be run beside these inputs; {_ADVICE}"
    # The first run is on the inputs themselves. Threads may move its last bits, but a random draw
    # must not come this close by chance.
    wobble = min(gap * _FAR_SMALLER, max(gap * 1e-6, abs(side.value) * 1e-12))
    if not abs(side.runs[0] - side.value) <= wobble:
        return f"{side.name} gives another result when it is run again; pass in any random draws"
    if not np.isfinite(side.fine_runs).all():
        return f"{side.name} gives no number just beside these inputs; {_ADVICE}"
    return None


def _rule_by_noise(
    julia: ProbedSide, python: ProbedSide, gap: float, julia_error: float | None
) -> Ruling:
    """Set each side's noise beside the gap. Julia's distance from BigFloat stands for its noise."""
    size = max(abs(julia.value), abs(python.value)) or 1
    if julia_error is None:
        julia_noise, measure = julia.noise, "noise"
    else:
        julia_noise, measure = julia_error, "distance from its BigFloat run"
    figures = (
        f"the gap is {gap / size:.0e} of the value, and Julia's {measure} "
        f"{julia_noise / size:.0e}, Python's noise {python.noise / size:.0e}"
    )

    def is_the_only_cause(noise: float, other_noise: float) -> bool:
        return noise >= gap * _AS_LARGE and other_noise <= min(noise, gap) * _FAR_SMALLER

    if is_the_only_cause(julia_noise, python.noise):
        return Ruling(Blame.ROUNDING_IN_JULIA, figures)
    if is_the_only_cause(python.noise, julia_noise):
        return Ruling(Blame.ROUNDING_IN_PYTHON, figures)
    movement = min(julia.movement, python.movement)
    if movement >= gap * _AS_LARGE:
        digits = digits_of(movement / size)
        evidence = f"the inputs' last bits determine about {digits:.0f} digits; {figures}"
        return Ruling(Blame.ILL_CONDITIONED, evidence)
    if not max(julia_noise, python.noise) <= gap * _FAR_SMALLER:
        return Ruling(Blame.UNKNOWN, f"{figures}; {_ADVICE}")
    ruling = _rule_on_quiet_sides(julia, python, gap, is_julia_exact=julia_error is not None)
    return ruling or Ruling(
        Blame.NOT_ROUNDING, f"{figures}: a bug, a convention or a stopping rule"
    )


def _rule_on_quiet_sides(
    julia: ProbedSide, python: ProbedSide, gap: float, *, is_julia_exact: bool
) -> Ruling | None:
    """Return a ruling on two sides with no noise, if they meet an edge or one moves in steps."""
    if (np.abs(julia.fine_runs - python.fine_runs) <= gap * _FAR_SMALLER).all():
        evidence = "they agree just beside these inputs, so it is an edge or a tie"
        return Ruling(Blame.NOT_ROUNDING, evidence)
    suspects = [(python, julia, Blame.ROUNDING_IN_PYTHON)]
    if not is_julia_exact:
        suspects.append((julia, python, Blame.ROUNDING_IN_JULIA))
    for side, other, blame in suspects:
        if not _stays_flat(side, other):
            continue
        if _catches_up(side, other, gap):
            evidence = f"{side.name} moves in steps as large as the gap, and {other.name} smoothly"
            return Ruling(blame, evidence)
        if side.value == 0 or not _is_short_decimal(side.value):
            evidence = f"{side.name} stays flat while {other.name} moves; {_ADVICE}"
            return Ruling(Blame.UNKNOWN, evidence)
    return None


def _stays_flat(side: ProbedSide, other: ProbedSide) -> bool:
    """Return whether, at some step, `side` has not moved at all although `other` has."""
    least_move = max(1e3 * other.noise, abs(other.value) * 1e-13)
    return any(
        own == side.value and abs(theirs - other.value) > least_move
        for own, theirs in _paired_runs(side, other)
    )


def _catches_up(side: ProbedSide, other: ProbedSide, gap: float) -> bool:
    """Return whether `side` is `other` rounded: it moves later, and stays about the gap away."""
    runs = _paired_runs(side, other)
    # NaN differs from itself, and is no move.
    gaps_once_moved = [
        abs(own - theirs) for own, theirs in runs if own == own and own != side.value
    ]
    # A short decimal was rounded on purpose, as by `floor`, which either side may be right to do.
    if not gaps_once_moved or _is_short_decimal(side.value) or gap > abs(side.value) / 10:
        return False
    lag = max(abs(theirs - other.value) for own, theirs in runs if own == side.value)
    return lag >= gap / 64 and gaps_once_moved[0] <= 64 * gap


def _paired_runs(side: ProbedSide, other: ProbedSide) -> list[tuple[complex, complex]]:
    assert side.runs is not None
    assert other.runs is not None
    return list(zip(side.runs, other.runs, strict=True))


def _is_short_decimal(value: complex) -> bool:
    """Return whether the value has at most six digits, or its real part is whole."""
    return (not value.imag and float(f"{value.real:.6g}") == value) or value.real.is_integer()
