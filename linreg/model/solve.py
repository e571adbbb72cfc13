"""Solve the exact normal equations, as closely as it takes to round each result correctly."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

from flint import arb_mat, fmpq_mat, fmpz_mat, nmod_mat

from linreg.exact.balls import Number, UndecidedError, precision
from linreg.exact.gram.matrix import Rationals

Result = TypeVar("Result")

_BITS = (128, 512, 2560)  # the last shows a zero by underflow
_PRIMES = (2**61 - 1, 2**62 - 57)


class CollinearError(Exception):
    """The equations have no single solution. `terms` has the indices of some that are collinear."""

    def __init__(self, terms: list[int]) -> None:
        self.terms = terms


class NormalSolution(NamedTuple):
    """The inverse of A, the coefficients and the residuals' sum of squares, exact or in balls."""

    inverse: Any
    coefficients: list[Number]
    ssr: Number


class Equations:
    """The normal equations A β = b, where `yy` is the response's sum of squares."""

    def __init__(self, a: Rationals, b: Rationals, yy: Number) -> None:
        self.a, self._b, self._yy = a, b, yy
        self._by_bits: dict[int, NormalSolution] = {}

    def decide(self, work: Callable[[NormalSolution], Result]) -> Result:
        """Return what `work` gives on the first solution that is close enough for it.

        `work` asks for a closer one by raising `UndecidedError`. The last is exact.
        """
        for bits in _BITS:
            with precision(bits), suppress(UndecidedError):
                solution = self._solve_at(bits)
                if bits > _BITS[0]:
                    # No ball shows that a fit is perfect, and the exact inverse is far slower.
                    solution = self._exact_coefficients._replace(inverse=solution.inverse)
                return work(solution)
        self._require_full_rank()
        return work(self._exact_coefficients._replace(inverse=self._exact_inverse))

    def with_response_less(self, origin: Number) -> "Equations":
        """Return the equations for the response less `origin`. The first term must be ones."""
        term_sums = part_of(self.a, range(self.a.nrows()), range(1))
        yy = self._yy - origin * (2 * self._b[0, 0] - origin * self.a[0, 0])
        return Equations(self.a, self._b - term_sums * origin, yy)

    def ssr_of(self, coefficients: Rationals) -> Number:
        """Return the sum of squared residuals that a column of any coefficients leaves."""
        return self._yy + (coefficients.transpose() * (self.a * coefficients - 2 * self._b))[0, 0]

    def in_balls(self) -> Iterator[tuple[int, NormalSolution]]:
        """Yield ever closer solutions without end, each after the precision to work with it at."""
        for bits in (_BITS[0] * 4**step for step in count()):
            with suppress(UndecidedError):
                yield bits, self._solve_at(bits)

    def _solve_at(self, bits: int) -> NormalSolution:
        """Return the solution in balls of so many bits, or raise `UndecidedError`."""
        if bits not in self._by_bits:
            try:
                with precision(bits):
                    inverse = arb_mat(self.a).inv()
            except ZeroDivisionError:
                self._require_full_rank()
                raise UndecidedError from None
            with precision(3 * bits):
                self._by_bits[bits] = self._refined(inverse)
        return self._by_bits[bits]

    def _refined(self, inverse: Any) -> NormalSolution:
        """Return the solution that follows from the inverse C, after one step of refinement."""
        # β = g + C(b - Ag) for any guess g, and with a close one C's error hardly counts.
        b = arb_mat(self._b)
        guess = (inverse * b).mid()
        misfit = b - arb_mat(self.a) * guess
        step = inverse * misfit
        explained = (b + misfit).transpose() * guess + misfit.transpose() * step
        return NormalSolution(inverse, (guess + step).entries(), self._yy - explained[0, 0])

    @cached_property
    def _exact_inverse(self) -> Rationals:
        return self.a.inv()

    @cached_property
    def _exact_coefficients(self) -> NormalSolution:
        """The exact solution, without its inverse."""
        coefficients = self.a.solve(self._b, algorithm="dixon")
        ssr = self._yy - (self._b.transpose() * coefficients)[0, 0]
        return NormalSolution(inverse=None, coefficients=coefficients.entries(), ssr=ssr)

    def _require_full_rank(self) -> None:
        if self._dependent_terms:
            raise CollinearError(self._dependent_terms)

    @cached_property
    def _dependent_terms(self) -> list[int]:
        """The indices of some collinear terms, or none if A has full rank."""
        # It works modulo a prime, which is quick. Full rank there proves full rank.
        integers: fmpz_mat = self.a.numer_denom()[0]
        for prime in _PRIMES:
            basis, nullity = nmod_mat(integers, prime).nullspace()
            if not nullity:
                return []
        return [row for row in range(basis.nrows()) if basis[row, 0] != 0]


def part_of(matrix: Rationals, rows: range, columns: range) -> Rationals:
    """Return these rows and columns of a matrix."""
    cells = [matrix[row, column] for row in rows for column in columns]
    return fmpq_mat(len(rows), len(columns), cells)
