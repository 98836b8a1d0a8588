"""What the pages of themes and labels ask for: the map's dots, a change to keep, a text to try."""

import re
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseLocation, reswap, retarget

from embeddings.accounts import access, grants
from embeddings.analyses import documents
from embeddings.analyses.documents import figures, mapping
from embeddings.analyses.documents.result import DocumentsParams, DocumentsResult
from embeddings.core.documents import texts, themes
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.text import passages
from embeddings.models import Corpus, Job
from embeddings.services import columns, curating, predicting
from embeddings.services.asking import ask_about
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, htmx
from embeddings.views.vector_sets.question_form import question_in, tab_named
from embeddings.views.vector_sets.shareable import shareable

_NOT_READY = "This answer is not ready; reload the page, and try again once it shows."


class _Stretch(Params):
    corpus: str = param("", "Corpus", "", max_length=40)
    position: int = param(0, "Position", "", ge=0)
    length: int = param(1, "Length", "", ge=1, le=texts.LONGEST)


def _shown(request: HttpRequest, part: str, **context: Any) -> HttpResponse:
    status = INVALID if part == "problem" else 200
    return render(request, f"analyses/curating.html#{part}", context, status=status)


def _numbers(request: HttpRequest) -> list[int]:
    typed = request.POST.get("documents", "")
    if not re.fullmatch(r"[0-9\s,]*", typed):
        raise InputError("Give the documents' numbers, with spaces between them.")
    # Citations write a comma between thousands.
    return [int(n.replace(",", "")[:18]) for n in re.findall(r"\d+(?:,\d{3}\b)*", typed)]


@shareable
@require_safe
def dots(request: HttpRequest, grant: grants.Grant) -> HttpResponse:
    params = question_in(request, tab := documents.ANALYSIS)
    inputs = grant.inputs(tab, params)
    result = ask_about(grant, inputs, tab, params).result
    if not isinstance(result, DocumentsResult):
        return HttpResponse(status=202)
    content = figures.dots_file(result, params, texts.corpus_of(inputs.subject()))
    return HttpResponse(content, content_type="application/octet-stream")


@shareable
@require_safe
def passage(request: HttpRequest, grant: grants.Grant) -> HttpResponse:
    """The start of the text of one dot."""
    asked = _Stretch.parse({n: request.GET[n] for n in _Stretch.model_fields if n in request.GET})
    corpus = grant.own_inputs(asked.corpus).subject().corpus
    if corpus is None or asked.position >= corpus.tokens:
        raise Http404
    text = passages.between(
        corpus, asked.position, min(corpus.tokens, asked.position + asked.length)
    )
    return JsonResponse({"text": passages.shorten(text, 2 * mapping.SHOWN_CHARACTERS)})


def _changed_themes(
    request: HttpRequest, corpus: Corpus, params: DocumentsParams
) -> dict[str, str]:
    """Make the change that the POST value `change` names. Returns the parameters that it alters."""
    value, edits = request.POST.get("value", ""), params.edits.splitlines()
    match request.POST.get("change"):
        case "rename":
            new = themes.checked_name(value, "value")
            return {"edits": "\n".join([*edits, str(themes.Edit(params.theme, new))]), "theme": new}
        case "split":
            return {"edits": "\n".join([*edits, str(themes.Edit(params.theme))])}
        case "undo":
            return {"edits": "\n".join(edits[:-1]), "theme": ""}
        case "move":
            name = params.by_hand or curating.free_name(member(request), corpus, "moved by hand")
            curating.put(member(request), corpus, name, _numbers(request), value)
            return {"by_hand": name}
    return {}


def _changed(request: HttpRequest, corpus: Corpus, params: Params) -> dict[str, str]:
    if isinstance(params, DocumentsParams):
        return _changed_themes(request, corpus, params)
    if own := columns.named(member(request), corpus, request.POST.get("by_hand", "")):
        return {"by_hand": own.name, "label": request.POST.get("label", "")}
    return {}


@require_POST
def keep(request: HttpRequest, id: UUID) -> HttpResponse:
    """Make a change, save the new answer as a column, and show it. While the answer is being made,
    the response is a notice that asks again, with the changed question and the column's name."""
    grant, tab = grants.for_member(member(request), id), tab_named(request.POST.get("tab", ""))
    if not tab.resumed_by:
        return _shown(request, "problem", problem="Only themes and labels can be changed.")
    params = question_in(request, tab)
    if not (corpus := grant.corpus_named(params.corpus)):
        raise Http404
    corpus = access.open_corpus(grant.member, corpus.id)
    try:
        name = request.POST.get("kept_in") or curating.column_for(
            grant, tab, corpus, params, request.POST.get("name", "")
        )
        params = tab.params.parse(params.model_dump() | _changed(request, corpus, params))
        saved = columns.save_answer(grant, tab, params, name, may_undo=True)
    except InputError as error:
        return _shown(request, "problem", problem=error)
    query = params.model_dump(exclude_defaults=True)
    url = grant.url("tab", query, tab=tab.name)
    if not htmx(request):
        return redirect(url)
    if isinstance(saved, Job) and saved.is_active:
        return _shown(
            request, "waiting", url=grant.url("keep", query), tab=tab, name=name, job=saved
        )
    return HttpResponseLocation(url, target="#tab", swap="outerHTML")


@require_POST
def label(request: HttpRequest, id: UUID) -> HttpResponse:
    """Give some documents a value in a column of the member's."""
    corpus, sent = access.open_corpus(member(request), id), request.POST
    if "skip" in sent:
        return HttpResponse()
    try:
        numbers, value = _numbers(request), sent.get("choice") or sent.get("value", "")
        column = curating.put(member(request), corpus, sent.get("column", ""), numbers, value)
    except InputError as error:
        # The form stays, so that nothing that was typed is lost.
        shown = _shown(request, "problem", problem=error)
        return reswap(retarget(shown, "#change-status"), "innerHTML")
    return _shown(request, "saved", column=column, count=len(numbers))


@require_POST
def apply(request: HttpRequest, id: UUID) -> HttpResponse:
    """Apply an answer to a typed text, or to the corpus that `to` names."""
    grant, tab = grants.for_member(member(request), id), tab_named(request.POST.get("tab", ""))
    params, sent = question_in(request, tab), request.POST
    try:
        if not sent.get("to"):
            made = predicting.of_texts(grant, tab, params, [sent.get("text", "")])
            if not isinstance(made, Job):
                return _shown(request, "tried", prediction=made[0])
        elif corpus := grant.corpus_named(sent["to"]):
            column = columns.save_answer(grant, tab, params, sent.get("name", ""), corpus.id)
            if not isinstance(column, Job):
                return _shown(request, "saved", column=column, count=corpus.documents)
        else:
            raise Http404
    except InputError as error:
        return _shown(request, "problem", problem=error)
    return _shown(request, "problem", problem=_NOT_READY)
