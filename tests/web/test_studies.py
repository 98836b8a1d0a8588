"""The studies on pages and in links, the overview, and tabs that wait to be started."""

import html
import re

import pytest
from django.test import Client

from embeddings.analyses.registry import ANALYSES
from embeddings.models import Corpus, Job, ShareLink, VectorSet
from embeddings.services import asking
from tests import data


@pytest.fixture
def url(owner, work):
    owner.upload(data.speech_table() + "\nthe mouse zqxsecret wren,1850-01-01,Blue,speaker 0")
    work()
    owner.train(Corpus.objects.get(), dim=8)
    work()
    return VectorSet.objects.get().get_absolute_url()


@pytest.fixture
def opened(work):
    def opened(client, address):
        client.get(address)
        work()
        return client.get(address)

    return opened


def test_a_number_opens_the_passages_that_it_counts(url, owner, opened):
    periods = opened(owner, f"{url}timeline/?word=mouse&period=20&split=party").context["series"]
    groups = opened(owner, f"{url}groups/?word=bank&where=date<1900").context["studied"]
    for row in (periods[1]["periods"][0], groups[0]):
        assert opened(owner, row["url"]).context["data"]["instances"] == row["instances"]
    nearest = groups[0]["neighbors"][0]
    cosines = [row["cosine"] for row in opened(owner, nearest["url"]).context["data"]["passages"]]
    assert cosines == sorted(cosines, reverse=True)
    for term in opened(owner, f"{url}regression/?word=mouse&by=party&by=date").context["terms"]:
        assert opened(owner, term["url"]).context["data"]["passages"]
    first = opened(owner, f"{url}changes/?by=party").context["words"][0]
    assert "“bank” differ between" in opened(owner, first["url"]).context["data"]["sentence"]


def test_a_link_without_passages_shows_no_text_and_no_value(url, owner, opened):
    owner.post(f"{url}links/", {"tab": "neighbors"})
    shared = f"/s/{ShareLink.objects.get().token}/{VectorSet.objects.get().id}/"
    for tab, query in {
        "groups": "word=m*,zqx*&words=wren&by=party",
        "timeline": "word=mouse&period=20&split=party",
        "changes": "by=speaker&least=4",
        "regression": "word=mouse&by=party,date",
    }.items():
        for client, base, is_private in ((owner, url, True), (Client(), shared, False)):
            page = opened(client, f"{base}{tab}/?{query}")
            assert page.status_code == 200
            tables = "".join(client.get(each).text for each in page.context["tables"].values())
            seen = re.sub(r"[0-9a-f-]{36}|[\w-]{32,}", "", html.unescape(page.text) + tables)
            assert bool(re.search(r"\b(Blue|Red|speaker 1)|zqxs|<mark>", seen)) == is_private
    periods = opened(Client(), f"{shared}timeline/?word=mouse&period=10").context["data"]["periods"]
    assert periods[1]["label"] == "1850s"
    for refused in ("groups/?word=mouse wren", "groups/?word=bank&where=party=Red", "uses/?word=a"):
        assert "has not shared" in Client().get(shared + refused).text
    assert "zqx*” does not occur" in opened(Client(), f"{shared}groups/?word=zqx*").text


def test_compare_leads_to_a_study_of_the_whole_corpus(url, owner, work, opened):
    whole = Corpus.objects.get()
    owner.post(f"/corpora/{whole.id}/split/", {"field": "party", "values": ["Blue", "Red"]})
    work()
    for part in Corpus.objects.exclude(id=whole.id):
        owner.train(part, dim=4)
    work()
    first, second = VectorSet.objects.filter(dim=4)
    page = opened(owner, f"{first.get_absolute_url()}compare/?others={second.id}&word=bank")
    address = html.unescape(re.search(r'href="([^"]+)">Groups</a> or', page.text)[1])
    assert len(opened(owner, address).context["data"]["groups"]) == 2


def test_the_overview_offers_every_tab(world, owner):
    page = owner.get(world.vectors.get_absolute_url())
    offered = [tab.name for _, answers in page.context["questions"] for tab, _ in answers]
    assert sorted(offered) == sorted(tab.name for tabs in GROUPS.values() for tab in tabs)
    assert page.text.count('name="word"') == 1


def test_no_tab_starts_long_work_by_being_opened(url, owner, monkeypatch):
    monkeypatch.setattr(asking, "_LONG_SECONDS", 0)
    for tab in ANALYSES:
        owner.get(f"{url}{tab}/")
        owner.get(
            f"{url}{tab}/?word=bank", headers={"HX-Request": "true", "HX-Trigger": f"tab-{tab}"}
        )
    assert not Job.objects.active().exists()
    assert 'id="start"' in owner.get(f"{url}changes/").text
    assert (
        owner.post(f"{url}changes/").status_code == owner.get(f"{url}changes/").status_code == 202
    )


def test_a_refusal_quotes_no_cell_to_a_link_without_passages(owner, work):
    owner.upload(re.sub(r"(\d{4})-03-04", r"03/04/\1", data.speech_table()))
    work()
    owner.train(Corpus.objects.get(), dim=4)
    work()
    url, question = VectorSet.objects.get().get_absolute_url(), "timeline/?word=mouse&period=month"
    owner.post(f"{url}links/", {"tab": "neighbors"})
    shared = f"/s/{ShareLink.objects.get().token}/{VectorSet.objects.get().id}/"
    assert "03/04/18" in owner.get(url + question).text
    assert "03/04/18" not in Client().get(shared + question).text
