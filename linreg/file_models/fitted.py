"""Fit a file's columns in one pass, and keep what its summary and predictions need."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from linreg.columns import Column
from linreg.errors import DataError
from linreg.file_models.choice import Choice, Request, choose
from linreg.file_models.factors import Cells, Levels, levels_of, with_indicators
from linreg.holders import for_formula
from linreg.model.result import State
from linreg.model.syntax import names_in
from linreg.modelling import joined, state_of
from linreg.names import listed
from linreg.result import Bounds
from linreg.shown_model import Model
from linreg.tables import Table
from linreg.tables.extremes import Survey, are_complete
from linreg.tables.labels import Labels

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
    """Each has the predictors, the response and any weights. Factors need all rows in one."""
    names = list(choice.predictors | choice.response)
    numeric = [at for at, name in enumerate(names) if name not in labels]
    numeric += [len(names)] * bool(choice.weights)
    declared = names_in(" ".join(re.findall(r"\bC\((`[^`]*`|\w+)", request.formula or "")))
    survey, state, seen = Survey(len(numeric)), None, 0
    for columns in chunks:
        weights = columns[-1] if choice.weights else None
        used = complete = are_complete(columns)
        if weights:
            _check_weights(weights, seen, are_counts=request.counts is not None)
            used = complete & (weights.values > 0)
        survey.add([columns[at] for at in numeric], used)
        cells = _decoded(names, columns, labels)
        levels = {
            name: levels_of(name, np.asarray(cells[name])[complete], is_declared=name in declared)
            for name in labels
        }
        part = _state(request, choice, levels, cells, weights, seen * len(columns))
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
    if keeps_rows:
        kept = _decoded(names, [each.rows(used) for each in columns], labels)
        rows = _arguments(request, choice, levels, kept)
    return FileModel(Model(state), request, choice, levels, ranges, notes, rows)


def _decoded(names: list[str], columns: Sequence[Column], labels: Mapping[str, Labels]) -> Cells:
    pairs = zip(names, columns, strict=False)  # any weights come last
    return {name: labels[name].texts(each) if name in labels else each for name, each in pairs}


def _arguments(
    request: Request, choice: Choice, levels: Levels, cells: Cells
) -> tuple[dict[str, Any], Any]:
    """A formula's data and None, or X and y."""
    if request.formula is not None:
        return {
            name: for_formula(each) if isinstance(each, Column) else each
            for name, each in cells.items()
        }, None
    predictors = {name: cells[name] for name in choice.predictors}
    (response,) = choice.response
    return with_indicators(predictors, levels, intercept=request.intercept), cells.get(response)


def _state(
    request: Request, choice: Choice, levels: Levels, cells: Cells, weights: Column | None,
    cells_before: int,
) -> State:  # fmt: skip
    x, y = _arguments(request, choice, levels, cells)
    formula, are_counts = request.formula, request.counts is not None
    if formula is not None:
        # The names of unread columns let it suggest one, and take one away from its dot.
        y = dict.fromkeys(choice.offered) | x
    return state_of(
        x if formula is None else formula, y, request.intercept, request.degree,
        weights=None if are_counts else weights, counts=weights if are_counts else None, scope={},
        compile_from_cells=max(1, _COMPILE_FROM_CELLS - cells_before),
    )  # fmt: skip


def _check_weights(weights: Column, rows_before: int, *, are_counts: bool) -> None:
    """Here, because `lm` would give the index within a chunk."""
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
