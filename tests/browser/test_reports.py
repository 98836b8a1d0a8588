"""A teacher's worksheet, and a report that is open in two tabs."""

import zipfile

from playwright.sync_api import expect

from tests import data
from tests.browser.steps import ask, button, field, link, saved, train, upload
from tests.browser.test_accessibility import LOOKS, violations_under
from tests.portal import PASSWORD


def press(page, name):
    page.get_by_text(name, exact=True).click()


def open_to_class(page):
    press(page, "Publish")
    field(page, "Rhetoric").check()
    button(page, "Save").click()
    page.get_by_text("is open to “Rhetoric”").wait_for()


def test_from_a_worksheet_to_a_hand_in(page, new_page):
    page.goto("/groups/")
    field(page, "Name").fill("Rhetoric")
    button(page, "New class").click()
    invitation, group = field(page, "The link").input_value(), page.url
    upload(
        page, {"name": "t.csv", "mimeType": "text/csv", "buffer": data.topic_table(300).encode()}
    )
    train(page, dim=8, epochs=5)
    open_to_class(page)
    ask(page, "Projection")
    press(page, "Add to report")
    field(page, "Title of the new report").fill("Week 1")
    button(page, "Add").click()
    link(page, "Open the report").click()
    page.locator(".chart .labels").wait_for(state="attached")
    button(page, "Add text").click()
    expect(field(page, "Text")).to_be_focused()
    page.keyboard.type("# Which words cluster?")
    page.keyboard.press("Alt+ArrowUp")
    expect(page.locator(".block").first.locator("textarea")).to_be_focused()
    faults = violations_under(page, LOOKS[:1])
    # The last keys are still unsaved when the link is pressed.
    field(page, "Caption").fill("Look closely.")
    link(page, "Done").click()
    expect(page.locator(".report h2").first).to_have_text("Which words cluster?")
    expect(page.locator(".caption")).to_have_text("Look closely.")
    open_to_class(page)
    faults += violations_under(page, LOOKS[1:])

    student = new_page()
    student.goto(invitation)
    student.locator("main").get_by_role("link", name="Sign up").click()
    field(student, "Username").fill("ada")
    for label in ("Password", "Password confirmation"):
        field(student, label).fill(PASSWORD)
    button(student, "Create account").click()
    button(student, "Join the class").click()
    link(student, "Week 1").click()
    button(student, "Make my own copy").click()
    field(student, "Caption").fill("The fruit do.")
    link(student, "Done").click()
    press(student, "Hand in")
    button(student, "Hand in this version").click()
    student.get_by_text("and cannot change").wait_for()

    page.goto(group)
    faults += violations_under(page, LOOKS[1:])
    press(page, "Download all")
    file = saved(page, page.get_by_role("link", name="As Word documents"))
    assert zipfile.ZipFile(file).namelist() == ["ada-week-1.docx", "handed-in.csv"]
    page.keyboard.press("Escape")
    link(page.locator(".standings"), "Week 1").click()
    expect(page.locator(".caption")).to_have_text("The fruit do.")
    link(page, "Open the live view").click()
    page.locator("#projection .labels").wait_for(state="attached")
    assert not faults


def test_nothing_typed_is_lost_to_another_tab_or_a_broken_connection(page):
    page.goto("/reports/")
    field(page, "Title").fill("Notes")
    button(page, "New report").click()
    field(page, "Text").wait_for()
    other = page.context.new_page()
    other.goto(page.url)
    field(other, "Text").fill("From the other tab.")
    expect(other.locator("#saving")).to_have_text("Saved")
    field(page, "Text").fill("From this one.")
    expect(page.locator("#saving")).to_have_text("Not saved")
    expect(page.locator(".theirs")).to_have_text("From the other tab.")
    button(page, "Keep both").click()
    expect(page.locator("#saving")).to_have_text("Saved")

    page.context.set_offline(True)
    field(page, "Title").fill("Offline")
    page.get_by_text("Firth cannot be reached").wait_for()
    page.context.set_offline(False)
    link(page, "Done").click()
    expect(page.locator("h1")).to_have_text("Offline")
    expect(page.locator(".written p")).to_have_text(["From the other tab.", "From this one."])
