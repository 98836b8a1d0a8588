"""The routes for reports, their blocks and their links."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import NonNegativeInt, StrictBool, WithJsonSchema

from embeddings import models
from embeddings.accounts import access, grants, readers
from embeddings.analyses.registry import ANALYSES
from embeddings.api import schemas
from embeddings.api.analyses import waiting_for
from embeddings.api.errors import Error
from embeddings.api.schemas import TEXT, Strict, answers
from embeddings.reports.document import Entry
from embeddings.services.reports import copying, downloads, editing, findings
from embeddings.services.reports.reading import document_for
from embeddings.services.sharing import LinkParams, link_to_report
from embeddings.views.common.requests import member
from embeddings.views.common.responses import report_download

router = Router(tags=["reports"])

_Extension = Annotated[str, WithJsonSchema(TEXT | {"enum": [*downloads.TYPES]})]
_SHOWN = {"analysis", "params", "sentence", "notes", "tables", "quotes", "numbers"}


class Block(Schema):
    id: UUID
    revision: int
    text: str = Field(description="Markdown. For a finding, this is its caption.")
    finding: dict[str, Any] | None = Field(description="As it was when it was added.")
    parts: dict[str, bool] = Field(description="Whether each figure, table and quote is shown.")
    losses: list[str]
    live_url: str

    @staticmethod
    def resolve_finding(entry: Entry) -> dict[str, Any] | None:
        return entry.finding.model_dump(include=_SHOWN) if entry.finding else None

    @staticmethod
    def resolve_parts(entry: Entry) -> dict[str, bool]:
        return {part.name: is_shown for part, is_shown in entry.parts}


class Report(schemas.Publishable):
    changed: datetime
    handed_in: datetime | None


class ReportInFull(Report):
    blocks: list[Block] = Field(alias="document.entries")
    methods: list[str] = Field(alias="document.methods")


class ReportChanges(schemas.Changes):
    order: list[UUID] | None = Field(None, description="The ids of all its blocks.")
    drafts_methods: StrictBool | None = None


class NewFinding(Strict):
    vector_set: UUID
    analysis: str = Field("neighbors", json_schema_extra={"enum": [*ANALYSES]})
    params: dict[str, Any] = Field({})
    caption: str = ""


class NewText(Strict):
    text: str
    after: UUID | None = None


class BlockChanges(Strict):
    revision: int = Field(
        description="The one that you read. If there is a later one, you get 409."
    )
    text: str | None = None
    hidden: list[str] | None = Field(None, description="The names of the parts to leave out.")


class HandIn(Strict):
    group: UUID


def _in_full(request: HttpRequest, id: UUID) -> Any:
    reader = readers.for_member(member(request), id)
    reader.report.document = document_for(reader)  # type: ignore[attr-defined]
    return reader.report


def _entry(request: HttpRequest, block: models.Block) -> Entry:
    entries = _in_full(request, block.report_id).document.entries
    return next(entry for entry in entries if entry.id == str(block.id))


@router.get("", response=answers({200: list[Report]}))
@paginate(schemas.Paging)
def list_reports(request: HttpRequest) -> Any:
    """List your own reports and those that other members have opened to you."""
    return access.open_to(member(request), models.Report).select_related("owner")


@router.post("", response=answers({201: ReportInFull}))
def make_report(request: HttpRequest, body: schemas.NewNamed) -> Any:
    return Status(201, _in_full(request, editing.make(member(request), body.name).id))


@router.get("/{uuid:id}", response=answers({200: ReportInFull}))
def get_report(request: HttpRequest, id: UUID) -> Any:
    return _in_full(request, id)


@router.patch("/{uuid:id}", response=answers({200: ReportInFull, 409: Error}))
def change_report(request: HttpRequest, id: UUID, body: ReportChanges) -> Any:
    if (body.name, body.order, body.drafts_methods) == (None, None, None):
        schemas.change(access.own_one(member(request), models.Report, id), body)
        return _in_full(request, id)
    with editing.changing(report := readers.own_draft(member(request), id)):
        schemas.change(report, body)
        if body.order is not None:
            editing.reorder(report, body.order)
        if body.drafts_methods is not None:
            copying.set_methods(report, body.drafts_methods)
    return _in_full(request, id)


@router.delete("/{uuid:id}", response=answers({204: None}))
def delete_report(request: HttpRequest, id: UUID) -> Any:
    access.own_one(member(request), models.Report, id).delete()
    return Status(204, None)


@router.post("/{uuid:id}/findings", response=answers({201: Block, 202: schemas.Waiting}))
def add_finding(request: HttpRequest, response: HttpResponse, id: UUID, body: NewFinding) -> Any:
    """A slow analysis answers 202 and adds nothing; send the same request until it answers 201."""
    report, tab = readers.own_draft(member(request), id), schemas.analysis_named(body.analysis)
    grant = grants.for_member(member(request), body.vector_set)
    taken = findings.take(grant, tab, tab.params.parse_chosen(body.params))
    if isinstance(taken, models.Job):
        return waiting_for(taken, response)
    return Status(201, _entry(request, taken.add_to(report, body.caption)))


@router.post("/{uuid:id}/texts", response=answers({201: Block}))
def add_text(request: HttpRequest, id: UUID, body: NewText) -> Any:
    block = editing.add_text(readers.own_draft(member(request), id), body.text, body.after)
    return Status(201, _entry(request, block))


@router.patch("/{uuid:id}/blocks/{uuid:block}", response=answers({200: Block, 409: Error}))
def change_block(request: HttpRequest, id: UUID, block: UUID, body: BlockChanges) -> Any:
    report = readers.own_draft(member(request), id)
    return _entry(request, editing.save(report, block, body.revision, body.text, body.hidden))


@router.delete("/{uuid:id}/blocks/{uuid:block}", response=answers({204: None}))
def remove_block(request: HttpRequest, id: UUID, block: UUID) -> Any:
    report = readers.own_draft(member(request), id)
    editing.remove(report, get_object_or_404(report.blocks, id=block).id)
    return Status(204, None)


@router.get(
    "/{uuid:id}/download.{slug:extension}",
    response=answers({}),
    openapi_extra={"responses": schemas.BYTES},
)
def download_report(
    request: HttpRequest, id: UUID, extension: _Extension, text: bool = False
) -> Any:
    """The zip is for replication. With `text`, it holds the files of the corpora that you own."""
    return report_download(readers.for_member(member(request), id), extension, text)


@router.post("/{uuid:id}/copies", response=answers({201: ReportInFull}))
def copy_report(request: HttpRequest, id: UUID) -> Any:
    return Status(201, _in_full(request, copying.copy(readers.for_member(member(request), id)).id))


@router.post("/{uuid:id}/hand-ins", response=answers({201: Report}))
def hand_in(request: HttpRequest, id: UUID, body: HandIn) -> Any:
    """The response is the frozen version, which is a report of its own."""
    draft = readers.own_draft(member(request), id)
    group = get_object_or_404(access.groups_of(draft.owner), id=body.group)
    return Status(201, copying.hand_in(draft, group))


@router.post("/{uuid:id}/links", response=answers({201: schemas.AnyLink}))
def share_report(request: HttpRequest, id: UUID, body: LinkParams) -> Any:
    return Status(201, link_to_report(access.own_one(member(request), models.Report, id), body))


@router.get("/{uuid:id}/links", response=answers({200: list[schemas.AnyLink]}))
@paginate(schemas.Paging)
def list_report_links(request: HttpRequest, id: UUID) -> Any:
    return access.own_one(member(request), models.Report, id).links.all()


@router.delete("/{uuid:id}/links/{int:link}", response=answers({204: None}))
def revoke_report_link(request: HttpRequest, id: UUID, link: NonNegativeInt) -> Any:
    get_object_or_404(access.own_one(member(request), models.Report, id).links, id=link).delete()
    return Status(204, None)
