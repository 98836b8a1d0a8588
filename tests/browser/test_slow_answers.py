"""The page ends up showing the last thing asked for, however late the answers come."""

import pytest
from playwright.sync_api import expect

from tests import data
from tests.browser.steps import field, hold, link, train, upload


@pytest.fixture
def corpus_page(page):
    text = data.topic_text(100).encode()
    upload(page, {"name": "topics.txt", "mimeType": "text/plain", "buffer": text})
    return page


def test_the_estimate_follows_what_was_typed_while_it_was_on_the_way(corpus_page):
    page = corpus_page
    page.get_by_text("Try several values").click()
    release = hold(
        page, "sweep=window", lambda: field(page, "Parameter to vary").select_option("window")
    )
    field(page, "Its values").fill("2, 5")
    release()
    expect(page.locator("#estimate")).to_contain_text("2 runs")


def test_the_second_of_two_methods_stays_chosen(corpus_page):
    page = corpus_page
    hold(page, "method=cbow", page.get_by_role("radio", name="CBOW").first.check)
    page.get_by_label("GloVe").check()
    expect(field(page, "Window")).to_have_value("10")


def test_the_second_of_two_tabs_opens(corpus_page):
    page = corpus_page
    page.goto(f"{train(page)}neighbors/")
    pills = page.locator(".pills")
    first = hold(page, "/analogies/", link(pills, "Analogies").click)
    second = hold(page, "/why", link(pills, "Words together").click)
    first()
    second()
    expect(link(pills, "Words together")).to_have_attribute("aria-current", "page")
