"""Read where a user wants a prediction: `name=value,name=value`, or one predictor's value."""

import re

import numpy as np

from linreg.data.columns import Column
from linreg.data.names import listed
from linreg.display.predictions import Point, extrapolation
from linreg.errors import DataError
from linreg.io import Table
from linreg.model.from_file.fitted import FileModel


def typed_point(text: str, fitted: FileModel, table: Table) -> Point:
    """Return the point that a user typed, with a warning for each value outside the data."""
    try:
        typed = _by_name(text, fitted, table)
    except DataError as error:
        raise DataError(f"can't predict at {text!r:.60}: {error}") from None
    values: dict[str, Column | str] = {
        name: typed[name] if name in fitted.levels else table.typed_x(typed[name], heading.name)
        for name, heading in fitted.choice.predictors.items()
    }
    cells = {
        name: np.array([value], object) if isinstance(value, str) else value
        for name, value in values.items()
    }
    warnings = [
        extrapolation(name, value, fitted.ranges[name])
        for name, value in values.items()
        if isinstance(value, Column)
    ]
    return Point(values, fitted.arranged(cells), list(filter(None, warnings)))


def _by_name(text: str, fitted: FileModel, table: Table) -> dict[str, str]:
    """Return the text of the value for each predictor. Refuse an unknown name or level."""
    names = {heading: name for name, heading in fitted.choice.predictors.items()}
    if not names:
        raise DataError("the model has no predictor")
    known = list(names.values())
    if len(known) == 1 and ("=" not in text or text in fitted.levels.get(known[0], ())):
        before, parts = "", [known[0], text]
    else:
        # Only a comma before `name=` separates, so a name or a value may have one.
        spelled = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        before, *parts = re.split(rf"(?:^|,) *({spelled}|[^,=]+?) *=", text)
    typed = {}
    for given, value in zip(parts[::2], parts[1::2], strict=True):
        name = given if given in known else names.get(table.find(given))
        if name is None:
            raise DataError(f"{given!r} is not among the predictors {listed(known)}")
        if name in typed:
            raise DataError(f"it gives {name!r} twice")
        typed[name] = value.strip()
    if (absent := [name for name in known if name not in typed]) or before:
        raise DataError(f"write name=value,name=value with a value for {listed(absent or known)}")
    for name, levels in fitted.levels.items():
        if typed[name] not in levels:
            raise DataError(f"{name} has only the levels {listed(levels)}")
    return typed
