"""The datasets that a check runs on: ours, or the user's."""

import csv
import difflib
import enum
import hashlib
import math
import tomllib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from linreg.columns import Floats
from linreg.inputs import complete_rows
from parity.errors import ParityError
from parity.referee.least_squares import require_rows
from parity.referee.truth import Truth
from parity.report.results import Finding, Outcome, Row, Verdict
from parity.rules import Differs
from parity.suite.recipe import Recipe

if TYPE_CHECKING:
    from linreg.tables import ReadOptions

_PACKAGE = Path(__file__).resolve().parent.parent
# In a wheel the fixtures sit inside the package, because the name `fixtures` is taken.
FIXTURES = (
    _PACKAGE / "_fixtures" if (_PACKAGE / "_fixtures").is_dir() else _PACKAGE.parent / "fixtures"
)
RAISED = "raised"  # stands among the quantities' names for an exception


class Origin(enum.Enum):
    STORED = enum.auto()
    USER = enum.auto()
    GENERATED = enum.auto()  # may be too ill-conditioned for any float64 algorithm


class Fault(NamedTuple):
    """A known fault of GLM.jl, with what it explains. The names may hold wildcards."""

    rule: Differs
    spoils: Sequence[str] = ()  # may be wrong
    blurs: Sequence[str] = ()  # may lose digits
    raises: str | None = None
    withholds: Sequence[str] = ()  # may be absent, once that is raised


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    x: Floats
    y: Floats
    about: str = ""
    glm_fault: Fault | None = None
    origin: Origin = Origin.GENERATED
    recipe: Recipe | None = None

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.x.data, self.y.data)  # memoryviews give Python floats, with no copy

    @cached_property
    def fingerprint(self) -> str:
        rows = np.concatenate([self.x, self.y]).astype("<f8")
        return hashlib.sha256(rows.data).hexdigest()[:16]

    def judge(self, name: str, value: float, *, to_the_bit: bool = False) -> Finding:
        far_off_fails = self.origin != Origin.GENERATED
        return self.truth.judge(name, value, to_the_bit=to_the_bit, far_off_fails=far_off_fails)

    def outcome(self, given: Mapping[str, Finding], owed: Set[str], raised: str | None) -> Outcome:
        findings = dict(given)
        if raised is not None:
            findings[RAISED] = Finding(math.nan, Verdict.RAISED, text=raised)
        for name in self.truth.exact:
            if name in owed and name not in given:
                findings[name] = Finding(
                    math.nan, Verdict.ABSENT, priority=name != "slope", text="not given"
                )
        return Outcome(findings)

    def row(self, outcomes: dict[str, Outcome]) -> Row:
        exact = {name: each.nearest for name, each in self.truth.exact.items()}
        keys = {
            "data": self.fingerprint,
            "glm_fault": self.glm_fault and self.glm_fault.rule.reason,
        }
        return Row(self.name, self.about, outcomes, exact, json_keys=keys)

    def with_rows(self, x: Floats, y: Floats) -> "Case":
        return replace(self, x=x, y=y, recipe=None)

    def with_recipe(self, recipe: Recipe) -> "Case":
        x, y = recipe.columns()
        return replace(self, x=x, y=y, recipe=recipe)


def stored_cases(only: Sequence[str] = ()) -> list[Case]:
    index = tomllib.loads((FIXTURES / "cases.toml").read_text("utf-8"))
    for name in set(only) - index["cases"].keys():
        close = difflib.get_close_matches(name, index["cases"]) or index["cases"]
        raise ParityError(f"there is no case {name!r}; try {', '.join(close)}")
    faults = {
        name: Fault(Differs(entry.pop("reason")), **entry)
        for name, entry in index["glm_faults"].items()
    }
    cases = []
    for name, entry in index["cases"].items():
        if only and name not in only:
            continue
        recipe = Recipe(**entry["recipe"]) if "recipe" in entry else None
        x, y = (
            recipe.columns()
            if recipe
            else _stored_columns(name, entry.get("x", "x"), entry.get("y", "y"))
        )
        fault = faults[entry["glm_fault"]] if "glm_fault" in entry else None
        cases.append(Case(name, x, y, entry["about"], fault, Origin.STORED, recipe))
    return cases


def case_from_file(path: str, x: str | None, y: str | None, options: "ReadOptions") -> Case:
    """Rows with a missing value are left out, since a right function may refuse them."""
    from linreg.tables import open_table

    rows, parts = 0, [(np.empty(0), np.empty(0))]
    with open_table(path, (x, y), options) as table:
        chosen = table.choose_pair(x, y)
        for xs, ys in table.chunks(chosen):
            rows += len(xs.values)
            require_rows(rows)
            parts.append(complete_rows(xs.values, ys.values))
    all_x, all_y = map(np.concatenate, zip(*parts, strict=True))
    about = f"{chosen[1].name} on {chosen[0].name}: {len(all_x)} complete rows of {rows}"
    return Case(Path(path).name, all_x, all_y, about, origin=Origin.USER)


def _stored_columns(name: str, x: str, y: str) -> tuple[Floats, Floats]:
    with (FIXTURES / "cases" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    xs, ys = (np.array([float(row[column] or "nan") for row in rows]) for column in (x, y))
    return xs, ys
