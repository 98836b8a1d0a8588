"""Changes what is known about a corpus's documents. Its tokens and its vectors stay as they are."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata import types
from embeddings.core.text.options import TextOptions
from embeddings.core.text.sheets import read_sheet
from embeddings.models import Corpus, MetadataSheet, Usage
from embeddings.models.owned import NAME_LENGTH, owner_locked


def _change(corpus: Corpus, **fields: Any) -> None:
    Corpus.objects.filter(id=corpus.id).update(**fields)
    corpus.refresh_from_db()
    # Stored answers may have been worked out from the earlier columns.
    corpus.results.all().delete()
    MetadataSheet.objects.filter(owner=corpus.owner_id, corpora=None).delete()


def add_sheet(corpus: Corpus, files: Sequence[Source]) -> None:
    """The sheet replaces any that was added before."""
    if len(files) != 1:
        raise InputError("Choose one file with the sheet of metadata.", "files")
    sheet = read_sheet(files[0])
    encoded.Corpus(corpus.open().folder, sheet).check_sheet()
    text = json.dumps(sheet.rows, ensure_ascii=False)
    with owner_locked(corpus.owner_id):
        Usage(corpus.owner_id).check_room(size := len(text.encode()))
        row = MetadataSheet.objects.create(
            owner_id=corpus.owner_id, name=sheet.name[:NAME_LENGTH], text=text, size=size
        )
        _change(corpus, sheet=row)


def remove_sheet(corpus: Corpus) -> None:
    with owner_locked(corpus.owner_id):
        _change(corpus, sheet=None)


def set_types(corpus: Corpus, chosen: Mapping[str, str]) -> None:
    """Set the types of these columns. A blank type goes back to the guess."""
    metadata, earlier = corpus.open().metadata, types.types_in(corpus.text_options.column_types)
    merged = metadata.by_own_names(earlier)
    merged |= {metadata.column(name, "types").name: kind for name, kind in chosen.items()}
    option = types.as_option({name: kind for name, kind in merged.items() if kind})
    option = TextOptions.parse({"column_types": option}).column_types
    if option != corpus.text_options.column_types:
        with owner_locked(corpus.owner_id):
            _change(corpus, options=corpus.options | {"column_types": option})
