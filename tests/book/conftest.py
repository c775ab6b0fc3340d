"""A built book, and a browser that may open nothing but that book."""

import os
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from build import typeset
from chromium import ADVICE, find_chromium


@pytest.fixture(scope="session")
def browser():
    program = find_chromium()
    if program is None:
        report = pytest.fail if os.environ.get("CI") else pytest.skip
        report(f"skipped the browser checks: {ADVICE}")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # typesetting a chapter takes seconds on a busy machine
    with sync_playwright() as playwright:
        # A reader's browser has this cache, which Playwright would turn off.
        as_a_reader = ["--disable-back-forward-cache"]
        yield playwright.chromium.launch(executable_path=program, ignore_default_args=as_a_reader)


@pytest.fixture(scope="session")
def book(browser, request, root, tmp_path_factory):
    """The folder of HTML: that under --built, or one typeset from the stored outputs."""
    if given := request.config.getoption("--built"):
        return given.resolve() / "html"
    folder = tmp_path_factory.mktemp("book")
    assert typeset(root, folder) == 0
    return folder / "_build/html"


@pytest.fixture
def page(browser):
    """A phone's page. The test fails on any error, or a request for anything outside the book."""
    size, faults = {"width": 375, "height": 660}, []
    context = browser.new_context(viewport=size, has_touch=True)
    context.route(
        lambda url: not url.startswith(("file:", "http://127.0.0.1:")), lambda route: route.abort()
    )
    page = context.new_page()
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def swipe(page):
    """Put a finger on a slider, a fifth of the way along, and move it five times by so much."""
    session = page.context.new_cdp_session(page)

    def swipe(slider, right, down):
        box = slider.bounding_box()
        x, y = box["x"] + box["width"] / 5, box["y"] + box["height"] / 2
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
            points = [] if kind == "touchEnd" else [{"x": x + step * right, "y": y + step * down}]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    return swipe


@pytest.fixture
def server(book):
    """The book's address, served from this process."""
    handler = partial(SimpleHTTPRequestHandler, directory=book)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
