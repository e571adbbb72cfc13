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
Wide = Any  # a high-precision number or matrix; python-flint has no types


class SeparationError(ParityError):
    """The likelihood rises for ever as these columns' coefficients grow."""

    def __init__(self, columns: list[int]) -> None:
        super().__init__("separation leaves no finite estimate")
        self.columns = columns


class Maximum(NamedTuple):
    """The estimates at the maximum of the likelihood, rounded to float64."""

    coef: Floats
    se: Floats
    deviance: float
    column_norms: Floats  # under the weights of the last step


def maximum_likelihood(problem: Problem) -> Maximum:
    """Fit a problem whose model matrix has full rank.

    Raise SeparationError if there is no finite estimate, and ParityError if y is out of range or
    the method fails.
    """
    with _high_precision():
        try:
            return _Likelihood(problem).maximum()
        except ZeroDivisionError:
            raise ParityError("Newton's method meets a singular step") from None


@contextlib.contextmanager
def _high_precision() -> Iterator[None]:
    """Raise python-flint's global precision for the block."""
    from flint import ctx

    before, ctx.prec = ctx.prec, _BITS
    try:
        yield
    finally:
        ctx.prec = before


class _Mean(NamedTuple):
    """What the model expects of one row."""

    value: Wide
    variance_ratio: Wide  # the variance over the mean: 1 - mean if logistic, else 1


class _Likelihood:
    """The likelihood of a logistic or Poisson problem, over its rows of weight above 0."""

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
        weights, offset = problem.weights[kept], problem.offset[kept]
        self.y = list(map(arb, y.tolist()))
        self.weights = list(map(arb, weights.tolist()))
        self.offset = list(map(arb, offset.tolist()))
        # The sign with which each row's linear predictor can run off while its fit only improves.
        self.escapes = np.select([y == 0, (y == 1) & self.is_logistic], [-1, 1], default=0)
        guess = np.log((y + 0.5) / (1.5 - y) if self.is_logistic else y + 0.5)
        start = _refine_in_float64(self.cells, y, weights, offset, guess, self.is_logistic)
        self.guess = list(map(arb, (start - offset).tolist()))

    def maximum(self) -> Maximum:
        """Take Newton's steps from the guess, until they move no row's linear predictor."""
        start = [weight * guess for weight, guess in zip(self.weights, self.guess, strict=True)]
        coef = self._solve(self._information(self.weights), start)
        for _ in range(_MOST_STEPS):
            means = self._means(coef)
            rows = list(zip(self.weights, self.y, means, strict=True))
            variances = [weight * mean.value * mean.variance_ratio for weight, _, mean in rows]
            residuals = [weight * (y - mean.value) for weight, y, mean in rows]
            information = self._information(variances)
            step = self._solve(information, residuals)
            moves = _floats((self.matrix * step).entries())
            longest = np.abs(moves).max()
            if longest < _NEGLIGIBLE:
                return self._estimates_at(coef + step, information)
            if longest > _SAFE_STEP:
                self._refuse_separation(step, moves / longest)
                step = self._shorten(step, longest, coef, self._deviance(means))
            coef = (coef + step).mid()
        raise ParityError(f"Newton's method doesn't settle in {_MOST_STEPS} steps")

    def _shorten(self, step: Wide, longest: float, coef: Wide, deviance: Wide) -> Wide:
        """Halve a step from `coef` until it lowers the deviance, or its longest move is safe."""
        while longest > _SAFE_STEP and not self._deviance(self._means(coef + step)) < deviance:
            step, longest = step / 2, longest / 2
        return step

    def _refuse_separation(self, step: Wide, moves: Floats) -> None:
        """Raise SeparationError if the step fits some rows better and none worse."""
        # Such a step can be repeated for ever.
        if ((np.abs(moves) < _NEGLIGIBLE) | (moves * self.escapes > 0)).all():
            effects = np.abs(_floats(step.entries())) * np.abs(self.cells).max(axis=0)
            raise SeparationError(np.flatnonzero(effects > 1e-12 * effects.max()).tolist())

    def _means(self, coef: Wide) -> list[_Mean]:
        """Return each row's mean under these coefficients."""
        predictors = zip((self.matrix * coef).entries(), self.offset, strict=True)
        powers = [(predictor + offset).mid().exp() for predictor, offset in predictors]
        if self.is_logistic:
            return [_Mean(power / (1 + power), 1 / (1 + power)) for power in powers]
        return [_Mean(power, 1) for power in powers]

    def _deviance(self, means: list[_Mean]) -> Wide:
        total = 0
        for weight, y, mean in zip(self.weights, self.y, means, strict=True):
            other = _log_ratio(1 - y, mean.variance_ratio) if self.is_logistic else mean.value - y
            total += 2 * weight * (_log_ratio(y, mean.value) + other)
        return total

    def _information(self, weights: list[Wide]) -> Wide:
        """Return AᵀWA, for the model matrix A and these weights W."""
        pairs = zip(weights, self.rows, strict=True)
        weighted = self._matrix_of([[weight * cell for cell in row] for weight, row in pairs])
        return (self.transposed * weighted).mid()

    def _solve(self, information: Wide, by_row: list[Wide]) -> Wide:
        """Return the x for which `information` · x = Aᵀ · `by_row`."""
        score = self.transposed * self._matrix_of(len(by_row), 1, by_row)
        return information.solve(score.mid(), algorithm="approx").mid()

    def _estimates_at(self, coef: Wide, information: Wide) -> Maximum:
        inverse, terms = information.inv(), range(information.nrows())
        return Maximum(
            coef=_floats(coef.entries()),
            se=_floats([inverse[term, term].sqrt() for term in terms]),
            deviance=float(self._deviance(self._means(coef))),
            column_norms=_floats([information[term, term].sqrt() for term in terms]),
        )


@np.errstate(all="ignore")
def _refine_in_float64(
    cells: Floats, y: Floats, weights: Floats, offset: Floats, guess: Floats, is_logistic: bool
) -> Floats:
    """Return a better guess at the linear predictor, or `guess` if float64 doesn't settle.

    This only saves steps in high precision.
    """
    predictor = guess
    with contextlib.suppress(np.linalg.LinAlgError):
        for _ in range(_MOST_FLOAT_STEPS):
            power = np.exp(predictor)
            rest = 1 / (1 + power) if is_logistic else 1
            weighted = cells.T * (weights * power * rest**2)
            score = weighted @ (predictor - offset) + cells.T @ (weights * (y - power * rest))
            before = predictor
            predictor = cells @ np.linalg.solve(weighted @ cells, score) + offset
            if np.abs(predictor - before).max() < 1e-8:
                return predictor if np.abs(predictor).max() < _SATURATED else guess
    return guess


def _log_ratio(seen: Wide, expected: Wide) -> Wide:
    """Return seen · log(seen / expected), which is 0 where `seen` is."""
    return 0 if seen == 0 else seen * (seen / expected).log()


def _floats(numbers: list[Wide]) -> Floats:
    return np.array(list(map(float, numbers)))
