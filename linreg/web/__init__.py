"""Serve the page of `linreg serve`. Every number and picture on it is made in Python."""

import base64
import hashlib
import logging
import socket
import threading
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import flask
from werkzeug.serving import make_server

from linreg.display import plots, predictions, summary
from linreg.errors import DataError
from linreg.io import ReadOptions, open_table
from linreg.web.explorer import ANSWERS, DEGREES, LEVELS, Explorer, Query

HOST = "127.0.0.1"
# The back/forward cache keeps a page as it was left: with the next page's choices in its form.
_ON_PAGE_SHOW = "if (event.persisted) document.forms[0].reset()"
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(_ON_PAGE_SHOW.encode()).digest()).decode()
_SECURITY_POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; "
    f"script-src 'unsafe-hashes' 'sha256-{_SCRIPT_HASH}'; "
    "form-action 'self'; frame-ancestors 'none'"
)


def create_app(path: str, x: str | None, y: str | None, options: ReadOptions) -> flask.Flask:
    """Read a file, and return the app whose page explores it, opening on any given x and y."""
    with open_table(path, (x, y), options) as table:
        explorer = Explorer(table, x, y)
    lock = threading.Lock()  # matplotlib and flint's precision are not thread-safe

    app = flask.Flask(__name__, static_folder=None)
    # Another site must not read the page by pointing its own name at this address.
    app.config["TRUSTED_HOSTS"] = [HOST, "localhost"]

    @app.get("/")
    def page() -> tuple[str, int]:
        with lock:
            results = _results(explorer, flask.request.args)
        text = _render_page(explorer, flask.request.args, Path(path).name, results)
        return text, 400 if "error" in results else 200

    @app.get("/plot.png")
    def picture() -> flask.Response:
        with lock:
            chosen = explorer.fit(flask.request.args)
            png = plots.render(chosen.view, chosen.x, chosen.y, chosen.level, "png")
        return flask.Response(png, mimetype="image/png")

    @app.errorhandler(DataError)
    def refuse(error: DataError) -> flask.Response:
        return flask.Response(str(error), 400, mimetype="text/plain")

    @app.after_request
    def add_security_headers(response: flask.Response) -> flask.Response:
        response.headers["Content-Security-Policy"] = _SECURITY_POLICY
        response.headers["Cache-Control"] = "no-store"
        return response

    return app


def _results(explorer: Explorer, query: Query) -> dict[str, Any]:
    """Return the page's "fit" and "prediction", as far as they get before any "error"."""
    results: dict[str, Any] = {}
    new_x = query.get("new_x", "")
    try:
        chosen = explorer.fit(query)
        results["fit"] = summary.of_fit(chosen.view, chosen.level)
        if new_x.strip():
            point = chosen.read_point(new_x)
            results["prediction"] = predictions.as_table(chosen.view, [point], chosen.level)
    except DataError as error:
        results["error"] = str(error)
    return results


def _render_page(explorer: Explorer, query: Query, title: str, results: dict[str, Any]) -> str:
    """Return the page's HTML, with its form set as `query` says."""
    choice = explorer.form_fields(query)
    questions = explorer.questions(query)
    answers = {question.field: question.answer for question in questions}
    descriptions = explorer.descriptions(query)
    return flask.render_template(
        "page.html",
        title=title,
        x_names=explorer.columns,
        y_names=explorer.numeric_columns,
        degrees=DEGREES,
        levels=LEVELS,
        choice=choice,
        new_x=query.get("new_x", ""),
        questions=questions,
        answers=ANSWERS,
        picture=f"/plot.png?{urlencode(choice | answers)}",
        described=summary.of_descriptions(descriptions) if descriptions else None,
        left_out=explorer.left_out,
        on_page_show=_ON_PAGE_SHOW,
        **results,
    )


def serve(app: flask.Flask, port: int) -> None:
    """Print the page's address, and serve it until interrupted. Port 0 means any free one."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    # Bound here, because werkzeug would answer a busy port by exiting with 1.
    with socket.create_server((HOST, port)) as listener:
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        _, bound_port = listener.getsockname()
        print(f"Open http://{HOST}:{bound_port}/ (Ctrl-C stops it)", flush=True)
        server.serve_forever()
