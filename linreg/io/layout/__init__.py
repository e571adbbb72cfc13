"""Find the separator, the header and the kinds of column from the first lines of a file.

rows.py        split lines into rows of cells
separator.py   choose the separator
header.py      find the row that names the columns
kinds.py       tell numbers and dates from words
row_checks.py  once the layout is known, judge each later row by it
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from linreg.data.names import position_named
from linreg.errors import DataError
from linreg.io.layout.header import HeaderSearch, row_at, usual_width
from linreg.io.layout.kinds import Kinds
from linreg.io.layout.rows import SPACES, FileRow, column_of, is_marked, split_rows
from linreg.io.layout.separator import SEP_LINE, choose_separator
from linreg.io.options import ReadOptions, line_range, lines_option
from linreg.io.table import Heading

_RULE = re.compile(r"(?=.*(?:---|===|___))[-=_+|:,;\s]+")
_MARKED_LABEL = re.compile(r'"?\s*[#%][^\s#%].*[,;\t| ]"?[-+$]?\.?\d')  # as in #ff0000,1,2


class Layout(NamedTuple):
    """Where a file's table is, and how its lines fall into columns."""

    sep: str
    header_line: int  # 0 if there is none
    first_line: int  # of the data
    headings: list[Heading]
    sample: list[FileRow]  # the first rows below the header
    has_marked_labels: bool  # most rows start with # or %, so that is no comment


def find_layout(
    lines: dict[int, str], wanted: Sequence[str], options: ReadOptions, *, is_whole: bool
) -> Layout:
    """Return the layout that the options and the first lines of a file show.

    `lines` has by number the first lines to read, and the header's if that is above them.
    `is_whole` says that the file ends with them. The `wanted` names help to find the header.
    """
    start, _ = line_range(options)
    head = [line for number, line in lines.items() if number >= start]
    has_marked_labels = _has_marked_labels(head)
    # What is no row is blanked, so that a quote or a separator in it does no harm.
    bare = [
        "\n" if _is_no_row(line) and not (has_marked_labels and _MARKED_LABEL.match(line)) else line
        for line in head
    ]
    sep = choose_separator(head, bare, options)
    rows = _sample_rows(bare, sep, start, is_whole=is_whole)
    if not rows:
        where = " in these --lines" if "lines" in options else ""
        raise DataError(f"the file has no rows{where}")
    kinds = Kinds(options)
    header = _choose_header(rows, lines, sep, wanted, options)
    top = max(start, header.last_line + 1) if header else start
    if header and not header.cells:  # it only ends a preamble
        header = None
    body = [row for row in rows if row.line >= top]
    if not body:
        raise DataError("the file has a header but no rows below it")
    first_line = _first_line(lines, top, body[0], has_header=header is not None)
    headings = _with_twins_numbered(_headings(header, body, sep, kinds, options), wanted)
    return Layout(sep, header.line if header else 0, first_line, headings, body, has_marked_labels)


def _has_marked_labels(head: Sequence[str]) -> bool:
    """Return whether most lines with digits start with a label such as #ff0000."""
    labelled = len(list(filter(_MARKED_LABEL.match, head)))
    unmarked = (not is_marked(line) and any(map(str.isdigit, line)) for line in head)
    return labelled > 1 and labelled > sum(unmarked)


def _choose_header(
    rows: list[FileRow],
    lines: dict[int, str],
    sep: str,
    wanted: Sequence[str],
    options: ReadOptions,
) -> FileRow | None:
    """Return the row that `--header` gives, or else search for one."""
    if "header" not in options:
        return HeaderSearch(rows, lines, sep, wanted, options).find()
    if not options["header"]:
        return None
    if options["header"] not in lines:
        raise DataError(f"--header must be 0, for none, or a line from 1 to {max(lines)}")
    return row_at(options["header"], lines, sep)


def _first_line(lines: dict[int, str], top: int, first_row: FileRow, *, has_header: bool) -> int:
    """Return the line at which reading starts, which is not above `top`."""
    # Lines that start like comments may be rows, so those just above the first are read too.
    line = first_row.line
    while line > top:
        above = lines[line - 1]
        if not (is_marked(above) or above.isspace()):
            break
        if not has_header and not _MARKED_LABEL.match(above):
            break
        line -= 1
    return line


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
    """Return whether the line is a comment, a rule such as -----, or a line such as sep=;."""
    if line[0].isdigit():  # as most rows do, which spares them three patterns
        return False
    return is_marked(line) or bool(SEP_LINE.fullmatch(line) or _RULE.fullmatch(line))


def _headings(
    header: FileRow | None, body: list[FileRow], sep: str, kinds: Kinds, options: ReadOptions
) -> list[Heading]:
    """Return a heading for each column, with its title from the header and its kind from `body`."""

    def heading_at(position: int, title: str) -> Heading:
        return kinds.heading(position, title, column_of(body, position))

    fields = usual_width(body, sep)
    if header is None:
        return [heading_at(position, "") for position in range(fields)]
    titles = header.cells
    if fields == len(titles) + 1 and _has_row_names(header, body, sep):
        named = [heading_at(position, title) for position, title in enumerate(titles, 1)]
        return [Heading(0, "row names", "text"), *named]
    if sep == SPACES and len(titles) > fields:
        fields = max(fields, min(len(titles), max(len(row.cells) for row in body)))
    # Past the last name, a column exists only if most rows fill it: else a cell there is a slip.
    is_short = fields > len(titles) and not header.text.rstrip(' "\n').endswith(sep)
    if is_short or (sep == SPACES and fields != len(titles)):
        advice = f"To read the rows without names, pass {lines_option(options, first=body[0].line)}"
        if sep != SPACES:
            advice = (
                "Check the separator and the decimal mark, or give the header's line with "
                f"--header. {advice}"
            )
        raise DataError(
            f"line {header.line} has {len(titles)} names, but most rows have {fields} fields. "
            f"{advice}"
        )
    return [
        heading_at(position, header.cell(position)) for position in range(max(fields, len(titles)))
    ]


def _has_row_names(header: FileRow, body: list[FileRow], sep: str) -> bool:
    """Return whether the rows have names as R's write.table gives them: quoted, and untitled."""
    names = column_of(body, 0)
    # Between commas, the field too many could also come from a decimal comma.
    is_clear = sep != "," or names[0] == "1" or any("." in row.text for row in body)
    are_quoted = all(row.text.lstrip().startswith('"') for row in (header, *body))
    return is_clear and are_quoted and len(set(names)) == len(names)


def _sample_rows(lines: Sequence[str], sep: str, start: int, *, is_whole: bool) -> list[FileRow]:
    """Split the first lines into rows. Line numbers count from `start`."""
    rows: list[FileRow] = []
    try:
        rows.extend(split_rows(lines, sep, start))
    except DataError:
        # The sample may end inside a quoted cell. A real fault is met again in the data.
        if is_whole or len(rows) < 2:
            raise
    return rows
