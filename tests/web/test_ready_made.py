"""The shelf of ready-made sets, and runs that start from other vectors."""

import re
from dataclasses import replace

import numpy as np
import pytest
from django.test import Client

from embeddings.analyses.registry import ANALYSES
from embeddings.core.ready_made import Entry
from embeddings.jobs import runner
from embeddings.models import ApiKey, Corpus, Job, ShareLink, Usage, VectorSet
from tests import data, hub
from tests.web.questions import question

pytestmark = pytest.mark.slow

WORDS = [word for words in data.TOPICS.values() for word in words]
ENTRY = Entry("small", "Small", "English", "a publisher", "CC0", 31, file="vectors.txt")


@pytest.fixture
def server(settings, monkeypatch):
    settings.SHELF = {"small": replace(ENTRY, repository="publisher/vectors")}
    rows = np.random.default_rng(0).normal(size=(len(WORDS), 6)).round(3)
    lines = (f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, rows, strict=True))
    with hub.serving({"vectors.txt": "".join(lines).encode()}, monkeypatch) as server:
        yield server


@pytest.fixture
def made(server, owner, work):
    owner.post("/ready-made/small/")
    work()
    return VectorSet.objects.get(ready_made="small")


def test_a_set_is_made_once_for_all_and_costs_no_member_anything(server, owner, stranger, work):
    assert "CC0" in owner.get("/ready-made/").text
    for member in (owner, stranger):
        assert "Waiting for a free worker" in member.post("/ready-made/small/", follow=True).text
    work()
    page = stranger.post("/ready-made/small/", follow=True)
    assert page.context["vector_set"].open().words == WORDS[:31]
    assert Job.objects.count() == 1
    assert Usage(owner.user.id).bytes == Usage(stranger.user.id).bytes == 0
    assert owner.post(f"/vector-sets/{VectorSet.objects.get().id}/delete/").status_code == 404


def test_a_failed_download_says_why_and_leaves_nothing(
    server, owner, work, stored, monkeypatch, settings
):
    with hub.hanging(server, "GET", monkeypatch):
        owner.post("/ready-made/small/")
        work()
    assert "was not fetched" in owner.get("/ready-made/small/").text
    good, server.breaks_off = settings.SHELF, True
    for file, reason in {"vectors.txt": "broke off", "gone.txt": "status 404"}.items():
        settings.SHELF = {"small": replace(good["small"], file=file)}
        owner.post("/ready-made/small/")
        work()
        assert reason in owner.get("/ready-made/small/").text
        assert not stored()
    settings.SHELF, server.breaks_off = good, False
    owner.post("/ready-made/small/")
    work()
    assert owner.get("/ready-made/small/").status_code == 302


def test_an_entry_can_name_its_revision(server, owner, work, settings):
    settings.SHELF = {"small": replace(ENTRY, repository=f"{hub.REPOSITORY}@{hub.COMMIT}")}
    owner.post("/ready-made/small/")
    work()
    assert (VectorSet.objects.count(), server.revisions) == (1, {hub.COMMIT})


def test_a_shelf_that_is_turned_off_offers_nothing(made, owner, corpus, settings):
    settings.SHELF = {}
    assert owner.get(made.get_absolute_url()).status_code == 404
    assert owner.post("/ready-made/small/").status_code == 404
    assert "Ready-made" not in owner.get("/").text
    assert "no ready-made set" in owner.train(corpus, "skipgram", start_from="small").text


def test_no_tab_calls_a_ready_made_set_imported_or_its_corpus_deleted(made, owner):
    for tab in ANALYSES:
        page = owner.get(f"{made.get_absolute_url()}{tab}/?{question(tab)}")
        assert page.status_code in (200, 202, 422)
        assert not any(claim in page.text for claim in ("imported without", "vectors was deleted"))
    assert "made from a publisher" in owner.get(f"{made.get_absolute_url()}provenance/").text


def test_a_run_waits_for_its_corpus_and_then_for_its_start(server, owner, work):
    owner.upload(data.topic_text(300), documents="line")
    api = Client(headers={"Authorization": f"Bearer {ApiKey.issue(owner.user)}"})
    body = {"corpus": Corpus.objects.get().id, "method": "cbow", "params": {"start_from": "small"}}
    job = api.post("/api/v1/jobs", body, content_type="application/json").json()
    assert api.get("/api/v1/ready-made/small").json()["job"]["status"] == "queued"
    Job.objects.filter(kind="ready-made").update(lane="gpu")
    work()
    assert "Waiting for the ready-made set" in owner.get(f"/jobs/{job['id']}/").text
    runner.work("gpu")
    work()
    trained = VectorSet.objects.get(owner=owner.user)
    assert (trained.dim, trained.record.warm_start.name) == (6, "Small")
    assert api.get("/api/v1/ready-made").json()["items"][0]["vector_set"]


def test_the_form_shows_the_coverage_and_the_tabs_name_the_start(made, owner, corpus, work):
    choice = {"choosing": "skipgram", "method": "skipgram", "dim": 16, "start_from": "small"}
    page = owner.get(f"/corpora/{corpus.id}/train/", choice)
    assert "has 31 of these words" in page.text
    assert page.context["setup"].form.params.dim == 6
    owner.train(corpus, "skipgram", start_from="small", keep_to_start="closely", epochs=1)
    work()
    url = VectorSet.objects.get(owner=owner.user).get_absolute_url()
    assert "Nearest before" in owner.get(f"{url}moved/?word=apple").text
    assert "word unmoved" in owner.get(f"{url}neighbors/?word=apple").text
    owner.post(f"{url}resamples/", {"runs": 2})
    work()
    for tab in ("bias", "stability"):
        page = owner.get(f"{url}{tab}/?{question(tab)}").text
        assert "started from “Small”" in page
        assert "The text hardly moved" in page


def test_only_a_set_that_is_open_to_the_member_can_be_a_start(world, owner, stranger, work):
    owner.post(f"/corpora/{world.corpus.id}/publish/", {"published": ""})
    assert (
        "not open to you" in stranger.train(world.corpus, "glove", start_from=world.vectors.id).text
    )
    VectorSet.objects.update(name="zqx")
    owner.train(world.corpus, "glove", start_from=world.vectors.id, epochs=1)
    work()
    newest = VectorSet.objects.latest("created")
    owner.post(f"{newest.get_absolute_url()}links/", {"tab": "provenance"})
    shared = f"/s/{ShareLink.objects.latest('id').token}/{newest.id}/"
    assert "zqx" in owner.get(f"{newest.get_absolute_url()}provenance/").text
    for tab in ("provenance", "training", "moved", "stability"):
        assert "zqx" not in Client().get(f"{shared}{tab}/").text


def test_a_sweep_ends_in_its_scores(owner, corpus, work):
    url = owner.train(corpus, sweep="dim", sweep_values="2 3 4 5 6 7 8").url
    assert "The scores open when" in owner.get(url).text
    work()
    scores = owner.get(url).url
    owner.get(scores)
    work()
    labels = re.findall(r">(Dimension \d)</a>", owner.get(scores).text)
    assert labels == [f"Dimension {dim}" for dim in range(2, 9)]


def test_a_sweep_is_reached_from_its_runs_and_can_be_cancelled(owner, corpus, work):
    url = owner.train(corpus, sweep="dim", sweep_values="2 3").url
    link = f'href="{url}"'
    work()
    assert owner.get("/").text.count(link) == 2
    url = owner.train(corpus, sweep="dim", sweep_values="4 5").url
    owner.train(corpus, dim=6)
    runs = Job.objects.filter(kind="train").order_by("created")
    for page in ("/", runs[2].get_absolute_url()):
        assert f'href="{url}"' in owner.get(page).text
    assert "Cancel the sweep" in owner.get(url).text
    assert "Cancel the sweep" not in owner.post(f"{url}cancel/", follow=True).text
    assert [run.status for run in runs] == ["done", "done", "cancelled", "cancelled", "queued"]


def test_a_sweep_of_warm_starts_is_scored_on_held_out_text(made, owner, corpus, work):
    values = {"sweep": "keep_to_start", "sweep_values": "loosely closely"}
    url = owner.train(corpus, "skipgram", start_from="small", epochs=1, **values).url
    work()
    owner.get(scores := owner.get(url).url)
    work()
    assert owner.get(scores).context["result"].model_dump()["measure"] == "held-out"


def test_a_stored_set_from_a_model_finds_other_spellings(settings, owner, work, monkeypatch):
    def encode(source, words, run):
        return np.random.default_rng(0).normal(size=(len(words), 4)).astype(np.float32)

    monkeypatch.setattr("embeddings.core.pretrained.single_words.encode", encode)
    settings.SHELF = {"small": replace(ENTRY, file="", model="any", language_code="zh", words=500)}
    owner.post("/ready-made/small/")
    work()
    page = owner.get(f"{VectorSet.objects.get().get_absolute_url()}neighbors/", {"word": "學生"})
    assert page.context["result"].model_dump()["query"]["word"] == "学生"
