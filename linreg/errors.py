"""The errors that users are meant to see."""

import importlib.util


class DataError(ValueError):
    """The data can't be fitted or read. The message names the cause."""


class MissingExtraError(ImportError):
    """A feature needs an optional package. The message gives the install command."""


def require(package: str, feature: str) -> None:
    """Raise MissingExtraError, naming the `feature` that needs it, unless `package` is there."""
    if importlib.util.find_spec(package) is None:
        raise MissingExtraError(f"{feature} needs {package}: python -m pip install {package}")
