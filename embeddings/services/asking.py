"""Gets an analysis's result: at once if it is quick, and otherwise from a kept result or a job."""

import json
import math
from contextlib import suppress
from dataclasses import dataclass, replace

from embeddings import storage
from embeddings.accounts import disguises
from embeddings.accounts.grants import Grant
from embeddings.accounts.inputs import Inputs
from embeddings.analyses.shared.analysis import QUICK_SECONDS, SHORT_SECONDS, AnyAnalysis
from embeddings.core.caching import NotKept
from embeddings.core.params import Params
from embeddings.core.questions import records
from embeddings.core.run import Run
from embeddings.jobs import submit
from embeddings.models import Job, Result


@dataclass(frozen=True)
class Answer:
    """Has the result if it is ready. Otherwise it has the job, which is active or has failed."""

    result: records.Result | None = None
    job: Job | None = None
    # If the work is long and the caller did not want that started, the seconds that it would take.
    unstarted_seconds: float = 0.0


def _is_cached(inputs: Inputs, analysis: AnyAnalysis, params: Params) -> bool:
    same = {f"params__{name}": getattr(params, name) for name in analysis.cached_by}
    done = Result.objects.filter(analysis=analysis.name, corpus=inputs.corpus).exclude(text="")
    return any(same.values()) and done.filter(**same).exists()


def _stored(key: str) -> str | None:
    return Result.objects.filter(key=key).values_list("text", flat=True).first()


def _from_cache(
    grant: Grant, inputs: Inputs, analysis: AnyAnalysis, params: Params
) -> records.Result | None:
    """A follow-up needs no job if an earlier question has left its slow parts in the cache."""
    subject = inputs.subject()
    seconds = analysis.seconds_if_cached(subject, params)
    if seconds > QUICK_SECONDS or inputs.corpus is None:
        return None
    if not (cache := storage.path(storage.cache_key(inputs.corpus.folder))).exists():
        return None
    grant.check_quick_work(seconds)
    with suppress(NotKept):
        found: records.Result = analysis.answer(
            subject, params, Run(threads=1, cache=cache, only_reads_cache=True)
        )
        return found
    return None


def ask_about(
    grant: Grant,
    inputs: Inputs,
    analysis: AnyAnalysis,
    params: Params,
    retry: bool = False,
    starts_up_to: float = math.inf,
) -> Answer:
    """`inputs` are those of `grant.inputs`, which the caller may have narrowed."""
    subject, params = inputs.subject(), inputs.with_file_names(params)
    seconds = analysis.estimate(subject, params)
    if seconds <= QUICK_SECONDS:
        grant.check_quick_work(seconds)
        return Answer(analysis.answer(subject, params))
    kept = analysis.kept_params(params)
    key = inputs.key(analysis, kept)
    # We read the job before the data. In the other order, a job that ended in between would look
    # done but have no data.
    job = Job.objects.filter(result__key=key).first()
    text = _stored(key)
    # What was computed from the real words needs only its stand-ins, unless it quotes the text.
    is_reusable = not text and inputs.disguised and not analysis.quotes
    if is_reusable and (
        real := _stored(replace(inputs, disguised=frozenset()).key(analysis, kept))
    ):
        data = disguises.in_data(json.loads(real), inputs.stand_ins)
        return Answer(analysis.finished(subject, params, analysis.result.model_validate(data)))
    if not text and job is None and (found := _from_cache(grant, inputs, analysis, params)):
        return Answer(found)
    if not text and (job is None or (retry and not job.is_active)):
        if seconds > starts_up_to:
            return Answer(unstarted_seconds=seconds)
        if _is_cached(inputs, analysis, kept):
            seconds = min(seconds, SHORT_SECONDS)
        grant.check_new_job(submit.lane_for(seconds))
        result = submit.analyzing(grant.member, inputs, analysis, kept, seconds)
        text, job = result.text, result.jobs.first()
    elif job and job.status == Job.Status.QUEUED and job.owner_id != grant.member.id:
        submit.take_over_if_stuck(job, grant.member)
    if not text:
        return Answer(job=job)
    return Answer(
        analysis.finished(subject, params, analysis.result.model_validate_json(text)), job
    )
