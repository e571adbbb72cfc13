"""Maximise any model's likelihood by Newton's method, in far more precision than float64."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from parity.errors import ParityError
from parity.referee.models import irls
from parity.referee.models.families import FAMILIES, Family
from parity.referee.models.links import LINKS, OF_A_PROBABILITY, Cells
from parity.values.kinds import Floats, Problem

_BITS = 384
_MOST_STEPS, _MOST_HALVINGS = 200, 40
_SATURATED = 30  # a linear predictor beyond which a side may have run off, so we start afresh
_NEGLIGIBLE = 1e-25  # of the linear predictor; far less than the last bit of any input moves it
_FALLING_TO_ZERO = (*OF_A_PROBABILITY, "Log", "NegativeBinomial")  # as the predictor falls
Wide = Any  # a high-precision number or matrix; python-flint has no types


class SeparationError(ParityError):
    """The likelihood rises for ever as these columns' coefficients grow."""

    def __init__(self, columns: list[int]) -> None:
        super().__init__("separation leaves no finite estimate")
        self.columns = columns


@contextlib.contextmanager
def high_precision() -> Iterator[None]:
    """Raise python-flint's global precision, which all else in this module needs."""
    from flint import ctx

    before, ctx.prec = ctx.prec, _BITS
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        ctx.prec = before


def widen(cells: Floats) -> Cells:
    """Return an array of the same numbers in high precision."""
    from flint import arb

    return np.array(list(map(arb, cells.ravel().tolist())), object).reshape(cells.shape)


def as_matrix(cells: Cells) -> Wide:
    """Return a matrix of the cells, or a column if they are a vector."""
    from flint import arb_mat

    return arb_mat(len(cells), cells.size // len(cells), cells.ravel().tolist())


def as_cells(matrix: Wide) -> Cells:
    """Return a matrix's cells as an array, without the bounds that python-flint keeps on them."""
    return np.array(matrix.mid().entries(), object).reshape(matrix.nrows(), matrix.ncols())


def invert(cells: Cells) -> Cells:
    """Return the inverse of a square array, or raise ZeroDivisionError."""
    return _solve(cells, np.eye(len(cells)))


def _solve(matrix: Cells, right: Cells) -> Cells:
    solved = as_matrix(matrix).solve(as_matrix(right), algorithm="approx")
    return as_cells(solved).reshape(right.shape)


class Rows:
    """A problem's rows of weight above 0, in high precision."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.kept = problem, problem.weights > 0
        self.family = FAMILIES[problem.family](problem.theta)
        self.cells = widen(problem.matrix[self.kept])
        self.matrix = as_matrix(self.cells)
        self._transposed = self.matrix.transpose()
        self.y, self.offset = widen(problem.y[self.kept]), widen(problem.offset[self.kept])
        self.counts = widen(problem.counts[self.kept])
        self.precisions = widen(problem.precisions[self.kept])
        self.weights = self.counts * self.precisions
        self.ridges = widen(irls.ridges(problem))

    def times(self, coef: Cells) -> Cells:
        """Return A · coef, for the model matrix A."""
        return as_cells(self.matrix * as_matrix(coef)).ravel()

    def sums(self, by_row: Cells) -> Cells:
        """Return Aᵀ · by_row."""
        return as_cells(self._transposed * as_matrix(by_row)).ravel()

    def gram(self, by_row: Cells) -> Cells:
        """Return AᵀWA, where W holds these weights."""
        return as_cells(self._transposed * as_matrix(self.cells * by_row[:, None]))

    @cached_property
    def weighted_gram(self) -> Cells:
        """AᵀWA under the problem's own weights."""
        return self.gram(self.weights)


class Point:
    """The likelihood and its derivatives at some coefficients, for a dispersion of 1."""

    def __init__(self, rows: Rows, coef: Cells, family: Family | None = None) -> None:
        self.rows, self.coef, self.family = rows, coef, family or rows.family
        self.predictor = rows.times(coef) + rows.offset
        self.mean = LINKS[rows.problem.link].mean(self.predictor, rows.problem.link_parameter)
        self.variance = self.family.variance(self.mean)
        self.residuals = self.family.residual(rows.y, self.mean)

    @cached_property
    def deviance(self) -> Wide:
        """The weighted sum of the rows' deviances."""
        return self.rows.weights @ self.family.deviance(self.rows.y, self.mean)

    @cached_property
    def loss(self) -> Wide:
        """The deviance with any penalty, or None if a mean is out of range."""
        if not self.family.allows(self.mean) or not self.deviance.is_finite():
            return None
        return (self.deviance + self.rows.ridges @ (self.coef * self.coef)).mid()

    @cached_property
    def scores(self) -> Cells:
        """Each row's derivative of the log-likelihood by its linear predictor."""
        return self.rows.weights * self.residuals * self.mean.slope / self.variance.value

    @cached_property
    def expected(self) -> Cells:
        """The expected information."""
        if self.rows.problem.is_linear:
            return self.rows.weighted_gram
        return self.rows.gram(self._working_weights)

    @cached_property
    def observed(self) -> Cells:
        """The observed information."""
        if self.rows.problem.is_linear:
            return self.expected
        mean, variance = self.mean, self.variance
        curve = mean.bend - mean.slope * mean.slope * variance.slope / variance.value
        excess = self.rows.weights * self.residuals * curve / variance.value
        return self.rows.gram(self._working_weights - excess)

    @property
    def _working_weights(self) -> Cells:
        return self.rows.weights * self.mean.slope * self.mean.slope / self.variance.value


def maximum(rows: Rows, starts: Sequence[Floats]) -> Point:
    """Return the maximum of the likelihood, of a model matrix that has full rank.

    Some likelihoods have several maxima, so it climbs from `starts` first, such as a side's own
    estimates. Raise SeparationError if there is no finite estimate, and ParityError if it fails.
    """
    failure = ParityError("Newton's method finds no start at which the means are in range")
    for coef in _starts(rows.problem, starts):
        if not np.isfinite(coef).all() or (point := Point(rows, widen(coef))).loss is None:
            continue
        try:
            return _climb(point)
        except SeparationError:
            raise
        except ParityError as error:  # from this start it may have run into the edge of the range
            failure = error
    raise failure


def _climb(point: Point) -> Point:
    """Take Newton's steps until they move no row's linear predictor."""
    rows = point.rows
    for _ in range(_MOST_STEPS):
        step = _step(point)
        moves = rows.times(step).astype(float)
        size = np.abs(point.predictor.astype(float)).max()
        if rows.problem.link in _FALLING_TO_ZERO:
            size = 1.0
        if np.abs(moves).max() <= _NEGLIGIBLE * size:
            return Point(rows, point.coef + step)
        _refuse_separation(rows, step, moves / np.abs(moves).max())
        point = _descend(point, step)
    raise ParityError(f"Newton's method doesn't settle in {_MOST_STEPS} steps")


def _starts(problem: Problem, given: Sequence[Floats]) -> Iterator[Floats]:
    """Yield coefficients to start from, best first."""
    for start in given:
        longest = np.abs(problem.matrix @ start + problem.offset).max()
        if problem.link not in _FALLING_TO_ZERO or longest < _SATURATED:
            yield start
    for path in irls.paths(problem):
        yield from path[:1]
    level = np.full(len(problem.y), np.average(problem.y, weights=problem.weights))
    predictor = LINKS[problem.link].predictor(level, problem.link_parameter)
    if np.isfinite(predictor).all():
        yield np.linalg.lstsq(problem.matrix, predictor - problem.offset, None)[0].astype(float)


def _step(point: Point) -> Cells:
    """Return Newton's step, or Fisher's where the likelihood curves the wrong way."""
    rows = point.rows
    gradient = rows.sums(point.scores) - rows.ridges * point.coef
    with contextlib.suppress(ZeroDivisionError):
        step = _solve(point.observed + np.diag(rows.ridges), gradient)
        if (step @ gradient).mid() >= 0:
            return step
    try:
        return _solve(point.expected + np.diag(rows.ridges), gradient)
    except ZeroDivisionError:
        raise ParityError("Newton's method meets a singular step") from None


def _descend(point: Point, step: Cells) -> Point:
    """Halve the step until it lowers the loss, and return where it leads."""
    for _ in range(_MOST_HALVINGS):
        moved = Point(point.rows, as_cells(as_matrix(point.coef + step)).ravel())
        if moved.loss is not None and moved.loss <= point.loss:
            return moved
        step = step / 2
    raise ParityError("Newton's method finds no maximum inside the range of the means")


def _refuse_separation(rows: Rows, step: Cells, moves: Floats) -> None:
    """Raise SeparationError if the step fits some rows better and none worse."""
    # Such a step can be repeated for ever.
    problem = rows.problem
    if problem.link not in _FALLING_TO_ZERO or problem.ridge:
        return
    y = problem.y[rows.kept]
    escapes = np.select([y == 0, (y == 1) & (problem.link in OF_A_PROBABILITY)], [-1, 1], default=0)
    if ((np.abs(moves) < _NEGLIGIBLE) | (moves * escapes > 0)).all():
        effects = np.abs(step.astype(float)) * np.abs(problem.matrix[rows.kept]).max(axis=0)
        raise SeparationError(np.flatnonzero(effects > 1e-12 * effects.max()).tolist())
