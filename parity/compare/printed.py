"""Compare printed output: numbers to the digits shown, text without its spacing."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Context, Decimal
from itertools import zip_longest
from typing import NamedTuple

_NUMBER = re.compile(
    r"(?P<sign>[-+] ?)?(?:(?P<digits>[0-9]+(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
    r"(?:[eEf](?P<exponent>[-+]?[0-9]{1,4})(?![0-9]))?|\b(?P<word>(?i:nan|inf(?:inity)?))(?:16|32)?\b)"
)
_POWER = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹₀-₉])")
_EXACT = Context(prec=2_000, Emax=10**9, Emin=-(10**9))
_MOST_LINES = 5


class Token(NamedTuple):
    line: int
    text: str
    value: Decimal | None = None
    unit: Decimal = Decimal(0)  # of the last digit shown; 0 for a whole number, which is exact


class TextComparison(NamedTuple):
    numbers: int
    coarser: int  # numbers that agree only because one side shows fewer digits
    differences: list[str]


def compare_text(julia: str, python: str, digits: int | None = None) -> TextComparison:
    """With `digits`, numbers that share that many significant digits agree as well."""
    texts = (julia.splitlines(), python.splitlines())
    numbers = coarser = 0
    differing: dict[tuple[int, int], str] = {}
    ends = [Token(len(lines), "") for lines in texts]
    for a, b in zip_longest(*map(_tokens, texts)):
        a, b = a or ends[0], b or ends[1]
        if a.value is not None and b.value is not None:
            numbers += 1
            if a.text == b.text or _same_number(a, b, 0):
                continue
            if _same_number(a, b, _allowance(a, b, digits)):
                coarser += a.unit != b.unit
            else:
                differing.setdefault((a.line, b.line), f"{a.text:.40} is not {b.text:.40}")
        elif a.text != b.text:
            differing.setdefault(_first_difference(a, b, texts), "the text differs")
            if not (a.text and b.text) or (a.value is None) != (b.value is None):
                break  # the two are out of step from here on
    return TextComparison(numbers, coarser, _diff(differing, texts))


def _tokens(lines: list[str]) -> Iterator[Token]:
    """Numbers, and the whole text between two of them, across line breaks."""
    words: list[str] = []
    start = 0
    for index, line in enumerate(lines):
        line, position = _normal(line), 0
        for match in (*_NUMBER.finditer(line), None):
            if text := line[position : match.start() if match else None].replace(" ", ""):
                start = start if words else index
                words.append(text)
            if match:
                if words:
                    yield Token(start, "".join(words))
                    words = []
                yield _number(index, match)
                position = match.end()
    if words:
        yield Token(start, "".join(words))


def _normal(line: str) -> str:
    if not line.isascii():  # NFKC alone would turn 10² into 102
        line = unicodedata.normalize("NFKC", _POWER.sub(" ", line)).replace("−", "-")
    return " ".join(line.split())


def _number(line: int, match: re.Match[str]) -> Token:
    sign = (match["sign"] or "").strip()
    if match["word"]:
        return Token(line, match[0], Decimal(sign + match["word"]))
    value = Decimal(f"{sign}{match['digits']}e{match['exponent'] or 0}")
    if "." not in match["digits"] and not match["exponent"]:
        return Token(line, match[0], value)
    return Token(line, match[0], value, Decimal((0, (1,), int(value.as_tuple().exponent))))


def _allowance(a: Token, b: Token, digits: int | None) -> Decimal:
    """Half a unit of the coarser number: the finer one must round to it."""
    assert a.value is not None
    shown = _EXACT.divide(max(a.unit, b.unit), 2) if a.unit and b.unit else Decimal(0)
    if digits is None or not a.value.is_finite() or not (a.unit or b.unit):
        return shown
    return max(shown, _EXACT.scaleb(a.value.copy_abs(), -digits))


def _same_number(a: Token, b: Token, allowance: Decimal | int) -> bool:
    assert a.value is not None
    assert b.value is not None
    if not (a.value.is_finite() and b.value.is_finite()):
        return a.value == b.value or (a.value.is_nan() and b.value.is_nan())
    return _EXACT.subtract(a.value, b.value).copy_abs() <= allowance


def _first_difference(a: Token, b: Token, texts: tuple[list[str], list[str]]) -> tuple[int, int]:
    """A text token may span lines: pass over those that both sides share."""
    first, second = a.line, b.line
    while first < len(texts[0]) and second < len(texts[1]):
        left, right = (
            _normal(line).replace(" ", "") for line in (texts[0][first], texts[1][second])
        )
        if left and right and left != right and not _same_text_around_numbers(left, right):
            break
        first, second = first + (not left or bool(right)), second + (not right or bool(left))
    return first, second


def _same_text_around_numbers(left: str, right: str) -> bool:
    return _NUMBER.sub("#", left) == _NUMBER.sub("#", right)


def _diff(differing: dict[tuple[int, int], str], texts: tuple[list[str], list[str]]) -> list[str]:
    lines = []
    for places, problem in list(differing.items())[:_MOST_LINES]:
        lines.append(problem)
        for side, index, text in zip(("Julia ", "Python"), places, texts, strict=True):
            shown = text[index].strip()[:160] if index < len(text) else "(the output has ended)"
            lines.append(f"  {side} line {index + 1}: {shown}")
    if len(differing) > _MOST_LINES:
        lines.append(f"and {len(differing) - _MOST_LINES} more lines")
    return lines
