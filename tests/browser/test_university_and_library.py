"""Signing in through a provider, and tidying the library, in a browser."""

import re

import pytest
from playwright.sync_api import expect

from tests import identity_provider
from tests.browser.steps import button, field, link, replacing
from tests.browser.test_accessibility import LOOKS, violations_under
from tests.portal import started

# The run is in a lane that no worker serves, so the page polls for as long as the test lasts.
FILL = """
owner = User.objects.get()
for name in ("Letters", "Speeches"):
    upload = Upload.objects.create(owner=owner)
    own = {"owner": owner, "name": name}
    text = Corpus.objects.create(**own, upload=upload, options={}, folder="corpora/x")
    for method in ("CBOW", "GloVe"):
        own["name"] = f"{method} on {name}"
        VectorSet.objects.create(**own, corpus=text, vocabulary=9, dim=2)
Job.objects.create(owner=owner, name="A run", kind="train", lane="gpu")
"""


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    with identity_provider.running(tmp_path_factory.mktemp("provider")) as provider:
        provider.set_person("s1", email="ada@uni.example", email_verified=True)
        yield provider


@pytest.fixture(scope="module")
def portal(provider, tmp_path_factory):
    settings = {
        "FIRTH_OIDC_ISSUER": provider.url,
        "FIRTH_OIDC_CLIENT_ID": "firth",
        "FIRTH_OIDC_CLIENT_SECRET": identity_provider.SECRET,
        "FIRTH_OIDC_DOMAINS": "uni.example",
        "FIRTH_PASSWORDS": "off",
    }
    with started("embedded", tmp_path_factory.mktemp("portal"), **settings) as portal:
        yield portal


def sign_in(page):
    button(page, "Sign in with your university").click()
    page.locator("[name=name]").fill("s1")
    button(page, "Log in").click()
    button(page, "Authorize").click()


def test_a_member_signs_in_tidies_the_library_and_leaves(browser, portal, provider):
    provider.register(portal.url, "firth")
    page = browser.new_context(base_url=portal.url).new_page()
    page.goto("/lists/")
    found = violations_under(page, LOOKS[:1])
    sign_in(page)
    expect(field(page, "Username")).to_have_value("ada")
    found += violations_under(page, LOOKS[1:])
    button(page, "Create account").click()
    page.wait_for_url("/lists/")

    portal.run("shell", "-c", FILL)
    page.goto("/")
    field(page, "Select GloVe on Letters").press("Space")
    replacing(page.locator("#library"), lambda: None)
    expect(field(page, "Select GloVe on Letters")).to_be_checked()
    expect(field(page, "Select GloVe on Letters")).to_be_focused()
    found += violations_under(page, LOOKS[1:])
    button(page, "Delete selected…").press("Enter")
    page.get_by_role("heading", name="Delete 1 vector set?").wait_for()
    found += violations_under(page, LOOKS[:1])
    button(page, "Delete for good").click()
    field(page, "Search by name").fill("glove")
    expect(page.locator("#tally")).to_contain_text("1 item found")
    expect(page).to_have_url(re.compile(r"/\?q=glove$"))
    expect(page.locator("#library a")).to_have_text(["Speeches", "GloVe on Speeches"])
    assert not found

    page = browser.new_context(base_url=portal.url, java_script_enabled=False).new_page()
    page.goto("/sign-in/")
    sign_in(page)
    field(page, "Search by name").fill("cbow")
    button(page, "Search").click()
    button(page, "Delete all 2…").click()
    button(page, "Delete for good").click()
    link(page, "GloVe on Speeches").wait_for()
    assert portal.rows("SELECT name FROM embeddings_vectorset") == [("GloVe on Speeches",)]

    page.goto("/account/")
    page.get_by_text("Delete this account").click()
    field(page, "Your username, to confirm").fill("ada")
    button(page, "Delete for good").click()
    page.get_by_text("Your account and all its data are deleted.").wait_for()
    assert not portal.rows("SELECT id FROM socialaccount_socialaccount")
