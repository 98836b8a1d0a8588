from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh, retarget

from embeddings.accounts import access
from embeddings.analyses import training
from embeddings.analyses.registry import ANALYSES
from embeddings.blocks import charts
from embeddings.core.methods import METHODS
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.models import Corpus, Job, VectorSet
from embeddings.views.common.requests import member
from embeddings.views.common.responses import htmx, page_or_fragment


def _outcome(record: TrainingRecord) -> str:
    if record.changed:
        return record.changed
    if record.imported:
        return training.on_import(record.imported)
    return (
        f"{training.on_match(record)} {training.on_repeating(record)}".strip()
        if record.method
        else ""
    )


def _first_page(vector_set: VectorSet, tab: str | None) -> str:
    """`tab` is None unless the run was started for a goal."""
    if tab in ANALYSES:
        return reverse("tab", kwargs={"id": vector_set.id, "tab": tab})
    return vector_set.get_absolute_url() + ("" if tab is None else "?fresh")


def _render(request: HttpRequest, job: Job) -> HttpResponse:
    method = METHODS.get(job.method)
    context: dict[str, Any] = {"job": job, "method": method}
    if method and method.loss and job.curve:
        context["loss"] = charts.loss_curve(job.curve, job.params["epochs"], method.loss)
    is_poll = htmx(request).target == "progress"
    if is_poll and job.is_active:
        # Progress polls are most of the requests when a class is training, so we skip the other
        # queries for them.
        return render(request, "jobs/job.html#progress", context)
    corpora = access.open_to(member(request), Corpus)
    context["corpus"] = corpora.filter(id=job.corpus_id).first() if job.corpus_id else None
    context["vector_set"] = vector_set = VectorSet.objects.filter(job=job).first()
    if vector_set:
        context["outcome"] = _outcome(vector_set.record)
        context["first_page"] = _first_page(vector_set, request.GET.get("then"))
        if is_poll and "then" in request.GET:
            return HttpResponseClientRedirect(context["first_page"])
    if is_poll:
        # The job has ended, so we replace the whole job section, whose buttons change too.
        return retarget(render(request, "jobs/job.html#job", context), "#job")
    return page_or_fragment(request, "jobs/job.html", context, "job")


@require_safe
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    return _render(request, access.own_one(member(request), Job, id))


@require_POST
def cancel(request: HttpRequest, id: UUID) -> HttpResponse:
    job = access.own_one(member(request), Job, id)
    Job.objects.filter(id=job.id).end(Job.Status.CANCELLED)
    job.refresh_from_db()
    if not htmx(request):
        return redirect(job.corpus if job.kind == Job.Kind.READ and job.corpus else job)
    # A reading or an analysis is cancelled from the page that waits for it.
    return _render(request, job) if htmx(request).target == "job" else HttpResponseClientRefresh()


@require_POST
def dismiss(request: HttpRequest, id: UUID) -> HttpResponse:
    job = access.own_one(member(request), Job, id)
    if job.kind in Job.RUNS and job.status in (Job.Status.FAILED, Job.Status.CANCELLED):
        job.delete()
    return HttpResponse() if htmx(request) else redirect("home")
