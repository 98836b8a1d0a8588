"""A class: invitations, publishing, quotas, rate limits, mail and administration."""

import random
import re
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth import get_user
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.utils import timezone

from embeddings.accounts import limits
from embeddings.core.methods import METHODS
from embeddings.jobs import claim, submit
from embeddings.models import Corpus, Invitation, Job, Quota, ShareLink, Tally, Usage, VectorSet
from tests import data

pytestmark = pytest.mark.slow

PASSWORD = "a-long-secret"


def sign_up(url, name, client=None, **more):
    return (client or Client()).post(
        url, {"username": name, "password1": PASSWORD, "password2": PASSWORD, **more}
    )


def test_sign_up_by_invitation(owner, settings):
    settings.SIGN_UP = "invitation"
    assert (
        sign_up("/sign-up/", "a").status_code == owner.post("/invitations/new/").status_code == 403
    )
    owner.user.user_permissions.add(Permission.objects.get(codename="add_invitation"))
    owner.post("/invitations/new/", {"places": 2})
    url = Invitation.objects.get().get_absolute_url()
    assert url in owner.get("/account/").text
    assert [sign_up(url, name).status_code for name in "aabc"] == [302, 200, 302, 403]
    Invitation.objects.update(places=5, expires=timezone.now())
    assert "expired" in sign_up(url, "d").text
    Invitation.objects.update(expires=timezone.now() + timedelta(days=1))
    settings.SIGN_UP = "closed"
    assert "closed" in sign_up(url, "d").text
    assert "/sign-up/" not in Client().get("/").text
    assert User.objects.count() == 3


def test_a_student_trains_on_a_published_corpus_and_keeps_the_vectors(world, owner, stranger, work):
    corpus_url = world.corpus.get_absolute_url()
    owner.post(f"{corpus_url}publish/", {"published": ""})
    assert corpus_url in stranger.get("/").text
    assert "Delete" not in stranger.get(corpus_url).text
    for action in ("delete", "rename", "readings", "split", "publish"):
        assert stranger.post(f"{corpus_url}{action}/").status_code == 404
    stranger.train(world.corpus, dim=3)
    work()
    mine = VectorSet.objects.get(owner=stranger.user)
    url = mine.get_absolute_url()
    assert Corpus.objects.count() == 1
    assert Usage(stranger.user.id).bytes == mine.size
    assert url not in owner.get(corpus_url).text
    assert "<mark>" in stranger.get(f"{url}word/?word=apple").text

    stranger.post(f"{url}links/?word=apple", {"tab": "word", "allow_passages": "on"})
    assert (
        "<mark>" not in Client().get(ShareLink.objects.first().get_absolute_url(), follow=True).text
    )
    owner.post(f"{corpus_url}publish/")
    assert "has withdrawn it" in stranger.get(f"{url}word/?word=apple").text
    assert "trained again" in stranger.post(f"{url}resamples/", follow=True).text
    owner.user.delete()
    assert "pear" in stranger.get(f"{url}neighbors/?word=apple").text


def test_published_vectors_can_be_asked_but_not_changed(world, owner, stranger, work):
    owner.post(f"{world.url}/publish/", {"published": ""})
    page = stranger.get(f"{world.url}/word/?word=apple").text
    assert "Strongest contexts" in page
    for private in ("<mark>", "/corpora/" + str(world.corpus.id), "Share this view", "Delete"):
        assert private not in page
    for action in ("delete", "rename", "links", "resamples", "publish"):
        assert stranger.post(f"{world.url}/{action}/").status_code == 404
    stranger.get(f"{world.url}/evaluate/")
    assert Job.objects.get(kind="analyze").owner == stranger.user

    stranger.post(f"{world.url}/debiased/?pairs=apple,saw")
    work()
    url = VectorSet.objects.get(owner=stranger.user).get_absolute_url()
    assert "<mark>" not in stranger.get(f"{url}word/?word=apple").text
    assert (
        "only your own"
        in stranger.post(f"{url}links/?others={world.vectors.id}", {"tab": "compare"}).text
    )
    owner.post(f"/corpora/{world.corpus.id}/publish/", {"published": ""})
    assert "<mark>" in stranger.get(f"{world.url}/word/?word=apple").text


def test_the_position_shown_is_the_order_of_service(owner, stranger, corpus):
    jobs = [
        submit.training(m.user, corpus, METHODS["ppmi"], {})
        for m in (owner, owner, owner, stranger, stranger)
    ]
    positions = {job.id: claim.position(job) for job in jobs}
    assert "2nd in line" in stranger.get(jobs[3].get_absolute_url()).text
    served = []
    while job := claim.claim("long"):
        served.append(positions[job.id])
        Job.objects.filter(id=job.id).end("done")
    assert served == [1, 2, 3, 4, 5]


def test_the_quota_on_running_jobs_lets_others_and_short_work_pass(world, owner, stranger):
    Quota.objects.create(user=owner.user, running_jobs=1)
    for member in (owner, owner, stranger, stranger):
        submit.training(member.user, world.corpus, METHODS["ppmi"], {})
    assert [job and job.owner.username for job in (claim.claim("long") for _ in range(4))] == [
        "stranger",
        "owner",
        "stranger",
        None,
    ]
    owner.get(f"{world.url}/evaluate/")
    assert claim.claim("short")
    assert re.search(r"1 <span[^>]*>of 1 at once", owner.get("/account/").text)


def test_the_quota_on_storage(owner, corpus, work, stored, settings):
    settings.QUOTA_MB = 1
    assert Usage(owner.user.id).bytes == pytest.approx(
        sum(path.stat().st_size for path in stored()), abs=200
    )
    before = stored()
    assert "of your 1 MB" in owner.upload("word " * 300_000).text
    owner.upload(" ".join(f"w{n % 900}" for n in range(9000)))
    work()
    assert "of your 1 MB" in owner.train(Corpus.objects.first(), "skipgram", dim=500).text
    # The rows would fit, and with the context vectors they do not.
    assert "of your 1 MB" in owner.train(Corpus.objects.first(), "skipgram", dim=200).text
    # The size of sparse rows is not known until they have been counted.
    owner.upload(" ".join(f"w{n}" for n in random.Random(0).choices(range(900), k=40_000)))
    work()
    job = owner.train(Corpus.objects.first(), "ppmi").url
    work()
    assert "of your 1 MB" in owner.get(job).text
    Corpus.objects.first().delete()
    Corpus.objects.first().delete()
    assert stored() == before
    settings.QUOTA_QUEUED_JOBS = 2
    assert "2 jobs waiting" in owner.train(corpus, sweep="dim", sweep_values="2 3 4").text
    assert not Job.objects.active().exists()


def test_wrong_passwords_are_limited_but_a_class_behind_one_address_is_not(monkeypatch):
    monkeypatch.setattr(limits, "WRONG_PASSWORDS", 2)
    for name in ("ada", "bob"):
        sign_up("/sign-up/", name)

    def sign_in(name, password, **sent):
        return (
            Client().post("/sign-in/", {"username": name, "password": password}, **sent).status_code
        )

    assert [sign_in("ada", PASSWORD) for _ in range(3)] == [302] * 3
    assert [sign_in(name, "wrong") for name in ("ada", "ADA", "ada")] == [200, 200, 429]
    assert sign_in("ada", PASSWORD, HTTP_X_FORWARDED_FOR="192.0.2.9") == 429
    assert sign_in("bob", PASSWORD) == sign_in("ada", PASSWORD, REMOTE_ADDR="192.0.2.1") == 302
    Tally.objects.update(ends=timezone.now())
    assert sign_in("ada", PASSWORD) == 302


def test_sign_ups_are_limited_by_the_address_that_the_proxy_saw(monkeypatch, settings):
    monkeypatch.setattr(limits, "SIGN_UPS_OF_AN_ADDRESS", 1)
    settings.PROXIES = 1
    chains = ["192.0.2.1", "198.51.100.7, 192.0.2.1", "192.0.2.2", "2001:db8::1", "2001:db8::2"]
    clients = (Client(HTTP_X_FORWARDED_FOR=chain) for chain in chains)
    assert [
        sign_up("/sign-up/", f"u{n}", client).status_code for n, client in enumerate(clients)
    ] == [302, 429, 302, 302, 429]


def test_a_links_costly_queries_are_limited(world, owner, monkeypatch):
    monkeypatch.setattr(limits, "LINK_QUERIES_PER_MINUTE", 1)
    monkeypatch.setattr("embeddings.core.words.contexts._SCAN_SECONDS", 1e-4)
    assert [
        "too much at once" in Client().get(f"{world.shared_url}/word/?word=pear").text
        for _ in range(2)
    ] == [False, True]
    assert owner.get(f"{world.url}/word/?word=pear").status_code == 200


def test_a_link_expires_and_tells_no_referrer_its_token(world, owner):
    owner.post(f"{world.url}/links/", {"tab": "neighbors", "days": 7})
    link = ShareLink.objects.first()
    assert link.expires - link.created > timedelta(days=6)
    assert Client().get(link.get_absolute_url(), follow=True)["Referrer-Policy"] == "strict-origin"
    ShareLink.objects.update(expires=timezone.now())
    assert Client().get(f"/s/{link.token}/{world.vectors.id}/neighbors/").status_code == 404
    assert "expired" in owner.get(f"{world.url}/links/").text


def test_a_password_is_reset_by_mail_only_where_there_is_mail(settings, mailoutbox):
    client = Client()
    assert client.get("/reset/").status_code == 404
    settings.SENDS_MAIL = True
    sign_up("/sign-up/", "ada", email="ada@example.org")
    for address in ("nobody@example.org", "ada@example.org"):
        assert client.post("/reset/", {"email": address}).status_code == 302
    (mail,) = mailoutbox
    link = re.search(r"http://testserver(/reset/\S+)", mail.body)[1]
    client.post(
        client.get(link).url, {"new_password1": "another-secret", "new_password2": "another-secret"}
    )
    assert get_user(client).username == "ada"
    assert "used already" in Client().get(link, follow=True).text
    assert (
        "not your password"
        in client.post("/account/email/", {"email": "", "password": PASSWORD}).text
    )
    client.post("/account/email/", {"email": "new@example.org", "password": "another-secret"})
    assert get_user(client).email == "new@example.org"


def test_deleting_an_account_takes_its_password_and_leaves_nothing(world, owner, work, stored):
    owner.user.set_password(PASSWORD)
    owner.user.save()
    owner.force_login(owner.user)
    owner.post("/keys/new/")
    owner.post(f"{world.url}/resamples/", {"runs": 1})
    owner.get(f"{world.url}/evaluate/")
    work()
    assert owner.post("/account/delete/", {"password": "wrong"}).status_code == 422
    owner.post("/account/delete/", {"password": PASSWORD})
    assert not stored()
    assert {
        model for model in apps.get_app_config("embeddings").get_models() if model.objects.exists()
    } == {Tally}


# Django's own form for a user has a variable that may be undefined.
@pytest.mark.ignore_template_errors
def test_the_admin_manages_users_quotas_and_jobs(world, owner, admin_client, stored):
    assert owner.get("/admin/", follow=True).status_code == 403
    assert Client().get("/admin/", follow=True).request["PATH_INFO"] == "/sign-in/"
    admin_client.post("/admin/embeddings/quota/add/", {"user": owner.user.id, "storage_mb": 7})
    assert "of 7 MB" in admin_client.get("/admin/auth/user/").text
    owner.upload(data.topic_text(5))
    job = Job.objects.first()
    for page in (
        f"auth/user/{owner.user.id}/change/",
        f"embeddings/job/{job.id}/change/",
        "embeddings/worker/",
    ):
        assert admin_client.get(f"/admin/{page}").status_code == 200
    admin_client.post("/admin/embeddings/job/", {"action": "cancel", "_selected_action": job.id})
    assert Job.objects.get(id=job.id).status == "cancelled"
    admin_client.post(f"/admin/auth/user/{owner.user.id}/delete/", {"post": "yes"})
    assert not stored()


def test_a_deleted_corpus_does_not_give_up_its_replacements(owner, stranger, work):
    url = owner.upload(data.topic_text(50) + " secret", replacements="secret = apple").url
    work()
    owner.post(f"{url}publish/", {"published": ""})
    job = stranger.train(Corpus.objects.get(), dim=2).url
    work()
    owner.post(f"{url}publish/")
    owner.post(f"{url}rename/", {"name": "Private now"})
    assert "Private now" not in stranger.get(job).text
    owner.post(f"{url}delete/")
    assert (
        "secret"
        not in stranger.get(f"{VectorSet.objects.get().get_absolute_url()}provenance/").text
    )


def test_a_job_on_vectors_that_their_owner_deletes_fails_with_the_reason(world, owner, stranger):
    owner.post(f"{world.url}/publish/", {"published": ""})
    job = stranger.post(f"{world.url}/debiased/?pairs=apple,saw").url
    owner.post(f"{world.url}/delete/")
    assert "were deleted" in stranger.get(job).text


def test_one_members_quota_does_not_hold_up_anothers_question(world, owner, stranger, monkeypatch):
    monkeypatch.setattr(submit, "SHORT_SECONDS", 0)
    owner.post(f"{world.url}/publish/", {"published": ""})
    stranger.get(f"{world.url}/evaluate/")
    Quota.objects.create(user=stranger.user, running_jobs=0)
    assert not claim.claim("long")
    owner.get(f"{world.url}/evaluate/")
    assert claim.claim("long")


def test_one_members_slow_questions_do_not_hold_up_anothers(world, owner, stranger, monkeypatch):
    monkeypatch.setattr(submit, "_QUICK_JOB_SECONDS", 0)
    owner.post(f"{world.url}/publish/", {"published": ""})
    for view in ("projection/?method=tsne", "evaluate/"):
        stranger.get(f"{world.url}/{view}")
    assert claim.claim("short")
    assert not claim.claim("short")
    owner.get(f"{world.url}/evaluate/")
    assert claim.claim("short").owner == owner.user


def test_one_members_report_files_leave_room_for_others(owner, stranger):
    first, _ = submit.writing(owner.user), submit.writing(owner.user)
    assert [claim.claim("short"), claim.claim("short")] == [first, None]
    assert submit.writing(stranger.user) == claim.claim("short")


def test_refused_new_passwords_are_not_counted_as_wrong_ones(monkeypatch):
    monkeypatch.setattr(limits, "WRONG_PASSWORDS", 1)
    sign_up("/sign-up/", "ada", client := Client())
    tries = [
        {"old_password": old, "new_password1": "x"} for old in (PASSWORD, PASSWORD, "no", "no")
    ]
    assert [client.post("/password/", each).status_code for each in tries] == [200, 200, 200, 429]
