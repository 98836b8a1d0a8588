from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from embeddings.accounts import access
from embeddings.accounts.grants import Grant
from embeddings.models import Job, VectorSet
from embeddings.views.common.requests import member
from embeddings.views.common.responses import page_or_fragment


def _runs(request: HttpRequest, id: UUID) -> QuerySet[Job]:
    runs = access.own(member(request), Job).filter(sweep=id).defer("curve").order_by("created")
    if not runs:
        raise Http404
    return runs


@require_POST
def cancel(request: HttpRequest, id: UUID) -> HttpResponse:
    """The runs that are done keep their vectors."""
    Job.objects.filter(id__in=[run.id for run in _runs(request, id)]).end(Job.Status.CANCELLED)
    return redirect("sweep", id)


@require_safe
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    """Follows a sweep's runs, and leads to their scores once all are done."""
    runs = _runs(request, id)
    sets = list(VectorSet.objects.listed().filter(job__in=runs).order_by("job__created"))
    scores_url = None
    if len(sets) > 1:
        others = ",".join(str(each.id) for each in sets[1:])
        scores_url = Grant(sets[0], member(request)).url("tab", {"others": others}, tab="sweep")
        if len(sets) == len(runs):
            return redirect(scores_url)
    context = {"runs": runs, "scores_url": scores_url, "busy": any(run.is_active for run in runs)}
    return page_or_fragment(request, "jobs/sweep.html", context | {"id": id}, "sweep")
