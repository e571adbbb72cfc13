"""What `linreg fit` does: a line, or with more options or a factor, a model."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from linreg.cli import shared
from linreg.data.columns import Column
from linreg.display import article, strict_json, summary
from linreg.errors import DataError, require
from linreg.io.writing import write_atomically
from linreg.line.fitting import fit_read_columns, fit_table
from linreg.line.variants import Variant
from linreg.shown import Fit

if TYPE_CHECKING:
    from linreg.io import Table
    from linreg.model.from_file import FileModel

_DAYS = "days since 1970-01-01 UTC"


def run(args: argparse.Namespace) -> None:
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
        if options or (x and table.holds_text(table.find(x)) and not _mirror_option(args)):
            _model(args, table, xs)
        else:
            _line(args, table, x)


def _model_options(args: argparse.Namespace, xs: list[str]) -> list[str]:
    names = ("formula", "degree", "weights", "counts")
    given = [f"--{name}" for name in names if getattr(args, name) is not None]
    return given + ["--no-intercept"] * args.no_intercept + ["several -x"] * (len(xs) > 1)


def _mirror_option(args: argparse.Namespace) -> str | None:
    if args.article:
        return "--article"
    return None if args.variant in (None, "precise") else f"--variant {args.variant}"


def _refuse_clashes(args: argparse.Namespace, options: list[str]) -> None:
    if mirror := _mirror_option(args):
        raise DataError(f"{mirror} is for a plain line, and can't go with {options[0]}")
    if args.formula is not None:
        for option, is_given, advice in (
            ("-x", args.x, "name the predictors after the ~"),
            ("-y", args.y is not None, "name y before the ~"),
            ("--degree", args.degree is not None, "write x + I(x**2)"),
            ("--no-intercept", args.no_intercept, "write 0 + after the ~"),
        ):
            if is_given:
                raise DataError(f"--formula can't go with {option}; {advice}")


def _line(args: argparse.Namespace, table: "Table", x_name: str | None) -> None:
    variant: Variant = args.variant or ("manual" if args.article else "precise")
    if args.article and variant not in article.LAYOUTS:
        raise DataError("the article has no script for the precise variant; choose another")
    if args.article or args.plot:
        x, y = table.read_pair(x_name, args.y)
        fit = fit_read_columns(x, y, variant)
    else:
        fit = fit_table(table, x_name, args.y, variant)
    new_x = [table.typed_x(text, fit.source.x_name) for text in args.predict]
    if args.plot:
        _write_plot(args.plot, partial(fit.plot, x, y, level=args.level))
    if args.json:
        print(strict_json.dumps(_line_as_json(fit, new_x, args.level)))
        return
    if args.article:
        print(article.of_fit(fit, x.values, y.values), end="")
    else:
        print(fit.summary(args.level))
    if new_x:
        print("\n" + summary.of_predictions(fit, new_x, args.level).as_text())


def _model(args: argparse.Namespace, table: "Table", xs: list[str]) -> None:
    from linreg.display import model_summary
    from linreg.model import from_file  # flint is slow to load

    degree = 1 if args.degree is None else args.degree
    request = from_file.Request(
        xs, args.y, args.formula, degree, not args.no_intercept, args.weights, args.counts
    )
    fitted = from_file.fit_table(table, request, keeps_rows=bool(args.plot))
    model, level = fitted.model, args.level
    points = [from_file.typed_point(text, fitted, table) for text in args.predict]
    if args.json:
        figures = _model_as_json(fitted, level)
        if points:
            figures["predictions"] = model_summary.predictions(model, points, level)
        text = strict_json.dumps(figures)
    else:
        text = model_summary.of_model(model, level, fitted.notes).as_text()
        if points:
            text += "\n\n" + model_summary.of_predictions(model, points, level).as_text()
    if args.plot:
        _write_plot(args.plot, partial(model.plot, *fitted.rows, level=level))
    print(text)


def _write_plot(path: Path, drawing: Callable[[Any], object]) -> None:
    from linreg.display import plots

    write_atomically(path, plots.render(drawing, path.suffix[1:].lower()))


def _line_as_json(fit: Fit, new_x: list[Column], level: float) -> dict[str, Any]:
    found: dict[str, Any] = {"x": fit.source.x_name, "y": fit.source.y_name, "variant": fit.variant}
    if fit.source.x_is_dates:
        found["x_unit"] = _DAYS
    found |= {**fit.as_dict(), "level": level, **fit.confint(level).as_dict()}
    if new_x:
        found["predictions"] = summary.predictions(fit, new_x, level)
    return found


def _model_as_json(fitted: "FileModel", level: float) -> dict[str, Any]:
    model, terms = fitted.model, fitted.model.state.terms
    figures: dict[str, Any] = {"x": list(fitted.choice.predictors), "y": terms.response}
    if units := {each.name: _DAYS for each in terms.predictors if each.is_dates}:
        figures["x_unit"] = units
    if fitted.choice.weights:
        figures[str(model.state.weighting)] = fitted.choice.weights.name
    figures |= {"has_intercept": terms.has_intercept, **model.as_dict(), "level": level}
    for end in ("lower", "upper"):
        figures[end] = {name: getattr(each, end) for name, each in model.confint(level).items()}
    if fitted.notes:
        figures["notes"] = list(fitted.notes)
    return figures
