"""What a check judges: our variants, or anyone's function."""

import contextlib
import math
import numbers
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cache, cached_property, partial

import numpy as np

import linreg
from linreg.columns import Floats
from linreg.inputs import complete_rows
from linreg.variants import Variant
from parity.referee.truth import kind_of
from parity.report.results import Finding, Outcome
from parity.rules import Differs
from parity.suite import conventions
from parity.suite.cases import RAISED, BaseCase, Case, stored_cases
from parity.suite.loading import Regression, load

# By quantity, the value under its own name and under scipy's; or else what was raised.
Reply = dict[str, list[float]] | BaseException

# The names in scipy's LinregressResult.
_ALIASES = {
    "r": "rvalue",
    "slope_p": "pvalue",
    "slope_se": "stderr",
    "intercept_se": "intercept_stderr",
}
# linreg promises exact zeros for constant y: a slope of 1e-17 would be a false finding.
_EXACT_FOR_CONSTANT_Y = ("slope", "ssr", "mse", "slope_se", "intercept_se")


class Subject:
    """Anyone's regression. What it gives on any data, it owes on all data."""

    is_ours = False

    def __init__(self, name: str, function: Regression, address: str | None = None) -> None:
        self.name, self.function = name, function
        self.address = address  # loads it again

    def takes(self, case: BaseCase) -> bool:
        return True

    def run(self, case: BaseCase) -> Outcome:
        return self.run_all([case])[0]

    def run_all(self, cases: Sequence[BaseCase]) -> list[Outcome]:
        usual = self._usual
        replies = [self._ask(case) for case in cases]
        usual |= _given_in(replies) - {"n_dropped"}  # it may come only with dropped rows
        return [self._outcome(case, reply) for case, reply in zip(cases, replies, strict=True)]

    def judge(self, case: BaseCase, name: str, value: float) -> Finding:
        return case.judge(name, value)

    @cached_property
    def _usual(self) -> set[str]:
        """Asked on easy data, since one hard case alone can't show what was left out."""
        return _given_in(map(self._ask, self._easy_cases()))

    def _easy_cases(self) -> Sequence[BaseCase]:
        return _easy_lines()

    def _values(self, case: BaseCase) -> dict[str, list[float]]:
        return _quantities(self.function(case.x.copy(), case.y.copy()), case.truth.exact)

    def _ask(self, case: BaseCase) -> Reply:
        _ = case.truth  # a fault of the data must not pass for the subject's
        try:
            # What a candidate prints must not end up in our JSON.
            with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(sys.stderr):
                return self._values(case)
        except (Exception, SystemExit) as error:
            return error

    def _outcome(self, case: BaseCase, reply: Reply) -> Outcome:
        if isinstance(reply, BaseException):
            raised = " ".join(f"{type(reply).__name__}: {reply}".split())[:160]
            outcome = case.outcome({}, set(), raised)
        else:
            given = {
                name: max(
                    (self.judge(case, name, value) for value in values),
                    key=lambda finding: finding.verdict,
                )
                for name, values in reply.items()
            }
            outcome = case.outcome(given, self._usual, None)
        return outcome.excusing(partial(self._excuse, case, reply, outcome))

    def _excuse(self, case: BaseCase, reply: Reply, outcome: Outcome, name: str) -> Differs | None:
        if isinstance(reply, NotANumberError):
            return None
        return conventions.excuse_for(case, outcome, self._usual, name)


class OurVariant(Subject):
    """Held to linreg's own promises, which leave nothing to convention."""

    is_ours = True

    def __init__(self, variant: Variant) -> None:
        super().__init__(variant, partial(_all_quantities, variant))

    def judge(self, case: BaseCase, name: str, value: float) -> Finding:
        is_ruled = not case.truth.exact["syy"].value and name in _EXACT_FOR_CONSTANT_Y
        return case.judge(name, value, to_the_bit=is_ruled or self.name == "precise")

    @cached_property
    def _usual(self) -> set[str]:
        return set(self._easy_cases()[0].truth.kinds)

    def _excuse(self, case: BaseCase, reply: Reply, outcome: Outcome, name: str) -> Differs | None:
        if name == RAISED:
            may_refuse = isinstance(reply, linreg.DataError) and self.name != "precise"
        else:
            may_refuse = name in outcome.absent and name.endswith(("predicted", "_lower", "_upper"))
        is_extreme = isinstance(case, Case) and case.truth.has_extreme_squares
        return conventions.OUT_OF_RANGE if may_refuse and is_extreme else None


class NotANumberError(TypeError):
    pass


def our_variants() -> list[Subject]:
    return [OurVariant(name) for name in linreg.VARIANTS]


def load_candidate(address: str, kind: type[Subject] = Subject) -> Subject:
    return kind(address, *load(address))


@cache
def _easy_lines() -> list[Case]:
    return stored_cases(["article", "iris"])


def _given_in(replies: Iterable[Reply]) -> set[str]:
    return {kind_of(name) for reply in replies if isinstance(reply, dict) for name in reply}


def _all_quantities(variant: Variant, x: Floats, y: Floats) -> dict[str, float]:
    fit = linreg.fit(x, y, variant=variant)
    at = complete_rows(x, y)[0].max()
    values = fit.as_dict()
    # A coefficient that float64 can't hold has no interval and predicts nothing.
    if not np.isinf([fit.slope, fit.slope_se, fit.intercept, fit.intercept_se]).any():
        values |= fit.confint().as_dict()
    with contextlib.suppress(linreg.DataError):
        for kind in ("confidence", "prediction"):
            values["predicted"], values[f"{kind}_lower"], values[f"{kind}_upper"] = fit.predict(
                at, kind
            )
    return values


def _quantities(result: object, names: Iterable[str]) -> dict[str, list[float]]:
    quantities: dict[str, list[float]] = {}
    for name in names:
        for key in filter(None, (name, _ALIASES.get(name))):
            value = result.get(key) if isinstance(result, Mapping) else getattr(result, key, None)
            if value is not None and not callable(value):  # a method, such as a Series' cov
                quantities.setdefault(name, []).append(as_float(key, value))
    return quantities


def as_float(name: str, value: object) -> float:
    array = np.asarray(value)
    is_number = isinstance(value, numbers.Real | Decimal) or array.dtype.kind in "fiu"
    if array.size != 1 or not is_number or isinstance(value, bool):
        raise NotANumberError(f"its {name} is {value!r:.40}, not a number")
    return math.nan if np.ma.is_masked(value) else float(array.item())
