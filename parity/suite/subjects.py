"""Run a regression on cases and judge its replies. It may be anyone's, or one of linreg's."""

import contextlib
import math
from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

import linreg
from linreg.data.columns import Floats
from linreg.data.converting import complete_rows
from linreg.line.variants import Variant
from parity.errors import TimedOutError
from parity.referee.regression.truth import kind_of
from parity.report.results import Finding, Outcome, Verdict
from parity.report.text import printable
from parity.rules import Differs
from parity.suite.candidate import Candidate
from parity.suite.cases import Case, CaseOrigin
from parity.suite.conventions import OUT_OF_RANGE
from parity.suite.families import family_of
from parity.suite.quantities import DIED, RAISED, by_quantity
from parity.suite.replies import Died, InProcess, Raised, Regression, RegressionCall, Reply

# linreg promises exact zeros for constant y: a slope of 1e-17 would be a false finding.
_EXACT_FOR_CONSTANT_Y = ("slope", "ssr", "mse", "slope_se", "intercept_se")


class Subject:
    """A regression to judge, on lines or on models. What it gives on any data, it owes on all."""

    def __init__(self, name: str, function: Regression | Candidate) -> None:
        self.name = name
        self.address = function.address if isinstance(function, Candidate) else None
        self._runner = function if isinstance(function, Candidate) else InProcess(function)
        self._owed: set[str] = set()  # kinds of quantity, such as `se` for `se[x]`
        self._has_run = False

    def takes(self, case: Case) -> bool:
        """Tell whether the function has a parameter for any weights or counts of the case."""
        return all(name in self._runner.parameters for name in case.row_weights)

    def run(self, case: Case) -> Outcome:
        """Return the function's outcome on one case."""
        (outcome,) = self.run_all([case])
        return outcome

    def run_all(self, cases: Sequence[Case]) -> list[Outcome]:
        """Return the function's outcome on each case."""
        if not self._has_run:
            # One hard case alone can't show what the function left out.
            self._owed = self._kinds_owed(family_of(cases[0]).easy_cases)
            self._has_run = True
        replies = [self._ask(case) for case in cases]
        self._owed |= _kinds_given(replies) - {"n_dropped"}  # it may come only with dropped rows
        return [self._outcome(case, reply) for case, reply in zip(cases, replies, strict=True)]

    def judge(self, case: Case, name: str, value: float) -> Finding:
        """Return the verdict on one value, by the standard that this subject is held to."""
        return case.judge(name, value)

    def _kinds_owed(self, easy_cases: Sequence[Case]) -> set[str]:
        """Return the kinds of quantity that the function owes from the start."""
        return _kinds_given(map(self._ask, easy_cases))

    def _ask(self, case: Case) -> Reply:
        """Call the function, and return its numbers by quantity, or how it failed."""
        # The truth comes first, so that a fault of the data can't pass for the subject's.
        call = RegressionCall(case.x, case.y, case.row_weights, list(case.truth.exact))
        try:
            reply = self._runner.ask(call)
        except TimedOutError as error:
            raise TimedOutError(f"on {_describe(case)}, {error}") from None
        return by_quantity(reply, case.terms) if isinstance(reply, dict) else reply

    def _outcome(self, case: Case, reply: Reply) -> Outcome:
        """Judge a reply, and excuse those of its faults that are allowed."""
        if isinstance(reply, Died):  # no convention excuses that
            return Outcome({DIED: Finding(math.nan, Verdict.DIED, text=reply.text)})
        if isinstance(reply, Raised):
            outcome = case.outcome({}, set(), reply.text)
        else:
            given = {name: self._judge_worst(case, name, values) for name, values in reply.items()}
            outcome = case.outcome(given, self._owed, None)
        return outcome.excusing(partial(self._excuse, case, reply, outcome))

    def _judge_worst(self, case: Case, name: str, values: Sequence[float]) -> Finding:
        """Return the worst verdict on a quantity, which a result may give under two names."""
        findings = (self.judge(case, name, value) for value in values)
        return max(findings, key=lambda finding: finding.verdict)

    def _excuse(self, case: Case, reply: Reply, outcome: Outcome, name: str) -> Differs | None:
        """Return why the fault in the quantity `name` is allowed, or None."""
        if isinstance(reply, Raised) and not reply.may_be_refusal:
            return None
        return family_of(case).excuse_for(case, outcome, self._owed, name)


class OurSubject(Subject):
    """One of linreg's regressions. It owes every quantity, and is held to linreg's promises."""

    def __init__(self, name: str, function: Regression, *, is_exact: bool) -> None:
        super().__init__(name, function)
        self._is_exact = is_exact

    def judge(self, case: Case, name: str, value: float) -> Finding:
        """Return the verdict on one value, to the bit wherever linreg promises that."""
        to_the_bit = self._is_exact or (
            name in _EXACT_FOR_CONSTANT_Y and not case.truth.exact["syy"].value
        )
        return case.judge(name, value, to_the_bit=to_the_bit)

    def _kinds_owed(self, easy_cases: Sequence[Case]) -> set[str]:
        return set(easy_cases[0].truth.kinds)

    def _excuse(self, case: Case, reply: Reply, outcome: Outcome, name: str) -> Differs | None:
        """Excuse only a refusal that linreg documents, and never a value."""
        is_refusal = isinstance(reply, Raised) and isinstance(reply.error, linreg.DataError)
        if case.is_model:  # `lm` may refuse columns that float64 can't tell apart, or no df
            return super()._excuse(case, reply, outcome, name) if is_refusal else None
        if name == RAISED:
            may_refuse = is_refusal and not self._is_exact
        else:
            may_refuse = name in outcome.absent and name.endswith(("predicted", "_lower", "_upper"))
        return OUT_OF_RANGE if may_refuse and case.line_truth.has_extreme_squares else None


def our_variants() -> list[Subject]:
    """Return a subject for each variant of `linreg.fit`."""
    return [
        OurSubject(variant, partial(_fit_line, variant), is_exact=variant == "precise")
        for variant in linreg.VARIANTS
    ]


def our_model() -> Subject:
    """Return `linreg.lm` as a subject."""
    return OurSubject("linreg.lm", _fit_model, is_exact=True)


def _fit_line(variant: Variant, x: Floats, y: Floats) -> dict[str, float]:
    """Return all that a variant gives, with its intervals and its predictions at the largest x."""
    fit = linreg.fit(x, y, variant=variant)
    complete_x, _ = complete_rows(x, y)
    values = fit.as_dict()
    # A coefficient that float64 can't hold has no interval and predicts nothing.
    if not np.isinf([fit.slope, fit.slope_se, fit.intercept, fit.intercept_se]).any():
        values |= fit.confint().as_dict()
    with contextlib.suppress(linreg.DataError):
        for kind in ("confidence", "prediction"):
            predicted, lower, upper = fit.predict(complete_x.max(), kind)
            values |= {"predicted": predicted, f"{kind}_lower": lower, f"{kind}_upper": upper}
    return values


def _fit_model(
    x: Floats, y: Floats, weights: Floats | None = None, counts: Floats | None = None
) -> object:
    """Call `linreg.lm` on a model matrix, taking a first column of ones for the intercept."""
    has_ones = bool((x[:, 0] == 1).all())
    predictors = x[:, 1:] if has_ones else x
    return linreg.lm(predictors, y, intercept=has_ones, weights=weights, counts=counts)


def _describe(case: Case) -> str:
    """Name a dataset, or give its rows if a hunt made it up."""
    if case.origin == CaseOrigin.GENERATED:
        return " and ".join(f"{name} = {array.tolist()}" for name, array in case.arguments.items())
    return f"{printable(case.name)} ({len(case.y)} rows)"


def _kinds_given(replies: Iterable[Reply]) -> set[str]:
    return {kind_of(name) for reply in replies if isinstance(reply, dict) for name in reply}
