"""Linear regression with every digit right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from linreg.descriptive import describe
from linreg.errors import DataError
from linreg.line.fitting import fit, fit_file
from linreg.line.moments import Moments
from linreg.line.result import Prediction
from linreg.line.variants import VARIANTS
from linreg.shown import Description, Fit

if TYPE_CHECKING:
    from linreg.model.fitting import ModelMoments, lm
    from linreg.shown_model import Model

__all__ = [
    "VARIANTS",
    "DataError",
    "Description",
    "Fit",
    "Model",
    "ModelMoments",
    "Moments",
    "Prediction",
    "describe",
    "fit",
    "fit_file",
    "lm",
]


def __getattr__(name: str) -> Any:
    """Models need flint, which a simple fit shouldn't wait for."""
    if name not in ("Model", "ModelMoments", "lm"):
        raise AttributeError(f"module 'linreg' has no attribute {name!r}")
    return getattr(import_module("linreg.model.fitting"), name)
