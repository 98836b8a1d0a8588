"""Looks up the vectors that the parameter `start_from` names: a ready-made set, or a set's id."""

from copy import copy
from dataclasses import dataclass
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User

from embeddings.accounts import access, disguises
from embeddings.core.errors import InputError
from embeddings.core.methods.warm_start import USUAL_DIM, Prior
from embeddings.core.ready_made import Entry, entry_named
from embeddings.jobs import shelf
from embeddings.models import Job, VectorSet


class NotYetMade(Exception):
    """The prior is a ready-made set, and `job` is still making it."""

    def __init__(self, job: Job) -> None:
        self.job = job


@dataclass(frozen=True)
class Choice:
    # None for a ready-made set that has not been made yet.
    vector_set: VectorSet | None
    entry: Entry | None

    @property
    def name(self) -> str:
        return self.entry.title if self.entry else str(self.vector_set)

    def open(self) -> Prior | None:
        if self.vector_set is None:
            return None
        # A continued run keeps its start's words, and may get readers that the start's text lacks.
        vectors = copy(disguises.vectors_of(self.vector_set))
        vectors.training = self.vector_set.record
        return Prior(vectors, self.name, self.entry.model if self.entry else "")

    def suggested_dim(self, method: str) -> int:
        return prior.suggested_dim(method) if (prior := self.open()) else USUAL_DIM


def find(member: User, start_from: object) -> Choice | None:
    if not (text := str(start_from or "").strip()):
        return None
    try:
        id = UUID(text)
    except ValueError:
        entry = entry_named(text, settings.SHELF, "start_from")
        return Choice(shelf.items()[entry.name].vector_set, entry)
    if vector_set := access.open_to(member, VectorSet).filter(id=id).first():
        return Choice(vector_set, settings.SHELF.get(vector_set.ready_made))
    raise InputError(
        "The vectors to start from were deleted, or are not open to you; choose others.",
        "start_from",
    )


def for_job(job: Job) -> Prior | None:
    if not (choice := find(job.owner, job.params.get("start_from"))):
        return None
    if prior := choice.open():
        return prior
    assert choice.entry
    item = shelf.items()[choice.entry.name]
    if item.vector_set:
        return for_job(job)
    if item.job and item.is_being_made:
        raise NotYetMade(item.job)
    raise InputError(f"The ready-made set “{choice.name}” is not here. {item.error}".strip())
