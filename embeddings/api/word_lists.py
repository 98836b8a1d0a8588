"""The routes for saved word lists, and for concepts, which are kept as lists."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from embeddings import models
from embeddings.accounts import access
from embeddings.api import schemas
from embeddings.api.schemas import answers
from embeddings.core.concepts.definition import PRESETS, Concept
from embeddings.core.errors import InputError
from embeddings.services import word_lists
from embeddings.views.common.requests import member

router, concepts_router = Router(tags=["word lists"]), Router(tags=["word lists"])


class WordList(schemas.Openable):
    text: str


class NewWordList(schemas.NewNamed):
    text: str


@router.get("", response=answers({200: list[WordList]}))
@paginate(schemas.Paging)
def list_word_lists(request: HttpRequest) -> Any:
    return access.open_to(member(request), models.WordList).select_related("owner")


@router.post("", response=answers({201: WordList}))
def save_word_list(request: HttpRequest, body: NewWordList) -> Any:
    """If you have a list of that name, this replaces its words."""
    text = body.text.replace("\0", "").strip()
    return Status(201, word_lists.save(member(request), body.name, text))


@router.patch("/{uuid:id}", response=answers({200: WordList}))
def change_word_list(request: HttpRequest, id: UUID, body: schemas.Changes) -> Any:
    word_list = access.own_one(member(request), models.WordList, id)
    if access.own(member(request), models.WordList).filter(name=body.name).exclude(id=id):
        raise InputError("You already have a list of that name; choose another.", "name")
    schemas.change(word_list, body)
    return word_list


@router.delete("/{uuid:id}", response=answers({204: None}))
def delete_word_list(request: HttpRequest, id: UUID) -> Any:
    access.own_one(member(request), models.WordList, id).delete()
    return Status(204, None)


class NewConcept(schemas.NewNamed):
    high: str = ""
    low: str = ""
    pairs: str = ""
    ratings: str = ""


class OfferedConcept(Schema):
    id: UUID | None = Field(description="That of its word list, or null for a preset.")
    name: str
    high: str
    low: str
    pairs: str
    ratings: str


@concepts_router.get("", response=answers({200: list[OfferedConcept]}))
def list_concepts(request: HttpRequest) -> Any:
    """The saved concepts that are open to you, and the presets. `axis` takes any of their names."""
    saved = [(each.id, each.concept) for each in access.concepts(member(request))]
    presets = [(None, each) for each in PRESETS.values()]
    return [{"id": id, **vars(concept)} for id, concept in [*saved, *presets]]


@concepts_router.post("", response=answers({201: WordList}))
def save_concept(request: HttpRequest, body: NewConcept) -> Any:
    """It is published, renamed and deleted as the word list that this returns."""
    text = word_lists.text_of(Concept(**body.model_dump(exclude={"name"})))
    return Status(201, word_lists.save(member(request), body.name, text))
