"""A second question about a large corpus is answered from the cache, without a job."""

import shutil

import pytest

from embeddings import storage
from embeddings.core.documents import texts
from embeddings.models import Job, VectorSet
from tests import data
from tests.web.test_api import Caller

A, B, C = (words[0] for words in list(data.TOPICS.values())[:3])


@pytest.mark.parametrize(
    ("analysis", "first", "second"),
    [
        ("search", {"query": A}, {"query": f"{B} and {C}"}),
        ("scores", {"high": A, "low": B}, {"high": B, "low": C}),
    ],
)
def test_a_follow_up_is_answered_at_once_and_as_a_job_would(
    analysis, first, second, owner, corpus, work, monkeypatch
):
    monkeypatch.setattr(texts, "seconds", lambda subject, model: 3.0)
    for dim in (6, 7):
        owner.train(corpus, dim=dim)
    work()
    api = Caller(owner.user)
    asked, other = (f"vector-sets/{each.id}/{analysis}" for each in VectorSet.objects.all())
    assert api("get", asked, **first).status_code == 202
    work()

    at_once = api("get", asked, **second)
    assert at_once.status_code == 200
    assert Job.objects.filter(kind=Job.Kind.ANALYZE).count() == 1
    assert api("get", other, **second).status_code == 202

    shutil.rmtree(storage.path(storage.cache_key(corpus.folder)))
    assert api("get", asked, **second).status_code == 202
    work()
    assert api("get", asked, **second).json() == at_once.json()
