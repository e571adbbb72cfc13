import contextlib
import http.client
import os
import re
import shutil
import socket
import subprocess
import sys
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest

from commands import run
from samples import ARTICLE, IRIS

NASTY = "<script>document.title='$x$'</script>"


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def serve(*arguments):
            command = [sys.executable, "-m", "linreg", "serve", *arguments]
            server = stack.enter_context(
                subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            )
            stack.callback(server.terminate)
            return server.stdout.readline().split()[1]

        yield serve


class Reply(NamedTuple):
    status: int
    text: str


def get(address, path="/", headers=None):
    """Ask the server at `address` for a page, without a browser."""
    server = urlsplit(address).netloc
    with contextlib.closing(http.client.HTTPConnection(server, timeout=60)) as connection:
        connection.request("GET", path, headers=headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.read().decode(errors="replace"))


@pytest.fixture
def caching_page():
    """A page with the back/forward cache on, as users have it. Playwright turns it off."""
    names = os.environ.get("CHROMIUM") or "chromium", "google-chrome"
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("Chromium is not on PATH, and CHROMIUM doesn't name it")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            args=["--disable-quic", "--enable-features=CacheControlNoStoreEnterBackForwardCache"],
            ignore_default_args=["--disable-back-forward-cache"],
        )
        yield browser.new_page()
        browser.close()


def show(page, new_x="", **pickers):
    for name, choice in pickers.items():
        page.select_option(f"#{name}", choice)
    page.get_by_label("predict at").fill(new_x)
    with page.expect_navigation():
        page.get_by_role("button").click()


def picked(page):
    return page.input_value("#x"), page.input_value("#y")


def test_choose_columns_predict_and_enter_nonsense(serve, write, browser_page):
    address = serve(write(IRIS.read_text().replace("sepal_width", NASTY)))
    page, requested = browser_page, []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(address)
    assert "5.84333" in page.inner_text("#data")
    show(page, "4", x="petal_length", y="petal_width")
    assert "0.415755" in page.inner_text("#fit")
    assert "0.890524 to 1.70937" in page.inner_text("#prediction")

    show(page, "<i>four</i>", x=NASTY)
    assert re.search("'<i>four</i>'.* not a number", page.get_by_role("alert").inner_text())
    assert NASTY in page.inner_text("#fit")
    assert page.locator("script, i").count() == 0
    assert page.evaluate("document.querySelector('img').naturalWidth") > 500
    assert address.startswith("http://127.0.0.1:")
    assert all(url.startswith(address) for url in requested)


def test_after_back_the_pickers_match_the_chart(serve, browser_page):
    page = browser_page
    page.goto(serve(IRIS))
    show(page, x="petal_length", y="petal_width")
    show(page, x="sepal_width", y="sepal_length")
    page.go_back()
    assert picked(page) == ("petal_length", "petal_width")
    show(page, "4")
    assert "1.29995" in page.inner_text("#prediction")


def test_a_page_from_the_back_forward_cache_shows_the_choices_of_its_chart(serve, caching_page):
    page = caching_page
    page.goto(serve(IRIS))
    show(page, "4", x="petal_length", y="petal_width")
    page.evaluate("addEventListener('pageshow', event => window.wasCached = event.persisted)")
    page.get_by_label("through the origin").check()
    show(page, "5", x="sepal_width", y="sepal_length", degree="2")
    # A cached page fires no load event, and Playwright loses its handles, so ask the browser.
    browser = page.context.new_cdp_session(page)
    page.evaluate("history.back()")
    state = "window.wasCached && [...new FormData(document.forms[0]).values()].join()"
    for _ in range(100):
        page.wait_for_timeout(100)
        if shown := browser.send("Runtime.evaluate", {"expression": state})["result"].get("value"):
            break
    assert shown == "petal_length,petal_width,1,0.95,4"


def test_opens_on_a_date_lists_what_it_left_out_and_predicts_in_the_files_form(
    serve, write, browser_page
):
    rows = [f"{n},{1 + n % 28:02}.01.2024 06:00,{n % 7},a,{n}," for n in range(1100)]
    rows += ["1100,31.12.9999 00:00,3,a,***,1", "1101,01.02.2024 00:00,4,a,5,2"]
    page = browser_page
    page.goto(serve(write("\n".join(["id,when,level,kind,gaps,late", *rows])), "-y", "level"))
    assert picked(page) == ("when", "level")
    assert page.evaluate("document.querySelector('img').naturalWidth") > 500
    assert page.locator("#y option").all_inner_texts() == ["id", "level", "late"]
    kind, gaps = page.locator("#left-out li").all_inner_texts()
    assert re.fullmatch("kind: .*text.*", kind)
    assert re.fullmatch(r"gaps: .*line 1102.*\*\*\*.*", gaps)
    show(page, "03.02.2024 12:30")
    assert "2024-02-03 12:30 UTC" in page.inner_text("#prediction")
    messages = set()
    for typed in ("1 100", "1e999", "four", "2024-01-01"):
        show(page, typed, x="id")
        messages.add(page.get_by_role("alert").inner_text().replace(typed, ""))
    assert len(messages) == 4


@pytest.mark.parametrize(
    ("header", "options", "expected"),
    [
        ("a,b,c", ["-y", "a"], "a = 1 + 1 * b"),
        ("a,b,c", ["-x", "c"], "b = -2 + 1 * c"),
        ("y,b,x", [], "y = -1 + 1 * x"),
    ],
)
def test_never_opens_on_a_column_against_itself(serve, write, header, options, expected):
    path = write(f"{header}\n2,1,3\n3,2,4\n5,4,6\n")
    assert expected in get(serve(path, *options)).text


def test_a_chosen_column_that_cannot_be_read_is_an_error(write):
    done = run("linreg", "serve", write("a,b,c\n1,2,3\n2,***,4\n3,1,1"), "-y", "b")
    assert done.code == 2
    assert "line 3" in done.err


def test_a_phone_shows_every_figure_and_each_label_beside_its_picker(serve, write, browser_page):
    page = browser_page
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(serve(write(IRIS.read_text().replace("petal_width", "width" * 30))) + "?new_x=4")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for name in ("x", "y", "degree", "level", "new_x"):
        label, control = (
            page.locator(part).bounding_box() for part in (f"[for={name}]", f"#{name}")
        )
        assert control["y"] <= label["y"] < control["y"] + control["height"]
    for cell in page.locator("main th, main td").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= 360


def test_a_degree_and_the_origin_show_and_survive_back(serve, browser_page):
    page = browser_page
    page.goto(serve(ARTICLE))
    show(page, "15", degree="2")
    assert "y = 5 + 4 * x + 3 * x^2" in page.inner_text("#fit")
    assert re.search(r"740.*15 is an extrapolation", page.inner_text("#prediction"), re.S)
    assert "degree=2" in page.get_attribute("img", "src")
    page.get_by_label("through the origin").check()
    show(page, degree="1")
    assert re.search(r"y = 32.68 \* x.*uncentred", page.inner_text("#fit"), re.S)
    assert page.evaluate("document.querySelector('img').naturalWidth") > 500
    page.go_back()
    assert (page.input_value("#degree"), page.is_checked("#origin")) == ("2", False)


def test_a_phone_scrolls_a_long_table_and_not_the_page(serve, write, browser_page):
    page = browser_page
    page.set_viewport_size({"width": 360, "height": 740})
    address = serve(write(IRIS.read_text().replace("sepal_length", NASTY)))
    page.goto(address + "?degree=6&origin=on&new_x=5")
    assert f"{NASTY}^6" in page.inner_text("#fit")
    assert page.locator("script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_page_takes_no_formula_and_only_listed_degrees(serve):
    server = serve(ARTICLE)
    assert get(server, "/?formula=y~I(x**2)").text == get(server, "/").text
    for query in ("degree=0", "degree=99", "origin=maybe", "x=I(x**2)&degree=2", "x=y&degree=2"):
        assert get(server, f"/?{query}").status == 400
        assert get(server, f"/plot.png?{query}").status == 400


def test_serves_only_this_files_results(serve):
    server = serve(ARTICLE)
    assert get(server, "/").status == 200
    assert get(server, "/article.csv").status == 404
    assert get(server, "/?x=other").status == 400
    assert get(server, "/plot.png?level=7").status == 400
    assert get(server, "/", headers={"Host": "other.example"}).status == 400


def test_a_busy_port_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("linreg", "serve", ARTICLE, "--port", taken.getsockname()[1])
    assert done.code == 2
    assert "in use" in done.err


CODED = "x,y,z\n" + "".join(f"{n},{-99.99 if n % 9 == 8 else 315 + n},{n % 4}\n" for n in range(30))


def test_the_page_asks_whether_a_code_is_missing_or_data(serve, write, browser_page):
    page = browser_page
    page.goto(serve(write(CODED)))
    assert "-99.99 in 3 rows" in page.get_by_role("alert").inner_text()
    assert page.locator("img, #fit").count() == 0
    page.get_by_label("-99.99 in y").select_option("missing")
    show(page)
    assert "y = 315 + 1 * x" in page.inner_text("#fit")
    assert "-99.99" not in page.inner_text("#data")
    assert page.evaluate("document.querySelector('img').naturalWidth") > 500
    page.get_by_label("-99.99 in y").select_option("data")
    show(page, degree="2")
    assert "30 rows" in page.inner_text("#fit")
    assert "-99.99" in page.inner_text("#data")


def test_only_a_fit_that_uses_the_code_waits_for_the_answer(serve, write):
    path = write(CODED)
    server = serve(path)
    assert get(server, "/?y=z").status == 200
    for page in ("/", "/plot.png", "/?degree=2", "/?x=y&y=z", "/?nines+in+y=maybe"):
        assert get(server, page).status == 400
    for option, rows in (("--na=-99.99", "27 rows"), ("--not-na=-99.99", "30 rows")):
        assert rows in get(serve(path, option)).text


def test_the_page_opens_when_every_column_has_a_code(serve, write):
    path = write("x,y\n1,-99\n2,5\n-99,6\n4,8\n")
    assert "Not described" in get(serve(path)).text
