"""What the commands share: the options for files, errors without tracebacks, and JSON."""

import argparse
import io
import json
import math
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from linreg.errors import DataError, MissingExtraError

if TYPE_CHECKING:
    from linreg.io import ReadOptions

COULD_NOT_RUN = 2
_READ_OPTIONS = {
    "sep": "the separator, such as ';' or tab",
    "decimal": "the decimal mark, '.' or ','",
    "thousands": "the thousands mark",
    "encoding": "the text encoding (default: UTF-8, UTF-16 or Windows-1252)",
    "date_format": "how dates are written, such as '%%d/%%m/%%Y'",
    "sheet": "the sheet of a workbook",
}


class Once(argparse.Action):
    """Stores an option's value, and refuses a second, of which argparse would keep the last."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        """Store the value, unless the option has one already."""
        if (earlier := getattr(namespace, self.dest)) is not None:
            parser.error(f"{option_string} takes one value, but got {earlier!r} and {values!r}")
        setattr(namespace, self.dest, values)


def add_file_options(parser: argparse.ArgumentParser, *, many_x: bool = False) -> None:
    """Add -x, -y and the options of `ReadOptions`. With `many_x`, -x takes a list."""
    if many_x:
        parser.add_argument(
            "-x", action="extend", nargs="+", metavar="COL", help="a predictor; may repeat"
        )
    else:
        parser.add_argument("-x", action=Once, metavar="COL", help="the column of x")
    parser.add_argument("-y", action=Once, metavar="COL", help="the column of y")
    group = parser.add_argument_group("where the file is ambiguous")
    for name, text in _READ_OPTIONS.items():
        group.add_argument("--" + name.replace("_", "-"), action=Once, help=text)
    group.add_argument(
        "--na", action="append", metavar="[COL=]TEXT", help="a mark for missing; may repeat"
    )
    group.add_argument(
        "--not-na", action="append", metavar="[COL=]TEXT", help="data that looks like such a mark"
    )
    group.add_argument(
        "--lines", action=Once, metavar="FIRST:LAST", help="read only these; either may be left out"
    )
    group.add_argument(
        "--header", action=Once, type=int, metavar="LINE", help="the header's line, or 0 for none"
    )


def read_options(args: argparse.Namespace) -> "ReadOptions":
    """Return those options of `ReadOptions` that the user gave."""
    names = (*_READ_OPTIONS, "na", "not_na", "header", "lines")
    given = {name: getattr(args, name) for name in names}
    return cast("ReadOptions", {name: value for name, value in given.items() if value is not None})


def run(
    parser: argparse.ArgumentParser, argv: Sequence[str] | None, *expected: type[Exception]
) -> int:
    """Run the chosen command, whose function is `args.run`, and return its exit code.

    Bad data, errors of the system and the `expected` errors are printed as one line.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # whatever the locale
    args = parser.parse_args(argv)
    errors: tuple[type[Exception], ...] = (DataError, MissingExtraError, *expected)
    try:
        code: int = args.run(args) or 0
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # as in `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return COULD_NOT_RUN
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except errors as error:
        message = str(error)
    except MemoryError as error:
        message = f"out of memory: {error}" if str(error) else "out of memory"
    except KeyboardInterrupt:
        message = "interrupted"
    print(f"{parser.prog}: {message}", file=sys.stderr)
    return COULD_NOT_RUN


def strict_json(value: Any) -> str:
    """Return the value as JSON that any parser accepts, with NaN and infinities as strings."""
    return json.dumps(_quote_non_finite(value), indent=1, allow_nan=False)


def _quote_non_finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _quote_non_finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_quote_non_finite(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value
