from functools import lru_cache
from pathlib import Path

from django.db import models
from django.urls import reverse

from embeddings import storage
from embeddings.core.analysis.analysis import Subject
from embeddings.core.vectors import Vectors
from embeddings.models.owned import NAME_LENGTH, Owned


@lru_cache(maxsize=8)
def _load(folder: Path) -> Vectors:
    """Stored folders never change, so a process keeps the word index that it built."""
    return Vectors.load(folder)


class VectorSet(Owned):
    """Vectors that stand on their own: they outlive the corpus and the job that made them."""

    name = models.CharField(max_length=NAME_LENGTH)
    corpus = models.ForeignKey("Corpus", models.SET_NULL, null=True, related_name="vector_sets")
    job = models.OneToOneField("Job", models.SET_NULL, null=True, related_name="vector_set")
    folder = models.CharField(max_length=80)
    vocabulary = models.IntegerField()
    dim = models.IntegerField()
    training = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("vector-set", args=[self.id])

    def open(self) -> Vectors:
        return _load(storage.path(self.folder))

    def subject(self) -> Subject:
        return Subject(self.open(), self.training)
