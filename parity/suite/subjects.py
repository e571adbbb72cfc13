"""What a check judges: our variants, or anyone's function."""

import contextlib
import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial

import numpy as np

import linreg
from linreg.data.columns import Floats
from linreg.data.converting import complete_rows
from linreg.line.variants import Variant
from parity.referee.regression.truth import kind_of
from parity.report.results import Finding, Outcome, Verdict
from parity.report.text import printable
from parity.rules import Differs
from parity.suite import conventions
from parity.suite.candidate import Candidate, TimedOutError
from parity.suite.cases import DIED, RAISED, BaseCase, Case, Origin, stored_cases
from parity.suite.replies import Died, Fields, InProcess, Raised, Regression, Reply, Request

# linreg promises exact zeros for constant y: a slope of 1e-17 would be a false finding.
_EXACT_FOR_CONSTANT_Y = ("slope", "ssr", "mse", "slope_se", "intercept_se")


class Subject:
    """Anyone's regression. What it gives on any data, it owes on all data."""

    is_ours = False

    def __init__(self, name: str, function: Regression | Candidate) -> None:
        self.name = name
        self._runner = function if isinstance(function, Candidate) else InProcess(function)
        self.address = function.address if isinstance(function, Candidate) else None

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

    def _request(self, case: BaseCase) -> Request:
        return Request(case.x, case.y, case.keywords, list(case.truth.exact))

    def _by_quantity(self, case: BaseCase, fields: Fields) -> Fields:
        return fields

    def _ask(self, case: BaseCase) -> Reply:
        _ = case.truth  # a fault of the data must not pass for the subject's
        try:
            reply = self._runner.ask(self._request(case))
        except TimedOutError as error:
            raise TimedOutError(f"on {_described(case)}, {error}") from None
        return self._by_quantity(case, reply) if isinstance(reply, dict) else reply

    def _outcome(self, case: BaseCase, reply: Reply) -> Outcome:
        if isinstance(reply, Died):  # no convention excuses that
            return Outcome({DIED: Finding(math.nan, Verdict.DIED, text=reply.text)})
        if isinstance(reply, Raised):
            outcome = case.outcome({}, set(), reply.text)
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
        if isinstance(reply, Raised) and not reply.may_be_refusal:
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
            may_refuse = is_data_error(reply) and self.name != "precise"
        else:
            may_refuse = name in outcome.absent and name.endswith(("predicted", "_lower", "_upper"))
        is_extreme = isinstance(case, Case) and case.truth.has_extreme_squares
        return conventions.OUT_OF_RANGE if may_refuse and is_extreme else None


def is_data_error(reply: Reply) -> bool:
    """Tell whether `linreg` refused the data, as opposed to failing on it."""
    return isinstance(reply, Raised) and isinstance(reply.error, linreg.DataError)


def our_variants() -> list[Subject]:
    return [OurVariant(name) for name in linreg.VARIANTS]


@cache
def _easy_lines() -> list[Case]:
    return stored_cases(["article", "iris"])


def _described(case: BaseCase) -> str:
    """Name a dataset, or give its rows if a hunt made it up."""
    if case.origin == Origin.GENERATED:
        columns = {"x": case.x, "y": case.y} | case.keywords
        return " and ".join(f"{name} = {column.tolist()}" for name, column in columns.items())
    return f"{printable(case.name)} ({len(case.y)} rows)"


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
