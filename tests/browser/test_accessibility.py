"""axe on every page, in both themes, with real content on it."""

from itertools import cycle, islice

import pytest
from axe_playwright_python.sync_playwright import Axe

from embeddings.analyses.registry import ANALYSES, QUESTIONS
from tests import data
from tests.browser.steps import button, field, link, settle, train, upload
from tests.web.questions import question

# The checks that passed are slow to fetch, so they are left out.
FIND = "async () => (await axe.run({resultTypes: ['violations']})).violations"
LOOKS = [("light", 1200), ("dark", 380)]


@pytest.fixture(params=[1, pytest.param(2, marks=pytest.mark.accept)], ids=["in turn", "both"])
def looks_at_a_page(request):
    return request.param


@pytest.fixture
def violations(looks_at_a_page):
    looks = cycle(LOOKS)
    return lambda page: violations_under(page, islice(looks, looks_at_a_page))


def violations_under(page, looks):
    found = []
    page.wait_for_load_state()
    # axe is slow to load, so it is loaded once for all looks.
    page.evaluate(Axe().axe_script)
    for theme, width in looks:
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 800})
        # Colours that are fading from one theme to the other belong to neither.
        page.evaluate("document.getAnimations().forEach((a) => a.transitionProperty && a.finish())")
        found += [
            (page.url, theme, violation["id"], node["html"][:160])
            for violation in page.evaluate(FIND)
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"][:2]
        ]
    return found


def test_no_page_has_a_serious_violation(page, new_page, portal, violations, looks_at_a_page):
    found, visitor = violations(page), new_page()
    for path in ("/", "/sign-in/", "/sign-up/", "/reset/", "/reset/x/y/", "/s/gone/"):
        visitor.goto(path)
        found += violations(visitor)

    # In a narrow window, the link that adds a text is inside a menu.
    page.set_viewport_size({"width": 1200, "height": 800})
    corpus = upload(
        page, {"name": "t.csv", "mimeType": "text/csv", "buffer": data.topic_table(300).encode()}
    )
    other = train(page, "CBOW", dim=8, epochs=5).split("/")[-2]
    page.goto(corpus)
    vectors = train(page, dim=8, epochs=5)
    page.go_back()
    link(page, "Explore the vectors").wait_for()
    found += violations(page)
    page.goto(f"{vectors}stability/")
    button(page, "Start the runs").click()
    page.get_by_text("Discard the resamples").wait_for()
    found += violations(page)
    for tab in (
        ANALYSES
        if looks_at_a_page > 1
        else [pages[0].analyses[0].name for pages in QUESTIONS.values()]
    ):
        # The portal's own model, in place of an elmo set's.
        page.goto(f"{vectors}{tab}/?{question(tab, other).replace('model=own', '')}")
        settle(page)
        for chart in page.locator(".chart").all():
            chart.locator("svg").first.wait_for()
        found += violations(page)
    page.goto(f"{vectors}neighbors/?word=apple")
    page.get_by_text("Share this view").click()
    found += violations(page)
    button(page, "Create link").click()
    visitor.goto(field(page, "The link").input_value())
    found += violations(visitor)

    page.goto("/account/")
    button(page, "Make an invitation").click()
    field(page, "The invitation").wait_for()
    button(page, "Make a key").click()
    field(page, "The new key").wait_for()
    found += violations(page)
    for path in (
        "/",
        "/guide/",
        "/lists/",
        "/reports/",
        "/password/",
        "/corpora/new/",
        "/vector-sets/import/",
        corpus,
        f"{corpus}train/?dim=0",
        f"{corpus}metadata/",
        f"{vectors}links/",
        vectors,
        "/ready-made/",
        "/ready-made/english/",
    ):
        page.goto(path)
        page.locator("details:not(.menu)").evaluate_all(
            "all => all.forEach((each) => { each.open = true; })"
        )
        found += violations(page)

    portal.run("shell", "-c", "User.objects.update(is_staff=True, is_superuser=True)")
    # The first two are a list and a form, and the others are further cases of those.
    admin = ["auth/user/", "auth/user/1/change/", "", "auth/group/add/", "embeddings/job/"]
    for path in [*admin, "embeddings/quota/"] if looks_at_a_page > 1 else admin[:2]:
        page.goto(f"/admin/{path}")
        found += violations(page)
    page.goto("/api/v1/docs")
    page.get_by_text("/api/v1/jobs", exact=True).first.wait_for()
    found += violations(page)
    assert not found, "\n".join(map(str, found))
