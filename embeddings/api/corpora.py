from dataclasses import replace
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from ninja import Router, Status
from ninja.pagination import paginate

from embeddings.accounts import access
from embeddings.api import schemas
from embeddings.api.schemas import FILE, TEXT, answers
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.text.options import TEXT_PRESETS, TextOptions
from embeddings.core.text.samples import SAMPLES
from embeddings.jobs import submit
from embeddings.models import Corpus, Job
from embeddings.services import uploads
from embeddings.views.common.requests import files, member, text_and_name

router = Router(tags=["corpora"])

_FILES = {"type": "array", "items": FILE}
_PATHS = TEXT | {"description": "The path of each file, with its folders, one a line."}
_FIELDS = {
    "files": _FILES,
    "paths": _PATHS,
    "text": TEXT,
    "name": TEXT,
    "sample": TEXT | {"enum": list(SAMPLES)},
    "preset": TEXT | {"enum": list(TEXT_PRESETS)},
}


class Derived(schemas.Strict):
    name: schemas.Name | None = None
    options: dict[str, Any]


def _chosen(request: HttpRequest, field: str, choices: Any) -> Any:
    if (name := request.POST.get(field, "")) and name not in choices:
        raise InputError(
            f"There is no such {field}; choose from {wording.listed(list(choices))}.", field
        )
    return choices.get(name)


@router.post(
    "",
    response=answers({201: schemas.CorpusInFull}),
    openapi_extra=schemas.multipart(**_FIELDS, **schemas.properties(TextOptions)),
)
def add_corpus(request: HttpRequest) -> Any:
    """Send `files`, `text` or the name of a `sample`. Poll until its `status` is done."""
    given = {name: value for name, value in request.POST.items() if name not in _FIELDS and value}
    chosen = (_chosen(request, "preset", TEXT_PRESETS) or {}) | given
    if sample := _chosen(request, "sample", SAMPLES):
        if request.FILES or request.POST.get("text"):
            raise InputError("Send a text or name a sample, but not both.", "sample")
        name = uploads.printable(request.POST.get("name", "")) or sample.title
        changed = replace(sample, title=name, options={**sample.options, **chosen})
        return Status(201, submit.sampling(member(request), changed))
    options = TextOptions.parse(chosen)
    return Status(
        201, uploads.add_corpus(member(request), files(request), options, **text_and_name(request))
    )


@router.get("", response=answers({200: list[schemas.Corpus]}))
@paginate(schemas.Paging)
def list_corpora(request: HttpRequest) -> Any:
    """List your own corpora and those that other members have published."""
    return access.open_to(member(request), Corpus).select_related("owner").defer("summary")


@router.get("/{uuid:id}", response=answers({200: schemas.CorpusInFull}))
def get_corpus(request: HttpRequest, id: UUID) -> Any:
    """Get a corpus, with the receipt of each file and the values by which it can be split."""
    return access.open_corpus(member(request), id)


@router.post("/{uuid:id}/readings", response=answers({201: schemas.CorpusInFull}))
def read_again(request: HttpRequest, id: UUID, body: Derived) -> Any:
    """Make another corpus from the same files. The option `where` makes it a sub-corpus."""
    corpus = access.own_one(member(request), Corpus, id)
    if not corpus.upload.is_kept:
        raise InputError("The files of this corpus were not kept; send them again.")
    options = TextOptions.parse(corpus.options | body.options)
    return Status(
        201, submit.reading(corpus.upload, body.name or corpus.name, options, corpus.sheet_id)
    )


@router.post(
    "/{uuid:id}/files",
    response=answers({201: schemas.CorpusInFull}),
    openapi_extra=schemas.multipart(files=_FILES, paths=_PATHS, name=TEXT),
)
def add_files(request: HttpRequest, id: UUID) -> Any:
    """Make a new version of a corpus, with more files. The old one and its vectors are kept."""
    corpus = access.own_one(member(request), Corpus, id)
    return Status(201, uploads.add_files(corpus, files(request), request.POST.get("name", "")))


@router.post("/{uuid:id}/cancel", response=answers({200: schemas.CorpusInFull}))
def cancel_reading(request: HttpRequest, id: UUID) -> Any:
    """Stop reading a corpus. Its files are kept. This has no effect if the reading has ended."""
    corpus = access.own_one(member(request), Corpus, id)
    Job.objects.filter(corpus=corpus, kind=Job.Kind.READ).end(Job.Status.CANCELLED)
    corpus.refresh_from_db()
    return corpus


@router.patch("/{uuid:id}", response=answers({200: schemas.CorpusInFull}))
def change_corpus(request: HttpRequest, id: UUID, body: schemas.Changes) -> Any:
    schemas.change(corpus := access.own_one(member(request), Corpus, id), body)
    return corpus


@router.delete("/{uuid:id}", response=answers({204: None}))
def delete_corpus(request: HttpRequest, id: UUID) -> Any:
    """Delete a corpus. Vector sets that were trained on it are kept."""
    access.own_one(member(request), Corpus, id).delete()
    return Status(204, None)
