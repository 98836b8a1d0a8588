"""The routes for a member's share links, benchmarks and usage."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import NonNegativeInt

from embeddings.accounts import access, grants
from embeddings.analyses.registry import ANALYSES
from embeddings.api import schemas
from embeddings.api.schemas import FILE, answers
from embeddings.models import Benchmark, ShareLink, Usage
from embeddings.services import uploads
from embeddings.services.sharing import LinkParams, make_link
from embeddings.views.common.requests import files, member

router = Router()


class NewLink(LinkParams):
    vector_set: UUID
    analysis: str = Field("neighbors", json_schema_extra={"enum": [*ANALYSES]})
    params: dict[str, Any] = Field({})


class Used(Schema):
    bytes: int
    most_bytes: int
    running: int
    most_running: int
    queued: int


@router.get("/usage", response=answers({200: Used}), tags=["account"])
def get_usage(request: HttpRequest) -> Any:
    return Usage(member(request).id)


@router.post("/links", response=answers({201: schemas.Link}), tags=["links"])
def share(request: HttpRequest, body: NewLink) -> Any:
    """Create a share link that opens the tab of `analysis` with the given `params`."""
    grant = grants.for_sharing(member(request), body.vector_set)
    analysis = schemas.analysis_named(body.analysis)
    question = analysis.params.parse_chosen(body.params)
    return Status(201, make_link(grant, analysis, question, body))


@router.get("/links", response=answers({200: list[schemas.Link]}), tags=["links"])
@paginate(schemas.Paging)
def list_links(request: HttpRequest) -> Any:
    return access.own(member(request), ShareLink)


@router.delete("/links/{int:id}", response=answers({204: None}), tags=["links"])
def revoke_link(request: HttpRequest, id: NonNegativeInt) -> Any:
    access.own_one(member(request), ShareLink, id).delete()
    return Status(204, None)


@router.post(
    "/benchmarks",
    response=answers({201: schemas.Benchmark}),
    tags=["benchmarks"],
    openapi_extra=schemas.multipart(files=FILE),
)
def add_benchmark(request: HttpRequest) -> Any:
    """Upload a benchmark. Pass its id as `benchmark` to `evaluate` or `sentences`."""
    return Status(201, uploads.add_benchmark(member(request), files(request)))


@router.get("/benchmarks", response=answers({200: list[schemas.Benchmark]}), tags=["benchmarks"])
@paginate(schemas.Paging)
def list_benchmarks(request: HttpRequest) -> Any:
    return access.own(member(request), Benchmark).defer("items")


@router.delete("/benchmarks/{uuid:id}", response=answers({204: None}), tags=["benchmarks"])
def delete_benchmark(request: HttpRequest, id: UUID) -> Any:
    access.own_one(member(request), Benchmark, id).delete()
    return Status(204, None)
