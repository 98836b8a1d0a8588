"""Renames, merges or splits a sense, or moves uses, and keeps the outcome."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseLocation

from embeddings.accounts import grants
from embeddings.analyses.contextual.result import ContextualParams
from embeddings.core.documents.themes import Edit, checked_name
from embeddings.core.errors import InputError
from embeddings.core.senses import inventory
from embeddings.services import senses
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, htmx


@require_POST
def edit(request: HttpRequest, id: UUID) -> HttpResponse:
    """The address holds the question. The POST has the senses as they stand, the `old` names or
    the ids of uses, and either the `new` name or `split`."""
    grant, sent = grants.for_member(member(request), id), request.POST
    try:
        asked = ContextualParams.parse(request.GET.dict())
        if not (asked.word and sent.getlist("old")):
            raise InputError("Tick a sentence first.")
        new = "" if "split" in sent else checked_name(sent.get("new", ""), "new")
        lines = [str(Edit(old, new)) for old in sent.getlist("old")]
        edits = "\n".join([*sent.get("standing", "").splitlines(), *lines])
        inventory.parse(edits)
        params = ContextualParams.parse(asked.model_dump() | {"edits": edits})
        senses.keep(grant.member, params.word, asked.edits, params.edits)
    except InputError as error:
        context = {"problem": error}
        return render(request, "analyses/contextual.html#problem", context, status=INVALID)
    url = grant.url("tab", params.model_dump(exclude_defaults=True), tab="contextual")
    if not htmx(request):
        return redirect(url)
    return HttpResponseLocation(url, target="#tab", swap="outerHTML")
