from pathlib import Path

from django.db import models
from django.urls import reverse

from embeddings import storage
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.core.vectors import Vectors
from embeddings.models import open_folders
from embeddings.models.group import Openable
from embeddings.models.owned import NAME_LENGTH, owner_locked


class VectorSetQuerySet(models.QuerySet["VectorSet"]):
    def listed(self) -> "VectorSetQuerySet":
        return self.filter(resample_of=None).defer("training", "personal_rows")


class VectorSet(Openable):
    """A vector set is kept when the corpus or the job that made it is deleted."""

    name = models.CharField(max_length=NAME_LENGTH)
    corpus = models.ForeignKey("Corpus", models.SET_NULL, null=True, related_name="vector_sets")
    job = models.OneToOneField("Job", models.SET_NULL, null=True, related_name="vector_set")
    # Set for a resample: a repeat of that set's training on randomly drawn text. Only the
    # Stability tab reads resamples.
    resample_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="resamples")
    folder = models.CharField(max_length=80)
    size = models.BigIntegerField(default=0)
    vocabulary = models.IntegerField()
    dim = models.IntegerField()
    training = models.JSONField(default=dict)
    # For a ready-made set, its name on the shelf.
    ready_made = models.CharField(max_length=60, blank=True, default="")
    # The rows of the words that give away a personal number or a mail address. None until the set
    # has been searched for them.
    personal_rows = models.JSONField(null=True)
    # Whether its corpus, now deleted, was another member's.
    text_was_anothers = models.BooleanField(default=False)

    objects = VectorSetQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("vector-set", args=[self.id])

    @property
    def record(self) -> TrainingRecord:
        return TrainingRecord.of(self.training)

    def discard_resamples(self) -> None:
        with owner_locked(self.owner_id):
            self.jobs.filter(kind="resample").delete()
            self.resamples.all().delete()

    def open(self) -> Vectors:
        if self.resample_of:
            return Vectors.load(storage.fetch(self.folder), same_words=self.resample_of.open())
        return open_folders.cached(storage.fetch(self.folder), self._load, self.vocabulary)

    def _load(self, folder: Path) -> Vectors:
        vectors = Vectors.load(folder, cache=storage.path(storage.cache_key(self.folder)))
        # A ready-made set's origin decides under which spellings its words are found.
        vectors.training = TrainingRecord(ready_made=self.record.ready_made)
        return vectors
