import hashlib
import json
from collections.abc import Sequence

from django.db import models

from embeddings.core.analysis.analysis import Analysis
from embeddings.core.params import Params
from embeddings.models.vector_set import VectorSet


class Result(models.Model):
    """A slow analysis's data, kept until one of its inputs is deleted."""

    key = models.CharField(max_length=64, unique=True)
    vector_sets = models.ManyToManyField(VectorSet, related_name="results")
    analysis = models.CharField(max_length=40)
    params = models.JSONField()
    # None until a worker has made it.
    data = models.JSONField(null=True)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.analysis} {self.key[:8]}"

    @staticmethod
    def key_for(inputs: Sequence[VectorSet], analysis: Analysis, params: Params) -> str:
        parts = [[str(each.id) for each in inputs], analysis.name, analysis.version]
        described = json.dumps([*parts, params.model_dump()], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()
