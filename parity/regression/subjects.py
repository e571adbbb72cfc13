"""What a check judges: our variants, or anyone's function."""

import contextlib
import importlib
import numbers
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np

import linreg
from linreg.inputs import Floats, complete_rows
from linreg.variants import Variant
from parity.errors import ParityError
from parity.regression.cases import Case
from parity.regression.verdicts import Judgement, Truth, Verdict

# The names in scipy's LinregressResult.
_ALIASES = {
    "r": "rvalue",
    "slope_p": "pvalue",
    "slope_se": "stderr",
    "intercept_se": "intercept_stderr",
}
_OPEN_ON_A_PERFECT_FIT = ("slope_t", "slope_p", "intercept_t", "intercept_p")
RAISED = "raised"  # stands among the quantities' names for an exception


@dataclass(frozen=True)
class Outcome:
    """What one subject did on one case."""

    judgements: dict[str, Judgement]
    raised: str | None = None
    excused: frozenset[str] = field(default_factory=frozenset)  # reported, but never failing

    @property
    def faults(self) -> list[str]:
        """What is not right, worst first, whether or not it is excused."""
        failing = [name for name, each in self.judgements.items() if each.verdict.fails]
        failing.sort(
            key=lambda name: (
                -self.judgements[name].verdict,
                name.endswith(("_t", "_p", "_lower", "_upper")),  # causes before their effects
                name != "slope",
                self.judgements[name].digits or 0,
            )
        )
        return failing + [RAISED] * (self.raised is not None)

    @property
    def failures(self) -> list[str]:
        return [name for name in self.faults if name not in self.excused]

    @property
    def verdict(self) -> Verdict:
        """The worst. Undecidable values are counted apart, unless there are no others."""
        verdicts = {each.verdict for each in self.judgements.values()}
        if self.raised is not None:
            return Verdict.WRONG
        return max(verdicts - {Verdict.UNDECIDABLE}, default=Verdict.UNDECIDABLE)

    @property
    def decidable(self) -> dict[str, Judgement]:
        return {
            name: each
            for name, each in self.judgements.items()
            if each.verdict != Verdict.UNDECIDABLE
        }

    @property
    def digits(self) -> float | None:
        """The fewest correct digits of any quantity."""
        return min(
            (each.digits for each in self.decidable.values() if each.digits is not None),
            default=None,
        )


@dataclass(frozen=True)
class Subject:
    name: str
    function: Callable[[Floats, Floats], Any]
    is_ours: bool = False

    def run(self, case: Case) -> Outcome:
        truth = case.truth
        try:
            # What a candidate prints must not end up in our JSON.
            with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(sys.stderr):
                values = _quantities(self.function(case.x.copy(), case.y.copy()), truth)
        except (Exception, SystemExit) as error:
            may_refuse = truth.has_extreme_squares and isinstance(error, linreg.DataError)
            excused = {RAISED} if may_refuse and self.name != "precise" else self._excused(truth)
            return Outcome(
                {}, " ".join(f"{type(error).__name__}: {error}".split())[:160], frozenset(excused)
            )
        to_the_bit = self.is_ours and self.name == "precise"
        judgements = {
            name: truth.judge(name, value, to_the_bit=to_the_bit) for name, value in values.items()
        }
        return Outcome(judgements, None, frozenset(self._excused(truth)))

    def _excused(self, truth: Truth) -> set[str]:
        if self.is_ours:
            return set()
        if truth.is_odd:
            return {RAISED, *truth.exact}
        return set() if truth.sample.ssr else {RAISED, *_OPEN_ON_A_PERFECT_FIT}


def our_variants() -> list[Subject]:
    return [Subject(name, partial(_all_quantities, name), is_ours=True) for name in linreg.VARIANTS]


def load_candidate(spec: str) -> Subject:
    module, _, name = spec.rpartition(":")
    if not module or not name:
        raise ParityError(
            f"--candidate takes MODULE:FUNCTION, such as scipy.stats:linregress, not {spec!r}"
        )
    file = Path(module) if module.endswith(".py") else None
    sys.path.insert(0, str(file.parent.resolve() if file else Path.cwd()))
    try:
        with contextlib.redirect_stdout(sys.stderr):
            function: Any = reduce(
                getattr, name.split("."), importlib.import_module(file.stem if file else module)
            )
    except (Exception, SystemExit) as error:
        raise ParityError(f"can't load {spec}: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise ParityError(f"{spec} is not a function")
    return Subject(spec, function)


def _all_quantities(variant: Variant, x: Floats, y: Floats) -> dict[str, float]:
    fit = linreg.fit(x, y, variant=variant)
    at = complete_rows(x, y)[0].max()
    found = fit.as_dict()
    # A coefficient that float64 can't hold has no interval and predicts nothing.
    if not np.isinf([fit.slope, fit.slope_se, fit.intercept, fit.intercept_se]).any():
        found |= fit.confint().as_dict()
    with contextlib.suppress(linreg.DataError):
        for kind in ("confidence", "prediction"):
            found["predicted"], found[f"{kind}_lower"], found[f"{kind}_upper"] = fit.predict(
                at, kind
            )
    return found


def _quantities(result: Any, truth: Truth) -> dict[str, float]:
    def look_up(name: str) -> Any:
        return result.get(name) if isinstance(result, Mapping) else getattr(result, name, None)

    found = {}
    for name in truth.exact:
        value = look_up(name)
        if value is None and name in _ALIASES:
            value = look_up(_ALIASES[name])
        if value is None or callable(value):  # a method, such as a pandas Series' cov
            continue
        if not isinstance(value, numbers.Real | Decimal) and (
            np.size(value) != 1 or np.asarray(value).dtype.kind not in "fiu"
        ):
            raise TypeError(f"its {name} is {value!r:.40}, not a number")
        found[name] = float(np.asarray(value).item())
    return found
