import html
import re

import pytest

from embeddings.core.methods import METHODS
from embeddings.models import Corpus, Job, VectorSet
from tests import data, files


def queued(name):
    return sorted(job.params[name] for job in Job.objects.filter(kind="train", status="queued"))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_every_method_trains_from_its_form_and_answers(owner, corpus, work, method):
    form = owner.get(f"/corpora/{corpus.id}/train/?method={method}").context["setup"].form
    job = owner.train(corpus, method, **{field.name: field.value() for field in form}).url
    assert Job.objects.get(kind="train").params == METHODS[method].defaults(corpus.open())
    work()
    assert "This run is repeatable" in owner.get(job).text
    url = VectorSet.objects.get().get_absolute_url()
    assert (
        len(owner.get(f"{url}neighbors/?word=apple").context["result"].model_dump()["neighbors"])
        == 15
    )
    assert (
        owner.get(f"{url}analogies/?sum=apple-pear%2Bsaw").context["result"].model_dump()["3cosmul"]
    )
    assert owner.get(f"{url}download.vec").status_code == (409 if METHODS[method].sparse else 200)
    assert owner.get(f"{url}download.model").status_code == (200 if method == "distilled" else 409)
    assert ("download.model" in owner.get(f"{url}training/").text) == (method == "distilled")
    assert ("Singular values" in owner.get(f"{url}training/").text) == (
        method in ("lsa", "ppmi-svd")
    )


def test_train_again_starts_from_the_same_values(owner, corpus, work):
    owner.train(corpus, "glove", window=3, epochs=2, x_max=10)
    work()
    first = VectorSet.objects.get()
    page = owner.get(first.get_absolute_url(), follow=True).text
    setup = owner.get(html.unescape(re.search(r'href="([^"]*)">Train again', page)[1])).context[
        "setup"
    ]
    assert setup.runs[0].model_dump() == first.training["params"]
    assert first.name == "GloVe on file0 (window 3, epochs 2, add_context False, x_max 10)"


@pytest.fixture
def parts(owner, work):
    """A shelf split by folder, and once more by file. The last folder has no word twice."""
    once = " ".join(f"w{n}" for n in range(200))
    shelf = {"a/1.txt": data.topic_text(900), "b/2.txt": data.topic_text(50), "c/3.txt": once}
    url = owner.upload(files.zipped(shelf)).url
    work()
    for field in ("folder", "file"):
        values = dict(owner.get(f"{url}split/?field={field}").context["split"]["values"])
        owner.post(f"{url}split/", {"field": field, "values": list(values)})
    work()
    return [Corpus.objects.get(name=f"file0: {name}") for name in "abc"]


def test_the_parts_of_a_split_train_with_the_same_values(owner, parts):
    defaults = [METHODS["skipgram"].defaults(part.open()) for part in parts]
    assert defaults[0] != defaults[1]
    refused = owner.train(parts[0], "skipgram", all_parts="on")
    assert "In “file0: c”: No word reaches" in refused.text
    assert not queued("dim")

    owner.train(parts[0], "skipgram", all_parts="on", min_count=1)
    jobs = Job.objects.filter(kind="train")
    assert {job.corpus for job in jobs} == set(parts)
    assert [job.params for job in jobs] == [jobs[0].params] * 3
    assert len({job.name for job in jobs}) == 3


def test_only_published_parts_train_for_another_member(owner, stranger, parts, work):
    for part in parts[:2]:
        owner.post(f"{part.get_absolute_url()}publish/", {"published": ""})
    assert "file0: c" not in stranger.get(parts[0].get_absolute_url()).text
    stranger.train(parts[0], "skipgram", all_parts="on", min_count=1)
    assert {job.corpus for job in Job.objects.filter(kind="train")} == set(parts[:2])
    work()
    page = stranger.get(f"{VectorSet.objects.first().get_absolute_url()}provenance/")
    assert "(a part of a larger one; SHA-256" in page.context["result"].model_dump()["paragraph"]


def test_a_sweep_queues_a_run_for_each_value(owner, corpus):
    owner.train(corpus, sweep="window", sweep_values="2, 5;10 2")
    assert queued("window") == [2, 5, 10]
    assert len({job.name for job in Job.objects.filter(kind="train")}) == 3


@pytest.mark.parametrize(
    ("sweep", "values", "message"),
    [
        ("window", "2, 99", "With “99”: Window should be at most"),
        ("window", "", "give its values"),
        ("seed", " ".join(map(str, range(13))), "12 values at most"),
        ("batch_size", "64, 128", "has no effect while engine is auto"),
    ],
)
def test_a_faulty_sweep_queues_nothing(owner, corpus, sweep, values, message):
    assert message in owner.train(corpus, "skipgram", sweep=sweep, sweep_values=values).text
    assert not queued("window")


def test_the_estimate_follows_the_form_and_refuses_what_cannot_fit(owner, corpus, settings):
    def setup(query):
        return owner.get(f"/corpora/{corpus.id}/train/?method=skipgram&{query}").context["setup"]

    assert setup("epochs=1000").seconds > setup("epochs=10").seconds
    settings.JOB_MEMORY_BYTES = int(setup("dim=100").bytes) + 1
    assert setup("dim=100").runs
    assert "of memory" in setup("dim=1000").problems[0]
    assert owner.train(corpus, "skipgram", dim=1000).status_code == 422
    assert not queued("dim")


@pytest.mark.parametrize(
    "query", ["neighbors/?word=", "analogies/?a=pear&b=saw&c=", "projection/?find="]
)
def test_an_unseen_word_is_marked_wherever_it_is_typed(owner, corpus, work, query):
    owner.train(corpus, "fasttext")
    work()
    url = f"{VectorSet.objects.get().get_absolute_url()}{query}appel"
    owner.get(url)
    work()
    assert "built from spelling alone" in owner.get(url).text
