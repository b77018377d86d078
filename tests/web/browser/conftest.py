from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import find_unused_port, launch_browser
from storyforge.web.gradio_app import WebServer
from tests.web.browser.actions import TIMEOUT_MS

expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="session")
def browser(playwright):
    with launch_browser(playwright) as chromium:
        yield chromium


@pytest.fixture
def serve(make_service, make_handler):
    """Serve a service from this process, and return its URL."""
    with ExitStack() as stack:

        def start_server(service, **options):
            port = find_unused_port()
            stack.enter_context(WebServer(make_handler(service, **options), "127.0.0.1", port))
            return f"http://127.0.0.1:{port}/"

        yield start_server


@pytest.fixture
def visit(browser):
    """Open a URL in a new browser context with a mock clock. A script error fails the test."""
    script_errors = []
    with ExitStack() as stack:

        def open_page(url, width=1366, height=768, *, init_script="", **options):
            context = browser.new_context(viewport={"width": width, "height": height}, **options)
            stack.enter_context(context).set_default_timeout(TIMEOUT_MS)
            context.clock.install()
            page = context.new_page()
            page.on("pageerror", lambda error: script_errors.append(error))
            if init_script:
                page.add_init_script(init_script)
            page.goto(url)
            page.wait_for_selector("#screen > *")
            return page

        yield open_page
    assert not script_errors
