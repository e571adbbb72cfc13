"""Simple linear regression with every digit right."""

from linreg.descriptive import Description, describe
from linreg.errors import DataError
from linreg.fitting import fit, fit_file
from linreg.moments import Moments
from linreg.result import Fit, Prediction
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
