"""Measures the boxes of what is drawn, on the screen and in saved files."""

import itertools
import re
from urllib.parse import urlencode

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.steps import button, field, settle, sign_up

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 380, "height": 800}
WORDS = [f"{'word' * (1 + n % 3)}{n}" for n in range(2100)]
# Every third word is in one clump, so these lie in three tight clumps of eight.
CLUMPED = WORDS[:24]
SMALL_MAP = {"source": "lists", "lists": " ".join(CLUMPED)}

BOXES = """(root, selector) => [...root.querySelectorAll(selector)].map((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return { name: element.textContent, left, top, right, bottom };
})"""
# The labels that have a painted pixel of the canvas under them.
OVER_DOTS = """(chart) => {
    const canvas = chart.querySelector("canvas.dots");
    const { x, y } = canvas.getBoundingClientRect();
    const painted = (...box) => canvas.getContext("2d").getImageData(...box).data.some(Boolean);
    if (!painted(0, 0, canvas.width, canvas.height)) throw new Error("The canvas is blank.");
    return [...chart.querySelectorAll(".textpoint")].filter((label) => {
        const box = label.getBoundingClientRect();
        return painted(box.x - x, box.y - y, box.width, box.height);
    }).map((label) => label.textContent);
}"""


@pytest.fixture(scope="module")
def imported(browser, portal):
    """An account's cookies, and the address of its vectors."""
    rng = np.random.default_rng(0)
    spread = np.where(np.arange(len(WORDS)) < len(CLUMPED), 0.04, 1)[:, None]
    rows = rng.normal(size=(3, 8))[np.arange(len(WORDS)) % 3]
    rows += spread * rng.normal(size=rows.shape)
    text = "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, rows, strict=True))
    with browser.new_context(base_url=portal.url) as context:
        page = context.new_page()
        page.goto("/sign-up/")
        sign_up(page)
        page.goto("/vector-sets/import/")
        file = {"name": "clumps.txt", "mimeType": "text/plain", "buffer": text.encode()}
        field(page, "File").set_input_files(file)
        button(page, "Import").click()
        page.get_by_role("link", name="Explore the vectors").click()
        field(page, "Word").wait_for()
        return context.cookies(), page.url


@pytest.fixture
def page(new_page, imported):
    page = new_page()
    page.context.add_cookies(imported[0])
    page.set_viewport_size(WIDE)
    return page


@pytest.fixture
def draw(page, imported):
    def draw(tab, **query):
        page.goto(f"{imported[1]}{tab}/?{urlencode(query)}")
        chart = settle(page).locator(".chart").first
        chart.locator(".textpoint, .ytick text").first.wait_for()
        return chart

    return draw


@pytest.fixture
def save(page, new_page):
    """Saves the first figure, and returns the file's name and its drawing."""
    viewer = new_page()

    def save():
        with page.expect_download() as download:
            button(page, "SVG").first.click()
        viewer.set_content(download.value.path().read_text())
        return download.value.suggested_filename, viewer.locator("svg").first

    return save


def touch(a, b):
    across = a["left"] < b["right"] and b["left"] < a["right"]
    return across and a["top"] < b["bottom"] and b["top"] < a["bottom"]


def clean_labels(figure, selector=".textpoint"):
    """The labels' words, once it is checked that they are inside the figure and touch nothing."""
    labels = figure.evaluate(BOXES, selector)
    others = figure.evaluate(BOXES, ".point, .legend, .modebar, .heading text")
    pairs = [*itertools.combinations(labels, 2), *itertools.product(labels, others)]
    assert [(a["name"], b["name"]) for a, b in pairs if touch(a, b)] == []
    if figure.locator("canvas.dots").count():
        assert figure.evaluate(OVER_DOTS) == []
    frame = figure.bounding_box()
    for box in labels:
        assert frame["x"] <= box["left"] < box["right"] <= frame["x"] + frame["width"]
        assert frame["y"] <= box["top"] < box["bottom"] <= frame["y"] + frame["height"]
    return sorted(box["name"] for box in labels)


@pytest.mark.parametrize(
    ("view", "window"),
    [("2d", WIDE), ("2d", NARROW), pytest.param("3d", WIDE, marks=pytest.mark.accept)],
)
def test_a_small_map_labels_every_word(page, draw, save, view, window):
    page.set_viewport_size(window)
    chart = draw("projection", **SMALL_MAP, view=view)
    expect(chart.locator(".textpoint")).to_have_count(len(CLUMPED))
    assert clean_labels(chart) == sorted(CLUMPED)
    assert clean_labels(save()[1]) == sorted(CLUMPED)


@pytest.mark.parametrize("words", [500, len(WORDS)])
def test_the_found_word_stands_clear_in_a_crowd(draw, save, words):
    chart = draw("projection", words=words, find=WORDS[0])
    for figure in (chart, save()[1]):
        labelled = clean_labels(figure)
        assert WORDS[0] in labelled
        # Its ten neighbors are labelled too, and so are words that have room.
        assert len(labelled) > 11


def test_labels_follow_a_resized_window(page, draw):
    chart = draw("projection", **SMALL_MAP)
    before = chart.locator(".textpoint text").first.get_attribute("x")
    page.set_viewport_size({"width": 1000, "height": 700})
    expect(chart.locator(".textpoint text").first).not_to_have_attribute("x", before)
    assert clean_labels(chart) == sorted(CLUMPED)


def test_the_parallelogram_labels_its_corners(draw, save):
    chart = draw("analogies", a=WORDS[0], b=WORDS[3], c=WORDS[1])
    for figure in (chart, save()[1]):
        assert {WORDS[0], WORDS[3], WORDS[1]} < set(clean_labels(figure))


def test_a_heat_map_names_all_its_rows_in_the_file(page, draw, save):
    clean_labels(draw("similarity", words=" ".join(CLUMPED)), ".xtick text, .ytick text")
    page.set_viewport_size(NARROW)
    page.goto(page.url + "+" + "+".join(WORDS[24:40]))
    page.locator(".chart .hm").wait_for()
    clean_labels(page.locator(".chart"), ".xtick text, .ytick text")
    assert clean_labels(save()[1], ".ytick text") == sorted(WORDS[:40])


def test_each_file_has_its_own_name_and_says_what_it_shows(draw, save):
    names = []
    for last in WORDS[30:32]:
        draw("projection", source="lists", lists=f"<b>&kin: {' '.join(WORDS[:5])} {last}")
        name, drawing = save()
        names.append(name)
        heading = drawing.locator(".heading text").all_text_contents()
        assert heading[0].startswith("PCA of 6 words (“<b>&kin”)")
        assert re.fullmatch("clumps.* · imported · 8 dimensions", heading[-1])
        assert re.fullmatch(r"pca-of-6-words-b-kin-[\w-]+_clumps[\w-]*\.svg", name)
    assert names[0] != names[1]


def test_a_map_is_in_view_without_scrolling(page, draw):
    # On a phone, the navigation and the verdict leave room for only a part of it.
    for window, share in ((WIDE, 1), (NARROW, 0.5)):
        page.set_viewport_size(window)
        expect(draw("projection", **SMALL_MAP)).to_be_in_viewport(ratio=share)
    page.get_by_text("Change the question").click()
    field(page, "Find a word").fill(WORDS[0])
    page.keyboard.press("Enter")
    expect(page.get_by_text("is the large diamond")).to_be_visible()
    expect(page.locator("#projection")).to_be_in_viewport(ratio=0.5)
    page.set_viewport_size(WIDE)
    expect(field(page, "Find a word")).to_be_visible()


@pytest.mark.accept
def test_a_dot_in_3d_opens_its_word(page, draw):
    chart = draw("projection", source="lists", lists=" ".join(WORDS[30:34]), view="3d")
    label = chart.locator(".textpoint").get_by_text(WORDS[30], exact=True).bounding_box()
    # With room all around, a label stands just above its dot.
    x, y = label["x"] + label["width"] / 2, label["y"] + label["height"] + 7
    page.mouse.move(x, y, steps=3)
    expect(chart.locator(".tip")).to_have_text(WORDS[30])
    page.mouse.click(x, y)
    expect(page.locator(".finding")).to_contain_text(WORDS[30])
