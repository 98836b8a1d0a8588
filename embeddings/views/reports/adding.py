"""The form “Add to report”, under every answer."""

import math
from typing import Any
from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from embeddings.accounts import access, grants
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.errors import InputError
from embeddings.models import Job, Report
from embeddings.models.owned import NAME_LENGTH
from embeddings.services.reports import editing, findings
from embeddings.services.uploads import printable
from embeddings.views.common.requests import chosen, member
from embeddings.views.common.responses import INVALID, htmx
from embeddings.views.vector_sets.question_form import question_in, tab_named


def _zoom(request: HttpRequest) -> list[float]:
    try:
        numbers = [float(each) for each in request.POST.get("view", "").split(",")]
    except ValueError:
        return []
    return numbers if all(map(math.isfinite, numbers)) else []


def _add(request: HttpRequest, grant: grants.Grant, tab: AnyAnalysis) -> Report:
    taken = findings.take(grant, tab, question_in(request, tab), _zoom(request))
    if isinstance(taken, Job):
        raise InputError("This answer is not ready; reload the page, and add it once it shows.")
    with transaction.atomic():
        if not (id := request.POST.get("report")):
            name = printable(request.POST.get("name", ""))[:NAME_LENGTH]
            report = editing.make(grant.member, name or "Untitled report")
        elif draft := chosen(access.drafts_of(grant.member), id):
            report = draft
        else:
            raise InputError("That report was deleted; choose another.")
        taken.add_to(report, request.POST.get("caption", ""))
    return report


@require_POST
def add(request: HttpRequest, id: UUID) -> HttpResponse:
    """The POST value `tab` names the tab, and the query string holds its question."""
    grant, tab = grants.for_member(member(request), id), tab_named(request.POST.get("tab", ""))
    if not htmx(request):
        return redirect("edit-report", _add(request, grant, tab).id)
    context: dict[str, Any] = {"tab": tab, "finding_url": request.get_full_path()}
    try:
        context["added_to"] = _add(request, grant, tab)
    except InputError as error:
        context |= {"problem": error, "sent": request.POST}
    context["drafts"] = access.drafts_of(grant.member)
    status = INVALID if "problem" in context else 200
    return render(request, "reports/adding.html#form", context, status=status)
