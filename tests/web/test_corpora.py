import json

import pytest

from embeddings import storage
from embeddings.core import limits
from embeddings.models import Corpus, Job, Result, ShareLink, Upload, VectorSet, open_folders
from tests import files


def test_the_corpus_page(owner, work, notified):
    url = owner.post("/corpora/new/", {"text": "To be, or not to be", "lowercase": "on"}).url
    assert notified == ["short"]
    assert "Waiting for a free worker" in owner.get(url).text
    work()
    page = owner.get(url)
    corpus = page.context["corpus"]
    assert (corpus.name, corpus.tokens, corpus.vocabulary) == ("Pasted text", 6, 4)
    assert corpus.summary["top"][0] == {"rank": 1, "word": "to", "count": 2}
    assert page.context["zipf"]["data"][1]["y"] == [2, 2, 1, 1]
    assert owner.get(f"{url}words.csv").text.split()[1:] == ["to,2", "be,2", "or,1", "not,1"]


def test_many_files_and_a_long_paste(owner, work):
    owner.upload(*[f"file number {n}" for n in range(300)], text="word " * 700_000)
    work()
    assert Corpus.objects.get().tokens == 700_900


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([], "no text yet"),
        ([b""], "file0.txt is empty"),
        ([bytes(range(256)) * 9], "file0.txt is a binary file"),
    ],
)
def test_unusable_uploads_are_refused_before_anything_is_queued(owner, stored, contents, message):
    response = owner.upload(*contents)
    assert response.status_code == 422
    assert message in response.text
    assert not Job.objects.exists()
    assert not stored()


def test_one_bad_file_is_named_and_the_rest_are_read(owner, work):
    url = owner.upload("good words", b"\0\1\2\3" * 50).url
    work()
    assert "file1.txt is a binary file" in owner.get(url).text
    assert Corpus.objects.get().tokens == 2


def test_a_nul_in_a_table_does_not_reach_the_database(owner, work):
    """PostgreSQL cannot store one."""
    owner.upload(
        "te\0xt,te\0am\n" + '"my card is lost, again",a\0pp\n"the fee is wrong, too",fees\n' * 40,
        '[{"te\\u0000xt": "one more line", "k\\u0000ind": "a\\u0000b"}]',
    )
    work()
    corpus = Corpus.objects.get()
    assert corpus.tokens == 403
    assert "\\u0000" not in json.dumps(list(Corpus.objects.values()), default=str)


def test_oversized_bodies_are_refused_unread(owner, client, monkeypatch, stored):
    assert client.post("/sign-in/", {"username": "x" * 100_000}).status_code == 413
    monkeypatch.setattr("embeddings.accounts.limits.UPLOAD_BYTES", 1000)
    assert "at most" in owner.upload("word " * 1000).text
    assert not stored()


def test_a_failed_reading_can_be_mended_without_another_upload(owner, work):
    url = owner.upload("Война и мир", tokenizer="letters").url
    work()
    assert "choose another tokenizer" in owner.get(url).text
    owner.post(f"{url}readings/", {"tokenizer": "words"})
    work()
    assert Corpus.objects.get().open().words == ["Война", "и", "мир"]


def test_a_minimum_count_out_of_reach_is_refused_beside_its_field(owner, corpus):
    response = owner.train(corpus, min_count=5000)
    assert "No word reaches" in response.context["setup"].form.errors["min_count"][0]
    assert not Job.objects.filter(kind="train").exists()


@pytest.mark.slow
def test_a_sample_trains_once_it_is_read(owner, work):
    url = owner.post("/samples/news/", {"train": ""}).url
    assert "Waiting for the corpus" in owner.get(url).text
    work()
    assert "Explore the vectors" in owner.get(url).text
    assert Job.objects.get(kind="train").params["dim"] == VectorSet.objects.get().dim == 50


def test_rename(world, owner):
    owner.post(f"{world.url}/rename/", {"name": "Orchard"})
    owner.post(f"/corpora/{world.corpus.id}/rename/", {"name": "Market"})
    assert owner.post(f"{world.url}/rename/", {"name": " "}).status_code == 422
    assert (VectorSet.objects.get().name, Corpus.objects.get().name) == ("Orchard", "Market")


def test_deleting_removes_rows_and_files(world, owner, work, stored):
    owner.get(f"{world.url}/evaluate/")
    work()
    owner.post(f"/corpora/{world.corpus.id}/delete/")
    assert {path.parent.parent.name for path in stored()} == {"vectors"}
    assert "pear" in owner.get(f"{world.url}/neighbors.csv?word=apple").text
    owner.post(f"{world.url}/delete/")
    assert not stored()
    assert storage.path(world.vectors.folder) not in open_folders._open
    assert not any(model.objects.exists() for model in (Upload, Job, Result, ShareLink))


def test_an_upload_stays_while_a_corpus_needs_it(owner, corpus, work):
    owner.post(f"/corpora/{corpus.id}/readings/", {"documents": "file"})
    owner.post(f"/corpora/{corpus.id}/delete/")
    work()
    assert Corpus.objects.get().documents == 1


def test_deleting_an_account_removes_its_files(world, owner, stored):
    owner.user.delete()
    assert not stored()


def test_one_corpus_for_each_folder(owner, work):
    url = owner.upload(
        files.zipped({"austen/a.txt": "one two", "dickens/b.txt": "three", "=c.png": b"\x89PNG"})
    ).url
    work()
    offered = dict(owner.get(f"{url}split/?field=folder").context["split"]["values"])
    assert offered == {"file0.txt/austen": 2, "file0.txt/dickens": 1}
    assert owner.post(f"{url}split/", {"field": "folder"}).status_code == 422
    owner.post(f"{url}split/", {"field": "folder", "values": list(offered)})
    work()
    assert dict(Corpus.objects.values_list("name", "tokens")) == {
        "file0": 3,
        "file0: austen": 2,
        "file0: dickens": 1,
    }
    assert Upload.objects.count() == 1
    assert "is an image" in owner.get(f"{url}receipt.csv").text.splitlines()[3]


def test_a_corpus_past_a_limit_leaves_nothing_on_disk(owner, work, stored, monkeypatch):
    monkeypatch.setattr(limits, "CORPUS_BYTES", 2**20)
    url = owner.upload(files.zipped({"a.txt": "word " * 10**6})).url
    work()
    assert "more than 1 MB" in owner.get(url).text
    assert not stored()
