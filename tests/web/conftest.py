"""Pages through Django's test client. Jobs run for real, in this process, when a test says so."""

from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from embeddings.jobs import notifications, runner
from embeddings.models import Corpus, Job, ShareLink, VectorSet
from embeddings.services.reports import written
from tests import data


@pytest.fixture(autouse=True)
def notified(transactional_db, settings, tmp_path, monkeypatch):
    """The lanes that workers were notified of. Also gives each test its own storage."""
    settings.DATA_DIR = tmp_path
    lanes = []
    monkeypatch.setattr(
        notifications.app, "send_task", lambda task, args, **_: lanes.append(args[0])
    )
    # A report's download waits for its job.
    monkeypatch.setattr(written, "_pause", lambda: runner.work("short"))
    return lanes


@pytest.fixture
def work():
    def work():
        runner.work("short")
        runner.work("long")

    return work


class Member(Client):
    def __init__(self, user):
        super().__init__()
        self.user = user
        self.force_login(user)

    def upload(self, *contents, **fields):
        files = [
            SimpleUploadedFile(f"file{n}.txt", each.encode() if isinstance(each, str) else each)
            for n, each in enumerate(contents)
        ]
        return self.post("/corpora/new/", {"files": files, "lowercase": "on", **fields})

    def train(self, corpus, method="ppmi-svd", **params):
        return self.post(f"/corpora/{corpus.id}/train/", {"method": method, **params})


@pytest.fixture
def owner(django_user_model):
    return Member(django_user_model.objects.create_user("owner"))


@pytest.fixture
def stranger(django_user_model):
    return Member(django_user_model.objects.create_user("stranger"))


@pytest.fixture
def corpus(owner, work):
    owner.upload(data.topic_text(300), documents="line")
    work()
    return Corpus.objects.get()


@pytest.fixture
def world(owner, corpus, work):
    """One of everything, all the owner's."""
    owner.train(corpus, dim=4)
    work()
    vectors = VectorSet.objects.get()
    owner.post(f"/vector-sets/{vectors.id}/links/?word=apple&top=3", {"tab": "neighbors"})
    link = ShareLink.objects.get()
    return SimpleNamespace(
        corpus=corpus,
        vectors=vectors,
        job=Job.objects.get(kind="train"),
        link=link,
        url=f"/vector-sets/{vectors.id}",
        shared_url=f"/s/{link.token}/{vectors.id}",
    )


@pytest.fixture
def stored(tmp_path):
    return lambda: sorted(path for path in tmp_path.rglob("*") if path.is_file())
