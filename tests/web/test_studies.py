"""The studies on pages and in links, the overview, and tabs that wait to be started."""

import html
import re
from urllib.parse import urlencode

import pytest
from django.test import Client

from embeddings.analyses.registry import ANALYSES, QUESTIONS
from embeddings.models import Corpus, Job, ShareLink, VectorSet
from embeddings.views.vector_sets import tabs
from tests import data

pytestmark = pytest.mark.slow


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


def link_of(page, text):
    """The address of the first link in the answer whose text matches."""
    answer = page.text.partition('id="answer"')[2]
    return html.unescape(re.search(rf'href="([^"]+)"[^>]*>{text}</a>', answer)[1])


def test_a_number_opens_the_passages_that_it_counts(url, owner, opened):
    page = opened(owner, f"{url}timeline/?word=mouse&period=20&split=party")
    first = max(page.context["result"].series, key=lambda s: sum(p.tokens for p in s.periods))
    counted = opened(owner, link_of(page, r"\d+")).context["result"].instances
    assert counted == first.periods[0].instances
    page = opened(owner, f"{url}groups/?word=bank&where=date<1900")
    group = page.context["result"].groups[0]
    assert opened(owner, link_of(page, r"\d+ uses")).context["result"].instances == group.instances
    passages = opened(owner, link_of(page, group.neighbors[0].word)).context["result"].passages
    assert [row.cosine for row in passages] == sorted(
        (row.cosine for row in passages), reverse=True
    )
    for by in ("party", "date"):
        page = opened(owner, f"{url}regression/?word=mouse&by={by}")
        assert opened(owner, link_of(page, r"[\d.]+%")).context["result"].passages
    first = link_of(opened(owner, f"{url}changes/?by=party"), r"\w+")
    assert "“bank” differ between" in opened(owner, first).context["result"].sentence


def test_the_scope_goes_with_the_reader(url, owner, opened):
    def followed(page, id):
        address = re.search(rf'id="{id}" href="([^"]+)"', page.text)[1]
        return opened(owner, html.unescape(address))

    scope = {"corpus": str(Corpus.objects.get().id), "where": "date < 1900", "word": "bank"}
    page = opened(owner, f"{url}groups/?{urlencode(scope)}&by=party")
    assert "<bdi>only where: date &lt; 1900</bdi>" in page.text
    assert "only where: date < 1900" in html.unescape(re.search('data-facts="[^"]*', page.text)[0])
    assert followed(page, "tab-regression").context["query"] == scope | {"by": "party"}
    assert followed(page, "tab-timeline").context["query"] == scope | {"split": "party"}
    elsewhere = followed(page, "group-words")
    assert elsewhere.context["query"] == {"word": "bank"}
    assert "only where" not in elsewhere.text
    assert followed(elsewhere, "group-differences").context["query"] == scope | {"split": "party"}


def test_a_page_that_cannot_work_is_dimmed_and_says_what_would_help(owner, work):
    owner.upload(data.topic_text(200))
    work()
    owner.train(Corpus.objects.get(), dim=4)
    work()
    page = owner.get(VectorSet.objects.get().get_absolute_url()).text
    dimmed = dict(re.findall(r'(?s)<li class="dimmed">\s*<a[^>]*>(.*?)</a>\s*<span>(.*?)<', page))
    assert "press Metadata" in dimmed["Over time"]
    assert "Word" not in dimmed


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
    periods = opened(Client(), f"{shared}timeline/?word=mouse&period=10").context["result"].periods
    assert periods[1].label == "1850s"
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
    address = html.unescape(re.search(r'href="([^"]+)">Between groups</a> or', page.text)[1])
    assert len(opened(owner, address).context["result"].groups) == 2


def test_the_overview_offers_every_page(world, owner):
    page = owner.get(world.vectors.get_absolute_url())
    titles = [each.title for pages in QUESTIONS.values() for each in pages]
    assert len(titles) == 16
    assert all(f">{title}</a>" in page.text for title in titles)
    assert page.text.count('name="word"') == 1


def test_no_tab_starts_long_work_by_being_opened(url, owner, monkeypatch):
    monkeypatch.setattr(tabs, "_UNASKED_SECONDS", 0)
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
