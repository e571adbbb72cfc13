"""What `linreg fit` does: a line, or with more options or a factor, a model."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linreg.cli import shared
from linreg.display import article, predictions, summary
from linreg.display.protocol import View
from linreg.errors import DataError, require
from linreg.line.fitting import fit_read_columns, fit_table
from linreg.line.variants import Variant
from linreg.line.view import LineView

if TYPE_CHECKING:
    from linreg.io import Table


def run(args: argparse.Namespace) -> None:
    """Run `linreg fit` with its parsed arguments."""
    from linreg.io import open_table

    xs = args.x or []
    if args.file is None and len(xs) < 2:
        raise DataError("name the FILE to fit")
    path = xs.pop() if args.file is None else args.file  # -x took it for one more column
    if args.plot:
        require("matplotlib", "--plot")
    options = _model_options(args, xs)
    wanted = [*xs, args.y, args.weights, args.counts]
    if args.formula is not None:
        from linreg.model.formulas.syntax import names_in

        wanted += names_in(args.formula)
    if options:
        _refuse_clashes(args, options)
    with open_table(path, wanted, shared.read_options(args)) as table:
        x = xs[0] if xs else None
        if options or (_is_factor(table, x) and not _script_option(args)):
            _run_model(args, table, xs)
        else:
            _run_line(args, table, x)


def _is_factor(table: "Table", name: str | None) -> bool:
    """Return whether a column is named, and holds text."""
    return table.holds_text(table.find(name)) if name else False


def _model_options(args: argparse.Namespace, xs: list[str]) -> list[str]:
    """Return the given options that ask for a model, as an error would name them."""
    names = ("formula", "degree", "weights", "counts")
    given = [f"--{name}" for name in names if getattr(args, name) is not None]
    if args.no_intercept:
        given.append("--no-intercept")
    if len(xs) > 1:
        given.append("several -x")
    return given


def _script_option(args: argparse.Namespace) -> str | None:
    """Return the option that asks for one of the article's scripts, if any does."""
    if args.article:
        return "--article"
    return None if args.variant in (None, "precise") else f"--variant {args.variant}"


def _refuse_clashes(args: argparse.Namespace, options: list[str]) -> None:
    """Refuse options that can't go with these options for a model."""
    if script_option := _script_option(args):
        raise DataError(f"{script_option} is for a plain line, and can't go with {options[0]}")
    if args.formula is not None:
        for option, is_given, advice in (
            ("-x", args.x, "name the predictors after the ~"),
            ("-y", args.y is not None, "name y before the ~"),
            ("--degree", args.degree is not None, "write x + I(x**2)"),
            ("--no-intercept", args.no_intercept, "write 0 + after the ~"),
        ):
            if is_given:
                raise DataError(f"--formula can't go with {option}; {advice}")


def _run_line(args: argparse.Namespace, table: "Table", x_name: str | None) -> None:
    """Fit a line, print it, and write any plot."""
    variant: Variant = args.variant or ("manual" if args.article else "precise")
    if args.article and variant not in article.LAYOUTS:
        raise DataError(f"the article has no script for the {variant} variant; choose another")
    if args.article or args.plot:
        x, y = table.read_pair(x_name, args.y)
        fit = fit_read_columns(x, y, variant)
    else:
        fit = fit_table(table, x_name, args.y, variant)
    view, x_name = LineView(fit), fit.source.x_name
    points = [
        predictions.point_on_line(x_name, table.typed_x(text, x_name), fit.source.x_range)
        for text in args.predict
    ]
    if args.plot:
        _write_plot(args, view, x, y)
    if args.article:
        print(article.of_fit(fit, x.values, y.values), end="")
    for section in _sections(args, view, points):
        print(section)


def _run_model(args: argparse.Namespace, table: "Table", xs: list[str]) -> None:
    """Fit a model, print it, and write any plot."""
    from linreg.model import from_file  # flint is slow to load

    degree = 1 if args.degree is None else args.degree
    request = from_file.Request(
        x=xs,
        y=args.y,
        formula=args.formula,
        degree=degree,
        intercept=not args.no_intercept,
        weights=args.weights,
        counts=args.counts,
    )
    fitted = from_file.fit_table(table, request, keeps_rows=bool(args.plot))
    view = fitted.view()
    points = [from_file.typed_point(text, fitted, table) for text in args.predict]
    text = "\n".join(_sections(args, view, points))  # first, as the model may refuse a point
    if args.plot:
        _write_plot(args, view, *fitted.rows)
    print(text)


def _sections(
    args: argparse.Namespace, view: View, points: list[predictions.Point]
) -> Iterator[str]:
    """Yield the JSON, or the summary and any predictions. `--article` has its own summary."""
    if args.json:
        record = view.as_json(args.level)
        if points:
            record["predictions"] = [predictions.as_json(view, at, args.level) for at in points]
        yield shared.strict_json(record)
        return
    if not args.article:
        yield summary.of_fit(view, args.level).as_text()
    if points:
        yield "\n" + predictions.as_table(view, points, args.level).as_text()


def _write_plot(args: argparse.Namespace, view: View, x: Any, y: Any) -> None:
    """Write the picture that `--plot` asks for, in the format of its suffix."""
    from linreg.display import plots

    file_format = args.plot.suffix.removeprefix(".").lower()
    _write_atomically(args.plot, plots.render(view, x, y, args.level, file_format))


def _write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that a full disk or an interrupt leaves any earlier one as it was."""
    if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
