import re

import pytest
from playwright.sync_api import expect

from tests import data
from tests.browser.steps import button, drawn_map, field, open_tab, saved
from tests.servers import wait_for


@pytest.fixture
def imported(page):
    """The address of 3,000 imported words, which is enough for a map to use its canvas."""
    rows = data.random_vector_file(3000)
    page.goto("/vector-sets/import/")
    page.get_by_label("File", exact=True).set_input_files(
        {"name": "v.vec", "mimeType": "text/plain", "buffer": rows}
    )
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Explore the vectors").click()
    page.get_by_label("Word", exact=True).wait_for()
    return page.url


def drag(page, *shares):
    page.locator("#projection").scroll_into_view_if_needed()
    box = page.locator("#projection").bounding_box()
    first, *rest = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in shares]
    page.mouse.move(*first)
    page.mouse.down()
    for point in rest:
        page.mouse.move(*point, steps=4)
    page.mouse.up()


def double_click(page):
    """Sent by a script, since on a busy machine two real clicks arrive too far apart to pair."""
    page.locator("#projection").hover(force=True)
    page.locator("#projection .nsewdrag").evaluate(
        """async (area) => {
            // Plotly must not pair an earlier press with these. A longer pause does no harm.
            await new Promise((done) => setTimeout(done, 400));
            const { x, y, width, height } = area.getBoundingClientRect();
            const at = { clientX: x + width / 2, clientY: y + height / 2, bubbles: true };
            for (const type of ["down", "up", "down", "up"]) {
                area.dispatchEvent(new PointerEvent(`pointer${type}`, at));
                area.dispatchEvent(new MouseEvent(`mouse${type}`, at));
            }
        }"""
    )


def test_a_crowded_map_zooms_lassoes_and_saves(page, imported):
    page.goto(f"{imported}projection/?words=3000")
    labels = page.locator("#projection .textpoint")
    expect(labels.first).to_be_visible()
    expect(page.locator("#projection .point")).to_have_count(0)
    figure = saved(page, button(page, "SVG")).read_bytes()
    assert figure.count(b'class="point ') == 3000
    assert b"<image" not in figure
    assert b"zoomed" not in figure
    assert saved(page, button(page, "PNG")).read_bytes().startswith(b"\x89PNG")

    before = labels.all_text_contents()
    drag(page, (0.4, 0.4), (0.6, 0.6))
    expect(labels).not_to_have_text(before)
    # The second finds the whole map in view, and must leave it so.
    for _ in range(2):
        double_click(page)
        expect(page).not_to_have_url(re.compile("#"))
        expect(labels).to_have_text(before)
    drag(page, (0.4, 0.4), (0.6, 0.6))
    expect(labels).not_to_have_text(before)
    assert re.search(
        r"zoomed in on \d+ of the 3,000 words", saved(page, button(page, "SVG")).read_text()
    )
    page.get_by_label("Lasso Select").click()
    drag(page, (0.3, 0.3), (0.7, 0.3), (0.7, 0.7), (0.3, 0.7))
    lasso = page.locator("#lasso")
    words = lasso.get_by_label("words in the lasso").input_value().split(", ")
    assert 10 < len(words) < 500
    lasso.get_by_text("Save this list").click()
    lasso.get_by_label("Name of the list").fill("Middle")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved as “Middle”")).to_be_visible()
    page.get_by_role("button", name="Draw only these").click()
    expect(page.locator("#projection .point")).to_have_count(len(words))

    open_tab(page, "Similarity")
    page.get_by_label("Words", exact=True).wait_for()
    page.get_by_label("Fill from a saved list").select_option(label="Middle")
    expect(page.get_by_label("Words", exact=True)).to_have_value(", ".join(words))


@pytest.mark.parametrize("view", ["2d", pytest.param("3d", marks=pytest.mark.accept)])
def test_a_link_opens_on_the_same_zoom_or_camera(page, new_page, imported, view):
    def seen(page):
        return drawn_map(page).evaluate(
            """({ layout: { scene, xaxis, yaxis } }) =>
            scene ? Object.values(scene.camera?.eye ?? {}) : [...xaxis.range, ...yaxis.range]"""
        )

    page.goto(f"{imported}projection/?words=200&view={view}")
    whole = seen(page)
    drag(page, (0.4, 0.4), (0.6, 0.6))
    expect(page).to_have_url(re.compile("#projection="))
    moved = seen(page)
    assert moved != whole
    page.get_by_text("Share this view").click()
    button(page, "Create link").click()
    expect(field(page, "The link")).to_have_value(re.compile("#projection="))
    guest = new_page()
    guest.goto(field(page, "The link").input_value())
    wait_for(lambda: seen(guest) == pytest.approx(moved, rel=1e-3))

    guest.get_by_label("Reset").click()
    expect(guest).not_to_have_url(re.compile("#"))


def test_a_dot_on_the_canvas_opens_its_word(page, imported):
    page.goto(f"{imported}projection/?words=3000")
    drawn_map(page).click(delay=100, force=True)
    expect(page.locator(".finding")).to_contain_text("w")
    expect(page).to_have_url(re.compile(r"/neighbors/\?word=w"))


@pytest.mark.accept
def test_a_scene_in_3d_is_saved_as_vectors(page, imported):
    page.goto(f"{imported}projection/?words=40&view=3d")
    drawn_map(page).locator(".gl-container canvas").wait_for()
    figure = saved(page, button(page, "SVG")).read_bytes()
    assert figure.count(b'class="point ') == 40
    assert b">w0<" in figure
    assert b"<image" not in figure
    assert b"zoomed" not in figure


def test_ticked_synonyms_outlast_a_reload_and_another_question(page, imported):
    page.goto(f"{imported}synonyms/?words=w1")
    boxes = page.locator("[name=accepted]")
    rules = [boxes.nth(n).get_attribute("value").replace("=", ", ") for n in (0, 2)]
    for n, rule in zip((0, 2), rules, strict=True):
        boxes.nth(n).check()
        expect(page.locator(".rules")).to_contain_text(rule)
    page.reload()
    page.locator("#id_words").fill("w2")
    button(page, "Find candidates").click()
    page.get_by_text("Ticked earlier").wait_for()
    assert saved(page, page.get_by_text("Download synonyms.txt")).read_text().splitlines() == rules


def test_the_synonyms_file_has_what_is_on_the_screen_and_ticks_outlast_another_tab(page, imported):
    page.goto(f"{imported}synonyms/?words=w1")
    boxes = page.locator("[name=accepted]")
    first, second = (boxes.nth(n).get_attribute("value").split("=")[1] for n in (0, 1))
    boxes.nth(0).check()
    expect(page.locator(".rules")).to_contain_text(f"w1, {first}")
    page.locator("#id_direction").select_option("one")
    expect(page.locator(".rules")).to_contain_text(f"w1 => w1, {first}")

    # The server does not answer this tick before the click.
    page.route("**/synonyms/?*", lambda route: None, times=1)
    boxes.nth(1).check()
    rule = f"w1 => w1, {first}, {second}"
    assert saved(page, page.get_by_text("Download synonyms.txt")).read_text() == f"{rule}\n"

    page.locator("#page-search").click()
    page.locator("#id_query").wait_for()
    page.locator("#tab-synonyms").click()
    expect(page.locator(".rules")).to_have_text(rule)


def test_the_lasso_keeps_the_categories_and_the_method(page, imported):
    page.goto(f"{imported}projection/?lists=a: w1 w2 w3%0Ab: w4 w5&x=w6&y=w7")
    drawn_map(page)
    page.get_by_label("Lasso Select").click()
    drag(page, (0.12, 0.08), (0.97, 0.08), (0.97, 0.85), (0.12, 0.85))
    caught = page.locator("#lasso textarea")
    expect(caught).to_have_value(re.compile(r"^a: w[1-3].*\nb: w[45]"))
    button(page, "Draw only these").click()
    expect(page).to_have_url(re.compile(r"source=lists&method=axes&x=w6&y=w7&lists=a"))
