"""Makes a sub-corpus from a stored corpus, when its conditions name columns that the files lack."""

from collections.abc import Iterable
from pathlib import Path
from uuid import UUID

import numpy as np
from pydantic import BaseModel

from embeddings.accounts import access
from embeddings.core.errors import InputError
from embeddings.core.text import catalog
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata.conditions import keys_in, select
from embeddings.core.text.slicing import Slicer
from embeddings.models import Corpus


def with_named_columns(
    corpus: Corpus, wheres: Iterable[str], by: str = "", reader_id: int | None = None
) -> encoded.Corpus:
    """The corpus with the saved columns that `by` or these conditions name, of those that the
    reader may use. The reader is the corpus's owner, unless another is given."""
    named, saved = keys_in([by], wheres), access.saved_columns(reader_id or corpus.owner_id, corpus)
    return corpus.open().with_saved([c.open() for c in saved if catalog.key(c.name) in named])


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
