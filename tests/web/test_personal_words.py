"""Whoever may not read a text sees none of its card and phone numbers or mail addresses.

The owner makes the same requests, to show that the search would find them.
"""

import html
import json
import re

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from embeddings.analyses.registry import ANALYSES
from embeddings.core.formats import EXPORTS
from embeddings.models import Corpus, Finding, Job, Result, VectorSet
from tests import data
from tests.web.questions import question
from tests.web.reporting import add, everything, link_to, trained
from tests.web.test_private_names import by_key, everything_in, share

pytestmark = pytest.mark.slow

CARD = "4012888888881881"
PLANTED = [CARD, "5105 7391 8264 9376", "(734) 862-9157", "zqx.vwq@jxk.org"]
# What the tokenizers make of those. A part of a decimal, an id or a colour is no find.
FOUND = re.compile(rf"{CARD}|(?<![\w.#-])(?:5105|7391|8264|9376|9157)(?![\w-])|zqx|vwq|jxk")
QUESTIONS = {
    "neighbors": "word=apple&top=100",
    "projection": "method=pca",
    "documents": "method=pca&documents=20",
    "sentences": "",
    "groups": "word=apple&by=topic",
    "changes": "by=topic&least=5",
}


def tickets(rows=240):
    header, *lines = data.topic_table(rows).splitlines()
    planted = (
        line.replace("apple", f"apple {PLANTED[n % 4]} in 1984 error 50312", 1)
        for n, line in enumerate(lines)
    )
    return "\n".join([header, *planted])


@pytest.fixture
def train(owner, work):
    def train(method="ppmi-svd", params=None, **options):
        file = SimpleUploadedFile("tickets.csv", tickets().encode())
        owner.post("/corpora/new/", {"files": file, "lowercase": "on", **options})
        work()
        owner.train(Corpus.objects.first(), method, dim=4, min_count=2, **params or {})
        work()
        return VectorSet.objects.first()

    return train


def fetched(client, address, work):
    response = client.get(address, follow=True)
    if response.status_code == 202:
        work()
        response = client.get(address, follow=True)
    assert response.status_code in (200, 409, 422), address
    return response


def has_one(client, address, work):
    response = fetched(client, address, work)
    seen = str(getattr(response, "redirect_chain", "")) + everything_in(response)
    for table in re.findall(r'href="([^"]+\.csv[^"]*)"', seen):
        seen += everything_in(client.get(html.unescape(table)))
    return bool(FOUND.search(seen))


def views_with_one(client, base, other, work, end="/"):
    views = {
        tab: f"{base}/{tab}{end}?{QUESTIONS.get(tab, question(tab, other.id))}" for tab in ANALYSES
    }
    views |= {extension: f"{base}/download.{extension}" for extension in EXPORTS}
    views["a near miss"] = f"{base}/neighbors{end}?word=4012888888881882"
    if end:
        views["suggestions"] = f"{base}/suggestions/?word=40"
    return {name for name, address in views.items() if has_one(client, address, work)}


def words_of(client, base):
    lines = client.get(f"{base}/download.txt").getvalue().decode().splitlines()
    return [line.split()[0] for line in lines]


def link_base(owner, vectors, **options):
    link = share(owner, vectors, "neighbors", "word=apple", allow_download="on", **options)
    return f"/s/{link.token}/{vectors.id}"


def test_no_view_or_download_shows_one(train, owner, stranger, work):
    other, vectors = train(), train()
    url = f"/vector-sets/{vectors.id}"
    owner.post(f"{url}/resamples/", {"runs": 2})
    work()
    # The release stored its sets without searching them.
    VectorSet.objects.update(personal_rows=None)
    link = share(owner, vectors, "compare", f"others={other.id}", allow_download="on")
    assert not views_with_one(Client(), f"/s/{link.token}/{vectors.id}", other, work)

    shown = views_with_one(owner, url, other, work)
    assert shown >= {"neighbors", "projection", "word", "suggestions", "a near miss", "npz", "txt"}
    # Now the only kept results are the owner's.
    Result.objects.filter(described__has_key="disguised").delete()
    VectorSet.objects.update(published=True)
    assert not views_with_one(by_key(stranger), f"/api/v1{url}", other, work, end="")


@pytest.mark.parametrize(
    "options", [{}, {"tokenizer": "technical"}, {"tokenizer": "whitespace"}, {"phrases": "on"}]
)
def test_only_personal_words_get_stand_ins(train, owner, options):
    vectors = train(**options)
    real, shown = vectors.open().words, words_of(Client(), link_base(owner, vectors))
    changed = [word for word, seen in zip(real, shown, strict=True) if word != seen]
    parts = set(re.findall(r"\w+", " ".join(PLANTED)))
    assert changed == [word for word in real if parts & set(re.findall(r"[^\W_]+", word))]
    assert all(each in " ".join(shown) for each in ("1984", "50312"))
    assert words_of(Client(), link_base(owner, vectors, allow_passages="on")) == real


def test_a_stand_in_has_its_words_numbers_and_the_word_itself_is_unknown(train, owner):
    vectors = train()
    base, stand_in = link_base(owner, vectors), f"[hidden{vectors.open().index[CARD] + 1}]"
    own = owner.get(f"/vector-sets/{vectors.id}/word/?word={CARD}").context["result"].model_dump()
    seen = Client().get(f"{base}/word/?word={stand_in}").context["result"].model_dump()
    assert [row["ppmi"] for row in seen["contexts"]] == [row["ppmi"] for row in own["contexts"]]
    assert Client().get(f"{base}/word/?word={CARD}").context["result"].model_dump()["query"] is None

    opened = Client().get(
        share(owner, vectors, "word", f"word={CARD}").get_absolute_url(), follow=True
    )
    assert opened.context["result"].model_dump()["query"]["word"] == stand_in
    assert CARD not in opened.text + str(opened.redirect_chain)


@pytest.mark.parametrize("was_searched", [True, False])
def test_they_stay_hidden_when_the_corpus_is_deleted(train, owner, was_searched):
    vectors = train(tokenizer="words" if was_searched else "technical")
    if not was_searched:
        VectorSet.objects.update(personal_rows=None)
    vectors.corpus.delete()
    shown = " ".join(words_of(Client(), link_base(owner, vectors)))
    assert not FOUND.search(shown)
    assert "1984" in shown


def test_imported_vectors_hide_whole_numbers_and_addresses(owner, work):
    words = ["apple", "747", CARD, "zqx@jxk.org", "734-862-9157"]
    text = "".join(f"{word} {n} 1 2\n" for n, word in enumerate(words))
    owner.post("/vector-sets/import/", {"files": SimpleUploadedFile("v.txt", text.encode())})
    work()
    shown = words_of(Client(), link_base(owner, VectorSet.objects.get()))
    assert shown == ["apple", "747", "[hidden3]", "[hidden4]", "[hidden5]"]


def test_ngrams_cannot_spell_one_out(train, owner, stranger):
    vectors = train("fasttext", {"epochs": 1})
    VectorSet.objects.update(published=True)

    def embedded(member, text):
        address = f"/api/v1/vector-sets/{vectors.id}/embeddings"
        response = by_key(member).post(address, {"input": text}, content_type="application/json")
        return np.array(response.json()["data"][0]["embedding"])

    assert embedded(owner, "888888").any()
    assert not embedded(stranger, "888888").any()
    assert embedded(stranger, "apples") == pytest.approx(embedded(owner, "apples"))


def test_sets_that_others_make_from_it_do_not_show_them(train, owner, stranger, work):
    vectors = train("cbow", {"epochs": 1})
    VectorSet.objects.update(published=True)
    stranger.upload(data.topic_text(100))
    work()
    mine = Corpus.objects.get(owner=stranger.user)
    # Naming a corpus that they may read opens nothing of the vectors' own text.
    address = f"/vector-sets/{vectors.id}/synonyms/?words=apple&corpus={mine.id}"
    assert not has_one(stranger, address, work)
    stranger.train(mine, "cbow", start_from=vectors.id, epochs=1)
    stranger.post(f"/vector-sets/{vectors.id}/debiased/", {"pairs": "apple saw\npear file"})
    work()
    Corpus.objects.update(published=True)
    stranger.train(vectors.corpus, dim=4, min_count=2)
    work()
    vectors.corpus.delete()
    made = VectorSet.objects.filter(owner=stranger.user)
    assert len(made) == 3, list(Job.objects.values_list("error"))
    for each in made:
        shown = " ".join(words_of(stranger, f"/vector-sets/{each.id}"))
        assert "[hidden" in shown
        assert not FOUND.search(shown)


@pytest.mark.parametrize("age", ["new", "stored by the release", "stored, and its vectors deleted"])
def test_reports_do_not_show_them(train, owner, work, age):
    vectors = train()
    report = add(owner, work, vectors, "neighbors", f"word={CARD}&top=100")
    for tab in ("word", "projection", "changes"):
        add(owner, work, vectors, tab, QUESTIONS.get(tab, "word=apple"), report)
    assert FOUND.search(everything(owner, report.get_absolute_url()))
    if age != "new":
        for finding in Finding.objects.exclude(named=""):
            Finding.objects.filter(pk=finding.pk).update(anonymous=finding.named, named="")
    if "deleted" in age:
        vectors.delete()
    address = link_to(owner, report, allow_download="on")
    shown = everything(Client(), address)
    assert "[hidden" in shown
    assert CARD not in shown
    assert "deleted" in age or not FOUND.search(shown)
    own, seen = (
        client.get(each).context["document"].entries[0].finding.tables[0].rows
        for client, each in ((owner, report.get_absolute_url()), (Client(), address))
    )
    assert json.dumps([row[1:] for row in seen]) == json.dumps([row[1:] for row in own])


def test_a_small_tables_addresses_are_no_category_for_others(owner, stranger, work):
    lines = data.topic_text(60).splitlines()
    rows = (f"{line},zqx{n % 6}@jxk.org,{'AB'[n % 2]}" for n, line in enumerate(lines))
    vectors = trained(owner, work, "\n".join(["text,from,team", *rows]), dim=4)
    for model in (Corpus, VectorSet):
        model.objects.update(published=True)
    url, corpus = f"/vector-sets/{vectors.id}", vectors.corpus.get_absolute_url()
    for address in (
        f"{url}/source/?position=3",
        f"{url}/documents/?method=pca",
        f"{url}/documents/?method=pca&label=from",
        f"{corpus}?field=from",
    ):
        assert has_one(owner, address, work), address
        assert not has_one(stranger, address, work), address
    assert list(by_key(stranger).get(f"/api/v1{corpus[:-1]}").json()["facets"]) == ["team"]


def test_the_receipt_shows_others_no_private_cell_of_a_sheet(owner, stranger, work):
    sheet = "file,mail,team\n0.txt,zqx@jxk.org,A\n1.txt,vwq@jxk.org,B\n"
    texts = {f"{n}.txt": data.topic_text(30) for n in range(2)} | {"metadata.csv": sheet}
    files = [SimpleUploadedFile(name, text.encode()) for name, text in texts.items()]
    owner.post("/corpora/new/", {"files": files})
    work()
    Corpus.objects.update(published=True)
    page = Corpus.objects.get().get_absolute_url()
    assert has_one(owner, page, work)
    assert "team: A" in stranger.get(page).text
    assert not has_one(stranger, page, work)
    assert not has_one(by_key(stranger), f"/api/v1{page[:-1]}", work)


def test_a_sets_name_gives_no_address_away(train, owner, work):
    other, vectors = train(), train()
    VectorSet.objects.update(name="CBOW on mail, from = zqx@jxk.org")
    link = share(owner, vectors, "compare", f"others={other.id}&word=apple")
    page = fetched(Client(), link.get_absolute_url(), work).text
    assert "[MailAddress]" in page
    assert not FOUND.search(page)
    report = add(owner, work, vectors, "neighbors", "word=apple")
    assert not FOUND.search(Client().get(link_to(owner, report)).text)


def test_a_sweep_on_held_out_text_runs_with_stand_ins(train, owner, work):
    other, vectors = train(), train()
    query = f"others={other.id}"
    link = share(owner, vectors, "sweep", query)
    fetched(Client(), f"/s/{link.token}/{vectors.id}/sweep/?{query}", work)
    assert not Job.objects.filter(status=Job.Status.FAILED).exists()
