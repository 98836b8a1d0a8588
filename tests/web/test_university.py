"""University sign-in, against a real provider."""

import re
import socket
from dataclasses import replace
from datetime import timedelta
from io import BytesIO, StringIO
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from allauth.socialaccount.models import SocialAccount, SocialToken
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from embeddings.accounts.identity_provider import IdentityProvider
from embeddings.backup import rows
from embeddings.models import ApiKey, Invitation
from tests import identity_provider

pytestmark = pytest.mark.slow

PASSWORD = "a-long-test-password"
DISCOVERY = "/.well-known/openid-configuration"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with identity_provider.running(tmp_path_factory.mktemp("provider")) as provider:
        provider.register("http://testserver", "firth")
        yield provider


@pytest.fixture(autouse=True)
def provider(server, settings):
    server.misbehave()
    server.set_person("s1", email="Ada@uni.example", email_verified=True)
    server.set_person("s2", email="bo@uni.example", email_verified=True)
    settings.OIDC = IdentityProvider(server.url, "firth", identity_provider.SECRET, name="Uni")
    return server


class Person(Client):
    def __init__(self, provider):
        super().__init__()
        self.provider = provider

    @property
    def name(self):
        return get_user(self).username

    def leave(self, start="/sign-in/", **form):
        """Presses the button, and returns the address at the provider."""
        return self.post(start, {"provider": "yes", **form})["Refresh"].removeprefix("0; url=")

    def round_trip(self, subject, start="/sign-in/", **form):
        return self.get(self.provider.answer(self.leave(start, **form), sub=subject))

    def join(self, subject, name, start="/sign-in/", **form):
        assert self.round_trip(subject, start, **form).url == "/oidc/new-member/"
        return self.post("/oidc/new-member/", {"username": name})

    def let_time_pass(self):
        session = self.session
        session["confirmed_at"] -= 601
        session.save()


@pytest.fixture
def person(provider):
    return lambda: Person(provider)


@pytest.fixture
def ada(person):
    """A member who came through the provider, and so has no password."""
    (ada := person()).join("s1", "ada")
    return ada


@pytest.fixture
def veteran(person):
    """A member from before the provider, whose address is that of the person `s1`."""
    User.objects.create_user("veteran", "Ada@uni.example", PASSWORD)
    (veteran := person()).post("/sign-in/", {"username": "veteran", "password": PASSWORD})
    return veteran


@pytest.fixture
def silent():
    """The address of a server that never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def refused(response, status, words):
    assert (response.status_code, words in response.text) == (status, True), response.text
    return True


def test_a_newcomer_chooses_a_name_and_is_known_from_then_on(person, provider):
    User.objects.create_user("ADA")
    first = person()
    asked = parse_qs(urlsplit(address := first.leave()).query)
    assert asked["code_challenge_method"] == ["S256"]
    assert "prompt" not in asked
    assert 'value="Ada2"' in first.get(provider.answer(address, sub="s1"), follow=True).text
    assert "choose another" in first.post("/oidc/new-member/", {"username": "ada"}).text
    assert "valid username" in first.post("/oidc/new-member/", {"username": "Ready-made sets"}).text
    assert first.post("/oidc/new-member/", {"username": "lovelace"}).url == "/"
    assert not get_user(first).has_usable_password()

    provider.set_person("s1", email="countess@uni.example", name="Ada King")
    (again := person()).round_trip("s1")
    assert again.name == "lovelace"
    assert SocialAccount.objects.get().extra_data == {"email": "countess@uni.example"}
    assert not SocialToken.objects.exists()


def test_the_secret_is_checked_in_the_header_or_in_the_body(ada, person, settings):
    right = settings.OIDC
    for method in ("basic", "post"):
        settings.OIDC = replace(right, client_auth=method)
        assert person().round_trip("s1").url == "/"
        settings.OIDC = replace(settings.OIDC, secret="wrong")
        assert refused(person().round_trip("s1"), 502, "could not accept")


def test_the_destination_and_the_session_survive(person):
    for is_new in (True, False):
        session = (visitor := person()).session
        session["kept"] = "yes"
        session.save()
        response = visitor.round_trip("s1", next="/lists/?a=b%20c")
        if is_new:
            response = visitor.post(response.url, {"username": "ada"})
        assert response.url == "/lists/?a=b%20c"
        assert visitor.session["kept"] == "yes"
        assert visitor.session.session_key != session.session_key
    assert person().round_trip("s1", next="https://elsewhere.example/").url == "/"


def test_an_address_too_long_to_pass_on_survives(ada, person):
    address = f"/vector-sets/{'0' * 8}-0000-0000-0000-{'0' * 12}/bias/?a={'word,' * 20_000}"
    assert "Sign in with Uni" in person().get(address).text
    assert person().round_trip("s1", address, next="#zoom").url == f"{address}#zoom"


def test_signing_up_with_a_password_keeps_the_destination(client):
    assert "/sign-up/?next=/lists/%3Fa%3D1" in client.get("/sign-in/", {"next": "/lists/?a=1"}).text
    assert 'value="/lists/"' in client.get("/sign-up/?next=/lists/").text
    form = {"username": "cy", "password1": PASSWORD, "password2": PASSWORD, "next": "/lists/"}
    assert client.post("/sign-up/", form).url == "/lists/"


def test_a_matching_address_or_name_opens_no_account(veteran, person, provider):
    provider.set_person(
        "s1", email="Ada@uni.example", email_verified=True, preferred_username="veteran"
    )
    page = (other := person()).get(other.round_trip("s1").url)
    assert "link it on your account page" in page.text
    assert not other.name
    other.post("/oidc/new-member/", {"username": "veteran"})
    assert not other.name
    assert not SocialAccount.objects.exists()


def test_the_owner_links_and_unlinks_with_their_password(veteran, person):
    assert "not your password" in veteran.post("/oidc/link/", {"password": "x"}, follow=True).text
    assert "prompt=login" in veteran.leave("/oidc/link/", password=PASSWORD)
    veteran.round_trip("s2", "/oidc/link/", password=PASSWORD)
    assert "bo@uni.example" in veteran.get("/account/").text
    assert refused(
        veteran.round_trip("s1", "/oidc/link/", password=PASSWORD), 403, "linked already"
    )
    (elsewhere := person()).round_trip("s2")
    assert elsewhere.name == "veteran"

    assert "stays linked" in veteran.post("/oidc/unlink/", follow=True).text
    veteran.post("/oidc/unlink/", {"password": PASSWORD})
    assert person().round_trip("s2").url == "/oidc/new-member/"


def test_linking_takes_the_session_that_asked_for_it(veteran, ada, person, provider):
    assert refused(
        veteran.round_trip("s1", "/oidc/link/", password=PASSWORD), 403, "another account"
    )
    back = provider.answer(veteran.leave("/oidc/link/", password=PASSWORD), sub="s2")
    for other in (ada, person()):
        assert refused(other.get(back), 400, "another browser")
    assert SocialAccount.objects.get().user.username == "ada"
    for route in ("link", "unlink", "confirm"):
        assert person().post(f"/oidc/{route}/").url.startswith("/sign-in/")
    assert refused(person().post("/oidc/new-member/", {"username": "cy"}), 403, "start again")


def test_the_same_subject_at_another_provider_is_someone_else(ada, person):
    SocialAccount.objects.update(provider="https://former.example")
    assert person().round_trip("s1").url == "/oidc/new-member/"


def test_the_domains_hold_at_every_sign_in_and_for_linking(
    ada, veteran, person, provider, settings
):
    settings.OIDC = replace(settings.OIDC, domains=("uni.example",))
    assert person().round_trip("s1").url == "/"
    provider.set_person("s1", email="ada@alumni.example", email_verified=True)
    response = (left := person()).round_trip("s1", next="/lists/")
    assert refused(response, 403, "yours is ada@alumni.example")
    assert not left.name
    assert "prompt=login" in left.leave(response.context["retry"])
    provider.set_person("s2", email="bo@uni.example", email_verified=False)
    assert refused(person().round_trip("s2"), 403, "verified")
    assert refused(veteran.round_trip("s2", "/oidc/link/", password=PASSWORD), 403, "verified")
    # The ID token vouches for one address, and the user info gives another.
    provider.set_person("s2", email="bo@else.example", email_verified=True)
    provider.misbehave("/userinfo", body='{"sub": "s2", "email": "bo@uni.example"}')
    assert refused(person().round_trip("s2"), 403, "verified")


def test_with_domains_nobody_signs_up_by_password(veteran, person, settings):
    settings.OIDC = replace(settings.OIDC, domains=("uni.example",))
    invitation = Invitation.objects.create(
        owner=get_user(veteran), places=2, expires=timezone.now() + timedelta(1)
    )
    form = {"username": "cy", "password1": PASSWORD, "password2": PASSWORD}
    for address in ("/sign-up/", invitation.get_absolute_url()):
        assert 'type="password"' not in person().get(address).text
        assert refused(person().post(address, form), 403, "addresses at uni.example")
    assert User.objects.get().username == "veteran"
    assert person().join("s2", "bo", "/sign-up/").url == "/"
    assert person().post("/sign-in/", {"username": "veteran", "password": PASSWORD}).url == "/"


def test_entras_word_on_an_address_holds_for_that_address_alone(person, provider, settings):
    settings.OIDC = replace(settings.OIDC, domains=("uni.example",))
    provider.set_person("s2", email="bo@uni.example", xms_edov=True)
    assert person().round_trip("s2").url == "/oidc/new-member/"
    provider.set_person("s2", email="bo@else.example", xms_edov=True)
    provider.misbehave("/userinfo", body='{"sub": "s2", "email": "bo@uni.example"}')
    assert refused(person().round_trip("s2"), 403, "verified")


@pytest.mark.parametrize("auth_time", [1_000_000_000, None])
def test_an_old_session_at_the_provider_confirms_nobody(ada, veteran, person, provider, auth_time):
    ada.let_time_pass()
    assert parse_qs(urlsplit(ada.leave("/oidc/confirm/")).query)["max_age"] == ["0"]
    provider.misbehave("/token", claims={"auth_time": auth_time})
    assert refused(ada.round_trip("s1", "/oidc/confirm/"), 403, "checked just now")
    assert refused(veteran.round_trip("s2", "/oidc/link/", password=PASSWORD), 403, "just now")
    # Signing in anew on that session works, and is no way round confirming.
    again = person()
    assert again.round_trip("s1").url == "/"
    for visitor in (ada, again):
        assert refused(visitor.post("/account/delete/", {"name": "ada"}), 422, "Confirm with Uni")


def test_a_backup_keeps_the_links(ada, person):
    before = list(SocialAccount.objects.values())
    rows.dump(backup := BytesIO())
    User.objects.all().delete()
    rows.load(backup.getvalue().splitlines(), rows.schema())
    assert list(SocialAccount.objects.values()) == before
    (restored := person()).round_trip("s1")
    assert restored.name == "ada"


def test_a_deactivated_member_stays_out(ada, person):
    User.objects.update(is_active=False)
    assert refused(person().round_trip("s1"), 403, "deactivated")


def test_the_rules_of_sign_up_hold(ada, person, settings):
    settings.SIGN_UP = "invitation"
    assert refused(person().round_trip("s2"), 403, "by invitation")
    invitation = Invitation.objects.create(
        owner=get_user(ada), places=1, expires=timezone.now() + timedelta(1)
    )
    join = invitation.get_absolute_url()
    assert person().round_trip("s1", join).url == "/"
    (late := person()).round_trip("s3", join)
    assert person().join("s2", "bo", join).url == "/"
    assert refused(late.post("/oidc/new-member/", {"username": "cy"}), 403, "used up")
    settings.SIGN_UP = "closed"
    assert refused(person().round_trip("s3"), 403, "closed")
    assert person().round_trip("s2").url == "/"
    assert User.objects.count() == SocialAccount.objects.count() == 2


def test_an_account_without_a_password_makes_keys_and_deletes_itself(ada, client):
    secret = ada.post("/keys/new/").context["secret"]
    assert (
        client.get("/api/v1/usage", headers={"Authorization": f"Bearer {secret}"}).status_code
        == 200
    )
    assert 'type="password"' not in ada.get("/account/").text
    assert "stays linked" in ada.post("/oidc/unlink/", follow=True).text
    assert refused(ada.post("/account/delete/", {"name": "bo"}), 422, "not your username")
    assert refused(ada.post("/account/delete/", {"password": "any"}), 422, "nothing was deleted")

    ada.let_time_pass()
    assert refused(ada.post("/account/delete/", {"name": "ada"}), 422, "Confirm with Uni")
    assert refused(ada.round_trip("s2", "/oidc/confirm/"), 403, "not the one")
    assert ada.post("/account/delete/", {"name": "ada"}).status_code == 422
    assert ada.round_trip("s1", "/oidc/confirm/", next="/account/?deleting").url.endswith(
        "deleting"
    )
    assert ada.post("/account/delete/", {"name": "ada"}).url == "/"
    assert not any(model.objects.exists() for model in (User, SocialAccount, ApiKey))


def test_a_first_password_takes_a_recent_sign_in(ada, person):
    form = {"new_password1": PASSWORD, "new_password2": PASSWORD}
    ada.let_time_pass()
    assert "Confirm with Uni" in ada.post("/password/", form).text
    ada.round_trip("s1", "/oidc/confirm/")
    assert ada.post("/password/", form).url == "/account/"
    (other := person()).post("/sign-in/", {"username": "ada", "password": PASSWORD})
    assert ada.name == other.name == "ada"


def test_with_passwords_off_none_is_asked_for_or_taken(veteran, person, settings):
    User.objects.update(is_staff=True, is_superuser=True)
    user = get_user(veteran)
    id, token = urlsafe_base64_encode(b"%d" % user.id), default_token_generator.make_token(user)
    settings.PASSWORDS, settings.SENDS_MAIL = False, True
    form = dict.fromkeys(["password", "password1", "password2", "old_password"], PASSWORD)
    form |= {"username": "veteran", "email": user.email}
    for address in ("/sign-in/", "/sign-up/", "/reset/", f"/reset/{id}/{token}/"):
        assert refused((visitor := person()).post(address, form), 403, "uses no passwords")
        assert not visitor.name
    assert person().post("/admin/login/", form).url.startswith("/sign-in/")
    admin = f"/admin/auth/user/{user.id}"
    for address in (
        "/password/",
        "/account/email/",
        "/admin/password_change/",
        f"{admin}/password/",
    ):
        assert refused(veteran.post(address, form), 403, "uses no passwords")
    for visitor, address in [
        (person(), "/sign-in/"),
        (person(), "/sign-up/"),
        (veteran, "/account/"),
        (veteran, "/admin/auth/user/add/"),
        (veteran, f"{admin}/change/"),
    ]:
        assert not re.search('type="password"|/password/|/reset/', visitor.get(address).text)

    # The session from before goes on, so its owner can still link.
    assert "before you sign out" in veteran.get("/account/").text
    veteran.round_trip("s1", "/oidc/link/")
    assert "stays linked" in veteran.post("/oidc/unlink/", form, follow=True).text
    (later := person()).round_trip("s1")
    assert later.get("/admin/").status_code == 200


def link_for(name):
    call_command("sign-in-link", name, stdout=(printed := StringIO()))
    return printed.getvalue().split()[1]


def test_a_closed_portal_without_passwords_can_still_add_members(admin_client, person, settings):
    settings.PASSWORDS, settings.SIGN_UP = False, "closed"
    form = {"username": "cy", "quota-TOTAL_FORMS": 0, "quota-INITIAL_FORMS": 0}
    assert admin_client.post("/admin/auth/user/add/", form).status_code == 302
    with pytest.raises(CommandError, match="no active account"):
        link_for("Cy")
    link, cy = link_for("cy"), person()
    for wrong in (link.replace("/once/", "0/once/"), f"/join/{'9' * 30}-a-b/once/"):
        assert cy.post(wrong).status_code == 403
    assert cy.get(link).status_code == 200
    assert not cy.name
    cy.post(link)
    assert refused(person().post(link), 403, "used already")
    cy.round_trip("s1", "/oidc/link/")
    (later := person()).round_trip("s1")
    assert later.name == "cy"


def test_the_admin_sees_and_removes_links_but_makes_none(ada, admin_client):
    assert "Ada@uni.example" in admin_client.get("/admin/auth/user/").text
    assert not re.search("/admin/(social)?account/", admin_client.get("/admin/").text)
    admin_client.post(
        "/admin/auth/user/", {"action": "unlink", "_selected_action": get_user(ada).id}
    )
    assert not SocialAccount.objects.exists()


def test_a_wrong_answer_signs_nobody_in(ada, person, provider, caplog):
    provider.misbehave("/token", claims={})
    assert person().round_trip("s1").url == "/"
    for path, fault, status in [
        ("/token", {"claims": {"aud": "another-client"}}, 502),
        ("/token", {"claims": {"iss": "https://else.example"}}, 502),
        ("/token", {"claims": {"exp": 1}}, 502),
        ("/token", {"claims": {"nonce": "another"}}, 502),
        ("/token", {"fields": {"id_token": ""}}, 502),
        ("/token", {"body": "invalid_client", "status": 401}, 502),
        ("/userinfo", {"fields": {"sub": "s2"}}, 502),
        ("/userinfo", {"body": '["nonsense"]'}, 502),
        ("/userinfo", {"body": "Down", "status": 500}, 503),
        (DISCOVERY, {"body": "Down", "status": 503}, 503),
    ]:
        provider.misbehave()
        back = provider.answer((visitor := person()).leave(), sub="s1")
        provider.misbehave(path, **fault)
        assert refused(visitor.get(back), status, "administrator")
        assert not visitor.name
    assert "invalid_client" in caplog.text


def test_a_provider_that_is_down_or_misconfigured_is_explained(person, provider, settings, silent):
    for fault in (
        {"body": "<html>"},
        {"body": "{}"},
        {"fields": {"authorization_endpoint": "javascript:alert(1)"}},
    ):
        provider.misbehave(DISCOVERY, **fault)
        assert refused(person().post("/sign-in/", {"provider": "yes"}), 502, "could not accept")
    settings.OIDC = replace(settings.OIDC, issuer=silent)
    settings.SOCIALACCOUNT_REQUESTS_TIMEOUT = 0.05
    response = person().post("/sign-in/", {"provider": "yes", "next": "/lists/"})
    assert refused(response, 503, "no answer from Uni")
    assert "next=%2Flists%2F" in response.text


def test_a_cancelled_failed_or_repeated_sign_in_is_explained(ada, person, provider):
    visitor = person()
    assert refused(
        visitor.get(provider.answer(visitor.leave(), "s1", allow=False)), 403, "cancelled"
    )
    state = parse_qs(urlsplit(visitor.leave()).query)["state"][0]
    query = {"state": state, "error": "invalid_scope", "error_description": "Call 555"}
    response = visitor.get(f"/oidc/callback/?{urlencode(query)}")
    assert refused(response, 502, "(invalid_scope)")
    assert "555" not in response.context["reason"]
    back = provider.answer(visitor.leave(), sub="s1")
    assert visitor.get(back).url == "/"
    assert refused(visitor.get(back), 400, "used already")


def test_only_unfinished_sign_ins_are_limited(ada, person, monkeypatch):
    monkeypatch.setattr("embeddings.accounts.limits.WRONG_PASSWORDS_OF_AN_ADDRESS", 1)
    assert [person().round_trip("s1").url for _ in range(2)] == ["/", "/"]
    person().leave()
    assert refused(person().post("/sign-in/", {"provider": "yes"}), 429, "unfinished")
