"""Makes a sub-corpus from a stored corpus, when its conditions name columns that the files lack."""

from collections.abc import Iterable
from pathlib import Path
from uuid import UUID

import numpy as np
from pydantic import BaseModel

from embeddings.accounts import access
from embeddings.core.errors import InputError
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata.conditions import select
from embeddings.core.text.slicing import Slicer
from embeddings.models import Corpus


def with_named_columns(
    corpus: Corpus, naming: Iterable[str], reader_id: int | None = None
) -> encoded.Corpus:
    """The corpus with the saved columns that any of these texts names, of those that the reader
    may use. The reader is the corpus's owner, unless another is given."""
    text, saved = " ".join(naming), access.saved_columns(reader_id or corpus.owner_id, corpus)
    return corpus.open().with_saved([each.open() for each in saved if each.is_named_in(text)])


class Slice(BaseModel):
    """The parameters of a job that takes the documents of `whole` that meet `conditions`."""

    whole: UUID
    conditions: list[str]

    def make(self, where: str, folder: Path) -> encoded.Corpus:
        """`where` also has the conditions that `whole` was itself cut by."""
        if not (row := Corpus.objects.filter(id=self.whole).first()):
            raise InputError("The corpus that this was to be cut from has been deleted.")
        whole = with_named_columns(row, self.conditions)
        meets = np.all([select(each, whole.metadata) for each in self.conditions], axis=0)
        return Slicer(whole).part(np.flatnonzero(meets), where, folder)
