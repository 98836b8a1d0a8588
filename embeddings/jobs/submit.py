"""Puts work in the queue, after checking what can be checked without a worker."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from embeddings.core.analysis.analysis import Analysis
from embeddings.core.methods.method import Method, MethodParams
from embeddings.core.params import Params
from embeddings.core.text.options import TextOptions
from embeddings.jobs import doorbell
from embeddings.models import Corpus, Job, Result, ShareLink, Upload, VectorSet
from embeddings.models.owned import NAME_LENGTH

# About a second's reading, or five if the file is compressed.
_SHORT_READ_BYTES = 10 * 2**20


def _queue(name: str, **fields: Any) -> Job:
    job = Job.objects.create(name=name[:NAME_LENGTH], **fields)
    transaction.on_commit(partial(doorbell.ring, job.lane))
    return job


def _lane_for(upload: Upload) -> str:
    return Job.Lane.SHORT if upload.size <= _SHORT_READ_BYTES else Job.Lane.LONG


@transaction.atomic
def reading(upload: Upload, name: str, options: TextOptions) -> Corpus:
    corpus = Corpus.objects.create(
        owner=upload.owner, upload=upload, name=name[:NAME_LENGTH], options=options.model_dump()
    )
    _queue(name, owner=upload.owner, kind=Job.Kind.READ, lane=_lane_for(upload), corpus=corpus)
    return corpus


def importing(upload: Upload, name: str) -> Job:
    return _queue(
        name, owner=upload.owner, kind=Job.Kind.IMPORT, lane=_lane_for(upload), upload=upload
    )


def resolve(corpus: Corpus, method: Method, given: Mapping[str, Any]) -> MethodParams:
    return method.resolve(corpus.open(), given, memory_limit=settings.JOB_MEMORY_BYTES)


def training(
    owner: User, corpus: Corpus, method: Method, given: Mapping[str, Any], name: str = ""
) -> Job:
    """On a corpus that is still being read, the job waits and settles its defaults then."""
    if corpus.folder:
        given = resolve(corpus, method, given).model_dump()
    return _queue(
        name or f"{method.title} on {corpus.name}",
        owner=owner,
        kind=Job.Kind.TRAIN,
        lane=Job.Lane.LONG,
        prerequisite=None if corpus.folder else corpus.reading,
        corpus=corpus,
        method=method.name,
        params=dict(given),
    )


@transaction.atomic
def analyzing(
    vector_set: VectorSet, analysis: Analysis, params: Params, link: ShareLink | None
) -> Result:
    """The one Result for this question, with a job to make it unless it has data or a job."""
    result, _ = Result.objects.select_for_update().get_or_create(
        key=Result.key_for([vector_set], analysis, params),
        defaults={"analysis": analysis.name, "params": params.model_dump()},
    )
    result.vector_sets.add(vector_set)
    if result.data is None and not Job.objects.filter(result=result).active().exists():
        _queue(
            f"{analysis.name} of {vector_set.name}",
            owner=vector_set.owner,
            kind=Job.Kind.ANALYZE,
            lane=Job.Lane.SHORT,
            result=result,
            link=link,
        )
    return result
