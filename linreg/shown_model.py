"""A linear model as users get it: the numbers, with ways to show them."""

from linreg.model.result import Estimates


class Model(Estimates):
    """A fitted linear model. It holds no rows."""
