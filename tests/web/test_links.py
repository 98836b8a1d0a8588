"""What the lists of links say, what the Share form offers, and views with long addresses."""

import html
import re
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from django.test import Client

from embeddings.analyses.registry import ANALYSES
from embeddings.models import ApiKey, Corpus, ShareLink, VectorSet
from tests import data
from tests.web.reporting import trained

PASSWORD = "a-long-secret"


def text_of(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", response.text)).split())


def newest(model):
    return model.objects.order_by("created").last()


@pytest.fixture
def comparison(world, owner, work):
    """The only link. It compares Apples with Birds, which has a corpus of its own."""
    world.link.delete()
    VectorSet.objects.update(name="Apples")
    Corpus.objects.update(name="Orchard")
    owner.upload(data.topic_text(100), name="Aviary")
    work()
    owner.train(newest(Corpus), dim=3)
    work()
    world.other = newest(VectorSet)
    VectorSet.objects.filter(id=world.other.id).update(name="Birds")
    query = f"others={world.other.id}&word=wren"
    owner.post(f"{world.url}/links/?{query}", {"tab": "compare", "allow_passages": "on"})
    return ShareLink.objects.get()


def test_a_link_is_listed_and_revoked_from_all_that_it_opens(world, owner, comparison):
    lists = [f"{each.get_absolute_url()}links/" for each in (world.vectors, world.corpus)]
    lists += [f"{each.get_absolute_url()}links/" for each in (world.other, world.other.corpus)]
    for address in ["/links/", *lists]:
        page = text_of(owner.get(address))
        assert "Compare · Apples and Birds Word: wren Shows passages of Orchard and Aviary" in page
        assert str(world.other.id) not in page
    revoked = owner.post(f"/links/{comparison.id}/revoke/", {"next": lists[2]}, follow=True)
    assert revoked.redirect_chain == [(lists[2], 302)]
    assert "Nothing is shared" in revoked.text
    assert Client().get(f"/s/{comparison.token}/{world.other.id}/neighbors/").status_code == 404


def test_a_list_holds_only_the_links_to_its_own_thing(world, owner, stranger, comparison):
    comparison.delete()
    owner.post(f"{world.url}/links/", {"tab": "neighbors"})
    assert "Shows no passages" in owner.get(f"{world.corpus.get_absolute_url()}links/").text
    for thing in (world.other, world.other.corpus):
        assert "Nothing is shared" in owner.get(f"{thing.get_absolute_url()}links/").text
    assert "Nothing is shared" in stranger.get("/links/").text
    back = owner.post(f"/links/{ShareLink.objects.get().id}/revoke/", {"next": "//elsewhere.test/"})
    assert back.url == f"{world.url}/links/"


def test_a_list_says_what_a_link_has_lost(world, owner, comparison):
    api = Client(headers={"Authorization": f"Bearer {ApiKey.issue(owner.user)}"})

    def listed():
        (link,) = api.get("/api/v1/links").json()["items"]
        assert all(loss in text_of(owner.get("/links/")) for loss in link["losses"])
        names = ([row["name"] for row in link[key]] for key in ("vector_sets", "passages_of"))
        return *names, " ".join(link["losses"])

    assert listed() == (["Apples", "Birds"], ["Orchard", "Aviary"], "")
    world.corpus.delete()
    assert listed()[:2] == (["Apples", "Birds"], ["Aviary"])
    assert "text of “Apples” was deleted" in listed()[2]
    world.other.delete()
    assert listed()[:2] == (["Apples"], [])
    assert "A vector set of this view was deleted" in listed()[2]
    assert "was deleted" in Client().get(comparison.get_absolute_url(), follow=True).text


def test_share_offers_only_what_it_then_accepts(world, stranger, work):
    Corpus.objects.update(published=True)
    VectorSet.objects.update(published=True)
    stranger.train(world.corpus, dim=4)
    work()
    url = newest(VectorSet).get_absolute_url()
    for view in ("search/?query=apple", f"compare/?others={world.vectors.id}"):
        stranger.get(url + view)
        work()
        page = stranger.get(url + view).text
        assert "another member" in page
        assert "Create link" not in page
    page = stranger.get(f"{url}word/?word=apple").text
    assert "Create link" in page
    assert "allow_passages" not in page
    stranger.post(f"{url}links/", {"tab": "word", "allow_passages": "on"})
    listed = text_of(stranger.get(f"{url}links/"))
    assert "Shows no passages" in listed
    assert "is another member's" in listed


def long_query(words):
    return urlencode({"words": " ".join(["apple", "pear", *["語" * 99] * words])})


@pytest.mark.parametrize("words", [3, 50])
def test_a_view_with_long_lists_can_be_shared(world, owner, words):
    view = owner.get(f"{world.url}/similarity/?{long_query(words)}")
    owner.post(f"{world.url}/links/?{long_query(words)}", {"tab": "similarity"})
    shared = Client().get(newest(ShareLink).get_absolute_url(), follow=True)
    assert shared.status_code == 200
    assert shared.context["result"].model_dump() == view.context["result"].model_dump()


def test_signing_in_leads_back_to_a_long_address(world, owner):
    owner.user.set_password(PASSWORD)
    owner.user.save()
    credentials = {"username": "owner", "password": PASSWORD}
    address, client = f"{world.url}/similarity/?{long_query(3)}", Client()
    assert len(address) > 2048
    assert client.get(address, follow=True).context["next"] == address
    assert client.post("/sign-in/", credentials | {"next": address}).url == address
    for elsewhere in ("//elsewhere.test/?", "https://elsewhere.test?", "/\\elsewhere.test?"):
        assert client.post("/sign-in/", credentials | {"next": elsewhere + "x" * 3000}).url == "/"

    address, client = f"{world.url}/similarity/?{long_query(50)}", Client()
    assert "You are signed out" in client.get(address, headers={"HX-Request": "true"}).text
    form = {"next": client.get(address).context["next"]}
    assert client.post(address, credentials | form | {"password": "wrong"}).context["form"].errors
    assert client.post(address, credentials | form).url == "#"
    assert client.get(address).context["result"].model_dump()


def test_making_a_link_starts_long_work_that_its_holder_could_not(owner, work, monkeypatch):
    vectors = trained(owner, work, data.topic_table(200))
    slow = replace(ANALYSES["changes"], seconds=lambda subject, params: 100.0)
    monkeypatch.setitem(ANALYSES, "changes", slow)
    owner.post(f"/vector-sets/{vectors.id}/links/?by=topic&least=20", {"tab": "changes"})
    work()
    page = Client().get(ShareLink.objects.get().get_absolute_url(), follow=True)
    assert page.context["result"].model_dump()["words"]
