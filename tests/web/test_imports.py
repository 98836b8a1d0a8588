import json
import pickle

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from embeddings.analyses.registry import ANALYSES
from embeddings.core.formats import EXPORTS
from embeddings.core.vectors import Vectors
from embeddings.models import Job, Upload, VectorSet
from tests.vector_files import ROWS, WORDS, saved
from tests.web.test_api import Caller


def send(member, content):
    return member.post("/vector-sets/import/", {"files": SimpleUploadedFile("mine.txt", content)})


def test_imported_vectors_have_every_tab_and_download(owner, work, stored):
    job = send(owner, b"King 1 0\nqueen 1 1\nman 0 1\nnu\0l 2 1\nzero 0 0\n").url
    work()
    assert "Kept 1 row of zeros" in owner.get(job).text
    assert {path.parent.parent.name for path in stored()} == {"vectors"}
    url = VectorSet.objects.get(name="mine").get_absolute_url()
    for tab in ANALYSES:
        owner.get(f"{url}{tab}/")
        work()
        page = owner.get(f"{url}{tab}/?word=king&sum=king-man&find=absent")
        assert page.status_code == 200 or page.context["form"].errors
        assert "None" not in page.text
    assert all(owner.get(f"{url}download.{extension}").getvalue() for extension in EXPORTS)


def test_what_is_not_vectors_leaves_nothing(owner, work, stored):
    assert "is a pickle" in send(owner, pickle.dumps([1])).text
    assert not Job.objects.exists()
    job = send(owner, b"only some words").url
    work()
    assert "no usable word vectors" in owner.get(job).text
    assert not Upload.objects.exists()
    assert not stored()


def uploads(**contents):
    return [SimpleUploadedFile(name, content) for name, content in contents.items()]


@pytest.mark.parametrize("through", ["portal", "API"])
def test_every_download_imports_again(owner, work, through):
    api, rows = Caller(owner.user), np.float32([[0.1, 2], [3, -4e-7], [1990, 1]])
    send(owner, b"".join(EXPORTS["npz"].blocks(Vectors(["café", "1990", '"'], rows))))
    work()
    original = VectorSet.objects.get()
    for extension in EXPORTS:
        if through == "API":
            content = api("get", f"vector-sets/{original.id}/download.{extension}").getvalue()
            api("post", "vector-sets", files=uploads(again=content))
        else:
            send(owner, owner.get(f"{original.get_absolute_url()}download.{extension}").getvalue())
        work()
    assert VectorSet.objects.count() == 1 + len(EXPORTS)
    for again in VectorSet.objects.all():
        assert again.open().words == ["café", "1990", '"']
        np.testing.assert_array_equal(again.open().rows, rows)


def test_a_matrix_and_its_words_are_sent_together(owner, work, stored):
    pair = {"vocab": b"cat\ndog\n", "matrix": saved(np.save, ROWS)}
    job = send(owner, pair["matrix"]).url
    work()
    assert "holds numbers but no words" in owner.get(job).text
    assert not stored()
    owner.post("/vector-sets/import/", {"files": uploads(**pair)})
    Caller(owner.user)("post", "vector-sets", files=uploads(**pair))
    work()
    sets = VectorSet.objects.all()
    assert [(each.name, each.open().words) for each in sets] == [("matrix", WORDS)] * 2
    three = owner.post("/vector-sets/import/", {"files": uploads(**pair, more=b"eel")})
    assert "a matrix and the file of its words" in three.text


def test_a_download_says_which_words_it_respells(owner, work):
    send(owner, "word,x,y\n<b>née smith,1,2\noslo,3,4\n".encode())
    work()
    url = VectorSet.objects.get().get_absolute_url()
    page = owner.get(f"{url}neighbors/").text
    assert ".vec, .bin, .txt</strong>" in page
    assert "“&lt;b&gt;née smith” as “&lt;b&gt;née_smith”" in page
    (note,) = json.loads(owner.get(f"{url}download.vec")["Firth-Notes"])
    assert "“<b>née smith” as “<b>née_smith”" in note
    assert "Firth-Notes" not in owner.get(f"{url}download.zip")
