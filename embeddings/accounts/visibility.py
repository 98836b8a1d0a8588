"""Hides passages, file names and private columns from callers who may not see them.

An analysis does not check who is asking. Instead it is given a `VisibleSubject`, whose corpus and
training record hold only what the caller may see.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from embeddings.core.errors import NotShared
from embeddings.core.pretrained import Models
from embeddings.core.questions.benchmarks import Benchmark
from embeddings.core.questions.subject import Subject
from embeddings.core.text import copies
from embeddings.core.text.cleaning import masking
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata.table import Metadata
from embeddings.core.text.report import FileReport
from embeddings.core.vector_parts.training_record import NOT_SHARED, TrainingRecord
from embeddings.core.vectors import Vectors

# These text options name files or words. A list of replacements, for example, could reveal the
# real names in an anonymized text.
QUOTING_OPTIONS = ("replacements", "stop_words", "file_encodings", "where", "column_types")
# These parameters of an analysis hold the name of one of the corpus's files.
FILE_PARAMS = ("test_file",)


class _OthersCorpus(Corpus):
    """A corpus as anyone but its owner sees it. A document's metadata is cut down to its file, its
    folder, its date and the category columns, because other columns may hold ids or email
    addresses."""

    @cached_property
    def personal_columns(self) -> set[str]:
        """In a small table any column has few enough values to be a category, even one of mail
        addresses or phone numbers."""
        return {
            name
            for name, values in super().facets.items()
            if name not in ("file", "folder") and masking.has_personal_cells(values, name)
        }

    @property
    def facets(self) -> dict[str, dict[str, int]]:
        every = super().facets.items()
        return {name: values for name, values in every if name not in self.personal_columns}

    @property
    def metadata(self) -> Metadata:
        return self.metadata_to_count_by

    @property
    def metadata_to_count_by(self) -> Metadata:
        whole = self._all_metadata
        dated = [whole.date.name] if whole.date else []
        saved = (column.name for column in self.saved)
        return whole.only({*self.facets, *whole.from_names, *dated, *saved})

    def shown_metadata(self, metadata: dict[str, str]) -> dict[str, str]:
        shown = {"file", "folder", *self.facets}
        return {name: value for name, value in metadata.items() if name in shown}


class _CorpusWithoutText(_OthersCorpus):
    has_text = False

    @property
    def metadata(self) -> NoReturn:
        raise NotShared("This shows the corpus's metadata, which its owner has not shared.")

    def text_of(self, first_piece: int, end_piece: int) -> NoReturn:
        # An analysis that forgets to check `has_text` fails here instead of leaking a passage.
        raise NotShared("This shows passages of the text, which its owner has not shared.")


def _view_of(corpus: Corpus, may_quote: bool, owns_text: bool) -> Corpus:
    kind = _CorpusWithoutText if not may_quote else Corpus if owns_text else _OthersCorpus
    if type(corpus) is kind or (kind is Corpus and not isinstance(corpus, _OthersCorpus)):
        return corpus
    view = object.__new__(kind)
    # Sharing the attributes means that the word list and the arrays are loaded only once.
    view.__dict__ = corpus.__dict__
    return view


def corpus_for_member(corpus: Corpus, owns_text: bool) -> Corpus:
    return _view_of(corpus, True, owns_text)


def has_personal_columns(corpus: Corpus) -> bool:
    return corpus_for_member(corpus, False).facets.keys() != corpus.facets.keys()


def receipt(corpus: Corpus) -> list[FileReport]:
    """Each file's report, with only the cells of a sheet that this view of the corpus shows."""
    files = copies.noted(corpus, corpus.files) if corpus.has_quick_originals else corpus.files
    return [replace(file, metadata=corpus.shown_metadata(file.metadata)) for file in files]


def without_private_names(record: TrainingRecord) -> TrainingRecord:
    """The record as it is shown to someone who may not read the text."""
    options = record.text_options
    hidden = {name: NOT_SHARED for name in QUOTING_OPTIONS if options.get(name)}
    if origin := record.imported:
        # The notes name the other files of an archive, and quote the rows that were left out.
        origin = replace(origin, file=NOT_SHARED, notes=[NOT_SHARED] if origin.notes else [])
    return replace(without_start_name(record), text_options=options | hidden, imported=origin)


def without_start_name(record: TrainingRecord) -> TrainingRecord:
    """A ready-made set keeps its name, which is nobody's own."""
    if not record.warm_start or record.warm_start.source:
        return record
    start = replace(record.warm_start, name=NOT_SHARED)
    return replace(record, warm_start=start, params=record.params | {"start_from": NOT_SHARED})


def lacks_private_names(record: TrainingRecord) -> bool:
    """Whether the record was stored without them, because the text was another member's."""
    return NOT_SHARED in record.text_options.values()


def file_numbers(corpus: Corpus) -> dict[str, str]:
    """What each file is called for someone who may not see its name, such as "file 2"."""
    return {name: f"file {n}" for n, name in enumerate(corpus.facets.get("file", ()), 1)}


@dataclass(frozen=True, init=False)
class VisibleSubject(Subject):
    # Whether the caller may see passages of the text, and the names of its files.
    may_quote: bool = True
    owns_text: bool = True

    def __init__(
        self,
        vectors: Vectors,
        training: Mapping[str, Any] | None = None,
        name: str = "",
        id: str = "",
        corpus: Corpus | None = None,
        may_quote: bool = True,
        owns_text: bool = True,
        others: tuple[Subject, ...] = (),
        benchmark: Benchmark | None = None,
        models: Models | None = None,
        transform: np.ndarray | None = None,
        concepts: tuple[str, ...] = (),
    ) -> None:
        record = TrainingRecord.of(training or vectors.training)
        if not may_quote:
            record = without_private_names(record)
        corpus = corpus and _view_of(corpus, may_quote, owns_text)
        super().__init__(
            vectors,
            record,
            name,
            id,
            corpus,
            others,
            benchmark,
            models or Models(),
            transform,
            concepts,
        )
        object.__setattr__(self, "may_quote", may_quote)
        object.__setattr__(self, "owns_text", owns_text)
