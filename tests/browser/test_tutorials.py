"""Follows each tutorial of the manual, on the pages and in Python. `make pictures` runs these tests
to take the manual's pictures."""

import os
import re
import shutil
import zipfile

import pandas as pd
import pytest
from playwright.sync_api import expect

from embeddings.core.text.samples import SAMPLES
from tests import data
from tests.browser.steps import act, ask, button, field, link, open_tab, saved, settle, sign_up

pytestmark = pytest.mark.accept


def picture(page, name, first, last=None, most=760):
    """Of the page from the top of the element `first` to the bottom of `last`."""
    if not (folder := os.environ.get("FIRTH_TEST_PICTURES")):
        return
    page.mouse.move(0, 0)
    page.evaluate("scrollTo(0, 0)")
    for chart in page.locator(".chart:visible").all():
        chart.locator("svg").first.wait_for()
    page.wait_for_timeout(1000)
    top, bottom = (page.locator(each).first.bounding_box() for each in (first, last or first))
    main, height = page.locator("main").bounding_box(), bottom["y"] + bottom["height"] - top["y"]
    clip = main | {"y": top["y"] - 12, "height": min(most, height + 12)}
    page.screenshot(path=data.ROOT / folder / f"{name}.png", full_page=True, clip=clip)


def start(page, goal):
    expect(page.get_by_label(goal)).to_be_checked()
    button(page, "Start").click()


def add_to_report(page, title=None):
    page.get_by_text("Add to report", exact=True).click()
    if title:
        field(page, "Title of the new report").fill(title)
    button(page, "Add").click()
    link(page, "Open the report").wait_for()


def download_report(page):
    link(page, "Open the report").click()
    link(page, "Done").click()
    page.get_by_text("Download", exact=True).click()
    file = saved(page, page.get_by_role("link", name="Word document"))
    return zipfile.ZipFile(file).read("word/document.xml").decode()


def run_examples(name):
    examples = re.findall(r"```python\n(.*?)```", (data.ROOT / "docs" / name).read_text(), re.S)
    exec("\n".join(examples), names := {})
    return names


@pytest.fixture
def page(page):
    page.set_viewport_size({"width": 1100, "height": 900})
    return page


@pytest.fixture
def tickets(shared, tmp_path, monkeypatch):
    """Banking77's test file with a tenth of its labels. Returns all the true ones."""
    table = pd.read_csv(shared("banking77_test.csv")).sample(frac=1, random_state=0)
    monkeypatch.chdir(tmp_path)
    table.assign(category=table["category"][::10]).to_csv("tickets.csv", index=False)
    return table["category"].to_numpy()


def test_a_word_through_two_centuries(page):
    page.get_by_role("button", name="State of the Union").click()
    button(page, "Start").wait_for()
    picture(page, "start", "#goals")
    start(page, "Study how it uses words")
    findings = page.locator(".first-findings")
    expect(findings).to_contain_text("contexts that differ by date")
    expect(findings).to_contain_text("themes among")
    picture(page, "overview", ".first-findings")

    answer = ask(page, "Over time", word="energy", period=20, words="vigor, oil")
    expect(answer.locator(".finding")).to_contain_text(re.compile("changed over time more.*1940"))
    picture(page, "energy", ".finding", "#cosines-2")
    add_to_report(page, "Energy")
    answer = ask(page, "Over time", word="the", words="")
    expect(answer.locator(".finding")).to_contain_text("No evidence")
    add_to_report(page)
    assert "Khodak" in download_report(page)


def test_two_centuries_in_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    SAMPLES["state-of-the-union"].source(keep_in=tmp_path)
    assert run_examples("tutorial-centuries.md")["answer"].data["p_value"] < 0.05


def test_a_table_of_tickets(tickets, page):
    link(page, "Add text").first.click()
    field(page, "Files").set_input_files("tickets.csv")
    button(page, "Upload").click()
    start(page, "Search, sort or label its documents")
    expect(page.locator(".first-findings")).to_contain_text("themes among")

    answer = ask(page, "Search", query="the cash machine ate my card")
    expect(answer.locator(".passages li").first).to_contain_text(re.compile("ATM|machine", re.I))
    open_tab(page, "Themes")
    picture(page, "themes", ".finding", ".map")
    add_to_report(page, "Tickets")
    answer = open_tab(page, "Labels")
    picture(page, "labels", ".finding", ".rater")
    page.keyboard.press("1")
    expect(answer.locator(".rater").first).to_contain_text("2 of")
    add_to_report(page)
    address = page.url
    assert "Reimers" in download_report(page)

    page.goto(address)
    page.get_by_text("Save as a column", exact=True).click()
    page.locator("#saving-column [name=name]").fill("predicted")
    page.locator("#save-column").click()
    link(page, "Open the saved columns").click()
    rows = pd.read_csv(saved(page, link(page, ".csv")))
    assert (rows["predicted"] == tickets).mean() > 0.7


def test_tickets_in_python(tickets):
    run_examples("tutorial-tickets.md")
    right = pd.read_excel("labelled.xlsx")["predicted"] == tickets
    unlabelled = pd.read_csv("tickets.csv")["category"].isna()
    assert right[unlabelled].mean() > 0.7


def test_a_class(page, new_page, portal, shakespeare_file):
    shutil.copy(shakespeare_file, portal.env["FIRTH_DATASETS_DIR"])
    link(page, "Classes").click()
    field(page, "Name").fill("Language and computers")
    button(page, "New class").click()
    invitation, home = field(page, "The link").input_value(), page.url
    button(page, "Open it to this class").click()
    page.get_by_text("The worksheet is open to the class").wait_for()

    student = new_page()
    student.set_viewport_size(page.viewport_size)
    student.goto(invitation)
    student.locator("main").get_by_role("link", name="Sign up").click()
    sign_up(student, lands_on="Language and computers")
    button(student, "Join the class").click()
    student.get_by_role("link", name="step by step").first.click()
    button(student, "Make my own copy").click()
    link(student, "Add text").first.click()
    student.get_by_role("button", name="Tiny Shakespeare").click()
    student.get_by_label("See how embeddings work").check()
    button(student, "Start").click()
    field(student, "Word").fill("thou")
    field(student, "Context word").fill("art")
    act(student, button(student, "3. PMI").click)
    expect(settle(student)).to_contain_text("191")
    picture(student, "pmi", ".stepper", "#answer .chart")
    act(student, button(student, "5. Skip-gram").click)
    button(student, "Step").click()
    expect(student.locator(".finding")).to_contain_text("Update 2 ")
    field(student, "Update").press("End")
    expect(student.locator(".finding")).to_contain_text("Update 2,000")
    picture(student, "skipgram", ".stepper", "#settling")
    add_to_report(student)
    link(student, "Open the report").click()
    link(student, "Done").click()
    student.get_by_text("Hand in", exact=True).click()
    button(student, "Hand in this version").click()
    student.get_by_text("and cannot change").wait_for()

    page.goto(home)
    page.get_by_text("Download all", exact=True).click()
    file = saved(page, page.get_by_role("link", name="As Word documents"))
    assert len(zipfile.ZipFile(file).namelist()) == 2
