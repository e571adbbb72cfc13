"""With no referee, tell rounding from other causes by how each side moves beside the inputs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parity.compare.elements import looks_like_count
from parity.compare.numbers import digits_of, shared_digits
from parity.referee import probed
from parity.referee.probed import AS_LARGE, FAR_SMALLER, ProbedElement, ProbedSide
from parity.referee.rulings import Blame, Ruling

_NOT_GATHERED = "the recording holds no evidence on this value; pytest --julia=update gathers it"
_ADVICE = "oracle= would settle it"
_ON_AN_EDGE = Ruling(
    Blame.NOT_ROUNDING, "they agree just beside these inputs, so it is an edge or a tie"
)


class Unprobed(NamedTuple):
    """Why Julia could not be run beside the inputs."""

    reason: str
    are_inputs_whole: bool


def rule_on_field(elements: Sequence[ProbedElement], unprobed: Unprobed | None) -> Ruling:
    """Say whether rounding explains a field's gap, from its worst element and then the others.

    One element whose gap is steady shows that it doesn't, however much noise the others have.
    """
    with np.errstate(all="ignore"):
        rulings = [_rule_on_element(element, unprobed) for element in elements]
    ruled = list(zip(elements, rulings, strict=True))
    edges = [element.name for element, ruling in ruled if ruling == _ON_AN_EDGE]
    for element, ruling in ruled:
        if ruling.verdict == Blame.NOT_ROUNDING and element.name not in edges:
            where = "" if element is elements[0] else f"at {element.name}, "
            edge = f"; at {edges[0]}, {_ON_AN_EDGE.evidence}" if edges else ""
            return Ruling(ruling.verdict, f"{where}{ruling.evidence}{edge}")
    is_gathered = unprobed or all(element.julia.runs is not None for element in elements)
    return rulings[0] if is_gathered else Ruling(Blame.UNKNOWN, _NOT_GATHERED)


def _rule_on_element(element: ProbedElement, unprobed: Unprobed | None) -> Ruling:
    """Say whether rounding explains the gap at one element, and on which side."""
    julia = element.julia
    if isinstance(julia.value, int) and (julia.error or 0) >= 256:
        # That may be meant, as in a hash.
        evidence = f"Julia's integers overflow: in BigFloat it gives {julia.wide!r}"
        return Ruling(Blame.NOT_ROUNDING, evidence)
    if julia.runs is None:
        return _rule_without_runs(element, unprobed)
    obstacle = _flaw_in_runs(element, julia) or _flaw_in_runs(element, element.python)
    # On an edge, any change of precision may tip a side over, so this comes first.
    if not obstacle and probed.is_on_an_edge(element):
        return _ON_AN_EDGE
    if ruling := _rule_by_bigfloat(element) or _rule_on_integer_inputs(element):
        return ruling
    ruling = _unknown(element, obstacle) if obstacle else _rule_by_noise(element)
    if ruling.verdict in (Blame.NOT_ROUNDING, Blame.UNKNOWN):
        return _rule_by_wider_port(element) or ruling
    return ruling


def _rule_without_runs(element: ProbedElement, unprobed: Unprobed | None) -> Ruling:
    """Rule on an element at which Julia was not run beside the inputs."""
    values = (element.julia.value, element.python.value)
    if unprobed and unprobed.are_inputs_whole and all(isinstance(value, int) for value in values):
        return Ruling(Blame.NOT_ROUNDING, "the inputs and both results are whole numbers")
    # Between whole numbers there may be an edge, which only runs would show.
    may_be_an_edge = looks_like_count(np.abs(np.array(values, complex))).all()
    if not may_be_an_edge and (ruling := _rule_by_bigfloat(element)):
        return ruling
    return _unknown(element, f"{unprobed.reason}; {_ADVICE}" if unprobed else _NOT_GATHERED)


def _unknown(element: ProbedElement, obstacle: str) -> Ruling:
    """Return the ruling that says what stood in the way, and what BigFloat shows all the same."""
    error = element.julia.error
    if error is not None and error <= element.gap * FAR_SMALLER:
        obstacle = f"Julia gives the same in BigFloat, but {obstacle}"
    return Ruling(Blame.UNKNOWN, obstacle)


def _flaw_in_runs(element: ProbedElement, side: ProbedSide) -> str | None:
    """Return why this side's runs can't show its rounding, or None if they can."""
    if not math.isfinite(element.gap):
        return f"one value is not finite; {_ADVICE}"
    if side.runs is None or np.isnan(side.runs[0]):
        return f"no run of {side.name} beside these inputs shows this value; {_ADVICE}"
    if not element.is_repeated_by(side):
        return f"{side.name} gives another result when it is run again; pass in any random draws"
    if not np.isfinite(side.fine_runs).all():
        return f"{side.name} gives no number just beside these inputs; {_ADVICE}"
    return None


def _rule_by_bigfloat(element: ProbedElement) -> Ruling | None:
    """Return a ruling if in BigFloat Julia comes round to Python's value."""
    julia, python = element.julia, element.python
    if not julia.error or not _comes_round(element, julia, python.value, FAR_SMALLER):
        return None
    return Ruling(Blame.ROUNDING_IN_JULIA, f"in BigFloat {_wide_figures(julia, python)}")


def _rule_on_integer_inputs(element: ProbedElement) -> Ruling | None:
    """Return a ruling if the port gives another value once its integer arrays are floats."""
    julia, python = element.julia, element.python
    if not python.runs or python.on_integers != python.value or element.is_repeated_by(python):
        return None
    if np.isnan(python.runs[0]):
        return None
    tiny = element.gap * FAR_SMALLER
    if julia.error is not None and max(julia.error, abs(python.runs[0] - julia.value)) < tiny:
        evidence = "Python gives Julia's value once its integer inputs are floats"
        return Ruling(Blame.NOT_ROUNDING, evidence)
    return _unknown(element, "Python gives another result once its integer inputs are floats")


def _rule_by_wider_port(element: ProbedElement) -> Ruling | None:
    """Return a ruling if on wider dtypes the port comes round to Julia's most precise value."""
    # A long sum of equal terms rounds the same way each time, so its error shows as no noise.
    julia, python = element.julia, element.python
    target = julia.value if julia.wide is None else julia.wide
    if not python.error or not element.is_repeated_by(python) or element.is_count:
        return None
    if not _comes_round(element, python, target, AS_LARGE):
        return None
    if (julia.error or 0) > element.gap / 4:
        return Ruling(Blame.UNKNOWN, "both sides round: in more precision, the two agree")
    return Ruling(Blame.ROUNDING_IN_PYTHON, f"on wider dtypes {_wide_figures(python, julia)}")


def _comes_round(element: ProbedElement, side: ProbedSide, target: complex, part: float) -> bool:
    """Return whether the side's wide run is within this `part` of the gap from `target`."""
    assert side.wide is not None
    scale = element.gap if math.isfinite(element.gap) else abs(target) * 1e-6
    return side.wide == target or abs(side.wide - target) <= scale * part < math.inf


def _wide_figures(side: ProbedSide, other: ProbedSide) -> str:
    """Return what a side's wide run gives, and how many digits that shares with each value."""
    return (
        f"it gives {side.wide!r}, which shares "
        f"{shared_digits(side.wide, side.value):.1f} digits with its own result and "
        f"{shared_digits(side.wide, other.value):.1f} digits with {other.name}'s"
    )


def _rule_by_noise(element: ProbedElement) -> Ruling:
    """Set each side's noise beside the gap. Julia's distance from BigFloat stands for its noise."""
    julia, python, gap, size = element.julia, element.python, element.gap, element.size
    if julia.error is None:
        julia_noise, measure = julia.noise, "noise"
    else:
        julia_noise, measure = julia.error, "distance from its BigFloat run"
    figures = (
        f"the gap is {gap / size:.0e} of the value, and Julia's {measure} "
        f"{julia_noise / size:.0e}, Python's noise {python.noise / size:.0e}"
    )

    def is_the_only_cause(noise: float, other_noise: float) -> bool:
        is_alone = other_noise <= min(noise, gap) * FAR_SMALLER
        return noise >= gap * AS_LARGE and is_alone and not element.is_count

    if is_the_only_cause(julia_noise, python.noise):
        return Ruling(Blame.ROUNDING_IN_JULIA, figures)
    if is_the_only_cause(python.noise, julia_noise):
        return Ruling(Blame.ROUNDING_IN_PYTHON, figures)
    movement = min(julia.movement, python.movement)
    if movement >= gap * AS_LARGE:
        digits = digits_of(movement / size)
        warning = ", so a bug would not show here" if digits < 1 else ""
        evidence = f"the inputs' last bits determine about {digits:.0f} digits{warning}; {figures}"
        return Ruling(Blame.ILL_CONDITIONED, evidence)
    if not max(julia_noise, python.noise) <= gap * FAR_SMALLER:
        return Ruling(Blame.UNKNOWN, f"{figures}; {_ADVICE}")
    return _rule_on_steps(element) or Ruling(
        Blame.NOT_ROUNDING, f"{figures}: a bug, a convention or a stopping rule"
    )


def _rule_on_steps(element: ProbedElement) -> Ruling | None:
    """Return a ruling on two sides with no noise, if one of them moves in steps."""
    julia, python = element.julia, element.python
    suspects = [(python, julia, Blame.ROUNDING_IN_PYTHON)]
    if julia.wide is None:
        suspects.append((julia, python, Blame.ROUNDING_IN_JULIA))
    for side, other, blame in suspects:
        if not probed.stays_flat(side, other):
            continue
        if probed.catches_up(side, other, element.gap):
            evidence = f"{side.name} moves in steps as large as the gap, and {other.name} smoothly"
            return Ruling(blame, evidence)
        if side.value == 0 or not probed.is_short_decimal(side.value):
            evidence = f"{side.name} stays flat while {other.name} moves; {_ADVICE}"
            return Ruling(Blame.UNKNOWN, evidence)
    if probed.has_an_erratic_gap(element):
        evidence = "the gap changes erratically as the inputs move, as where a side rounds a part"
        return Ruling(Blame.UNKNOWN, f"{evidence}; {_ADVICE}")
    return None
