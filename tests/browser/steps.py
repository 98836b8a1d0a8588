"""What people do again and again, through the pages alone."""

import re
import uuid

from playwright.sync_api import expect

from embeddings.analyses.registry import QUESTIONS
from tests.portal import PASSWORD
from tests.servers import wait_for


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True)


def sign_up(page, lands_on="Start with some text"):
    field(page, "Username").fill(uuid.uuid4().hex[:12])
    field(page, "Password").fill(PASSWORD)
    field(page, "Password confirmation").fill(PASSWORD)
    button(page, "Create account").click()
    page.get_by_role("heading", name=lands_on).wait_for()


def upload(page, files, name="", choose=lambda: None):
    link(page, "Add text").first.click()
    field(page, "Files").set_input_files(files)
    field(page, "Name").fill(name)
    choose()
    button(page, "Upload").click()
    page.get_by_role("heading", name="Train vectors").wait_for()
    open_training_form(page)
    return page.url


def replacing(element, action):
    """Does the action, and waits until the server's answer has replaced the element."""
    mark = uuid.uuid4().hex
    element.evaluate("(element, mark) => { element.dataset.before = mark }", mark)
    action()
    expect(element.page.locator(f"[data-before='{mark}']")).to_have_count(0)


def hold(page, pattern, action=lambda: None):
    """Holds back the next request that matches. Returns a function that lets it go on."""
    held = []
    page.route(re.compile(pattern), lambda route: route.continue_() if held else held.append(route))
    action()
    # Playwright calls the route's handler only while it is busy with a call, such as `title`.
    wait_for(lambda: page.title() and held)

    def release():
        with page.expect_request_finished(lambda request: request == held[0].request):
            held[0].continue_()

    return release


def open_training_form(page):
    page.locator("#training").wait_for(state="attached")
    if not page.locator("#training").is_visible():
        page.get_by_text("Choose the method yourself").click()


def choose_method(page, method):
    open_training_form(page)
    replacing(page.locator("#training"), page.get_by_role("radio", name=method).first.check)


def train(page, method=None, preset=None, **values):
    """Trains from a corpus's page, opens the vectors, and returns their address."""
    open_training_form(page)
    if method:
        choose_method(page, method)
    if preset:
        replacing(page.locator("#training"), lambda: field(page, "Settings").select_option(preset))
    for name, value in values.items():
        page.locator(f"#id_{name}").fill(str(value))
    button(page, "Train").click()
    link(page, "Explore the vectors").click()
    button(page, "Find neighbors").wait_for()
    return page.url


def settle(page, starts=True):
    """Returns the tab's answer, once no request or job for it is under way. A tab that
    waits to be started is started."""
    expect(page.locator("#tab .htmx-request, .waiting")).to_have_count(0)
    if starts and page.locator("#start").count():
        return act(page, page.locator("#start").click)
    return page.locator("#answer")


def act(page, action):
    """Does something that replaces the tab, and returns the answer once it is there."""
    replacing(page.locator("#tab"), action)
    return settle(page)


def open_tab(page, title, starts=True):
    ((question, home),) = (
        (question, each)
        for question, pages in QUESTIONS.items()
        for each in pages
        if title in [analysis.title for analysis in each.analyses]
    )
    rows = [(".tabs", question), (".pills", home.title), (".views", title)]
    for row, name in rows if len(home.analyses) > 1 else rows[:2]:
        entry = link(page.locator(row), name)
        if not entry.get_attribute("aria-current"):
            replacing(page.locator("#tab"), entry.click)
            settle(page, starts=False)
    return settle(page, starts)


def ask(page, tab, **values):
    """Fills a tab's fields by their parameters' names, in order, and presses its button."""
    open_tab(page, tab, starts=False)
    for name, value in values.items():
        control = page.locator(f"#id_{name}")
        control.evaluate("element => element.closest('details')?.setAttribute('open', '')")
        if control.evaluate("element => element.tagName") == "SELECT":
            control.select_option(str(value))
        else:
            control.fill(str(value))
    return act(page, page.locator("#ask").click)


def neighbors(page, word):
    return ask(page, "Neighbors", word=word).locator("tbody td:first-child").all_inner_texts()


def drawn_map(page):
    """Returns the map once it has its labels. Before that it does not react to the mouse."""
    chart = page.locator("#projection")
    chart.locator(".labels").wait_for(state="attached")
    return chart


def figure(page, name):
    return (
        page.locator(".figures > div").filter(has=page.get_by_text(name, exact=True)).locator("dd")
    )


def saved(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()
