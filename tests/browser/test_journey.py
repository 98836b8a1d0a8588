import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from scipy.spatial import KDTree

from tests.browser.steps import button, drawn_map, field, hold, link, open_training_form, replacing
from tests.portal import ON_SERVERS_IN_ACCEPT


def loneliest_dot(page):
    """A dot of the map and its word. Where dots overlap, a click may open any of them."""
    dots = drawn_map(page).locator(".point")
    points = dots.evaluate_all("all => all.map(({ __data__: { x, y, data } }) => [x, y, data])")
    places = [point[:2] for point in points]
    number = int(KDTree(places).query(places, 2)[0][:, 1].argmax())
    return dots.nth(number), points[number][2]


@pytest.mark.parametrize(
    "portal", [pytest.param("embedded", marks=pytest.mark.accept), "postgres-redis"], indirect=True
)
def test_from_sign_up_to_a_shared_link(page, new_page, portal, articles_file, articles):
    page.get_by_role("link", name="Add your own text").click()
    page.get_by_label("Files", exact=True).set_input_files(articles_file)
    button(page, "Upload").click()
    expect(page.locator(".figures")).to_contain_text(f"{articles.tokens:,}")
    expect(page.locator("#zipf .scatterlayer path")).to_have_count(2)

    open_training_form(page)
    with portal.holding_training(at=0.3):
        button(page, "Train").click()
        curve = page.locator("#loss .scatterlayer path.js-line")
        shape, chart = curve.get_attribute("d"), page.locator("#loss").element_handle()
        portal.hold_training_at(0.6)
        expect(curve).not_to_have_attribute("d", shape)
        assert chart.is_visible(), "the chart was replaced, not updated in place"
        expect(page.locator("#progress")).to_contain_text("Words a second")

    page.get_by_role("link", name="Explore the vectors").click()
    page.get_by_label("Word", exact=True).wait_for()
    loads = []
    page.on("load", lambda event: loads.append(event))
    page.get_by_label("Word", exact=True).press_sequentially("Aris")
    expect(page.locator("datalist option[value=aristotle]")).to_be_attached()
    page.get_by_label("Word", exact=True).fill("Aristolte")
    page.keyboard.press("Enter")
    page.locator(".notice").get_by_role("link", name="aristotle", exact=True).click()
    expect(
        page.locator(".ranking tbody tr:nth-child(-n+5)").filter(has_text="plato")
    ).to_be_visible()

    page.get_by_text("Share this view").click()
    button(page, "Create link").click()
    link = page.get_by_label("The link").input_value()

    page.get_by_role("link", name="Map", exact=True).click()
    expect(page.locator("#projection .point")).to_have_count(500)
    page.get_by_label("Method").select_option("tsne")
    page.get_by_label("Find a word").fill("war")
    button(page, "Draw").click()
    expect(page.get_by_text("t-SNE of 500 words")).to_be_visible()
    expect(page.locator("#projection .textpoint").get_by_text("war", exact=True)).to_be_visible()
    assert page.locator("#projection .textpoint").count() > 50
    dot, word = loneliest_dot(page)
    dot.click(force=True, delay=100)
    expect(page.locator(".finding")).to_contain_text(word)
    expect(page).to_have_url(re.compile(rf"/neighbors/\?word={re.escape(quote(word))}$"))
    assert not loads, "a tab reloaded the whole page"
    page.go_back()
    expect(page.get_by_text("t-SNE of 500 words")).to_be_visible()

    guest = new_page()
    guest.goto(link)
    expect(guest.get_by_role("link", name="Sign in")).to_be_visible()
    guest.locator(".ranking").get_by_role("link", name="plato", exact=True).click()
    expect(guest.locator(".finding")).to_contain_text("plato")

    page.get_by_role("link", name="Links").click()
    button(page, "Revoke").click()
    expect(page.get_by_text("Nothing is shared")).to_be_visible()
    assert guest.goto(link).status == 404


@ON_SERVERS_IN_ACCEPT
def test_one_button_leads_from_a_few_sentences_to_the_steps(page):
    page.goto("/corpora/new/")
    page.get_by_label("Or paste text").fill("The cat sat on the mat. The dog sat on the rug.")
    button(page, "Upload").click()
    button(page, "Start").click()
    first_step = page.get_by_text("With a window of 2")
    # A run that is done before its page opens waits for a click.
    expect(first_step.or_(link(page, "Explore the vectors"))).to_be_visible()
    if not first_step.count():
        link(page, "Explore the vectors").click()
    replacing(page.locator("#tab"), button(page, "5. Skip-gram").click)
    field(page, "Update").press("ArrowRight")
    expect(page.locator(".finding")).to_contain_text("Update 2 pulls")
    button(page, "Back").click()
    expect(page.locator(".finding")).to_contain_text("Update 1 pulls")
    button(page, "Play").click()
    expect(page.locator(".finding")).to_contain_text(re.compile(r"Update ([5-9]|\d\d)"))


@ON_SERVERS_IN_ACCEPT
def test_a_refused_upload_keeps_what_was_typed_and_a_run_cancels(page, portal):
    page.goto("/corpora/new/")
    page.get_by_label("Name", exact=True).fill("Kept")
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": "void.txt", "mimeType": "text/plain", "buffer": b""}
    )
    button(page, "Upload").click()
    expect(page.get_by_text("void.txt is empty")).to_be_visible()
    page.get_by_label("Or paste text").fill("one two three four five six " * 200)
    button(page, "Upload").click()
    expect(page.get_by_role("heading", name="Kept")).to_be_visible()

    open_training_form(page)
    page.get_by_label("Epochs").fill("1000")
    page.get_by_label("Dimension").fill("0")
    button(page, "Train").click()
    expect(page.locator("#id_dim_error")).to_contain_text("at least 1")
    page.get_by_label("Dimension").fill("300")
    with portal.holding_training():
        button(page, "Train").click()
        button(page, "Cancel").wait_for()
        # A poll that is still on its way is answered after its place on the page has gone.
        release_poll = hold(page, f"{page.url}$")
        button(page, "Cancel").click()
        expect(page.locator(".status")).to_have_text("Cancelled")
        release_poll()
    link(page, "Train again with a change").click()
    expect(page.get_by_label("Epochs")).to_have_value("1000")


@ON_SERVERS_IN_ACCEPT
def test_going_back_keeps_the_method_and_its_settings(page):
    page.get_by_role("button", name="News stories").click()
    open_training_form(page)
    page.locator("#id_dim").fill("24")
    page.get_by_role("radio", name="GloVe").check()
    expect(page.get_by_label("Window", exact=True)).to_have_value("10")
    expect(page.locator("#id_dim")).to_have_value("24")
    page.get_by_role("link", name="Library").click()
    page.go_back()
    expect(page.get_by_label("Window", exact=True)).to_have_value("10")
    expect(page.locator("#id_dim")).to_have_value("24")
    expect(page.get_by_role("radio", name="GloVe")).to_be_checked()
