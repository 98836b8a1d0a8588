"""A corpus's saved columns: their list, their values, and the page's button that saves one."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from embeddings.accounts import access, grants
from embeddings.core.documents import rows
from embeddings.core.errors import InputError
from embeddings.core.text import passages
from embeddings.core.text.metadata import numbers
from embeddings.models import Corpus, Job, SavedColumn
from embeddings.services import columns
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, htmx, rows_download
from embeddings.views.vector_sets.question_form import question_in, tab_named

_A_PAGE, _SHOWN_TOKENS, _SUGGESTED_VALUES = 25, 60, 200


@require_POST
def save_answer(request: HttpRequest, id: UUID) -> HttpResponse:
    """The POST value `tab` names the tab, and the query string holds its question."""
    grant, tab = grants.for_member(member(request), id), tab_named(request.POST.get("tab", ""))
    question, name = question_in(request, tab), request.POST.get("name", "")
    context = {"tab": tab, "column_url": request.get_full_path(), "column_name": name}
    try:
        if isinstance(column := columns.save_answer(grant, tab, question, name), Job):
            raise InputError(
                "This answer is not ready; reload the page, and save it once it shows."
            )
    except InputError as error:
        return render(
            request, "columns/saving.html#form", context | {"problem": error}, status=INVALID
        )
    if not htmx(request):
        return redirect(column)
    return render(request, "columns/saving.html#form", context | {"saved_column": column})


def _read_corpus(request: HttpRequest, id: UUID) -> Corpus:
    if not (corpus := access.open_corpus(member(request), id)).folder:
        raise Http404
    return corpus


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest, id: UUID) -> HttpResponse:
    """A POST makes an empty column, to be filled in by hand."""
    corpus, problem = _read_corpus(request, id), ""
    if request.method == "POST":
        kind = "number" if request.POST.get("kind") == "number" else "category"
        try:
            return redirect(
                columns.create(member(request), corpus, request.POST.get("name", ""), kind)
            )
        except InputError as error:
            problem = str(error)
    context = {
        "corpus": corpus,
        "columns": access.saved_columns(member(request).id, corpus),
        "extensions": rows.EXTENSIONS,
        "problem": problem,
    }
    return render(request, "columns/index.html", context, status=INVALID if problem else 200)


@require_safe
def download(request: HttpRequest, id: UUID, extension: str) -> HttpResponseBase:
    return rows_download(member(request), _read_corpus(request, id), extension)


def _written(value: float | str | None) -> str:
    return value if isinstance(value, str) else "" if value is None else numbers.written(value)


def _page_of(request: HttpRequest, column: SavedColumn) -> dict[str, Any]:
    """The query value `only` keeps the documents with one value, and `edited` those set by hand."""
    values = column.open().values
    text = access.open_corpus(member(request), column.corpus_id).open()
    only, listed = request.GET.get("only", ""), list(range(len(values)))
    if "edited" in request.GET:
        listed = sorted(map(int, column.edits))
    elif only:
        listed = [number for number, value in enumerate(values) if _written(value) == only]
    page = Paginator(listed, _A_PAGE).get_page(request.GET.get("page"))
    documents = [
        {
            "number": number + 1,
            "name": text.document_name(number),
            "text": passages.opening_of(text, number, _SHOWN_TOKENS),
            "was": _written(values[number]),
            "value": request.POST.get(f"value-{number + 1}", _written(values[number])),
            "is_edited": str(number) in column.edits,
        }
        for number in page
    ]
    labels = sorted(column.open().coded[0])[:_SUGGESTED_VALUES] if column.kind != "number" else []
    return {"column": column, "page": page, "documents": documents, "labels": labels, "only": only}


@require_http_methods(["GET", "HEAD", "POST"])
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    """A POST saves the values that differ from those that its page showed."""
    column, problem, sent = access.own_one(member(request), SavedColumn, id), "", request.POST
    if request.method == "POST":
        numbered = filter(str.isdecimal, (key.removeprefix("value-")[:18] for key in sent))
        typed = {n: sent.get(f"value-{n}") for n in numbered}
        try:
            columns.edit(column, {int(n): v for n, v in typed.items() if v != sent.get(f"was-{n}")})
            messages.success(request, "The values are saved.")
            return redirect(request.get_full_path())
        except InputError as error:
            problem = str(error)
    context = _page_of(request, column) | {"problem": problem}
    return render(request, "columns/values.html", context, status=INVALID if problem else 200)


@require_POST
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    column = access.own_one(member(request), SavedColumn, id)
    columns.delete(column)
    messages.success(request, f"The column “{column.name}” is deleted.")
    if access.may_read(column.owner_id, column.corpus):
        return redirect("columns", column.corpus_id)
    return redirect("materials")
