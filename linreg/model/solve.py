"""Solve the exact normal equations, as closely as it takes to round each result correctly."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

from flint import arb_mat, fmpq_mat, fmpz_mat, nmod_mat

from linreg.balls import Number, UndecidedError, precision
from linreg.sums.gram import Rationals

Result = TypeVar("Result")

_BITS = (128, 512, 2560)  # the last shows a zero by underflow
_MOST_TERMS_SOLVED_EXACTLY_AT_ONCE = 4
_PRIMES = (2**61 - 1, 2**62 - 57)


class SingularError(Exception):
    def __init__(self, terms: list[int]) -> None:
        self.terms = terms


class Solution(NamedTuple):
    inverse: Any
    coefficients: list[Number]
    ssr: Number


class Equations:
    """A β = b, where `yy` is the response's sum of squares."""

    def __init__(self, a: Rationals, b: Rationals, yy: Number) -> None:
        self.a, self._b, self._yy = a, b, yy
        self._inverses: dict[int, Any] = {}

    def decide(self, work: Callable[[Solution], Result]) -> Result:
        """What `work` gives on the first solution that is close enough for it."""
        for bits in _BITS if self.a.nrows() > _MOST_TERMS_SOLVED_EXACTLY_AT_ONCE else ():
            with precision(bits), suppress(UndecidedError):
                return work(self._solution(bits))
        self._require_full_rank()
        return work(self._with_inverse(self._exact_inverse, self._b))

    def in_balls(self) -> Iterator[tuple[int, Solution]]:
        """Ever closer, each with the precision to work at."""
        for bits in (_BITS[0] * 4**step for step in count()):
            with precision(bits):
                try:
                    inverse = self._inverse(bits)
                except UndecidedError:
                    continue
                solution = self._with_inverse(inverse, arb_mat(self._b))
            yield bits, solution

    def _solution(self, bits: int) -> Solution:
        if bits == _BITS[0]:
            return self._with_inverse(self._inverse(bits), arb_mat(self._b))
        # No ball shows that a fit is perfect, and this is far quicker than the exact inverse.
        self._require_full_rank()
        return self._exact_coefficients._replace(inverse=self._inverse(bits))

    def _with_inverse(self, inverse: Any, b: Any) -> Solution:
        coefficients = inverse * b
        return Solution(
            inverse, coefficients.entries(), self._yy - (b.transpose() * coefficients)[0, 0]
        )

    @cached_property
    def _exact_inverse(self) -> Rationals:
        return self.a.inv()

    @cached_property
    def _exact_coefficients(self) -> Solution:
        coefficients = self.a.solve(self._b, algorithm="dixon")
        return Solution(
            None, coefficients.entries(), self._yy - (self._b.transpose() * coefficients)[0, 0]
        )

    def _inverse(self, bits: int) -> Any:
        if bits not in self._inverses:
            try:
                self._inverses[bits] = arb_mat(self.a).inv()
            except ZeroDivisionError:
                self._require_full_rank()
                raise UndecidedError from None
        return self._inverses[bits]

    def _require_full_rank(self) -> None:
        if self._dependent_terms:
            raise SingularError(self._dependent_terms)

    @cached_property
    def _dependent_terms(self) -> list[int]:
        """Modulo a prime, which is quick. Full rank there proves full rank."""
        integers: fmpz_mat = self.a.numer_denom()[0]
        for prime in _PRIMES:
            basis, nullity = nmod_mat(integers, prime).nullspace()
            if not nullity:
                return []
        return [row for row in range(basis.nrows()) if basis[row, 0] != 0]


def part_of(matrix: Rationals, rows: range, columns: range) -> Rationals:
    cells = [matrix[row, column] for row in rows for column in columns]
    return fmpq_mat(len(rows), len(columns), cells)
