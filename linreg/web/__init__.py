"""The page of `linreg serve`. Every number and picture on it is made here, in Python."""

import logging
import socket
import threading
from pathlib import Path
from typing import Any

import flask
from werkzeug.serving import make_server

from linreg.columns import Column
from linreg.descriptive import describe_column
from linreg.display import plots, summary
from linreg.errors import DataError
from linreg.fitting import fit_read_columns
from linreg.tables import ReadOptions, Table, open_table
from linreg.tables.typed import typed_x

HOST = "127.0.0.1"
LEVELS = ("0.8", "0.9", "0.95", "0.99")
_POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def create_app(path: str, x: str | None, y: str | None, options: ReadOptions) -> flask.Flask:
    with open_table(path, (x, y), options) as table:
        columns = {each.name: each for each in table.read(table.all_of_kind("numbers", "dates"))}
        first_x, first_y = _first_pair(table, x, y)
    numeric = {name: column for name, column in columns.items() if not column.is_dates}
    described = summary.of_descriptions(
        {name: describe_column(each) for name, each in numeric.items()}
    )
    drawing = threading.Lock()  # matplotlib is not thread-safe

    app = flask.Flask(__name__, static_folder=None)
    # Another site must not read the page by pointing its own name at this address.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]

    def choice() -> dict[str, str]:
        defaults = {"x": first_x, "y": first_y, "level": "0.95"}
        return {key: flask.request.args.get(key, default) for key, default in defaults.items()}

    def chosen() -> tuple[Column, Column, float]:
        x_name, y_name, level = choice().values()
        if x_name not in columns or y_name not in numeric or level not in LEVELS:
            raise DataError("choose x, y and the level from the lists")
        return columns[x_name], numeric[y_name], float(level)

    @app.get("/")
    def page() -> tuple[str, int]:
        new_x = flask.request.args.get("new_x", "")
        shown: dict[str, Any] = {}
        try:
            xs, ys, level = chosen()
            fit = fit_read_columns(xs, ys)
            shown["fit"] = summary.of_fit(fit, level)
            if new_x.strip():
                at = typed_x(new_x, is_date=xs.is_dates)
                shown["prediction"] = summary.of_predictions(fit, [at], level)
        except DataError as error:
            shown["error"] = str(error)
        text = flask.render_template(
            "page.html", title=Path(path).name, x_names=columns, y_names=numeric, levels=LEVELS,
            choice=choice(), new_x=new_x, described=described, **shown,
        )  # fmt: skip
        return text, 400 if "error" in shown else 200

    @app.get("/plot.png")
    def plot() -> flask.Response:
        xs, ys, level = chosen()
        with drawing:
            picture = plots.render(fit_read_columns(xs, ys), xs, ys, "png", level)
        return flask.Response(picture, mimetype="image/png")

    @app.errorhandler(DataError)
    def refuse(error: DataError) -> flask.Response:
        return flask.Response(str(error), 400, mimetype="text/plain")

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers.update({"Content-Security-Policy": _POLICY, "Cache-Control": "no-store"})
        return response

    return app


def _first_pair(table: Table, x: str | None, y: str | None) -> tuple[str, str]:
    named_x, named_y = (name and table.find(name).name for name in (x, y))
    try:
        first, second = table.choose_pair(x, y)
    except DataError:  # the page has pickers, so any start will do
        first, second = table.of_kind("numbers", "dates")[0], table.of_kind("numbers")[-1]
    return named_x or first.name, named_y or second.name


def serve(app: flask.Flask, port: int) -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    # Bound here, because werkzeug would answer a busy port by exiting with 1.
    with socket.create_server((HOST, port)) as listener:
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        print(f"Open http://{HOST}:{listener.getsockname()[1]}/ (Ctrl-C stops it)", flush=True)
        server.serve_forever()
