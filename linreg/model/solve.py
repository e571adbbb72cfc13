"""Solve the exact normal equations, as closely as it takes to round each result correctly."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpz_mat, nmod_mat

from linreg.rounding import UndecidedError, ratio, root
from linreg.sums.gram import Rationals

Number = Any  # an exact fmpq, or an arb: a ball that holds the exact value
Result = TypeVar("Result")

_BITS = (192, 640, 2560)  # the last shows a zero by underflow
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
            with ctx.workprec(bits), suppress(UndecidedError):
                return work(self._solution(bits))
        self._require_full_rank()
        return work(self._with_inverse(self._exact_inverse, self._b))

    def in_balls(self) -> Iterator[tuple[int, Solution]]:
        """Ever closer, each with the precision to work at."""
        for bits in (_BITS[0] * 4**step for step in count()):
            with ctx.workprec(bits):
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


def nearest(top: Number, bottom: Number = 1) -> float:
    return _rounded(top, bottom, ratio)


def nearest_root(top: Number, bottom: Number = 1, sign: Number = 1) -> float:
    """Of a ratio that is not negative. A ball for `sign` may hold 0 only if the result is 0."""
    size = _rounded(top, bottom, lambda above, below: root(max(above, 0), below))
    if not size > 0 or sign > 0:
        return size
    if sign < 0:
        return -size
    raise UndecidedError


def _rounded(top: Number, bottom: Number, rounding: Callable[[int, int], float]) -> float:
    if not isinstance(bottom, arb) and bottom == 0:
        if not (top > 0 or top < 0 or top == 0):
            raise UndecidedError
        return math.inf if top > 0 else -math.inf if top < 0 else math.nan
    value = top / (bottom if isinstance(bottom, arb) else fmpq(bottom))
    if not isinstance(value, arb):
        return rounding(int(value.p), int(value.q))
    if not value.is_finite():
        raise UndecidedError
    lower, upper = (rounding(*_as_ratio(end)) for end in (value.lower(), value.upper()))
    if lower != upper:
        raise UndecidedError
    return upper


def _as_ratio(point: Any) -> tuple[int, int]:
    mantissa, exponent = map(int, point.man_exp())
    return (mantissa << exponent, 1) if exponent >= 0 else (mantissa, 1 << -exponent)


def part_of(matrix: Rationals, rows: range, columns: range) -> Rationals:
    return fmpq_mat([[matrix[row, column] for column in columns] for row in rows])
