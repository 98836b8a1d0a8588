"""Puts work in the queue, after checking what can be checked without a worker."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from embeddings.accounts.grants import Grant
from embeddings.accounts.inputs import Inputs
from embeddings.analyses import debias
from embeddings.analyses.shared.analysis import SHORT_SECONDS, AnyAnalysis
from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.methods.method import Method
from embeddings.core.methods.params import MethodParams
from embeddings.core.methods.resampling import seeds_after
from embeddings.core.params import Params
from embeddings.core.questions.subject import Subject
from embeddings.core.text.options import TextOptions
from embeddings.core.text.samples import Sample
from embeddings.core.vectors import Vectors
from embeddings.jobs import notifications, priors, shelf
from embeddings.jobs.claim import has_their_share
from embeddings.jobs.slices import Slice
from embeddings.models import Corpus, Job, Result, Upload, Usage, VectorSet
from embeddings.models.owned import NAME_LENGTH

# An upload of this size takes about a second to read, or five if it is compressed.
_SHORT_READ_BYTES = 10 * 2**20
_QUICK_JOB_SECONDS = 5


def _check_room(owner: User, least_bytes: int) -> None:
    usage = Usage(owner.id)
    usage.check_room(least_bytes, usage.promised_bytes)


def _queue(name: str, least_bytes: int = 0, **fields: Any) -> Job:
    usage = Usage(fields["owner"].id)
    usage.check_queue()
    if fields["lane"] != Job.Lane.SHORT:
        usage.check_long_jobs()
    if fields["kind"] not in Job.QUESTIONS:
        _check_room(fields["owner"], least_bytes)
    job = Job.objects.create(name=name[:NAME_LENGTH], least_bytes=least_bytes, **fields)
    transaction.on_commit(partial(notifications.notify_workers, job.lane))
    return job


def lane_for(seconds: float) -> str:
    return Job.Lane.SHORT if seconds <= SHORT_SECONDS else Job.Lane.LONG


def _place_for(seconds: float) -> dict[str, Any]:
    return {"lane": lane_for(seconds), "is_quick": seconds <= _QUICK_JOB_SECONDS}


def _training_lane(params: MethodParams) -> str:
    return Job.Lane.GPU if settings.GPU_QUEUE and params.uses_gpu else Job.Lane.LONG


def _least_bytes(corpus: Corpus, params: MethodParams) -> int:
    """A lower bound on the stored size, so that a run that cannot fit in the quota is refused
    before it starts."""
    words = corpus.open().vocabulary_size(params.min_count) if corpus.folder else 0
    return 4 * params.stored_tables * words * min(int(getattr(params, "dim", 0)), words - 1)


def _least_bytes_of_copy(vectors: Vectors) -> int:
    """A lower bound for a resample or a debiased copy, which has the same words and shape."""
    # A resample has about two thirds of the distinct text, so its sparse rows have fewer cells.
    rows = vectors.rows.nbytes if "dense" in vectors.parts else vectors.rows.data.nbytes
    # Each word also has its spelling, its length and its count.
    return int(rows) + 12 * len(vectors.words)


def _place_for_reading(upload: Upload) -> dict[str, Any]:
    is_small = sum(each.size for each in upload.versions) <= _SHORT_READ_BYTES
    return {"lane": Job.Lane.SHORT if is_small else Job.Lane.LONG, "is_quick": is_small}


@transaction.atomic
def reading(
    upload: Upload,
    name: str,
    options: TextOptions,
    sheet_id: UUID | None = None,
    slicing: Slice | None = None,
) -> Corpus:
    corpus = Corpus.objects.create(
        owner=upload.owner,
        upload=upload,
        name=name[:NAME_LENGTH],
        options=options.model_dump(),
        sheet_id=sheet_id,
    )
    _queue(
        name,
        owner=upload.owner,
        kind=Job.Kind.READ,
        corpus=corpus,
        params=slicing.model_dump(mode="json") if slicing else {},
        **_place_for_reading(upload),
    )
    return corpus


@transaction.atomic
def sampling(owner: User, sample: Sample) -> Corpus:
    upload = Upload.objects.create(owner=owner, sample=sample.name)
    return reading(upload, sample.title, TextOptions.parse(sample.options))


def importing(upload: Upload, name: str) -> Job:
    return _queue(
        name, owner=upload.owner, kind=Job.Kind.IMPORT, upload=upload, **_place_for_reading(upload)
    )


def resolve(
    corpus: Corpus, method: Method, given: Mapping[str, Any], start_dim: int | None = None
) -> MethodParams:
    return method.resolve(corpus.open(), given, None, settings.JOB_MEMORY_BYTES, start_dim)


@transaction.atomic
def training(
    owner: User,
    corpus: Corpus,
    method: Method,
    given: Mapping[str, Any],
    name: str = "",
    sweep: UUID | None = None,
) -> Job:
    """If the corpus is still being read, the job waits and chooses its defaults afterwards. It also
    waits for a ready-made set that it starts from, which is made now if it is not there yet."""
    start = priors.find(owner, given.get("start_from")) if method.takes_a_start else None
    start_dim = start.suggested_dim(method.name) if start else None
    params = (
        resolve(corpus, method, given, start_dim) if corpus.folder else method.params.parse(given)
    )
    given = params.model_dump(exclude_unset=not corpus.folder)
    making = (
        shelf.request(start.entry).job if start and start.entry and not start.vector_set else None
    )
    return _queue(
        name or f"{method.title} on {corpus.name}",
        _least_bytes(corpus, params),
        owner=owner,
        kind=Job.Kind.TRAIN,
        lane=_training_lane(params),
        prerequisite=making if corpus.folder else corpus.reading,
        corpus=corpus,
        source=start and start.vector_set,
        method=method.name,
        params=dict(given),
        sweep=sweep,
    )


@transaction.atomic
def resampling(grant: Grant, runs: int) -> list[Job]:
    """Queue more resamples. Each has the vector set's parameters and a seed of its own."""
    vector_set = grant.vector_set
    if not grant.may_train_again:
        raise InputError(
            "Only vectors that were trained here, on a corpus that is still here, can be trained "
            "again; train on a corpus first."
        )
    VectorSet.objects.select_for_update().get(id=vector_set.id)
    earlier = vector_set.jobs.filter(kind=Job.Kind.RESAMPLE)
    earlier.filter(status__in=(Job.Status.FAILED, Job.Status.CANCELLED)).delete()
    seeds = [params["seed"] for params in earlier.values_list("params", flat=True)]
    if len(seeds) + runs > limits.RESAMPLES:
        raise InputError(
            f"A vector set can have {limits.RESAMPLES} resamples, and this one has "
            f"{len(seeds)}; ask for fewer.",
            "runs",
        )
    method, params = METHODS[vector_set.record.method], vector_set.record.params
    after = seeds_after(params["seed"])
    least_bytes = _least_bytes_of_copy(vector_set.open())
    _check_room(vector_set.owner, runs * least_bytes)
    return [
        _queue(
            f"Resample of {vector_set.name}",
            least_bytes,
            owner=vector_set.owner,
            kind=Job.Kind.RESAMPLE,
            lane=_training_lane(method.params.parse(params)),
            corpus=vector_set.corpus,
            source=vector_set,
            method=method.name,
            params=params | {"seed": seed},
        )
        for seed in islice((seed for seed in after if seed not in seeds), runs)
    ]


def debiasing(grant: Grant, params: debias.DebiasParams) -> Job:
    owner, vector_set = grant.member, grant.vector_set
    seconds = debias.ANALYSIS.estimate(Subject(grant.vectors), params)
    return _queue(
        f"{vector_set.name[:150]}, debiased",
        _least_bytes_of_copy(vector_set.open()),
        owner=owner,
        kind=Job.Kind.DEBIAS,
        source=vector_set,
        params=params.model_dump(),
        **_place_for(seconds),
    )


def writing(owner: User) -> Job:
    """It counts as quick however long the report is, because a request is waiting for it."""
    kind = Job.Kind.WRITE_REPORT
    return _queue("A report's file", owner=owner, kind=kind, lane=Job.Lane.SHORT, is_quick=True)


@transaction.atomic
def analyzing(
    owner: User, inputs: Inputs, analysis: AnyAnalysis, params: Params, seconds: float
) -> Result:
    """Get or create the Result for this question. Queue a job for it unless it already has its
    data or an active job."""
    result, _ = Result.objects.select_for_update().get_or_create(
        key=inputs.key(analysis, params),
        defaults={
            "analysis": analysis.name,
            "params": params.model_dump(),
            "described": inputs.described(),
            "corpus": inputs.corpus,
            "benchmark": inputs.benchmark,
        },
    )
    result.vector_sets.add(*inputs.vector_sets)
    if not result.text and not Job.objects.filter(result=result).active().exists():
        name = f"{analysis.name} of {inputs.vector_set.name}"
        _queue(name, owner=owner, kind=Job.Kind.ANALYZE, result=result, **_place_for(seconds))
    return result


def take_over_if_stuck(job: Job, member: User) -> None:
    """Members who ask the same question share one job. If its owner is at their limit of running
    jobs and this member is not, the job becomes this member's so that it can start."""
    if has_their_share(job.owner_id, job) and not has_their_share(member.id, job):
        Job.objects.filter(id=job.id, status=Job.Status.QUEUED).update(owner=member)
