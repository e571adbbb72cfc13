"""A model's fitted values as exact sums know them: how far other coefficients stray from them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from operator import mul
from typing import Any

from flint import fmpq, fmpq_mat

from linreg.display.equations import Spread
from linreg.exact.balls import UndecidedError, nearest
from linreg.exact.gram.matrix import Rationals
from linreg.model.prediction import centrable, shift_matrix
from linreg.model.solve import Equations, NormalSolution
from linreg.model.terms import Terms


class Surface:
    """A model as its printed equation needs it. Origins are by the name of a predictor."""

    def __init__(self, terms: Terms, sums: Rationals, equations: Equations) -> None:
        self._terms, self._sums, self._equations = terms, sums, equations

    def response_spread(self) -> Spread:
        """Return the response's mean and variance."""
        return self._spread(self._sums.nrows() - 1)

    def movable_predictors(self) -> Mapping[str, Spread]:
        """Return the mean and variance of each predictor whose origin can move."""
        places = centrable(self._terms).items()
        return {self._terms.predictors[index].name: self._spread(term) for index, term in places}

    def coefficients_from(self, origins: Mapping[str, Fraction]) -> Sequence[float]:
        """Return the coefficients for predictors less their origins."""
        if not origins:
            return self._equations.decide(lambda found: list(map(nearest, found.coefficients)))
        rows = self._shift(origins, 1).transpose().tolist()

        def shifted(solution: NormalSolution) -> list[float]:
            return [nearest(sum(map(mul, solution.coefficients, row))) for row in rows]

        return self._equations.decide(shifted)

    def is_within(
        self,
        mean_square: Fraction,
        coefficients: Sequence[Fraction],
        origins: Mapping[str, Fraction],
    ) -> bool:
        """Tell whether these coefficients give the fitted values to within this mean square.

        They are for the predictors less their `origins`.
        """
        given = fmpq_mat([[_rational(value)] for value in coefficients])
        if origins:
            given = self._shift(origins, -1).transpose() * given
        # The residuals are orthogonal to the terms, so any other SSR is larger by just that gap.
        least = self._equations.ssr_of(given) - _rational(mean_square) * self._sums[0, 0]

        def compare(solution: NormalSolution) -> bool:
            if not (solution.ssr >= least or solution.ssr < least):
                raise UndecidedError
            return bool(solution.ssr >= least)

        return self._equations.decide(compare)

    def _shift(self, origins: Mapping[str, Fraction], sign: int) -> Rationals:
        """Return `shift_matrix` for the origins times a sign."""
        names = (predictor.name for predictor in self._terms.predictors)
        return shift_matrix(self._terms, [sign * origins.get(name, Fraction()) for name in names])

    def _spread(self, place: int) -> Spread:
        """Return the weighted mean and variance of the column at this place in the sums."""
        total, squares = (self._sums[row, place] / self._sums[0, 0] for row in (0, place))
        mean, mean_square = (Fraction(int(value.p), int(value.q)) for value in (total, squares))
        return Spread(mean, mean_square - mean**2)


def _rational(value: Fraction) -> Any:
    return fmpq(value.numerator, value.denominator)
