"""Lists of neighbors leave rare words out and say so, whichever way they are asked for."""

import html
import re
from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from django.test import Client
from gensim.models import KeyedVectors

import firth
from embeddings.core.questions.subject import Subject
from embeddings.core.vectors import Vectors
from embeddings.core.words import rare
from embeddings.models import ApiKey, ShareLink
from tests.asking import ask


@pytest.fixture(scope="module")
def counted():
    """Word number n occurs 100 - n times."""
    rows = np.random.default_rng(0).normal(size=(100, 8)).astype(np.float32)
    return Vectors([f"w{n}" for n in range(100)], rows, counts=np.arange(100, 0, -1))


def words_of(rows):
    return [row["word"] for row in rows]


def test_the_lists_are_gensims_over_the_common_words(counted):
    peer = KeyedVectors(8)
    peer.add_vectors(counted.words, counted.rows)
    near = ask(counted, "neighbors", word="w90", min_count=61, top=5)
    expected = [word for word, _ in peer.most_similar("w90", topn=5, restrict_vocab=40)]
    assert words_of(near["neighbors"]) == expected
    passed_over = [word for word, _ in peer.most_similar("w90", topn=5) if int(word[1:]) >= 40]
    assert near["left_out"] == {"min_count": 61, "words": 60, "passed_over": passed_over}
    assert [word for word, _ in firth.Vectors._of(counted).neighbors("w90", 5, 61)] == expected

    solved = ask(counted, "analogies", a="w1", b="w2", c="w90", expected="w80", min_count=61)
    expected = peer.most_similar(["w90", "w2"], ["w1"], topn=8, restrict_vocab=40)
    assert words_of(solved["3cosadd"]) == [word for word, _ in expected]
    assert min(row["count"] for row in solved["3cosmul"]) >= 61
    for rule in solved["rules"]:
        assert int(rule["answer"][1:]) < 40 or (rule["rule"], rule["answer"]) == ("allowed", "w90")
        assert rule["expected_rank"] is None


def test_a_minimum_that_no_word_reaches_gives_empty_lists(counted):
    assert ask(counted, "neighbors", word="w1", min_count=101)["neighbors"] == []
    assert ask(counted, "analogies", sum="w1 - w2 + w3", min_count=101)["3cosadd"] == []


def test_vectors_without_counts_refuse_a_minimum(counted):
    with pytest.raises(firth.InputError, match="without word counts"):
        firth.Vectors(counted.words, counted.rows).neighbors("w1", min_count=2)


@pytest.mark.parametrize(
    ("counts", "suggested"),
    [([10] * 1000 + [9], 10), ([50] * 999 + [9], 1), ([10] * 1001, 1)],
)
def test_the_default_keeps_enough_words(counts, suggested):
    vectors = Vectors(["w"] * len(counts), np.ones((len(counts), 1)), counts=np.array(counts))
    assert rare.usual_min_count(vectors) == suggested


def test_every_analysis_has_the_same_default_list():
    rows = np.random.default_rng(0).normal(size=(2000, 8)).astype(np.float32)
    vectors = Vectors([f"w{n}" for n in range(2000)], rows, counts=np.repeat([10, 9], 1000))
    peer, library = KeyedVectors(8), firth.Vectors._of(vectors)
    peer.add_vectors(vectors.words, rows)
    near = [word for word, _ in peer.most_similar("w0", restrict_vocab=1000)]
    assert words_of(ask(vectors, "neighbors", word="w0", top=10)["neighbors"]) == near
    assert [word for word, _ in library.neighbors("w0")] == near
    (entry,) = ask(vectors, "synonyms", words="w0", top=10)["words"]
    assert words_of(entry["candidates"]) == near
    stable = ask(Subject(vectors, others=(Subject(vectors),)), "stability", word="w0")
    assert (words_of(stable["neighbors"]), stable["overlap"]) == (near, 10)
    assert ask(vectors, "why", a="w0", b=near[9])["rank"] == 10
    drawn = ask(vectors, "projection", source="near", word="w0", words=11, method="pca")
    assert words_of(drawn["points"]) == ["w0", *near]

    solved = [word for word, _ in peer.most_similar(["w3", "w2"], ["w1"], 8, restrict_vocab=1000)]
    assert words_of(ask(vectors, "analogies", a="w1", b="w2", c="w3")["3cosadd"]) == solved
    assert [word for word, _ in library.analogy("w1", "w2", "w3", 8)] == solved


def test_a_link_from_before_there_was_one_default_keeps_its_view(world, monkeypatch):
    before = Client().get(world.link.get_absolute_url(), follow=True).context["result"].model_dump()
    monkeypatch.setattr(rare, "usual_min_count", lambda vectors: 10**6)
    import_module("embeddings.migrations.0012_links_keep_their_views").keep_views(apps, None)
    assert (
        Client().get(world.link.get_absolute_url(), follow=True).context["result"].model_dump()
        == before
    )


def test_the_page_the_api_a_csv_and_a_link_give_one_list(world, owner, monkeypatch):
    middle = int(np.median(world.vectors.open().counts))
    monkeypatch.setattr(rare, "usual_min_count", lambda vectors: middle)
    api = Client(headers={"Authorization": f"Bearer {ApiKey.issue(owner.user)}"})
    address = f"/api/v1{world.url}/neighbors?word=apple"
    usual, whole = (api.get(address + more).json()["neighbors"] for more in ("", "&min_count=1"))
    assert min(row["count"] for row in whole) < middle
    table = owner.get(f"{world.url}/neighbors.csv?word=apple").text.splitlines()[1:]
    assert [line.split(",")[0] for line in table] == words_of(usual)

    page = owner.get(f"{world.url}/neighbors/?word=apple")
    assert page.context["result"].model_dump()["neighbors"] == usual
    assert f"fewer than {middle} times are left out" in page.text
    assert min(row["count"] for row in page.context["result"].model_dump()["neighbors"]) >= middle
    included = owner.get(html.unescape(re.search(r'href="([^"]+)">Include them', page.text)[1]))
    assert included.context["result"].model_dump()["neighbors"] == whole
    for shown in (page, included):
        listed = words_of(shown.context["result"].model_dump()["neighbors"])
        table = owner.get(shown.context["tables"]["Neighbors"]).text.splitlines()[1:]
        assert [line.split(",")[0] for line in table] == listed
        assert (
            words_of(owner.get(shown.context["url"]).context["result"].model_dump()["neighbors"])
            == listed
        )
        owner.post(shown.context["share_url"], {"tab": "neighbors"})
        shared = Client().get(ShareLink.objects.latest("id").get_absolute_url(), follow=True)
        assert words_of(shared.context["result"].model_dump()["neighbors"]) == listed
