"""Starting and discarding the resampled runs that the Stability tab reads."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from embeddings import access
from embeddings.core.analysis.stability import RunsParams
from embeddings.core.errors import InputError
from embeddings.jobs import submit


@require_POST
def runs(request: HttpRequest, id: UUID) -> HttpResponse:
    grant = access.own_vector_set(request, id)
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
