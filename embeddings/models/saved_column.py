import json
import re
from collections import Counter
from functools import lru_cache
from uuid import UUID

from django.db import models
from django.urls import reverse

from embeddings.core.text import catalog
from embeddings.core.text.cleaning import masking
from embeddings.core.text.metadata.saved import ColumnValues, Value
from embeddings.models.corpus import Corpus
from embeddings.models.owned import NAME_LENGTH, Owned
from embeddings.reports.snapshots import MadeColumn, Making


class SavedColumn(Owned):
    """A value for each document of a corpus, which may be another member's. The values are an
    analysis's, or were entered by hand, or some of each."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="saved_columns")
    name = models.CharField(max_length=NAME_LENGTH)
    # "number" or "category".
    kind = models.CharField(max_length=10)
    # The analysis's values as a JSON list, and its `Making`. Both are blank if there was none.
    computed = models.TextField(blank=True)
    made = models.TextField(blank=True)
    # The values that were entered by hand, by the documents' numbers from 0.
    edits = models.JSONField(default=dict)
    # This rises with every change, so that nothing worked out from earlier values is used.
    revision = models.IntegerField(default=0)
    size = models.BigIntegerField(default=0)

    class Meta(Owned.Meta):
        constraints = (
            models.UniqueConstraint("owner", "corpus", "name", name="one_column_of_a_name"),
        )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("column", args=[self.id])

    @property
    def making(self) -> Making | None:
        return Making.model_validate_json(self.made) if self.made else None

    @property
    def recipe(self) -> MadeColumn:
        return MadeColumn(name=self.name, making=self.making, edits=self.edits)

    def is_named_in(self, text: str) -> bool:
        name = re.escape(catalog.key(self.name))
        return bool(re.search(rf"(?<!\w){name}(?!\w)", catalog.key(text)))

    def open(self) -> ColumnValues:
        return _opened(self.id, self.revision)

    @property
    def is_personal(self) -> bool:
        """Whether it holds mail addresses, phone numbers or the like. Labels that were predicted
        from such a column do."""
        return self.kind == "category" and _is_personal(self.id, self.revision)


@lru_cache(4096)
def _is_personal(id: UUID, revision: int) -> bool:
    column = _opened(id, revision)
    return any(masking.mask(each, Counter(), column.name) != each for each in column.coded[0])


@lru_cache(16)
def _opened(id: UUID, revision: int) -> ColumnValues:
    row = SavedColumn.objects.select_related("corpus").defer("corpus__summary").get(id=id)
    values: list[Value] = json.loads(row.computed or "[]") or [None] * row.corpus.documents
    for document, value in row.edits.items():
        values[int(document)] = value
    return ColumnValues(row.name, values, row.kind)
