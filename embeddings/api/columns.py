"""The routes for saved columns."""

from typing import Any, Literal
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from ninja import Field, Router, Status
from pydantic import StrictFloat, StrictInt, StrictStr

from embeddings.accounts import access, grants
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.api import schemas
from embeddings.api.analyses import question, waiting_for
from embeddings.api.embedding import Texts, checked_texts
from embeddings.api.schemas import answers
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.predictor import Prediction
from embeddings.models import Job, SavedColumn
from embeddings.models.owned import owner_locked
from embeddings.services import columns, predicting
from embeddings.views.common.requests import member
from embeddings.views.common.responses import rows_download

router = Router(tags=["columns"])

Cell = StrictInt | StrictFloat | StrictStr | None
_CELLS = "Values by their documents' numbers, which start at 1. Null makes a cell blank."


class Made(schemas.Strict):
    analysis: str
    params: dict[str, Any]
    method: str


class SavedColumnSummary(schemas.Owned):
    owner: str = Field(alias="owner.username")
    corpus: UUID = Field(alias="corpus_id")
    kind: Literal["number", "category"]
    made: Made | None = Field(description="Null if it was entered by hand, or is not yours.")
    edited: int = Field(description="How many values were entered by hand.")

    @staticmethod
    def resolve_made(column: SavedColumn, context: dict[str, Any]) -> dict[str, Any] | None:
        """The question may name its maker's private columns and concepts."""
        making = column.making if column.owner_id == member(context["request"]).id else None
        return making.model_dump(include=set(Made.model_fields)) if making else None

    @staticmethod
    def resolve_edited(column: SavedColumn) -> int:
        return len(column.edits)


class SavedColumnValues(SavedColumnSummary):
    values: list[Cell]

    @staticmethod
    def resolve_values(column: SavedColumn) -> Any:
        return column.open().values


class Question(schemas.Strict):
    analysis: str
    params: dict[str, Any] = Field({})

    def asked_of(self, grant: grants.Grant) -> tuple[AnyAnalysis, Params]:
        if not (analysis := ANALYSES.get(self.analysis)):
            raise InputError(
                f"There is no such analysis; choose from {', '.join(ANALYSES)}.", "analysis"
            )
        return analysis, question(grant, analysis, self.params)


class ColumnOfAnswer(Question):
    name: str = ""
    apply_to: UUID | None = Field(None, description="Another corpus to give the themes or labels.")


class NewTexts(Question):
    analysis: Literal["labels", "documents"] = "labels"
    input: Texts = None


class Predictions(schemas.Strict):
    predictions: list[Prediction]


class Cells(schemas.Strict):
    cells: dict[int, Cell] = Field({}, description=_CELLS)


class ColumnByHand(Cells):
    name: str
    kind: Literal["number", "category"]


@router.post(
    "/vector-sets/{uuid:id}/columns",
    response=answers({201: SavedColumnSummary, 202: schemas.Waiting}),
)
def save_answer_as_column(
    request: HttpRequest, response: HttpResponse, id: UUID, body: ColumnOfAnswer
) -> Any:
    """For an analysis that has a value for each document. Answers 202 until its result is made."""
    grant = grants.for_member(member(request), id)
    column = columns.save_answer(grant, *body.asked_of(grant), body.name, body.apply_to)
    return waiting_for(column, response) if isinstance(column, Job) else Status(201, column)


@router.post(
    "/vector-sets/{uuid:id}/predictions", response=answers({200: Predictions, 202: schemas.Waiting})
)
def predict(request: HttpRequest, response: HttpResponse, id: UUID, body: NewTexts) -> Any:
    """Gives new texts the labels or themes of a question. Answers 202 until its result is made."""
    grant = grants.for_member(member(request), id)
    texts = checked_texts(body.input, grant.vector_set.dim)
    made = predicting.of_texts(grant, *body.asked_of(grant), texts)
    return waiting_for(made, response) if isinstance(made, Job) else {"predictions": made}


@router.get("/corpora/{uuid:id}/columns", response=answers({200: list[SavedColumnSummary]}))
def list_saved_columns(request: HttpRequest, id: UUID) -> Any:
    """Your own, and those of the corpus's owner."""
    return access.saved_columns(member(request).id, access.open_corpus(member(request), id))


@router.post("/corpora/{uuid:id}/columns", response=answers({201: SavedColumnSummary}))
def add_column(request: HttpRequest, id: UUID, body: ColumnByHand) -> Any:
    """A column of your own values, such as ratings."""
    corpus = access.open_corpus(member(request), id)
    corpus.open()
    with owner_locked(member(request).id):
        column = columns.create(member(request), corpus, body.name, body.kind)
        columns.edit(column, body.cells)
    return Status(201, column)


@router.get(
    "/corpora/{uuid:id}/rows.{extension}",
    response=answers({}),
    openapi_extra={"responses": schemas.BYTES},
)
def download_rows(request: HttpRequest, id: UUID, extension: str) -> Any:
    """A row for each document, with its metadata and saved columns, as csv, xlsx or parquet."""
    return rows_download(member(request), access.open_corpus(member(request), id), extension)


@router.get("/columns/{uuid:id}", response=answers({200: SavedColumnValues}))
def get_column(request: HttpRequest, id: UUID) -> Any:
    return access.own_one(member(request), SavedColumn, id)


@router.patch("/columns/{uuid:id}", response=answers({200: SavedColumnSummary}))
def edit_column(request: HttpRequest, id: UUID, body: Cells) -> Any:
    columns.edit(column := access.own_one(member(request), SavedColumn, id), body.cells)
    return column


@router.delete("/columns/{uuid:id}", response=answers({204: None}))
def delete_column(request: HttpRequest, id: UUID) -> Any:
    columns.delete(access.own_one(member(request), SavedColumn, id))
    return Status(204, None)
