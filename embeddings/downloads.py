"""Files for people to save, from pages and the API alike."""

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from embeddings.access import Grant
from embeddings.core.formats import EXPORTS


def attachment(name: str, extension: str) -> dict[str, str]:
    stem = slugify(name, allow_unicode=True)[:80] or "firth"
    return {"Content-Disposition": content_disposition_header(True, f"{stem}.{extension}") or ""}


def of_vectors(grant: Grant, extension: str) -> StreamingHttpResponse:
    grant.check_download()
    if extension not in EXPORTS:
        raise Http404
    export, vectors = EXPORTS[extension], grant.vector_set.open()
    vectors.require(export.needs)
    return StreamingHttpResponse(
        export.blocks(vectors),
        content_type="application/octet-stream",
        headers=attachment(grant.vector_set.name, extension),
    )
