"""A route for each analysis, which answers with its result."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja import Router, Status

from embeddings.accounts import access, grants
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.api import errors, schemas
from embeddings.core.params import Params
from embeddings.models import Job
from embeddings.services.asking import ask_about
from embeddings.views.common.requests import member

router = Router(tags=["analyses"])


def waiting_for(job: Job, response: HttpResponse) -> Any:
    if job.is_active:
        response["Retry-After"] = "1"
        return Status(202, job)
    # Deleting the failed job means that the next request starts a new one.
    job.delete()
    return errors.error(422, job.error or "This was cancelled.", "failed")


def question(grant: grants.Grant, analysis: AnyAnalysis, given: dict[str, Any]) -> Params:
    """`axis` may name a saved concept. It is written out here, so that the question stands without
    it."""
    if name := given.get("axis"):
        saved = (each.concept for each in access.concepts(grant.member) if each.name == name)
        given = given | {"axis": concept.text if (concept := next(saved, None)) else name}
    params: Params = analysis.params.parse_chosen(given)
    return params


def _add(analysis: AnyAnalysis) -> None:
    @router.get(
        f"/{{uuid:id}}/{analysis.name}",
        response=schemas.answers({200: analysis.result, 202: schemas.Waiting}),
        operation_id=analysis.name,
        url_name=analysis.name,
        summary=analysis.title,
        description=f"{analysis.guide}\n\nAnswers 202 until a worker has made a slow result.",
        openapi_extra=schemas.query(analysis.params),
    )
    def analyze(request: HttpRequest, response: HttpResponse, id: UUID) -> Any:
        grant = grants.for_member(member(request), id)
        given = {name: ",".join(request.GET.getlist(name)) for name in request.GET}
        params = question(grant, analysis, given)
        answer = ask_about(grant, grant.inputs(analysis, params), analysis, params)
        if answer.result is not None:
            return HttpResponse(answer.result.model_dump_json(), content_type="application/json")
        assert answer.job
        return waiting_for(answer.job, response)


for analysis in ANALYSES.values():
    _add(analysis)
