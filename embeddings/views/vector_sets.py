from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from embeddings import access
from embeddings.access import Grant
from embeddings.core.analysis import lookup
from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS
from embeddings.models import VectorSet
from embeddings.pages import PAGES
from embeddings.views import naming
from embeddings.views.responses import INVALID, attachment
from embeddings.views.shareable import shareable


@require_safe
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    return redirect(access.vector_set(request, id).url("tab", tab=next(iter(PAGES))))


@shareable
@require_safe
def suggestions(request: HttpRequest, grant: Grant) -> HttpResponse:
    typed = request.GET.get(request.GET.get("field", "word"), "")
    words = lookup.completions(grant.vector_set.open(), typed) if typed.strip() else []
    return render(request, "parts/word_field.html#options", {"words": words})


@shareable
@require_safe
def download(request: HttpRequest, grant: Grant, extension: str) -> HttpResponseBase:
    grant.check_download()
    if extension not in EXPORTS:
        raise Http404
    export, vectors = EXPORTS[extension], grant.vector_set.open()
    try:
        vectors.require(export.needs)
    except InputError as error:
        return render(
            request, "error.html", {"title": "Not in this format", "reason": error}, status=INVALID
        )
    return StreamingHttpResponse(
        export.blocks(vectors),
        content_type="application/octet-stream",
        headers=attachment(grant.vector_set.name, extension),
    )


@require_POST
def rename(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.rename(request, access.owned(request, VectorSet, id))


@require_POST
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.delete(request, access.owned(request, VectorSet, id))
