"""The datasets that a check runs on: ours, or the user's."""

import csv
import difflib
import enum
import hashlib
import math
import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np

from linreg.data.columns import Floats
from linreg.data.converting import complete_rows
from parity.errors import ParityError
from parity.referee.regression.least_squares import require_rows
from parity.referee.regression.truth import COEFFICIENTS, BaseTruth, Truth, kind_of
from parity.report.results import Finding, Outcome, Row, Verdict
from parity.rules import Differs
from parity.suite.recipe import Recipe

if TYPE_CHECKING:
    from linreg.io import ReadOptions

_PACKAGE = Path(__file__).resolve().parent.parent
# In a wheel the fixtures sit inside the package, because the name `fixtures` is taken.
FIXTURES = (
    _PACKAGE / "_fixtures" if (_PACKAGE / "_fixtures").is_dir() else _PACKAGE.parent / "fixtures"
)
RAISED = "raised"  # stands among the quantities' names for an exception
DIED = "died"  # and this for a process that ended with no answer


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
    only_if: Literal["dropped", "rounding", "large t"] | None = None  # the evidence, for a model


@dataclass(frozen=True, eq=False)
class BaseCase(ABC):
    name: str
    x: Floats
    y: Floats
    about: str = ""
    glm_faults: Sequence[Fault] = ()
    origin: Origin = Origin.GENERATED
    recipe: Recipe | None = None

    @cached_property
    @abstractmethod
    def truth(self) -> BaseTruth: ...

    @property
    @abstractmethod
    def fewest_rows(self) -> int:
        """That leave a degree of freedom."""

    @property
    def keywords(self) -> dict[str, Floats]:
        """Further columns, which a subject gets by name."""
        return {}

    @cached_property
    def fingerprint(self) -> str:
        rows = np.concatenate([self.x.ravel(), self.y, *self.keywords.values()]).astype("<f8")
        return hashlib.sha256(rows.tobytes() + "".join(self.keywords).encode()).hexdigest()[:16]

    def judge(self, name: str, value: float, *, to_the_bit: bool = False) -> Finding:
        far_off_fails = self.origin != Origin.GENERATED
        return self.truth.judge(name, value, to_the_bit=to_the_bit, far_off_fails=far_off_fails)

    def outcome(self, given: Mapping[str, Finding], owed: Set[str], raised: str | None) -> Outcome:
        findings = dict(given)
        if raised is not None:
            findings[RAISED] = Finding(math.nan, Verdict.RAISED, text=raised)
        for name in self.truth.exact:
            if kind_of(name) in owed and name not in given:
                priority = kind_of(name) not in COEFFICIENTS
                findings[name] = Finding(
                    math.nan, Verdict.ABSENT, priority=priority, text="not given"
                )
        return Outcome(findings)

    def row(self, outcomes: dict[str, Outcome]) -> Row:
        exact = {name: value.nearest for name, value in self.truth.exact.items()}
        keys = {
            "data": self.fingerprint,
            "glm_fault": " ".join(fault.rule.reason for fault in self.glm_faults) or None,
        }
        return Row(self.name, self.about, outcomes, exact, json_keys=keys)

    def with_rows(self, x: Floats, y: Floats) -> Self:
        return replace(self, x=x, y=y, recipe=None)

    def without_rows(self, rows: slice) -> Self:
        return self.with_rows(np.delete(self.x, rows, axis=0), np.delete(self.y, rows))

    def with_recipe(self, recipe: Recipe) -> Self:
        x, y = recipe.columns()
        return replace(self, x=x, y=y, recipe=recipe)


class Case(BaseCase):
    """A line through x and y."""

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.x.data, self.y.data)  # memoryviews give Python floats, with no copy

    @property
    def fewest_rows(self) -> int:
        return 3


def stored_entries(
    file: str, only: Sequence[str]
) -> Iterator[tuple[str, dict[str, Any], list[Fault]]]:
    """Each case of an index: its name, its entry and GLM.jl's declared faults."""
    index = tomllib.loads((FIXTURES / file).read_text("utf-8"))
    for name in set(only) - index["cases"].keys():
        close = difflib.get_close_matches(name, index["cases"]) or index["cases"]
        raise ParityError(f"there is no case {name!r}; try {', '.join(close)}")
    faults = {
        name: Fault(Differs(entry.pop("reason")), **entry)
        for name, entry in index["glm_faults"].items()
    }
    for name, entry in index["cases"].items():
        if not only or name in only:
            yield name, entry, [faults[fault] for fault in entry.get("glm_fault", "").split()]


def stored_cases(only: Sequence[str] = ()) -> list[Case]:
    cases = []
    for name, entry, faults in stored_entries("cases.toml", only):
        recipe = Recipe(**entry["recipe"]) if "recipe" in entry else None
        x, y = (
            recipe.columns()
            if recipe
            else _stored_columns(name, entry.get("x", "x"), entry.get("y", "y"))
        )
        cases.append(Case(name, x, y, entry["about"], faults, Origin.STORED, recipe))
    return cases


def case_from_file(path: str, x: str | None, y: str | None, options: "ReadOptions") -> Case:
    """Rows with a missing value are left out, since a right function may refuse them."""
    from linreg.io import open_table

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


def stored_table(file: str) -> dict[str, list[str]]:
    with (FIXTURES / file).open(encoding="utf-8", newline="") as lines:
        return {name: cells for name, *cells in zip(*csv.reader(lines), strict=True)}


def _stored_columns(name: str, x: str, y: str) -> tuple[Floats, Floats]:
    table = stored_table(f"cases/{name}.csv")
    xs, ys = (np.array([float(cell or "nan") for cell in table[column]]) for column in (x, y))
    return xs, ys
