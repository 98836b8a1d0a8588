from pathlib import Path

from django.core.signals import request_finished
from django.db import models
from django.dispatch import receiver
from django.urls import reverse

from embeddings import storage
from embeddings.core.analysis.analysis import Subject
from embeddings.core.vectors import Vectors
from embeddings.models.owned import NAME_LENGTH, Owned

_MOST_OPEN = 8
# Stored folders never change, so a process keeps the word indexes that it built.
_open: dict[Path, Vectors] = {}


def _load(folder: Path) -> Vectors:
    # Taken out and put back, so that the dict runs from the least to the most recently used.
    kept = _open.pop(folder, None)
    vectors = _open[folder] = kept or Vectors.load(folder)
    for oldest in list(_open)[:-_MOST_OPEN]:
        _open.pop(oldest, None)
    return vectors


@receiver(request_finished)
def close_deleted(**_: object) -> None:
    """A deleted file takes up its disk space for as long as it is mapped."""
    for folder in [folder for folder in list(_open) if not folder.exists()]:
        _open.pop(folder, None)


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

    def subject(self, keep_open: bool = True) -> Subject:
        vectors = self.open() if keep_open else Vectors.load(storage.path(self.folder))
        return Subject(vectors, self.training)
