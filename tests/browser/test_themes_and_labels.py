"""The map's pointer and lasso, and labelling by keyboard."""

from playwright.sync_api import expect

from tests import data
from tests.browser.steps import act, ask, button, field, train, upload


def test_a_lasso_makes_a_theme_and_keys_give_labels(page):
    upload(
        page, [{"name": "t.csv", "mimeType": "text/csv", "buffer": data.topic_table(60).encode()}]
    )
    train(page, "PPMI + SVD", dim=4)
    ask(page, "Themes", method="pca")
    (chart := page.locator("#figure")).locator(".dots").wait_for(state="attached")
    chart.locator("[data-title='Lasso Select']").click()
    box = chart.locator(".nsewdrag").bounding_box()
    corners = [(0.01, 0.99), (0.01, 0.01), (0.99, 0.01), (0.99, 0.99)]
    for number, (x, y) in enumerate(corners):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=4)
        if not number:
            page.mouse.down()
    page.mouse.up()
    expect(page.locator("#caught")).to_contain_text("The lasso holds 60 documents.")
    field(page, "Theme or label").fill("All")
    expect(act(page, button(page, "Move to this theme").click)).to_contain_text(
        "one theme among 60"
    )

    ask(page, "Labels", descriptions="fruit: apple\ntools: saw")
    page.locator("#answer").focus()
    for left, key in [(20, "1"), (19, "s"), (18, "2")]:
        page.keyboard.press(key)
        expect(page.locator(".queue > form")).to_have_count(left)
    expect(act(page, button(page, "Update the predictions").click)).to_contain_text("and 2 given")
