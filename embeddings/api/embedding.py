"""Texts as vectors. The route `embeddings` takes and gives what OpenAI's route of that name does,
so that clients written for it need only another base address."""

import base64
from typing import Annotated, Any, Literal
from uuid import UUID

from django.http import HttpRequest, JsonResponse
from ninja import Field, Router, Schema
from pydantic import WithJsonSchema

from embeddings.accounts import grants
from embeddings.api import schemas
from embeddings.core import limits
from embeddings.core.documents import embedding
from embeddings.core.documents.parquet import DocumentVectorsParams
from embeddings.core.errors import InputError
from embeddings.views.common.requests import member
from embeddings.views.common.responses import document_vectors_download

router = Router(tags=["vector sets"])

_TEXTS = {"anyOf": [schemas.TEXT, {"type": "array", "items": schemas.TEXT}]}
# `checked_texts` checks this, so that each kind of mistake gets a message of its own.
Texts = Annotated[Any, WithJsonSchema(_TEXTS)]


class EmbeddingRequest(schemas.Strict):
    input: Texts = None
    model: str | None = Field(None, description="Ignored: the address names the vectors.")
    encoding_format: Literal["float", "base64"] | None = "float"
    dimensions: int | None = Field(None, description="If given, it must be the set's own.")
    user: str | None = Field(None, description="Ignored.")


class Embedding(Schema):
    object: Literal["embedding"]
    index: int
    embedding: list[float] | str
    known_tokens: int = Field(description="The tokens that have a vector. With none, it is zeros.")


class EmbeddingUsage(Schema):
    prompt_tokens: int
    total_tokens: int


class Embeddings(Schema):
    object: Literal["list"]
    data: list[Embedding]
    model: str
    usage: EmbeddingUsage


def checked_texts(given: Any, dim: int) -> list[str]:
    texts = [given] if isinstance(given, str) else given
    if not isinstance(texts, list) or not texts:
        raise InputError("Give `input` as a text, or as a list of one text or more.", "input")
    if len(texts) > (most := min(limits.EMBEDDED_TEXTS, limits.EMBEDDED_NUMBERS // dim)):
        raise InputError(f"A request can have {most:,} texts at most; send several.", "input")
    for number, text in enumerate(texts):
        if isinstance(text, int | list):
            raise InputError(
                "Send texts, and not the numbers of another model's tokens. In LangChain, set "
                "check_embedding_ctx_length=False.",
                "input",
            )
        if not isinstance(text, str):
            raise InputError(f"The input at index {number} is not a text.", "input")
    if sum(map(len, texts)) > limits.EMBEDDED_CHARACTERS:
        raise InputError(
            f"The texts of a request can have {limits.EMBEDDED_CHARACTERS:,} characters at most "
            "together; send fewer or shorter ones.",
            "input",
        )
    return texts


@router.post("/{uuid:id}/embeddings", response=schemas.answers({200: Embeddings}))
def embed_texts(request: HttpRequest, id: UUID, body: EmbeddingRequest) -> Any:
    """Gives each text a unit vector. OpenAI's clients work with this vector set's address as their
    base address."""
    vectors = grants.for_member(member(request), id).vectors
    vectors.require(["dense"])
    if body.dimensions not in (None, vectors.dim):
        raise InputError(
            f"These vectors have {vectors.dim:,} dimensions, and cannot be cut to another number; "
            "leave `dimensions` out.",
            "dimensions",
        )
    embedded = embedding.of_texts(vectors, checked_texts(body.input, vectors.dim))
    rows = (
        [base64.b64encode(row.astype("<f4").tobytes()).decode() for row in embedded.rows]
        if body.encoding_format == "base64"
        else embedded.rows.tolist()
    )
    data = [
        {"object": "embedding", "index": number, "embedding": row, "known_tokens": known}
        for number, (row, known) in enumerate(zip(rows, embedded.known_tokens, strict=True))
    ]
    usage = dict.fromkeys(["prompt_tokens", "total_tokens"], sum(embedded.tokens))
    # A ready response spares ninja from validating every number.
    return JsonResponse({"object": "list", "data": data, "model": str(id), "usage": usage})


@router.get(
    "/{uuid:id}/documents.parquet",
    response=schemas.answers({}),
    openapi_extra=schemas.query(DocumentVectorsParams) | {"responses": schemas.BYTES},
)
def download_document_vectors(request: HttpRequest, id: UUID) -> Any:
    """A corpus's documents with their metadata, and the vectors that `embeddings` gives them."""
    return document_vectors_download(grants.for_member(member(request), id), request.GET.dict())
