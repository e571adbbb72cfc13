"""The page of `linreg serve`. Every number and picture on it is made here, in Python."""

import base64
import hashlib
import logging
import socket
import threading
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import flask
from werkzeug.serving import make_server

from linreg.data.columns import Column
from linreg.data.names import loosely
from linreg.descriptive import describe_column
from linreg.display import model_summary, plots, summary
from linreg.errors import DataError
from linreg.io import ReadOptions, open_table
from linreg.line.fitting import fit_read_columns
from linreg.model import from_file
from linreg.web.questions import ANSWERS, Questions

HOST = "127.0.0.1"
LEVELS = ("0.8", "0.9", "0.95", "0.99")
DEGREES = tuple(map(str, range(1, 11)))
# The back/forward cache keeps a page as it was left: with the next page's choices in its form.
_ON_PAGE_SHOW = "if (event.persisted) document.forms[0].reset()"
_ITS_HASH = base64.b64encode(hashlib.sha256(_ON_PAGE_SHOW.encode()).digest()).decode()
_POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; "
    f"script-src 'unsafe-hashes' 'sha256-{_ITS_HASH}'; form-action 'self'; frame-ancestors 'none'"
)


def create_app(path: str, x: str | None, y: str | None, options: ReadOptions) -> flask.Flask:
    with open_table(path, (x, y), options) as table:
        usable, left_out = table.read_usable()
        named_x, named_y = (table.find(name).name if name else None for name in (x, y))
    columns = {each.name: each for each in usable}
    first_x, first_y = _first_pair(columns, left_out, named_x, named_y)
    numeric = {name: column for name, column in columns.items() if not column.is_dates}
    questions = Questions(table.codes_in(usable))
    descriptions = {name: describe_column(column) for name, column in numeric.items()}
    working = threading.Lock()  # matplotlib and flint's precision are not thread-safe

    app = flask.Flask(__name__, static_folder=None)
    # Another site must not read the page by pointing its own name at this address.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]

    def choice() -> dict[str, str]:
        defaults = {"x": first_x, "y": first_y, "degree": "1", "origin": "", "level": "0.95"}
        return {key: flask.request.args.get(key, default) for key, default in defaults.items()}

    def chosen() -> tuple[Column, Column, from_file.FileModel | None, float]:
        """The model is None for a plain line."""
        x_name, y_name, degree, origin, level = choice().values()
        is_listed = degree in DEGREES and origin in ("", "on") and level in LEVELS
        if x_name not in columns or y_name not in numeric or not is_listed:
            raise DataError("choose x, y, the degree and the level from the lists")
        xs, ys = questions.settled([columns[x_name], numeric[y_name]], flask.request.args)
        fitted = None
        if degree != "1" or origin:
            request = from_file.Request([x_name], y_name, None, int(degree), not origin)
            used = from_file.choose(table, request)
            fitted = from_file.fit_chunks([(xs, ys)], request, used, {}, keeps_rows=False)
        return xs, ys, fitted, float(level)

    def sections(new_x: str) -> Iterator[tuple[str, summary.Summary]]:
        xs, ys, fitted, level = chosen()
        if fitted:
            yield "fit", model_summary.of_model(fitted.model, level, fitted.notes)
            if new_x.strip():
                point = from_file.typed_point(new_x, fitted, table)
                yield "prediction", model_summary.of_predictions(fitted.model, [point], level)
        else:
            fit = fit_read_columns(xs, ys)
            yield "fit", summary.of_fit(fit, level)
            if new_x.strip():
                at = table.typed_x(new_x, xs.name)
                yield "prediction", summary.of_predictions(fit, [at], level)

    def described() -> summary.Summary | None:
        """Describe the numeric columns, except those whose codes are still in question."""
        shown = dict(descriptions)
        for question in questions.asked(flask.request.args):
            name = question.codes.name
            if not question.answer:
                del shown[name]
            elif question.answer == "missing":
                shown[name] = describe_column(question.codes.left_out_of(numeric[name]))
        return summary.of_descriptions(shown) if shown else None

    @app.get("/")
    def page() -> tuple[str, int]:
        new_x = flask.request.args.get("new_x", "")
        shown: dict[str, Any] = {}
        try:
            with working:
                for section, content in sections(new_x):  # a bad new_x leaves the fit shown
                    shown[section] = content
        except DataError as error:
            shown["error"] = str(error)
        asked = questions.asked(flask.request.args)
        query = choice() | {question.field: question.answer for question in asked}
        text = flask.render_template(
            "page.html", title=Path(path).name, x_names=columns, y_names=numeric, levels=LEVELS,
            degrees=DEGREES, choice=choice(), new_x=new_x, described=described(),
            left_out=left_out, questions=asked, answers=ANSWERS, on_page_show=_ON_PAGE_SHOW,
            picture=f"/plot.png?{urlencode(query)}", **shown,
        )  # fmt: skip
        return text, 400 if "error" in shown else 200

    @app.get("/plot.png")
    def picture() -> flask.Response:
        with working:
            xs, ys, fitted, level = chosen()
            plot = fitted.model.plot if fitted else fit_read_columns(xs, ys).plot
            x = {xs.name: xs} if fitted else xs
            png = plots.render(partial(plot, x, ys, level=level), "png")
        return flask.Response(png, mimetype="image/png")

    @app.errorhandler(DataError)
    def refuse(error: DataError) -> flask.Response:
        return flask.Response(str(error), 400, mimetype="text/plain")

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers.update({"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"})
        return response

    return app


def _first_pair(
    columns: dict[str, Column], left_out: dict[str, str], x: str | None, y: str | None
) -> tuple[str, str]:
    """The page has pickers, so where the user named none, any two different columns will do."""
    for name in filter(left_out.__contains__, (x, y)):
        raise DataError(f"column {name!r} can't be used: {left_out[str(name)]}")
    if y and columns[y].is_dates:
        raise DataError(f"{y!r} holds dates, which work only as x")
    numeric = [name for name, column in columns.items() if not column.is_dates and name != x]
    y = y or min(reversed(numeric), key=_rank_as_y, default=None)
    others = [column for name, column in columns.items() if name != y]
    if others and not x:
        x = min(others, key=lambda each: (loosely(each.name) != "x", not each.is_dates)).name
    if not x or not y:
        reasons = "".join(f"\n{name!r}: {why}" for name, why in list(left_out.items())[:10])
        raise DataError(f"a fit needs two columns of numbers, or of dates and numbers{reasons}")
    return x, y


def _rank_as_y(name: str) -> int:
    return {"y": 0, "x": 2}.get(loosely(name), 1)


def serve(app: flask.Flask, port: int) -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    # Bound here, because werkzeug would answer a busy port by exiting with 1.
    with socket.create_server((HOST, port)) as listener:
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        print(f"Open http://{HOST}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", flush=True)
        server.serve_forever()
