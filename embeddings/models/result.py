import hashlib
import json
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import models

from embeddings.core.analysis.analysis import Analysis, Subject
from embeddings.core.params import Params
from embeddings.models.benchmark import Benchmark
from embeddings.models.corpus import Corpus
from embeddings.models.vector_set import VectorSet


@dataclass(frozen=True)
class Inputs:
    """The rows that a question names, once access to them has been checked."""

    vector_set: VectorSet
    others: tuple[VectorSet, ...] = ()
    corpus: Corpus | None = None
    benchmark: Benchmark | None = None
    may_quote: bool = True
    # No part of a result's key: an analysis's last step leaves out what is the owner's alone.
    owns_text: bool = True

    @property
    def vector_sets(self) -> tuple[VectorSet, ...]:
        return (self.vector_set, *self.others)

    def subject(self) -> Subject:
        first, *others = (
            Subject(each.open(), each.training, each.name, str(each.id), may_quote=self.may_quote)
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

    def described(self) -> dict[str, Any]:
        ids = [str(each.id) for each in self.vector_sets]
        return {"vector_sets": ids, "may_quote": self.may_quote}

    def key(self, analysis: Analysis, params: Params) -> str:
        inputs = self if analysis.quotes else replace(self, may_quote=True)
        parts = [inputs.described(), str(self.corpus and self.corpus.id), params.model_dump()]
        described = json.dumps([analysis.name, analysis.version, *parts], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()


class Result(models.Model):
    """A slow analysis's data, kept until one of its inputs is deleted."""

    key = models.CharField(max_length=64, unique=True)
    vector_sets = models.ManyToManyField(VectorSet, related_name="results")
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="results")
    benchmark = models.ForeignKey(Benchmark, models.CASCADE, null=True, related_name="results")
    # `Inputs.described`, which keeps the order of the vector sets.
    described = models.JSONField(default=dict)
    analysis = models.CharField(max_length=40)
    params = models.JSONField()
    # JSON, or blank until a worker has made it. As text, since PostgreSQL would reorder its keys.
    text = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.analysis} {self.key[:8]}"

    def inputs(self) -> Inputs:
        by_id = self.vector_sets.in_bulk()
        first, *others = (by_id[UUID(id)] for id in self.described["vector_sets"])
        may_quote = self.described["may_quote"]
        return Inputs(first, tuple(others), self.corpus, self.benchmark, may_quote)
