"""Responses that several views give."""

import json
from typing import Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django_htmx.middleware import HtmxDetails

from embeddings.accounts.grants import Grant
from embeddings.accounts.readers import Reader
from embeddings.core.documents.parquet import DocumentVectorsParams
from embeddings.core.formats import DOWNLOADS
from embeddings.core.formats.spreadsheet import to_csv
from embeddings.models import Corpus, Group, Report
from embeddings.services import columns, exports, groups
from embeddings.services.reports import downloads

# htmx is set up to show the body of a response with this status, and of no other error.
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
    """If htmx targets an element whose id is in `fragments`, render only the partial of that name.
    Otherwise render the whole page."""
    target = htmx(request).target
    if target in fragments:
        template, context = f"{template}#{target}", {**context, "fragment": target}
    return render(request, template, context, status=status)


def attachment(name: str, extension: str) -> dict[str, str]:
    stem = slugify(name, allow_unicode=True)[:80] or "firth"
    return {"Content-Disposition": content_disposition_header(True, f"{stem}.{extension}") or ""}


def vectors_download(grant: Grant, extension: str) -> StreamingHttpResponse:
    blocks, notes = exports.download(grant, extension)
    headers = attachment(grant.vector_set.name, DOWNLOADS[extension].extension)
    if notes:
        # JSON escapes everything beyond printable ASCII, which is all that a header can hold.
        headers["Firth-Notes"] = json.dumps([_within_a_header(note) for note in notes])
    return StreamingHttpResponse(blocks, content_type="application/octet-stream", headers=headers)


def _within_a_header(note: str) -> str:
    """Proxies refuse a response whose headers take more than a few KB."""
    while len(json.dumps(note)) > 800:
        note = note[:-10] + "…"
    return note


def document_vectors_download(grant: Grant, values: dict[str, Any]) -> StreamingHttpResponse:
    params = DocumentVectorsParams.parse(values)
    return StreamingHttpResponse(
        exports.document_blocks(grant, params),
        content_type="application/vnd.apache.parquet",
        headers=attachment(f"{grant.vector_set.name} {params.unit}s", "parquet"),
    )


def rows_download(member: User, corpus: Corpus, extension: str) -> StreamingHttpResponse:
    blocks = columns.with_rows(member, corpus, extension)
    headers = attachment(corpus.name, extension)
    return StreamingHttpResponse(blocks, content_type="application/octet-stream", headers=headers)


def report_download(reader: Reader, extension: str, with_text: bool) -> HttpResponseBase:
    blocks = downloads.download(reader, extension, with_text)
    kind = HttpResponse if isinstance(blocks, list) else StreamingHttpResponse
    headers = attachment(reader.report.name, extension)
    return kind(blocks, content_type=downloads.TYPES[extension], headers=headers)


def hand_ins_download(group: Group, worksheet: Report | None, extension: str) -> HttpResponseBase:
    blocks = downloads.hand_ins(group.owner, groups.standings(group, worksheet), extension)
    headers = attachment(f"{group.name} {worksheet or ''}", "zip")
    return StreamingHttpResponse(blocks, content_type="application/zip", headers=headers)


def csv_download(rows: list[dict[str, Any]], name: str) -> HttpResponse:
    return HttpResponse(to_csv(rows), "text/csv; charset=utf-8", headers=attachment(name, "csv"))
