from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from embeddings import access
from embeddings.core.errors import InputError
from embeddings.models import ShareLink, VectorSet
from embeddings.views.forms import ParamsForm
from embeddings.views.responses import htmx, page_or_fragment
from embeddings.views.tabs import page_named


@require_http_methods(["GET", "HEAD", "POST"])
def links(request: HttpRequest, id: UUID) -> HttpResponse:
    vector_set = access.owned(request, VectorSet, id)
    made = _make_link(request, vector_set) if request.method == "POST" else None
    if made and not htmx(request):
        return redirect("links", vector_set.id)
    context = {"vector_set": vector_set, "links": vector_set.links.all(), "link": made}
    return page_or_fragment(request, "vector_sets/links.html", context, "new-link")


@transaction.atomic
def _make_link(request: HttpRequest, vector_set: VectorSet) -> ShareLink:
    """The view to open on comes as `tab`, with its query in the request's own query string."""
    page = page_named(request.POST.get("tab", ""))
    form = ParamsForm(page.params, request.GET)
    if not form.is_valid():
        raise BadRequest
    try:
        inputs = access.Grant(vector_set).inputs(page.analysis, form.params)
    except InputError:
        raise BadRequest from None
    link = ShareLink.objects.create(
        owner=vector_set.owner,
        opens_on=vector_set,
        tab=page.name,
        query=form.params.model_dump(exclude_defaults=True),
        allow_download="allow_download" in request.POST,
        allow_passages="allow_passages" in request.POST,
    )
    link.vector_sets.add(*(each for each in inputs.vector_sets if not each.resample_of_id))
    return link


@require_POST
def revoke(request: HttpRequest, id: int) -> HttpResponse:
    link = access.owned(request, ShareLink, id)
    link.delete()
    if htmx(request):
        context = {"links": link.opens_on.links.all()}
        return page_or_fragment(request, "vector_sets/links.html", context, "links")
    return redirect("links", link.opens_on_id)


@login_not_required
@require_safe
def open_link(request: HttpRequest, token: str) -> HttpResponse:
    link = access.link(token)
    return redirect(
        access.vector_set(request, link.opens_on_id, token).url("tab", link.query, tab=link.tab)
    )
