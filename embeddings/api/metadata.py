"""A corpus's columns, its added sheet, and the sub-corpora that they give."""

from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from pydantic import StrictBool

from embeddings.accounts import access, visibility
from embeddings.api import schemas
from embeddings.api.schemas import FILE, answers
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata import describing
from embeddings.core.text.metadata.cuts import CutParams
from embeddings.jobs.slices import with_named_columns
from embeddings.models import Corpus
from embeddings.services import cutting, metadata
from embeddings.views.common.requests import files, member

router = Router(tags=["corpora"])


class Column(Schema):
    name: str
    type: Literal["date", "number", "category"]
    given_for: str
    values: int
    range: list[str]
    examples: list[str]
    unit: str
    units: int
    missing: int
    unreadable: list[str]
    order: Literal["day-first", "month-first"] | None
    doubtful: str
    short_year: str
    doubts: list[str]


class Sheet(Schema):
    name: str
    key: str
    joined_to: str
    matched: int
    unmatched_rows: list[str]
    undescribed: list[str]
    repeated: list[str]


class Metadata(Schema):
    columns: list[Column]
    sheet: Sheet | None


class Types(schemas.Strict):
    types: dict[str, str] = Field({})


class Part(Schema):
    label: str
    where: str
    tokens: int
    documents: int


class Parts(Schema):
    by: str
    period: str
    parts: list[Part]


class Cutting(schemas.Strict):
    by: str = ""
    period: str | float = ""
    start: int = 0
    parts: int = 0
    where: str = ""
    # The labels of the parts to make. The default is all of them.
    values: list[str] | None = None
    joined: StrictBool = False


def _visible(request: HttpRequest, id: UUID) -> encoded.Corpus:
    corpus = access.open_corpus(member(request), id)
    return visibility.corpus_for_member(corpus.open(), corpus.owner_id == member(request).id)


@router.get("/{uuid:id}/metadata", response=answers({200: Metadata}))
def get_metadata(request: HttpRequest, id: UUID) -> Any:
    """Each column with its type and how many files or rows lack a value, and what the added sheet
    matched. `doubts` says what is ambiguous in a column, and which types would settle it."""
    text = _visible(request, id)
    return describing.everything(text.metadata, text.sheet)


@router.patch("/{uuid:id}/metadata", response=answers({200: Metadata}))
def set_column_types(request: HttpRequest, id: UUID, body: Types) -> Any:
    """Set columns to a type such as category, number, decimal-comma, date or day-first. An empty
    string goes back to the guess."""
    metadata.set_types(access.own_one(member(request), Corpus, id), body.types)
    return get_metadata(request, id)


@router.post(
    "/{uuid:id}/sheet",
    response=answers({200: Metadata}),
    openapi_extra=schemas.multipart(files=FILE),
)
def add_sheet(request: HttpRequest, id: UUID) -> Any:
    """Add a sheet of metadata, in place of any that was added before."""
    metadata.add_sheet(access.own_one(member(request), Corpus, id), files(request))
    return get_metadata(request, id)


@router.delete("/{uuid:id}/sheet", response=answers({204: None}))
def remove_sheet(request: HttpRequest, id: UUID) -> Any:
    metadata.remove_sheet(access.own_one(member(request), Corpus, id))
    return Status(204, None)


@router.get(
    "/{uuid:id}/parts", response=answers({200: Parts}), openapi_extra=schemas.query(CutParams)
)
def list_parts(request: HttpRequest, id: UUID) -> Any:
    """Count the tokens in each period or group, without making anything."""
    corpus, params = access.open_corpus(member(request), id), CutParams.parse(request.GET.dict())
    text = with_named_columns(corpus, [params.where], params.by, member(request).id)
    is_own = corpus.owner_id == member(request).id
    return visibility.corpus_for_member(text, is_own).cut(params).described()


@router.post("/{uuid:id}/parts", response=answers({201: list[schemas.Corpus]}))
def make_parts(request: HttpRequest, id: UUID, body: Cutting) -> Any:
    """Make a sub-corpus of each part, or with `joined`, one of them all. `values` chooses parts by
    their labels."""
    corpus = access.own_one(member(request), Corpus, id)
    params = CutParams.parse(body.model_dump(exclude={"values", "joined"}))
    cut = with_named_columns(corpus, [params.where], params.by).cut(params)
    parts = cut.filled if body.values is None else cutting.parts_named(cut, body.values)
    return Status(201, cutting.make_parts(corpus, cut, parts, body.joined))
