"""Find the problem and the conventions under which the referee gives a side's numbers."""

import itertools
from collections.abc import Iterator
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from parity.compare.models import Models
from parity.referee.models import estimates as choices
from parity.referee.models.families import with_usual_names
from parity.referee.models.faults import early_stop
from parity.referee.models.guesses import guess_problem
from parity.referee.models.solutions import NEAR, ROUNDING, Solution, is_reproduced, solve
from parity.values.kinds import Fitted, Problem

_MARGIN = 10
_MARGIN_OF_A_GUESS = 100  # a port of the user's own may have any fault, so chance has more room
_CONVERGED = 1e-6


class _Repertoire(NamedTuple):
    """The conventions for standard errors that a side can have, the commonest first."""

    informations: tuple[str, ...]
    errors: tuple[str | None, ...]


_DISPERSIONS = (None, choices.PEARSON, choices.ONE, choices.DEVIANCE_BY_DF, choices.DEVIANCE_BY_N)
_SANDWICHES = (choices.SURVEY, choices.HC0, choices.HC1, choices.HC2, choices.HC3)
_INFORMATIONS = (choices.EXPECTED, choices.OBSERVED, choices.JOINT)
_OF_GLM_JL = _Repertoire((choices.EXPECTED,), (None, choices.PEARSON, choices.SURVEY))
_WITH_NO_OPTION = _Repertoire(_INFORMATIONS, (None,))
_ANY = _Repertoire(_INFORMATIONS, (*_DISPERSIONS, *_SANDWICHES))


def read_sides(models: Models) -> tuple[Solution, Solution]:
    """Return the referee's solution for Julia's model and for the port's."""
    julia, python = models.julia, models.python
    assert julia.problem
    theirs = solve(with_usual_names(julia.problem), julia.terms, julia)
    theirs = _with_conventions_of(julia, theirs, _OF_GLM_JL)
    if not python.problem:
        return theirs, _read_hidden(models, theirs)
    problem = with_usual_names(python.problem)
    ours = theirs
    if not _is_identical(theirs, problem, python.terms):
        ours = theirs.refit(problem, python.terms, python)
    elif theirs.estimates and theirs.miss(python, "coef") > NEAR:  # it may be at another maximum
        ours = theirs.refit(theirs.problem, julia.terms, python)
    if problem.covariance:
        return theirs, _with_conventions_of(python, ours, _ANY)
    return theirs, _with_conventions_of(python, ours.under(errors=None), _WITH_NO_OPTION)


def _is_identical(julia: Solution, problem: Problem, terms: list[str]) -> bool:
    """Return whether the problems are equal bit for bit, so that one solution serves both."""
    if set(julia.terms) != set(terms):
        return False
    order = [terms.index(term) for term in julia.terms]
    problem = replace(problem, matrix=problem.matrix[:, order], covariance=None)
    return all(
        np.array_equal(getattr(julia.problem, part.name), getattr(problem, part.name))
        for part in fields(Problem)
    )


def _read_hidden(models: Models, julia: Solution) -> Solution:
    """Return the solution for a port that doesn't show its problem: Julia's, or one beside it."""
    python = models.python
    solution = julia
    if guess := guess_problem(models, julia):
        refit = julia.refit(guess, python.terms, python)
        # An estimator shows its penalty, so that much is no guess.
        is_shown = _is_identical(julia, replace(refit.problem, ridge=0.0), refit.terms)
        margin = _MARGIN if is_shown else _MARGIN_OF_A_GUESS
        if len(python.terms) == 1:  # one number is far more easily met by chance than two
            margin **= 2
        if is_reproduced(refit.miss(python, "coef"), julia.miss(python, "coef"), margin):
            solution = refit
    if solution.miss(python, "coef") > NEAR:
        return solution
    as_given = _with_conventions_of(python, solution, _ANY)
    if as_given.miss(python, "n") <= ROUNDING or "n" not in python.totals:
        return as_given
    problem = solution.problem
    problem = replace(problem, counts=problem.precisions, precisions=problem.counts)
    swapped = solution.refit(problem, solution.terms, python)
    swapped = _with_conventions_of(python, swapped, _ANY)
    fits_errors = swapped.miss(python, "se") <= min(NEAR, 2 * as_given.miss(python, "se"))
    return swapped if fits_errors and swapped.miss(python, "n") <= ROUNDING else as_given


def _with_conventions_of(fit: Fitted, solution: Solution, repertoire: _Repertoire) -> Solution:
    """Return the solution under the conventions that give the side's numbers, where some do."""
    if not solution.estimates:
        return solution
    margin = _MARGIN if fit.problem else _MARGIN_OF_A_GUESS
    for name in ("se", "deviance", "loglik"):
        if name not in fit.as_record():
            continue
        least = solution.miss(fit, name)
        for candidate in _alternatives(solution, name, repertoire):
            if least < margin * ROUNDING:
                break
            miss = candidate.miss(fit, name)
            is_nearer = is_reproduced(miss, least, margin)
            if is_nearer and not _is_chance(fit, solution, candidate, name):
                solution, least = candidate, miss
    return solution


def _is_chance(fit: Fitted, plain: Solution, other: Solution, name: str) -> bool:
    """Return whether another convention may be near a side's numbers by mere chance."""
    if name == "se" and early_stop(fit, other):  # that accounts for what it still misses by
        return False
    if name == "se" and early_stop(fit, plain):
        return True
    as_converged = max(_CONVERGED, _MARGIN_OF_A_GUESS * other.miss(fit, "coef"))
    return not fit.problem and other.miss(fit, name) > as_converged


def _alternatives(solution: Solution, name: str, repertoire: _Repertoire) -> Iterator[Solution]:
    """Yield the solution under each convention that can move a field."""
    problem = solution.problem
    if name == "se":
        for errors, information in itertools.product(repertoire.errors, repertoire.informations):
            if information == choices.JOINT and problem.family != "NegativeBinomial":
                continue
            if errors not in (choices.HC2, choices.HC3) or problem.is_linear:
                yield solution.under(information=information, errors=errors)
    elif name == "deviance":
        yield solution.under(scales_deviance=not solution.conventions.scales_deviance)
    else:
        places = [solution.conventions.likelihood_weights]
        if (problem.weights != 1).any():
            places += [choices.PRECISIONS_INSIDE, choices.ALL_INSIDE, choices.NONE_INSIDE]
        for place, dispersion in itertools.product(dict.fromkeys(places), _DISPERSIONS):
            yield solution.under(likelihood_weights=place, likelihood_dispersion=dispersion)
