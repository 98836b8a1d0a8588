"""Listing, reading, sharing and handing in reports."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from embeddings.accounts import access, readers
from embeddings.accounts.readers import Reader
from embeddings.core import wording
from embeddings.models import Corpus, Report, ReportLink, VectorSet
from embeddings.reports.document import listed
from embeddings.services.reports import copying, downloads, editing, publishing
from embeddings.services.reports.reading import Reading
from embeddings.services.sharing import LinkParams, link_to_report
from embeddings.views.common import editing as common
from embeddings.views.common.forms import NameForm, ParamsForm
from embeddings.views.common.requests import chosen, member
from embeddings.views.common.responses import INVALID, htmx, report_download


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    me, form = member(request), NameForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        report = editing.make(me, form.cleaned_data["name"])
        editing.add_text(report)
        return redirect("edit-report", report.id)
    own = access.own(me, Report).order_by("-changed")
    context = {
        "form": form,
        "drafts": own.filter(handed_in=None),
        "handed_in": own.exclude(handed_in=None).select_related("handed_to"),
        "shared": access.open_to(me, Report).exclude(owner=me).select_related("owner"),
    }
    return render(request, "reports/index.html", context, status=INVALID if form.errors else 200)


def _reader(request: HttpRequest, id: UUID | None, token: str) -> Reader | None:
    """None if the caller has to sign in first."""
    if id is None:
        return readers.for_link(token)
    return readers.for_member(member(request), id) if request.user.is_authenticated else None


@login_not_required
@require_safe
def show(request: HttpRequest, id: UUID | None = None, token: str = "") -> HttpResponse:
    if not (reader := _reader(request, id, token)):
        return redirect_to_login(request.path)
    report, reading = reader.report, Reading(reader)
    document = reading.document()
    context = {
        "reader": reader,
        "report": report,
        "document": document,
        "needing_text": listed([each for each in document.findings if each.reads_the_text]),
        "downloads": {each: reader.download_url(each) for each in downloads.TYPES},
        "owns_a_text": reading.owns_a_text,
    }
    if reader.is_owner:
        context["needs"] = [(each, isinstance(each, Corpus)) for each in publishing.offered(report)]
    if reader.may_edit:
        context["classes"] = access.groups_of(reader.member).exclude(owner=reader.member)
        context["hand_ins"] = report.hand_ins.exclude(handed_to=None).select_related("handed_to")
    return render(request, "reports/report.html", context)


@login_not_required
@require_safe
def download(
    request: HttpRequest, extension: str, id: UUID | None = None, token: str = ""
) -> HttpResponseBase:
    if not (reader := _reader(request, id, token)):
        return redirect_to_login(request.get_full_path())
    return report_download(reader, extension, request.GET.get("text") == "on")


@require_POST
def copy(request: HttpRequest, id: UUID) -> HttpResponse:
    report = copying.copy(readers.for_member(member(request), id))
    messages.success(request, "This is your own copy, which nobody else sees.")
    return redirect("edit-report", report.id)


@require_POST
def hand_in(request: HttpRequest, id: UUID) -> HttpResponse:
    draft = readers.own_draft(member(request), id)
    if not (group := chosen(access.groups_of(draft.owner), request.POST.get("group"))):
        messages.error(request, "Choose one of your classes to hand this in to.")
        return redirect(draft)
    frozen = copying.hand_in(draft, group)
    messages.success(request, f"This version is handed in to “{group.name}”.")
    return redirect(frozen)


def _names(things: list[Corpus | VectorSet]) -> str:
    return wording.listed([each.name for each in things])


@require_POST
def publish(request: HttpRequest, id: UUID) -> HttpResponse:
    """The POST values `also` name the vectors and corpora that are to be opened with it."""
    response = common.publish(request, id, Report)
    report = access.own_one(member(request), Report, id)
    if opened := publishing.open_needs(report, request.POST.getlist("also")):
        messages.success(request, f"They can also open {_names(opened)}.")
    if closed := publishing.still_closed(report):
        messages.info(
            request,
            f"Readers who cannot open {_names(closed)} miss some passages or live views. Their "
            "copies of the report fill in once they can.",
        )
    return response


@require_POST
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    report = access.own_one(member(request), Report, id)
    report.delete()
    messages.success(request, f"“{report.name}” is deleted.")
    return redirect("reports")


@require_POST
def share(request: HttpRequest, id: UUID) -> HttpResponse:
    report, form = access.own_one(member(request), Report, id), ParamsForm(LinkParams, request.POST)
    if not form.is_valid():
        raise BadRequest
    link = link_to_report(report, LinkParams.parse(form.cleaned_data))
    if htmx(request):
        return render(request, "vector_sets/links.html#new-link", {"link": link})
    return redirect("all-links")


@require_POST
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    access.own_one(member(request), ReportLink, id).delete()
    messages.success(request, "The link no longer works.")
    return redirect("all-links")
