"""The schemas of the API's requests and responses."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db import transaction
from ninja import Field, Schema
from ninja.pagination import LimitOffsetPagination
from pydantic import ConfigDict, StrictBool, StringConstraints

from embeddings import models
from embeddings.accounts import visibility
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.api.errors import Error
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.text.corpus import Corpus as OpenCorpus
from embeddings.jobs import claim
from embeddings.models.owned import NAME_LENGTH
from embeddings.services.groups import open_up
from embeddings.services.link_contents import LinkContents

Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=NAME_LENGTH, pattern=r"^[^\x00]*$"
    ),
]
Status = Literal["queued", "running", "done", "failed", "cancelled"]


def answers(shapes: Mapping[int, Any]) -> dict[Any, Any]:
    return {**shapes, frozenset({400, 401, 403, 404, 413, 422, 503}): Error}


def properties(declared: type[Params]) -> dict[str, Any]:
    """The parameters as OpenAPI properties. These only document them: the `Params` class validates
    the values, so that the API and the forms give the same messages."""
    for_forms = {"advanced", "group", "multiline", "several", "hidden", "labels", "only_when"}
    return {
        name: {key: value for key, value in schema.items() if key not in for_forms}
        for name, schema in declared.model_json_schema()["properties"].items()
    }


def query(declared: type[Params]) -> dict[str, Any]:
    listed = [
        {"name": name, "in": "query", "schema": schema}
        for name, schema in properties(declared).items()
    ]
    return {"parameters": listed}


def multipart(**fields: Any) -> dict[str, Any]:
    schema = {"type": "object", "properties": fields}
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }


FILE, TEXT = {"type": "string", "format": "binary"}, {"type": "string"}
BYTES = {
    200: {"description": "The file", "content": {"application/octet-stream": {"schema": FILE}}}
}


class Paging(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=1000)
        offset: int = Field(0, ge=0, le=2**31)


class Strict(Schema):
    model_config = ConfigDict(extra="forbid")


class Changes(Strict):
    name: Name | None = None
    published: StrictBool | None = None
    groups: list[UUID] | None = Field(None, description="All the classes that it is open to.")


class Owned(Schema):
    id: UUID
    name: str
    created: datetime


class Openable(Owned):
    owner: str = Field(alias="owner.username")
    published: bool
    groups: list[UUID] = Field([], description="Those of your classes that it is open to.")

    @staticmethod
    def resolve_groups(thing: Any, context: Any) -> list[UUID]:
        return list(
            thing.groups.filter(members=context["request"].user).values_list("id", flat=True)
        )


class Publishable(Openable):
    size: int


class Corpus(Publishable):
    status: Status
    error: str
    tokens: int
    vocabulary: int
    documents: int
    options: dict[str, Any]

    @staticmethod
    def resolve_status(corpus: models.Corpus) -> str:
        job = None if corpus.folder else corpus.reading
        # If the reading job finished after this row was loaded, the row does not have its counts
        # yet. We report it as still running, so that "done" always comes with the counts.
        return "done" if job is None else "running" if job.status == "done" else job.status

    @staticmethod
    def resolve_error(corpus: models.Corpus) -> str:
        return "" if corpus.folder or not corpus.reading else corpus.reading.error


def _seen(corpus: models.Corpus, context: Any) -> OpenCorpus:
    is_own = corpus.owner_id == context["request"].user.id
    return visibility.corpus_for_member(corpus.open(), is_own)


class CorpusInFull(Corpus):
    files: list[dict[str, Any]]
    facets: dict[str, dict[str, int]]

    @staticmethod
    def resolve_files(corpus: models.Corpus, context: Any) -> list[dict[str, Any]]:
        return list(map(vars, visibility.receipt(_seen(corpus, context)))) if corpus.folder else []

    @staticmethod
    def resolve_facets(corpus: models.Corpus, context: Any) -> dict[str, dict[str, int]]:
        return _seen(corpus, context).facets if corpus.folder else {}


class Waiting(Schema):
    status: Status
    position: int | None
    held_by_quota: str = ""
    stage: str
    progress: float
    seconds_left: float | None

    @staticmethod
    def resolve_position(job: models.Job) -> int | None:
        return claim.position(job)

    @staticmethod
    def resolve_held_by_quota(job: models.Job) -> str:
        return claim.held_by_quota(job)


class Job(Owned, Waiting):
    kind: str
    corpus: UUID | None = Field(alias="corpus_id")
    method: str
    params: dict[str, Any]
    error: str
    started: datetime | None
    finished: datetime | None
    vector_set: UUID | None

    @staticmethod
    def resolve_vector_set(job: models.Job) -> UUID | None:
        return (
            models.VectorSet.objects.listed().filter(job=job).values_list("id", flat=True).first()
        )


class JobInFull(Job):
    curve: list[list[float]]


class VectorSet(Publishable):
    corpus: UUID | None = Field(alias="corpus_id")
    method: str | None
    vocabulary: int
    dim: int

    @staticmethod
    def resolve_method(vector_set: models.VectorSet) -> str | None:
        return vector_set.record.method or None


class Benchmark(Owned):
    kind: str
    notes: list[str]


class Named(Schema):
    id: UUID
    name: str


class AnyLink(Schema):
    id: int
    url: str
    allow_passages: bool
    allow_download: bool
    expires: datetime | None

    @staticmethod
    def resolve_url(link: Any, context: Any) -> str:
        return str(context["request"].build_absolute_uri(link.get_absolute_url()))


class Link(AnyLink):
    vector_set: UUID = Field(alias="opens_on_id")
    analysis: str
    params: dict[str, Any]
    vector_sets: list[Named] = Field([], description="Every vector set that the link opens.")
    passages_of: list[Named] = Field([], description="The corpora whose passages it shows now.")
    losses: list[str] = Field([], description="What it was meant to show, and does not.")

    @staticmethod
    def resolve_vector_sets(link: models.ShareLink) -> list[models.VectorSet]:
        return LinkContents(link).vector_sets

    @staticmethod
    def resolve_passages_of(link: models.ShareLink) -> list[models.Corpus]:
        return LinkContents(link).quoted

    @staticmethod
    def resolve_losses(link: models.ShareLink) -> list[str]:
        return LinkContents(link).losses


@transaction.atomic
def change(
    thing: models.Corpus | models.Report | models.VectorSet | models.WordList, changes: Changes
) -> None:
    open_up(thing, changes.published, changes.groups)
    type(thing).objects.filter(id=thing.id).update(
        **changes.model_dump(include={"name"}, exclude_none=True)
    )
    thing.refresh_from_db()


class NewNamed(Strict):
    name: Name


def analysis_named(analysis: str) -> AnyAnalysis:
    if analysis not in ANALYSES:
        raise InputError(
            f"There is no such analysis; choose from {', '.join(ANALYSES)}.", "analysis"
        )
    return ANALYSES[analysis]
