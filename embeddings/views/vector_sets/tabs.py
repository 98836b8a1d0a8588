"""The one dispatcher behind every tab of a vector set."""

from collections.abc import Mapping
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_safe

from embeddings.accounts.access import drafts_of
from embeddings.accounts.grants import Grant
from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS
from embeddings.services import exports
from embeddings.services.asking import Answer, ask
from embeddings.services.sharing import terms_for
from embeddings.tabs import GROUPS, TABS
from embeddings.tabs.tab import Tab
from embeddings.views import guide
from embeddings.views.common.responses import (
    INVALID,
    attachment,
    csv_download,
    htmx,
    page_or_fragment,
)
from embeddings.views.vector_sets import resamples
from embeddings.views.vector_sets.question_form import QuestionForm
from embeddings.views.vector_sets.shareable import shareable


def tab_named(name: str) -> Tab:
    if name not in TABS:
        raise Http404
    return TABS[name]


def _is_just_opened(request: HttpRequest) -> bool:
    """Whether someone only clicked on the tab. Its link may carry along the last word that they
    asked about, but they have not asked this tab anything."""
    is_tab = request.resolver_match is not None and request.resolver_match.url_name == "tab"
    by_navigation = (htmx(request).trigger or "").startswith(("tab-", "group-"))
    return is_tab and request.method != "POST" and (by_navigation or not request.GET)


def _answer(
    request: HttpRequest, grant: Grant, tab: Tab, values: Mapping[str, Any]
) -> tuple[QuestionForm, Answer]:
    form = QuestionForm(tab.params, values)
    if form.is_valid():
        try:
            retry = request.method == "POST"
            return form, ask(grant, tab.analysis, form.params, retry, not _is_just_opened(request))
        except InputError as error:
            form.refuse(error)
    return form, Answer()


def _navigation(grant: Grant, tab: Tab | None, word: str) -> list[dict[str, Any]]:
    """The links carry the current word along to the tabs that take one."""

    def entry(each: Tab) -> dict[str, Any]:
        specs = each.params.specs()
        takes = word and any(spec.name == "word" and not spec.only_when for spec in specs)
        url = grant.url("tab", {"word": word} if takes else None, tab=each.name)
        return {"tab": each, "url": url, "current": each is tab}

    return [
        {"title": title, "tabs": [entry(each) for each in tabs], "current": tab in tabs}
        for title, tabs in GROUPS.items()
    ]


def frame(grant: Grant, tab: Tab | None = None, word: str = "") -> dict[str, Any]:
    """The context of the heading and the navigation, which surround every tab."""
    parts = set(grant.vector_set.open().parts)
    return {
        "grant": grant,
        "vector_set": grant.vector_set,
        "exports": [(export, parts.issuperset(export.needs)) for export in EXPORTS.values()],
        # The template calls this only when it shows the menu, since it reads every word.
        "export_changes": lambda: exports.changes(grant),
        "groups": _navigation(grant, tab, word),
    }


def _render(
    request: HttpRequest, grant: Grant, tab: Tab, form: QuestionForm, answer: Answer
) -> HttpResponse:
    query = form.params.model_dump(exclude_defaults=True) if hasattr(form, "params") else {}
    context = frame(grant, tab, query.get("word", "")) | {
        "tab": tab,
        "step": guide.step_at(grant, tab.name),
        "form": form,
        "form_template": f"tabs/{tab.name}.html#form",
        "answer_template": f"tabs/{tab.name}.html#answer",
        "query": query,
        "url": grant.url("tab", query, tab=tab.name),
        "data": answer.data,
        "job": answer.job,
        "unstarted_seconds": answer.unstarted_seconds,
    }
    status = INVALID if form.errors else 200
    if answer.data is not None:
        context |= tab.present(answer.data, form.params, grant)
        if tab.analysis.reads_resamples:
            context |= resamples.progress(grant.vector_set, answer.data["runs"])
        if grant.may_change:
            context["sharing"] = terms_for(grant, tab.analysis, form.params)
            context["share_url"] = grant.url("links", query)
        if not grant.link and tab.summarize(answer.data, form.params):
            context["drafts"] = drafts_of(grant.member)
            context["finding_url"] = grant.url("add-finding", query)
        context["tables"] = {
            title: grant.url("table", query | {"table": slugify(title)}, tab=tab.name)
            for title, rows in tab.downloads(answer.data).items()
            if rows
        }
    elif answer.job and answer.job.is_active:
        status = 202
    return page_or_fragment(
        request, "vector_sets/tab.html", context, "tab", "answer", status=status
    )


def page(request: HttpRequest, grant: Grant, tab: Tab, values: Mapping[str, Any]) -> HttpResponse:
    return _render(request, grant, tab, *_answer(request, grant, tab, values))


@shareable
@require_http_methods(["GET", "HEAD", "POST"])
def show(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """A POST tries a failed analysis again."""
    shown = tab_named(tab)
    return page(request, grant, shown, request.GET)


@shareable
@require_safe
def form_only(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """The tab's form, without asking anything. A field whose choices depend on another field takes
    its new choices from here."""
    shown = tab_named(tab)
    context = {
        "grant": grant,
        "vector_set": grant.vector_set,
        "tab": shown,
        "form": QuestionForm(shown.params, request.GET),
        "action": grant.url("tab", tab=tab),
    }
    return render(request, f"tabs/{tab}.html#form", context)


@shareable
@require_safe
def table(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """Download as CSV the table that `?table=` names, or else the first one that has rows."""
    shown = tab_named(tab)
    form, answer = _answer(request, grant, shown, request.GET)
    if answer.data is None:
        return _render(request, grant, shown, form, answer)
    tables = {slugify(title): rows for title, rows in shown.downloads(answer.data).items()}
    name = request.GET.get("table") or max(tables, key=lambda name: bool(tables[name]))
    if name not in tables:
        raise Http404
    title = " ".join(dict.fromkeys([grant.vector_set.name, tab, name]))
    return csv_download(tables[name], title)


@shareable
@require_safe
def synonym_file(request: HttpRequest, grant: Grant) -> HttpResponse:
    form, answer = _answer(request, grant, TABS["synonyms"], request.GET)
    if answer.data is None:
        return _render(request, grant, TABS["synonyms"], form, answer)
    text = "".join(f"{rule}\n" for rule in answer.data["rules"])
    return HttpResponse(text, "text/plain; charset=utf-8", headers=attachment("synonyms", "txt"))
