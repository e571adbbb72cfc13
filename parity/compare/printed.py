"""Compare two printed outputs line by line: their numbers, and the text around them."""

from collections import Counter
from itertools import zip_longest
from typing import NamedTuple

from parity.compare.printed_lines import (
    PrintedLine,
    is_bare_row,
    is_elided,
    lines_of,
    split_numbers,
    unspaced,
)
from parity.compare.printed_numbers import (
    FEWEST_ROUNDED_DIGITS,
    NumberMatch,
    match_numbers,
    parse_number,
)

_MOST_QUOTED_LINES = 5
_MOST_SAMPLES = 100  # of those that agree, and again of those that don't
_ENDED = "(the output has ended)"
_END_OF_FILE = "(the end of the file)"
_TEXT_DIFFERS = "the text differs"
_ELIDED = "values are left out here, so they can't be compared: print them all"
_TOO_SHORT = (
    f"a rounded number must show {FEWEST_ROUNDED_DIGITS} significant digits, "
    "and not end in a lone .0"
)
_NOTES = {NumberMatch.ROUNDED: "at the fewer digits of one side", NumberMatch.TOO_SHORT: _TOO_SHORT}


class TextSample(NamedTuple):
    """Two numbers as they were printed, or two lines that differ in another way."""

    name: str
    julia: str
    python: str
    agrees: bool
    note: str = ""
    numbers: tuple[float, float] | None = None


class TextComparison(NamedTuple):
    """The result of comparing two outputs. They agree if there are no `differences`."""

    numbers: int  # how many pairs were compared
    coarser: int  # numbers that agree only because one side shows fewer digits
    differences: list[str]  # the lines of a short diff
    differing_numbers: int
    samples: list[TextSample]  # the first that differ, and then the first that agree


def compare_text(
    julia: str, python: str, digits: int | None = None, *, is_table: bool = False
) -> TextComparison:
    """Compare what Julia and Python printed.

    With `digits`, numbers must be equal or share that many, and rounding is no excuse.
    `is_table` is for a data file, in which any tab or blank line may stand for a missing value.
    """
    julia_lines, python_lines = julia.splitlines(), python.splitlines()
    keep_tabs = is_table or ("\t" in julia and "\t" in python)  # then they place cells
    if is_table:  # so that blank lines at the end come before something
        julia_lines.append(_END_OF_FILE)
        python_lines.append(_END_OF_FILE)
    comparer = _TextComparer(julia_lines, python_lines, digits, is_table=is_table)
    for julia_line, python_line in zip_longest(
        lines_of(julia_lines, keep_tabs=keep_tabs), lines_of(python_lines, keep_tabs=keep_tabs)
    ):
        if julia_line is None or python_line is None:
            comparer.add_early_end(julia_line, python_line)
            break
        comparer.add_lines(julia_line, python_line)
    return comparer.result()


class _TextComparer:
    """Takes pairs of lines in order. It counts every pair of numbers, and keeps the first few."""

    def __init__(
        self, julia: list[str], python: list[str], digits: int | None, *, is_table: bool
    ) -> None:
        self._julia_output, self._python_output = julia, python
        self._digits, self._is_table = digits, is_table
        self._matches: Counter[NumberMatch] = Counter()
        self._agreeing: list[TextSample] = []
        self._differing: list[TextSample] = []
        self._diff: list[str] = []
        self._differing_lines = 0
        self._previous_text = ""  # of Julia's line before this one

    def add_lines(self, julia: PrintedLine, python: PrintedLine) -> None:
        """Compare the next line of each side."""
        samples_before = len(self._differing)
        problem = self._compare_content(julia, python)
        if (
            not problem
            and julia.blanks_before != python.blanks_before
            and self._blanks_count(julia)
        ):
            problem = "the blank lines before this row differ"
        self._previous_text = julia.text
        if problem:
            if len(self._differing) == samples_before:  # no number is at fault
                self._sample_lines(julia, python, problem)
            self._add_to_diff(julia, python, problem)

    def add_early_end(self, julia: PrintedLine | None, python: PrintedLine | None) -> None:
        """Note that one side has a line where the other has ended."""
        self._sample_lines(julia, python, _TEXT_DIFFERS)
        self._add_to_diff(julia, python, _TEXT_DIFFERS)

    def result(self) -> TextComparison:
        """Return the comparison of all the lines so far."""
        matches, differences = self._matches, list(self._diff)
        if self._differing_lines > _MOST_QUOTED_LINES:
            differences.append(f"and {self._differing_lines - _MOST_QUOTED_LINES} more lines")
        return TextComparison(
            numbers=matches.total(),
            coarser=matches[NumberMatch.ROUNDED],
            differences=differences,
            differing_numbers=matches[NumberMatch.TOO_SHORT] + matches[NumberMatch.DIFFERENT],
            samples=[*self._differing, *self._agreeing],
        )

    def _blanks_count(self, line: PrintedLine) -> bool:
        """Return whether a blank line before this one could be a missing value or a block's end."""
        return self._is_table or (is_bare_row(self._previous_text) and is_bare_row(line.text))

    def _compare_content(self, julia: PrintedLine, python: PrintedLine) -> str | None:
        """Count each pair of numbers in the two lines, and return their first problem, if any."""
        numbers, pieces = split_numbers(julia.text)
        if julia.text == python.text:
            self._count_equal_numbers(julia, numbers)
            return _ELIDED if is_elided(julia.text) else None
        problem = _ELIDED if is_elided(julia.text) or is_elided(python.text) else None
        python_numbers, python_pieces = split_numbers(python.text)
        if len(numbers) != len(python_numbers):
            counts = f"{len(numbers)} in Julia, {len(python_numbers)} in Python"
            return problem or f"the count of numbers in this line differs: {counts}"
        if pieces != python_pieces and unspaced(pieces) != unspaced(python_pieces):
            problem = problem or _TEXT_DIFFERS
        for index, (a, b) in enumerate(zip(numbers, python_numbers, strict=True)):
            match = NumberMatch.SAME if a == b else match_numbers(a, b, self._digits)
            self._count_numbers(julia, index, a, b, match)
            if not problem and match > NumberMatch.ROUNDED:
                problem = f"{a:.40} is not {b:.40}"
                if match is NumberMatch.TOO_SHORT:
                    problem += f" ({_TOO_SHORT})"
        return problem

    def _count_numbers(
        self, line: PrintedLine, index: int, julia: str, python: str, match: NumberMatch
    ) -> None:
        """Count one pair of numbers, and keep it as a sample if there is room."""
        self._matches[match] += 1
        agrees = match <= NumberMatch.ROUNDED
        samples = self._agreeing if agrees else self._differing
        if len(samples) < _MOST_SAMPLES:
            name = f"line {line.number}, number {index + 1}"
            note = f"in “{line.text:.80}”"
            if match in _NOTES:
                note += f"; {_NOTES[match]}"
            values = float(parse_number(julia)), float(parse_number(python))
            samples.append(TextSample(name, julia[:60], python[:60], agrees, note, values))

    def _count_equal_numbers(self, line: PrintedLine, numbers: list[str]) -> None:
        """Count the numbers of a line that both sides print alike, and visit only the samples."""
        room = _MOST_SAMPLES - len(self._agreeing)
        for index, number in enumerate(numbers[:room]):
            self._count_numbers(line, index, number, number, NumberMatch.SAME)
        self._matches[NumberMatch.SAME] += max(0, len(numbers) - room)

    def _sample_lines(
        self, julia: PrintedLine | None, python: PrintedLine | None, problem: str
    ) -> None:
        """Keep two whole lines that differ as a sample, if there is room."""
        if len(self._differing) < _MOST_SAMPLES:
            name = f"line {julia.number}" if julia else "the end"
            julia_text = julia.text[:160] if julia else _ENDED
            python_text = python.text[:160] if python else _ENDED
            self._differing.append(TextSample(name, julia_text, python_text, False, problem))

    def _add_to_diff(
        self, julia: PrintedLine | None, python: PrintedLine | None, problem: str
    ) -> None:
        """Count two lines that differ, and quote them if they are among the first."""
        self._differing_lines += 1
        if self._differing_lines <= _MOST_QUOTED_LINES:
            self._diff += [
                problem,
                f"  Julia  {_quote(julia, self._julia_output)}",
                f"  Python {_quote(python, self._python_output)}",
            ]


def _quote(line: PrintedLine | None, output: list[str]) -> str:
    """Return a line as it was printed, after its number."""
    if line is None:
        return f"line {len(output) + 1}: {_ENDED}"
    return f"line {line.number}: {output[line.number - 1].strip()[:160]}"
