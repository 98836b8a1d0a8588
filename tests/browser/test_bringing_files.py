import re

from playwright.sync_api import expect

from tests import data
from tests.browser.steps import choose_method
from tests.portal import ON_SERVERS_IN_ACCEPT

pytestmark = ON_SERVERS_IN_ACCEPT


def test_a_folder_becomes_sub_corpora_and_a_sweep(page, tmp_path):
    for author in ("ann", "bo"):
        (tmp_path / "shelf" / author).mkdir(parents=True)
        (tmp_path / "shelf" / author / "book.txt").write_text(data.topic_text(100))
    page.goto("/corpora/new/")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="choose a folder").click()
    chooser.value.set_files(tmp_path / "shelf")
    expect(page.locator("[data-chosen]")).to_contain_text("2 files")
    page.get_by_role("button", name="Upload").click()
    expect(page.locator(".receipt[aria-label=Files] li")).to_have_count(2)
    page.locator("#tokens .point").first.click(force=True)
    expect(page.get_by_role("checkbox", name="bo 1,200")).not_to_be_checked()
    page.get_by_role("button", name="Tick all").click()
    page.get_by_role("button", name="Make sub-corpora").click()
    expect(page.locator("li.depth-1", has_text="shelf: ann")).to_contain_text("1,200 tokens")

    page.get_by_role("link", name="shelf: ann").click()
    choose_method(page, "GloVe")
    expect(page.get_by_label("Window", exact=True)).to_have_value("10")
    page.get_by_text("Try several values").click()
    page.get_by_label("Parameter to vary").select_option("window")
    page.get_by_label("Its values").fill("2, 5")
    expect(page.locator("#estimate")).to_contain_text("2 runs")
    page.get_by_role("button", name="Train", exact=True).dblclick()
    expect(page.get_by_role("link", name="Window 5")).to_be_visible()
    page.goto("/")
    expect(page.get_by_text("34 words ×")).to_have_count(2)


def test_an_upload_shows_its_progress(page):
    page.goto("/corpora/new/")
    page.get_by_label("Or paste text").fill("word " * 100_000)
    network = page.context.new_cdp_session(page)

    def limit_uploads(bytes_a_second):
        limits = {"offline": False, "latency": 0, "downloadThroughput": -1}
        network.send(
            "Network.emulateNetworkConditions", limits | {"uploadThroughput": bytes_a_second}
        )

    # At this rate the upload would outlast the test's patience, so it cannot end unseen.
    limit_uploads(2000)
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("progressbar", name="Upload")).to_have_attribute(
        "value", re.compile(r"^0\.\d*[1-9]")
    )
    limit_uploads(10**7)
    expect(page.locator(".figures")).to_contain_text("100,000")


def test_vectors_are_imported(page):
    page.get_by_role("link", name="Import vectors").click()
    page.get_by_label("File").set_input_files(
        {"name": "v.txt", "mimeType": "text/plain", "buffer": b"king 1 0\nqueen 1 1\n"}
    )
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Explore the vectors").click()
    page.get_by_role("link", name="king").click()
    expect(page.locator(".ranking")).to_contain_text("0.707")
