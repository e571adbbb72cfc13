import socket
import subprocess
import sys

import pytest

from linreg import web

from commands import run
from samples import ARTICLE, IRIS

NASTY = "<script>document.title='$x$'</script>"


@pytest.fixture
def address(write):
    path = write(IRIS.read_text().replace("sepal_width", NASTY))
    command = [sys.executable, "-m", "linreg", "serve", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[1]
        server.terminate()


def test_choose_columns_predict_and_enter_nonsense(address, browser_page):
    page, requested = browser_page, []
    page.on("request", lambda request: requested.append(request.url))

    def show(new_x):
        page.get_by_label("predict at").fill(new_x)
        with page.expect_navigation():
            page.get_by_role("button").click()

    page.goto(address)
    assert "5.84333" in page.inner_text("#data")
    page.select_option("#x", "petal_length")
    page.select_option("#y", "petal_width")
    show("4")
    assert "0.415755" in page.inner_text("#fit")
    assert "0.890524 to 1.70937" in page.inner_text("#prediction")

    page.select_option("#x", NASTY)
    show("<i>four</i>")
    assert "'<i>four</i>': it is not a finite number" in page.get_by_role("alert").inner_text()
    assert NASTY in page.inner_text("#fit")
    assert page.locator("script, i").count() == 0
    assert page.evaluate("document.querySelector('img').naturalWidth") > 500
    assert address.startswith("http://127.0.0.1:")
    assert all(url.startswith(address) for url in requested)


def test_serves_only_this_files_results():
    client = web.create_app(str(ARTICLE), None, None, {}).test_client()
    assert client.get("/").status_code == 200
    assert client.get("/article.csv").status_code == 404
    assert client.get("/?x=other").status_code == 400
    assert client.get("/plot.png?level=7").status_code == 400
    assert client.get("/", headers={"Host": "other.example"}).status_code == 400


def test_a_busy_port_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("linreg", "serve", ARTICLE, "--port", taken.getsockname()[1])
    assert done.code == 2
    assert "in use" in done.err
