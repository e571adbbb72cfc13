"""Logistic and Poisson models by Newton's method, in far more precision than float64."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from parity.errors import ParityError
from parity.values.kinds import Floats, Problem

MODELS = (("Binomial", "Logit"), ("Poisson", "Log"))
_BITS = 384
_MOST_STEPS, _MOST_FLOAT_STEPS = 200, 20
_SATURATED = 30  # a linear predictor beyond which float64 may settle though the rows are separated
_NEGLIGIBLE = 1e-25  # in the linear predictor; far less than the last bit of any input moves it
_SAFE_STEP = 0.25  # a shorter one always lowers the deviance
Wide = Any  # python-flint has no types


class SeparationError(ParityError):
    """The likelihood rises for ever as these columns' coefficients grow."""

    def __init__(self, columns: list[int]) -> None:
        super().__init__("separation leaves no finite estimate")
        self.columns = columns


class Maximum(NamedTuple):
    coef: Floats
    se: Floats
    deviance: float
    column_norms: Floats  # under the weights of the last step


def maximum_likelihood(problem: Problem) -> Maximum:
    """For a model matrix of full rank."""
    with _precision():
        try:
            return _Likelihood(problem).maximum()
        except ZeroDivisionError:
            raise ParityError("Newton's method meets a singular step") from None


@contextlib.contextmanager
def _precision() -> Iterator[None]:
    from flint import ctx

    before, ctx.prec = ctx.prec, _BITS
    try:
        yield
    finally:
        ctx.prec = before


class _Likelihood:
    def __init__(self, problem: Problem) -> None:
        from flint import arb, arb_mat

        self._matrix_of = arb_mat
        self.is_logistic = problem.family == "Binomial"
        kept = problem.weights > 0
        self.cells, y = problem.matrix[kept], problem.y[kept]
        if (y < 0).any() or (self.is_logistic and (y > 1).any()):
            raise ParityError(f"y is outside the range of a {problem.family} model")
        self.rows = [list(map(arb, row)) for row in self.cells.tolist()]
        self.matrix = arb_mat(self.rows)
        self.transposed = self.matrix.transpose()
        self.y, self.weights, self.offset = (
            list(map(arb, each[kept].tolist()))
            for each in (problem.y, problem.weights, problem.offset)
        )
        # The way in which each row's linear predictor can run off while its fit only improves.
        self.escapes = ((y == 1) & self.is_logistic).astype(int) - (y == 0)
        guess = np.log((y + 0.5) / (1.5 - y) if self.is_logistic else y + 0.5)
        offset = problem.offset[kept]
        start = _in_float64(self.cells, y, problem.weights[kept], offset, guess, self.is_logistic)
        self.guess = list(map(arb, (start - offset).tolist()))

    def maximum(self) -> Maximum:
        start = [weight * each for weight, each in zip(self.weights, self.guess, strict=True)]
        coef = self._solve(self._information(self.weights), start)
        for _ in range(_MOST_STEPS):
            means = self._means(coef)
            rows = list(zip(self.weights, self.y, means, strict=True))
            information = self._information([w * mean * rest for w, _, (mean, rest) in rows])
            step = self._solve(information, [w * (y - mean) for w, y, (mean, _) in rows])
            moves = _floats((self.matrix * step).entries())
            if (longest := np.abs(moves).max()) < _NEGLIGIBLE:
                return self._at(coef + step, information)
            if longest > _SAFE_STEP:
                self._refuse_separation(step, moves / longest)
                deviance = self._deviance(means)
                while longest > _SAFE_STEP and not (
                    self._deviance(self._means(coef + step)) < deviance
                ):
                    step, longest = step / 2, longest / 2
            coef = (coef + step).mid()
        raise ParityError(f"Newton's method doesn't settle in {_MOST_STEPS} steps")

    def _refuse_separation(self, step: Wide, moves: Floats) -> None:
        """A step that fits some rows better and none worse can be repeated for ever."""
        if ((np.abs(moves) < _NEGLIGIBLE) | (moves * self.escapes > 0)).all():
            effects = np.abs(_floats(step.entries())) * np.abs(self.cells).max(axis=0)
            raise SeparationError(np.flatnonzero(effects > 1e-12 * effects.max()).tolist())

    def _means(self, coef: Wide) -> list[tuple[Wide, Wide]]:
        """Each row's mean, and its variance over that mean."""
        predictors = zip((self.matrix * coef).entries(), self.offset, strict=True)
        powers = [(each + offset).mid().exp() for each, offset in predictors]
        if self.is_logistic:
            return [(power / (1 + power), 1 / (1 + power)) for power in powers]
        return [(power, 1) for power in powers]

    def _deviance(self, means: list[tuple[Wide, Wide]]) -> Wide:
        total = 0
        for weight, y, (mean, rest) in zip(self.weights, self.y, means, strict=True):
            other = _log_ratio(1 - y, rest) if self.is_logistic else mean - y
            total += 2 * weight * (_log_ratio(y, mean) + other)
        return total

    def _information(self, weights: list[Wide]) -> Wide:
        pairs = zip(weights, self.rows, strict=True)
        weighted = self._matrix_of([[weight * cell for cell in row] for weight, row in pairs])
        return (self.transposed * weighted).mid()

    def _solve(self, information: Wide, by_row: list[Wide]) -> Wide:
        score = self.transposed * self._matrix_of(len(by_row), 1, by_row)
        return information.solve(score.mid(), algorithm="approx").mid()

    def _at(self, coef: Wide, information: Wide) -> Maximum:
        inverse, terms = information.inv(), range(information.nrows())
        return Maximum(
            _floats(coef.entries()),
            _floats([inverse[each, each].sqrt() for each in terms]),
            float(self._deviance(self._means(coef))),
            _floats([information[each, each].sqrt() for each in terms]),
        )


@np.errstate(all="ignore")
def _in_float64(
    cells: Floats, y: Floats, weights: Floats, offset: Floats, guess: Floats, is_logistic: bool
) -> Floats:
    """A better guess at the linear predictor, if this settles. It saves steps, and no more."""
    predictor = guess
    with contextlib.suppress(np.linalg.LinAlgError):
        for _ in range(_MOST_FLOAT_STEPS):
            power = np.exp(predictor)
            rest = 1 / (1 + power) if is_logistic else 1
            weighted = cells.T * (weights * power * rest**2)
            score = weighted @ (predictor - offset) + cells.T @ (weights * (y - power * rest))
            before, predictor = predictor, cells @ np.linalg.solve(weighted @ cells, score) + offset
            if np.abs(predictor - before).max() < 1e-8:
                return predictor if np.abs(predictor).max() < _SATURATED else guess
    return guess


def _log_ratio(seen: Wide, expected: Wide) -> Wide:
    return 0 if seen == 0 else seen * (seen / expected).log()


def _floats(numbers: list[Wide]) -> Floats:
    return np.array(list(map(float, numbers)))
