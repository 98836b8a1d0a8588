"""The one dispatcher behind every tab of a vector set."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template import TemplateDoesNotExist
from django.template.loader import get_template
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_safe

from embeddings.accounts.access import drafts_of
from embeddings.accounts.grants import Grant
from embeddings.accounts.inputs import Inputs
from embeddings.analyses import synonyms
from embeddings.analyses.shared import scope as scopes
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.analyses.shared.view import View
from embeddings.blocks.downloads import downloads_of
from embeddings.blocks.kinds import has_answer
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.records import Result
from embeddings.services import curating
from embeddings.services.asking import Answer, ask_about
from embeddings.services.sharing import terms_for
from embeddings.views import guide
from embeddings.views.common.responses import (
    INVALID,
    attachment,
    csv_download,
    htmx,
    page_or_fragment,
)
from embeddings.views.vector_sets import resamples
from embeddings.views.vector_sets.navigation import frame
from embeddings.views.vector_sets.question_form import QuestionForm, tab_named
from embeddings.views.vector_sets.rendering import PageHtml, PageView
from embeddings.views.vector_sets.shareable import shareable

# Opening a tab starts work that takes up to this long. Longer work waits for a button.
_UNASKED_SECONDS = 8


@cache
def form_template(name: str) -> str:
    """An analysis's own form, if it has one, or else the one that is made from its parameters."""
    try:
        get_template(own := f"analyses/{name}.html#form")
    except TemplateDoesNotExist:
        return "analyses/form.html"
    return own


def _is_just_opened(request: HttpRequest) -> bool:
    """Whether someone only clicked on the tab. Its link may carry along the last word that they
    asked about, but they have not asked this tab anything."""
    is_tab = request.resolver_match is not None and request.resolver_match.url_name == "tab"
    by_navigation = (htmx(request).trigger or "").startswith(("tab-", "page-", "group-"))
    return is_tab and request.method != "POST" and (by_navigation or not request.GET)


def _answer(
    request: HttpRequest, grant: Grant, tab: AnyAnalysis, values: Mapping[str, Any]
) -> tuple[QuestionForm, Inputs, Answer]:
    """If the question is at fault, the inputs are the set and its own text."""
    form = QuestionForm(tab.params, values)
    if form.is_valid():
        try:
            inputs, retry = grant.inputs(tab, form.params), request.method == "POST"
            answer = ask_about(
                grant,
                inputs,
                tab,
                form.params,
                retry,
                _UNASKED_SECONDS if _is_just_opened(request) else math.inf,
            )
            return form, inputs, answer
        except InputError as error:
            form.refuse(error)
    return form, grant.own_inputs(), Answer()


def _answered(
    request: HttpRequest, view: PageView, params: Params, result: Result, context: dict[str, Any]
) -> dict[str, Any]:
    """What the page needs to show an answer, and its toolbar."""
    grant, analysis, query = view.grant, view.analysis, dict(view.query)
    blocks = analysis.blocks(result, params, view)
    context = context | {"result": result, "query_string": urlencode(query)}
    if analysis.reads_resamples:
        context |= resamples.progress(grant.vector_set, len(view.subject.others))
    if grant.may_share:
        context["sharing"] = terms_for(grant, analysis, params)
        context["share_url"] = grant.url("links", query)
    if not grant.link and has_answer(blocks):
        context["drafts"] = drafts_of(grant.member)
        context["finding_url"] = grant.url("add-finding", query)
    if not grant.link and view.may_quote and (column := result.column()):
        context |= {"column_url": grant.url("save-column", query), "column_name": column.name}
        context["keep_url"] = grant.url("keep", query)
    context["tables"] = {
        title: grant.url("table", query | {"table": slugify(title)}, tab=analysis.name)
        for title, rows in downloads_of(blocks).items()
        if rows
    }
    return context | {
        "has_answer": has_answer(blocks),
        "answer": PageHtml(view, request, context).blocks(blocks),
    }


def _scope_facts(grant: Grant, inputs: Inputs, params: Params) -> list[str]:
    corpus = inputs.corpus
    # A corpus is usually named after its file, so a link gives the name only with the passages.
    return scopes.facts(params, corpus.name if corpus and grant.may_quote_from(corpus) else "")


def _form_context(grant: Grant, tab: AnyAnalysis, form: QuestionForm) -> dict[str, Any]:
    return {
        "grant": grant,
        "vector_set": grant.vector_set,
        "tab": tab,
        "form": form,
        "form_template": form_template(tab.name),
        "action": grant.url("tab", tab=tab.name),
    }


def _render(
    request: HttpRequest,
    grant: Grant,
    tab: AnyAnalysis,
    form: QuestionForm,
    inputs: Inputs,
    answer: Answer,
) -> HttpResponse:
    params = getattr(form, "params", None) or tab.params()
    query = params.model_dump(exclude_defaults=True)
    scope = scopes.of(tab, params, request.GET)
    passed_on = scopes.unused_by(tab, scope)
    own = grant.own_inputs(query.get("corpus", "") if not form.errors else "").subject()
    context = frame(grant, own, tab, scope) | _form_context(grant, tab, form)
    context |= {
        "step": guide.step_at(grant, tab.name),
        "query": query,
        "passed_on": passed_on,
        "url": grant.url("tab", passed_on | query, tab=tab.name),
        "obstacle": tab.obstacle(own),
        "scope": _scope_facts(grant, inputs, params),
        "result": None,
        "text_row": inputs.corpus,
        "job": answer.job,
        "unstarted_seconds": answer.unstarted_seconds,
    }
    status = INVALID if form.errors else 200
    if answer.result is not None:
        view = PageView(
            inputs.subject(),
            grant.may_change,
            grant=grant,
            analysis=tab,
            query=query,
            passed_on=passed_on,
        )
        context = _answered(request, view, params, answer.result, context)
    elif answer.job and answer.job.is_active:
        status = 202
    return page_or_fragment(
        request, "vector_sets/tab.html", context, "tab", "answer", status=status
    )


def page(
    request: HttpRequest, grant: Grant, tab: AnyAnalysis, values: Mapping[str, Any]
) -> HttpResponse:
    return _render(request, grant, tab, *_answer(request, grant, tab, values))


@shareable
@require_http_methods(["GET", "HEAD", "POST"])
def show(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """A POST tries a failed analysis again."""
    shown, asked = tab_named(tab), request.GET.dict()
    if _is_just_opened(request) and (work := curating.last_work(grant, shown, asked)):
        return redirect(grant.url("tab", asked | work, tab=tab))
    return page(request, grant, shown, request.GET)


@shareable
@require_safe
def form_only(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """The tab's form, without asking anything. A field whose choices depend on another field takes
    its new choices from here."""
    shown = tab_named(tab)
    context = _form_context(grant, shown, QuestionForm(shown.params, request.GET))
    return render(request, context["form_template"], context)


@shareable
@require_safe
def table(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """Download as CSV the table that `?table=` names, or else the first one that has rows."""
    shown = tab_named(tab)
    form, inputs, answer = _answer(request, grant, shown, request.GET)
    if answer.result is None:
        return _render(request, grant, shown, form, inputs, answer)
    blocks = shown.blocks(answer.result, form.params, View(inputs.subject()))
    tables = {slugify(title): rows for title, rows in downloads_of(blocks).items()}
    name = request.GET.get("table") or max(tables, key=lambda name: bool(tables[name]))
    if name not in tables:
        raise Http404
    title = " ".join(dict.fromkeys([grant.vector_set.name, tab, name]))
    return csv_download(tables[name], title)


@shareable
@require_safe
def synonym_file(request: HttpRequest, grant: Grant) -> HttpResponse:
    form, inputs, answer = _answer(request, grant, synonyms.ANALYSIS, request.GET)
    if not isinstance(answer.result, synonyms.SynonymsResult):
        return _render(request, grant, synonyms.ANALYSIS, form, inputs, answer)
    text = "".join(f"{rule}\n" for rule in answer.result.rules)
    return HttpResponse(text, "text/plain; charset=utf-8", headers=attachment("synonyms", "txt"))
