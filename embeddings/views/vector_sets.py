from uuid import UUID

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from embeddings import access, downloads
from embeddings.access import Grant
from embeddings.core.analysis.tools import lookup
from embeddings.models import VectorSet
from embeddings.pages import PAGES
from embeddings.views import naming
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
    return downloads.of_vectors(grant, extension)


@require_POST
def rename(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.rename(request, access.owned(request, VectorSet, id))


@require_POST
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.delete(request, access.owned(request, VectorSet, id))


@require_POST
def publish(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.publish(request, access.owned(request, VectorSet, id))
