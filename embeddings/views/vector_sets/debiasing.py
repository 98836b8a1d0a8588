from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from embeddings.accounts import grants
from embeddings.analyses.debias import DebiasParams, Plan
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.jobs import submit
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, htmx


@require_POST
def save(request: HttpRequest, id: UUID) -> HttpResponse:
    """The Debias tab posts its lists. If none is posted, those in the query string are used."""
    grant = grants.for_member(member(request), id)
    given = request.POST if DebiasParams.model_fields.keys() & request.POST.keys() else request.GET
    lists = {name: given[name] for name in DebiasParams.model_fields if given.get(name)}
    try:
        params = DebiasParams.parse(
            {name: text.replace("\r\n", "\n") for name, text in lists.items()}
        )
        job = submit.debiasing(grant, params)
    except InputError as error:
        if htmx(request):
            return render(
                request, "analyses/debias.html#not_saved", {"problem": error}, status=INVALID
            )
        messages.error(request, str(error))
        return redirect(grant.url("tab", lists, tab="debias"))
    # The lists may never have been checked, so nothing has yet named the words that they lose.
    plan = Plan.of(grant.vectors, params)
    if absent := [row.typed for row in plan.missing]:
        messages.warning(request, f"Left out {wording.listed(absent)}, for lack of a vector.")
    if skipped := [f"{first.word}–{second.word}" for first, second in plan.skipped]:
        reason = "A word can have one partner only, and must be in the vocabulary."
        messages.warning(request, f"Not equalized: {wording.listed(skipped)}. {reason}")
    return redirect(job)
