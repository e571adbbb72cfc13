"""Simple linear regression with every digit right."""

from linreg.descriptive import describe
from linreg.errors import DataError
from linreg.fitting import fit, fit_file
from linreg.moments import Moments
from linreg.result import Prediction
from linreg.shown import Description, Fit
from linreg.variants import VARIANTS

__all__ = [
    "VARIANTS",
    "DataError",
    "Description",
    "Fit",
    "Moments",
    "Prediction",
    "describe",
    "fit",
    "fit_file",
]
