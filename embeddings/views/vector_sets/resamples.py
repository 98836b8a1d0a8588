"""Starting, following and discarding the resamples that the Stability tab reads."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from embeddings.accounts import grants
from embeddings.analyses.stability import RunsParams
from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.methods import resampling
from embeddings.jobs import claim, submit
from embeddings.models import Job, VectorSet
from embeddings.views.common.requests import member


def progress(vector_set: VectorSet, done: int) -> dict[str, Any]:
    jobs = vector_set.jobs.filter(kind=Job.Kind.RESAMPLE).defer("curve")
    active = list(jobs.active())
    pending = len(active)
    is_running = any(job.status == Job.Status.RUNNING for job in active)
    room = limits.RESAMPLES - done - pending
    offered = min(RunsParams().runs, room)
    corpus = vector_set.corpus
    return {
        # The template calls this only when it offers the first runs.
        "to_draw": lambda: corpus and resampling.name_of(resampling.drawn_units(corpus.open())),
        "pending": pending,
        "planned": pending + done,
        "failed": Counter(
            jobs.filter(status=Job.Status.FAILED).values_list("error", flat=True)
        ).most_common(),
        "held": claim.held_by_quota(active[0]) if pending and not is_running else "",
        "room": room,
        "offered": offered,
        "seconds": offered * vector_set.record.seconds,
    }


@require_POST
def runs(request: HttpRequest, id: UUID) -> HttpResponse:
    grant = grants.for_owner(member(request), id)
    try:
        if "discard" in request.POST:
            grant.vector_set.discard_resamples()
        else:
            given = {"runs": request.POST["runs"]} if request.POST.get("runs") else {}
            submit.resampling(grant, RunsParams.parse(given).runs)
    except InputError as error:
        messages.error(request, str(error))
    word = request.POST.get("word", request.GET.get("word"))
    return redirect(grant.url("tab", {"word": word} if word else None, tab="stability"))
