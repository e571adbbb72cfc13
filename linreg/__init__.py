"""Linear regression with every digit right.

- `fit` and `fit_file` fit a straight line, and return a `Fit`.
- `lm` fits several predictors, factors, polynomials and weights, and returns a `Model`.
- `Moments` and `ModelMoments` do the same for data that comes in parts.
- `describe` gives the statistics of a column or a table.

Data that can't be read or fitted raises `DataError`.
"""

from typing import TYPE_CHECKING, Any

from linreg.descriptive import Description, describe
from linreg.distributions import Prediction
from linreg.errors import DataError
from linreg.line.fitting import Moments, fit, fit_file
from linreg.line.result import Fit
from linreg.line.variants import VARIANTS

if TYPE_CHECKING:
    from linreg.model.fitting import ModelMoments, lm
    from linreg.model.result import Model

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

# Models need flint, which a simple fit shouldn't wait for.
_LOADED_ON_FIRST_USE = ("Model", "ModelMoments", "lm")


def __getattr__(name: str) -> Any:
    """Return one of the names for models, loading them if need be."""
    if name not in _LOADED_ON_FIRST_USE:
        raise AttributeError(f"module 'linreg' has no attribute {name!r}")
    from linreg.model import fitting

    return getattr(fitting, name)


def __dir__() -> list[str]:
    """Return the package's names, so that `help` and completion find those for models too."""
    return [*globals(), *_LOADED_ON_FIRST_USE]
