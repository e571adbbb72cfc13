"""Find the separator, the header and the kinds of column from the first lines of a file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from linreg.data.names import position_named
from linreg.errors import DataError
from linreg.io.cells import reads, without_unit
from linreg.io.dates import day_part
from linreg.io.header import HeaderSearch, row_at, usual_width
from linreg.io.kinds import Kinds, is_value
from linreg.io.options import ReadOptions, line_range, lines_option
from linreg.io.rows import SPACES, Row, column_of, is_marked, split_rows
from linreg.io.table import Heading

_SEP_LINE = re.compile(r'"?sep=(.)"?\W*', re.I)
_RULE = re.compile(r"(?=.*(?:---|===|___))[-=_+|:,;\s]+")
_MARKED_LABEL = re.compile(r'"?\s*[#%][^\s#%].*[,;\t| ]"?[-+$]?\.?\d')  # as in #ff0000,1,2
_LINES_FOR_THE_SEPARATOR = 100


class Layout(NamedTuple):
    sep: str
    header_line: int  # 0 if there is none
    first_line: int  # of the data
    headings: list[Heading]
    sample: list[Row]
    has_marked_labels: bool  # most rows start with # or %, so that is no comment


def find_layout(
    lines: dict[int, str], wanted: Sequence[str], options: ReadOptions, *, is_whole: bool
) -> Layout:
    """`lines` has by number the first lines to read, and the header's if that is above them."""
    start = line_range(options)[0]
    head = [line for number, line in lines.items() if number >= start]
    labelled = [line for line in head if _MARKED_LABEL.match(line)]
    has_marked_labels = len(labelled) > max(
        1, sum(not is_marked(line) and any(map(str.isdigit, line)) for line in head)
    )
    # What is no row is blanked, so that a quote or a separator in it does no harm.
    bare = [
        "\n" if _is_no_row(line) and not (has_marked_labels and _MARKED_LABEL.match(line)) else line
        for line in head
    ]
    declared = _SEP_LINE.fullmatch(head[0]) if head else None
    sep = options.get("sep") or (declared[1] if declared else _find_separator(bare))
    sep = {"tab": "\t", "\\t": "\t"}.get(sep, sep)
    if len(sep) != 1 or not sep.isascii() or sep in '"\r\n':
        raise DataError(f"--sep must be one ASCII character, or 'tab', but it is {sep!r}")
    rows = _sample_rows(bare, sep, start, is_whole=is_whole)
    if not rows:
        raise DataError("the file has no rows" + " in these --lines" * ("lines" in options))
    kinds = Kinds(options)
    if "header" not in options:
        header = HeaderSearch(rows, lines, sep, wanted, options).find()
    elif options["header"] and options["header"] not in lines:
        raise DataError(f"--header must be 0, for none, or a line from 1 to {max(lines)}")
    else:
        header = row_at(options["header"], lines, sep) if options["header"] else None
    top = max(start, header.last_line + 1 if header else 0)
    header = header if header and header.cells else None
    body = [row for row in rows if row.line >= top]
    if not body:
        raise DataError("the file has a header but no rows below it")
    # Lines that start like comments may be rows, so those just above the first are read too.
    first_line = body[0].line
    while first_line > top and (is_marked(above := lines[first_line - 1]) or above.isspace()):
        if not header and not _MARKED_LABEL.match(above):
            break
        first_line -= 1
    headings = _with_twins_numbered(_headings(header, body, sep, kinds, options), wanted)
    return Layout(sep, header.line if header else 0, first_line, headings, body, has_marked_labels)


def _with_twins_numbered(headings: list[Heading], wanted: Sequence[str]) -> list[Heading]:
    """Name a column by its number if it is wanted by that, and another has the same title."""
    titles = [heading.title for heading in headings]
    positions = {position_named(name, titles) for name in wanted}
    return [
        heading._replace(title=f"column {heading.position + 1}")
        if heading.position in positions and titles.count(heading.title) > 1
        else heading
        for heading in headings
    ]


def _is_no_row(line: str) -> bool:
    return is_marked(line) or bool(_SEP_LINE.fullmatch(line) or _RULE.fullmatch(line))


def _headings(
    header: Row | None, body: list[Row], sep: str, kinds: Kinds, options: ReadOptions
) -> list[Heading]:
    titles, fields = header.cells if header else [], usual_width(body, sep)
    has_row_names = bool(header) and fields == len(titles) + 1 and _has_row_names(body, sep)
    if header and has_row_names and header.text.lstrip().startswith('"'):
        return [Heading(0, "row names", "text")] + [
            kinds.heading(position, title, column_of(body, position))
            for position, title in enumerate(titles, 1)
        ]
    if header and sep == SPACES and len(titles) > fields:
        fields = max(fields, min(len(titles), max(len(row.cells) for row in body)))
    # Past the last name, a column exists only if most rows fill it: else a cell there is a slip.
    is_short = header and fields > len(titles) and not header.text.rstrip(' "\n').endswith(sep)
    if header and (is_short or (sep == SPACES and fields != len(titles))):
        raise DataError(
            f"line {header.line} has {len(titles)} names, but most rows have {fields} fields. "
            + "Check the separator and the decimal mark, or give the header's line with --header. "
            * (sep != SPACES)
            + f"To read the rows without names, pass {lines_option(options, first=body[0].line)}"
        )
    return [
        kinds.heading(position, title, column_of(body, position))
        for position, title in enumerate(titles + [""] * (fields - len(titles)))
    ]


def _has_row_names(body: list[Row], sep: str) -> bool:
    """R's write.table quotes them, and gives them no place in the header."""
    names = column_of(body, 0)
    # Between commas, the field too many could also come from a decimal comma.
    is_clear = sep != "," or names[0] == "1" or any("." in row.text for row in body)
    are_quoted = all(row.text.lstrip()[0] == '"' for row in body)
    return is_clear and are_quoted and len(set(names)) == len(names)


def _find_separator(lines: Sequence[str]) -> str:
    """The one that cuts out the most text that reads as values: 1,5;2,5 has two, not 1 and 5."""
    filled = [line for line in lines if line.strip()][-_LINES_FOR_THE_SEPARATOR:]

    def score(sep: str) -> tuple[int, int]:
        rows = [[cell.strip(' "\n') for cell in line.split(sep)] for line in filled if sep in line]
        if sep == SPACES:
            rows = list(filter(_is_spaced, rows))
        values = sum(len(cell) for row in rows for cell in row if _is_clear_value(cell))
        return values, len(rows) * (sep != SPACES)

    has_tight_row = any(re.fullmatch(r"[^ ]+[,;\t|][^ ]+", line) for line in filled)
    return max(",\t;|" + SPACES * (not has_tight_row), key=score)


def _is_clear_value(cell: str) -> bool:
    bare = without_unit(cell)
    return reads(bare, ".", ",") or reads(bare, ",", ".") or day_part(cell) is not None


def _is_spaced(cells: list[str]) -> bool:
    """Spaces also stand inside cells, so they separate only where nothing else could."""
    delimited = [cell for cell in cells if re.search("[,;\t|]", cell)]
    if not delimited:
        return sum(map(bool, cells)) > 1
    has_decimal_commas = all(reads(cell, ",") and cell.strip(",") == cell for cell in delimited)
    return has_decimal_commas and sum(map(is_value, cells)) > 1


def _sample_rows(lines: Sequence[str], sep: str, start: int, *, is_whole: bool) -> list[Row]:
    rows: list[Row] = []
    try:
        rows.extend(split_rows(lines, sep, start))
    except DataError:
        # The sample may end inside a quoted cell. A real fault is met again in the data.
        if is_whole or len(rows) < 2:
            raise
    return rows
