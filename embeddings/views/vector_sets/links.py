"""Making, listing, revoking and opening share links."""

from collections.abc import Iterable
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest, DisallowedRedirect
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.timezone import now
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from embeddings.accounts import access, grants
from embeddings.models import Corpus, Group, Invitation, ReportLink, ShareLink, VectorSet
from embeddings.services.link_contents import LinkContents
from embeddings.services.sharing import LinkParams, make_link, opening_values
from embeddings.views.accounts.returning import sign_in_first
from embeddings.views.common.forms import ParamsForm
from embeddings.views.common.requests import member
from embeddings.views.common.responses import htmx
from embeddings.views.vector_sets import tabs
from embeddings.views.vector_sets.question_form import question_in, tab_named


def _own_links(request: HttpRequest, **conditions: object) -> list[LinkContents]:
    rows = access.own(member(request), ShareLink).filter(**conditions)
    return [LinkContents(link) for link in rows.select_related("owner", "opens_on__corpus")]


def _list(
    request: HttpRequest, listed: Iterable[LinkContents], thing: VectorSet | Corpus | None = None
) -> HttpResponse:
    return render(request, "vector_sets/links.html", {"listed": listed, "thing": thing})


@require_safe
def all_links(request: HttpRequest) -> HttpResponse:
    me = member(request)
    context = {
        "listed": _own_links(request),
        "report_links": access.own(me, ReportLink).select_related("report"),
        "inviting": access.own(me, Group).exclude(token=""),
        "admits_newcomers": access.may_invite(me),
        "sign_up_links": access.own(me, Invitation).filter(places__gt=0, expires__gt=now()),
    }
    return render(request, "vector_sets/links.html", context)


@require_safe
def corpus_links(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.own_one(member(request), Corpus, id)
    return _list(request, [each for each in _own_links(request) if corpus in each.corpora], corpus)


@sign_in_first
@require_http_methods(["GET", "HEAD", "POST"])
def links(request: HttpRequest, id: UUID) -> HttpResponse:
    grant = grants.for_sharing(member(request), id)
    if request.method != "POST":
        return _list(request, _own_links(request, vector_sets=id), grant.vector_set)
    link = _make_link(request, grant)
    context = {"link": link, "contents": LinkContents(link), "vector_set": grant.vector_set}
    if htmx(request):
        return render(request, "vector_sets/links.html#new-link", context)
    return redirect("links", id)


def _make_link(request: HttpRequest, grant: grants.Grant) -> ShareLink:
    """The POST value `tab` names the tab that the link opens, and the request's query string holds
    that tab's parameters."""
    tab = tab_named(request.POST.get("tab", ""))
    if not (options := ParamsForm(LinkParams, request.POST)).is_valid():
        raise BadRequest
    return make_link(grant, tab, question_in(request, tab), LinkParams.parse(options.cleaned_data))


@require_POST
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    """The POST value `next` is the list that the link was revoked from."""
    link = access.own_one(member(request), ShareLink, id)
    link.delete()
    messages.success(request, "The link no longer works.")
    back = request.POST.get("next", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return redirect(back)
    return redirect("links", link.opens_on_id)


@login_not_required
@require_safe
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    link = access.link(token)
    grant, tab = grants.for_link(token, link.opens_on_id), tab_named(link.analysis)
    values = opening_values(grant, tab)
    try:
        return redirect(grant.url("tab", values, tab=tab.name))
    except DisallowedRedirect:
        # Long lists do not fit in a redirect, so we show the view at the link's own address.
        return tabs.page(request, grant, tab, values)
