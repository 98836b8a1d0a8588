"""The stored things that one question names, and the key that its result is stored under."""

import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.conf import settings

from embeddings.accounts.visibility import FILE_PARAMS, VisibleSubject, file_numbers
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis
from embeddings.models import Benchmark, Corpus, Result, VectorSet


@dataclass(frozen=True)
class Inputs:
    """The rows that a question names, once access to them has been checked."""

    vector_set: VectorSet
    others: tuple[VectorSet, ...] = ()
    corpus: Corpus | None = None
    benchmark: Benchmark | None = None
    may_quote: bool = True
    # This is not part of a result's key, because it only affects an analysis's `finish` step.
    owns_text: bool = True

    @classmethod
    def of(cls, result: Result) -> "Inputs":
        by_id = result.vector_sets.in_bulk()
        first, *others = (by_id[UUID(id)] for id in result.described["vector_sets"])
        may_quote = result.described["may_quote"]
        return cls(first, tuple(others), result.corpus, result.benchmark, may_quote)

    @property
    def vector_sets(self) -> tuple[VectorSet, ...]:
        return (self.vector_set, *self.others)

    def subject(self) -> VisibleSubject:
        first, *others = (
            VisibleSubject(
                each.open(), each.record, each.name, str(each.id), may_quote=self.may_quote
            )
            for each in self.vector_sets
        )
        return replace(
            first,
            owns_text=self.owns_text,
            others=tuple(others),
            corpus=self.corpus.open() if self.corpus else None,
            benchmark=self.benchmark.open() if self.benchmark else None,
            models=settings.MODELS,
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
        return {"vector_sets": ids, "may_quote": self.may_quote}

    def key(self, analysis: Analysis, params: Params) -> str:
        inputs = self if analysis.quotes else replace(self, may_quote=True)
        values = params.model_dump()
        parts = [inputs.described(), str(self.corpus and self.corpus.id), values]
        described = json.dumps([analysis.name, analysis.version, *parts], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()
