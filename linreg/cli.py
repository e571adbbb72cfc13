"""The `linreg` command."""

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from linreg import commands
from linreg.columns import Column
from linreg.descriptive import describe_column
from linreg.display import article, strict_json, summary
from linreg.errors import DataError, require
from linreg.files import write_atomically
from linreg.fitting import fit_read_columns, fit_table
from linreg.shown import Fit
from linreg.variants import VARIANTS, Variant

_PICTURE_FORMATS = (".png", ".svg", ".pdf")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="linreg", description="Simple linear regression.")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: Any, text: str) -> argparse.ArgumentParser:
        command = subcommands.add_parser(name, help=text, description=text)
        command.set_defaults(run=run)
        command.add_argument(
            "file", metavar="FILE", help="CSV, .gz, .xlsx, Parquet, or - for standard input"
        )
        commands.add_file_options(command)
        return command

    fit = add("fit", _fit, "fit a line to two columns")
    describe = add("describe", _describe, "describe the numeric columns")
    for command in (fit, describe):
        layout = command.add_mutually_exclusive_group()
        layout.add_argument(
            "--article", action="store_true", help="print as the article's script does"
        )
        layout.add_argument("--json", action="store_true", help="print JSON")
    fit.add_argument(
        "--variant", choices=VARIANTS, help="default: precise, or manual with --article"
    )
    fit.add_argument(
        "--predict", nargs="+", action="extend", default=[], metavar="X", help="predict y here"
    )
    fit.add_argument("--level", type=_level, default=0.95, help="of the intervals (default: 0.95)")
    fit.add_argument("--plot", type=_picture_path, metavar="OUT", help="write a .png, .svg or .pdf")
    serve = add("serve", _serve, "explore the file in a browser")
    serve.add_argument("--port", type=_port, default=0, help="default: any free one")
    return commands.run(parser, argv)


def _fit(args: argparse.Namespace) -> None:
    from linreg.tables import open_table

    variant: Variant = args.variant or ("manual" if args.article else "precise")
    if args.article and variant not in article.LAYOUTS:
        raise DataError("the article has no script for the precise variant; choose another")
    if args.plot:
        require("matplotlib", "--plot")
    with open_table(args.file, (args.x, args.y), commands.read_options(args)) as table:
        if args.article or args.plot:
            x, y = table.read_pair(args.x, args.y)
            fit = fit_read_columns(x, y, variant)
        else:
            fit = fit_table(table, args.x, args.y, variant)
    new_x = [table.typed_x(text, fit.source.x_name) for text in args.predict]
    if args.plot:
        from linreg.display import plots

        write_atomically(
            args.plot, plots.render(fit, x, y, args.plot.suffix[1:].lower(), args.level)
        )
    if args.json:
        print(strict_json.dumps(_fit_as_json(fit, new_x, args.level)))
        return
    if args.article:
        print(article.of_fit(fit, x.values, y.values), end="")
        for note in fit.source.notes:  # beside the article's layout, which stays as it is
            print(summary.printable(note), file=sys.stderr)
    else:
        print(fit.summary(args.level))
    if new_x:
        print("\n" + summary.of_predictions(fit, new_x, args.level).as_text())


def _fit_as_json(fit: Fit, new_x: list[Column], level: float) -> dict[str, Any]:
    found: dict[str, Any] = {"x": fit.source.x_name, "y": fit.source.y_name, "variant": fit.variant}
    if fit.source.x_is_dates:
        found["x_unit"] = "days since 1970-01-01 UTC"
    found |= {**fit.as_dict(), "level": level, **fit.confint(level).as_dict()}
    if fit.source.notes:
        found["notes"] = list(fit.source.notes)
    if new_x:
        found["predictions"] = summary.predictions(fit, new_x, level)
    return found


def _describe(args: argparse.Namespace) -> None:
    from linreg.tables import open_table

    left_out = []
    with open_table(args.file, (args.x, args.y), commands.read_options(args)) as table:
        if args.article:
            columns = list(table.read_pair(args.x, args.y))
        elif args.x or args.y:
            columns = table.read([table.find(name) for name in (args.x, args.y) if name])
        else:
            columns = table.read_numeric()
            described = {column.name for column in columns}
            left_out = [heading.name for heading in table.headings if heading.name not in described]
    if args.article:
        print(article.of_descriptions(*map(describe_column, columns)), end="")
        return
    descriptions = {column.name: describe_column(column) for column in columns}
    if args.json:
        print(strict_json.dumps({name: each.as_dict() for name, each in descriptions.items()}))
    else:
        print(summary.of_descriptions(descriptions, left_out).as_text())


def _serve(args: argparse.Namespace) -> None:
    require("flask", "linreg serve")
    require("matplotlib", "linreg serve")
    from linreg import web

    web.serve(web.create_app(args.file, args.x, args.y, commands.read_options(args)), args.port)


def _level(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError("must be between 0 and 1, such as 0.95")


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def _picture_path(text: str) -> Path:
    if Path(text).suffix.lower() not in _PICTURE_FORMATS:
        raise argparse.ArgumentTypeError(f"must end in one of {', '.join(_PICTURE_FORMATS)}")
    return Path(text)
