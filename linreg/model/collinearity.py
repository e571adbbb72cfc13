"""Refuse terms that say the same thing, exactly or within the rounding of their own cells."""

from collections.abc import Sequence
from typing import Any

from flint import arb

from linreg.data.names import listed
from linreg.errors import DataError
from linreg.exact.balls import precision
from linreg.model.solve import CollinearError, Equations
from linreg.model.terms import INTERCEPT, Terms

_ROUNDINGS = 4  # a cell that is a sum of several others was rounded several times
_LEAST_SHARE = 1e-6  # of a dependency, for a term to be named


def require_independent(equations: Equations, terms: Terms) -> None:
    """Raise `DataError`, naming the terms, if some are collinear."""
    try:
        bits, inverse = next(
            (bits, solution.inverse)
            for bits, solution in equations.in_balls()
            if _has_sharp_diagonal(solution.inverse)
        )
    except CollinearError as error:
        raise _refusal(terms, error.terms, is_exact=True) from None
    # The powers of one predictor are exact, so no rounding can have made them look independent.
    if len(terms.predictors) > 1:
        with precision(bits):
            if dependent := _dependent_within_rounding(equations, inverse, terms):
                raise _refusal(terms, dependent, is_exact=False)


def _has_sharp_diagonal(inverse: Any) -> bool:
    return all(inverse[i, i].rel_accuracy_bits() > 40 for i in range(inverse.nrows()))


def _dependent_within_rounding(equations: Equations, inverse: Any, terms: Terms) -> list[int]:
    """Return some terms that rounding alone may have kept from being collinear, or none.

    With C the inverse, the others come within 1/√Cⱼⱼ of term j, taking Cᵢⱼ/Cⱼⱼ of term i.
    """
    indices = range(inverse.nrows())
    norms = [arb(equations.a[i, i]).sqrt() for i in indices]
    roundings = [k * terms.predictors[column].rounding for column, k in terms.powers]
    if terms.has_intercept:
        roundings.insert(0, 0.0)
    # How far rounding may have moved each term's column.
    noises = [
        0
        if _holds_whole_numbers(equations, i, norms[i] * roundings[i])
        else _ROUNDINGS * roundings[i] * norms[i]
        for i in indices
    ]
    spreads = [inverse[i, i].sqrt() for i in indices]
    if sum(spread * noise for spread, noise in zip(spreads, noises, strict=True)) < 1:
        return []  # since |Cᵢⱼ| ≤ √(Cᵢᵢ Cⱼⱼ)
    for term in reversed(indices):
        shares = [abs(inverse[i, term]) for i in indices]
        if sum(share * noise for share, noise in zip(shares, noises, strict=True)) > spreads[term]:
            least = shares[term] * norms[term] * _LEAST_SHARE
            return [i for i in indices if shares[i] * norms[i] > least]
    return []


def _holds_whole_numbers(equations: Equations, term: int, rounding: Any) -> bool:
    """Tell whether a term seems to hold whole numbers, so that nothing in it was rounded."""
    # That shows nothing if they are so large that every float is whole.
    return bool(equations.a[term, term].q == 1 and rounding < 0.5)


def _refusal(terms: Terms, dependent: Sequence[int], *, is_exact: bool) -> DataError:
    """Return the error for these dependent terms."""
    names = [terms.names[i] for i in dependent]
    if len(names) == 1:
        return DataError(f"the term {names[0]!r} is zero in every row that is used; leave it out")
    if len(names) == 2 and INTERCEPT in names:
        how = "" if is_exact else " within the rounding of its values"
        return DataError(
            f"the term {names[1]!r} is constant{how}, and so collinear with {INTERCEPT!r}; "
            "leave one out"
        )
    how = "" if is_exact else " within the rounding of their values"
    return DataError(f"the terms {listed(names)} are collinear{how}; leave one out")
