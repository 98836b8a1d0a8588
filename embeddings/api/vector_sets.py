from typing import Annotated, Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Router, Status
from ninja.pagination import paginate
from pydantic import WithJsonSchema

from embeddings import access, downloads, receiving
from embeddings.api import schemas
from embeddings.api.schemas import FILE, TEXT, answers
from embeddings.core.analysis.debias import DebiasParams
from embeddings.core.analysis.stability import RunsParams
from embeddings.core.formats import EXPORTS
from embeddings.jobs import submit
from embeddings.models import VectorSet

router = Router(tags=["vector sets"])

_Extension = Annotated[str, WithJsonSchema(TEXT | {"enum": [*EXPORTS]})]
_BYTES = {
    200: {"description": "The file", "content": {"application/octet-stream": {"schema": FILE}}}
}


@router.get("", response=answers({200: list[schemas.VectorSet]}))
@paginate(schemas.Paging)
def list_vector_sets(request: HttpRequest) -> Any:
    """Your own, and those that others have published."""
    return access.open_to(access.user(request), VectorSet).select_related("owner")


@router.post(
    "",
    response=answers({201: schemas.JobInFull}),
    openapi_extra=schemas.multipart(files=FILE, name=TEXT),
)
def import_vectors(request: HttpRequest) -> Any:
    """Answers with the job that reads the file."""
    return Status(201, receiving.vectors(request))


@router.get("/{uuid:id}", response=answers({200: schemas.VectorSet}))
def get_vector_set(request: HttpRequest, id: UUID) -> Any:
    return access.vector_set(request, id).vector_set


@router.patch("/{uuid:id}", response=answers({200: schemas.VectorSet}))
def change_vector_set(request: HttpRequest, id: UUID, body: schemas.Changes) -> Any:
    schemas.change(vector_set := access.owned(request, VectorSet, id), body)
    return vector_set


@router.delete("/{uuid:id}", response=answers({204: None}))
def delete_vector_set(request: HttpRequest, id: UUID) -> Any:
    access.owned(request, VectorSet, id).delete()
    return Status(204, None)


@router.get(
    "/{uuid:id}/download.{slug:extension}",
    response=answers({}),
    openapi_extra={"responses": _BYTES},
)
def download(
    request: HttpRequest,
    id: UUID,
    extension: _Extension,
) -> Any:
    return downloads.of_vectors(access.vector_set(request, id), extension)


@router.post(
    "/{uuid:id}/resamples",
    response=answers({201: list[schemas.Job]}),
)
def start_stability_runs(request: HttpRequest, id: UUID, body: RunsParams) -> Any:
    """The runs that the `stability` analysis reads."""
    grant = access.own_vector_set(request, id)
    return Status(201, submit.resampling(grant, body.runs))


@router.delete("/{uuid:id}/resamples", response=answers({204: None}))
def discard_stability_runs(request: HttpRequest, id: UUID) -> Any:
    access.owned(request, VectorSet, id).discard_resamples()
    return Status(204, None)


@router.post(
    "/{uuid:id}/debiased",
    response=answers({201: schemas.JobInFull}),
)
def save_debiased(request: HttpRequest, id: UUID, body: DebiasParams) -> Any:
    """Saves what the `debias` analysis describes as a new vector set."""
    return Status(201, submit.debiasing(access.vector_set(request, id), body))
