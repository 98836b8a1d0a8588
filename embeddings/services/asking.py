"""Gets an analysis's result: at once if it is quick, and otherwise from a kept result or a job."""

import json
import math
from dataclasses import dataclass, replace

from embeddings.accounts import disguises
from embeddings.accounts.grants import Grant
from embeddings.accounts.inputs import Inputs
from embeddings.analyses.shared.analysis import QUICK_SECONDS, AnyAnalysis
from embeddings.core.params import Params
from embeddings.core.questions import records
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
    if not text and (job is None or (retry and not job.is_active)):
        if seconds > starts_up_to:
            return Answer(unstarted_seconds=seconds)
        lane = Job.Lane.SHORT if _is_cached(inputs, analysis, kept) else submit.lane_for(seconds)
        grant.check_new_job(lane)
        result = submit.analyzing(grant.member, inputs, analysis, kept, lane)
        text, job = result.text, result.jobs.first()
    elif job and job.status == Job.Status.QUEUED and job.owner_id != grant.member.id:
        submit.take_over_if_stuck(job, grant.member)
    if not text:
        return Answer(job=job)
    return Answer(
        analysis.finished(subject, params, analysis.result.model_validate_json(text)), job
    )
