"""Every route, as its owner, a stranger, nobody, and the holder of a link."""

import re
from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from embeddings import storage
from embeddings.analyses.registry import ANALYSES
from embeddings.models import (
    ApiKey,
    Benchmark,
    Block,
    Group,
    Invitation,
    Job,
    Report,
    ReportLink,
    SavedColumn,
    ShareLink,
    VectorSet,
    WordList,
)

PUBLIC, MEMBERS, OWNER, LINK, NOBODY = "public", "members", "owner", "link", "nobody"
VECTORS, SHARED = "vector-sets/<uuid:id>/", "s/<slug:token>/<uuid:id>/"
REPORT, GROUP = "reports/<uuid:id>/", "groups/<uuid:id>/"
# Who may use each route, and with which verbs.
ROUTES = {
    "": (PUBLIC, "get"),
    "library/delete/": (MEMBERS, "get post"),
    "glossary/": (PUBLIC, "get"),
    "healthz": (PUBLIC, "get"),
    "sign-up/": (PUBLIC, "get post"),
    "sign-in/": (PUBLIC, "get post"),
    "sign-out/": (PUBLIC, "post"),
    "password/": (MEMBERS, "get post"),
    "corpora/new/": (MEMBERS, "get post"),
    "samples/<slug:name>/": (MEMBERS, "post"),
    "corpora/<uuid:id>/": (OWNER, "get"),
    "corpora/<uuid:id>/readings/": (OWNER, "post"),
    "corpora/<uuid:id>/receipt.csv": (OWNER, "get"),
    "corpora/<uuid:id>/words.csv": (OWNER, "get"),
    "corpora/<uuid:id>/split/": (OWNER, "get post"),
    "corpora/<uuid:id>/metadata/": (OWNER, "get post"),
    "corpora/<uuid:id>/metadata.csv": (OWNER, "get"),
    "corpora/<uuid:id>/files/": (OWNER, "get post"),
    "corpora/<uuid:id>/columns/": (OWNER, "get post"),
    "corpora/<uuid:id>/rows.<slug:extension>": (OWNER, "get"),
    "corpora/<uuid:id>/ratings/": (OWNER, "get post"),
    "columns/<uuid:id>/": (OWNER, "get post"),
    "columns/<uuid:id>/delete/": (OWNER, "post"),
    VECTORS + "columns/": (OWNER, "post"),
    VECTORS + "edited-senses/": (OWNER, "post"),
    VECTORS + "keep/": (OWNER, "post"),
    VECTORS + "apply/": (OWNER, "post"),
    "corpora/<uuid:id>/labels/": (OWNER, "post"),
    "lists/concepts/": (MEMBERS, "post"),
    "corpora/<uuid:id>/start/": (OWNER, "post"),
    VECTORS + "<slug:tab>/verdict/": (OWNER, "get post"),
    GROUP + "worksheet/": (OWNER, "post"),
    "vector-sets/import/": (MEMBERS, "get post"),
    "corpora/<uuid:id>/rename/": (OWNER, "post"),
    "corpora/<uuid:id>/delete/": (OWNER, "post"),
    "corpora/<uuid:id>/train/": (OWNER, "get post"),
    "jobs/<uuid:id>/": (OWNER, "get"),
    "jobs/<uuid:id>/cancel/": (OWNER, "post"),
    "jobs/<uuid:id>/dismiss/": (OWNER, "post"),
    "links/": (MEMBERS, "get"),
    "corpora/<uuid:id>/links/": (OWNER, "get"),
    "links/<int:id>/revoke/": (OWNER, "post"),
    "join/<slug:token>/": (PUBLIC, "get post"),
    # These need a one-time link or a provider. test_university.py tries them with those.
    "join/<slug:token>/once/": (NOBODY, "get post"),
    "oidc/callback/": (NOBODY, "get"),
    "oidc/new-member/": (NOBODY, "get post"),
    "oidc/link/": (NOBODY, "post"),
    "oidc/unlink/": (NOBODY, "post"),
    "oidc/confirm/": (NOBODY, "post"),
    "reset/": (PUBLIC, "get post"),
    "reset/<slug:uidb64>/<slug:token>/": (PUBLIC, "get post"),
    "account/": (MEMBERS, "get"),
    "account/email/": (MEMBERS, "get post"),
    "account/delete/": (MEMBERS, "get post"),
    "keys/new/": (MEMBERS, "get post"),
    "keys/<uuid:id>/revoke/": (OWNER, "post"),
    "invitations/new/": (MEMBERS, "get post"),
    "invitations/<uuid:id>/withdraw/": (OWNER, "post"),
    "corpora/<uuid:id>/publish/": (OWNER, "post"),
    VECTORS + "publish/": (OWNER, "post"),
    "ready-made/": (MEMBERS, "get"),
    "ready-made/<slug:name>/": (MEMBERS, "get post"),
    "sweeps/<uuid:id>/": (OWNER, "get"),
    "sweeps/<uuid:id>/cancel/": (OWNER, "post"),
    "guide/": (MEMBERS, "get post"),
    "lists/": (MEMBERS, "get"),
    "lists/save/": (MEMBERS, "post"),
    "lists/<uuid:id>/delete/": (OWNER, "post"),
    "benchmarks/<uuid:id>/delete/": (OWNER, "post"),
    VECTORS + "resamples/": (OWNER, "post"),
    VECTORS + "debiased/": (OWNER, "post"),
    VECTORS + "benchmarks/": (OWNER, "post"),
    VECTORS: (OWNER, "get"),
    VECTORS + "rename/": (OWNER, "post"),
    VECTORS + "delete/": (OWNER, "post"),
    VECTORS + "links/": (OWNER, "get post"),
    VECTORS + "suggestions/": (OWNER, "get"),
    VECTORS + "download.<slug:extension>": (OWNER, "get"),
    VECTORS + "documents.parquet": (OWNER, "get"),
    VECTORS + "documents.dots": (OWNER, "get"),
    VECTORS + "passage.json": (OWNER, "get"),
    VECTORS + "synonyms.txt": (OWNER, "get"),
    VECTORS + "<slug:tab>.csv": (OWNER, "get"),
    VECTORS + "<slug:tab>/": (OWNER, "get post"),
    VECTORS + "<slug:tab>/form/": (OWNER, "get"),
    VECTORS + "findings/": (OWNER, "post"),
    "lists/<uuid:id>/publish/": (OWNER, "post"),
    "reports/": (MEMBERS, "get post"),
    **{REPORT + page: (OWNER, "get") for page in ("", "edit/", "download.<slug:extension>")},
    **{
        f"{REPORT}{action}/": (OWNER, "post")
        for action in (
            "copy",
            "hand-in",
            "publish",
            "links",
            "delete",
            "rename",
            "methods",
            "blocks",
        )
    },
    **{f"{REPORT}blocks/<uuid:block>/{each}": (OWNER, "post") for each in ("", "move/", "remove/")},
    "report-links/<int:id>/revoke/": (OWNER, "post"),
    "r/<slug:token>/": (LINK, "get"),
    "r/<slug:token>/download.<slug:extension>": (NOBODY, "get"),
    "groups/": (MEMBERS, "get post"),
    "groups/join/<slug:token>/": (PUBLIC, "get"),
    GROUP: (OWNER, "get"),
    GROUP + "hand-ins.zip": (OWNER, "get"),
    **{f"{GROUP}{each}/": (OWNER, "post") for each in ("invitation", "rename", "leave", "delete")},
    GROUP + "members/<int:member_id>/remove/": (OWNER, "post"),
    "s/<slug:token>/": (LINK, "get"),
    SHARED: (LINK, "get"),
    SHARED + "suggestions/": (LINK, "get"),
    SHARED + "download.<slug:extension>": (NOBODY, "get"),
    SHARED + "documents.parquet": (NOBODY, "get"),
    # test_curating.py shows that these two refuse a link that shares no passages.
    SHARED + "documents.dots": (LINK, "get"),
    SHARED + "passage.json": (LINK, "get"),
    SHARED + "synonyms.txt": (LINK, "get"),
    SHARED + "<slug:tab>.csv": (LINK, "get"),
    SHARED + "<slug:tab>/": (LINK, "get post"),
    SHARED + "<slug:tab>/form/": (LINK, "get"),
}


def declared_routes(patterns=None, prefix=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        # These two have tests of their own.
        if str(entry.pattern) in ("admin/", "api/v1/"):
            continue
        if isinstance(entry, URLResolver):
            yield from declared_routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def addresses(route, world, token):
    things = {"corpora": world.corpus, "jobs": world.job, "links": world.link}
    things |= {"lists": WordList.objects.get(), "benchmarks": Benchmark.objects.get()}
    things |= {"keys": ApiKey.objects.get(), "invitations": Invitation.objects.get()}
    things |= {"reports": Report.objects.get(), "groups": Group.objects.get()}
    things |= {"report-links": ReportLink.objects.get(), "columns": SavedColumn.objects.get()}
    values = {"id": things.get(route.split("/")[0], world.vectors).id, "token": token}
    if route.startswith("join/"):
        values["token"] = things["invitations"].token
    values |= {"name": "news", "extension": "vec", "uidb64": "x"}
    values |= {"block": Block.objects.get().id, "member_id": things["groups"].owner_id}
    if route.startswith("groups/join/"):
        values["token"] = things["groups"].token
    if route.startswith(("reports/", "r/")):
        values["extension"] = "bib"
    if "rows." in route:
        values["extension"] = "csv"
    if route.startswith("ready-made/"):
        values["name"] = "english"
    if route.startswith("sweeps/"):
        values["id"] = world.job.id
        Job.objects.filter(id=world.job.id).update(sweep=world.job.id)
    template = "/" + re.sub(r"<\w+:(\w+)>", r"{\1}", route)
    tabs = ["changes"] if route.endswith("verdict/") else ANALYSES
    return {template.format(tab=tab, **values) for tab in tabs}


def gets_in(client, verb, address):
    with transaction.atomic():
        values = {} if address.endswith(".parquet") else {"tab": "direction"}
        response = getattr(client, verb)(address, values)
        transaction.set_rollback(True)
    if response.status_code == 302:
        return not response.url.startswith("/sign-in/")
    assert response.status_code in (200, 202, 403, 404, 409, 422, 503), address
    return response.status_code not in (403, 404)


@pytest.mark.slow
def test_every_route(world, owner, stranger, settings):
    settings.SENDS_MAIL = True
    ApiKey.issue(owner.user)
    Invitation.objects.create(owner=owner.user, places=1, expires=timezone.now() + timedelta(1))
    assert set(declared_routes()) == set(ROUTES), "say above who may use the new route"
    WordList.objects.create(owner=owner.user)
    SavedColumn.objects.create(owner=owner.user, corpus=world.corpus, name="mine")
    Benchmark.objects.create(owner=owner.user, items=[])
    owner.post("/reports/", {"name": "Paper"})
    owner.post("/groups/", {"name": "Class"})
    Report.objects.get().links.create(owner=owner.user, token=world.link.token)
    roles = {
        "owner": (owner.user, world.link.token, {PUBLIC, MEMBERS, OWNER, LINK}),
        "stranger": (stranger.user, "guessed", {PUBLIC, MEMBERS}),
        "anonymous": (None, "guessed", {PUBLIC}),
        "link holder": (None, world.link.token, {PUBLIC, LINK}),
        "member with the link": (stranger.user, world.link.token, {PUBLIC, MEMBERS, LINK}),
    }
    for role, (user, token, allowed) in roles.items():
        client = Client()
        for route, (audience, verbs) in ROUTES.items():
            client.cookies.clear()
            if user:
                client.force_login(user)
            if audience == LINK:
                client.get(f"/s/{token}/")
            for address in addresses(route, world, token):
                for verb in verbs.split():
                    assert gets_in(client, verb, address) == (audience in allowed), (
                        role,
                        verb,
                        address,
                    )
                if "get" not in verbs and audience in allowed:
                    assert client.get(address).status_code == 405


def test_a_link_opens_only_its_own_vector_sets(world, owner, work):
    owner.train(world.corpus, dim=3)
    work()
    other = VectorSet.objects.get(dim=3)
    assert Client().get(f"/s/{world.link.token}/{other.id}/neighbors/").status_code == 404


def test_a_link_opens_on_its_query_and_shows_nothing_private(world):
    response = Client().get(f"/s/{world.link.token}/", follow=True)
    assert response.redirect_chain[0][0] == f"{world.shared_url}/neighbors/?word=apple&top=3"
    assert len(response.context["result"].model_dump()["neighbors"]) == 3
    assert response["X-Robots-Tag"].startswith("noindex")
    for private in ["/vector-sets/", "/corpora/", "download.", "owner"]:
        assert private not in response.text


def test_a_link_may_allow_downloads(world, owner):
    owner.post(f"{world.url}/links/", {"tab": "neighbors", "allow_download": "on"})
    token = ShareLink.objects.get(allow_download=True).token
    response = Client().get(f"/s/{token}/{world.vectors.id}/download.vec")
    assert response.getvalue().startswith(b"34 4\n")


def test_a_revoked_link_is_dead(world, owner):
    owner.post(f"/links/{world.link.id}/revoke/")
    assert Client().get(f"{world.shared_url}/neighbors/").status_code == 404


def test_a_link_starts_only_so_much_work(world, owner, monkeypatch):
    monkeypatch.setattr("embeddings.accounts.limits.LINK_ANALYSES_PER_DAY", 2)
    statuses = [
        Client().get(f"{world.shared_url}/projection/?method=tsne&words={n}").status_code
        for n in (5, 6, 7, 5)
    ]
    assert statuses == [202, 202, 422, 202]
    assert owner.get(f"{world.url}/projection/?method=tsne&words=7").status_code == 202


def test_the_library_lists_only_ones_own(world, owner, stranger):
    assert world.vectors.name in owner.get("/").text
    assert "file0" not in stranger.get("/").text


def test_an_expired_session_leaves_the_fragment_for_the_sign_in_page(world):
    response = Client().get(f"{world.url}/neighbors/", headers={"HX-Request": "true"})
    assert response["HX-Redirect"].startswith("/sign-in/")


@pytest.mark.parametrize("key", ["", "vectors"])
def test_storage_never_removes_a_whole_area(key):
    with pytest.raises(ValueError, match="one stored thing"):
        storage.remove(key)
