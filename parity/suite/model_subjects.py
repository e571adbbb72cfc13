"""What `--models` judges: `linreg.lm`, or anyone's function of the model matrix and y."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

import linreg
from linreg.data.columns import Floats
from parity.referee.regression.linear import by_term
from parity.report.results import Finding, Outcome
from parity.rules import Differs
from parity.suite import conventions
from parity.suite.cases import RAISED, BaseCase
from parity.suite.model_cases import ModelCase, stored_models
from parity.suite.replies import Fields, Reply, Request, model_fields
from parity.suite.subjects import Subject, is_data_error


class ModelSubject(Subject):
    def takes(self, case: BaseCase) -> bool:
        """Weights and counts go only to a function that names them."""
        return all(name in self._runner.parameters for name in case.keywords)

    def _easy_cases(self) -> Sequence[BaseCase]:
        return _easy_models()

    def _request(self, case: BaseCase) -> Request:
        return Request(case.x, case.y, case.keywords)

    def _by_quantity(self, case: BaseCase, fields: Fields) -> Fields:
        assert isinstance(case, ModelCase)
        return _by_terms(fields, case.terms)


class OurModel(ModelSubject):
    """Held to the bit. It may refuse only columns that float64 can't tell apart, or no df."""

    is_ours = True

    def __init__(self) -> None:
        super().__init__("linreg.lm", _fit)

    def judge(self, case: BaseCase, name: str, value: float) -> Finding:
        return case.judge(name, value, to_the_bit=True)

    @cached_property
    def _usual(self) -> set[str]:
        return set(_easy_models()[0].truth.kinds)

    def _excuse(self, case: BaseCase, reply: Reply, outcome: Outcome, name: str) -> Differs | None:
        if name == RAISED and is_data_error(reply):
            return conventions.excuse_for(case, outcome, self._usual, name)
        return None


def model_values(result: object, terms: Sequence[str]) -> Fields:
    """Return, by quantity, each value that the result gives for it."""
    return _by_terms(model_fields(result, len(terms)), terms)


def _by_terms(fields: Fields, terms: Sequence[str]) -> Fields:
    """Split each array into quantities that are named for its terms."""
    values: Fields = {}
    for name, arrays in fields.items():
        for array in map(np.array, arrays):
            if name == "confint":
                views = [by_term(terms, lower=array[:, 0].tolist(), upper=array[:, 1].tolist())]
            elif name == "vcov":  # both triangles are judged
                views = [by_term(terms, vcov=matrix.tolist()) for matrix in (array, array.T)]
            elif array.ndim:
                views = [by_term(terms, **{name: array.tolist()})]
            else:
                views = [{name: array.item()}]
            for view in views:
                for quantity, number in view.items():
                    values.setdefault(quantity, []).append(number)
    return values


def _fit(
    x: Floats, y: Floats, weights: Floats | None = None, counts: Floats | None = None
) -> object:
    has_ones = bool((x[:, 0] == 1).all())
    return linreg.lm(x[:, has_ones:], y, intercept=has_ones, weights=weights, counts=counts)


@cache
def _easy_models() -> list[ModelCase]:
    return stored_models(["factors", "plain"])
