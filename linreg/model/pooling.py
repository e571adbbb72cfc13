"""Find a formula's terms whose cells depend on other rows, as those of `I(x - x.mean())` do."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

_SAMPLE_ROWS = 1_000
_CALL = re.compile(r"([\w.]*) *\(")


def pooling_term(matrix: Any, table: pd.DataFrame, context: Mapping[str, Any]) -> str | None:
    """The first term that comes out otherwise from some of the rows, or from an extreme one."""
    spec, cells = matrix.model_spec, np.asarray(matrix, np.float64)
    for term, columns in spec.term_indices.items() if len(table) else ():
        if all(_is_known(factor.expr, context) for factor in term.factors) or not columns:
            continue
        extremes = cells[:, columns[0]].argmin(), cells[:, columns[0]].argmax()
        backwards = np.arange(len(table))[:: -max(2, len(table) // _SAMPLE_ROWS)]
        for rows in (*np.reshape(extremes, (2, 1)), backwards):
            try:
                part = table.iloc[rows].reset_index(drop=True)
                own = np.asarray(spec.get_model_matrix(part, context=dict(context)))[:, columns]
            except Exception:  # the caller's own function may raise anything
                return str(term)
            if len(own) != len(rows) or not np.allclose(own, cells[rows][:, columns], 1e-13, 0):
                return str(term)
    return None


def _is_known(code: str, context: Mapping[str, Any]) -> bool:
    """formulaic's own transforms keep what they learn, so only other code need be tried."""
    return all(
        isinstance(context.get(name, getattr(np, name.removeprefix("np."), None)), np.ufunc)
        or (name in TRANSFORMS and name != "lag" and name not in context)
        for name in filter(None, _CALL.findall(code))
    ) and not re.search(r"[\w)`] *\[|\.(size|shape|index|iloc)\b", code)
