"""Parse a formula, and refuse what formulaic would read otherwise than its writer meant."""

import ast
import itertools
import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from linreg.errors import DataError

_NAME = re.compile(
    r"""`(?P<quoted>[^`]*)` | Q\(['"](?P<argument>.*?)['"]\)
    | '[^']*' | "[^"]*" | \w+\ *=(?!=)                      # a string or a keyword argument
    | (?<!\w)(?P<bare>[^\W\d][\w.]*+)(?P<call>\ *\()?""",
    re.X,
)
_ALIAS = re.compile(r"_column_(\d+)_")
_KEYWORDS_OF_EXPRESSIONS = {"and", "or", "not", "in", "is", "if", "else", "for", "lambda"}
_POWERS = ("^", "**")


class Factor(NamedTuple):
    """One of the things that a term multiplies: a column, or Python code."""

    name: str
    columns: tuple[str, ...]  # those that it reads
    code: str | None = None  # in which Q('a b') is a column whose name Python can't spell
    other_names: tuple[str, ...] = ()  # of modules, functions passed on, or misspelt columns

    @classmethod
    def of_column(cls, name: str) -> "Factor":
        """Return the factor that is just this column of the data."""
        return cls(name, (name,))


class Term(NamedTuple):
    """One of the things that a formula adds up, such as `x` or `x:g`."""

    factors: tuple[Factor, ...]  # none for the intercept


class Formula(NamedTuple):
    """The terms on the left and on the right of a formula's ~."""

    lhs: tuple[Term, ...]
    rhs: tuple[Term, ...]


class _Token(NamedTuple):
    """A word or a sign of a formula, as formulaic reads it."""

    kind: str | None  # such as "name", "python", "operator" or "value"
    text: str


def factors_in(terms: Iterable[Term]) -> list[Factor]:
    """Return each factor of these terms, once and in order."""
    return list(dict.fromkeys(factor for term in terms for factor in term.factors))


def names_in(text: str) -> list[str]:
    """Return what may be a column in a formula, before the columns are known."""
    names = []
    for match in _NAME.finditer(text):
        if quoted := match["quoted"] or match["argument"]:
            names.append(quoted)
        elif match["bare"]:
            # In a.b.c, the column may be a, a.b or a.b.c.
            paths = list(itertools.accumulate(match["bare"].split("."), "{}.{}".format))
            names += reversed(paths[:-1] if match["call"] else paths)
    return names


@lru_cache(maxsize=64)
def parse(text: str, columns: tuple[str, ...]) -> Formula:
    """Parse a formula. A dot stands for the `columns` that the response doesn't use."""
    import formulaic  # slow to load
    from formulaic.parser.algos.tokenize import tokenize

    aliases = _Aliases(columns)
    plain = _NAME.sub(aliases.replace, text)
    try:
        plain = _with_chains_joined(plain, list(tokenize(plain)))
        tokens = [_Token(token.kind and token.kind.value, token.token) for token in tokenize(plain)]
        left = list(itertools.takewhile(lambda token: not token.text.startswith("~"), tokens))
        used = {aliases.column(name) for token in left for name in names_in(token.text)}
        others = [aliases.alias(name) for name in columns if name not in used]
        parsed = formulaic.Formula(plain, _context={"__formulaic_variables_available__": others})
    except (formulaic.errors.FormulaicError, SyntaxError, ValueError) as error:
        hint = ". For a factor, write C(x)" if "as.factor" in text else ""
        raise _formula_error(text, aliases.as_written(str(error)), hint) from None
    sides: list[Any] = [getattr(parsed, side, None) for side in ("lhs", "rhs")]
    if not left or not all(isinstance(side, formulaic.SimpleFormula) for side in sides):
        raise DataError(f"the formula {text!r} must have the form 'y ~ terms'")
    if any(token.kind in ("operator", "value") for token in left):  # y - z would be y
        raise DataError(f"the formula {text!r} must have one y; for arithmetic, write I(y - z)")
    _refuse_arithmetic([_Token(token.kind, aliases.as_written(token.text)) for token in tokens])
    return Formula(*(tuple(_term(term, aliases) for term in side) for side in sides))


@contextmanager
def explaining_errors(text: str, factor: Factor | None = None) -> Iterator[None]:
    """Turn an error in the formula `text`, or in one factor's code, into a `DataError`."""
    try:
        yield
    except (DataError, MemoryError):
        raise
    except Exception as error:  # the caller's own function may raise anything
        place = f"{factor.name} raised " if factor else ""
        raise _formula_error(text, f"{place}{type(error).__name__}: {error}") from error


def _formula_error(text: str, cause: str, hint: str = "") -> DataError:
    """Return the error for a formula that can't be parsed or run."""
    first_paragraph = " ".join(cause.split("\n\n")[0].split())
    return DataError(f"the formula {text!r} doesn't work: {first_paragraph:.300}{hint}")


def column_in(node: ast.AST) -> str | None:
    """Return the name that a node of a factor's code spells as `name` or as `Q('name')`."""
    match node:
        case ast.Name(id=name):
            return name
        case ast.Call(func=ast.Name(id="Q"), args=[ast.Constant(value=name)]):
            return str(name)
    return None


class _Aliases:
    """Python names for columns such as `floor area` and Sepal.Length, while they are parsed."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = frozenset(columns)
        self._names: list[str] = []
        self._spellings: list[str] = []

    def alias(self, name: str, spelling: str | None = None) -> str:
        """Return a name that Python can parse for a column, which the user wrote as `spelling`."""
        if name.isidentifier() and not keyword.iskeyword(name) and not _ALIAS.search(name):
            return name
        if name not in self._names:
            self._names.append(name)
            self._spellings.append(spelling or name)
        return f"_column_{self._names.index(name)}_"

    def replace(self, match: re.Match[str]) -> str:
        """Return a match of `_NAME` with any column in it under its alias."""
        if match["quoted"]:
            return self.alias(match["quoted"], match[0])
        for name in names_in(match[0]) if match["bare"] else ():
            if name in self.columns and name not in _KEYWORDS_OF_EXPRESSIONS:
                return self.alias(name) + match[0].removeprefix(name)
        return match[0]

    def column(self, alias: str) -> str:
        """Return the name of the column that an alias stands for."""
        return self._restored(alias, self._names) if _ALIAS.fullmatch(alias) else alias

    def as_written(self, text: str) -> str:
        """Return the text with each alias as the user spelt it."""
        return self._restored(text, self._spellings)

    def as_code(self, text: str) -> str:
        """Return the text with each alias as `Q('name')`."""
        return self._restored(text, [f"Q({name!r})" for name in self._names])

    def _restored(self, text: str, spellings: Sequence[str]) -> str:
        by_number = {str(number): spelling for number, spelling in enumerate(spellings)}
        return _ALIAS.sub(lambda match: by_number.get(match[1], match[0]), text)


def _with_chains_joined(text: str, tokens: Sequence[Any]) -> str:
    """Put braces around x.rolling(3).mean(), which formulaic would cut after the first call."""
    spans: list[tuple[int, int]] = []
    for before, token in itertools.pairwise(tokens):
        if before.kind and before.kind.value == "python" and re.match(r"\.\w", token.token):
            is_continued = spans and spans[-1][1] > before.source_start
            start = spans.pop()[0] if is_continued else before.source_start
            spans.append((start, token.source_end + 1))
    for start, end in reversed(spans):
        text = f"{text[:start]}{{{text[start:end]}}}{text[end:]}"
    return text


def _refuse_arithmetic(tokens: Sequence[_Token]) -> None:
    """Refuse a power or a number outside I(), where formulaic would do no arithmetic."""
    for (kind, before), (next_kind, token) in itertools.pairwise(tokens):
        if kind in ("name", "python") and token in _POWERS:  # as in R, but not as in Julia
            raise DataError(f"in a formula, {before}{token}2 is just {before}; write I(x**2)")
        if next_kind == "value" and token not in ("0", "1", ".") and before not in _POWERS:
            raise DataError(f"to compute with {token} in a formula, write it inside I()")


def _term(term: Any, aliases: _Aliases) -> Term:
    """Return our form of one of formulaic's terms."""
    variable = (factor for factor in term.factors if factor.eval_method.value != "literal")
    return Term(tuple(_factor(factor, aliases) for factor in variable))


def _factor(factor: Any, aliases: _Aliases) -> Factor:
    """Return our form of one of formulaic's factors, with the names that its code reads."""
    if factor.eval_method.value == "lookup":
        return Factor.of_column(aliases.column(factor.expr))
    name, code = aliases.as_written(factor.expr), aliases.as_code(factor.expr)
    nodes = list(ast.walk(ast.parse(code, mode="eval")))
    if any(isinstance(node, ast.BitXor) for node in nodes):
        raise DataError(
            f"in {name}, ^ is Python's exclusive or. A power is written **, as in I(x**2), and "
            "an exclusive or !="
        )
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    # A lambda or a comprehension has names of its own.
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    read = dict.fromkeys(filter(None, (column_in(node) for node in nodes if node not in called)))
    columns = tuple(word for word in read if word in aliases.columns)
    others = tuple(word for word in read if word not in aliases.columns and word not in own)
    return Factor(name, columns, code, others)
