"""A route for each tab, which answers with the data that its page shows."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja import Router, Status

from embeddings import access
from embeddings.answers import ask
from embeddings.api import errors, schemas
from embeddings.pages import PAGES
from embeddings.pages.page import Page

router = Router(tags=["analyses"])


def _add(page: Page) -> None:
    @router.get(
        f"/{{uuid:id}}/{page.name}",
        response=schemas.answers({200: dict[str, Any], 202: schemas.Waiting}),
        operation_id=page.name,
        url_name=page.name,
        summary=page.title,
        description=f"{page.guide}\n\nAnswers 202 until a worker has made a slow result.",
        openapi_extra=schemas.query(page.params),
    )
    def analyze(request: HttpRequest, response: HttpResponse, id: UUID) -> Any:
        grant = access.vector_set(request, id)
        given = {name: ",".join(request.GET.getlist(name)) for name in request.GET}
        answer = ask(grant, page.analysis, page.params.parse(given))
        if answer.data is not None:
            return answer.data
        assert answer.job
        if answer.job.is_active:
            response["Retry-After"] = "1"
            return Status(202, answer.job)
        # The failure is told once, and asking again then tries again.
        answer.job.delete()
        return errors.error(422, answer.job.error or "This was cancelled.", "failed")


for page in PAGES.values():
    _add(page)
