"""Make cases of the user's data: a file for `--data`, or arrays for `assert_right`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from linreg.data.converting import as_pair, complete_rows
from parity.errors import ParityError
from parity.referee.regression.sums import require_rows
from parity.report.text import printable
from parity.suite.cases import INTERCEPT, Case, CaseOrigin

if TYPE_CHECKING:
    from linreg.io import ReadOptions


def line_from_file(
    path: str, x_names: Sequence[str], y_name: str | None, options: "ReadOptions"
) -> Case:
    """Return the line through two columns of a file. The reader chooses any that is not named.

    Rows with a missing value are left out, since a right function may refuse them.
    """
    from linreg.io import open_table

    if len(x_names) > 1:
        first, second, *_ = x_names
        raise ParityError(
            f"-x takes one value, but got {first!r} and {second!r}; add --models for several"
        )
    x_name = x_names[0] if x_names else None
    rows, parts = 0, [(np.empty(0), np.empty(0))]
    with open_table(path, (x_name, y_name), options) as table:
        chosen = table.choose_pair(x_name, y_name)
        for xs, ys in table.chunks(chosen):
            rows += len(xs.values)
            require_rows(rows)
            parts.append(complete_rows(xs.values, ys.values))
    x, y = map(np.concatenate, zip(*parts, strict=True))
    predictor, response = chosen
    about = f"{response.name} on {predictor.name}: {len(x)} complete rows of {rows}"
    return Case(Path(path).name, x, y, about, origin=CaseOrigin.USER)


def model_from_file(
    path: str, x_names: Sequence[str], y_name: str | None, options: "ReadOptions"
) -> Case:
    """Return the model of one column on an intercept and other columns, in the complete rows."""
    from linreg.io import open_table

    if not (x_names and y_name):
        raise ParityError("--models with --data needs -y, and -x for each predictor")
    rows, parts = 0, [np.empty((0, len(x_names) + 1))]
    with open_table(path, (*x_names, y_name), options) as table:
        chosen = [table.find(name) for name in (*x_names, y_name)]
        *predictors, response = [printable(column.name) for column in chosen]
        _require_distinct([INTERCEPT, *predictors, response])
        if chosen[-1].kind == "dates":
            raise ParityError(f"{response!r} holds dates, which work only as x")
        for columns in table.chunks(chosen):
            block = np.column_stack([column.values for column in columns])
            rows += len(block)
            require_rows(rows)
            parts.append(block[~np.isnan(block).any(axis=1)])
    cells = np.concatenate(parts)
    x, y = np.column_stack([np.ones(len(cells)), cells[:, :-1]]), cells[:, -1]
    about = f"{response} on {', '.join(predictors)}: {len(cells)} complete rows of {rows}"
    return Case(
        Path(path).name, x, y, about, origin=CaseOrigin.USER, column_names=[INTERCEPT, *predictors]
    )


def lines_from_arrays(x: object, y: object, row_weights: Mapping[str, object]) -> list[Case]:
    """Return the line through the complete rows and, if any are incomplete, that through all."""
    if row_weights:
        raise ParityError(f"assert_right takes {min(row_weights)} only with model=True")
    xs, ys = (column.values for column in as_pair(x, y))
    complete = Case("the complete rows", *complete_rows(xs, ys), origin=CaseOrigin.USER)
    if len(complete.x) == len(xs):
        return [complete]
    # A function may refuse missing values, but it must not misread them.
    return [complete, complete.with_rows(xs, ys)]


def models_from_arrays(x: object, y: object, row_weights: Mapping[str, object]) -> list[Case]:
    """Return one case: the model of y on the matrix x."""
    try:
        matrix, response = np.array(x, np.float64), np.array(y, np.float64)
        weights = {name: np.array(column, np.float64) for name, column in row_weights.items()}
    except (TypeError, ValueError) as error:
        raise ParityError(f"a model needs arrays of numbers: {error}") from None
    if matrix.ndim != 2 or any(column.ndim != 1 for column in (response, *weights.values())):
        raise ParityError("x must be the model matrix, and y, weights and counts single columns")
    return [Case("the rows", matrix, response, origin=CaseOrigin.USER, row_weights=weights)]


def _require_distinct(names: Sequence[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ParityError(f"the model would have {name!r} twice")
