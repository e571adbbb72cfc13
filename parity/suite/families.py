"""What differs between the two families of cases: lines, and the models of `--models`."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from parity.report.results import Outcome
from parity.rules import Differs
from parity.suite import conventions, generators, user_data
from parity.suite.cases import Case, stored_lines, stored_models
from parity.suite.quantities import by_quantity
from parity.suite.recipes import RowRecipe, long_model, long_rows
from parity.suite.releases import Release
from parity.suite.replies import model_fields
from parity.values.kinds import with_missing

if TYPE_CHECKING:
    from linreg.io import ReadOptions


@dataclass(frozen=True, kw_only=True)
class CaseFamily:
    """Where one family's cases come from, what is forgiven on them, and how GLM.jl is asked."""

    stored: Callable[[Sequence[str]], list[Case]]  # the cases of these names, or all for none
    from_file: Callable[[str, Sequence[str], str | None, "ReadOptions"], Case]
    from_arrays: Callable[[object, object, Mapping[str, object]], list[Case]]
    generated: Callable[[int, int], list[Case]]  # from a seed, and the number wanted
    longest: RowRecipe  # too slow for a check, so only a hunt tries it
    easy_names: Sequence[str]

    excuse_for: Callable[[Case, Outcome, Set[str], str], Differs | None]

    glm_files: Mapping[Release, str]
    glm_inputs: Callable[[Case], tuple[object, ...]]
    glm_subjects: Sequence[str]
    glm_values: Callable[[Case, dict[str, Any]], dict[str, float]]  # one fit, by quantity
    recordings_folder: str  # within the fixtures' recordings

    @cached_property
    def easy_cases(self) -> list[Case]:
        """The stored cases on which any regression gives all that it can."""
        return self.stored(self.easy_names)


def _line_inputs(case: Case) -> tuple[object, ...]:
    """Return x and y, with Julia's `missing` for each NaN."""
    return tuple(with_missing(column, np.isnan(column)) for column in (case.x, case.y))


def _model_inputs(case: Case) -> tuple[object, ...]:
    """Return the model matrix and y, then any counts, then any precisions."""
    if "weights" in case.row_weights:
        return (case.x, case.y, case.row_weights.get("counts"), case.row_weights["weights"])
    return tuple(case.arguments.values())


def _model_numbers(case: Case, fit: dict[str, Any]) -> dict[str, float]:
    """Return one number for each quantity in GLM.jl's fit: of `vcov`, the upper triangle's."""
    given = by_quantity(model_fields(fit, len(case.terms)), case.terms)
    return {name: numbers[0] for name, numbers in given.items()}


LINES = CaseFamily(
    stored=stored_lines,
    from_file=user_data.line_from_file,
    from_arrays=user_data.lines_from_arrays,
    generated=generators.generated_lines,
    longest=RowRecipe(long_rows, rows=200_003),
    easy_names=("article", "iris"),
    excuse_for=conventions.excuse_for_line,
    glm_files=dict.fromkeys(Release, "glm.jl"),
    glm_inputs=_line_inputs,
    glm_subjects=("GLM.jl",),
    glm_values=lambda case, fit: fit,
    recordings_folder=".",
)

MODELS = CaseFamily(
    stored=stored_models,
    from_file=user_data.model_from_file,
    from_arrays=user_data.models_from_arrays,
    generated=generators.generated_models,
    longest=RowRecipe(long_model, rows=70_001),
    easy_names=("factors", "plain"),
    excuse_for=conventions.excuse_for_model,
    glm_files={Release.ONE: "glm_models.jl", Release.TWO: "glm2_models.jl"},
    glm_inputs=_model_inputs,
    glm_subjects=("GLM.jl", "GLM.jl dropcollinear=false"),
    glm_values=_model_numbers,
    recordings_folder="models",
)


def family_of(case: Case) -> CaseFamily:
    """Return the family that a case belongs to."""
    return MODELS if case.is_model else LINES
