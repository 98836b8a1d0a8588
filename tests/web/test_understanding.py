"""What the tabs need besides one vector set: passages, other sets, runs, lists and benchmarks."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from embeddings.core import limits
from embeddings.core.pretrained import Models
from embeddings.models import Benchmark, Corpus, Job, Result, ShareLink, VectorSet, WordList
from tests import data

pytestmark = pytest.mark.slow


def share(owner, url, tab, query="", **options):
    assert owner.post(f"{url}/links/?{query}", {"tab": tab, **options}).status_code == 302
    link = ShareLink.objects.first()
    return f"/s/{link.token}/{link.opens_on_id}"


@pytest.mark.parametrize("slow", [False, True])
@pytest.mark.parametrize("view", ["word/?word=apple", "why/?a=apple&b=pear"])
def test_a_link_shows_passages_only_if_allowed(world, owner, work, monkeypatch, view, slow):
    monkeypatch.setattr("embeddings.core.words.contexts._SCAN_SECONDS", 1e-3 * slow)
    allowed = share(owner, world.url, "word", allow_passages="on")
    for client, base, shown in [
        (owner, world.url, True),
        (Client(), world.shared_url, False),
        (Client(), allowed, True),
    ]:
        client.get(f"{base}/{view}")
        work()
        page = client.get(f"{base}/{view}").text
        assert ("<mark>" in page, "file0.txt" in page) == (shown, shown)
        table = client.get(f"{base}/{view.replace('/', '.csv')}&table=passages-on-this-page").text
        assert ("file0.txt" in table) == (shown and view.startswith("word"))
    assert Result.objects.count() == 2 * slow
    world.corpus.delete()
    assert not Result.objects.exists()
    assert "corpus of these vectors was deleted" in owner.get(f"{world.url}/{view}").text


def test_a_name_gives_away_no_replacement(owner, corpus):
    options = corpus.options | {"replacements": "smith = apple"}
    owner.post(f"{corpus.get_absolute_url()}readings/", {k: v for k, v in options.items() if v})
    assert Corpus.objects.first().name == "file0 (replacements)"


@pytest.mark.parametrize("slow", [False, True])
def test_only_the_owner_sees_the_cells_that_are_no_category(
    owner, stranger, work, monkeypatch, slow
):
    monkeypatch.setattr("embeddings.services.asking.QUICK_SECONDS", -1 if slow else 1)
    header, *rows = data.topic_table(300).splitlines()
    owner.upload(
        "\n".join([f"{header},email", *(f"{row},p{n}@x.example" for n, row in enumerate(rows))])
    )
    work()
    owner.train(Corpus.objects.get(), dim=4)
    work()
    url = VectorSet.objects.get().get_absolute_url().rstrip("/")
    Corpus.objects.update(published=True)
    VectorSet.objects.update(published=True)
    shared = share(owner, url, "word", allow_passages="on")
    for client, base in [(owner, url), (stranger, url), (Client(), shared)]:
        client.get(f"{base}/search/?query=apple")
        work()
        table = client.get(f"{base}/search.csv?query=apple").text
        assert "topic = fruit" in table
        assert ("@x.example" in table) == (client is owner)


def test_no_link_is_made_that_could_not_open(world, owner, stranger, work):
    def made(member, url, **options):
        return member.post(f"{url}/links/?query=apple", {"tab": "search", **options})

    assert "which this view needs" in owner.get(f"{world.url}/search/?query=apple").text
    assert "which this view needs" not in owner.get(f"{world.url}/word/?word=apple").text
    assert "let them read those" in made(owner, world.url).text
    Corpus.objects.update(published=True)
    stranger.train(world.corpus, dim=4)
    work()
    theirs = f"/vector-sets/{VectorSet.objects.get(owner=stranger.user).id}"
    assert "another member" in made(stranger, theirs, allow_passages="on").text
    assert ShareLink.objects.count() == 1


def test_a_link_hides_the_options_that_quote_the_text(owner, work):
    owner.upload(data.topic_text(50) + " secret", replacements="secret = apple")
    work()
    owner.train(Corpus.objects.get(), dim=2)
    work()
    url = VectorSet.objects.get().get_absolute_url().rstrip("/")
    for view in ("training/", "provenance/", "provenance.csv"):
        assert "secret" in owner.get(f"{url}/{view}").text
        assert "secret" not in Client().get(f"{share(owner, url, 'word')}/{view}").text


def test_missing_words_have_a_table_of_their_own(world, owner):
    assert "zzzz" in owner.get(f"{world.url}/word.csv?word=zzzz").text


def test_a_second_id_is_checked_like_the_first(world, owner, stranger, work):
    for dim in (2, 3):
        owner.train(world.corpus, dim=dim)
    stranger.upload(data.topic_text(50))
    work()
    stranger.train(Corpus.objects.get(owner=stranger.user), dim=5)
    work()
    second, third, foreign = (VectorSet.objects.get(dim=dim) for dim in (2, 3, 5))
    for id in (foreign.id, "nonsense"):
        assert owner.get(f"{world.url}/compare/?others={id}").status_code == 422
    assert (
        owner.post(f"{world.url}/links/?others={foreign.id}", {"tab": "compare"}).status_code == 409
    )
    assert foreign.name not in owner.get(f"{world.url}/compare/").text

    shared = share(owner, world.url, "compare", f"others={second.id}")
    assert (
        Client().get(f"{shared}/compare/?others={second.id}&others={third.id}").status_code == 422
    )
    assert Client().get(f"{shared}/compare/?others={second.id}").status_code == 202
    work()
    page = Client().get(f"{shared}/compare/?others={second.id}&word=pear")
    assert len(page.context["result"].model_dump()["neighbors"]) == 2
    assert third.name not in page.text
    assert Job.objects.filter(kind="analyze").count() == 1
    second.delete()
    assert not Result.objects.exists()


def test_one_click_queues_ten_runs_that_stay_out_of_the_library(world, owner, work, stored):
    before = stored()
    response = owner.post(f"{world.url}/resamples/?word=apple")
    assert "0 of 10 runs done" in owner.get(response.url).text
    work()
    assert len({each.training["params"]["seed"] for each in VectorSet.objects.all()}) == 11
    assert "in 10 of 10 runs" in Client().get(f"{world.shared_url}/stability/?word=apple").text
    assert len(owner.get("/").context["vector_sets"]) == 1
    assert "ask for fewer" in owner.post(f"{world.url}/resamples/", {"runs": 21}, follow=True).text
    owner.post(f"{world.url}/resamples/", {"runs": 2})
    owner.post(f"{world.url}/resamples/", {"discard": ""})
    work()
    assert stored() == before
    assert not Job.objects.filter(kind="resample").exists()


def test_runs_go_with_their_vector_set_and_need_a_corpus(world, owner, work, stored):
    owner.post(f"{world.url}/resamples/", {"runs": 2})
    work()
    world.corpus.delete()
    assert "still here" in owner.post(f"{world.url}/resamples/", follow=True).text
    assert "in 2 of 2 runs" in owner.get(f"{world.url}/stability/?word=apple").text
    world.vectors.delete()
    assert not stored()


def test_a_saved_list_is_offered_to_its_owner_alone(world, owner, stranger):
    def save(text, name="Fruit"):
        return owner.post("/lists/save/", {"field": "words", "words": text, "list_name": name})

    assert save("apple").status_code == save("apple, pear").status_code == 200
    assert save("").status_code == save("x" * (limits.WORD_LIST_CHARACTERS + 1)).status_code == 422
    assert WordList.objects.get().text == "apple, pear"
    assert 'value="apple, pear"' in owner.get(f"{world.url}/projection/").text
    assert "Fruit" not in stranger.get(f"{world.shared_url}/similarity/").text


def test_a_benchmark_of_ones_own(world, owner, stranger, work):
    def upload(text):
        return owner.post(
            f"{world.url}/benchmarks/", {"files": SimpleUploadedFile("mine.csv", text.encode())}
        )

    assert "mine.csv is not a benchmark" in upload("some words").text
    fruit, birds = data.TOPICS["fruit"], data.TOPICS["birds"]
    rows = [f"apple,{w},9" for w in fruit[1:]] + [f"{a},{w},1" for w in birds for a in fruit[:2]]
    url = upload("\n".join([*rows, "apple,quince,8"])).url
    owner.get(url)
    work()
    (row,) = owner.get(url).context["result"].model_dump()["scores"]
    assert (row["covered"], row["total"], row["absent"]) == (23, 24, ["quince"])
    assert row["score"] > 0.7

    query = f"benchmark={Benchmark.objects.get().id}"
    assert Client().get(f"{world.shared_url}/evaluate/?{query}").status_code == 422
    assert (
        Client().get(f"{share(owner, world.url, 'evaluate', query)}/evaluate/?{query}").status_code
        == 200
    )
    owner.post(f"/benchmarks/{Benchmark.objects.get().id}/delete/")
    assert not Result.objects.exists()


def test_long_analyses_keep_out_of_the_short_lane_and_from_links(world, owner, monkeypatch):
    monkeypatch.setattr("embeddings.jobs.submit.SHORT_SECONDS", 1)
    assert Client().get(f"{world.shared_url}/evaluate/").status_code == 422
    owner.get(f"{world.url}/evaluate/")
    assert Job.objects.get(kind="analyze").lane == "long"


def test_debiased_vectors_are_saved_as_a_new_set(world, owner, work):
    query = "pairs=apple,saw%0Apear,file"
    assert "No pair has" in owner.post(f"{world.url}/debiased/", follow=True).text
    job = owner.post(f"{world.url}/debiased/?{query}").url
    work()
    assert "projected out" in owner.get(job).text
    url = VectorSet.objects.first().get_absolute_url()
    world.vectors.delete()
    placed = (
        owner.get(f"{url}direction/?{query}&words=plum").context["result"].model_dump()["words"]
    )
    assert placed[0]["cosine"] == pytest.approx(0, abs=1e-5)
    assert "projected out" in owner.get(f"{url}provenance/").text
    assert "<mark>" in owner.get(f"{url}word/?word=plum").text
    assert "trained again" in owner.post(f"{url}resamples/", follow=True).text


@pytest.mark.parametrize("view", ["search/?query=apple", "documents/", "contextual/?word=apple"])
def test_tabs_that_are_all_passages_need_that_permission(world, view):
    response = Client().get(f"{world.shared_url}/{view}")
    assert (response.status_code, "has not shared" in response.text) == (422, True)


def test_another_corpus_must_be_ones_own(world, owner, stranger, work):
    for member in (owner, stranger):
        member.upload(data.topic_table(60))
    work()
    foreign, own = Corpus.objects.all()[:2]
    assert owner.get(f"{world.url}/search/?query=saw&corpus={foreign.id}").status_code == 422
    assert "tools" in owner.get(f"{world.url}/search/?query=saw&corpus={own.id}").text
    shared = share(owner, world.url, "search", allow_passages="on")
    assert Client().get(f"{shared}/search/?query=saw&corpus={own.id}").status_code == 422


def test_only_listed_models_are_loaded_and_an_absent_one_is_explained(world, owner, work, settings):
    settings.MODELS = Models(contextual={"gone": "/nowhere/gone"})
    url = f"{world.url}/contextual/?word=apple"
    assert "offers no such model" in owner.get(f"{url}&model=gpt2").text
    owner.get(url)
    work()
    page = owner.get(url).text
    assert "not on the worker" in page
    assert "/nowhere" not in page


def test_a_link_reuses_the_owners_classifier_without_its_labels(owner, work):
    owner.upload(data.topic_table(80))
    work()
    owner.train(Corpus.objects.get(), dim=4)
    work()
    url = VectorSet.objects.get().get_absolute_url().rstrip("/")
    owner.get(f"{url}/downstream/")
    work()
    assert "rivers" in owner.get(f"{url}/downstream/").text
    shared = Client().get(f"{share(owner, url, 'neighbors')}/downstream/")
    assert (shared.status_code, "rivers" in shared.text) == (200, False)
