"""The datasets of `--models`: x is the whole model matrix, with its column of ones."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from linreg.data.columns import Floats
from parity.errors import ParityError
from parity.referee.regression.least_squares import require_rows
from parity.referee.regression.linear import SingularError, exact_model
from parity.referee.regression.model_truth import ModelTruth
from parity.report.text import printable
from parity.suite import nist
from parity.suite.cases import BaseCase, Origin, stored_entries, stored_table
from parity.suite.recipe import ModelRecipe

if TYPE_CHECKING:
    from linreg.io import ReadOptions

INTERCEPT = "Intercept"


@dataclass(frozen=True, eq=False)
class ModelCase(BaseCase):
    names: Sequence[str] = ()  # of the terms; else they are numbered
    row_weights: dict[str, Floats] = field(default_factory=dict)  # "weights" or "counts"

    @property
    def terms(self) -> Sequence[str]:
        return self.names or [str(index) for index in range(self.x.shape[1])]

    @property
    def has_intercept(self) -> bool:
        return bool((self.x == 1).all(axis=0).any())

    @property
    def keywords(self) -> dict[str, Floats]:
        return self.row_weights

    @property
    def fewest_rows(self) -> int:
        return len(self.terms) + 1

    @cached_property
    def truth(self) -> ModelTruth:
        try:
            return self._truth(has_intercept=self.has_intercept)
        except SingularError as error:
            raise ParityError(
                f"the term {self.terms[error.column]!r} is zero or exactly a combination of "
                "those before it, so the model has no single answer; leave it out"
            ) from None

    @cached_property
    def centred_truth(self) -> ModelTruth | None:
        """The answers with R² and F centred, if the columns combine to a constant."""
        try:
            return self._truth(has_intercept=True)
        except ParityError:  # `truth` has refused any other fault of the data
            return None

    def _truth(self, *, has_intercept: bool) -> ModelTruth:
        weights = {name: column.data for name, column in self.row_weights.items()}
        columns = [column.data for column in self.x.T]
        model = exact_model(columns, self.y.data, has_intercept=has_intercept, **weights)
        return ModelTruth(model, self.terms)

    def without_rows(self, rows: slice) -> Self:
        kept = {name: np.delete(column, rows) for name, column in self.row_weights.items()}
        return replace(super().without_rows(rows), row_weights=kept)


def stored_models(only: Sequence[str] = ()) -> list[ModelCase]:
    return [
        replace(_stored_model(name, entry), about=entry["about"], glm_faults=faults)
        for name, entry, faults in stored_entries("models.toml", only)
    ]


def model_from_file(
    path: str, xs: Sequence[str], y: str | None, options: "ReadOptions"
) -> ModelCase:
    """y on an intercept and the columns `xs`, in the complete rows."""
    from linreg.io import open_table

    if not (xs and y):
        raise ParityError("--models with --data needs -y, and -x for each predictor")
    rows, parts = 0, [np.empty((0, len(xs) + 1))]
    with open_table(path, (*xs, y), options) as table:
        chosen = [table.find(name) for name in (*xs, y)]
        *names, response = labels = [INTERCEPT, *(printable(column.name) for column in chosen)]
        for name in (label for label in labels if labels.count(label) > 1):
            raise ParityError(f"the model would have {name!r} twice")
        if chosen[-1].kind == "dates":
            raise ParityError(f"{response!r} holds dates, which work only as x")
        for columns in table.chunks(chosen):
            block = np.column_stack([column.values for column in columns])
            rows += len(block)
            require_rows(rows)
            parts.append(block[~np.isnan(block).any(axis=1)])
    cells = np.concatenate(parts)
    about = f"{response} on {', '.join(names[1:])}: {len(cells)} complete rows of {rows}"
    x = np.column_stack([np.ones(len(cells)), cells[:, :-1]])
    return ModelCase(Path(path).name, x, cells[:, -1], about, origin=Origin.USER, names=names)


def _stored_model(name: str, entry: dict[str, Any]) -> ModelCase:
    if "recipe" in entry:
        recipe = ModelRecipe(**entry["recipe"])
        return ModelCase(name, *recipe.columns(), origin=Origin.STORED, recipe=recipe)
    table = (
        nist.read(entry["nist"]).columns if "nist" in entry else stored_table(f"models/{name}.csv")
    )
    columns = {title: np.array(list(map(float, cells))) for title, cells in table.items()}
    y = columns.pop("y")
    weights: dict[str, Floats] = {
        title: columns.pop(title) for title in ("weights", "counts") if title in columns
    }
    for power in range(2, entry.get("degree", 1) + 1):  # rounded once, so alike on all processors
        columns[f"x^{power}"] = np.array([float(Fraction(x) ** power) for x in columns["x"]])
    if entry.get("intercept", True):
        columns = {INTERCEPT: np.ones(len(y))} | columns
    x = np.column_stack(list(columns.values()))
    return ModelCase(name, x, y, origin=Origin.STORED, names=list(columns), row_weights=weights)
