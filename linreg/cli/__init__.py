"""The `linreg` command: its options, `describe` and `serve`. `fit` is in fit_command.py."""

import argparse
import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from linreg.cli import fit_command, shared
from linreg.descriptive import describe_column
from linreg.display import article, summary
from linreg.errors import require
from linreg.line.variants import VARIANTS

_PICTURE_FORMATS = (".png", ".svg", ".pdf")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or else the process's own, and return its exit code."""
    parser = argparse.ArgumentParser(prog="linreg", description="Linear regression.")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(
        name: str, run: Callable[[argparse.Namespace], None], purpose: str, *, many_x: bool = False
    ) -> argparse.ArgumentParser:
        command = subcommands.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(run=run)
        file = command.add_argument(
            "file", metavar="FILE", help="CSV, .gz, .xlsx, Parquet, or - for standard input"
        )
        file.required = not many_x  # after -x, it is taken for one more column
        shared.add_file_options(command, many_x=many_x)
        return command

    fit = add_command("fit", fit_command.run, "fit a line or a linear model", many_x=True)
    _add_output_options(fit)
    _add_fit_options(fit)
    _add_model_options(fit)
    describe = add_command("describe", _describe, "describe the numeric columns")
    _add_output_options(describe)
    serve = add_command("serve", _serve, "explore the file in a browser")
    serve.add_argument("--port", type=_parse_port, default=0, help="default: any free one")
    return shared.run(parser, argv)


def _add_output_options(command: argparse.ArgumentParser) -> None:
    output = command.add_mutually_exclusive_group()
    output.add_argument("--article", action="store_true", help="print as the article's script does")
    output.add_argument("--json", action="store_true", help="print JSON")


def _add_fit_options(fit: argparse.ArgumentParser) -> None:
    fit.add_argument(
        "--variant", choices=VARIANTS, help="default: precise, or manual with --article"
    )
    fit.add_argument(
        "--predict",
        nargs="+",
        action="extend",
        default=[],
        metavar="X",
        help="predict y here; for several predictors, at name=value,name=value",
    )
    fit.add_argument(
        "--level", type=_parse_level, default=0.95, help="of the intervals (default: 0.95)"
    )
    fit.add_argument(
        "--plot", type=_parse_picture_path, metavar="OUT", help="write a .png, .svg or .pdf"
    )


def _add_model_options(fit: argparse.ArgumentParser) -> None:
    group = fit.add_argument_group("for a model")
    group.add_argument(
        "--formula",
        action=shared.Once,
        metavar="F",
        help="such as 'y ~ a * b + log(`c d`)'; it is run as Python",
    )
    group.add_argument(
        "--degree",
        action=shared.Once,
        type=int,
        metavar="N",
        help="fit the powers of each x up to N",
    )
    group.add_argument("--no-intercept", action="store_true", help="fit through the origin")
    weighting = group.add_mutually_exclusive_group()
    weighting.add_argument(
        "--weights", action=shared.Once, metavar="COL", help="the column of precisions"
    )
    weighting.add_argument(
        "--counts", action=shared.Once, metavar="COL", help="the column of frequencies"
    )


def _describe(args: argparse.Namespace) -> None:
    """Run `linreg describe`: print the measures of the named columns, or of all numeric ones."""
    from linreg.io import open_table

    left_out = []
    with open_table(args.file, (args.x, args.y), shared.read_options(args)) as table:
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
        figures = {name: measures.as_dict() for name, measures in descriptions.items()}
        print(shared.strict_json(figures))
    else:
        print(summary.of_descriptions(descriptions, left_out).as_text())


def _serve(args: argparse.Namespace) -> None:
    """Run `linreg serve`: serve the page until it is interrupted."""
    require("flask", "linreg serve")
    require("matplotlib", "linreg serve")
    from linreg import web

    web.serve(web.create_app(args.file, args.x, args.y, shared.read_options(args)), args.port)


def _parse_level(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError("must be between 0 and 1, such as 0.95")


def _parse_port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**16):
        raise argparse.ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def _parse_picture_path(text: str) -> Path:
    if Path(text).suffix.lower() not in _PICTURE_FORMATS:
        raise argparse.ArgumentTypeError(f"must end in one of {', '.join(_PICTURE_FORMATS)}")
    return Path(text)
