"""A corpus's columns: their types, and the sheet that adds more."""

from itertools import chain, islice
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from embeddings.accounts import access
from embeddings.core.errors import InputError
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata import describing, questions, types
from embeddings.models import Corpus
from embeddings.services import metadata as changing
from embeddings.views.common.requests import files, member
from embeddings.views.common.responses import INVALID, csv_download

_LISTED_COLUMNS = 200
_ASKED_AT_ONCE = 5


def _chosen_types(text: encoded.Corpus) -> dict[str, str]:
    return text.metadata.by_own_names(types.types_in(text.options.column_types))


def open_questions(text: encoded.Corpus) -> list[questions.Question]:
    chosen = _chosen_types(text)
    asked = (questions.about(each, chosen.get(name, "")) for name, each in text.metadata.items())
    return list(islice(chain.from_iterable(asked), _ASKED_AT_ONCE))


def _page(request: HttpRequest, corpus: Corpus, problem: str = "") -> HttpResponse:
    context: dict[str, Any] = {"corpus": corpus, "problem": problem, "types": types.TYPES}
    text = corpus.open()
    chosen = _chosen_types(text)
    context["questions"] = open_questions(text)
    context["columns"] = [
        describing.summary(column)
        | {"chosen": chosen.get(name, ""), "notes": describing.reading_notes(column)}
        for name, column in list(text.metadata.items())[:_LISTED_COLUMNS]
    ]
    context |= {"sheet": text.sheet, "match": text.metadata.match}
    return render(request, "corpora/metadata.html", context, status=INVALID if problem else 200)


@require_http_methods(["GET", "HEAD", "POST"])
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    """A POST sets the types of columns, removes the sheet, or adds one."""
    corpus = access.own_one(member(request), Corpus, id)
    if not corpus.folder:
        return redirect(corpus)
    if request.method != "POST":
        return _page(request, corpus)
    try:
        if names := request.POST.getlist("column"):
            changing.set_types(corpus, dict(zip(names, request.POST.getlist("type"), strict=False)))
            messages.success(request, "The types of the columns are saved.")
            return redirect(corpus)
        if "remove" in request.POST:
            changing.remove_sheet(corpus)
        else:
            changing.add_sheet(corpus, files(request))
    except InputError as error:
        return _page(request, corpus, str(error))
    return redirect("corpus-metadata", corpus.id)


@require_safe
def download(request: HttpRequest, id: UUID) -> HttpResponse:
    """A row for each file, which the owner can fill in and add as a sheet."""
    corpus = access.own_one(member(request), Corpus, id)
    if not corpus.folder:
        return redirect(corpus)
    return csv_download(describing.file_rows(corpus.open().metadata), f"{corpus.name} metadata")
