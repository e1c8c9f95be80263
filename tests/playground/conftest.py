import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import program

# The machine may be busy.
expect.set_options(timeout=30_000)


# Not for the whole session: while Playwright runs, it holds this thread's event loop.
@pytest.fixture(scope="module")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[only_loopback, "--no-proxy-server"])


@pytest.fixture
def visit(browser):
    """Opens a server's page. The test fails on a script error, or on a request to any other address."""
    contexts, faults = [], []

    def open_page(server, **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        page.goto(server.url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
