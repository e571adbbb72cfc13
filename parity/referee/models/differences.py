"""The ways in which two sides were asked different things, each with a refit that undoes it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from parity.compare.models import Models
from parity.compare.terms import are_alike, term_keys
from parity.referee.models import estimates as choices
from parity.referee.models.solutions import Solution, is_reproduced
from parity.values.kinds import Fitted, Floats, Problem

_Undo = Callable[[], Solution]
# It takes a problem and some of its parts, and puts those into the port's problem.
_Undoing = Callable[..., _Undo]
_SAME_SPAN = 1e-10
_ROW_PARTS = ("matrix", "y", "counts", "precisions", "offset")
# How a port can follow Julia, by the convention and Julia's choice of it.
_CURES: dict[tuple[str, object], str] = {
    ("information", choices.EXPECTED): "statsmodels' GLM takes the expected one by default",
    ("errors", None): "in statsmodels, fit with no scale and no cov_type",
    ("errors", choices.PEARSON): "in statsmodels, fit a GLM with scale='X2'",
    ("errors", choices.SURVEY): "scale Python's HC0 errors by √(n/(n - 1))",
    ("likelihood_dispersion", None): "statsmodels' llf_scaled takes any dispersion",
    ("likelihood_weights", choices.ALL_INSIDE): (
        "statsmodels knows of trials only if y has two columns, the successes and the failures"
    ),
}
_CONVENTIONS = {
    "information": "expected against observed information: Julia takes {}, Python {}",
    "errors": "other standard errors: Julia takes {}, Python {}",
    "scales_deviance": "another deviance: Julia takes {}, Python {}",
    "likelihood_dispersion": "the dispersion in the likelihood: Julia takes {}, Python {}",
    "likelihood_weights": "the weights in the likelihood: Julia takes {}; Python {}",
}
_SCALED = {True: "the weights as scaled to sum to n", False: "the weights as they are"}


@dataclass(frozen=True, eq=False)
class Difference:
    """One thing that the sides were asked differently."""

    text: str
    undo: _Undo  # solves the port's problem with Julia's choice in this one thing
    cure: str = ""
    is_convention: bool = False  # if so, both choices are sound and the user may declare it
    is_of_terms: bool = False

    def explains(self, python: Fitted, solution: Solution, name: str) -> bool:
        """Return whether the port's field is reproduced with this difference, and not without."""
        without = self._undone.miss(python, name)
        return math.isfinite(without) and is_reproduced(solution.miss(python, name), without)

    @cached_property
    def _undone(self) -> Solution:
        return self.undo()


def differences(models: Models, julia: Solution, python: Solution) -> Iterator[Difference]:
    """Yield each way in which the problems and conventions of the two solutions differ."""
    theirs, ours = julia.problem, python.problem

    def undoing(source: Problem, *parts: str, terms: list[str] = python.terms) -> _Undo:
        problem = replace(ours, **{part: getattr(source, part) for part in parts})
        return partial(python.refit, problem, terms, models.julia, models.python)

    has_same_rows = len(theirs.y) == len(ours.y)
    if has_same_rows:
        theirs = _in_order_of(python, julia)
        yield from _data_differences(models, replace(julia, problem=theirs), python, undoing)
        yield from _weight_differences(theirs, ours, undoing)
    else:
        undo = undoing(theirs, *_ROW_PARTS, terms=julia.terms)
        yield Difference(f"other rows: Julia fits {len(theirs.y)}, Python {len(ours.y)}", undo)
        if text := _other_terms(models):
            yield Difference(text, undo, is_of_terms=True)
    yield from _family_differences(theirs, ours, undoing)
    if ours.ridge:
        cure = "in scikit-learn, pass C=np.inf or alpha=0"
        text = "a penalty: Python shrinks its slopes by a ridge penalty, and Julia has none"
        yield Difference(text, undoing(theirs, "ridge"), cure)
    if theirs.is_centred != ours.is_centred and "r2" in models.julia.totals:
        side = "Julia" if theirs.is_centred else "Python"
        text = f"only {side} finds an intercept, and takes R² about the mean"
        yield Difference(text, undoing(theirs, "is_centred"), is_convention=True)
    yield from _convention_differences(julia, python)


def _convention_differences(julia: Solution, python: Solution) -> Iterator[Difference]:
    if not (julia.estimates and python.estimates):
        return
    for name, template in _CONVENTIONS.items():
        theirs, ours = (getattr(side.conventions, name) for side in (julia, python))
        if theirs == ours:
            continue
        undo, cure = partial(python.under, **{name: theirs}), _CURES.get((name, theirs), "")
        theirs = _SCALED.get(theirs, theirs) or julia.estimates.usual(name)
        ours = _SCALED.get(ours, ours) or python.estimates.usual(name)
        if name == "errors" and {theirs, ours} == {choices.ONE, choices.PEARSON}:
            template = "an estimated dispersion: Julia's errors take {}, Python's {}"
        if theirs != ours:
            yield Difference(template.format(theirs, ours), undo, cure, is_convention=True)


def _family_differences(theirs: Problem, ours: Problem, undoing: _Undoing) -> Iterator[Difference]:
    has_other_link = theirs.link != ours.link or _differ(theirs.link_parameter, ours.link_parameter)
    if theirs.family != ours.family:
        text = f"another family: Julia fits {theirs.family}, Python {ours.family}"
        yield Difference(text, undoing(theirs, "family", "theta"))
    elif theirs.theta and ours.theta and _differ(theirs.theta, ours.theta):
        alpha = 1 / ours.theta
        heading = "another θ" if _differ(theirs.theta, alpha) else "θ against alpha"
        text = f"{heading}: Julia's θ is {theirs.theta:.12g}, and Python's alpha {alpha:.12g}"
        cure = f"alpha is 1/θ, so Julia's model has alpha={1 / theirs.theta!r}"
        yield Difference(text, undoing(theirs, "theta"), cure)
    if has_other_link:
        text = f"another link: Julia fits {_link_of(theirs)}, Python {_link_of(ours)}"
        yield Difference(text, undoing(theirs, "link", "link_parameter"))


def _differ(left: float | None, right: float | None) -> bool:
    """Return whether two parameters are both known, and differ beyond their last bits."""
    return left is not None and right is not None and not math.isclose(left, right, rel_tol=1e-14)


def _link_of(problem: Problem) -> str:
    if problem.link_parameter is None:
        return problem.link
    return f"{problem.link}({problem.link_parameter:.12g})"


def _weight_differences(theirs: Problem, ours: Problem, undoing: _Undoing) -> Iterator[Difference]:
    if not are_alike(theirs.offset, ours.offset):
        text = _forgotten_or_other("offset", theirs.offset.any(), ours.offset.any())
        yield Difference(text, undoing(theirs, "offset"))
    undo = undoing(theirs, "counts", "precisions")
    if not are_alike(theirs.weights, ours.weights):
        text = _forgotten_or_other(
            "weights", (theirs.weights != 1).any(), (ours.weights != 1).any()
        )
        yield Difference(text, undo)
    elif not are_alike(theirs.counts, ours.counts):
        if (theirs.precisions == 1).all():
            kinds = "Julia's weights are counts, whose sum is n; Python's are precisions or trials"
            cure = "statsmodels' GLM takes counts as freq_weights, and linreg.lm as counts"
        else:
            kinds = "Julia's weights leave n at the number of rows; Python's are counts"
            cure = "statsmodels takes precisions as var_weights, or as the weights of WLS"
        yield Difference(f"counts against precisions: {kinds}", undo, cure, is_convention=True)


def _forgotten_or_other(what: str, in_julia: Any, in_python: Any) -> str:
    if in_julia and in_python:
        return f"other {what}: the sides have other values for the {what}"
    if in_julia:
        return f"forgotten {what}: Python fits without Julia's {what}"
    return f"added {what}: Julia fits without Python's {what}"


def _data_differences(
    models: Models, julia: Solution, python: Solution, undoing: _Undoing
) -> Iterator[Difference]:
    """Yield the differences in the columns of two problems whose rows are in one order."""
    theirs, ours = julia.problem, python.problem
    if not are_alike(theirs.y, ours.y):
        yield Difference("other data: the sides have other values of y", undoing(theirs, "y"))
    changed = [
        term
        for term in julia.terms
        if term in python.terms and not are_alike(_column(julia, term), _column(python, term))
    ]
    undo = undoing(theirs, "matrix", terms=julia.terms)
    other_terms = _other_terms(models)
    if variables := _recoded_variables(models, julia, python, changed):
        text = (
            f"other contrasts: the sides fit the same model, but give {variables:.100} "
            "another base level, coding or labels"
        )
        cure = "give both the same levels in the same order, and the same contrasts"
        yield Difference(text, undo, cure, is_of_terms=True)
        return
    if other_terms:
        yield Difference(other_terms, undo, is_of_terms=True)
    if changed:
        matrix = ours.matrix.copy()
        for term in changed:
            matrix[:, python.terms.index(term)] = _column(julia, term)
        text = f"other data: the sides have other values of {', '.join(changed):.200}"
        yield Difference(text, undoing(replace(ours, matrix=matrix), "matrix"))


def _other_terms(models: Models) -> str | None:
    """Return the terms that only one side has, in words, or None."""
    julia, python = models.julia, models.python
    julia_only = [term for term in julia.terms if term not in python.terms]
    python_only = [term for term in python.terms if term not in julia.terms]
    sides = (("Julia", julia_only), ("Python", python_only))
    listed = "; ".join(f"only {side} has {', '.join(own):.100}" for side, own in sides if own)
    may_be_unnamed = julia_only and python_only and julia.is_named != python.is_named
    doubt = ", or only one side names them" if may_be_unnamed else ""
    return f"other terms{doubt}: {listed}" if listed else None


def _recoded_variables(
    models: Models, julia: Solution, python: Solution, changed: list[str]
) -> str:
    """Return the factors whose coding differs, if that is all and both matrices span one space."""
    keys = dict(zip(models.julia.terms, term_keys(models.julia, models.python)[0], strict=True))
    recoded = [term for term in julia.terms if term in changed or term not in python.terms]
    factors = [{variable for variable, level in keys[term] if level} for term in recoded]
    theirs, ours = julia.problem.matrix, python.problem.matrix
    if not (recoded and all(factors)) or theirs.shape != ours.shape:
        return ""
    if not (julia.estimates and python.estimates):  # so both matrices are finite, and of full rank
        return ""
    basis, _ = np.linalg.qr(theirs)
    beyond = np.linalg.norm(ours - basis @ (basis.T @ ours), axis=0)
    has_same_span = (beyond <= _SAME_SPAN * np.linalg.norm(ours, axis=0)).all()
    return ", ".join(sorted(set().union(*factors))) if has_same_span else ""


def _column(solution: Solution, term: str) -> Floats:
    return solution.problem.matrix[:, solution.terms.index(term)]


def _in_order_of(python: Solution, julia: Solution) -> Problem:
    """Return Julia's problem with its rows in the port's order, if they are the same rows."""
    shared = [term for term in julia.terms if term in python.terms]

    def table_of(side: Solution) -> Floats:
        problem = side.problem
        columns = (_column(side, term) for term in shared)
        return np.vstack([*columns, problem.y, problem.offset, problem.weights, problem.counts])

    theirs, ours, data = table_of(julia), table_of(python), slice(len(shared) + 1)
    their_order, our_order = np.lexsort(theirs[::-1]), np.lexsort(ours[::-1])
    is_shuffled = are_alike(theirs[data][:, their_order], ours[data][:, our_order])
    if are_alike(theirs[data], ours[data]) or not is_shuffled:
        return julia.problem
    order = their_order[np.argsort(our_order)]
    moved = {part: getattr(julia.problem, part)[order] for part in _ROW_PARTS}
    return replace(julia.problem, **moved)
