"""Gets an analysis's data: at once if it is quick, and otherwise from a kept result or a job."""

from dataclasses import dataclass

from embeddings.access import Grant
from embeddings.core.analysis.analysis import Analysis, Data
from embeddings.core.params import Params
from embeddings.jobs import submit
from embeddings.models import Job, Result


@dataclass(frozen=True)
class Answer:
    """The data, or else the job that is making it or failed to."""

    data: Data | None = None
    job: Job | None = None


def ask(grant: Grant, analysis: Analysis, params: Params, retry: bool = False) -> Answer:
    subject = grant.vector_set.subject()
    if not analysis.slow:
        return Answer(analysis.compute(subject, params))
    subject.vectors.require(analysis.needs)
    key = Result.key_for([grant.vector_set], analysis, params)
    # The job first: a job seen as done has its data committed.
    job = Job.objects.filter(result__key=key).first()
    data = Result.objects.filter(key=key).values_list("data", flat=True).first()
    if data is None and (job is None or (retry and not job.is_active)):
        grant.check_new_work()
        result = submit.analyzing(grant.vector_set, analysis, params, grant.link)
        data, job = result.data, result.jobs.first()
    return Answer(data, job)
