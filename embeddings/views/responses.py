"""Answers that several views give."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.middleware import HtmxDetails

from embeddings.core.formats.spreadsheet import to_csv
from embeddings.downloads import attachment

# The one error status whose body htmx is set up to swap in.
INVALID = 422


def htmx(request: HttpRequest) -> HtmxDetails:
    return HtmxDetails(request)


def page_or_fragment(
    request: HttpRequest,
    template: str,
    context: dict[str, Any],
    *fragments: str,
    status: int = 200,
) -> HttpResponse:
    """The partial named like htmx's target element if it is among `fragments`, or the page."""
    target = htmx(request).target
    if target in fragments:
        template, context = f"{template}#{target}", {**context, "fragment": target}
    return render(request, template, context, status=status)


def csv_download(rows: list[dict[str, Any]], name: str) -> HttpResponse:
    return HttpResponse(to_csv(rows), "text/csv; charset=utf-8", headers=attachment(name, "csv"))
