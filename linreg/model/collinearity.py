"""Refuse terms that say the same thing, exactly or within the rounding of their own cells."""

from collections.abc import Sequence
from typing import Any

from flint import arb

from linreg.data.names import listed
from linreg.errors import DataError
from linreg.exact.balls import precision
from linreg.model.solve import Equations, SingularError
from linreg.model.terms import INTERCEPT, Terms

_ROUNDINGS = 4  # a cell that is a sum of several others was rounded several times
_LEAST_SHARE = 1e-6  # of a dependency, for a term to be named


def require_independent(equations: Equations, terms: Terms) -> None:
    try:
        bits, solution = next(pair for pair in equations.in_balls() if _is_sharp(pair[1].inverse))
    except SingularError as error:
        raise _refusal(terms, error.terms, "") from None
    # The powers of one predictor are exact, so no rounding can have made them look independent.
    if len(terms.predictors) > 1:
        with precision(bits):
            if dependent := _within_rounding(equations, solution.inverse, terms):
                raise _refusal(terms, dependent, " within the rounding of their values")


def _is_sharp(inverse: Any) -> bool:
    return all(inverse[at, at].rel_accuracy_bits() > 40 for at in range(inverse.nrows()))


def _within_rounding(equations: Equations, inverse: Any, terms: Terms) -> list[int]:
    """With C the inverse, the others come within 1/√Cⱼⱼ of term j, taking Cᵢⱼ/Cⱼⱼ of term i."""
    indices = range(inverse.nrows())
    norms = [arb(equations.a[at, at]).sqrt() for at in indices]
    roundings = [k * terms.predictors[column].rounding for column, k in terms.powers]
    if terms.has_intercept:
        roundings.insert(0, 0.0)
    noises = [
        0
        if _holds_whole_numbers(equations, at, norms[at] * roundings[at])
        else _ROUNDINGS * roundings[at] * norms[at]
        for at in indices
    ]
    spreads = [inverse[at, at].sqrt() for at in indices]
    if sum(spread * noise for spread, noise in zip(spreads, noises, strict=True)) < 1:
        return []  # since |Cᵢⱼ| ≤ √(Cᵢᵢ Cⱼⱼ)
    for term in reversed(indices):
        shares = [abs(inverse[at, term]) for at in indices]
        if sum(share * noise for share, noise in zip(shares, noises, strict=True)) > spreads[term]:
            least = shares[term] * norms[term] * _LEAST_SHARE
            return [at for at in indices if shares[at] * norms[at] > least]
    return []


def _holds_whole_numbers(equations: Equations, term: int, rounding: Any) -> bool:
    """Then nothing was rounded, unless they are so large that every float is whole."""
    return bool(equations.a[term, term].q == 1 and rounding < 0.5)


def _refusal(terms: Terms, dependent: Sequence[int], how: str) -> DataError:
    names = [terms.names[at] for at in dependent]
    if len(names) == 1:
        return DataError(f"the term {names[0]!r} is zero in every row that is used; leave it out")
    if len(names) == 2 and INTERCEPT in names:
        return DataError(
            f"the term {names[1]!r} is constant{how.replace('their', 'its')}, and so collinear "
            f"with {INTERCEPT!r}; leave one out"
        )
    return DataError(f"the terms {listed(names)} are collinear{how}; leave one out")
