"""The one dispatcher behind every tab of a vector set."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods, require_safe

from embeddings.access import Grant
from embeddings.core.errors import InputError
from embeddings.core.formats import EXPORTS
from embeddings.pages import PAGES
from embeddings.pages.page import Page
from embeddings.views.answers import Answer, ask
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
            retry = request.method == "POST"
            return form, ask(grant, page.analysis, page.question(form.params), retry)
        except InputError as error:
            form.refuse(error)
    return form, Answer()


def _render(
    request: HttpRequest, grant: Grant, page: Page, form: ParamsForm, answer: Answer
) -> HttpResponse:
    query = {} if form.errors else form.params.model_dump(exclude_defaults=True)
    parts = set(grant.vector_set.open().parts)
    context: dict[str, Any] = {
        "grant": grant,
        "vector_set": grant.vector_set,
        "exports": [(export, parts.issuperset(export.needs)) for export in EXPORTS.values()],
        "pages": PAGES.values(),
        "page": page,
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
        if page.table(answer.data):
            context["table_url"] = grant.url("table", query, tab=page.name)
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
    page = page_named(tab)
    form, answer = _answer(request, grant, page)
    if answer.data is None:
        return _render(request, grant, page, form, answer)
    return csv_download(page.table(answer.data), f"{grant.vector_set.name} {tab}")
