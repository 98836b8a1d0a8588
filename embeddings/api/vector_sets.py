from typing import Annotated, Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Router, Status
from ninja.pagination import paginate
from pydantic import WithJsonSchema

from embeddings.accounts import access, grants
from embeddings.analyses.debias import DebiasParams
from embeddings.analyses.stability import RunsParams
from embeddings.api import schemas
from embeddings.api.schemas import FILE, TEXT, answers
from embeddings.core.formats import DOWNLOADS
from embeddings.jobs import submit
from embeddings.models import VectorSet
from embeddings.services import uploads
from embeddings.views.common.requests import files, member, text_and_name
from embeddings.views.common.responses import vectors_download

router = Router(tags=["vector sets"])

_Extension = Annotated[str, WithJsonSchema(TEXT | {"enum": [*DOWNLOADS]})]


@router.get("", response=answers({200: list[schemas.VectorSet]}))
@paginate(schemas.Paging)
def list_vector_sets(request: HttpRequest) -> Any:
    """List your own vector sets and those that other members have published."""
    return access.open_to(member(request), VectorSet).select_related("owner")


@router.post(
    "",
    response=answers({201: schemas.JobInFull}),
    openapi_extra=schemas.multipart(
        files={"anyOf": [FILE, {"type": "array", "items": FILE, "maxItems": 2}]}, name=TEXT
    ),
)
def import_vectors(request: HttpRequest) -> Any:
    """Import a file of vectors, or a matrix and the file of its words, both as `files`. The
    response is the job that reads them."""
    return Status(
        201, uploads.add_vectors(member(request), files(request), **text_and_name(request))
    )


@router.get("/{uuid:id}", response=answers({200: schemas.VectorSet}))
def get_vector_set(request: HttpRequest, id: UUID) -> Any:
    return grants.for_member(member(request), id).vector_set


@router.patch("/{uuid:id}", response=answers({200: schemas.VectorSet}))
def change_vector_set(request: HttpRequest, id: UUID, body: schemas.Changes) -> Any:
    schemas.change(vector_set := access.own_one(member(request), VectorSet, id), body)
    return vector_set


@router.delete("/{uuid:id}", response=answers({204: None}))
def delete_vector_set(request: HttpRequest, id: UUID) -> Any:
    access.own_one(member(request), VectorSet, id).delete()
    return Status(204, None)


@router.get(
    "/{uuid:id}/download.{slug:extension}",
    response=answers({}),
    openapi_extra={"responses": schemas.BYTES},
)
def download(request: HttpRequest, id: UUID, extension: _Extension) -> Any:
    """If the format respells words or leaves parts out, the header `Firth-Notes` says so, as a JSON
    list of sentences."""
    return vectors_download(grants.for_member(member(request), id), extension)


@router.post("/{uuid:id}/resamples", response=answers({201: list[schemas.Job]}))
def start_stability_runs(request: HttpRequest, id: UUID, body: RunsParams) -> Any:
    """Repeats the training on resampled text. The `stability` analysis reads the results."""
    grant = grants.for_owner(member(request), id)
    return Status(201, submit.resampling(grant, body.runs))


@router.delete("/{uuid:id}/resamples", response=answers({204: None}))
def discard_stability_runs(request: HttpRequest, id: UUID) -> Any:
    access.own_one(member(request), VectorSet, id).discard_resamples()
    return Status(204, None)


@router.post("/{uuid:id}/debiased", response=answers({201: schemas.JobInFull}))
def save_debiased(request: HttpRequest, id: UUID, body: DebiasParams) -> Any:
    """Saves what the `debias` analysis describes as a new vector set."""
    return Status(201, submit.debiasing(grants.for_member(member(request), id), body))
