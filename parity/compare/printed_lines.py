"""Split printed output into lines, and each line into its numbers and the text around them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_WORD = r"[\w\u0300-\u036f]"  # with the accents that have no composed form, as in x̄
_UNSIGNED = r"""(?:
    (?> [0-9]++\.[0-9]++ f-?[0-9]{1,2}(?![0-9])  # Julia's Float32
      | (?: [0-9]++ (?: \.[0-9]++ | \.(?=[eE][-+][0-9]) )? | \.[0-9]++ )
        (?: [eE][-+]?[0-9]{1,9}(?![0-9]) )? )
    (?! \.[0-9] )  # a date or a version
  | (?: Infinity | (?:NaN|Inf)(?:16|32)? | nan | inf | NAN | INF ) \b
)"""
_NUMBER = re.compile(
    rf"""(?=[-+.0-9NnIi])  # only for speed
    (?<!{_WORD}) (?<!{_WORD}\.)  # not the end of a name, as in x1 or v1.10
    ( (?: (?<![)\]]) (?<![0-9][^\W\d][ ]) [-+] )?  # after (x) or 2x, it is an operator
      (?!0x) (?!(?<=\.)\.)  # neither hexadecimal nor the .5 of 1..5
      {_UNSIGNED} )
    (?: \.(?![\w.]) )?  # NumPy's 2. or a full stop
    """,
    re.VERBOSE,
)
# Numbers in brackets with no commas, perhaps over several lines.
_NUMPY_VECTOR = re.compile(
    rf"\[ (?: [ \n]*+ [-+]? {_UNSIGNED} \.? (?=[ \n\]]) )++ [ ]* \]", re.VERBOSE
)
_NUMPY_FULL_LINE = range(48, 76)  # it wraps at 75 columns, and one number may take over 20
_WRAP = "\r"  # stands for a line break that doesn't count; splitlines leaves none of its own
_LOOSE_SPACE = re.compile(rf"(?<!{_WORD}) | (?!{_WORD})")
_PILE_OF_ACCENTS = re.compile(r"(?<![^\w\s])[^\w\s]{200}")
_LETTER = re.compile(r"[^\W\d]")
_ELLIPSIS = re.compile(r"…|(?<!\.)\.\.\.(?!\.)")
_SIGN_OF_ELISION = re.compile(r"[…⋮⋱⋯]|\.\.\.|omitted|columns\]|Length:")
# What shows for certain that values are left out. Plain dots need a look at their neighbours.
_ELISION = re.compile(
    rf"""[⋮⋱⋯]
    | \[ [^\[\]]* (?: (?<![^\W\d])… | [ ,](?:{_ELLIPSIS.pattern}) )  # dots inside brackets
    | ^[0-9]+[ ](?:columns?[ ]and[ ][0-9]+[ ])?(?:row|column)s?[ ]omitted$  # DataFrames.jl
    | ^\[[0-9]+[ ]rows[ ]x[ ][0-9]+[ ]columns\] | Length:[ ][0-9]+,[ ]dtype  # pandas
    """,
    re.VERBOSE,
)


class PrintedLine(NamedTuple):
    """A line that isn't blank, in the form in which it is compared."""

    number: int  # in the output, counted from 1
    blanks_before: int
    text: str


def lines_of(printed: Sequence[str], *, keep_tabs: bool) -> Iterator[PrintedLine]:
    """Yield the lines that aren't blank, with single spaces and NumPy's vectors as lists."""
    number, blanks = 1, 0
    for line in _NUMPY_VECTOR.sub(_as_list, "\n".join(printed)).split("\n"):
        cells = line.rstrip().split("\t") if keep_tabs else [line]
        text = "\t".join([" ".join(cell.split()) for cell in cells])
        if text:
            yield PrintedLine(number, blanks, text if text.isascii() else _normalised(text))
            blanks = 0
        else:
            blanks += 1
        number += 1 + line.count(_WRAP)


def split_numbers(text: str) -> tuple[list[str], list[str]]:
    """Return the numbers, and the pieces of text before, between and after them."""
    pieces = _NUMBER.split(text)
    return pieces[1::2], pieces[::2]


def unspaced(pieces: list[str]) -> list[str]:
    """Return the pieces without their spaces, except those that part two words."""
    return [_LOOSE_SPACE.sub("", piece) for piece in pieces]


def is_bare_row(text: str) -> bool:
    """Return whether the line has numbers and no words."""
    numbers, pieces = split_numbers(text)
    return bool(numbers) and not any(map(_LETTER.search, pieces))


def is_elided(text: str) -> bool:
    """Return whether a display left values out of this line, which "Fitting..." doesn't."""
    if not _SIGN_OF_ELISION.search(text):  # only for speed
        return False
    if _ELISION.search(text):
        return True
    if not _ELLIPSIS.search(text):
        return False
    return any(
        _ELLIPSIS.search(piece) and not _LETTER.search(piece) for piece in _places_for_values(text)
    )


def _places_for_values(text: str) -> list[str]:
    """Return the pieces of a line in which dots could stand for values, and not for prose."""
    numbers, pieces = split_numbers(text)
    if not numbers:
        return pieces
    first, *between, last = pieces
    ends = [end for end in (first, last) if "," in end]  # there, dots without a comma are prose
    if len(numbers) <= 3 and "…" not in text and ("[" in first or _LETTER.search(first)):
        return ends  # a line of progress, as "Fold 1 ... 0.53"
    return ends + [piece for piece in between if not _ELLIPSIS.fullmatch(piece)]  # not 1...5


def _as_list(vector: re.Match[str]) -> str:
    """Rewrite a vector as NumPy prints it, `[1 2]`, in Julia's form, `[1, 2]`, on one line."""
    *wrapped, _ = vector[0].split("\n")
    if any(len(line) not in _NUMPY_FULL_LINE for line in wrapped):
        return vector[0]  # these are the rows of a matrix
    return f"[{_WRAP * len(wrapped)}{', '.join(vector[0][1:-1].split())}]"


def _normalised(text: str) -> str:
    """Return the text with one spelling for characters that look the same."""
    # NFKC would merge x², x₂ and x2. Either form takes quadratic time on a pile of accents.
    if not _PILE_OF_ACCENTS.search(text):
        text = unicodedata.normalize("NFC", text)
    return text.replace("\N{MINUS SIGN}", "-").replace("\N{MICRO SIGN}", "μ")
