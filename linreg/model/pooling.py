"""Find a formula's terms whose cells depend on other rows, as those of `I(x - x.mean())` do."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

_CALL = re.compile(r"([\w.]*) *\(")


def pooling_term(matrix: Any, table: pd.DataFrame, context: Mapping[str, Any]) -> str | None:
    """The first term whose least or greatest cell comes out otherwise from its row alone."""
    spec, cells = matrix.model_spec, np.asarray(matrix, np.float64)
    for term, columns in spec.term_indices.items() if len(table) else ():
        if all(_is_known(factor.expr, context) for factor in term.factors) or not columns:
            continue
        for row in {cells[:, columns[0]].argmin(), cells[:, columns[0]].argmax()}:
            try:
                alone = np.asarray(
                    spec.get_model_matrix(table.iloc[[int(row)]], context=dict(context))
                )
            except Exception:  # the caller's own function may raise anything
                return str(term)
            if len(alone) != 1 or not np.allclose(alone[0, columns], cells[row, columns], 1e-13, 0):
                return str(term)
    return None


def _is_known(code: str, context: Mapping[str, Any]) -> bool:
    """formulaic's own transforms keep what they learn, so only other code need be tried."""
    return all(
        isinstance(context.get(name, getattr(np, name.removeprefix("np."), None)), np.ufunc)
        or (name in TRANSFORMS and name != "lag" and name not in context)
        for name in filter(None, _CALL.findall(code))
    ) and not re.search(r"[\w)`] *\[|\.(size|shape|index|iloc)\b", code)
