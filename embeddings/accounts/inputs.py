"""The stored things that one question names, and the key that its result is stored under."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from uuid import UUID

from django.conf import settings

from embeddings.accounts import disguises
from embeddings.accounts.visibility import (
    FILE_PARAMS,
    VisibleSubject,
    file_numbers,
    has_personal_columns,
    without_start_name,
)
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.params import Params
from embeddings.core.text.corpus import Corpus as OpenCorpus
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.core.vectors import Vectors
from embeddings.models import Benchmark, Corpus, Result, SavedColumn, VectorSet


def record_for(row: VectorSet, reader_id: int | None) -> TrainingRecord:
    """Only a set's owner is told the name of the set that it started from, unless that one is
    published. With no reader, this is what everyone may be told."""
    record = row.record
    if not record.warm_start or record.warm_start.source or row.owner_id == reader_id:
        return record
    # A file that was trained elsewhere names its start in some other way than by an id.
    with suppress(ValueError):
        id = UUID(record.params.get("start_from", ""))
        if VectorSet.objects.filter(id=id, published=True, name=record.warm_start.name).exists():
            return record
    return without_start_name(record)


@dataclass(frozen=True)
class Inputs:
    """The rows that a question names, once access to them has been checked."""

    vector_set: VectorSet
    others: tuple[VectorSet, ...] = ()
    corpus: Corpus | None = None
    benchmark: Benchmark | None = None
    may_quote: bool = True
    # Unless the corpus has personal columns, this only affects an analysis's `finish` step, and is
    # no part of a result's key.
    owns_text: bool = True
    # The ids of the sets whose personal words the caller gets stand-ins for.
    disguised: frozenset[UUID] = frozenset()
    # The member who will read the answer, or None if anyone may. This is no part of a result's key
    # either, because stored data never names the set that a run started from.
    reader_id: int | None = None
    # The saved columns that are laid over the corpus.
    columns: tuple[SavedColumn, ...] = ()
    # The reader's saved concepts, as text.
    concepts: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: Result) -> "Inputs":
        by_id = result.vector_sets.in_bulk()
        first, *others = (by_id[UUID(id)] for id in result.described["vector_sets"])
        may_quote = result.described["may_quote"]
        disguised = frozenset(map(UUID, result.described.get("disguised", ())))
        owns_text = result.described.get("owns_text", True)
        rows = first, tuple(others), result.corpus, result.benchmark
        saved = SavedColumn.objects.filter(id__in=result.described.get("columns", ()))
        columns = tuple(saved.order_by("created").defer("computed"))
        return cls(*rows, may_quote, owns_text, disguised, columns=columns)

    @property
    def vector_sets(self) -> tuple[VectorSet, ...]:
        return (self.vector_set, *self.others)

    @property
    def stand_ins(self) -> disguises.StandIns:
        return disguises.stand_ins_of(
            each for each in self.vector_sets if each.id in self.disguised
        )

    def _vectors(self, row: VectorSet) -> Vectors:
        is_disguised = (row.resample_of_id or row.id) in self.disguised
        return disguises.vectors_of(row) if is_disguised else row.open()

    def _open_corpus(self) -> OpenCorpus | None:
        corpus = self.corpus.open() if self.corpus else None
        if corpus and not self.may_quote and self.vector_set.id in self.disguised:
            corpus = disguises.corpus_for(corpus, self.vector_set)
        return corpus and corpus.with_saved([each.open() for each in self.columns])

    def subject(self) -> VisibleSubject:
        return self._subject

    @cached_property
    def _subject(self) -> VisibleSubject:
        first, *others = (
            VisibleSubject(
                self._vectors(each),
                record_for(each, self.reader_id),
                each.name if self.may_quote else disguises.in_name(each.name),
                str(each.id),
                may_quote=self.may_quote,
            )
            for each in self.vector_sets
        )
        return replace(
            first,
            owns_text=self.owns_text,
            others=tuple(others),
            corpus=self._open_corpus(),
            benchmark=self.benchmark.open() if self.benchmark else None,
            models=settings.MODELS,
            concepts=self.concepts if self.reader_id else (),
        )

    def with_file_numbers(self, params: Params) -> Params:
        """The question as this caller may see it, in a form or an address."""
        return self._renamed(params, self._file_numbers(params))

    def with_file_names(self, params: Params) -> Params:
        """The question as an analysis takes it. This undoes `with_file_numbers`."""
        return self._renamed(params, {n: name for name, n in self._file_numbers(params).items()})

    def _file_numbers(self, params: Params) -> dict[str, str]:
        names_a_file = any(getattr(params, name, "") for name in FILE_PARAMS)
        if self.may_quote or not (self.corpus and names_a_file):
            return {}
        return file_numbers(self.corpus.open())

    @staticmethod
    def _renamed(params: Params, new_names: dict[str, str]) -> Params:
        files = {name: getattr(params, name, "") for name in FILE_PARAMS}
        changed = {name: new_names[file] for name, file in files.items() if file in new_names}
        return params.model_copy(update=changed)

    def described(self) -> dict[str, Any]:
        ids = [str(each.id) for each in self.vector_sets]
        described: dict[str, Any] = {"vector_sets": ids, "may_quote": self.may_quote}
        if self.disguised:
            described["disguised"] = sorted(map(str, self.disguised))
        if self.columns:
            described["columns"] = {str(each.id): each.revision for each in self.columns}
        if self.corpus and not self.owns_text and has_personal_columns(self.corpus.open()):
            described["owns_text"] = False
        return described

    def key(self, analysis: AnyAnalysis, params: Params) -> str:
        inputs = self if analysis.quotes else replace(self, may_quote=True)
        values = params.model_dump()
        parts = [inputs.described(), str(self.corpus and self.corpus.id), values]
        described = json.dumps([analysis.name, analysis.version, *parts], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()
