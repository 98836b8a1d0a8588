"""Links, forms and mail through a real web server, with a real SMTP server on this machine."""

import email
import email.policy
import re
import socket
from urllib.parse import urlencode

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from embeddings.core import limits
from tests import data
from tests.browser.steps import button, field, link, replacing, settle, train, upload
from tests.portal import PASSWORD, Portal
from tests.servers import wait_for


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.append((envelope.rcpt_tos, mail))
        return "250 OK"


@pytest.fixture(scope="module")
def smtp():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Inbox(), hostname="127.0.0.1", port=port)
    server.start()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def portal(smtp, tmp_path_factory):
    mail = {"FIRTH_EMAIL_URL": f"smtp://127.0.0.1:{smtp.port}", "FIRTH_EMAIL_FROM": "f@firth.test"}
    with Portal(tmp_path_factory.mktemp("portal"), **mail).running() as started:
        yield started


def table(name, column):
    content = data.topic_table(100).replace("text,topic", f"text,{column}")
    return {"name": name, "mimeType": "text/csv", "buffer": content.encode()}


@pytest.fixture
def vectors(page):
    upload(page, [table("first.csv", "topic"), table("second.csv", "topic")])
    return train(page, "PPMI + SVD", dim=4)


@pytest.mark.accept
def test_the_longest_view_can_be_asked_shared_and_signed_in_to(page, new_page, vectors):
    # Each of these letters takes twelve characters in an address.
    filler = " ".join(["𐌰" * 99] * (limits.WORD_LIST_CHARACTERS // 100 - 1))
    lists = {"x": "apple pear", "y": "saw file", "a": "plum", "b": "drill"}
    query = urlencode({"preset": "own"} | {key: f"{each} {filler}" for key, each in lists.items()})
    assert len(query) > 2**18
    page.goto(f"{vectors}bias/?{query}")
    replacing(page.locator("#tab"), page.locator("#ask").click)
    answer = settle(page).locator(".finding").inner_text()

    page.get_by_text("Share this view").click()
    made = []
    for _ in range(2):
        button(page, "Create link").click()
        expect(field(page, "The link")).not_to_have_value(made[-1] if made else "")
        made.append(field(page, "The link").input_value())
    guest = new_page()
    for address in made:
        guest.goto(address)
        assert settle(guest).locator(".finding").inner_text() == answer

    guest.goto(f"{page.url}#zoom")
    field(guest, "Username").fill(page.locator(".username").inner_text())
    field(guest, "Password").fill(PASSWORD)
    button(guest, "Sign in").click()
    assert settle(guest).locator(".finding").inner_text() == answer
    assert guest.url == f"{page.url}#zoom"


def test_a_new_link_stands_beside_what_it_allows(page, vectors):
    page.goto(f"{vectors}word/?word=apple")
    page.get_by_text("Share this view").click()
    page.get_by_label("Let them read passages").check()
    button(page, "Create link").click()
    expect(page.locator("#new-link")).to_contain_text("Shows passages of")
    page.get_by_label("Let them read passages").uncheck()
    expect(field(page, "The link")).to_have_count(0)
    button(page, "Create link").click()
    expect(page.locator("#new-link")).to_contain_text("Shows no passages")
    with page.expect_popup() as opened:
        link(page, "Preview").click()
    expect(opened.value.locator("#answer")).to_contain_text("apple")
    expect(opened.value.locator("#answer mark")).to_have_count(0)
    expect(page.locator("#answer mark")).not_to_have_count(0)


def test_the_columns_follow_the_table_and_an_error_comes_into_view(page, vectors):
    upload(page, [table("third.csv", "team"), table("fourth.csv", "team")], "Tickets")
    for tab, corpus in {"documents": "Corpus", "downstream": "Labelled table"}.items():
        page.goto(f"{vectors}{tab}/?label=file&method=pca")
        expect(page.locator("#id_label option")).to_contain_text(["topic"])
        field(page, corpus).select_option(label="Tickets")
        expect(page.locator("#id_label option")).to_contain_text(["team"])
        expect(page.locator("#id_label")).not_to_contain_text("topic")
    expect(field(page, "Held out")).to_contain_text("third.csv")
    expect(field(page, "Held out")).not_to_contain_text("first.csv")
    field(page, "Labelled table").select_option(label="The training corpus")
    expect(field(page, "Held out")).to_contain_text("first.csv")

    page.set_viewport_size({"width": 380, "height": 300})
    page.goto(f"{vectors}direction/")
    page.locator("#id_pairs").evaluate("field => field.value = 'x'.repeat(9000)")
    page.locator("#ask").click()
    expect(page.locator("#tab .error")).to_be_in_viewport()
    expect(page.locator("#id_pairs")).to_be_focused()
    page.goto("/account/")
    page.get_by_text("Delete this account").click()
    field(page, "Password, to confirm").fill("wrong")
    button(page, "Delete for good").click()
    expect(page.get_by_text("nothing was deleted")).to_be_in_viewport()


def test_a_reset_goes_by_mail_to_the_current_address_alone(page, new_page, smtp):
    inbox, guest = smtp.handler, new_page()

    def set_address(address, password=PASSWORD):
        field(page, "Address").fill(address)
        field(page, "Your password").fill(password)
        replacing(page.locator("main"), button(page, "Save").click)

    def ask_for_reset(address):
        guest.goto("/reset/")
        field(guest, "Email").fill(address)
        button(guest, "Send me a link").click()
        guest.get_by_text("on its way").wait_for()

    page.goto("/account/")
    button(page, "Make a key").click()
    key = field(page, "The new key").input_value()
    page.reload()
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)

    set_address("old@firth.test")
    ask_for_reset("old@firth.test")
    set_address("thief@firth.test", "wrong")
    set_address("new@firth.test")
    for address in ("old@firth.test", "thief@firth.test", "new@firth.test"):
        ask_for_reset(address)
    wait_for(lambda: len(inbox) >= 2)
    assert [to for to, _ in inbox] == [["old@firth.test"], ["new@firth.test"]]
    assert inbox[1][1]["From"] == "f@firth.test"
    old, new = (re.search(r"http://\S+", mail.get_content())[0] for _, mail in inbox)

    guest.goto(old)
    expect(link(guest, "Ask for a new one")).to_be_visible()
    guest.goto(new)
    field(guest, "New password").fill("another-long-password")
    field(guest, "New password confirmation").fill("another-long-password")
    field(guest, "Also revoke my 1 API key").check()
    button(guest, "Save and sign in").click()
    expect(guest.get_by_text("your API keys are revoked")).to_be_visible()
    by_key = guest.request.get("/api/v1/usage", headers={"Authorization": f"Bearer {key}"})
    assert by_key.status == 401
    page.goto("/account/")
    expect(button(page, "Sign in")).to_be_visible()
