"""The verdict on each value of a linear model, by the same rules as for a line."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from parity.referee.regression.allowance import is_determined, model_allowances
from parity.referee.regression.least_squares import LEVEL, approximate, exact_ratio
from parity.referee.regression.linear import ExactModel, by_term
from parity.referee.regression.student import Real, critical_t, mp, upper_tail_of_f
from parity.referee.regression.truth import BaseTruth, Test
from parity.referee.regression.zeros import model_zero_sizes

_DECISIVE_F = 1000


class ModelTruth(BaseTruth):
    def __init__(self, model: ExactModel, terms: Sequence[str]) -> None:
        self.model, self.terms = model, terms
        t = critical_t(LEVEL, model.df_resid) if model.df_resid else mp.nan
        spans = [(each.value, t * se.value) for each, se in zip(model.coef, model.se, strict=True)]
        self.exact = {
            **by_term(terms, coef=model.coef, se=model.se, t=model.t, p=model.p),
            "n": exact_ratio(Fraction(model.n)),
            "df_resid": exact_ratio(Fraction(model.df_resid)),
            "ssr": model.ssr,
            "mse": model.mse,
            "r_squared": model.r_squared,
            "adj_r_squared": model.adj_r_squared,
            "f": model.f,
            "f_p": model.f_p,
            **by_term(
                terms,
                lower=[approximate(centre - margin, margin) for centre, margin in spans],
                upper=[approximate(centre + margin, margin) for centre, margin in spans],
                vcov=model.vcov,
            ),
        }
        tests = [Test(f"t[{term}]", f"coef[{term}]", f"se[{term}]") for term in terms]
        self.tests = by_term(terms, t=tests, p=tests)
        self.tests["f"] = self.tests["f_p"] = Test("f", "r_squared", "mse")

    @cached_property
    def allowed(self) -> dict[str, tuple[Real, Real]]:
        return model_allowances(self.model, self.terms)

    @cached_property
    def is_determined(self) -> bool:
        return is_determined(self.model)

    def suits_a_perfect_fit(self, name: str, value: float) -> bool:
        if name not in ("f", "f_p"):
            return super().suits_a_perfect_fit(name, value)
        if not self._is_zero("ssr"):
            return False
        if math.isnan(value) or name in self.undefined:
            return True
        if name == "f":
            return value >= _DECISIVE_F
        model = self.model
        return bool(
            0 <= value <= upper_tail_of_f(mp.mpf(_DECISIVE_F), model.df_model, model.df_resid)
        )

    def suits_normal_equations(self, name: str, value: float) -> bool:
        """Whether their rounding can explain this value or, for a NaN, its absence."""
        if math.isnan(value):
            return not is_determined(self.model, by_normal_equations=True)
        low, high = self._allowed_to_normal_equations.get(name, (math.nan, math.nan))
        return float(low) <= value <= float(high)

    @cached_property
    def _allowed_to_normal_equations(self) -> dict[str, tuple[Real, Real]]:
        return model_allowances(self.model, self.terms, by_normal_equations=True)

    @cached_property
    def _zero_sizes(self) -> dict[str, Real]:
        return model_zero_sizes(self.model, self.terms)
