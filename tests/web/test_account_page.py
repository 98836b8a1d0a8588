"""Keys, invitations, passwords and the last administrator."""

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.test import Client

from embeddings.models import ApiKey, Invitation

PASSWORD = "a-long-secret"


@pytest.fixture
def ada():
    client = Client()
    client.force_login(User.objects.create_user("ada", password=PASSWORD))
    return client


@pytest.fixture
def head(ada):
    """The same member, as the portal's only administrator."""
    User.objects.update(is_staff=True, is_superuser=True)
    return ada


def test_sending_the_key_form_again_makes_no_second_key(ada):
    form = {"name": "laptop", "id": ada.get("/account/").context["next_key"]}
    first = ada.post("/keys/new/", form)
    assert first.context["secret"]
    assert "made already" in ada.post("/keys/new/", form, follow=True).text
    assert ada.get("/keys/new/").url == "/account/"
    assert ApiKey.objects.count() == 1
    ada.post("/keys/new/", form | {"id": first.context["next_key"]})
    assert ApiKey.objects.count() == 2


def test_a_withdrawn_invitation_makes_no_account_on_an_open_portal(ada):
    def sign_up(address, name):
        form = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
        return Client().post(address, form)

    assert "keeps nobody out" in ada.post("/invitations/new/", follow=True).text
    invitation = Invitation.objects.get()
    assert sign_up(invitation.get_absolute_url(), "bob").status_code == 302
    withdrawn = ada.post(f"/invitations/{invitation.id}/withdraw/", follow=True)
    assert "Anyone can still sign up" in withdrawn.text
    assert "was withdrawn" in sign_up(invitation.get_absolute_url(), "eve").text
    assert not User.objects.filter(username="eve").exists()
    assert sign_up("/sign-up/", "eve").status_code == 302


@pytest.mark.parametrize("ticked", [False, True])
def test_a_password_change_offers_to_revoke_the_keys(ada, stranger, ticked):
    assert "revoke_keys" not in ada.get("/password/").text
    ApiKey.issue(stranger.user)
    api = Client(headers={"Authorization": f"Bearer {ApiKey.issue(get_user(ada))}"})
    assert "Also revoke my 1 API key" in ada.get("/password/").text
    form = dict.fromkeys(["new_password1", "new_password2"], "another-secret")
    form |= {"revoke_keys": "on"} if ticked else {}
    ada.post("/password/", form | {"old_password": "wrong"})
    assert api.get("/api/v1/usage").status_code == 200
    page = ada.post("/password/", form | {"old_password": PASSWORD}, follow=True).text
    assert ("keys are revoked" if ticked else "keys still work") in page
    assert api.get("/api/v1/usage").status_code == (401 if ticked else 200)
    assert ApiKey.objects.filter(owner=stranger.user).exists()


def test_an_address_is_refused_for_the_real_reason_where_mail_is_off(ada):
    page = ada.post("/account/email/", {"email": "ada@example.org", "password": PASSWORD}).text
    assert "sends no mail" in page
    assert "not your password" not in page
    assert not get_user(ada).email


def test_the_last_administrator_is_warned_before_deleting_their_account(head):
    User.objects.create_superuser("retired", is_active=False)
    assert "last administrator" in head.get("/account/").text
    assert head.post("/account/delete/", {"password": PASSWORD}).status_code == 422
    assert get_user(head).is_authenticated
    User.objects.update(is_active=True)
    assert "last administrator" not in head.get("/account/").text
    User.objects.get(username="retired").delete()
    head.post("/account/delete/", {"password": PASSWORD, "last": "on"})
    assert not User.objects.exists()


# Django's own form for a user has a variable that may be undefined.
@pytest.mark.ignore_template_errors
def test_the_admin_does_not_remove_its_last_administrator(head):
    id, users = get_user(head).id, "/admin/auth/user/"
    unticked = {"username": "ada", "is_active": "on", "is_staff": "on"}
    unticked |= {"quota-TOTAL_FORMS": 0, "quota-INITIAL_FORMS": 0}
    for address, form in [
        (f"{users}{id}/delete/", {"post": "yes"}),
        (users, {"action": "delete_selected", "_selected_action": id, "post": "yes"}),
        (f"{users}{id}/change/", unticked),
    ]:
        assert "without an administrator" in head.post(address, form).text
        assert get_user(head).is_superuser
    User.objects.create_superuser("second")
    head.post(f"{users}{id}/change/", unticked)
    assert not get_user(head).is_superuser
