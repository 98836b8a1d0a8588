"""The routes for groups."""

from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import NonNegativeInt, StrictBool

from embeddings import models
from embeddings.accounts import access
from embeddings.api import schemas
from embeddings.api.reports import Report
from embeddings.api.schemas import Strict, answers
from embeddings.services import groups
from embeddings.views.common.requests import member
from embeddings.views.common.responses import hand_ins_download

router = Router(tags=["groups"])


class Group(schemas.Owned):
    owner: str = Field(alias="owner.username")
    invitation: str | None = Field(description="The link to join by. Only its leader gets this.")

    @staticmethod
    def resolve_invitation(group: models.Group, context: Any) -> str | None:
        request = context["request"]
        is_told = group.token and group.owner_id == request.user.id
        return request.build_absolute_uri(group.invitation_url) if is_told else None


class GroupChanges(Strict):
    name: schemas.Name | None = None
    inviting: StrictBool | None = Field(
        None, description="True makes a new link, and false closes it."
    )


class Joining(Strict):
    invitation: schemas.Name = Field(description="The link, or the token at its end.")


class Member(Schema):
    id: int = Field(alias="member.id")
    username: str = Field(alias="member.username")
    hand_ins: list[Report]
    has_left: bool


def _led(request: HttpRequest, id: UUID) -> models.Group:
    return access.own_one(member(request), models.Group, id)


def _worksheet(group: models.Group, id: UUID | None) -> models.Report | None:
    return get_object_or_404(groups.worksheets(group), id=id) if id else None


@router.get("", response=answers({200: list[Group]}))
@paginate(schemas.Paging)
def list_groups(request: HttpRequest) -> Any:
    return access.groups_of(member(request)).select_related("owner")


@router.post("", response=answers({201: Group}))
def make_group(request: HttpRequest, body: schemas.NewNamed) -> Any:
    return Status(201, groups.make(member(request), body.name))


@router.post("/join", response=answers({200: Group}))
def join_group(request: HttpRequest, body: Joining) -> Any:
    group = access.group_inviting(body.invitation.rstrip("/").rpartition("/")[2])
    group.members.add(member(request))
    return group


@router.get("/{uuid:id}", response=answers({200: Group}))
def get_group(request: HttpRequest, id: UUID) -> Any:
    return access.joined_group(member(request), id)


@router.patch("/{uuid:id}", response=answers({200: Group}))
def change_group(request: HttpRequest, id: UUID, body: GroupChanges) -> Any:
    group = _led(request, id)
    if body.name:
        group.name = body.name
        group.save(update_fields=["name"])
    if body.inviting is not None:
        groups.set_invitation(group, body.inviting)
    return group


@router.delete("/{uuid:id}", response=answers({204: None}))
def end_group(request: HttpRequest, id: UUID) -> Any:
    """Deletes the class. Its leader can then no longer open what was handed in."""
    _led(request, id).delete()
    return Status(204, None)


@router.post("/{uuid:id}/leave", response=answers({204: None}))
def leave_group(request: HttpRequest, id: UUID) -> Any:
    groups.remove(get_group(request, id), member(request))
    return Status(204, None)


@router.get("/{uuid:id}/members", response=answers({200: list[Member]}))
@paginate(schemas.Paging)
def list_members(request: HttpRequest, id: UUID, worksheet: UUID | None = None) -> Any:
    """For its leader: who has handed in what. With `worksheet`, only its copies count."""
    group = _led(request, id)
    return groups.standings(group, _worksheet(group, worksheet))


@router.delete("/{uuid:id}/members/{int:member_id}", response=answers({204: None}))
def remove_member(request: HttpRequest, id: UUID, member_id: NonNegativeInt) -> Any:
    group = _led(request, id)
    groups.remove(group, get_object_or_404(group.members, id=member_id))
    return Status(204, None)


@router.get(
    "/{uuid:id}/hand-ins.zip", response=answers({}), openapi_extra={"responses": schemas.BYTES}
)
def download_hand_ins(
    request: HttpRequest,
    id: UUID,
    worksheet: UUID | None = None,
    format: Literal["docx", "html"] = "docx",
) -> Any:
    group = _led(request, id)
    return hand_ins_download(group, _worksheet(group, worksheet), format)
