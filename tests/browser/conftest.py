import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import chromium
from tests.browser.steps import sign_up
from tests.portal import started
from tests.servers import PATIENCE_SECONDS

expect.set_options(timeout=PATIENCE_SECONDS * 1000)

# Refusals are logged as errors, and so is a request that htmx gives up for a newer one.
HARMLESS = ("Failed to load resource", "htmx:sendAbort", "htmx:afterRequest")

# Playwright is quicker than a person, and could use a control before htmx listens to it. So a page
# stays hidden until its scripts have run, and htmx takes up new content at once, not after a timer.
WAIT_FOR_HTMX = """{
    const veil = new CSSStyleSheet();
    veil.replaceSync("html { visibility: hidden }");
    document.adoptedStyleSheets = [veil];
    addEventListener("DOMContentLoaded", () => {
        if (window.htmx) htmx.config.defaultSettleDelay = 0;
        document.adoptedStyleSheets = [];
    });
}"""


def _started(kind, tmp_path_factory):
    return started(
        kind,
        tmp_path_factory.mktemp("portal"),
        # A small model stands in for the default one.
        FIRTH_CONTEXT_MODELS="sentence-transformers/all-MiniLM-L6-v2",
        # A test copies a sample here to spare the portal from making or downloading it.
        FIRTH_DATASETS_DIR=str(tmp_path_factory.mktemp("datasets")),
    )


@pytest.fixture(scope="package")
def embedded_portal(tmp_path_factory):
    """A portal takes seconds to start, so the tests share this one, each with its own account."""
    with _started("embedded", tmp_path_factory) as portal:
        yield portal


@pytest.fixture(scope="module")
def portal(request, tmp_path_factory):
    if (kind := getattr(request, "param", "embedded")) == "embedded":
        yield request.getfixturevalue("embedded_portal")
    else:
        with _started(kind, tmp_path_factory) as own:
            yield own


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def new_page(browser, portal):
    """Opens pages that share no cookies. The test fails if one has a script error, breaks the
    Content-Security-Policy or asks another host for anything."""
    contexts, faults = [], []

    def note_console(message):
        if message.type == "error" and not message.text.startswith(HARMLESS):
            faults.append(message.text)

    def note_request(request):
        if not request.url.startswith((portal.url, "data:", "blob:")):
            faults.append(request.url)

    def new_page():
        contexts.append(browser.new_context(base_url=portal.url))
        contexts[-1].add_init_script(WAIT_FOR_HTMX)
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.on("console", note_console)
        page.on("request", note_request)
        page.on("pageerror", lambda error: faults.append(error))
        return page

    yield new_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(new_page):
    """A page that is signed in to a new, empty account."""
    page = new_page()
    page.goto("/")
    page.get_by_role("link", name="Create an account").click()
    sign_up(page)
    return page
