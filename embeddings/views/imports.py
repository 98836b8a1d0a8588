"""Bringing in vectors that were trained elsewhere."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.formats.importing import check_importable
from embeddings.core.unpacking import Source
from embeddings.jobs import submit
from embeddings.views.receiving import name_for, receive
from embeddings.views.responses import INVALID, page_or_fragment


def _check_one_file(sources: list[Source]) -> None:
    if len(sources) != 1:
        raise InputError("Choose one file of word vectors.")
    check_importable(sources[0])


@require_http_methods(["GET", "HEAD", "POST"])
def import_vectors(request: HttpRequest) -> HttpResponse:
    problem = None
    if request.method == "POST":
        try:
            with receive(request, _check_one_file) as upload:
                return redirect(submit.importing(upload, name_for(request, upload)))
        except InputError as error:
            problem = error
    context = {"problem": problem, "limits": limits}
    status = INVALID if problem else 200
    return page_or_fragment(request, "vector_sets/import.html", context, "problem", status=status)
