"""Editing a word's senses on the page, and who may see them."""

import html
import re
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client

from embeddings.models import Corpus, ShareLink, VectorSet, WordList
from tests import planted_senses
from tests.web.reporting import add, everything, link_to, trained, unpacked_notebook, unzipped

pytestmark = pytest.mark.slow

MARKER = "zqx"


@pytest.fixture
def vectors(owner, work, settings, monkeypatch):
    planted_senses.plant(monkeypatch)
    settings.MODELS = planted_senses.MODELS
    # Passages and the parties' names have the marker. So will a sense's name.
    table = planted_senses.table(60, marker=MARKER)
    return trained(owner, work, table.replace(f" {MARKER} ", f" {MARKER}?!? "))


def opened(member, work, url):
    member.get(url)
    work()
    return member.get(url)


def edited(member, work, page, **fields):
    url = html.unescape(re.search(r'hx-post="([^"]*edited-senses[^"]*)"', page.text)[1])
    response = member.post(url, {"standing": page.context["result"].edits, **fields})
    return opened(member, work, response.url) if response.status_code == 302 else response


def names(page):
    return [sense.name for sense in page.context["result"].senses]


def test_edits_are_kept_and_found_again_in_another_corpus(owner, stranger, work, vectors):
    plain = opened(owner, work, f"{vectors.get_absolute_url()}contextual/?word=crane")
    page = edited(owner, work, plain, old=names(plain)[0], new="bird")
    page = edited(owner, work, page, old=names(plain)[1], new="<b>tool</b>")
    assert names(page) == ["bird", "<b>tool</b>"]
    assert "<b>tool" not in page.text
    assert "saved as" in page.text
    assert edited(owner, work, page, old="bird", new="a => b").status_code == 422
    assert "Tick a sentence" in edited(owner, work, page, new="bird").text
    assert WordList.objects.count() == 1
    # Starting again from Firth's own senses leaves the earlier work alone.
    edited(owner, work, plain, old=names(plain)[0], split="yes")
    assert WordList.objects.count() == 2
    WordList.objects.get(name="Senses of crane (2)").delete()

    Corpus.objects.get().delete()
    earlier = planted_senses.table(60, marker=MARKER).partition("\n")[2]
    grown = trained(owner, work, f"{planted_senses.table(20, seed=1)}\n{earlier}")
    url = f"{grown.get_absolute_url()}contextual/?word=crane"
    offer = re.search(r'href="([^"]+)"[^>]*>Senses of crane', opened(owner, work, url).text)
    page = opened(owner, work, html.unescape(offer[1]))
    assert [(s.name, s.uses) for s in page.context["result"].senses] == [
        ("bird", 60),
        ("<b>tool</b>", 20),
    ]
    Corpus.objects.update(published=True)
    VectorSet.objects.update(published=True)
    assert "edited earlier" not in opened(stranger, work, url).text
    WordList.objects.update(published=True)
    assert "Senses of crane (owner)" in stranger.get(url).text


def test_a_point_opens_its_sentences_and_they_can_be_moved(owner, work, vectors):
    plain = opened(owner, work, f"{vectors.get_absolute_url()}contextual/?word=crane&period=10")
    point = re.findall(r'href="([^"]+group=1950s[^"]*)"', plain.text)[1]
    page = owner.get(html.unescape(point))
    ids = re.findall(r'type="checkbox" name="old" value="(\w+)"', page.text)
    own = [use for use in plain.context["result"].passages if use.id in ids]
    assert {(use.cluster, use.group) for use in own} == {(2, "1950s")}
    moved = edited(owner, work, page, old=ids, new="hoist").context["result"]
    assert {use.sense for use in moved.passages if use.id in ids} == {"hoist"}


def test_senses_reach_only_those_who_may_read_the_text(owner, work, vectors):
    base = vectors.get_absolute_url()
    plain = opened(owner, work, f"{base}contextual/?word=bank&by=party")
    page = edited(owner, work, plain, old=names(plain)[0], new=f"{MARKER}name")
    question, ranking = page.request["QUERY_STRING"], "by=party&words=bank,stone&model=auto"
    report = add(owner, work, vectors, "contextual", question)
    add(owner, work, vectors, "changes", ranking, report)
    hidden = everything(Client(), link_to(owner, report))
    assert "differs in meaning" in hidden
    assert not any(each in hidden for each in (f"{MARKER}name", f"{MARKER}Red", "?!?"))
    shown = Client().get(link_to(owner, report, allow_passages="on")).text
    assert all(each in shown for each in (f"{MARKER}name", f"{MARKER}Red", "?!?"))
    package = unzipped(owner.get(f"{report.get_absolute_url()}download.zip").getvalue())
    assert f"{MARKER}name" in package["replication.ipynb"].decode()

    owner.post(f"{base}links/?word=bank", {"tab": "neighbors"})
    shared = f"/s/{ShareLink.objects.get().token}/{vectors.id}"
    for view in ("contextual/?word=bank", f"changes/?{ranking}"):
        response = Client().get(f"{shared}/{view}")
        assert (response.status_code, "has not shared" in response.text) == (422, True)
    owner.post(f"{base}links/?{question}", {"tab": "contextual", "allow_passages": "on"})
    visit = Client().get(ShareLink.objects.first().get_absolute_url(), follow=True)
    assert names(visit) == names(page)
    assert "edited-senses" not in visit.text


def test_a_link_from_before_senses_were_counted_keeps_its_numbers(owner, vectors):
    for tab, query in (("contextual", ""), ("contextual", "&clusters=3"), ("neighbors", "")):
        view = {"tab": tab, "allow_passages": "on"}
        owner.post(f"{vectors.get_absolute_url()}links/?word=crane{query}", view)
    import_module("embeddings.migrations.0017_links_keep_their_clusters").keep_views(apps, None)
    assert [link.params for link in ShareLink.objects.order_by("id")] == [
        {"word": "crane", "occurrences": 60, "clusters": 2},
        {"word": "crane", "occurrences": 60, "clusters": 3},
        {"word": "crane"},
    ]


def test_a_reports_notebook_finds_the_edited_senses_again(
    owner, work, vectors, tmp_path, monkeypatch, capsys
):
    plain = opened(owner, work, f"{vectors.get_absolute_url()}contextual/?word=bank&by=party")
    # Without this edit the notebook would find fewer senses than the report has.
    page = edited(owner, work, plain, old=plain.context["result"].passages[0].id, new="odd")
    assert len(names(page)) == len(names(plain)) + 1
    report = add(owner, work, vectors, "contextual", page.request["QUERY_STRING"])
    files = unzipped(owner.get(f"{report.get_absolute_url()}download.zip?text=on").getvalue())
    # It runs in this process, which has the planted model.
    code = unpacked_notebook(files, folder := tmp_path / "zip")
    monkeypatch.chdir(folder)
    exec(code, {})
    assert "The same numbers: [1]. Skipped: []." in capsys.readouterr().out
