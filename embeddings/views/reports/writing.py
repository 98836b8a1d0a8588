"""The page on which a report is written. static/report.js sends its forms while the owner types."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from embeddings.accounts import readers
from embeddings.core.errors import InputError
from embeddings.models import Report
from embeddings.services.reports import copying, editing
from embeddings.services.reports.reading import document_for
from embeddings.views.common.forms import NameForm
from embeddings.views.common.requests import chosen, member
from embeddings.views.common.responses import INVALID

Outcome = dict[str, Any]


@require_safe
def edit(request: HttpRequest, id: UUID) -> HttpResponse:
    report = readers.own_draft(member(request), id)
    context = {"report": report, "document": document_for(readers.Reader(report, report.owner))}
    return render(request, "reports/edit.html", context)


def _change(view: Callable[..., Outcome]) -> Callable[..., HttpResponse]:
    """Calls `view(request, report, ...)`. The script gets its outcome as JSON, and a plain form
    leads back to the block that the outcome names."""

    @require_POST
    @wraps(view)
    def wrapper(request: HttpRequest, id: UUID, **arguments: Any) -> HttpResponse:
        by_script = request.headers.get("Accept") == "application/json"
        try:
            outcome = view(request, readers.own_draft(member(request), id), **arguments)
        except InputError as error:
            if not by_script:
                raise
            block = error.block if isinstance(error, editing.Conflict) else None
            theirs = block and {
                name: getattr(block, name) for name in ("text", "hidden", "revision")
            }
            return JsonResponse({"problem": str(error), "theirs": theirs}, status=INVALID)
        if by_script:
            return JsonResponse(outcome)
        place = f"#block-{outcome['block']}" if "block" in outcome else ""
        return redirect(reverse("edit-report", args=[id]) + place)

    return wrapper


def _revision(request: HttpRequest) -> int:
    if not re.fullmatch("[0-9]{1,9}", revision := request.POST.get("revision", "")):
        raise InputError("The form is incomplete; reload the page, and do this again.")
    return int(revision)


@_change
def rename(request: HttpRequest, report: Report) -> Outcome:
    if not (form := NameForm(request.POST)).is_valid():
        raise InputError("A report needs a title, of 200 characters at most.")
    editing.rename(report, form.cleaned_data["name"], request.POST.get("revision"))
    return {"revision": report.name}


@_change
def add_text(request: HttpRequest, report: Report) -> Outcome:
    after = chosen(report.blocks.all(), request.POST.get("after"))
    return {"block": editing.add_text(report, after=after.id if after else None).id}


@_change
def save(request: HttpRequest, report: Report, block: UUID) -> Outcome:
    """`parts` names what the finding has, and `shown` those of them that are ticked."""
    parts = request.POST.getlist("parts")
    hidden = sorted(set(parts) - set(request.POST.getlist("shown"))) if parts else None
    saved = editing.save(report, block, _revision(request), request.POST.get("text"), hidden)
    return {"block": block, "revision": saved.revision}


@_change
def move(request: HttpRequest, report: Report, block: UUID) -> Outcome:
    step = -1 if request.POST.get("way") == "up" else 1
    editing.move(report, block, step, request.POST.get("past", ""))
    return {"block": block}


@_change
def remove(request: HttpRequest, report: Report, block: UUID) -> Outcome:
    editing.remove(report, block, _revision(request))
    return {}


@_change
def methods(request: HttpRequest, report: Report) -> Outcome:
    copying.set_methods(report, drafted := "drafted" in request.POST)
    last = report.blocks.last()
    return {"block": last.id} if last and not drafted else {}
