"""Parse a formula, and refuse what formulaic would read otherwise than its writer meant."""

import ast
import itertools
import re
from functools import lru_cache
from typing import Any

from linreg.errors import DataError

_NAME = re.compile(
    r"""`([^`]*)` | Q\(['"](.*?)['"]\)           # a quoted name
    | '[^']*' | "[^"]*" | \w+\ *\( | \w+\ *=(?!=)  # a string, a call or a keyword
    | ([^\W\d]\w*)""",
    re.X,
)
_POWERS = ("^", "**")


def names_in(text: str) -> list[str]:
    """What may be a column in a formula, or in one of its factors."""
    return ["".join(groups) for groups in _NAME.findall(text) if any(groups)]


def factor_names(factor: Any) -> list[str]:
    """formulaic's own list lacks the columns inside a transform that learns from them."""
    if factor.eval_method.value != "python":
        return [factor.expr] * (factor.eval_method.value == "lookup")
    return _names_in_code(factor.expr)


@lru_cache(maxsize=256)
def _names_in_code(text: str) -> list[str]:
    code = re.sub(r"`([^`]*)`", lambda quoted: f"Q({quoted[1]!r})", text)
    try:
        nodes = list(ast.walk(ast.parse(code.strip())))
    except SyntaxError as error:
        raise broken(text, error) from None
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    called = [call.func for call in calls]
    quoted = [each for call in calls if getattr(call.func, "id", "") == "Q" for each in call.args]
    return [node.id for node in nodes if isinstance(node, ast.Name) and node not in called] + [
        str(each.value) for each in quoted if isinstance(each, ast.Constant)
    ]


@lru_cache(maxsize=64)
def parse(text: str, columns: tuple[str, ...]) -> Any:
    """A dot stands for the `columns` that the response doesn't use."""
    import formulaic  # slow to load
    from formulaic.parser.algos.tokenize import tokenize

    try:
        tokens = [(each.kind and each.kind.value, each.token) for each in tokenize(text)]
        left = list(itertools.takewhile(lambda each: not each[1].startswith("~"), tokens))
        used = {name for _, token in left for name in (token, *names_in(token))}
        others = [name for name in columns if name not in used]
        formula = formulaic.Formula(text, _context={"__formulaic_variables_available__": others})
    except (formulaic.errors.FormulaicError, SyntaxError, ValueError) as error:
        raise broken(text, error) from None
    sides = [getattr(formula, side, None) for side in ("lhs", "rhs")]
    if not left or not all(isinstance(side, formulaic.SimpleFormula) for side in sides):
        raise DataError(f"the formula {text!r} must have the form 'y ~ terms'")
    if any(kind in ("operator", "value") for kind, _ in left):  # y - z would be y
        raise DataError(f"the formula {text!r} must have one y; for arithmetic, write I(y - z)")
    for (kind, before), (next_kind, token) in itertools.pairwise(tokens):
        if kind in ("name", "python") and token in _POWERS:  # as in R, but not as in Julia
            raise DataError(f"in a formula, {before}{token}2 is just {before}; write I(x**2)")
        if next_kind == "value" and token not in ("0", "1", ".") and before not in _POWERS:
            raise DataError(f"to compute with {token} in a formula, write it inside I()")
    return formula


def broken(text: str, error: Exception) -> DataError:
    cause = " ".join(str(error).split("\n\n")[0].split())
    hint = ". A power is written **" * ("xor" in cause)
    return DataError(f"the formula {text!r} doesn't work: {cause:.300}{hint}")
