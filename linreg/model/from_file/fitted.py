"""Fit a file's columns in one pass, and keep what its summary and predictions need."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from linreg.data.columns import Column, are_complete
from linreg.data.names import listed
from linreg.distributions import NO_RANGE, Bounds, range_of
from linreg.errors import DataError
from linreg.io import Table
from linreg.io.cells.labels import Labels, Texts
from linreg.model.fitting import add_sums, build_design, sum_rows
from linreg.model.formulas.syntax import factors_in, parse
from linreg.model.from_file.choice import Choice, Request, choose
from linreg.model.from_file.factors import Cells, Levels, levels_of, with_indicators
from linreg.model.result import Model
from linreg.model.terms import Design, row_blocks
from linreg.model.view import ModelView

_COMPILE_FROM_CELLS = 300_000  # Python's integers take fewer in less time than numba takes to load


class FileModel(NamedTuple):
    """A model that was fitted to a file, with what its summary, predictions and plot need."""

    model: Model
    choice: Choice
    levels: Levels  # of each factor
    ranges: Mapping[str, Bounds]  # of each other predictor, over the rows that were used
    notes: Sequence[str]
    rows: tuple[Any, Any]  # as `Model.plot` takes them, if they were kept

    def arranged(self, cells: Cells) -> Mapping[str, Any]:
        """Return new rows as the model takes them."""
        if self.choice.request.formula is not None:
            return dict(cells)
        return _predictor_columns(self.choice, self.levels, cells)

    def view(self) -> ModelView:
        """Return the model for display, with the names of its columns and the notes on them."""
        weights = self.choice.weights.name if self.choice.weights else None
        return ModelView(self.model, list(self.choice.predictors), weights, self.notes)


def fit_table(table: Table, request: Request, *, keeps_rows: bool) -> FileModel:
    """Read the columns that the request needs, and fit them. A plot needs `keeps_rows`."""
    choice = choose(table, request)
    labels = {
        name: table.as_labels(heading)
        for name, heading in choice.predictors.items()
        if table.holds_text(heading)
    }
    if labels and request.degree != 1:
        raise DataError(f"--degree needs numbers, but {min(labels)!r} holds text; use --formula")
    if choice.weights and table.holds_text(choice.weights):
        raise DataError(f"{choice.weights.name!r} holds text, so it can't weight the rows")
    headings = list((choice.predictors | choice.response).values())
    if choice.weights:
        headings.append(choice.weights)
    is_whole = keeps_rows or labels or request.formula is not None
    chunks = [table.read(headings)] if is_whole else table.chunks(headings)
    return fit_chunks(chunks, choice, labels, keeps_rows=keeps_rows)


def fit_chunks(
    chunks: Iterable[Sequence[Column]],
    choice: Choice,
    labels: Mapping[str, Labels],
    *,
    keeps_rows: bool,
) -> FileModel:
    """Fit chunks that each have the predictors, the response and any weights, in that order.

    `labels` has the reader of each factor. A factor needs all the rows in one chunk, and so do
    `keeps_rows` and a formula, whose terms may lag.
    """
    request, names = choice.request, list(choice.predictors | choice.response)
    ranges = {name: NO_RANGE for name in choice.predictors if name not in labels}
    state, seen = None, 0
    for columns in chunks:
        weights = columns[-1] if choice.weights else None
        if weights:
            _check_weights(weights, seen, are_counts=request.counts is not None)
        cells, complete = _decoded(names, columns, labels), are_complete(columns)
        designs: Iterable[Design]
        if request.formula is None:
            used = complete
            levels = _levels(cells, labels, used, choice)
            designs = _designs(choice, levels, cells, weights)
        else:
            # The names of unread columns let it suggest one, and take one away from its dot.
            offered = dict.fromkeys(choice.offered) | dict(cells)
            whole = _design(request, request.formula, offered, weights)
            designs, response = [whole], whole.response
            used = ~np.isnan(response.values)
            levels = _levels(cells, labels, used, choice)
        if weights:
            used = used & (weights.values > 0)
        ranges = _widened(ranges, dict(zip(names, columns, strict=False)), used, complete)
        for design in designs:
            part = sum_rows(design, max(1, _COMPILE_FROM_CELLS - seen * len(columns)))
            state = add_sums(state, part) if state else part
        seen += len(used)
    assert state, "a table has at least one chunk"
    notes = [f"{name} is a factor: {listed(known, 8)}" for name, known in levels.items()]
    rows: tuple[Any, Any] = (None, None)
    if keeps_rows and request.formula is not None:
        rows = dict(cells), response.without(~used)  # every row, which a lag needs
    elif keeps_rows:
        kept = _decoded(names, [column.rows(used) for column in columns], labels)
        rows = _x_and_y(choice, levels, kept)
    return FileModel(Model(state), choice, levels, ranges, notes, rows)


def _levels(
    cells: Cells, factors: Iterable[str], used: NDArray[np.bool_], choice: Choice
) -> Levels:
    """Return each factor's levels in the rows that are used."""
    formula = choice.request.formula
    terms = parse(formula, tuple(choice.offered)).rhs if formula else ()
    declared = {
        name
        for factor in factors_in(terms)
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


def _widened(
    ranges: Mapping[str, Bounds],
    columns: Mapping[str, Column],
    used: NDArray[np.bool_],
    complete: NDArray[np.bool_],
) -> dict[str, Bounds]:
    """Return each predictor's range, widened to hold its values in the rows that are used."""
    rows = slice(None) if used.all() else used  # a slice makes no copy
    has_gaps = (used & ~complete).any()  # a formula may use a row that lacks a value
    widened = {}
    for name, so_far in ranges.items():
        values = columns[name].values[rows]
        widened[name] = range_of(values[~np.isnan(values)] if has_gaps else values, so_far)
    return widened


def _decoded(names: list[str], columns: Sequence[Column], labels: Mapping[str, Labels]) -> Cells:
    """Return the columns by name, with each factor's codes turned back into text."""
    pairs = zip(names, columns, strict=False)  # any weights come last
    return {
        name: labels[name].texts(column) if name in labels else column for name, column in pairs
    }


def _predictor_columns(choice: Choice, levels: Levels, cells: Cells) -> dict[str, Column]:
    """Return X for a model with no formula, with indicators in place of its factors."""
    predictors = {name: cells[name] for name in choice.predictors}
    return with_indicators(predictors, levels, intercept=choice.request.intercept)


def _x_and_y(choice: Choice, levels: Levels, cells: Cells) -> tuple[dict[str, Column], Any]:
    """Return X and y for a model with no formula."""
    (response,) = choice.response
    return _predictor_columns(choice, levels, cells), cells[response]


def _designs(
    choice: Choice, levels: Levels, cells: Cells, weights: Column | None
) -> Iterator[Design]:
    """Yield the rows in blocks, so that the columns of a large factor never fill memory."""
    factors = []
    for name, known in levels.items():
        places = {level: place for place, level in enumerate(known)}
        codes = [places.get(text, -1) for text in np.asarray(cells[name])]
        factors.append(np.array(codes, np.int16))
    width = sum(map(len, levels.values()))
    blocks = row_blocks(len(factors[0]), width, factors) if factors else [slice(None)]
    for rows in blocks:
        block = {
            name: column.rows(rows) if isinstance(column, Column) else column[rows]
            for name, column in cells.items()
        }
        x, y = _x_and_y(choice, levels, block)
        yield _design(choice.request, x, y, weights and weights.rows(rows))


def _design(request: Request, x: Any, y: Any, weights: Column | None) -> Design:
    """Return the design that `lm(x, y)` would fit with the request's options."""
    are_counts = request.counts is not None
    return build_design(
        x,
        y,
        request.intercept,
        request.degree,
        weights=None if are_counts else weights,
        counts=weights if are_counts else None,
        scope={},
    )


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
