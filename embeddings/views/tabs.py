"""The one dispatcher behind every tab of a vector set."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.text import slugify
from django.views.decorators.http import require_http_methods, require_safe

from embeddings.access import Grant
from embeddings.answers import Answer, ask
from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS
from embeddings.pages import GROUPS, PAGES
from embeddings.pages.page import Page
from embeddings.sharing import needs_passages
from embeddings.views import guide
from embeddings.views.forms import ParamsForm
from embeddings.views.responses import INVALID, csv_download, page_or_fragment
from embeddings.views.shareable import shareable


def page_named(tab: str) -> Page:
    if tab not in PAGES:
        raise Http404
    return PAGES[tab]


def _answer(request: HttpRequest, grant: Grant, page: Page) -> tuple[ParamsForm, Answer]:
    form = ParamsForm(page.params, request.GET)
    if form.is_valid():
        try:
            return form, ask(grant, page.analysis, form.params, retry=request.method == "POST")
        except InputError as error:
            form.refuse(error)
    return form, Answer()


def _navigation(grant: Grant, page: Page, word: str) -> list[dict[str, Any]]:
    """The word under study goes along to the tabs that take one."""

    def entry(each: Page) -> dict[str, Any]:
        specs = each.params.specs()
        takes = word and any(spec.name == "word" and not spec.only_when for spec in specs)
        url = grant.url("tab", {"word": word} if takes else None, tab=each.name)
        return {"page": each, "url": url, "current": each is page}

    return [
        {"title": title, "tabs": [entry(each) for each in pages], "current": page in pages}
        for title, pages in GROUPS.items()
    ]


def _render(
    request: HttpRequest, grant: Grant, page: Page, form: ParamsForm, answer: Answer
) -> HttpResponse:
    query = form.params.model_dump(exclude_defaults=True) if hasattr(form, "params") else {}
    parts = set(grant.vector_set.open().parts)
    context: dict[str, Any] = {
        "grant": grant,
        "vector_set": grant.vector_set,
        "exports": [(export, parts.issuperset(export.needs)) for export in EXPORTS.values()],
        "groups": _navigation(grant, page, query.get("word", "")),
        "page": page,
        "step": guide.step_at(grant, page.name),
        "form": form,
        "form_template": f"tabs/{page.name}.html#form",
        "answer_template": f"tabs/{page.name}.html#answer",
        "query": query,
        "url": grant.url("tab", query, tab=page.name),
        "data": answer.data,
        "job": answer.job,
    }
    status = INVALID if form.errors else 200
    if answer.data is not None:
        context |= page.present(answer.data, form.params, grant)
        if grant.may_change:
            context["needs_passages"] = needs_passages(grant, page.analysis, form.params)
        context["tables"] = {
            title: grant.url("table", query | {"table": slugify(title)}, tab=page.name)
            for title, rows in page.downloads(answer.data).items()
            if rows
        }
    elif answer.job and answer.job.is_active:
        status = 202
    return page_or_fragment(
        request, "vector_sets/tab.html", context, "tab", "answer", status=status
    )


@shareable
@require_http_methods(["GET", "HEAD", "POST"])
def show(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """A POST tries a failed analysis again."""
    page = page_named(tab)
    return _render(request, grant, page, *_answer(request, grant, page))


@shareable
@require_safe
def table(request: HttpRequest, grant: Grant, tab: str) -> HttpResponse:
    """The table that `table` names, or else the first that has rows."""
    page = page_named(tab)
    form, answer = _answer(request, grant, page)
    if answer.data is None:
        return _render(request, grant, page, form, answer)
    tables = {slugify(title): rows for title, rows in page.downloads(answer.data).items()}
    name = request.GET.get("table") or max(tables, key=lambda name: bool(tables[name]))
    if name not in tables:
        raise Http404
    title = " ".join(dict.fromkeys([grant.vector_set.name, tab, name]))
    return csv_download(tables[name], title)
