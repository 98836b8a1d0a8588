from django.db import models

from embeddings.core.questions import benchmarks
from embeddings.models.owned import NAME_LENGTH, Owned


class Benchmark(Owned):
    """Someone's own rated pairs or analogies, as they were read from a file."""

    name = models.CharField(max_length=NAME_LENGTH)
    kind = models.CharField(max_length=20)
    items = models.JSONField()
    size = models.BigIntegerField(default=0)
    notes = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.name

    def open(self) -> benchmarks.Benchmark:
        return benchmarks.Benchmark(self.name, self.kind, self.items, self.notes)
