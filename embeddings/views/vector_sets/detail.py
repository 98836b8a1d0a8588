from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_safe

from embeddings.accounts.grants import Grant
from embeddings.core.words import lookup
from embeddings.views.common.responses import document_vectors_download, vectors_download
from embeddings.views.vector_sets.shareable import shareable


@shareable
@require_safe
def suggestions(request: HttpRequest, grant: Grant) -> HttpResponse:
    typed = request.GET.get(request.GET.get("field", "word"), "")
    words = lookup.completions(grant.vectors, typed) if typed.strip() else []
    return render(request, "parts/word_field.html#options", {"words": words})


@shareable
@require_safe
def download(request: HttpRequest, grant: Grant, extension: str) -> HttpResponseBase:
    return vectors_download(grant, extension)


@shareable
@require_safe
def download_documents(request: HttpRequest, grant: Grant) -> HttpResponseBase:
    return document_vectors_download(grant, request.GET.dict())
