"""Say of each value of a linear model whether it is right, by the same rules as for a line."""

import math
from collections.abc import Sequence
from functools import cached_property

from parity.referee.regression.allowance import Allowances, is_determined, model_allowances
from parity.referee.regression.distributions import Real, mp, upper_tail_of_f
from parity.referee.regression.exact_values import exact_ratio
from parity.referee.regression.least_squares import ExactModel, by_term
from parity.referee.regression.truth import SignificanceTest, Truth
from parity.referee.regression.zeros import model_zero_sizes

_DECISIVE_F = 1000
_F_TEST = SignificanceTest("f", "f_p", "r_squared", "mse")


class ModelTruth(Truth):
    """The exact answers for a linear model, and the verdict on any other answer."""

    def __init__(self, model: ExactModel, terms: Sequence[str]) -> None:
        self.terms = terms
        exact = {
            **by_term(terms, coef=model.coef, se=model.se, t=model.t, p=model.p),
            "n": exact_ratio(model.n),
            "df_resid": exact_ratio(model.df_resid),
            "ssr": model.ssr,
            "mse": model.mse,
            "r_squared": model.r_squared,
            "adj_r_squared": model.adj_r_squared,
            "f": model.f,
            "f_p": model.f_p,
            **by_term(terms, lower=model.lower, upper=model.upper, vcov=model.vcov),
        }
        t_tests = [
            SignificanceTest(f"t[{term}]", f"p[{term}]", f"coef[{term}]", f"se[{term}]")
            for term in terms
        ]
        super().__init__(model, exact, [*t_tests, _F_TEST])

    @cached_property
    def allowed(self) -> Allowances:
        """The model's allowances."""
        return model_allowances(self.model, self.terms)

    @cached_property
    def is_determined(self) -> bool:
        """Whether float64 can tell the columns apart. If not, any value is allowed."""
        return is_determined(self.model)

    def suits_normal_equations(self, name: str, value: float) -> bool:
        """Return whether solving the normal equations in float64 could give this value or NaN."""
        if math.isnan(value):
            return not is_determined(self.model, by_normal_equations=True)
        low, high = self._allowed_to_normal_equations.get(name, (math.nan, math.nan))
        return float(low) <= value <= float(high)

    def _is_decisive_enough(self, name: str, value: float) -> bool:
        if self.tests[name] != _F_TEST:
            return super()._is_decisive_enough(name, value)
        if name in self.undefined:
            return True
        if name == _F_TEST.statistic:
            return value >= _DECISIVE_F
        largest_p = upper_tail_of_f(mp.mpf(_DECISIVE_F), self.model.df_model, self.model.df_resid)
        return bool(0 <= value <= largest_p)

    @cached_property
    def _allowed_to_normal_equations(self) -> Allowances:
        return model_allowances(self.model, self.terms, by_normal_equations=True)

    @cached_property
    def _zero_sizes(self) -> dict[str, Real]:
        return model_zero_sizes(self.model, self.terms)
