"""Fit a file's columns in one pass, and keep what its summary and predictions need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column
from linreg.data.exact_series import for_formula
from linreg.data.names import listed
from linreg.distributions import Bounds
from linreg.errors import DataError
from linreg.io import Table
from linreg.io.extremes import Survey, are_complete
from linreg.io.labels import Labels, Texts
from linreg.model.fitting import Problem, joined, problem_of, state_of
from linreg.model.formulas.syntax import parse
from linreg.model.from_file.choice import Choice, Request, choose
from linreg.model.from_file.factors import Cells, Levels, levels_of, with_indicators
from linreg.model.result import Model
from linreg.model.terms import row_blocks
from linreg.model.view import ModelView

_COMPILE_FROM_CELLS = 300_000  # Python's integers take fewer in less time than numba takes to load


class FileModel(NamedTuple):
    model: Model
    request: Request
    choice: Choice
    levels: Levels
    ranges: Mapping[str, Bounds]
    notes: Sequence[str]
    rows: tuple[Any, Any]  # as `Model.plot` takes them, if they were kept

    def arranged(self, cells: Cells) -> Mapping[str, Any]:
        """New rows, as the model takes them."""
        return _arguments(self.request, self.choice, self.levels, cells)[0]

    def view(self) -> ModelView:
        """Return the model for display, with the names of its columns and the notes on them."""
        weights = self.choice.weights.name if self.choice.weights else None
        return ModelView(self.model, list(self.choice.predictors), weights, self.notes)


def fit_table(table: Table, request: Request, *, keeps_rows: bool) -> FileModel:
    choice = choose(table, request)
    named = choice.predictors | choice.response
    labels = {
        name: table.as_labels(heading)
        for name, heading in choice.predictors.items()
        if table.holds_text(heading)
    }
    if labels and request.degree != 1:
        raise DataError(f"--degree needs numbers, but {min(labels)!r} holds text; use --formula")
    if choice.weights and table.holds_text(choice.weights):
        raise DataError(f"{choice.weights.name!r} holds text, so it can't weight the rows")
    headings = [*named.values(), *([choice.weights] if choice.weights else [])]
    is_whole = keeps_rows or labels or request.formula is not None
    chunks = [table.read(headings)] if is_whole else table.chunks(headings)
    return fit_chunks(chunks, request, choice, labels, keeps_rows=keeps_rows)


def fit_chunks(
    chunks: Iterable[Sequence[Column]], request: Request, choice: Choice,
    labels: Mapping[str, Labels], *, keeps_rows: bool,
) -> FileModel:  # fmt: skip
    """Fit chunks that each have the predictors, the response and any weights.

    A factor needs all the rows in one chunk, and so does a formula, whose terms may lag.
    """
    names = list(choice.predictors | choice.response)
    numeric = [at for at, name in enumerate(names) if name not in labels]
    if choice.weights:
        numeric.append(len(names))
    survey, state, seen = Survey(len(numeric)), None, 0
    for columns in chunks:
        weights = columns[-1] if choice.weights else None
        if weights:
            _check_weights(weights, seen, are_counts=request.counts is not None)
        cells, complete = _decoded(names, columns, labels), are_complete(columns)
        problems: Iterable[Problem]
        if request.formula is None:
            used = complete
            levels = _levels(cells, labels, used, request, choice)
            problems = _problems(request, choice, levels, cells, weights)
        else:
            data = _arguments(request, choice, {}, cells)[0]
            # The names of unread columns let it suggest one, and take one away from its dot.
            offered = dict.fromkeys(choice.offered) | data
            problems = [problem := _problem(request, request.formula, offered, weights)]
            used = ~np.isnan(problem.design.response.values)
            levels = _levels(cells, labels, used, request, choice)
        if weights:
            used = used & (weights.values > 0)
        _add_to(survey, [columns[at] for at in numeric], used, complete)
        for problem in problems:
            part = state_of(problem, max(1, _COMPILE_FROM_CELLS - seen * len(columns)))
            state = joined(state, part) if state else part
        seen += len(used)
    assert state, "a table has at least one chunk"
    ranges = {
        names[at]: Bounds(*ends.bounds)
        for at, ends in zip(numeric, survey.extremes, strict=True)
        if at < len(choice.predictors)
    }
    notes = [f"{name} is a factor: {listed(each, 8)}" for name, each in levels.items()]
    rows: tuple[Any, Any] = (None, None)
    if keeps_rows and request.formula is not None:
        rows = data, problem.design.response.without(~used)  # every row, which a lag needs
    elif keeps_rows:
        kept = _decoded(names, [column.rows(used) for column in columns], labels)
        rows = _arguments(request, choice, levels, kept)
    return FileModel(Model(state), request, choice, levels, ranges, notes, rows)


def _levels(
    cells: Cells, factors: Iterable[str], used: NDArray[np.bool_], request: Request, choice: Choice
) -> Levels:
    """Return each factor's levels in the rows that are used."""
    declared = {
        name
        for term in (parse(request.formula, tuple(choice.offered)).rhs if request.formula else ())
        for factor in term.factors
        if factor.name.startswith(("C(", "factor("))
        for name in factor.columns
    }
    levels = {}
    for name in factors:
        texts = set(np.asarray(cells[name])[used])
        found: Texts = np.array(sorted(texts - {None}), object)
        if None in texts and len(found) < 2:  # the formula has made a level of its gaps
            levels[name] = found.tolist()
        else:
            levels[name] = levels_of(name, found, is_declared=name in declared)
    return levels


def _add_to(
    survey: Survey, columns: Sequence[Column], used: NDArray[np.bool_], complete: NDArray[np.bool_]
) -> None:
    """Survey the rows that are used. A formula may use a row that lacks a value."""
    survey.add(columns, used & complete)
    if (is_filled := used & ~complete).any():
        for extremes, column in zip(survey.extremes, columns, strict=True):
            extremes.add(column.values[is_filled & ~np.isnan(column.values)])


def _decoded(names: list[str], columns: Sequence[Column], labels: Mapping[str, Labels]) -> Cells:
    pairs = zip(names, columns, strict=False)  # any weights come last
    return {
        name: labels[name].texts(column) if name in labels else column for name, column in pairs
    }


def _arguments(
    request: Request, choice: Choice, levels: Levels, cells: Cells
) -> tuple[dict[str, Any], Any]:
    """A formula's data and None, or X and y."""
    if request.formula is not None:
        return {
            name: for_formula(held) if isinstance(held, Column) else held
            for name, held in cells.items()
        }, None
    predictors = {name: cells[name] for name in choice.predictors}
    (response,) = choice.response
    return with_indicators(predictors, levels, intercept=request.intercept), cells.get(response)


def _problems(
    request: Request, choice: Choice, levels: Levels, cells: Cells, weights: Column | None
) -> Iterator[Problem]:
    """Yield the rows in blocks, so that the columns of a large factor never fill memory."""
    factors = []
    for name, known in levels.items():
        places = {level: place for place, level in enumerate(known)}
        codes = [places.get(text, -1) for text in np.asarray(cells[name])]
        factors.append(np.array(codes, np.int16))
    width = sum(map(len, levels.values()))
    for rows in row_blocks(len(factors[0]), width, factors) if factors else [slice(None)]:
        block = {
            name: held.rows(rows) if isinstance(held, Column) else held[rows]
            for name, held in cells.items()
        }
        x, y = _arguments(request, choice, levels, block)
        yield _problem(request, x, y, weights and weights.rows(rows))


def _problem(request: Request, x: Any, y: Any, weights: Column | None) -> Problem:
    are_counts = request.counts is not None
    return problem_of(
        x, y, request.intercept, request.degree,
        weights=None if are_counts else weights, counts=weights if are_counts else None, scope={},
    )  # fmt: skip


def _check_weights(weights: Column, rows_before: int, *, are_counts: bool) -> None:
    """Reject invalid weights, naming the row."""
    # `lm` would too, but would give the index within a chunk.
    if weights.is_dates:
        raise DataError(f"{weights.name!r} holds dates, so it can't weight the rows")
    values = weights.values
    if (is_wrong := (values < 0) | (are_counts & (values % 1 > 0))).any():
        row = int(is_wrong.argmax())
        rule = "can't be negative" if values[row] < 0 else "is whole; for precisions, use --weights"
        raise DataError(
            f"{weights.name!r} is {values[row]:.15g} in row {rows_before + row + 1} of the data, "
            f"but a {'count' if are_counts else 'weight'} {rule}"
        )
